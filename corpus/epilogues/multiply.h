// MemBase: out = matmul * D, with LocalTensor calls on three regions of UB.
#pragma once
#include "tile.h"

namespace Fused {
template <typename Acc = float>
class Multiply {
public:
    using L0CDataType = Acc;

    struct Params {
        GM_ADDR d{nullptr};
        GM_ADDR out{nullptr};
    };

    __aicore__ static Params InitParams(const Params& params) { return params; }

    __aicore__ void Init(const Params& params, int64_t baseM, int64_t baseN, const Shape& problemShape)
    {
        dGm_.SetGlobalBuffer((__gm__ Acc*)params.d);
        outGm_.SetGlobalBuffer((__gm__ Acc*)params.out);
        n_ = AscendC::Std::get<1>(problemShape);
        const int64_t accSize = DivUp(baseM, AscendC::GetTaskRation()) * Pitch<Acc>(baseN);
        stageSize_ = (UB_ELEMENTS - accSize) / 2 / LANES * LANES;
        d_ = acc_[accSize];
        product_ = d_[stageSize_];
        SetFlag<HardEvent::V_MTE2>(STAGE_EVENT);
        SetFlag<HardEvent::MTE3_V>(STAGE_EVENT);
    }

    __aicore__ ~Multiply()
    {
        WaitFlag<HardEvent::MTE3_V>(STAGE_EVENT);
        WaitFlag<HardEvent::V_MTE2>(STAGE_EVENT);
    }

    __aicore__ LocalTensor<Acc> GetTensor() { return acc_; }

    __aicore__ void operator()(const Shape& blockShape, int64_t gmOffset, int64_t flagId)
    {
        const Share share(blockShape, gmOffset / n_, gmOffset % n_);
        // A stage is as many elements as fit, cut back to whole rows. A narrow tile so takes more rows at a time.
        const int64_t pitch = Pitch<Acc>(share.columns), total = share.rows * pitch, step = stageSize_ / pitch * pitch;
        for (int64_t done = 0; done < total; done += step) {
            const int64_t count = Least(step, total - done), first = (share.row + done / pitch) * n_ + share.column;
            WaitFlag<HardEvent::V_MTE2>(STAGE_EVENT);
            LoadRows(d_, dGm_[first], count / pitch, share.columns, n_);
            Sync<HardEvent::MTE2_V>();
            WaitFlag<HardEvent::MTE3_V>(STAGE_EVENT);
            AscendC::Mul(product_, acc_[done], d_, count);
            SetFlag<HardEvent::V_MTE2>(STAGE_EVENT);
            Sync<HardEvent::V_MTE3>();
            StoreRows(outGm_[first], product_, count / pitch, share.columns, n_);
            SetFlag<HardEvent::MTE3_V>(STAGE_EVENT);
        }
    }

private:
    static constexpr int64_t UB_ELEMENTS = AscendC::TOTAL_UB_SIZE / sizeof(Acc);

    int64_t n_, stageSize_;
    GlobalTensor<Acc> dGm_, outGm_;
    LocalTensor<Acc> acc_{AscendC::TPosition::VECIN, 0, UB_ELEMENTS}, d_, product_;
};
}
