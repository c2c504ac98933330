// Reductions of pairs, blocks, repeats and whole tensors.
#pragma once
#include "parameters.h"

#define VEC_REDUCE_STRIDES int32_t dstStride, int32_t blockStride, int32_t repeatStride
#define VEC_REDUCE_ORDER ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX
#define VEC_REDUCE(Name, ...) \
    VEC_EACH_MASK(VEC_MASKED, Name, Name, (ReduceType kind, typename T, typename U, bool isSetMask = true), \
                  (VEC_TENSOR(T) dst, VEC_TENSOR(U) src), (__VA_ARGS__))

// The older spellings put the kind in the name. Some take the repeats before the mask.
#define VEC_OLD_HEAD(KIND) typename T, bool isSetMask = true, typename U = T, ReduceType kind = ReduceType::KIND
#define VEC_WHOLE_REDUCE(Name, KIND) \
    VEC_EACH_MASK(VEC_MASKED, Name, ReduceRepeat, (VEC_OLD_HEAD(KIND)), (VEC_TENSOR(U) dst, VEC_TENSOR(T) src), \
                  (VEC_REDUCE_STRIDES, VEC_REDUCE_ORDER))
#define VEC_REPEATS_FIRST(Mask, Name, op, KIND) \
    template <VEC_OLD_HEAD(KIND)> \
    VEC_OP(op) Name(VEC_TENSOR(U) dst, VEC_TENSOR(T) src, int64_t repeats, Mask mask, VEC_REDUCE_STRIDES);

#define VEC_REDUCE_ALL_OPERANDS VEC_TENSOR(T) dst, VEC_TENSOR(T) src, VEC_TENSOR(T) scratch
#define VEC_REDUCE_ALL(Name, KIND, ...) \
    template <typename T, bool isSetMask = true, ReduceType kind = ReduceType::KIND> \
    VEC_OP(ReduceAll) Name(VEC_REDUCE_ALL_OPERANDS, int64_t count __VA_ARGS__); \
    VEC_EACH_MASK(VEC_MASKED, Name, ReduceAll, (typename T, ReduceType kind = ReduceType::KIND), \
                  (VEC_REDUCE_ALL_OPERANDS), (int32_t repeatStride __VA_ARGS__))

namespace AscendC {
VEC_REDUCE(ReducePairElem, VEC_REDUCE_STRIDES)
VEC_REDUCE(ReduceDataBlock, VEC_REDUCE_STRIDES)
VEC_REDUCE(ReduceRepeat, VEC_REDUCE_STRIDES, VEC_REDUCE_ORDER)

VEC_EACH_MASK(VEC_REPEATS_FIRST, PairReduceSum, ReducePairElem, SUM)
VEC_EACH_MASK(VEC_REPEATS_FIRST, BlockReduceSum, ReduceDataBlock, SUM)
VEC_EACH_MASK(VEC_REPEATS_FIRST, BlockReduceMax, ReduceDataBlock, MAX)
VEC_EACH_MASK(VEC_REPEATS_FIRST, BlockReduceMin, ReduceDataBlock, MIN)
VEC_WHOLE_REDUCE(WholeReduceSum, SUM)
VEC_WHOLE_REDUCE(WholeReduceMax, MAX)
VEC_WHOLE_REDUCE(WholeReduceMin, MIN)
template <VEC_OLD_HEAD(SUM)>
VEC_OP(ReduceRepeat) RepeatReduceSum(
    VEC_TENSOR(U) dst, VEC_TENSOR(T) src, int64_t repeats, int64_t mask, int32_t unused, int32_t blockStride,
    int32_t dstStride, int32_t repeatStride);

VEC_REDUCE_ALL(ReduceSum, SUM, )
VEC_REDUCE_ALL(ReduceMax, MAX, , bool withIndex = false)
VEC_REDUCE_ALL(ReduceMin, MIN, , bool withIndex = false)

// The last reduction's result, as a scalar.
template <typename T> ASC_OP("vector.LastSum") __aicore__ T GetReduceRepeatSumSpr();
template <typename T> ASC_OP("vector.LastSum") __aicore__ T GetAccVal();
#if __NPU_ARCH__ == 2201
template <typename T>
ASC_OP("vector.LastExtreme -> value, index") __aicore__ void GetReduceRepeatMaxMinSpr(T& value, T& index);
template <typename T>
ASC_OP("vector.LastExtreme -> value, index") __aicore__ void GetReduceMaxMinCount(T& value, T& index);
#endif
}
