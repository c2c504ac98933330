// Loads that unfold a feature map into the matrix of a convolution, and the registers that they read.
#pragma once

namespace AscendC {
enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct IsResetLoad3dConfig {
    __aicore__ constexpr IsResetLoad3dConfig(bool isSetFMatrix, bool isSetPadding)
        : isSetFMatrix(isSetFMatrix), isSetPadding(isSetPadding) {}
    bool isSetFMatrix, isSetPadding;
};
constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {true, true};

template <typename Element>
struct LoadData3DParamsV2 {
    using T = typename GetPadValueType<Element>::Type;
    __aicore__ LoadData3DParamsV2() {}
    __aicore__ LoadData3DParamsV2(const uint8_t* pads, uint16_t l1H, uint16_t l1W, uint16_t channelSize,
                                  uint16_t kExtension, uint16_t mExtension, uint16_t kStartPt, uint16_t mStartPt,
                                  uint8_t strideW, uint8_t strideH, uint8_t filterW, uint8_t filterH,
                                  uint8_t dilationFilterW, uint8_t dilationFilterH, bool enTranspose, bool enSmallK,
                                  T padValue, bool filterSizeW = false, bool filterSizeH = false,
                                  bool fMatrixCtrl = false)
        : padList{pads[0], pads[1], pads[2], pads[3]}, l1H(l1H), l1W(l1W), channelSize(channelSize),
          kExtension(kExtension), mExtension(mExtension), kStartPt(kStartPt), mStartPt(mStartPt), strideW(strideW),
          strideH(strideH), filterW(filterW), filterH(filterH), dilationFilterW(dilationFilterW),
          dilationFilterH(dilationFilterH), enTranspose(enTranspose), enSmallK(enSmallK), padValue(padValue),
          filterSizeW(filterSizeW), filterSizeH(filterSizeH), fMatrixCtrl(fMatrixCtrl) {}
    uint8_t padList[PAD_SIZE] = {0, 0, 0, 0};
    uint16_t l1H = 0, l1W = 0, channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false;
    T padValue = T();
    bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

struct LoadData3DParamsV2Pro {
    __aicore__ LoadData3DParamsV2Pro() {}
    __aicore__ LoadData3DParamsV2Pro(uint16_t channelSize, bool enTranspose, bool enSmallK, bool filterSizeW,
                                     bool filterSizeH, bool fMatrixCtrl, uint64_t extConfig, uint64_t filterConfig)
        : channelSize(channelSize), enTranspose(enTranspose), enSmallK(enSmallK), filterSizeW(filterSizeW),
          filterSizeH(filterSizeH), fMatrixCtrl(fMatrixCtrl), extConfig(extConfig), filterConfig(filterConfig) {}
    uint16_t channelSize = 0;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0, filterConfig = 0x0101'0101'0101;
};

struct LoadDataRepeatParam {
    __aicore__ LoadDataRepeatParam() {}
    __aicore__ LoadDataRepeatParam(uint16_t repeatStride, uint8_t repeatTime, uint8_t repeatMode)
        : repeatStride(repeatStride), repeatTime(repeatTime), repeatMode(repeatMode) {}
    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1, repeatMode = 0, reserved = 0;
};

struct LoadDataRepeatParamWithStride {
    __aicore__ LoadDataRepeatParamWithStride() {}
    __aicore__ LoadDataRepeatParamWithStride(uint16_t repeatStride, uint8_t repeatTime, uint8_t repeatMode,
                                             uint16_t dstStride)
        : repeatStride(repeatStride), repeatTime(repeatTime), repeatMode(repeatMode), dstStride(dstStride) {}
    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1, repeatMode = 0;
    uint16_t dstStride = 0;
};

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>>
ASC_OP("cube.Load3D") __aicore__ void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                               const LoadData3DParamsV2<U>& params,
                                               const IsResetLoad3dConfig& how = config);
template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>>
ASC_OP("cube.Load3DWithStride") __aicore__ void LoadDataWithStride(
    const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params,
    const IsResetLoad3dConfig& how = config);
template <typename T>
ASC_OP("cube.Load3DPro") __aicore__ void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                                  const LoadData3DParamsV2Pro& params);

template <const IsResetLoad3dConfig& config>
__aicore__ inline void LoadData(const LocalTensor<bfloat16_t>& dst, const LocalTensor<bfloat16_t>& src,
                                const LoadData3DParamsV2<bfloat16_t>& params)
{
    LoadData<bfloat16_t, config>(dst, src, params);
}

namespace CubeDetail {
ASC_OP("cube.SetFmatrix") __aicore__ void SetFmatrix(uint16_t height, uint16_t width, uint8_t left, uint8_t right,
                                                     uint8_t top, uint8_t bottom, FmatrixMode mode);
}
__aicore__ inline void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t* padList, const FmatrixMode& mode)
{
    CubeDetail::SetFmatrix(l1H, l1W, padList[0], padList[1], padList[2], padList[3], mode);
}
__aicore__ inline void Load3DSetFMatrixCal(uint16_t l1H, uint16_t l1W, const uint8_t* padList)
{
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT);
}
__aicore__ inline void Load3DSetFMatrixBCal(uint16_t l1H, uint16_t l1W, const uint8_t* padList)
{
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_RIGHT);
}
template <typename T> ASC_OP("cube.SetLoadDataPaddingValue") __aicore__ void SetLoadDataPaddingValue(T value);
ASC_OP("cube.SetLoadDataBoundary") __aicore__ void SetLoadDataBoundary(uint32_t boundary);
ASC_OP("cube.SetLoadDataRepeat") __aicore__ void SetLoadDataRepeat(const LoadDataRepeatParam& params);
ASC_OP("cube.SetLoadDataRepeatWithStride") __aicore__ void SetLoadDataRepeatWithStride(
    const LoadDataRepeatParamWithStride& params);
}
