// After a grouped matmul: each group of rows has its own B and its own bias.
#pragma once
#include "staged.h"

namespace Fused {
struct TileContext {
    uint32_t groupIdx;
    int64_t prefixM;  // the rows of the groups before this one
    int64_t mOffset;  // within the group
    int64_t nOffset, writeM, totalM, totalN, totalK;
};

class GroupedBias : public Staged<GroupedBias, half> {
public:
    struct Params {
        GM_ADDR bias{nullptr};  // a row for each group
        GM_ADDR out{nullptr};
    };

    __aicore__ void Init(const Params& params, int64_t baseM, int64_t baseN, const Shape& problemShape)
    {
        biasGm_.SetGlobalBuffer((__gm__ float*)params.bias);
        bias_ = Start(params.out, baseM, baseN, problemShape).Take<float>(1, baseN);
    }

    __aicore__ void operator()(const Shape& blockShape, const TileContext& tile, int64_t flagId)
    {
        biasOffset_ = tile.groupIdx * tile.totalN + tile.nOffset;
        Process(Share(blockShape, tile.prefixM + tile.mOffset, tile.nOffset));
    }

    __aicore__ void Load(const Share& share) { LoadRow(bias_, biasGm_[biasOffset_], share.columns); }

    __aicore__ void Compute(__ubuf__ half* out, __ubuf__ float* acc, uint16_t rows, uint32_t columns)
    {
        asc_vf_call<BiasVf<half>>(out, acc, Address(bias_), 1.0f, -65504.0f, rows, columns);
    }

private:
    int64_t biasOffset_;
    GlobalTensor<float> biasGm_;
    LocalTensor<float> bias_;
};
}
