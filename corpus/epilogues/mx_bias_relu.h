// After a block-scaled fp8 or fp4 matmul, whose accumulator is float: out = relu(acc * tensorScale + bias).
#pragma once
#include "staged.h"

namespace Fused {
class MxBiasRelu : public Staged<MxBiasRelu, bfloat16_t> {
public:
    struct Params {
        GM_ADDR bias{nullptr};
        GM_ADDR out{nullptr};
        float tensorScale{1.0f};
    };

    __aicore__ void Init(const Params& params, int64_t baseM, int64_t baseN, const Shape& problemShape)
    {
        scale_ = params.tensorScale;
        bias_ = Start(params.out, baseM, baseN, problemShape).Take<float>(1, baseN);
        biasGm_.SetGlobalBuffer((__gm__ float*)params.bias);
    }

    __aicore__ void operator()(const Shape& blockShape, int64_t gmOffset, int64_t flagId)
    {
        Process(Share(blockShape, gmOffset / n_, gmOffset % n_));
    }

    __aicore__ void Load(const Share& share) { LoadRow(bias_, biasGm_[share.column], share.columns); }

    __aicore__ void Compute(__ubuf__ bfloat16_t* out, __ubuf__ float* acc, uint16_t rows, uint32_t columns)
    {
        asc_vf_call<BiasVf<bfloat16_t>>(out, acc, Address(bias_), scale_, 0.0f, rows, columns);
    }

private:
    float scale_;
    GlobalTensor<float> biasGm_;
    LocalTensor<float> bias_;
};
}
