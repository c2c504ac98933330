// half and bfloat16_t for host compilers, which may have neither: two bytes that compute as float.
#pragma once

namespace ascinterp {
template <int fractionBits>
struct Float16 {
    Float16() = default;
    template <typename T, typename = decltype(static_cast<double>(std::declval<T>()))>
    constexpr Float16(T value) : bits(round(static_cast<double>(value))) {}

    constexpr operator float() const
    {
        const int exponent = (bits & 0x7FFF) >> fractionBits;
        const uint32_t fraction = bits & (ONE - 1), sign = uint32_t{bits} >> 15 << 31;
        if (fractionBits == 7) {
            return __builtin_bit_cast(float, uint32_t{bits} << 16);
        }
        if (exponent == 0) {
            return fraction * (sign ? -0x1p-24f : 0x1p-24f);
        }
        const uint32_t widened = exponent == 31 ? 255 : exponent - BIAS + 127;
        return __builtin_bit_cast(float, sign | widened << 23 | fraction << 13);
    }

    constexpr Float16 operator-() const { return -static_cast<float>(*this); }
    constexpr Float16& operator+=(float other) { return *this = static_cast<float>(*this) + other; }
    constexpr Float16& operator-=(float other) { return *this = static_cast<float>(*this) - other; }
    constexpr Float16& operator*=(float other) { return *this = static_cast<float>(*this) * other; }
    constexpr Float16& operator/=(float other) { return *this = static_cast<float>(*this) / other; }

    uint16_t bits;

private:
    static constexpr int ONE = 1 << fractionBits, BIAS = (1 << (14 - fractionBits)) - 1, INFINITE = 0x8000 - ONE;

    // To nearest, ties to even, in one step.
    static constexpr uint16_t round(double value)
    {
        const uint64_t wide = __builtin_bit_cast(uint64_t, value);
        const uint16_t sign = wide >> 63 << 15;
        if (value != value) {
            return sign | INFINITE | ONE / 2;
        }
        const int exponent = static_cast<int>(wide >> 52 & 0x7FF) - 1023 + BIAS;
        const int dropped = 52 - fractionBits + (exponent < 1 ? 1 - exponent : 0);
        if (dropped > 53) {
            return sign;
        }
        const uint64_t significand = (wide & ((1ull << 52) - 1)) | 1ull << 52;
        const uint64_t rounded = (significand + (1ull << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
        const uint64_t magnitude = rounded + (exponent < 1 ? 0 : uint64_t{ONE} * (exponent - 1));
        return sign | (magnitude < INFINITE ? magnitude : INFINITE);
    }
};

using Half = Float16<10>;
using BFloat16 = Float16<7>;
}
