// Floats of 16 bits. They compute as float, and round to the nearest even.
#pragma once

namespace Ops::Base {
struct fp16_t {
    fp16_t() = default;
    fp16_t(uint16_t bits) : val(bits) {}
    template <typename T> fp16_t(const T& number) { *this = number; }
    template <typename T> fp16_t& operator=(const T& number)
    {
        const double size = std::fabs(double(number));
        const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
        val = std::signbit(double(number)) << 15;
        if (std::isnan(size)) val |= 0x7e00;
        else if (size >= 65520) val |= 0x7c00;
        else val |= ((exponent + 14) << 10) + int(std::nearbyint(std::ldexp(size, 10 - exponent)));
        return *this;
    }
    operator float() const
    {
        const int exponent = val >> 10 & 31, fraction = val & 1023;
        float size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
        if (exponent == 31) size = fraction ? NAN : INFINITY;
        return val >> 15 ? -size : size;
    }
    float toFloat() const { return *this; }
    double toDouble() const { return toFloat(); }
    int IsInf() const { return val == 0x7c00 ? 1 : val == 0xfc00 ? -1 : 0; }

    uint16_t val = 0;
};

struct bfloat16 {
    static constexpr uint16_t NAN_VALUE = 0x7fc0;
    struct from_bits_t {};
    static constexpr from_bits_t from_bits() { return {}; }

    bfloat16() = default;
    constexpr bfloat16(uint16_t bits, from_bits_t) : value(bits) {}
    template <typename T> bfloat16(const T& number)
    {
        const float wide = number;
        uint32_t bits;
        memcpy(&bits, &wide, sizeof bits);
        value = std::isnan(wide) ? NAN_VALUE : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
    operator float() const
    {
        const uint32_t bits = uint32_t(value) << 16;
        float wide;
        memcpy(&wide, &bits, sizeof wide);
        return wide;
    }
    static bfloat16 round_to_bfloat16(float number) { return number; }
    bool IsZero() const { return (value & 0x7fff) == 0; }

    uint16_t value = 0;
};
}
