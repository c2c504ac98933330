// The SIMT API for bfloat16_t and its pairs.
#pragma once
#include "asc_fp16.h"

#if __NPU_ARCH__ == 3510
#define ASCRT_ZERO_BF16 bfloat16_t(0.0f)
#define ASCRT_NEG_ZERO_BF16 bfloat16_t(-0.0f)
#define ASCRT_ONE_BF16 bfloat16_t(1.0f)
#define ASCRT_MIN_DENORM_BF16 bfloat16_t(0x1p-133f)
#define ASCRT_MAX_NORMAL_BF16 bfloat16_t(0x1.fep127f)
#define ASCRT_INF_BF16 bfloat16_t(ASCRT_INF_F)
#define ASCRT_NAN_BF16 __ushort_as_bfloat16(0x7FFF)

#define SIMT_T bfloat16_t
#define SIMT_PAIR bfloat16x2_t
#define SIMT_NAMED(before, after) before##bfloat16##after
#include "narrow_floats.h"

ASC_SIMT_INTEGER_CASTS(bfloat16, bfloat16_t, ASC_SIMT_CAST)
ASC_SIMT_ROUNDINGS(ASC_SIMT_CAST_SAT, __float2bfloat16, float, bfloat16_t)
ASC_SIMT_ROUNDINGS(ASC_SIMT_CAST_PAIR, __float22bfloat162, float2, bfloat16x2_t, bfloat16_t)
ASC_SIMT_ROUNDINGS(ASC_SIMT_CAST, __half2bfloat16, half, bfloat16_t)
ASC_SIMT_ROUNDINGS(ASC_SIMT_CAST_SAT, __bfloat162half, bfloat16_t, half)
__simt_callee__ inline bfloat16x2_t __bfloat162bfloat162(bfloat16_t x) { return {x, x}; }
__simt_callee__ inline bfloat16x2_t __float2bfloat162_rn(float x) { return __floats2bfloat162_rn(x, x); }
#endif
