// RegBase: int8 matmul * per-channel scale * per-token scale -> tanh-GELU -> bfloat16.
#pragma once
#include "tile.h"

namespace Fused {
class ScaleGelu {
public:
    struct Params {
        GM_ADDR channelScale{nullptr};
        GM_ADDR tokenScale{nullptr};
        GM_ADDR out{nullptr};
    };

    __aicore__ static Params InitParams(const Params& params) { return params; }

    __aicore__ void Init(const Params& params, int64_t baseM, int64_t baseN, const Shape& problemShape)
    {
        n_ = AscendC::Std::get<1>(problemShape);
        channelGm_.SetGlobalBuffer((__gm__ float*)params.channelScale);
        tokenGm_.SetGlobalBuffer((__gm__ float*)params.tokenScale);
        outGm_.SetGlobalBuffer((__gm__ bfloat16_t*)params.out);
        Arena ub;
        acc_ = ub.Take<int32_t>(DivUp(baseM, AscendC::GetTaskRation()), baseN);
        channel_ = ub.Take<float>(1, baseN);
        token_ = ub.Take<float>(1, MOST_ROWS);
        stageRows_ = Least(MOST_ROWS, ub.Room(Pitch<bfloat16_t>(baseN) * sizeof(bfloat16_t)));
        out_ = ub.Take<bfloat16_t>(stageRows_, baseN);
        SetFlag<HardEvent::V_MTE2>(TILE_EVENT);
        SetFlag<HardEvent::V_MTE2>(STAGE_EVENT);
        SetFlag<HardEvent::MTE3_V>(STAGE_EVENT);
    }

    __aicore__ ~ScaleGelu()
    {
        WaitFlag<HardEvent::V_MTE2>(TILE_EVENT);
        WaitFlag<HardEvent::V_MTE2>(STAGE_EVENT);
        WaitFlag<HardEvent::MTE3_V>(STAGE_EVENT);
    }

    __aicore__ LocalTensor<int32_t> GetTensor() { return acc_; }

    __aicore__ void operator()(const Shape& blockShape, int64_t gmOffset, int64_t flagId)
    {
        const Share share(blockShape, gmOffset / n_, gmOffset % n_);
        if (share.rows == 0) {
            return;
        }
        WaitFlag<HardEvent::V_MTE2>(TILE_EVENT);
        LoadRow(channel_, channelGm_[share.column], share.columns);
        for (int64_t done = 0; done < share.rows; done += stageRows_) {
            const int64_t rows = Least(stageRows_, share.rows - done), row = share.row + done;
            WaitFlag<HardEvent::V_MTE2>(STAGE_EVENT);
            LoadRow(token_, tokenGm_[row], rows);
            Sync<HardEvent::MTE2_V>();
            WaitFlag<HardEvent::MTE3_V>(STAGE_EVENT);
            Compute(done, rows, share.columns);
            SetFlag<HardEvent::V_MTE2>(STAGE_EVENT);
            Sync<HardEvent::V_MTE3>();
            StoreRows(outGm_[row * n_ + share.column], out_, rows, share.columns, n_);
            SetFlag<HardEvent::MTE3_V>(STAGE_EVENT);
        }
        SetFlag<HardEvent::V_MTE2>(TILE_EVENT);
    }

private:
    static constexpr int64_t MOST_ROWS = 48;

    __aicore__ void Compute(int64_t first, uint16_t rows, uint32_t columns)
    {
        const uint32_t accPitch = Pitch<int32_t>(columns), outPitch = Pitch<bfloat16_t>(columns);
        const uint16_t steps = DivUp(columns, LANES);
        __ubuf__ int32_t* acc = Address(acc_) + first * accPitch;
        __ubuf__ float *channel = Address(channel_), *token = Address(token_);
        __ubuf__ bfloat16_t* out = Address(out_);
        __VEC_SCOPE__
        {
            Reg::RegTensor<int32_t> sum;
            Reg::RegTensor<float> x, perChannel, perToken, slope;
            for (uint16_t row = 0; row < rows; ++row) {
                uint32_t left = columns;
                Reg::LoadAlign<float, Reg::LoadDist::DIST_BRC_B32>(perToken, token + row);
                for (uint16_t i = 0; i < steps; ++i) {
                    Reg::MaskReg live = Reg::UpdateMask<float>(left);
                    Reg::LoadAlign(sum, acc + row * accPitch + i * LANES);
                    Reg::LoadAlign(perChannel, channel + i * LANES);
                    Reg::Cast<float, int32_t, NEAREST>(x, sum, live);
                    Reg::Mul(x, x, perChannel, live);
                    Reg::Mul(x, x, perToken, live);
                    Reg::Mul(slope, x, x, live);
                    Reg::Muls(slope, slope, 1.5957691f * 0.044715f, live);
                    Reg::Adds(slope, slope, 1.5957691f, live);
                    Reg::Mul(slope, slope, x, live);
                    Gate(x, x, slope, live);
                    StoreNarrow(out + row * outPitch + i * LANES, x, live);
                }
            }
        }
    }

    int64_t n_, stageRows_;
    GlobalTensor<float> channelGm_, tokenGm_;
    GlobalTensor<bfloat16_t> outGm_;
    LocalTensor<int32_t> acc_;
    LocalTensor<float> channel_, token_;
    LocalTensor<bfloat16_t> out_;
};
}
