// <limits>, for the standard arithmetic types. What the vendor's library says of half is not known here.
#pragma once

namespace std {
template <typename T, bool = __is_integral(T)> struct numeric_limits;

template <typename T>
struct numeric_limits<T, true> {
    static constexpr bool is_specialized = true, is_integer = true, is_signed = __is_signed(T);
    static constexpr bool has_infinity = false, has_quiet_NaN = false;
    static constexpr int digits = __is_same(T, bool) ? 1 : 8 * sizeof(T) - is_signed;
    static constexpr T max() { return T(~0ULL >> (64 - digits)); }
    static constexpr T min() { return is_signed ? T(-max() - 1) : T(0); }
    static constexpr T lowest() { return min(); }
    static constexpr T epsilon() { return 0; }
    static constexpr T infinity() { return 0; }
    static constexpr T quiet_NaN() { return 0; }
};

#define ASC_LIMITS(T, P) \
    template <> \
    struct numeric_limits<T> { \
        static constexpr bool is_specialized = true, is_integer = false, is_signed = true; \
        static constexpr bool has_infinity = true, has_quiet_NaN = true; \
        static constexpr int digits = __##P##_MANT_DIG__; \
        static constexpr T max() { return __##P##_MAX__; } \
        static constexpr T min() { return __##P##_MIN__; } \
        static constexpr T lowest() { return -max(); } \
        static constexpr T denorm_min() { return __##P##_DENORM_MIN__; } \
        static constexpr T epsilon() { return __##P##_EPSILON__; } \
        static constexpr T infinity() { return __builtin_inff(); } \
        static constexpr T quiet_NaN() { return __builtin_nanf(""); } \
    };
ASC_LIMITS(float, FLT)
ASC_LIMITS(double, DBL)
#undef ASC_LIMITS
}
