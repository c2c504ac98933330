// Sizes and limits that kernels name.
#pragma once

#if __NPU_ARCH__ == 2201
constexpr uint64_t ASC_UB_SIZE = 192 * 1024 - 256, ASC_L1_SIZE = 512 * 1024 - 256;
constexpr uint64_t ASC_L0C_SIZE = 128 * 1024, ASC_BT_SIZE = 1024;
#else
constexpr uint64_t ASC_UB_SIZE = 248 * 1024, ASC_L1_SIZE = 512 * 1024;
constexpr uint64_t ASC_L0C_SIZE = 256 * 1024, ASC_BT_SIZE = 4 * 1024;
#endif
constexpr uint64_t ASC_L0A_SIZE = 64 * 1024, ASC_L0B_SIZE = 64 * 1024;

#ifndef K_MAX_SHAPE_DIM
#define K_MAX_SHAPE_DIM 8
#endif

namespace AscendC {
// Memories.
#if __NPU_ARCH__ == 2201
constexpr int32_t TOTAL_VEC_LOCAL_SIZE = 184 * 1024;
constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024, TOTAL_L1_SIZE = 512 * 1024 - 128;
#else
constexpr int32_t TOTAL_VEC_LOCAL_SIZE = 248 * 1024;
constexpr uint32_t TOTAL_UB_SIZE = 248 * 1024, TOTAL_L1_SIZE = 512 * 1024;
constexpr uint32_t VECTOR_REG_WIDTH = 256, VECTOR_REG_WIDTH_2XVL = 512, ONE_BLOCK_SIZE = 32;
#endif
constexpr uint32_t TMP_UB_OFFSET = TOTAL_VEC_LOCAL_SIZE, TMP_UB_SIZE = 8 * 1024;
constexpr uint32_t TOTAL_L0A_SIZE = ASC_L0A_SIZE, TOTAL_L0B_SIZE = ASC_L0B_SIZE, TOTAL_L0C_SIZE = ASC_L0C_SIZE;
constexpr uint32_t CACHE_LINE_SIZE = 64;
constexpr size_t RESERVED_WORKSPACE = 16 * 1024 * 1024;

// Elements.
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr uint8_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8;
constexpr uint32_t INT4_TWO = 2, INT4_BIT_NUM = 4;
constexpr uint32_t F32_INF = 0x7f800000, F32_NEG_INF = 0xff800000, F32_NAN = 0x7fc00000;
constexpr uint16_t UINT12_MAX = 4095, UINT15_MAX = 32767;

// Blocks of 32 bytes.
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr uint32_t ONE_BLK_HALF_NUM = 16, ONE_BLK_FLOAT_NUM = 8;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0;
constexpr int32_t MIN_BLOCK_LEN = 1;

// Repeats of 256 bytes.
constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256, DEFAULT_BLOCK_SIZE = 256;
constexpr int32_t DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1, DEFAULT_REDUCE_DST_REP_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8, HALF_DEFAULT_REPEAT_STRIDE = 4, ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr int32_t MIN_REPEAT_TIMES = 0, MAX_REPEAT_TIMES = 255;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint32_t B64_DATA_NUM_PER_REPEAT = 32, B4_BYTE_SIZE_PER_REPEAT = 64;
constexpr uint32_t HALF_REPEAT_SIZE = 128, FLOAT_REPEAT_SIZE = 64;
constexpr uint32_t ONE_REPEAT_HALF_SIZE = 128, ONE_REPEAT_FLOAT_SIZE = 64;
constexpr uint32_t MAX_REPEAT_HALF_SIZE = 128 * 255, MAX_REPEAT_FLOAT_SIZE = 64 * 255;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8, BRCB_MAX_REPEAT_SIZE = 8 * 255;
constexpr int32_t HALF_FACTOR = 2, DOUBLE_FACTOR = 2, VREDUCE_PER_REP_OUTPUT = 2;

// Masks.
constexpr uint64_t FULL_MASK = ~0ul, CONST_MASK_VALUE = 1ul << 63;
constexpr int32_t FULL_MASK_LEN = 128, HALF_MASK_LEN = 64;
constexpr uint16_t MAX_HALF_MASK_LEN = 64, MASK_ARRAY_SIZE = 4;

// Fractals, and the lengths of parameter lists.
constexpr int32_t BLOCK_CUBE = 16, DEFAULT_C0_SIZE = 32, CUBE_MAX_SIZE = 256, BYTE_PER_FRACTAL = 512;
constexpr uint8_t PAD_SIZE = 4, MRG_SORT_ELEMENT_LEN = 4, VDEQ_TENSOR_SIZE = 16;
constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16, K_MAX_DIM = 8;
}
