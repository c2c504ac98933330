// The high-level calls whose result the manual gives as a formula: maths, 2-D reductions, Broadcast and Sort.
#pragma once
#include "arithmetic.h"

#define VEC_SCRATCH VEC_TENSOR(uint8_t) scratch
// With and without scratch space.
#define VEC_LIBRARY(Name, op, HEAD, OPERANDS, TAIL) \
    template <VEC_UNWRAP HEAD> VEC_OP(op) Name(VEC_UNWRAP OPERANDS VEC_UNWRAP TAIL); \
    template <VEC_UNWRAP HEAD> VEC_OP(op) Name(VEC_UNWRAP OPERANDS, VEC_SCRATCH VEC_UNWRAP TAIL);
#define VEC_COUNT (, int64_t count)
// Without a count, the call covers the whole of `source`. CHOICES and NAMES are HEAD and OPERANDS as arguments.
#define VEC_MATHS_FORMS(Name, HEAD, CHOICES, OPERANDS, NAMES, source) \
    VEC_LIBRARY(Name, Name, HEAD, OPERANDS, VEC_COUNT) \
    template <VEC_UNWRAP HEAD> __aicore__ inline void Name(VEC_UNWRAP OPERANDS) \
    { \
        Name<T, isReuseSource VEC_UNWRAP CHOICES>(VEC_UNWRAP NAMES, source.GetSize()); \
    } \
    template <VEC_UNWRAP HEAD> __aicore__ inline void Name(VEC_UNWRAP OPERANDS, VEC_SCRATCH) \
    { \
        Name<T, isReuseSource VEC_UNWRAP CHOICES>(VEC_UNWRAP NAMES, scratch, source.GetSize()); \
    }
#define VEC_REUSE(...) (typename T, bool isReuseSource = false __VA_ARGS__)
#define VEC_MATHS(Name) VEC_MATHS_FORMS(Name, VEC_REUSE(), (), VEC_ONE_SOURCE(T), (dst, src0), src0)
#define VEC_MATHS_OF_TWO(Name) VEC_MATHS_FORMS(Name, VEC_REUSE(), (), VEC_TWO_SOURCES(T), (dst, src0, src1), src0)
#define VEC_CONFIGURED(Name, standard, ...) \
    VEC_REUSE(, const Name##Config& config = standard, Name##Algo algo = config.algo __VA_ARGS__)

// The choice of algorithm changes only the last bits, which are not modelled.
#define VEC_ALGORITHMS(Name, standard, ...) \
    enum class Name##Algo { __VA_ARGS__ }; \
    struct Name##Config { Name##Algo algo = {}; }; \
    constexpr Name##Config standard = {};
#define VEC_MATHS_WITH(Name, standard, ...) \
    VEC_ALGORITHMS(Name, standard, __VA_ARGS__) \
    VEC_MATHS_FORMS(Name, VEC_CONFIGURED(Name, standard), (, config), VEC_ONE_SOURCE(T), (dst, src0), src0)

// The newest calls take their configuration first.
#define VEC_CONFIG_FIRST(Name, op, NAME, TYPES, OPERANDS) \
    struct Name##Config { bool isReuseSource; }; \
    constexpr Name##Config DEFAULT_##NAME##_CONFIG = {}; \
    VEC_LIBRARY(Name, op, (const Name##Config& config = DEFAULT_##NAME##_CONFIG, typename T VEC_COMMA_##TYPES), \
                OPERANDS, VEC_COUNT)
#define VEC_COMMA_ONE
#define VEC_COMMA_TWO , typename U

#define VEC_AXES bool isReuseSource = false, bool axis = Axes::axis, int rank = Axes::rank
#define VEC_REDUCE_AXIS(Name, kind) \
    template <typename T, typename Axes, VEC_AXES> \
    VEC_OP(kind##Along) Name(VEC_TENSOR(T) dst, VEC_TENSOR(T) src, const uint32_t* shape, bool padded); \
    template <typename T, typename Axes, VEC_AXES> \
    VEC_OP(kind##Along) Name(VEC_TENSOR(T) dst, VEC_TENSOR(T) src, VEC_SCRATCH, const uint32_t* shape, bool padded);

#define VEC_SHAPES (VEC_TENSOR(T) dst, VEC_TENSOR(T) src, const uint32_t* dstShape, const uint32_t* srcShape)

namespace AscendC {
VEC_MATHS(Log) VEC_MATHS(Log2) VEC_MATHS(Log10)
VEC_MATHS(Tan) VEC_MATHS(Asin) VEC_MATHS(Acos)
VEC_MATHS(Sinh) VEC_MATHS(Cosh) VEC_MATHS(Asinh) VEC_MATHS(Acosh) VEC_MATHS(Atanh)
VEC_MATHS(Floor) VEC_MATHS(Ceil) VEC_MATHS(Round) VEC_MATHS(Trunc) VEC_MATHS(Frac) VEC_MATHS(Sign)
VEC_MATHS(Erfc) VEC_MATHS(Sigmoid) VEC_MATHS(Silu) VEC_MATHS(Lgamma) VEC_MATHS(Digamma)
VEC_MATHS_WITH(Sin, defaultSinConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
VEC_MATHS_WITH(Cos, defaultCosConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
VEC_MATHS_WITH(Atan, defaultAtanConfig, TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION)
VEC_MATHS_WITH(Tanh, DEFAULT_TANH_CONFIG, INTRINSIC, SUBSECTION_COMPENSATION)
VEC_MATHS_WITH(Erf, defaultErfConfig, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION)
#define VEC_GELU(Name) \
    VEC_LIBRARY(Name, Name, (typename T, bool highPrecision = false, bool highPerformance = false), \
                VEC_ONE_SOURCE(T), VEC_COUNT)
VEC_GELU(Gelu) VEC_GELU(FasterGelu) VEC_GELU(FasterGeluV2)
template <typename T, bool isReuseSource = false>
VEC_OP(Swish) Swish(VEC_TENSOR(T) dst, VEC_TENSOR(T) src0, int64_t count, PrimT<T> src1);
VEC_MATHS_FORMS(SwiGLU, VEC_REUSE(), (), (VEC_TENSOR(T) dst, VEC_TENSOR(T) src0, VEC_TENSOR(T) src1, float src2),
                (dst, src0, src1, src2), src0)
VEC_MATHS_OF_TWO(GeGLU)
VEC_LIBRARY(ReGlu, ReGlu, VEC_REUSE(), VEC_TWO_SOURCES(T), VEC_COUNT)
VEC_LIBRARY(Exp, SeriesExp, (typename T, uint8_t terms, bool isReuseSource = false), VEC_ONE_SOURCE(T), VEC_COUNT)
VEC_MATHS_OF_TWO(Xor)

VEC_ALGORITHMS(Power, defaultPowerConfig, INTRINSIC, DOUBLE_FLOAT_TECH)
#define VEC_POWER(OPERANDS, source) \
    VEC_MATHS_FORMS(Power, VEC_CONFIGURED(Power, defaultPowerConfig), (, config), OPERANDS, (dst, src0, src1), source)
VEC_POWER(VEC_TWO_SOURCES(T), src0)
VEC_POWER(VEC_WITH_SCALAR(T), src0)
VEC_POWER((VEC_TENSOR(T) dst, PrimT<T> src0, VEC_TENSOR(T) src1), src1)

enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
struct FmodConfig {
    FmodAlgo algo = FmodAlgo::NORMAL;
    uint32_t iterationNum = 11;
};
constexpr FmodConfig DEFAULT_FMOD_CONFIG = {};
VEC_MATHS_FORMS(Fmod, VEC_CONFIGURED(Fmod, DEFAULT_FMOD_CONFIG, , uint32_t iterationNum = config.iterationNum),
                (, config), VEC_TWO_SOURCES(T), (dst, src0, src1), src0)

VEC_LIBRARY(ClampMax, ClampMax, VEC_REUSE(), VEC_ONE_SOURCE(T), (, PrimT<T> src1, int64_t count))
VEC_LIBRARY(ClampMin, ClampMin, VEC_REUSE(), VEC_ONE_SOURCE(T), (, PrimT<T> src1, int64_t count))
template <typename T, typename U, bool isReuseSource = false>
VEC_OP(Axpy) Axpy(VEC_TENSOR(T) dst, VEC_TENSOR(U) src0, PrimT<U> src1, VEC_SCRATCH, int64_t count);

VEC_COUNTED(Arange, Arange, (typename T), (VEC_TENSOR(T) dst, PrimT<T> first, PrimT<T> step))
VEC_COUNTED(ArithProgression, Arange, (typename T), (VEC_TENSOR(T) dst, PrimT<T> first, PrimT<T> step))

// R is the axis that is reduced, and A the one that is kept.
namespace Pattern::Reduce {
struct RA { static constexpr int axis = 0, rank = 2; };
struct AR { static constexpr int axis = 1, rank = 2; };
// The SDK names these, and no call takes them.
#define VEC_AXES_OF(Name) struct Name { static constexpr int axis = 0, rank = sizeof(#Name) - 1; };
VEC_AXES_OF(R) VEC_AXES_OF(ARA) VEC_AXES_OF(ARAR) VEC_AXES_OF(ARARA) VEC_AXES_OF(ARARAR) VEC_AXES_OF(ARARARA)
VEC_AXES_OF(ARARARAR) VEC_AXES_OF(ARARARARA) VEC_AXES_OF(RAR) VEC_AXES_OF(RARA) VEC_AXES_OF(RARAR) VEC_AXES_OF(RARARA)
VEC_AXES_OF(RARARAR) VEC_AXES_OF(RARARARA)
}
VEC_REDUCE_AXIS(ReduceSum, Sum)
VEC_REDUCE_AXIS(ReduceMean, Mean)
VEC_REDUCE_AXIS(ReduceProd, Prod)
VEC_REDUCE_AXIS(ReduceMax, Max)
VEC_REDUCE_AXIS(ReduceMin, Min)
VEC_REDUCE_AXIS(ReduceAny, Any)
VEC_REDUCE_AXIS(ReduceAll, All)

struct SumParams { uint32_t outter = 1, inner, n; };
using MeanParams = SumParams;
VEC_LIBRARY(Sum, Sum, (typename T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false),
            (VEC_TENSOR(T) dst, VEC_TENSOR(T) src), (, const SumParams& params))
VEC_LIBRARY(Mean, Mean,
            (typename T, typename Total = T, bool isReuseSource = false, bool isBasicBlock = false,
             int32_t reduceDim = -1),
            (VEC_TENSOR(T) dst, VEC_TENSOR(T) src), (, const MeanParams& params))

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
    bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
    CumSumAlgorithm algorithm = {};
};
struct CumSumInfo { uint32_t outter = 0, inner = 0; };
constexpr CumSumConfig defaultCumSumConfig = {true, false, true};
VEC_LIBRARY(CumSum, CumSum,
            (typename T, const CumSumConfig& config = defaultCumSumConfig, bool axis = config.isLastAxis,
             bool keepsLast = config.outputLastRow),
            (VEC_TENSOR(T) dst, VEC_TENSOR(T) lastRow, VEC_TENSOR(T) src), (, const CumSumInfo& info))

VEC_LIBRARY(Broadcast, Broadcast, (typename T, int32_t rank, int32_t axis, bool isReuseSource = false), VEC_SHAPES, ())
VEC_LIBRARY(BroadCast, Broadcast, (typename T, int32_t rank, int32_t axis, bool isReuseSource = false), VEC_SHAPES, ())

#if __NPU_ARCH__ == 3510
VEC_CONFIG_FIRST(Rint, Rint, RINT, ONE, VEC_ONE_SOURCE(T))
VEC_CONFIG_FIRST(IsNan, IsNan, IS_NAN, TWO, VEC_ONE_SOURCE(U))
VEC_CONFIG_FIRST(IsInf, IsInf, IS_INF, TWO, VEC_ONE_SOURCE(U))
VEC_CONFIG_FIRST(LogicalNot, LogicalNot, LOGICAL_NOT, TWO, VEC_ONE_SOURCE(U))
VEC_CONFIG_FIRST(LogicalAnd, LogicalAnd, LOGICAL_AND, TWO, VEC_TWO_SOURCES(U))
VEC_CONFIG_FIRST(LogicalOr, LogicalOr, LOGICAL_OR, TWO, VEC_TWO_SOURCES(U))
VEC_CONFIG_FIRST(LogicalXor, LogicalXor, LOGICAL_XOR, TWO, VEC_TWO_SOURCES(U))
VEC_CONFIG_FIRST(BitwiseNot, BitwiseNot, BITWISE_NOT, ONE, VEC_ONE_SOURCE(T))
VEC_CONFIG_FIRST(BitwiseAnd, BitwiseAnd, BITWISE_AND, ONE, VEC_TWO_SOURCES(T))
VEC_CONFIG_FIRST(BitwiseOr, BitwiseOr, BITWISE_OR, ONE, VEC_TWO_SOURCES(T))
VEC_CONFIG_FIRST(BitwiseXor, BitwiseXor, BITWISE_XOR, ONE, VEC_TWO_SOURCES(T))
VEC_CONFIG_FIRST(Fma, Fma, FMA, ONE, (VEC_TENSOR(T) dst, VEC_TENSOR(T) src0, VEC_TENSOR(T) src1, VEC_TENSOR(T) src2))
VEC_COUNTED(IsFinite, IsFinite, (typename U, typename T), VEC_ONE_SOURCE(U))

VEC_MATHS_OF_TWO(Hypot)

// Each side is a tensor or a number.
VEC_COUNTED(Where, Where, (typename T, typename U, typename S, typename V),
            (VEC_TENSOR(T) dst, const U& src0, const S& src1, VEC_TENSOR(V) condition))
VEC_COUNTED(Where, Where, (typename T, typename V),
            (VEC_TENSOR(T) dst, VEC_TENSOR(T) src0, VEC_TENSOR(T) src1, VEC_TENSOR(V) condition))

constexpr uint16_t PHILOX_KEY_SIZE = 2, PHILOX_COUNTER_SIZE = 4;
using PhiloxKey = uint32_t[PHILOX_KEY_SIZE];
using PhiloxCounter = uint32_t[PHILOX_COUNTER_SIZE];
struct PhiloxRandomParams { uint32_t stride, row, column; };
template <uint16_t Rounds = 7, typename T>
VEC_OP(PhiloxRandom) PhiloxRandom(VEC_TENSOR(T) dst, const PhiloxKey& key, const PhiloxCounter& counter, uint16_t count);
template <uint16_t Rounds = 7, typename T> VEC_OP(PhiloxRandom) PhiloxRandom(
    VEC_TENSOR(T) dst, const PhiloxKey& key, const PhiloxCounter& counter, const PhiloxRandomParams& params);

// Each bound is a tensor or a number.
struct ClampConfig { bool isReuseSource; };
constexpr ClampConfig DEFAULT_CLAMP_CONFIG = {};
VEC_COUNTED(Clamp, Clamp, (const ClampConfig& config = DEFAULT_CLAMP_CONFIG, typename T, typename Low, typename High),
            (VEC_TENSOR(T) dst, VEC_TENSOR(T) src0, const Low& src1, const High& src2))
VEC_COUNTED(Clamp, Clamp, (const ClampConfig& config = DEFAULT_CLAMP_CONFIG, typename T),
            (VEC_TENSOR(T) dst, VEC_TENSOR(T) src0, VEC_TENSOR(T) src1, VEC_TENSOR(T) src2))

struct BroadcastTiling { uint32_t oriRank, rank, dstSize, srcSize, loopNum = 0; };
template <typename T, int = -1, const uint32_t* = nullptr, const uint32_t* = nullptr>
__aicore__ inline void GetBroadcastTilingInfo(
    uint32_t rank, const uint32_t* dstShape, const uint32_t* srcShape, bool, BroadcastTiling& tiling)
{
    tiling = {rank, rank, 1, 1};
    for (uint32_t axis = 0; axis < rank; ++axis) {
        tiling.dstSize *= dstShape[axis];
        tiling.srcSize *= srcShape[axis];
    }
}
namespace Internal {
template <typename T> VEC_OP(Broadcast) Broadcast(
    VEC_TENSOR(T) dst, VEC_TENSOR(T) src, const uint32_t* dstShape, const uint32_t* srcShape, uint32_t rank);
}
template <typename T, int = -1, const uint32_t* = nullptr, const uint32_t* = nullptr, bool = false>
__aicore__ inline void Broadcast(
    VEC_TENSOR(T) dst, VEC_TENSOR(T) src, const uint32_t* dstShape, const uint32_t* srcShape, BroadcastTiling* tiling)
{
    Internal::Broadcast(dst, src, dstShape, srcShape, tiling->oriRank);
}

enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false;
};
constexpr SortConfig DEFAULT_SORT_CONFIG = {};
#define VEC_SORT_ORDER bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG, \
    bool descends = config.isDescend, SortType method = config.type
VEC_LIBRARY(Sort, SortValues, (typename T, VEC_SORT_ORDER), (VEC_TENSOR(T) dst, VEC_TENSOR(T) src), VEC_COUNT)
VEC_LIBRARY(Sort, SortValues, (typename T, VEC_SORT_ORDER),
            (VEC_TENSOR(T) dst, VEC_TENSOR(uint32_t) dstIndex, VEC_TENSOR(T) src), VEC_COUNT)
VEC_LIBRARY(Sort, SortValues, (typename T, typename U, VEC_SORT_ORDER),
            (VEC_TENSOR(T) dst, VEC_TENSOR(U) dstIndex, VEC_TENSOR(T) src, VEC_TENSOR(U) srcIndex), VEC_COUNT)
#endif
}
