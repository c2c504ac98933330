// The element type that a code stands for, in a kernel that takes the code as a template argument.
// The macros that declare such arguments are in operator_build.h.
#pragma once

#ifndef __CCE_KT_TEST__  // a unit test brings its own
template <int code> struct TypeFromId { using type = void; };
#define ASC_TYPE_OF(code, Type) template <> struct TypeFromId<code> { using type = Type; };
ASC_TYPE_OF(DT_FLOAT, float)
ASC_TYPE_OF(DT_FLOAT16, half)
ASC_TYPE_OF(DT_BF16, bfloat16_t)
ASC_TYPE_OF(DT_DOUBLE, double)
ASC_TYPE_OF(DT_BOOL, bool)
ASC_TYPE_OF(DT_INT8, int8_t)
ASC_TYPE_OF(DT_INT16, int16_t)
ASC_TYPE_OF(DT_INT32, int32_t)
ASC_TYPE_OF(DT_INT64, int64_t)
ASC_TYPE_OF(DT_UINT8, uint8_t)
ASC_TYPE_OF(DT_UINT16, uint16_t)
ASC_TYPE_OF(DT_UINT32, uint32_t)
ASC_TYPE_OF(DT_UINT64, uint64_t)
ASC_TYPE_OF(DT_INT4, AscendC::int4b_t)
#if __NPU_ARCH__ == 3510
ASC_TYPE_OF(DT_COMPLEX32, complex32)
ASC_TYPE_OF(DT_COMPLEX64, complex64)
ASC_TYPE_OF(DT_HIFLOAT8, hifloat8_t)
ASC_TYPE_OF(DT_FLOAT8_E5M2, float8_e5m2_t)
ASC_TYPE_OF(DT_FLOAT8_E4M3FN, float8_e4m3_t)
ASC_TYPE_OF(DT_FLOAT4_E2M1, float4_e2m1x2_t)
ASC_TYPE_OF(DT_FLOAT4_E1M2, float4_e1m2x2_t)
#endif
#undef ASC_TYPE_OF
#endif
