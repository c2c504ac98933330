// Short vectors. Each is aligned to its size.
#pragma once

#define ASC_SIMT_VECTORS(X)                                                                                           \
    X(char, signed char) X(uchar, unsigned char) X(short, short) X(ushort, unsigned short) X(int, int)                \
    X(uint, unsigned) X(long, long) X(ulong, unsigned long) X(longlong, long long) X(ulonglong, unsigned long long)   \
    X(float, float)

#define SIMT_PAIR(Name, T) struct alignas(2 * sizeof(T)) Name { T x, y; };
#define SIMT_VECTORS(name, T) SIMT_PAIR(name##2, T) struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };
ASC_SIMT_VECTORS(SIMT_VECTORS)
SIMT_PAIR(half2, half)
SIMT_PAIR(bfloat16x2_t, bfloat16_t)
SIMT_PAIR(float8_e4m3x2_t, float8_e4m3_t)
SIMT_PAIR(float8_e5m2x2_t, float8_e5m2_t)
SIMT_PAIR(hifloat8x2_t, hifloat8_t)
#undef SIMT_VECTORS
#undef SIMT_PAIR
