// The high-level calls that work on a matrix row by row: softmax, byte masks, dropout and quantisation.
#pragma once
#include "library.h"

namespace AscendC {
using tiling::SoftMaxTiling;
struct SoftMaxShapeInfo { uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0; };
enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };
struct SoftmaxConfig {
    constexpr SoftmaxConfig(bool checks = true, uint32_t m = 0, uint32_t k = 0, SoftmaxMode mode = {})
        : isCheckTiling(checks), oriSrcM(m), oriSrcK(k), mode(mode) {}
    bool isCheckTiling;
    uint32_t oriSrcM, oriSrcK;
    SoftmaxMode mode;
};
constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {true};

// One split takes all rows, since scratch space is not modelled.
__aicore__ constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(
    const SoftMaxShapeInfo& shape, uint32_t, uint32_t statisticBytes, uint32_t, bool = false, bool = false,
    bool = false, bool = false)
{
    uint32_t m = shape.srcM, k = shape.srcK, lanes = 32 / statisticBytes;
    return {m, k, m * k, m, lanes, m * lanes, m, k, m * k, m, lanes, m * lanes, 1};
}

namespace Internal {
// What the last axis and all the others hold, if the call does not say.
template <typename T> __aicore__ SoftMaxShapeInfo RowsOf(VEC_TENSOR(T) src, const SoftMaxShapeInfo& given)
{
    if (given.srcM && given.srcK) return given;
    ShapeInfo info = src.GetShapeInfo();
    SoftMaxShapeInfo shape{1, 1, 1, 1};
    for (int axis = 0; axis < info.shapeDim; ++axis) (shape.srcM *= shape.srcK, shape.srcK = info.shape[axis]);
    for (int axis = 0; axis < info.originalShapeDim; ++axis) {
        shape.oriSrcM *= shape.oriSrcK, shape.oriSrcK = info.originalShape[axis];
    }
    return info.shapeDim ? shape : given;
}
}

// OPERANDS are the parameters in brackets, and NAMES the same as arguments.
#define VEC_SOFTMAX_FORM(Name, op, HEAD, OPERANDS, NAMES, SCRATCH, PASSED, isNZ, isUpdate, config) \
    template <VEC_UNWRAP HEAD> __aicore__ void Name( \
        VEC_UNWRAP OPERANDS VEC_UNWRAP SCRATCH, const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) \
    { \
        Internal::op( \
            VEC_UNWRAP NAMES VEC_UNWRAP PASSED, Internal::RowsOf(src, shape), tiling.srcK, config, isNZ, isUpdate); \
    }
#define VEC_SOFTMAX(Name, op, HEAD, OPERANDS, NAMES, ...) \
    VEC_SOFTMAX_FORM(Name, op, HEAD, OPERANDS, NAMES, (), (), __VA_ARGS__) \
    VEC_SOFTMAX_FORM(Name, op, HEAD, OPERANDS, NAMES, (, VEC_SCRATCH), (, scratch), __VA_ARGS__)
#define VEC_SOFTMAX_OP(Name, op, OPERANDS) \
    namespace Internal { \
    VEC_LIBRARY(Name, op, (typename T, typename S = T), OPERANDS, \
                (, const SoftMaxShapeInfo& shape, uint32_t pitch, const SoftmaxConfig& config, bool isNZ, \
                 bool isUpdate)) \
    }
#define VEC_SOFTMAX_CONFIG const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG
#define VEC_SOFTMAX_OPTIONS bool isReuseSource = false, bool isBasicBlock = false, bool isNZ = false, VEC_SOFTMAX_CONFIG

// Statistics are of type S, which is T or float.
#define VEC_PLAIN (VEC_TENSOR(T) dst, VEC_TENSOR(T) src)
#define VEC_STATISTICS (VEC_TENSOR(T) dst, VEC_TENSOR(S) sum, VEC_TENSOR(S) max, VEC_TENSOR(T) src)
#define VEC_FLASH(...) (VEC_TENSOR(T) dst, __VA_ARGS__ VEC_TENSOR(S) sum, VEC_TENSOR(S) max, VEC_TENSOR(T) src, \
    VEC_TENSOR(T) expMax, VEC_TENSOR(S) inSum, VEC_TENSOR(S) inMax)
#define VEC_GRADIENT (VEC_TENSOR(T) dst, VEC_TENSOR(T) grad, VEC_TENSOR(T) src)
VEC_SOFTMAX_OP(SoftMax, SoftMax, VEC_PLAIN)
VEC_SOFTMAX_OP(SoftMax, SoftMax, VEC_STATISTICS)
VEC_SOFTMAX_OP(SimpleSoftMax, SimpleSoftMax, VEC_STATISTICS)
VEC_SOFTMAX_OP(SoftmaxFlashV2, SoftmaxFlashV2, VEC_FLASH())
VEC_SOFTMAX_OP(SoftmaxGrad, SoftmaxGrad, VEC_GRADIENT)
VEC_SOFTMAX_OP(SoftmaxGradFront, SoftmaxGradFront, VEC_GRADIENT)

VEC_SOFTMAX(SoftMax, SoftMax, (typename T, bool isReuseSource = false, bool isBasicBlock = false, VEC_SOFTMAX_CONFIG),
            VEC_PLAIN, (dst, src), false, false, config)
VEC_SOFTMAX(SoftMax, SoftMax, (typename T, VEC_SOFTMAX_OPTIONS, typename S), VEC_STATISTICS, (dst, sum, max, src),
            isNZ, false, config)
VEC_SOFTMAX(SimpleSoftMax, SimpleSoftMax, (typename T, VEC_SOFTMAX_OPTIONS, typename S), VEC_STATISTICS,
            (dst, sum, max, src), isNZ, false, config)
VEC_SOFTMAX(SoftmaxFlashV2, SoftmaxFlashV2, (typename T, bool isUpdate = false, VEC_SOFTMAX_OPTIONS, typename S),
            VEC_FLASH(), (dst, sum, max, src, expMax, inSum, inMax), isNZ, isUpdate, config)
VEC_SOFTMAX(SoftmaxGradFront, SoftmaxGradFront, (typename T, bool isBasicBlock = false, bool isNZ = false),
            VEC_GRADIENT, (dst, grad, src), isNZ, false, SOFTMAX_DEFAULT_CFG)
#define VEC_SOFTMAX_GRAD(NAMES, ...) \
    template <typename T, bool isReuseSource = false, bool isNZ = false> __aicore__ void SoftmaxGrad( \
        VEC_TENSOR(T) dst, VEC_TENSOR(T) grad, VEC_TENSOR(T) src, __VA_ARGS__ const SoftMaxTiling& tiling, \
        bool isFront = false, const SoftMaxShapeInfo& shape = {}) \
    { \
        SoftMaxShapeInfo rows = Internal::RowsOf(src, shape); \
        if (isFront) Internal::SoftmaxGradFront(VEC_UNWRAP NAMES, rows, tiling.srcK, SOFTMAX_DEFAULT_CFG, isNZ, false); \
        else Internal::SoftmaxGrad(VEC_UNWRAP NAMES, rows, tiling.srcK, SOFTMAX_DEFAULT_CFG, isNZ, false); \
    }
VEC_SOFTMAX_GRAD((dst, grad, src))
VEC_SOFTMAX_GRAD((dst, grad, src, scratch), VEC_SCRATCH,)

struct SelectWithBytesMaskShapeInfo { uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0; };
#define VEC_SELECT_BYTES(Name, ...) \
    template <typename T, typename U, bool isReuseMask = true> VEC_OP(SelectBytes) Name( \
        VEC_TENSOR(T) dst, __VA_ARGS__, VEC_TENSOR(U) mask, VEC_SCRATCH, const SelectWithBytesMaskShapeInfo& info);
VEC_SELECT_BYTES(Select, VEC_TENSOR(T) src0, PrimT<T> src1)
VEC_SELECT_BYTES(Select, PrimT<T> src0, VEC_TENSOR(T) src1)
VEC_SELECT_BYTES(SelectWithBytesMask, VEC_TENSOR(T) src0, PrimT<T> src1)
VEC_SELECT_BYTES(SelectWithBytesMask, PrimT<T> src0, VEC_TENSOR(T) src1)

struct DropOutShapeInfo { uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0; };
VEC_LIBRARY(DropOut, DropOut, (typename T, bool isInitBitMode = false, uint32_t mode = 0),
            (VEC_TENSOR(T) dst, VEC_TENSOR(T) src, VEC_TENSOR(uint8_t) mask),
            (, float keepProb, const DropOutShapeInfo& info))

// A count that the configuration gives takes the place of the argument.
struct AscendQuantConfig {
    constexpr AscendQuantConfig(uint32_t calcCount, uint32_t offsetCount, uint32_t scaleCount, uint32_t workLocalSize)
        : calcCount(calcCount), offsetCount(offsetCount), scaleCount(scaleCount), workLocalSize(workLocalSize) {}
    uint32_t calcCount = 0, offsetCount = 0, scaleCount = 0, workLocalSize = 0;
#if __NPU_ARCH__ == 3510
    constexpr AscendQuantConfig(bool hasOffset, int32_t kDim = 1, RoundMode roundMode = RoundMode::CAST_RINT)
        : hasOffset(hasOffset), kDim(kDim), roundMode(roundMode) {}
    constexpr AscendQuantConfig(
        uint32_t calcCount, uint32_t offsetCount, uint32_t scaleCount, uint32_t workLocalSize, bool hasOffset,
        int32_t kDim, RoundMode roundMode)
        : calcCount(calcCount), offsetCount(offsetCount), scaleCount(scaleCount), workLocalSize(workLocalSize),
          hasOffset(hasOffset), kDim(kDim), roundMode(roundMode) {}
    bool hasOffset = false;
    int32_t kDim = 1;
    RoundMode roundMode = RoundMode::CAST_RINT;
#endif
};
constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG = {0, 0, 0, 0};
#define VEC_QUANT(...) \
    VEC_LIBRARY(AscendQuant, AscendQuant, \
                VEC_REUSE(, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG, \
                          uint32_t fixedCount = config.calcCount, uint32_t fixedScales = config.scaleCount), \
                (VEC_TENSOR(int8_t) dst, VEC_TENSOR(T) src), (, __VA_ARGS__))
VEC_QUANT(float scale, float offset)
VEC_QUANT(float scale, float offset, uint32_t count)
VEC_QUANT(VEC_TENSOR(T) scale, PrimT<T> offset)
VEC_QUANT(VEC_TENSOR(T) scale, PrimT<T> offset, uint32_t scaleCount, uint32_t count)
VEC_QUANT(VEC_TENSOR(T) scale, VEC_TENSOR(T) offset)
VEC_QUANT(VEC_TENSOR(T) scale, VEC_TENSOR(T) offset, uint32_t scaleCount, uint32_t offsetCount, uint32_t count)

#if __NPU_ARCH__ == 3510
enum class AscendQuantPolicy : int32_t {
    PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP, PER_CHANNEL_PER_GROUP, PER_TOKEN_PER_GROUP
};
struct AscendQuantParam { uint32_t m, n, calCount, groupSize = 0; };
namespace Internal {
constexpr AscendQuantPolicy PER_TOKEN_POLICY = AscendQuantPolicy::PER_TOKEN;
}
#define VEC_QUANT_ROWS(Offset) \
    VEC_LIBRARY(AscendQuant, AscendQuantRows, \
                (typename D, typename T, typename S, bool isReuseSource = false, \
                 const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG, \
                 const AscendQuantPolicy& chosen = Internal::PER_TOKEN_POLICY, AscendQuantPolicy policy = chosen, \
                 bool hasOffset = config.hasOffset, RoundMode rounding = config.roundMode), \
                (VEC_TENSOR(D) dst, VEC_TENSOR(T) src), \
                (, VEC_TENSOR(S) scale, Offset offset, const AscendQuantParam& params))
VEC_QUANT_ROWS(VEC_TENSOR(S))
VEC_QUANT_ROWS(PrimT<S>)
#endif

enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };
struct DequantParams { uint32_t m, n, calCount; };
#define VEC_DEQUANT(Scale, TAIL) \
    VEC_LIBRARY(AscendDequant, AscendDequant, \
                (typename T, typename S, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW), \
                (VEC_TENSOR(T) dst, VEC_TENSOR(int32_t) src, Scale scale), TAIL)
VEC_DEQUANT(VEC_TENSOR(S), (, DequantParams params))
VEC_DEQUANT(S, (, DequantParams params))
}
