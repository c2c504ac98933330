// Copies and fills that exist only for L1. The overloads that also serve UB are with the other copies.
#pragma once

namespace AscendC {
struct Dn2NzParams {
    __aicore__ Dn2NzParams() {}
    __aicore__ Dn2NzParams(uint16_t dnNum, uint16_t nValue, uint32_t dValue, uint64_t srcDnMatrixStride,
                           uint64_t srcDValue, uint16_t dstNzC0Stride, uint16_t dstNzNStride,
                           uint32_t dstNzMatrixStride)
        : dnNum(dnNum), nValue(nValue), dValue(dValue), srcDnMatrixStride(srcDnMatrixStride), srcDValue(srcDValue),
          dstNzC0Stride(dstNzC0Stride), dstNzNStride(dstNzNStride), dstNzMatrixStride(dstNzMatrixStride) {}
    uint16_t dnNum = 0, nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcDnMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

template <typename T>
struct InitConstValueParams {
    __aicore__ InitConstValueParams() {}
    __aicore__ InitConstValueParams(uint16_t repeatTimes, T initValue)
        : repeatTimes(repeatTimes), initValue(initValue) {}
    __aicore__ InitConstValueParams(uint16_t repeatTimes, uint16_t blockNum, uint16_t dstGap, T initValue)
        : repeatTimes(repeatTimes), blockNum(blockNum), dstGap(dstGap), initValue(initValue) {}
    uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue = T();
};

#if __NPU_ARCH__ == 3510
template <typename T, bool enableSmallC0 = false>
ASC_OP("cube.CopyDn2Nz") __aicore__ void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                                                  const Dn2NzParams& params);
#endif
template <typename T>
ASC_OP("cube.CopyNd2Nz") __aicore__ void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                                  const Nd2NzParams& params);
template <typename T, uint8_t subBlockId = 0>
ASC_OP("cube.CopyCountToUB") __aicore__ void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                                            uint32_t count);
template <typename T, uint8_t subBlockId = 0>
ASC_OP("cube.CopyBlocksToUB") __aicore__ void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                                             const DataCopyParams& params);

template <typename T, typename U = PrimT<T>>
ASC_OP("cube.Fill") __aicore__ void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& params);
template <typename T, typename U = PrimT<T>>
ASC_OP("cube.Fill") __aicore__ void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& params);

// For Matmul's message queues: see under_libraries/messages.h.
namespace Internal {
ASC_OP("messages.CopyOut") __aicore__ void PostRows(__gm__ void* dst, const __ubuf__ void* src, uint8_t sid, uint16_t rows,
                                                    uint32_t bytes, uint8_t l2, uint64_t dstStride, uint32_t srcStride);
}

// These pass through a part of Matmul's message queues that is not modelled.
template <typename T>
__aicore__ void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
                            const Nd2NzParams& layout);
template <typename T>
__aicore__ void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params,
                            const Nd2NzParams& layout);
}
