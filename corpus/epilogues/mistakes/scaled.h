// out = half(tanh(acc * columnScale * rowScale)), with each well-known mistake at the turn of a template argument.
// Each case file here picks one, and Scaled<Mistake::None> is their correct twin.
#pragma once
#include "../tile.h"

namespace Fused {
enum class Mistake {
    None,
    RoundTrip,
    SharedBuffer,
    RowOffset,
    UbOffset,
    PitchOf16,
    StrideInBytes,
    SharedEvent,
    NoPreIssue,
    NoDrain,
    PitchOfBaseN,
    TightClip,
};

template <Mistake mistake>
class Scaled {
public:
    struct Params {
        GM_ADDR columnScale{nullptr};
        GM_ADDR rowScale{nullptr};
        GM_ADDR out{nullptr};
    };

    __aicore__ static Params InitParams(const Params& params) { return params; }

    __aicore__ void Init(const Params& params, int64_t baseM, int64_t baseN, const Shape& problemShape)
    {
        n_ = AscendC::Std::get<1>(problemShape);
        baseN_ = baseN;
        columnGm_.SetGlobalBuffer((__gm__ float*)params.columnScale);
        rowGm_.SetGlobalBuffer((__gm__ float*)params.rowScale);
        outGm_.SetGlobalBuffer((__gm__ half*)params.out);

        // 16 is the side of a fractal in L0C. It has nothing to do with rows in UB.
        const int64_t accPitch = mistake == Mistake::PitchOf16 ? 16 : Pitch<float>(baseN);
        column_ = acc_[DivUp(baseM, AscendC::GetTaskRation()) * accPitch];
        row_ = column_[mistake == Mistake::SharedBuffer ? 0 : Pitch<float>(baseN)];
        spill_ = column_[Pitch<float>(baseN) + STAGE_ROWS];
        out_ = spill_[LANES].template ReinterpretCast<half>();
        if constexpr (mistake != Mistake::NoPreIssue) {
            SetFlag<HardEvent::MTE3_V>(EVENT_ID0);
        }
        SetFlag<HardEvent::V_MTE2>(COLUMN_EVENT);
        SetFlag<HardEvent::V_MTE2>(ROW_EVENT);
    }

    __aicore__ ~Scaled()
    {
        WaitFlag<HardEvent::V_MTE2>(COLUMN_EVENT);
        WaitFlag<HardEvent::V_MTE2>(ROW_EVENT);
        if constexpr (mistake != Mistake::NoDrain) {
            WaitFlag<HardEvent::MTE3_V>(EVENT_ID0);
        }
    }

    __aicore__ LocalTensor<float> GetTensor() { return acc_; }

    __aicore__ void operator()(const Shape& blockShape, int64_t gmOffset, int64_t flagId)
    {
        const int64_t tileRow = gmOffset / n_;
        const Share share(blockShape, tileRow, gmOffset % n_);
        const int64_t nAlign = Pitch<float>(mistake == Mistake::PitchOfBaseN ? baseN_ : share.columns);
        const int64_t firstInUb = mistake == Mistake::UbOffset ? share.row - tileRow : 0;
        const int64_t firstScale = mistake == Mistake::RowOffset ? tileRow : share.row;
        if (share.rows == 0) {
            return;
        }
        WaitFlag<HardEvent::V_MTE2>(COLUMN_EVENT);
        LoadRow(column_, columnGm_[share.column], share.columns);
        for (int64_t done = 0; done < share.rows; done += STAGE_ROWS) {
            const int64_t rows = Least(STAGE_ROWS, share.rows - done);
            WaitFlag<HardEvent::V_MTE2>(ROW_EVENT);
            AscendC::DataCopyPad(row_, rowGm_[firstScale + done], AscendC::DataCopyExtParams(1, rows * 4, 0, 0, 0), {});
            Sync<HardEvent::MTE2_V>();
            WaitFlag<HardEvent::MTE3_V>(EVENT_ID0);
            Compute(Address(acc_) + (firstInUb + done) * nAlign, nAlign, rows, share.columns);
            SetFlag<HardEvent::V_MTE2>(ROW_EVENT);
            Sync<HardEvent::V_MTE3>();
            Store(outGm_[(share.row + done) * n_ + share.column], rows, share.columns);
            SetFlag<HardEvent::MTE3_V>(EVENT_ID0);
        }
        SetFlag<HardEvent::V_MTE2>(COLUMN_EVENT);
    }

private:
    static constexpr int64_t STAGE_ROWS = 24;
    static constexpr int32_t COLUMN_EVENT = 0, ROW_EVENT = mistake == Mistake::SharedEvent ? 0 : 1;
    // tanh(x) is (e - 1) / (e + 1) with e = exp(2x). Past 10, it is 1 in float.
    static constexpr float CLIP = mistake == Mistake::TightClip ? 3.0f : 10.0f;

    __aicore__ void Compute(__ubuf__ float* acc, uint32_t accPitch, uint16_t rows, uint32_t columns)
    {
        const uint16_t steps = DivUp(columns, LANES);
        const uint32_t outPitch = Pitch<half>(baseN_);
        __ubuf__ float *perColumn = Address(column_), *perRow = Address(row_), *spill = Address(spill_);
        __ubuf__ half* out = Address(out_);
        __VEC_SCOPE__
        {
            Reg::RegTensor<float> x, scale, below;
            for (uint16_t row = 0; row < rows; ++row) {
                uint32_t left = columns;
                for (uint16_t i = 0; i < steps; ++i) {
                    Reg::MaskReg live = Reg::UpdateMask<float>(left);
                    Reg::LoadAlign(x, acc + row * accPitch + i * LANES);
                    Reg::LoadAlign(scale, perColumn + i * LANES);
                    Reg::Mul(x, x, scale, live);
                    if constexpr (mistake == Mistake::RoundTrip) {
                        Reg::StoreAlign(spill, x, live);
                        Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_LOAD>();
                        Reg::LoadAlign(x, spill);
                        Reg::LocalMemBar<Reg::MemType::VEC_LOAD, Reg::MemType::VEC_STORE>();
                    }
                    Reg::LoadAlign<float, Reg::LoadDist::DIST_BRC_B32>(scale, perRow + row);
                    Reg::Mul(x, x, scale, live);
                    Reg::Mins(x, x, CLIP, live);
                    Reg::Add(x, x, x, live);
                    Reg::Exp(x, x, live);
                    Reg::Adds(below, x, 1.0f, live);
                    Reg::Adds(x, x, -1.0f, live);
                    Reg::Div(x, x, below, live);
                    StoreNarrow(out + row * outPitch + i * LANES, x, live);
                }
            }
        }
    }

    // Rows of `out_` keep the pitch of a whole tile, so a narrow tile has gaps between them in UB as well as in GM.
    __aicore__ void Store(const GlobalTensor<half>& to, int64_t rows, int64_t columns)
    {
        const int64_t rowBytes = columns * sizeof(half), gapBytes = Pitch<half>(baseN_) * sizeof(half) - rowBytes;
        const int64_t ubGap = mistake == Mistake::StrideInBytes ? gapBytes : gapBytes / 32;
        const int64_t gmGap = (n_ - columns) * sizeof(half);
        AscendC::DataCopyPad(to, out_, AscendC::DataCopyExtParams(rows, rowBytes, ubGap, gmGap, 0));
    }

    int64_t n_, baseN_;
    GlobalTensor<float> columnGm_, rowGm_;
    GlobalTensor<half> outGm_;
    LocalTensor<float> acc_{AscendC::TPosition::VECIN, 0, AscendC::TOTAL_UB_SIZE / sizeof(float)};
    LocalTensor<float> column_, row_, spill_;
    LocalTensor<half> out_;
};
}
