// Constants of float.
#pragma once

#define ASCRT_INF_F __builtin_inff()
#define ASCRT_NAN_F __builtin_nanf("0x3FFFFF")
#define ASCRT_MIN_DENORM_F 0x1p-149f
#define ASCRT_MAX_NORMAL_F 0x1.fffffep127f
#define ASCRT_NORM_HUGE_F ASCRT_MAX_NORMAL_F
#define ASCRT_NEG_ZERO_F (-0.0f)
#define ASCRT_ZERO_F 0.0f
#define ASCRT_ONE_F 1.0f
#define ASCRT_THIRD_F float(1.0 / 3)

#define ASCRT_SQRT_TWO_F float(M_SQRT2)
#define ASCRT_SQRT_HALF_F float(M_SQRT1_2)
#define ASCRT_SQRT_HALF_HI_F ASCRT_SQRT_HALF_F
#define ASCRT_SQRT_HALF_LO_F float(M_SQRT1_2 - ASCRT_SQRT_HALF_F)
#define ASCRT_PI_F float(M_PI)
#define ASCRT_PIO2_F float(M_PI / 2)
#define ASCRT_PIO4_F float(M_PI / 4)
#define ASCRT_PIO8_F float(M_PI / 8)
#define ASCRT_3PIO4_F float(3 * M_PI / 4)
#define ASCRT_2_OVER_PI_F float(2 / M_PI)
#define ASCRT_SQRT_2_OVER_PI_F float(M_2_SQRTPI / M_SQRT2)
#define ASCRT_L2E_F float(M_LOG2E)
#define ASCRT_L2T_F float(M_LN10 / M_LN2)
#define ASCRT_LG2_F float(M_LN2 / M_LN10)
#define ASCRT_LGE_F float(1 / M_LN10)
#define ASCRT_LN2_F float(M_LN2)
#define ASCRT_LNT_F float(M_LN10)
#define ASCRT_LNPI_F 1.1447298858494f

#define ASCRT_TWO_TO_M126_F 0x1p-126f
#define ASCRT_TWO_TO_23_F 0x1p23f
#define ASCRT_TWO_TO_24_F 0x1p24f
#define ASCRT_TWO_TO_31_F 0x1p31f
#define ASCRT_TWO_TO_32_F 0x1p32f
#define ASCRT_TWO_TO_126_F 0x1p126f
#define ASCRT_TRIG_PLOSS_F 105615.0f
#define ASCRT_REMQUO_BITS_F 3u
#define ASCRT_REMQUO_MASK_F 7u
#define ASCRT_MIN_VAL_S 0x80000000
#define ASCRT_MAX_VAL_S 0x7FFFFFFF
