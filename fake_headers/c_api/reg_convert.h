// Conversions between registers. A name is asc_FROM2TO, then the rounding, `_sat`, and which lanes of the narrow type.
#pragma once
#include "reg_compute.h"

namespace AscendC::Internal {
template <Reg::RegLayout layout, Reg::SatMode saturation, RoundMode rounding>
constexpr Reg::CastTrait conversion = {layout, saturation, Reg::MaskMergeMode::ZEROING, rounding};
}

// A template, so that only those in use are compiled.
#define C_CONVERT(name, From, To, ROUNDING, SATURATION, LAYOUT) \
    template <typename T = To> __simd_callee__ void asc_##name(vector_##To& dst, vector_##From a, vector_bool mask) \
    { \
        using namespace AscendC::Reg; \
        Cast<T, From, AscendC::Internal::conversion<RegLayout::LAYOUT, SatMode::SATURATION, AscendC::RoundMode::ROUNDING>>( \
            dst, a, mask); \
    }

// How many times wider one type is than the other.
#define C_SAME(name, ...) C_CONVERT(name, __VA_ARGS__, UNKNOWN)
#define C_TWICE(name, ...) C_CONVERT(name, __VA_ARGS__, ZERO) C_CONVERT(name##_v2, __VA_ARGS__, ONE)
#define C_FOURFOLD(name, ...) \
    C_TWICE(name, __VA_ARGS__) C_CONVERT(name##_v3, __VA_ARGS__, TWO) C_CONVERT(name##_v4, __VA_ARGS__, THREE)

// Whether the result may not fit.
#define C_FITS(WIDTHS, name, ...) WIDTHS(name, __VA_ARGS__, UNKNOWN)
#define C_CLIPS(WIDTHS, name, ...) WIDTHS(name, __VA_ARGS__, NO_SAT) WIDTHS(name##_sat, __VA_ARGS__, SAT)

#define C_EXACT(RANGE, WIDTHS, name, From, To) RANGE(WIDTHS, name, From, To, UNKNOWN)
#define C_DIRECTED(RANGE, WIDTHS, name, From, To) \
    RANGE(WIDTHS, name##_rna, From, To, CAST_ROUND) RANGE(WIDTHS, name##_rd, From, To, CAST_FLOOR) \
    RANGE(WIDTHS, name##_ru, From, To, CAST_CEIL) RANGE(WIDTHS, name##_rz, From, To, CAST_TRUNC)
#define C_NEAREST(RANGE, WIDTHS, name, From, To) RANGE(WIDTHS, name##_rn, From, To, CAST_RINT)
#define C_ROUNDED(...) C_NEAREST(__VA_ARGS__) C_DIRECTED(__VA_ARGS__)
#define C_HYBRID(RANGE, WIDTHS, name, From, To) \
    RANGE(WIDTHS, name##_rna, From, To, CAST_ROUND) RANGE(WIDTHS, name##_rh, From, To, CAST_HYBRID)

C_EXACT(C_FITS, C_TWICE, half2float, half, float)
C_EXACT(C_FITS, C_TWICE, bfloat162float, bfloat16_t, float)
C_EXACT(C_FITS, C_TWICE, hif82half, hifloat8_t, half)
C_EXACT(C_FITS, C_TWICE, int82half, int8_t, half)
C_EXACT(C_FITS, C_TWICE, uint82half, uint8_t, half)
C_EXACT(C_FITS, C_TWICE, int162float, int16_t, float)
C_EXACT(C_FITS, C_TWICE, int82int16, int8_t, int16_t)
C_EXACT(C_FITS, C_TWICE, uint82uint16, uint8_t, uint16_t)
C_EXACT(C_FITS, C_TWICE, int162int32, int16_t, int32_t)
C_EXACT(C_FITS, C_TWICE, int162uint32, int16_t, uint32_t)
C_EXACT(C_FITS, C_TWICE, uint162uint32, uint16_t, uint32_t)
C_EXACT(C_FITS, C_TWICE, int322int64, int32_t, int64_t)
C_EXACT(C_FITS, C_FOURFOLD, e4m32float, fp8_e4m3fn_t, float)
C_EXACT(C_FITS, C_FOURFOLD, e5m22float, fp8_e5m2_t, float)
C_EXACT(C_FITS, C_FOURFOLD, hif82float, hifloat8_t, float)
C_EXACT(C_FITS, C_FOURFOLD, e2m1x22bfloat16, fp4x2_e2m1_t, bfloat16_t)
C_EXACT(C_FITS, C_FOURFOLD, e1m2x22bfloat16, fp4x2_e1m2_t, bfloat16_t)
C_EXACT(C_FITS, C_FOURFOLD, int4x22half, int4x2_t, half)
C_EXACT(C_FITS, C_FOURFOLD, int4x22bfloat16, int4x2_t, bfloat16_t)
C_EXACT(C_FITS, C_FOURFOLD, int4x22int16, int4x2_t, int16_t)
C_EXACT(C_FITS, C_FOURFOLD, int82int32, int8_t, int32_t)
C_EXACT(C_FITS, C_FOURFOLD, uint82uint32, uint8_t, uint32_t)
C_EXACT(C_CLIPS, C_TWICE, int162uint8, int16_t, uint8_t)
C_EXACT(C_CLIPS, C_TWICE, uint162uint8, uint16_t, uint8_t)
C_EXACT(C_CLIPS, C_TWICE, int322int16, int32_t, int16_t)
C_EXACT(C_CLIPS, C_TWICE, int322uint16, int32_t, uint16_t)
C_EXACT(C_CLIPS, C_TWICE, uint322int16, uint32_t, int16_t)
C_EXACT(C_CLIPS, C_TWICE, uint322uint16, uint32_t, uint16_t)
C_EXACT(C_CLIPS, C_TWICE, int642int32, int64_t, int32_t)
C_EXACT(C_CLIPS, C_FOURFOLD, int322uint8, int32_t, uint8_t)
C_EXACT(C_CLIPS, C_FOURFOLD, uint322uint8, uint32_t, uint8_t)
C_ROUNDED(C_FITS, C_SAME, half2bfloat16, half, bfloat16_t)
C_ROUNDED(C_FITS, C_SAME, int162half, int16_t, half)
C_ROUNDED(C_FITS, C_SAME, int322float, int32_t, float)
C_ROUNDED(C_FITS, C_TWICE, half2int32, half, int32_t)
C_ROUNDED(C_FITS, C_TWICE, int642float, int64_t, float)
C_ROUNDED(C_FITS, C_FOURFOLD, bfloat162e2m1x2, bfloat16_t, fp4x2_e2m1_t)
C_ROUNDED(C_FITS, C_FOURFOLD, bfloat162e1m2x2, bfloat16_t, fp4x2_e1m2_t)
C_ROUNDED(C_CLIPS, C_SAME, half2int16, half, int16_t)
C_ROUNDED(C_CLIPS, C_SAME, float2int32, float, int32_t)
C_ROUNDED(C_CLIPS, C_TWICE, float2half, float, half)
C_ROUNDED(C_CLIPS, C_TWICE, float2bfloat16, float, bfloat16_t)
C_ROUNDED(C_CLIPS, C_TWICE, float2int16, float, int16_t)
C_ROUNDED(C_CLIPS, C_TWICE, float2int64, float, int64_t)
C_ROUNDED(C_CLIPS, C_TWICE, bfloat162int32, bfloat16_t, int32_t)
C_ROUNDED(C_CLIPS, C_TWICE, half2int8, half, int8_t)
C_ROUNDED(C_CLIPS, C_TWICE, half2uint8, half, uint8_t)
C_ROUNDED(C_CLIPS, C_FOURFOLD, half2int4x2, half, int4x2_t)
C_NEAREST(C_CLIPS, C_FOURFOLD, float2e4m3, float, fp8_e4m3fn_t)
C_NEAREST(C_CLIPS, C_FOURFOLD, float2e5m2, float, fp8_e5m2_t)
C_HYBRID(C_CLIPS, C_TWICE, half2hif8, half, hifloat8_t)
C_HYBRID(C_CLIPS, C_FOURFOLD, float2hif8, float, hifloat8_t)
C_CLIPS(C_TWICE, float2half_ro, float, half, CAST_ODD)
// No `_rn`: the manual says that it rounds to nearest, and the SDK's code rounds up.
C_DIRECTED(C_CLIPS, C_SAME, bfloat162half, bfloat16_t, half)

#undef C_CONVERT
#undef C_SAME
#undef C_TWICE
#undef C_FOURFOLD
#undef C_FITS
#undef C_CLIPS
#undef C_EXACT
#undef C_DIRECTED
#undef C_NEAREST
#undef C_ROUNDED
#undef C_HYBRID
