// The strides and modes that vector calls take, and the macros that declare their forms.
#pragma once
#include "../algorithms.h"
#include "../tensor.h"

#define VEC_OP(name) ASC_OP("vector." #name) __aicore__ void
#define VEC_TENSOR(T) const LocalTensor<T>&

// A mask is a number of leading lanes, or an array of bits. Counts and repeats are wider than the vendor's, so
// that a value which would not fit is reported instead of wrapping.
#define VEC_EACH_MASK(FORM, ...) FORM(int32_t, __VA_ARGS__) FORM(const uint64_t*, __VA_ARGS__)

// Most calls have a count form and two mask forms. HEAD and OPERANDS are in brackets, since they hold commas.
#define VEC_UNWRAP(...) __VA_ARGS__
#define VEC_MASKED(Mask, Name, op, HEAD, OPERANDS, TAIL) \
    template <VEC_UNWRAP HEAD> VEC_OP(op) Name(VEC_UNWRAP OPERANDS, Mask mask, int64_t repeats, VEC_UNWRAP TAIL);
#define VEC_COUNTED(Name, op, HEAD, OPERANDS) \
    template <VEC_UNWRAP HEAD> VEC_OP(op) Name(VEC_UNWRAP OPERANDS, int64_t count);
#define VEC_FORMS(Name, op, HEAD, OPERANDS, Params) \
    VEC_COUNTED(Name, op, HEAD, OPERANDS) VEC_EACH_MASK(VEC_MASKED, Name, op, HEAD, OPERANDS, (const Params& params))

namespace AscendC {
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE, TRANSPOSE_NZ2ND_0213, TRANSPOSE_NZ2NZ_0213, TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N, TRANSPOSE_NZ2ND_012_WITHOUT_N, TRANSPOSE_NZ2NZ_012_WITHOUT_N, TRANSPOSE_ND2ND_ONLY,
    TRANSPOSE_ND_UB_GM, TRANSPOSE_GRAD_ND_UB_GM, TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC, TRANSPOSE_NHWC2NCHW,
    TRANSPOSE_ND2ND_021, TRANSPOSE_ND2ND_102, TRANSPOSE_ND2ND_210, TRANSPOSE_ND2NZ_WITH_INTLV
};
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode(__NPU_ARCH__ == 2201);

// Where both sources of a scalar form are tensors, this says which one gives only its first element.
struct BinaryConfig { int8_t scalarTensorIndex = 1; };
constexpr BinaryConfig DEFAULT_BINARY_CONFIG = {1};
struct BinaryDefaultType {};

struct UnaryRepeatParams {
    constexpr UnaryRepeatParams() = default;
    constexpr UnaryRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint8_t dstRep, uint8_t srcRep, bool upper = false)
        : dstBlkStride(dstBlk), srcBlkStride(srcBlk), dstRepStride(dstRep), srcRepStride(srcRep), halfBlock(upper) {}

    uint32_t blockNumber = 8;
    uint16_t dstBlkStride = 1, srcBlkStride = 1;
    uint8_t dstRepStride = 8, srcRepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false, halfBlock = false;
};

struct BinaryRepeatParams {
    constexpr BinaryRepeatParams() = default;
    constexpr BinaryRepeatParams(
        uint8_t dstBlk, uint8_t src0Blk, uint8_t src1Blk, uint8_t dstRep, uint8_t src0Rep, uint8_t src1Rep)
        : dstBlkStride(dstBlk), src0BlkStride(src0Blk), src1BlkStride(src1Blk), dstRepStride(dstRep),
          src0RepStride(src0Rep), src1RepStride(src1Rep) {}

    uint32_t blockNumber = 8;
    uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
    uint8_t dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false;
};

struct CopyRepeatParams {
    constexpr CopyRepeatParams() = default;
    constexpr CopyRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint16_t dstRep, uint16_t srcRep)
        : dstStride(dstBlk), srcStride(srcBlk), dstRepeatSize(dstRep), srcRepeatSize(srcRep) {}

    uint16_t dstStride = 0, srcStride = 0, dstRepeatSize = 8, srcRepeatSize = 8;
};

// Only the two destination strides have any effect.
#define VEC_BLOCK_PARAMS(Name, Stride) \
    struct Name { \
        constexpr Name() = default; \
        constexpr Name(Stride dstBlk, Stride dstRep) : dstRepStride(dstRep), dstBlkStride(dstBlk) {} \
        uint32_t blockNumber = 8; \
        uint16_t dstRepStride = 8; \
        Stride dstBlkStride = 1; \
        uint8_t src0BlkStride = 1, src1BlkStride = 1, src0RepStride = 8, src1RepStride = 8; \
        bool repeatStrideMode = false, strideSizeMode = false; \
    };
VEC_BLOCK_PARAMS(BrcbRepeatParams, uint16_t)
VEC_BLOCK_PARAMS(GatherRepeatParams, uint8_t)

struct GatherMaskParams {
    constexpr GatherMaskParams() = default;
    constexpr GatherMaskParams(uint8_t src0Blk, uint16_t repeats, uint16_t src0Rep, uint8_t src1Rep)
        : src0BlockStride(src0Blk), repeatTimes(repeats), src0RepeatStride(src0Rep), src1RepeatStride(src1Rep) {}

    uint8_t src0BlockStride = 1;
    uint16_t repeatTimes = 0, src0RepeatStride = 8;
    uint8_t src1RepeatStride = 8;
};

struct TransDataTo5HDParams {
    constexpr TransDataTo5HDParams() = default;
    constexpr TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstRep, uint16_t srcRep)
        : dstHighHalf(dstHigh), srcHighHalf(srcHigh), repeatTimes(repeats), dstRepStride(dstRep),
          srcRepStride(srcRep) {}

    bool dstHighHalf = false, srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0, srcRepStride = 0;
};

struct TransposeParamsExt {
    constexpr TransposeParamsExt() = default;
    constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

    uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

struct VdeqInfo {
    __aicore__ VdeqInfo() {}
    __aicore__ VdeqInfo(const float* scales, const int16_t* offsets, const bool* signs)
    {
        for (int lane = 0; lane < VDEQ_TENSOR_SIZE; ++lane) {
            vdeqScale[lane] = scales[lane];
            vdeqOffset[lane] = offsets[lane];
            vdeqSignMode[lane] = signs[lane];
        }
    }

    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};
}
