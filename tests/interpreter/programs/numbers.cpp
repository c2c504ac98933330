#include "harness.h"

CASE(promotion) {
    uint8_t a = opaque(200), b = opaque(100);
    put(a + b); put(uint8_t(a + b)); put(~a); put(-a); put(b - a); put(a << 20);
    uint32_t u = opaque(1); int s = opaque(-2);
    put(u + s); put(s < u); put(s / u); put(int64_t(s) * u); put(uint64_t(s) >> 1);
    int8_t c = opaque(-128); c--; put(c); char plain = opaque(-1); put(plain);
}
CASE(wrapping) {
    uint32_t u = opaque(0xFFFFFFFFu); u += 2; put(u); u -= 5; put(u); u *= u; put(u);
    int32_t i = opaque(INT32_MAX); i++; put(i); put(-i);
    uint16_t w = opaque(65535); ++w; put(w); w -= 1; put(w); w <<= 4; put(w); w /= -3; put(w);
    uint64_t big = opaque(~0ul); put(big / 3); put(big * big); put(big % 1000);
}
CASE(division) {
    for (int a : {7, -7, 0}) for (int b : {2, -2, 7}) { put(a / b); put(a % b); }
    put(opaque(-9) >> 1); put(-9 / 2); put(-9 % 2); put(opaque(-9) / 2); put(opaque(-9) % 4);
}
CASE(compound_assignment) {
    int i = opaque(7); i *= 1.5; put(i); i /= 0.3f; put(i); i -= 40u; put(i);
    bool flag = opaque(false); flag |= 2; put(flag); flag += 1; put(flag); flag ^= true; put(flag);
    float f = opaque(1.0f); f += 1e-9; put_real(f); f /= 3; put_real(f);
    int a, b, c; a = b = c = 4; (a += 2) *= 3; put(a + b + c);
}
CASE(floats) {
    float third = opaque(1.0f) / 3; put_real(third); put_real(third * 3 - 1); put_real(third + 0.1);
    put_real(opaque(16777217)); put_real(float(opaque(16777217))); put_real(float(opaque(0x4000004000000001)));
    put_real(opaque(1.0f) / opaque(-0.0f)); put_real(opaque(3e38f) * 10); put_real(opaque(1e-45f) / 2);
    put(int(opaque(-2.9f))); put(uint8_t(opaque(200.7))); put(bool(opaque(0.25f))); put_real(-opaque(0.0f));
    float nan = opaque(0.0f) / opaque(0.0f); put(nan == nan); put(nan != nan); put(!nan);
}
CASE(halves) {
    for (float f : {0.1f, 2049.0f, 2051.0f, 65519.0f, 65520.0f, 1e-7f, 2.9e-8f, -3.14159f}) put_real(half(f));
    half a = opaque(0.1f), b = opaque(3); half sum = a + b; put_real(sum); half product = a * b; put_real(product);
    put(*reinterpret_cast<uint16_t*>(&sum)); put(a < b); put(int(sum));
}
enum class Small : int8_t { Low = -3, High = 100 };
enum Plain { First = 5, Second, Top = 0xFFFFFFFF };
CASE(enumerations) {
    Small s = opaque(Small::Low); put(int(s)); put(s < Small::High); put(int(Small(opaque(200))));
    put(Second + 1); put(Top); put(sizeof(Small)); put(static_cast<Plain>(opaque(6)) == Second);
}
CASE(bit_casts) {
    union { float f; uint32_t u; uint8_t bytes[4]; struct { uint16_t low, high; } halves; } value;
    value.f = opaque(-1.5f); put(value.u); put(value.bytes[3]); put(value.halves.high);
    value.bytes[3] = 0x40; put_real(value.f); uint32_t* word = &value.u; *word += 1; put_real(value.f);
    float f = 2; reinterpret_cast<uint32_t&>(f) ^= 1u << 31; put_real(f); put((int32_t&)f);
    put(__builtin_bit_cast(uint32_t, opaque(1.0f)));
}
CASE(bit_fields) {
    struct Packed { uint32_t a : 3; int32_t b : 7; uint32_t : 2; uint64_t c : 40; bool d : 1; char e; };
    Packed p = {9, -5, 1ul << 39, true, 7}; put(p.a); put(p.b); put(p.c); put(p.d); put(p.e);
    p.b += 70; p.a--; put(p.b); put(p.a); put(sizeof(p)); Packed q = p; put(q.c + q.e);
    union { struct { uint64_t low : 4, high : 60; }; uint64_t all; } u; u.all = 0; u.high = 3; u.low = 1; put(u.all);
}
CASE(library) {
    put(std::min({4, opaque(-3), 2})); put(std::max({4u, opaque(9u), 2u}));
    put(std::min(opaque(3), 2)); put(std::max<long>(opaque(3), 20)); put(std::numeric_limits<int16_t>::min());
    put(std::numeric_limits<uint32_t>::max()); put_real(std::numeric_limits<float>::lowest());
    put(__builtin_popcount(opaque(0xF0F))); put(__builtin_clz(opaque(5))); put(__builtin_ctzll(opaque(48)));
    put(__builtin_ffs(opaque(8))); put(__builtin_expect(opaque(4), 0)); put_real(__builtin_inff());
    int a = 1, b = 2; std::swap(a, b); put(a * 10 + b); auto [x, y] = std::make_pair(a, 2.5); put(x); put_real(y);
    std::array<int, 3> three = {4, 5}; for (int item : three) put(item); put(three.size());
    float f = 3; uint32_t bits; __builtin_memcpy(&bits, &f, 4); put(bits);
}
