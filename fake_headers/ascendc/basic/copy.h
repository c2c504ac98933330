// Copies between GM and UB. The forms that take DataCopyParams or a count also serve the cube's memories.
#pragma once

namespace AscendC {
enum class PaddingMode : uint8_t { Normal, Compact };
enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

struct DataCopyParams {
    __aicore__ DataCopyParams() {}
    __aicore__ DataCopyParams(uint16_t blockCount, uint16_t blockLen, uint16_t srcStride, uint16_t dstStride)
        : blockCount(blockCount), blockLen(blockLen), srcStride(srcStride), dstStride(dstStride) {}

    uint16_t blockCount = 1;
    uint16_t blockLen = 0;
    union { uint16_t srcStride = 0; uint16_t srcGap; };
    union { uint16_t dstStride = 0; uint16_t dstGap; };
};

struct DataCopyExtParams {
#if __NPU_ARCH__ == 2201
    using Gap = uint32_t;
#else
    using Gap = int64_t;
#endif
    __aicore__ DataCopyExtParams() {}
    __aicore__ DataCopyExtParams(uint16_t blockCount, uint32_t blockLen, Gap srcStride, Gap dstStride, uint32_t rsv)
        : blockCount(blockCount), blockLen(blockLen), srcStride(srcStride), dstStride(dstStride), rsv(rsv) {}

    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    Gap srcStride = 0;
    Gap dstStride = 0;
    uint32_t rsv = 0;
};

struct DataCopyPadParams {
    __aicore__ DataCopyPadParams() {}
    __aicore__ DataCopyPadParams(bool isPad, uint8_t leftPadding, uint8_t rightPadding, uint64_t paddingValue)
        : isPad(isPad), leftPadding(leftPadding), rightPadding(rightPadding), paddingValue(paddingValue) {}

    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    uint64_t paddingValue = 0;  // the element's bits
};

// The 8- and 4-bit floats are padded by their bits.
template <typename T>
struct GetPadValueType {
    static constexpr bool byBits =
        SupportType<T, fp8_e5m2_t, fp8_e4m3fn_t, fp8_e8m0_t, hifloat8_t, fp4x2_e1m2_t, fp4x2_e2m1_t>();
    using Type = typename Conditional<byBits, uint8_t, T>::type;
};

template <typename T>
struct DataCopyPadExtParams {
    using TYPE = typename GetPadValueType<T>::Type;

    __aicore__ DataCopyPadExtParams() {}
    __aicore__ DataCopyPadExtParams(bool isPad, uint8_t leftPadding, uint8_t rightPadding, T value)
        : isPad(isPad), leftPadding(leftPadding), rightPadding(rightPadding)
    {
        if constexpr (GetPadValueType<T>::byBits) {
            paddingValue = *reinterpret_cast<uint8_t*>(&value);
        } else {
            paddingValue = value;
        }
    }

    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    TYPE paddingValue = TYPE();
};

struct SliceInfo {
    __aicore__ SliceInfo() {}
    __aicore__ SliceInfo(
        uint32_t startIndex, uint32_t endIndex, uint32_t stride, uint32_t burstLen, uint32_t shapeValue = 0)
        : startIndex(startIndex), endIndex(endIndex), stride(stride), burstLen(burstLen), shapeValue(shapeValue) {}

    uint32_t startIndex = 0;
    uint32_t endIndex = 31;
    uint32_t stride = 0;
    uint32_t burstLen = 32;
    uint32_t shapeValue = 0;
};

#define ASC_COPIES(To, From)                                                                                          \
    template <typename T>                                                                                             \
    ASC_OP("copy.DataCopyCount") __aicore__ void DataCopy(const To<T>& dst, const From<T>& src, uint32_t count);      \
    template <typename T>                                                                                             \
    ASC_OP("copy.DataCopy")                                                                                           \
    __aicore__ void DataCopy(const To<T>& dst, const From<T>& src, const DataCopyParams& params);
ASC_COPIES(LocalTensor, GlobalTensor)
ASC_COPIES(GlobalTensor, LocalTensor)
ASC_COPIES(LocalTensor, LocalTensor)
#undef ASC_COPIES

template <typename T>
ASC_OP("copy_nd.DataCopySlice") __aicore__ void DataCopy(
    const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo dstSlices[], const SliceInfo srcSlices[],
    uint32_t rank = 1);
template <typename T>
ASC_OP("copy_nd.DataCopySlice") __aicore__ void DataCopy(
    const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo dstSlices[], const SliceInfo srcSlices[],
    uint32_t rank = 1);

template <typename T, PaddingMode mode = PaddingMode::Normal>
ASC_OP("copy.DataCopyPadIn") __aicore__ void DataCopyPad(
    const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params, const DataCopyPadParams& pad);
template <typename T, PaddingMode mode = PaddingMode::Normal>
ASC_OP("copy.DataCopyPadIn") __aicore__ void DataCopyPad(
    const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
    const DataCopyPadExtParams<PrimT<T>>& pad);
template <typename T, PaddingMode mode = PaddingMode::Normal>
ASC_OP("copy.DataCopyPadOut") __aicore__ void DataCopyPad(
    const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params);
template <typename T, PaddingMode mode = PaddingMode::Normal>
ASC_OP("copy.DataCopyPadOut") __aicore__ void DataCopyPad(
    const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params);

template <typename T, TPosition position = TPosition::MAX>
ASC_OP("copy.SetPadValue") __aicore__ void SetPadValue(T value);

template <typename T>
ASC_OP("fill.InitOutput") __aicore__ void InitOutput(GlobalTensor<T> dst, uint32_t count, T value = 0);
template <typename T>
ASC_OP("fill.InitGlobalMemory") __aicore__ void InitGlobalMemory(GlobalTensor<T>& dst, uint64_t count, const T value);
template <typename T>
ASC_OP("fill.InitGlobalMemory") __aicore__ void Fill(GlobalTensor<T>& dst, uint64_t count, const T value);

#if __NPU_ARCH__ == 3510
struct LoopModeParams {
    __aicore__ LoopModeParams() {}
    __aicore__ LoopModeParams(
        uint32_t loop1Size, uint32_t loop2Size, uint64_t loop1SrcStride, uint64_t loop1DstStride,
        uint64_t loop2SrcStride, uint64_t loop2DstStride)
        : loop1Size(loop1Size), loop2Size(loop2Size), loop1SrcStride(loop1SrcStride), loop1DstStride(loop1DstStride),
          loop2SrcStride(loop2SrcStride), loop2DstStride(loop2DstStride) {}

    uint32_t loop1Size = 0, loop2Size = 0;
    uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};

ASC_OP("copy.SetLoopModePara") __aicore__ void SetLoopModePara(const LoopModeParams& loops, DataCopyMVType direction);
ASC_OP("copy.ResetLoopModePara") __aicore__ void ResetLoopModePara(DataCopyMVType direction);

struct NdDmaConfig {
    static constexpr uint16_t unsetPad = 0xffff;
    bool isNearestValueMode = false;
    uint16_t loopLpSize = unsetPad;
    uint16_t loopRpSize = unsetPad;
    bool ascOptimize = false;
};
constexpr NdDmaConfig kDefaultNdDmaConfig = {}, kDefaultMultiCopyConfig = {};

template <uint8_t rank>
struct MultiCopyLoopInfo {
    uint64_t loopSrcStride[rank] = {};
    uint32_t loopDstStride[rank] = {};
    uint32_t loopSize[rank] = {};
    uint8_t loopLpSize[rank] = {};
    uint8_t loopRpSize[rank] = {};
};

template <typename T, uint8_t rank>
struct MultiCopyParams {
    MultiCopyLoopInfo<rank> loopInfo;
    T constantValue;
};

using MultiCopyConfig = NdDmaConfig;
template <uint8_t rank> using NdDmaLoopInfo = MultiCopyLoopInfo<rank>;
template <typename T, uint8_t rank> using NdDmaParams = MultiCopyParams<T, rank>;

template <typename T, uint8_t rank, const NdDmaConfig& config = kDefaultNdDmaConfig>
ASC_OP("copy_nd.DataCopyNd") __aicore__ void DataCopy(
    const LocalTensor<T>& dst, const GlobalTensor<T>& src, const MultiCopyParams<T, rank>& params,
    const NdDmaConfig& how = config);

// The model's multi-dimensional copies read GM itself, so there is no cache to refresh.
__aicore__ inline void NdDmaDci() {}
#endif
}
