// A thread's maths functions. Each is an operation on float, which every other spelling and type forwards to.
#pragma once

// Each row has the name of an operation, and the name that simt_api/math_functions.h gives it.
#define ASC_SIMT_UNARY(X)                                                                                             \
    X(Sqrt, sqrtf) X(Rsqrt, rsqrtf) X(Cbrt, cbrtf) X(Rcbrt, rcbrtf) X(Exp, expf) X(Exp2, exp2f) X(Exp10, exp10f)      \
    X(Expm1, expm1f) X(Log, logf) X(Log2, log2f) X(Log10, log10f) X(Log1p, log1pf) X(Logb, logbf) X(Sin, sinf)        \
    X(Cos, cosf) X(Tan, tanf) X(Sinpi, sinpif) X(Cospi, cospif) X(Tanpi, tanpif) X(Asin, asinf) X(Acos, acosf)        \
    X(Atan, atanf) X(Sinh, sinhf) X(Cosh, coshf) X(Tanh, tanhf) X(Asinh, asinhf) X(Acosh, acoshf) X(Atanh, atanhf)    \
    X(Erf, erff) X(Erfc, erfcf) X(Erfcx, erfcxf) X(Erfinv, erfinvf) X(Erfcinv, erfcinvf) X(Normcdf, normcdff)         \
    X(Tgamma, tgammaf) X(Lgamma, lgammaf) X(CylBesselI0, cyl_bessel_i0f) X(CylBesselI1, cyl_bessel_i1f) X(J0, j0f)    \
    X(J1, j1f) X(Y0, y0f) X(Y1, y1f)
#define ASC_SIMT_BINARY(X)                                                                                            \
    X(Pow, powf) X(Atan2, atan2f) X(Hypot, hypotf) X(Rhypot, rhypotf) X(Fdim, fdimf) X(Mod, fmodf)                    \
    X(Remainder, remainderf) X(NextAfter, nextafterf)

namespace AscendC::Internal::Lane {
#define SIMT_UNARY(Name, name) ASC_OP("simt." #Name) __simt_callee__ float Name(float x);
#define SIMT_BINARY(Name, name) ASC_OP("simt." #Name) __simt_callee__ float Name(float x, float y);
ASC_SIMT_UNARY(SIMT_UNARY) SIMT_UNARY(Abs, ) SIMT_UNARY(Fraction, ) SIMT_UNARY(Normcdfinv, )
ASC_SIMT_BINARY(SIMT_BINARY) SIMT_BINARY(Max, ) SIMT_BINARY(Min, )
#undef SIMT_UNARY
#undef SIMT_BINARY
template <typename T> ASC_OP("simt.Fma") __simt_callee__ T Fma(T x, T y, T z);
ASC_OP("simt.Norm") __simt_callee__ float Norm(float x, float y, float z, float w);
ASC_OP("simt.Rnorm") __simt_callee__ float Rnorm(float x, float y, float z, float w);
ASC_OP("simt.Ldexp") __simt_callee__ float Ldexp(float x, int64_t n);
ASC_OP("simt.Jn") __simt_callee__ float Jn(int n, float x);
ASC_OP("simt.Yn") __simt_callee__ float Yn(int n, float x);
ASC_OP("simt.Exponent") __simt_callee__ int Exponent(float x);
ASC_OP("simt.Quotient") __simt_callee__ int Quotient(float x, float y);
}

namespace AscendC::Simt {
#define SIMT_TEMPLATE template <typename T> __simt_callee__ inline
#define SIMT_TEMPLATE_2 template <typename T, typename U> __simt_callee__ inline
#define SIMT_UNARY(Name, name) SIMT_TEMPLATE T Name(T x) { return Internal::Narrowed<T>(Internal::Lane::Name(x)); }
#define SIMT_BINARY(Name, name) SIMT_TEMPLATE T Name(T x, T y) { return Internal::Narrowed<T>(Internal::Lane::Name(x, y)); }
ASC_SIMT_UNARY(SIMT_UNARY)
ASC_SIMT_BINARY(SIMT_BINARY)
__simt_callee__ inline half2 Exp(half2 pair) { return {Exp(pair.x), Exp(pair.y)}; }
__simt_callee__ inline half2 Log(half2 pair) { return {Log(pair.x), Log(pair.y)}; }

SIMT_TEMPLATE T Abs(T x)
{
    if constexpr (__is_integral(T)) return x < 0 ? -x : x;
    else return Internal::Lane::Abs(x);
}
SIMT_TEMPLATE T Max(T x, T y)
{
    if constexpr (__is_integral(T)) return x < y ? y : x;
    else return Internal::Lane::Max(x, y);
}
SIMT_TEMPLATE T Min(T x, T y)
{
    if constexpr (__is_integral(T)) return y < x ? y : x;
    else return Internal::Lane::Min(x, y);
}
SIMT_TEMPLATE T Fma(T x, T y, T z) { return Internal::Calculated<T>(Internal::Lane::Fma(x, y, z)); }
SIMT_TEMPLATE T CopySign(T x, T y) { return y > 0 ? Abs(x) : -Abs(x); }
SIMT_TEMPLATE bool IsNan(T x) { return x != x; }
SIMT_TEMPLATE bool IsInf(T x) { return Internal::Lane::Abs(x) == __builtin_inff(); }
SIMT_TEMPLATE bool IsFinite(T x) { return Internal::Lane::Abs(x) < __builtin_inff(); }

SIMT_TEMPLATE void Sincos(T x, T& sine, T& cosine) { sine = Sin(x), cosine = Cos(x); }
SIMT_TEMPLATE void Sincospi(T x, T& sine, T& cosine) { sine = Sinpi(x), cosine = Cospi(x); }
SIMT_TEMPLATE_2 T Ldexp(T x, U n) { return Internal::Lane::Ldexp(x, n); }
SIMT_TEMPLATE_2 T ScaLbn(T x, U n) { return Internal::Lane::Ldexp(x, n); }
SIMT_TEMPLATE_2 T Frexp(T x, U& exponent)
{
    exponent = Internal::Lane::Exponent(x);
    return Internal::Lane::Fraction(x);
}
SIMT_TEMPLATE_2 T RemQuo(T x, T y, U* quotient)
{
    *quotient = Internal::Lane::Quotient(x, y);
    return Remainder(x, y);
}
template <typename T> ASC_OP("simt.Ilogb") __simt_callee__ int Ilogb(T x);
SIMT_TEMPLATE_2 U Jn(T n, U x) { return Internal::Lane::Jn(n, x); }
SIMT_TEMPLATE_2 U Yn(T n, U x) { return Internal::Lane::Yn(n, x); }

SIMT_TEMPLATE T Norm3d(T x, T y, T z) { return Internal::Lane::Norm(x, y, z, 0); }
SIMT_TEMPLATE T Rnorm3d(T x, T y, T z) { return Internal::Lane::Rnorm(x, y, z, 0); }
SIMT_TEMPLATE T Norm4d(T x, T y, T z, T w) { return Internal::Lane::Norm(x, y, z, w); }
SIMT_TEMPLATE T Rnorm4d(T x, T y, T z, T w) { return Internal::Lane::Rnorm(x, y, z, w); }
SIMT_TEMPLATE_2 U Norm(T count, U* values)
{
    float norm = Internal::Lane::Abs(values[0]);
    for (T index = 1; index < count; ++index) norm = Internal::Lane::Hypot(norm, values[index]);
    return norm;
}
SIMT_TEMPLATE_2 U Rnorm(T count, U* values) { return Internal::Lane::Rhypot(Norm(count, values), 0); }
#undef SIMT_UNARY
#undef SIMT_BINARY
#undef SIMT_TEMPLATE
#undef SIMT_TEMPLATE_2
}

// The compiler's own spellings.
ASC_OP("simt.Exp") __simt_callee__ float __expf(float x);
ASC_OP("simt.Log") __simt_callee__ float __logf(float x);
ASC_OP("simt.Sqrt") __simt_callee__ float __sqrtf(float x);
ASC_OP("simt.Max") __simt_callee__ float __fmaxf(float x, float y);
ASC_OP("simt.Min") __simt_callee__ float __fminf(float x, float y);
ASC_OP("simt.Divide") __simt_callee__ float __fdividef(float x, float y);
