// Conversions of pairs of 8-bit floats.
#pragma once
#include "asc_bf16.h"

enum __asc_fp8_interpretation_t { __ASC_E4M3, __ASC_E5M2 };
enum __asc_saturation_t { __ASC_NOSAT, __ASC_SATFINITE };
using __asc_fp8x2_storage_t = unsigned short;

#if __NPU_ARCH__ == 3510
ASC_SIMT_CAST_PAIR(rna, ROUND, __float22hif82, float2, hifloat8x2_t, hifloat8_t)
ASC_SIMT_CAST_PAIR(rh, HYBRID, __float22hif82, float2, hifloat8x2_t, hifloat8_t)
ASC_SIMT_CAST_PAIR(rna, ROUND, __half22hif82, half2, hifloat8x2_t, hifloat8_t)
ASC_SIMT_CAST_PAIR(rh, HYBRID, __half22hif82, half2, hifloat8x2_t, hifloat8_t)

#define SIMT_WIDEN(name, From, To, U)                                                                                 \
    __simt_callee__ inline To name(From pair)                                                                         \
    {                                                                                                                 \
        return {AscendC::Internal::Converted<U>(pair.x), AscendC::Internal::Converted<U>(pair.y)};                    \
    }
SIMT_WIDEN(__hif822float2, hifloat8x2_t, float2, float)
SIMT_WIDEN(__hif822half2, hifloat8x2_t, half2, half)
SIMT_WIDEN(__e4m3x22float2, float8_e4m3x2_t, float2, float)
SIMT_WIDEN(__e5m2x22float2, float8_e5m2x2_t, float2, float)
#undef SIMT_WIDEN

namespace AscendC::Internal {
template <typename U> __simt_callee__ inline unsigned CodeOf(float x, bool saturates)
{
    return SameBits<uint8_t>(saturates ? ASC_SIMT_CONVERTED(U, RINT, true, x) : ASC_SIMT_CONVERTED(U, RINT, false, x));
}
template <typename U> __simt_callee__ inline unsigned CodesOf(float2 pair, bool saturates)
{
    return CodeOf<U>(pair.x, saturates) | CodeOf<U>(pair.y, saturates) << 8;
}
}
__simt_callee__ inline __asc_fp8x2_storage_t __asc_cvt_float2_to_fp8x2(
    float2 pair, __asc_saturation_t saturation, __asc_fp8_interpretation_t format)
{
    if (format == __ASC_E4M3) return AscendC::Internal::CodesOf<float8_e4m3_t>(pair, saturation == __ASC_SATFINITE);
    else return AscendC::Internal::CodesOf<float8_e5m2_t>(pair, saturation == __ASC_SATFINITE);
}
#endif
