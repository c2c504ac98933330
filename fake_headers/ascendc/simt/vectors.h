// Short vectors. Each is aligned to its size.
#pragma once

#define SIMT_PAIR(Name, T) struct alignas(2 * sizeof(T)) Name { T x, y; };
#define SIMT_VECTORS(name, T) SIMT_PAIR(name##2, T) struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };
SIMT_VECTORS(char, signed char)
SIMT_VECTORS(uchar, unsigned char)
SIMT_VECTORS(short, short)
SIMT_VECTORS(ushort, unsigned short)
SIMT_VECTORS(int, int)
SIMT_VECTORS(uint, unsigned)
SIMT_VECTORS(long, long)
SIMT_VECTORS(ulong, unsigned long)
SIMT_VECTORS(longlong, long long)
SIMT_VECTORS(ulonglong, unsigned long long)
SIMT_VECTORS(float, float)
SIMT_PAIR(half2, half)
SIMT_PAIR(bfloat16x2_t, bfloat16_t)
SIMT_PAIR(float8_e4m3x2_t, float8_e4m3_t)
SIMT_PAIR(float8_e5m2x2_t, float8_e5m2_t)
SIMT_PAIR(hifloat8x2_t, hifloat8_t)
#undef SIMT_VECTORS
#undef SIMT_PAIR
