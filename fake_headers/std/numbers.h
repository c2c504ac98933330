// <cstdint>, <cstddef>, <climits>, <cfloat> and the constants of <cmath>.
#pragma once

#define ASC_INTEGER(name, type) using name = type; namespace std { using ::name; }
ASC_INTEGER(int8_t, signed char)
ASC_INTEGER(uint8_t, unsigned char)
ASC_INTEGER(int16_t, short)
ASC_INTEGER(uint16_t, unsigned short)
ASC_INTEGER(int32_t, int)
ASC_INTEGER(uint32_t, unsigned)
ASC_INTEGER(int64_t, long)
ASC_INTEGER(uint64_t, unsigned long)
ASC_INTEGER(intptr_t, long)
ASC_INTEGER(uintptr_t, unsigned long)
ASC_INTEGER(intmax_t, long)
ASC_INTEGER(uintmax_t, unsigned long)
ASC_INTEGER(ptrdiff_t, long)
ASC_INTEGER(size_t, unsigned long)
ASC_INTEGER(ssize_t, long)
ASC_INTEGER(uint, unsigned)
ASC_INTEGER(nullptr_t, decltype(nullptr))
#undef ASC_INTEGER

#define NULL __null
#define offsetof(type, member) __builtin_offsetof(type, member)

#define INT8_MIN (-128)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32768)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN (-INT32_MAX - 1)
#define INT32_MAX __INT32_MAX__
#define UINT32_MAX __UINT32_MAX__
#define INT64_MIN (-INT64_MAX - 1)
#define INT64_MAX __INT64_MAX__
#define UINT64_MAX __UINT64_MAX__
#define SIZE_MAX UINT64_MAX
#define INT32_C(number) number
#define UINT32_C(number) number##U
#define INT64_C(number) number##L
#define UINT64_C(number) number##UL

#define CHAR_BIT 8
#define SCHAR_MIN INT8_MIN
#define SCHAR_MAX INT8_MAX
#define UCHAR_MAX UINT8_MAX
#define SHRT_MIN INT16_MIN
#define SHRT_MAX INT16_MAX
#define USHRT_MAX UINT16_MAX
#define INT_MIN INT32_MIN
#define INT_MAX INT32_MAX
#define UINT_MAX UINT32_MAX
#define LONG_MIN INT64_MIN
#define LONG_MAX INT64_MAX
#define ULONG_MAX UINT64_MAX
#define LLONG_MIN (-LLONG_MAX - 1)
#define LLONG_MAX __LONG_LONG_MAX__
#define ULLONG_MAX (LLONG_MAX * 2ULL + 1)

#define FLT_MIN __FLT_MIN__
#define FLT_MAX __FLT_MAX__
#define FLT_EPSILON __FLT_EPSILON__
#define DBL_MIN __DBL_MIN__
#define DBL_MAX __DBL_MAX__
#define DBL_EPSILON __DBL_EPSILON__
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#define HUGE_VALF (__builtin_huge_valf())
#define M_E 2.718281828459045
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_LOG2E 1.4426950408889634
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

#define PRId32 "d"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRId64 "ld"
#define PRIu64 "lu"
#define PRIx64 "lx"
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
