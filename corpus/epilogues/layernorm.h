// LayerNorm over each row of the product. A tile must hold whole rows, so baseN is N.
#pragma once
#include "staged.h"

namespace Fused {
// The mean of `partial`'s lanes over `columns` elements, in every lane.
__simd_callee__ inline void Mean(Reg::RegTensor<float>& partial, float inverse, Reg::MaskReg& all)
{
    Reg::Reduce<Reg::ReduceType::SUM>(partial, partial, all);
    Reg::Duplicate(partial, partial, all);
    Reg::Muls(partial, partial, inverse, all);
}

__simd_vf__ inline void LayerNormVf(__ubuf__ bfloat16_t* out, __ubuf__ float* acc, __ubuf__ float* gamma,
                                    __ubuf__ float* beta, float epsilon, float inverse, uint16_t rows, uint32_t columns)
{
    const uint16_t steps = DivUp(columns, LANES);
    Reg::MaskReg all = Reg::CreateMask<float, Reg::MaskPattern::ALL>();
    Reg::RegTensor<float> x, mean, spread, weight;
    for (uint16_t row = 0; row < rows; ++row) {
        __ubuf__ float* values = acc + row * Pitch<float>(columns);
        uint32_t toSum = columns, toSquare = columns, toStore = columns;
        Reg::Duplicate(mean, 0.0f);
        for (uint16_t i = 0; i < steps; ++i) {
            Reg::MaskReg live = Reg::UpdateMask<float>(toSum);
            Reg::LoadAlign(x, values + i * LANES);
            Reg::Adds(x, x, 0.0f, live);  // zeroes the lanes past the row
            Reg::Add(mean, mean, x, all);
        }
        Mean(mean, inverse, all);
        Reg::Duplicate(spread, 0.0f);
        for (uint16_t i = 0; i < steps; ++i) {
            Reg::MaskReg live = Reg::UpdateMask<float>(toSquare);
            Reg::LoadAlign(x, values + i * LANES);
            Reg::Sub(x, x, mean, live);
            Reg::MulAddDst(spread, x, x, all);
        }
        Mean(spread, inverse, all);
        Reg::Adds(spread, spread, epsilon, all);
        Reg::Sqrt(spread, spread, all);
        for (uint16_t i = 0; i < steps; ++i) {
            Reg::MaskReg live = Reg::UpdateMask<float>(toStore);
            Reg::LoadAlign(x, values + i * LANES);
            Reg::Sub(x, x, mean, live);
            Reg::Div(x, x, spread, live);
            Reg::LoadAlign(weight, gamma + i * LANES);
            Reg::Mul(x, x, weight, live);
            Reg::LoadAlign(weight, beta + i * LANES);
            Reg::Add(x, x, weight, live);
            StoreNarrow(out + row * Pitch<bfloat16_t>(columns) + i * LANES, x, live);
        }
    }
}

class LayerNorm : public Staged<LayerNorm, bfloat16_t> {
public:
    struct Params {
        GM_ADDR gamma{nullptr};
        GM_ADDR beta{nullptr};
        GM_ADDR out{nullptr};
        float epsilon{1e-5f};
    };

    __aicore__ void Init(const Params& params, int64_t baseM, int64_t baseN, const Shape& problemShape)
    {
        Arena ub = Start(params.out, baseM, baseN, problemShape);
        gamma_ = ub.Take<float>(1, baseN);
        beta_ = ub.Take<float>(1, baseN);
        gammaGm_.SetGlobalBuffer((__gm__ float*)params.gamma);
        betaGm_.SetGlobalBuffer((__gm__ float*)params.beta);
        epsilon_ = params.epsilon;
        hasWholeRows_ = baseN >= n_;
    }

    __aicore__ bool IsValid() const { return hasWholeRows_; }

    __aicore__ void operator()(const Shape& blockShape, int64_t gmOffset, int64_t flagId)
    {
        Process(Share(blockShape, gmOffset / n_, 0));
    }

    __aicore__ void Load(const Share&)
    {
        LoadRow(gamma_, gammaGm_, n_);
        LoadRow(beta_, betaGm_, n_);
    }

    __aicore__ void Compute(__ubuf__ bfloat16_t* out, __ubuf__ float* acc, uint16_t rows, uint32_t columns)
    {
        asc_vf_call<LayerNormVf>(out, acc, Address(gamma_), Address(beta_), epsilon_, 1.0f / n_, rows, columns);
    }

private:
    float epsilon_;
    bool hasWholeRows_;
    GlobalTensor<float> gammaGm_, betaGm_;
    LocalTensor<float> gamma_, beta_;
};
}
