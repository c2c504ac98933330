// Copies that change the layout on the way. The cube's header declares those that only its memories have.
#pragma once

enum pad_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5, PAD_MODE6, PAD_MODE7, PAD_MODE8 };

namespace AscendC {
struct Nd2NzParams {
#if __NPU_ARCH__ == 2201
    using Wide = uint16_t;
    using Widest = uint16_t;
#else
    using Wide = uint32_t;
    using Widest = uint64_t;
#endif
    __aicore__ Nd2NzParams() {}
    __aicore__ Nd2NzParams(
        uint16_t ndNum, uint16_t nValue, Wide dValue, Widest srcNdMatrixStride, Widest srcDValue,
        uint16_t dstNzC0Stride, uint16_t dstNzNStride, Wide dstNzMatrixStride)
        : ndNum(ndNum), nValue(nValue), dValue(dValue), srcNdMatrixStride(srcNdMatrixStride), srcDValue(srcDValue),
          dstNzC0Stride(dstNzC0Stride), dstNzNStride(dstNzNStride), dstNzMatrixStride(dstNzMatrixStride) {}

    uint16_t ndNum = 0, nValue = 0;
    Wide dValue = 0;
    Widest srcNdMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    Wide dstNzMatrixStride = 0;
};

struct Nz2NdParamsFull {
    __aicore__ Nz2NdParamsFull() {}
    __aicore__ Nz2NdParamsFull(
        uint16_t ndNum, uint16_t nValue, uint16_t dValue, uint16_t srcNdMatrixStride, uint16_t srcNStride,
        uint16_t dstDStride, uint16_t dstNdMatrixStride)
        : ndNum(ndNum), nValue(nValue), dValue(dValue), srcNdMatrixStride(srcNdMatrixStride), srcNStride(srcNStride),
          dstDStride(dstDStride), dstNdMatrixStride(dstNdMatrixStride) {}

    uint16_t ndNum = 1, nValue = 0, dValue = 0;
    uint16_t srcNdMatrixStride = 1, srcNStride = 0, dstDStride = 0, dstNdMatrixStride = 1;
};

enum class BlockMode : uint8_t {
    BLOCK_MODE_NORMAL, BLOCK_MODE_MATRIX, BLOCK_MODE_VECTOR, BLOCK_MODE_SMALL_CHANNEL, BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

struct DataCopyEnhancedParams {
    __aicore__ DataCopyEnhancedParams() {}
    __aicore__ DataCopyEnhancedParams(
        BlockMode blockMode, DeqScale deqScale, uint64_t deqValue, uint8_t sidStoreMode, bool isRelu, pad_t padMode,
        uint64_t padValue)
        : blockMode(blockMode), deqScale(deqScale), deqValue(deqValue), sidStoreMode(sidStoreMode), isRelu(isRelu),
          padMode(padMode), padValue(padValue) {}

    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    pad_t padMode = PAD_NONE;
    uint64_t padValue = 0;
    uint64_t deqTensorAddr = 0;
};

template <typename T, bool smallC0 = false>
ASC_OP("copy_nd.DataCopyNd2Nz") __aicore__ void DataCopy(
    const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params);
template <typename T>
ASC_OP("copy_nd.DataCopyNz2Nd") __aicore__ void DataCopy(
    const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params);

template <typename T, typename U>
ASC_OP("copy.DataCopy") __aicore__ void DataCopy(
    const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params);

template <typename T>
ASC_OP("copy.DataCopyEnhanced") __aicore__ void DataCopy(
    const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
    const DataCopyEnhancedParams& extras);
template <typename T>
ASC_OP("copy.DataCopyEnhanced") __aicore__ void DataCopy(
    const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
    const DataCopyEnhancedParams& extras);
template <typename T, typename U>
ASC_OP("copy.DataCopyEnhanced") __aicore__ void DataCopy(
    const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params,
    const DataCopyEnhancedParams& extras);
}
