// Compiler built-ins and C functions whose meaning is plain C++.
#pragma once

constexpr int __asc_popcount(uint64_t bits)
{
    int count = 0;
    for (; bits; bits &= bits - 1) ++count;
    return count;
}
constexpr int __asc_width(uint64_t bits)
{
    int count = 0;
    for (; bits; bits >>= 1) ++count;
    return count;
}
constexpr int __asc_first_set(uint64_t bits) { return __asc_width(bits & -bits); }
constexpr uint64_t __asc_swap_bytes(uint64_t bits, int count)
{
    uint64_t swapped = 0;
    for (; count--; bits >>= 8) swapped = swapped << 8 | (bits & 0xFF);
    return swapped;
}

#define __builtin_bswap16(bits) uint16_t(__asc_swap_bytes(bits, 2))
#define __builtin_bswap32(bits) uint32_t(__asc_swap_bytes(bits, 4))
#define __builtin_bswap64(bits) __asc_swap_bytes(bits, 8)
#define __builtin_popcount(bits) __asc_popcount(uint32_t(bits))
#define __builtin_popcountl(bits) __asc_popcount(bits)
#define __builtin_popcountll(bits) __asc_popcount(bits)
#define __builtin_clz(bits) (32 - __asc_width(uint32_t(bits)))
#define __builtin_clzl(bits) (64 - __asc_width(bits))
#define __builtin_clzll(bits) (64 - __asc_width(bits))
#define __builtin_ffs(bits) __asc_first_set(uint32_t(bits))
#define __builtin_ffsl(bits) __asc_first_set(bits)
#define __builtin_ffsll(bits) __asc_first_set(bits)
#define __builtin_ctz(bits) (__asc_first_set(uint32_t(bits)) - 1)
#define __builtin_ctzl(bits) (__asc_first_set(bits) - 1)
#define __builtin_ctzll(bits) (__asc_first_set(bits) - 1)

__host_aicore__ inline void* __asc_memcpy(void* to, const void* from, size_t size)
{
    for (size_t index = 0; index < size; ++index) ((uint8_t*)to)[index] = ((const uint8_t*)from)[index];
    return to;
}
#define __builtin_memcpy __asc_memcpy
