// The SIMT API for half and half2.
#pragma once
#include "asc_simt.h"

#if __NPU_ARCH__ == 3510
#define ASCRT_ZERO_FP16 half(0.0f)
#define ASCRT_NEG_ZERO_FP16 half(-0.0f)
#define ASCRT_ONE_FP16 half(1.0f)
#define ASCRT_MIN_DENORM_FP16 half(0x1p-24f)
#define ASCRT_MAX_NORMAL_FP16 half(0x1.ffcp15f)
#define ASCRT_INF_FP16 half(ASCRT_INF_F)
#define ASCRT_NAN_FP16 __ushort_as_half(0x7FFF)

namespace AscendC::Internal {
// On one half of a pair. Unlike the call on a lone number, its result can be relied on.
template <typename T, bool inPair = true> ASC_OP("simt.AtomicAdd") __simt_callee__ T HalfAdd(T* address, T value);
template <typename T, bool inPair = true> ASC_OP("simt.AtomicMax") __simt_callee__ T HalfMax(T* address, T value);
template <typename T, bool inPair = true> ASC_OP("simt.AtomicMin") __simt_callee__ T HalfMin(T* address, T value);

template <typename Pair> __simt_callee__ inline uint32_t WordOf(Pair pair)
{
    return SameBits<uint16_t>(pair.x) | uint32_t(SameBits<uint16_t>(pair.y)) << 16;
}
template <typename Pair> __simt_callee__ inline Pair PairOf(uint32_t word)
{
    return {SameBits<decltype(Pair::x)>(uint16_t(word)), SameBits<decltype(Pair::x)>(uint16_t(word >> 16))};
}
}

#define SIMT_T half
#define SIMT_PAIR half2
#define SIMT_NAMED(before, after) before##half##after
#include "narrow_floats.h"

ASC_SIMT_INTEGER_CASTS(half, half, ASC_SIMT_CAST_SAT)
ASC_SIMT_ROUNDINGS(ASC_SIMT_CAST_SAT, __float2half, float, half)
ASC_SIMT_CAST_SAT(ro, ODD, __float2half, float, half)
ASC_SIMT_ROUNDINGS(ASC_SIMT_CAST_PAIR, __float22half2, float2, half2, half)
ASC_SIMT_CAST_PAIR(ro, ODD, __float22half2, float2, half2, half)
#endif
