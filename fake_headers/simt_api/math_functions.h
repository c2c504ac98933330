// The maths of float and the integers, by the names of C.
#pragma once
#include "math_constants.h"

#if __NPU_ARCH__ == 3510
#define SIMT_UNARY(Name, name) ASC_OP("simt." #Name) __simt_callee__ float name(float x);
#define SIMT_BINARY(Name, name) ASC_OP("simt." #Name) __simt_callee__ float name(float x, float y);
ASC_SIMT_UNARY(SIMT_UNARY) SIMT_UNARY(Abs, fabsf) SIMT_UNARY(Normcdfinv, normcdfinvf)
ASC_SIMT_BINARY(SIMT_BINARY) SIMT_BINARY(Max, fmaxf) SIMT_BINARY(Min, fminf) SIMT_BINARY(Divide, fdividef)
#undef SIMT_UNARY
#undef SIMT_BINARY
ASC_OP("simt.Fma") __simt_callee__ float fmaf(float x, float y, float z);
ASC_OP("simt.Norm") __simt_callee__ float norm4df(float x, float y, float z, float w);
ASC_OP("simt.Rnorm") __simt_callee__ float rnorm4df(float x, float y, float z, float w);
ASC_OP("simt.Ldexp") __simt_callee__ float ldexpf(float x, int n);
ASC_OP("simt.Ldexp") __simt_callee__ float scalbnf(float x, int32_t n);
ASC_OP("simt.Ldexp") __simt_callee__ float scalblnf(float x, int64_t n);
ASC_OP("simt.Ilogb") __simt_callee__ int ilogbf(float x);
ASC_OP("simt.Jn") __simt_callee__ float jnf(int n, float x);
ASC_OP("simt.Yn") __simt_callee__ float ynf(int n, float x);

#define SIMT_AS(signature, ...) __simt_callee__ inline signature { return __VA_ARGS__; }
SIMT_AS(float roundf(float x), AscendC::Simt::Round(x))
SIMT_AS(float rintf(float x), AscendC::Simt::Rint(x))
SIMT_AS(float nearbyintf(float x), AscendC::Simt::Rint(x))
SIMT_AS(float floorf(float x), AscendC::Simt::Floor(x))
SIMT_AS(float ceilf(float x), AscendC::Simt::Ceil(x))
SIMT_AS(float truncf(float x), AscendC::Simt::Trunc(x))
SIMT_AS(long lrintf(float x), AscendC::Internal::Converted<long>(x))
SIMT_AS(long lroundf(float x), lrintf(roundf(x)))
SIMT_AS(long long llrintf(float x), lrintf(x))
SIMT_AS(long long llroundf(float x), lroundf(x))

SIMT_AS(bool isnan(float x), AscendC::Simt::IsNan(x))
SIMT_AS(bool isinf(float x), AscendC::Simt::IsInf(x))
SIMT_AS(bool isfinite(float x), AscendC::Simt::IsFinite(x))
SIMT_AS(int signbit(float x), AscendC::Internal::SameBits<uint32_t>(x) >> 31)
// Unlike C's, this takes -0 for positive and NaN for negative.
SIMT_AS(float copysignf(float x, float y), y >= 0 ? fabsf(x) : -fabsf(x))

SIMT_AS(void sincosf(float x, float* sine, float* cosine), AscendC::Simt::Sincos(x, *sine, *cosine))
SIMT_AS(void sincospif(float x, float* sine, float* cosine), AscendC::Simt::Sincospi(x, *sine, *cosine))
SIMT_AS(float frexpf(float x, int* exponent), AscendC::Simt::Frexp(x, *exponent))
SIMT_AS(float remquof(float x, float y, int* quotient), AscendC::Simt::RemQuo(x, y, quotient))
SIMT_AS(float modff(float x, float* whole), *whole = truncf(x), isinf(x) ? 0.0f : fmodf(x, 1))
SIMT_AS(float norm3df(float x, float y, float z), norm4df(x, y, z, 0))
SIMT_AS(float rnorm3df(float x, float y, float z), rnorm4df(x, y, z, 0))
SIMT_AS(float normf(int count, float* values), AscendC::Simt::Norm(count, values))
SIMT_AS(float rnormf(int count, float* values), AscendC::Simt::Rnorm(count, values))

SIMT_AS(long labs(long x), AscendC::Simt::Abs(x))
SIMT_AS(long long llabs(long long x), AscendC::Simt::Abs(x))
#define SIMT_EXTREMES(prefix, T)                                                                                      \
    SIMT_AS(T prefix##max(T x, T y), AscendC::Simt::Max(x, y)) SIMT_AS(T prefix##min(T x, T y), AscendC::Simt::Min(x, y))
SIMT_EXTREMES(u, unsigned)
SIMT_EXTREMES(ll, long long)
SIMT_EXTREMES(ull, unsigned long long)
#undef SIMT_EXTREMES
#undef SIMT_AS
#endif
