// Loads of whole fractals into L0A and L0B.
#pragma once

namespace AscendC {
struct LoadData2DParams {
    __aicore__ LoadData2DParams() {}
    __aicore__ LoadData2DParams(uint16_t startIndex, uint8_t repeatTimes, uint16_t srcStride, uint8_t sid,
                                uint16_t dstGap, bool ifTranspose, uint8_t addrMode)
        : startIndex(startIndex), dstGap(dstGap), srcStride(srcStride), ifTranspose(ifTranspose),
          repeatTimes(repeatTimes), sid(sid), addrMode(addrMode) {}
    uint16_t startIndex = 0, dstGap = 0, srcStride = 0;
    bool ifTranspose = false;
    uint8_t repeatTimes = 0, sid = 0, addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
    __aicore__ LoadData2DParamsV2() {}
    __aicore__ LoadData2DParamsV2(uint32_t mStartPosition, uint32_t kStartPosition, uint16_t mStep, uint16_t kStep,
                                  int32_t srcStride, uint16_t dstStride, bool ifTranspose, uint8_t sid)
        : mStartPosition(mStartPosition), kStartPosition(kStartPosition), mStep(mStep), kStep(kStep),
          srcStride(srcStride), dstStride(dstStride), ifTranspose(ifTranspose), sid(sid) {}
    uint32_t mStartPosition = 0, kStartPosition = 0;
    uint16_t mStep = 0, kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

struct LoadData2DMxParams {
    __aicore__ LoadData2DMxParams() {}
    __aicore__ LoadData2DMxParams(uint16_t xStartPosition, uint16_t yStartPosition, uint8_t xStep, uint8_t yStep,
                                  uint16_t srcStride, uint16_t dstStride)
        : xStartPosition(xStartPosition), yStartPosition(yStartPosition), xStep(xStep), yStep(yStep),
          srcStride(srcStride), dstStride(dstStride) {}
    uint16_t xStartPosition = 0, yStartPosition = 0;
    uint8_t xStep = 0, yStep = 0;
    uint16_t srcStride = 0, dstStride = 0;
};

struct LoadData2dTransposeParams {
    __aicore__ LoadData2dTransposeParams() {}
    __aicore__ LoadData2dTransposeParams(uint16_t startIndex, uint8_t repeatTimes, uint16_t srcStride, uint16_t dstGap,
                                         uint16_t dstFracGap, uint8_t addrMode = 0)
        : startIndex(startIndex), repeatTimes(repeatTimes), srcStride(srcStride), dstGap(dstGap),
          dstFracGap(dstFracGap), addrMode(addrMode) {}
    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0;
    uint8_t addrMode = 0;
};

struct LoadData2dTransposeParamsV2 {
    __aicore__ LoadData2dTransposeParamsV2() {}
    __aicore__ LoadData2dTransposeParamsV2(uint16_t startIndex, uint8_t repeatTimes, uint16_t srcStride,
                                           uint16_t dstGap, uint16_t dstFracGap, uint16_t srcFracGap,
                                           uint8_t addrMode = 0)
        : startIndex(startIndex), repeatTimes(repeatTimes), srcStride(srcStride), dstGap(dstGap),
          dstFracGap(dstFracGap), srcFracGap(srcFracGap), addrMode(addrMode) {}
    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0, srcFracGap = 0;
    uint8_t addrMode = 0;
};

template <typename T>
ASC_OP("cube.Load2D") __aicore__ void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                               const LoadData2DParams& params);
template <typename T>
ASC_OP("cube.Load2D") __aicore__ void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                                               const LoadData2DParams& params);
template <typename T>
ASC_OP("cube.Load2DV2") __aicore__ void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                                 const LoadData2DParamsV2& params);
template <typename T>
ASC_OP("cube.Load2DV2") __aicore__ void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                                                 const LoadData2DParamsV2& params);
#if __NPU_ARCH__ == 3510
template <typename T, typename U = T>
ASC_OP("cube.LoadMx") __aicore__ void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src,
                                               const LocalTensor<fp8_e8m0_t>& srcMx, const LoadData2DParamsV2& params,
                                               const LoadData2DMxParams& mxParams);
#endif

template <typename T>
ASC_OP("cube.LoadTransposed") __aicore__ void LoadDataWithTranspose(
    const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2dTransposeParams& params);
template <typename T>
ASC_OP("cube.LoadTransposedV2") __aicore__ void LoadDataWithTranspose(
    const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2dTransposeParamsV2& params);

template <typename T = int8_t, typename U = uint8_t>
ASC_OP("cube.LoadSparse") __aicore__ void LoadDataWithSparse(
    const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& idx, const LoadData2DParams& params);

// Only older chips have these.
template <typename T = int8_t> __aicore__ void LoadUnzipIndex(const GlobalTensor<T>& src, uint32_t entries);
template <typename T> __aicore__ void LoadDataUnzip(const LocalTensor<T>& dst, const GlobalTensor<T>& src);
template <typename T, typename U>
__aicore__ void BroadCastVecToMM(const LocalTensor<T>& dst, const LocalTensor<U>& src, int32_t blockCount,
                                 uint8_t blockLen, uint8_t srcGap, uint8_t dstGap);
}
