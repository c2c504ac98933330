// A base for RegBase epilogues whose extra inputs are per column. `Derived` loads those, and computes a stage's rows.
#pragma once
#include "tile.h"

namespace Fused {
// With `fold`, that many columns of the accumulator give one of the output.
template <typename Derived, typename Out, int64_t fold = 1>
class Staged {
public:
    __aicore__ ~Staged()
    {
        WaitFlag<HardEvent::V_MTE2>(TILE_EVENT);
        WaitFlag<HardEvent::MTE3_V>(STAGE_EVENT);
    }

    __aicore__ LocalTensor<float> GetTensor() { return acc_; }

    template <typename Params>
    __aicore__ static Params InitParams(const Params& params) { return params; }

protected:
    static constexpr int64_t MOST_ROWS = 56;

    // Returns the rest of UB.
    __aicore__ Arena Start(GM_ADDR out, int64_t baseM, int64_t baseN, const Shape& problemShape)
    {
        n_ = AscendC::Std::get<1>(problemShape);
        outGm_.SetGlobalBuffer((__gm__ Out*)out);
        Arena ub;
        acc_ = ub.Take<float>(DivUp(baseM, AscendC::GetTaskRation()), baseN);
        stageRows_ = Least(MOST_ROWS, DivUp(baseM, AscendC::GetTaskRation()));
        out_ = ub.Take<Out>(stageRows_, baseN / fold);
        SetFlag<HardEvent::V_MTE2>(TILE_EVENT);
        SetFlag<HardEvent::MTE3_V>(STAGE_EVENT);
        return ub;
    }

    __aicore__ void Process(const Share& share)
    {
        if (share.rows == 0) {
            return;
        }
        Derived& self = *static_cast<Derived*>(this);
        WaitFlag<HardEvent::V_MTE2>(TILE_EVENT);
        self.Load(share);
        Sync<HardEvent::MTE2_V>();
        for (int64_t done = 0; done < share.rows; done += stageRows_) {
            const int64_t rows = Least(stageRows_, share.rows - done), first = (share.row + done) * n_ + share.column;
            WaitFlag<HardEvent::MTE3_V>(STAGE_EVENT);
            self.Compute(Address(out_), Address(acc_) + done * Pitch<float>(share.columns), rows, share.columns);
            Sync<HardEvent::V_MTE3>();
            StoreRows(outGm_[first / fold], out_, rows, share.columns / fold, n_ / fold);
            SetFlag<HardEvent::MTE3_V>(STAGE_EVENT);
        }
        SetFlag<HardEvent::V_MTE2>(TILE_EVENT);
    }

    int64_t n_;

private:
    int64_t stageRows_;
    GlobalTensor<Out> outGm_;
    LocalTensor<float> acc_;
    LocalTensor<Out> out_;
};

// out = max(acc * scale + bias, floor), with a bias for each column.
template <typename Out>
__simd_vf__ inline void BiasVf(__ubuf__ Out* out, __ubuf__ float* acc, __ubuf__ float* bias, float scale, float floor,
                               uint16_t rows, uint32_t columns)
{
    const uint16_t steps = DivUp(columns, LANES);
    uint32_t left = columns;
    Reg::RegTensor<float> x, perColumn;
    for (uint16_t i = 0; i < steps; ++i) {
        Reg::MaskReg live = Reg::UpdateMask<float>(left);
        Reg::LoadAlign(perColumn, bias + i * LANES);
        for (uint16_t row = 0; row < rows; ++row) {
            Reg::LoadAlign(x, acc + row * Pitch<float>(columns) + i * LANES);
            Reg::Muls(x, x, scale, live);
            Reg::Add(x, x, perColumn, live);
            Reg::Maxs(x, x, floor, live);
            StoreNarrow(out + row * Pitch<Out>(columns) + i * LANES, x, live);
        }
    }
}
}
