// Calls that move elements between lanes.
#pragma once
#include "parameters.h"

#define VEC_INDEXED(Name) \
    VEC_COUNTED(Name, Name, (typename T), \
                (VEC_TENSOR(T) dst, VEC_TENSOR(T) src, VEC_TENSOR(uint32_t) offsets, uint32_t base)) \
    VEC_EACH_MASK(VEC_MASKED, Name, Name, (typename T), \
                  (VEC_TENSOR(T) dst, VEC_TENSOR(T) src, VEC_TENSOR(uint32_t) offsets, uint32_t base), \
                  (uint16_t repeatStride))
#define VEC_BILINEAR(Mask, Name) \
    template <typename T> \
    VEC_OP(Name) Name(VEC_TENSOR(T) dst, VEC_TENSOR(T) src, VEC_TENSOR(uint32_t) offsets, VEC_TENSOR(T) weights, \
                      Mask mask, uint8_t terms, bool weightPerBlock, uint16_t blockStride, uint16_t rowStride, \
                      uint8_t rows, VEC_TENSOR(uint8_t) scratch);

namespace AscendC {
template <typename T>
VEC_OP(Brcb) Brcb(VEC_TENSOR(T) dst, VEC_TENSOR(T) src, int64_t repeats, const BrcbRepeatParams& params);

VEC_INDEXED(Gather)
VEC_INDEXED(Scatter)
template <typename T>
VEC_OP(Gatherb) Gatherb(
    VEC_TENSOR(T) dst, VEC_TENSOR(T) src, VEC_TENSOR(uint32_t) offsets, int64_t repeats,
    const GatherRepeatParams& params);
VEC_EACH_MASK(VEC_BILINEAR, BilinearInterpolation)

template <typename T, typename U, GatherMaskMode version = defaultGatherMaskMode>
ASC_OP("vector.GatherMask -> kept") __aicore__ void GatherMask(
    VEC_TENSOR(T) dst, VEC_TENSOR(T) src, VEC_TENSOR(U) pattern, bool counts, uint32_t mask,
    const GatherMaskParams& params, uint64_t& kept);
template <typename T, GatherMaskMode version = defaultGatherMaskMode>
ASC_OP("vector.GatherMask -> kept") __aicore__ void GatherMask(
    VEC_TENSOR(T) dst, VEC_TENSOR(T) src, uint8_t pattern, bool counts, uint32_t mask,
    const GatherMaskParams& params, uint64_t& kept);

template <typename T> VEC_OP(Transpose) Transpose(VEC_TENSOR(T) dst, VEC_TENSOR(T) src);
template <typename T>
VEC_OP(Transpose) Transpose(
    VEC_TENSOR(T) dst, VEC_TENSOR(T) src, VEC_TENSOR(uint8_t) scratch, const TransposeParamsExt& params);

// Sixteen rows on each side: as tensors, as addresses, or as addresses in a tensor.
template <typename T, typename Element = PrimT<T>>
VEC_OP(TransDataTo5HD) TransDataTo5HD(
    const LocalTensor<T>* dst, const LocalTensor<T>* src, const TransDataTo5HDParams& params);
template <typename T, typename Element = PrimT<T>>
VEC_OP(TransDataTo5HD) TransDataTo5HD(const uint64_t* dst, const uint64_t* src, const TransDataTo5HDParams& params);
template <typename T, typename Element = PrimT<T>>
VEC_OP(TransDataTo5HD) TransDataTo5HD(
    VEC_TENSOR(uint64_t) dst, VEC_TENSOR(uint64_t) src, const TransDataTo5HDParams& params);

#if __NPU_ARCH__ == 3510
#define VEC_TWO_RESULTS VEC_TENSOR(T) dst0, VEC_TENSOR(T) dst1
VEC_COUNTED(Interleave, Interleave, (typename T), (VEC_TWO_RESULTS, VEC_TENSOR(T) src0, VEC_TENSOR(T) src1))
VEC_COUNTED(DeInterleave, DeInterleave, (typename T), (VEC_TWO_RESULTS, VEC_TENSOR(T) src0, VEC_TENSOR(T) src1))
VEC_COUNTED(DeInterleave, DeInterleave, (typename T), (VEC_TWO_RESULTS, VEC_TENSOR(T) src0))
#endif
}
