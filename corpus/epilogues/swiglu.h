// SwiGLU. Gate and up columns alternate in B, so that both halves of a pair fall in one tile.
#pragma once
#include "staged.h"

namespace Fused {
__simd_vf__ inline void SwiGluVf(__ubuf__ half* out, __ubuf__ float* acc, uint16_t rows, uint32_t columns)
{
    const uint16_t steps = DivUp(columns / 2, LANES);
    Reg::RegTensor<float> gate, up;
    for (uint16_t row = 0; row < rows; ++row) {
        uint32_t left = columns / 2;
        for (uint16_t i = 0; i < steps; ++i) {
            Reg::MaskReg live = Reg::UpdateMask<float>(left);
            __ubuf__ float* pairs = acc + row * Pitch<float>(columns) + i * 2 * LANES;
            Reg::LoadAlign<float, Reg::LoadDist::DIST_DINTLV_B32>(gate, up, pairs);
            Gate(gate, gate, gate, live);
            Reg::Mul(gate, gate, up, live);
            StoreNarrow(out + row * Pitch<half>(columns / 2) + i * LANES, gate, live);
        }
    }
}

class SwiGlu : public Staged<SwiGlu, half, 2> {
public:
    struct Params {
        GM_ADDR out{nullptr};
    };

    __aicore__ void Init(const Params& params, int64_t baseM, int64_t baseN, const Shape& problemShape)
    {
        Start(params.out, baseM, baseN, problemShape);
    }

    __aicore__ void operator()(const Shape& blockShape, int64_t gmOffset, int64_t flagId)
    {
        Process(Share(blockShape, gmOffset / n_, gmOffset % n_));
    }

    __aicore__ void Load(const Share&) {}

    __aicore__ void Compute(__ubuf__ half* out, __ubuf__ float* acc, uint16_t rows, uint32_t columns)
    {
        asc_vf_call<SwiGluVf>(out, acc, rows, columns);
    }
};
}
