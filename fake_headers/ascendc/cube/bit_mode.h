// Parameters in the form of instruction words. Here they wrap the plain structs; raw words are not modelled.
#pragma once

#define ASC_FIELD(Name, field)                                                   \
    __aicore__ void Set##Name(decltype(plain.field) value) { plain.field = value; } \
    __aicore__ decltype(plain.field) Get##Name() const { return plain.field; }
#define ASC_WORD(Name)                      \
    __aicore__ void Set##Name(uint64_t word); \
    __aicore__ uint64_t Get##Name() const;

namespace AscendC {
namespace CubeDetail {
constexpr IsResetLoad3dConfig KEEP_REGISTERS = {false, false};

template <typename To, typename From>
__aicore__ inline LoadData3DParamsV2<To> Retyped(const LoadData3DParamsV2<From>& p)
{
    return {p.padList, p.l1H, p.l1W, p.channelSize, p.kExtension, p.mExtension, p.kStartPt, p.mStartPt, p.strideW,
            p.strideH, p.filterW, p.filterH, p.dilationFilterW, p.dilationFilterH, p.enTranspose, p.enSmallK, {},
            p.filterSizeW, p.filterSizeH, p.fMatrixCtrl};
}
}

struct Load2DBitModeParam {
    LoadData2DParamsV2 plain;
    __aicore__ Load2DBitModeParam() {}
    __aicore__ Load2DBitModeParam(const LoadData2DParamsV2& params) : plain(params) {}
    ASC_FIELD(MStartPosition, mStartPosition)
    ASC_FIELD(KStartPosition, kStartPosition)
    ASC_FIELD(MStep, mStep)
    ASC_FIELD(KStep, kStep)
    ASC_FIELD(SrcStride, srcStride)
    ASC_FIELD(DstStride, dstStride)
    ASC_FIELD(IfTranspose, ifTranspose)
    ASC_WORD(Config0)
    ASC_WORD(Config1)
};

struct Load3DBitModeParam {
    LoadData3DParamsV2<half> plain;
    __aicore__ Load3DBitModeParam() {}
    template <typename T>
    __aicore__ Load3DBitModeParam(const LoadData3DParamsV2<T>& params) : plain(CubeDetail::Retyped<half>(params)) {}
    ASC_FIELD(KExtension, kExtension)
    ASC_FIELD(MExtension, mExtension)
    ASC_FIELD(KStartPt, kStartPt)
    ASC_FIELD(MStartPt, mStartPt)
    ASC_FIELD(StrideW, strideW)
    ASC_FIELD(StrideH, strideH)
    ASC_FIELD(FilterW, filterW)
    ASC_FIELD(FilterH, filterH)
    ASC_FIELD(DilationFilterW, dilationFilterW)
    ASC_FIELD(DilationFilterH, dilationFilterH)
    ASC_FIELD(FilterSizeW, filterSizeW)
    ASC_FIELD(FilterSizeH, filterSizeH)
    ASC_FIELD(Transpose, enTranspose)
    ASC_FIELD(FMatrixCtrl, fMatrixCtrl)
    ASC_FIELD(ChannelSize, channelSize)
    ASC_WORD(Config0)
    ASC_WORD(Config1)
};

struct MmadBitModeParams {
    MmadParams plain;
    __aicore__ MmadBitModeParams() {}
    __aicore__ MmadBitModeParams(const MmadParams& params) : plain(params) { plain.isBias = false; }
    ASC_FIELD(M, m)
    ASC_FIELD(K, k)
    ASC_FIELD(N, n)
    ASC_FIELD(UnitFlag, unitFlag)
    ASC_FIELD(DisableGemv, disableGemv)
    ASC_FIELD(CmatrixSource, cmatrixSource)
    ASC_FIELD(CmatrixInitVal, cmatrixInitVal)
    ASC_WORD(Config0)
};

template <TPosition Dst, TPosition Src, typename T>
__aicore__ inline void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Load2DBitModeParam& params)
{
    LoadData(dst, src, params.plain);
}

template <TPosition Dst, TPosition Src, typename T>
__aicore__ inline void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Load3DBitModeParam& params)
{
    LoadDataWithStride<T, CubeDetail::KEEP_REGISTERS>(dst, src, CubeDetail::Retyped<PrimT<T>>(params.plain));
}

template <typename T, typename U, typename S>
__aicore__ inline void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                            const MmadBitModeParams& params)
{
    Mmad(dst, fm, filter, params.plain);
}

template <typename T, typename U, typename S>
__aicore__ inline void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                              const MmadBitModeParams& params)
{
    MmadMx(dst, fm, filter, params.plain);
}

// In this form it is cmatrixSource, not the position of the bias, that selects the bias table.
template <typename T, typename U, typename S, typename V>
__aicore__ inline void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                            const LocalTensor<V>& bias, MmadBitModeParams& params)
{
    params.SetCmatrixInitVal(false);
    if (params.GetCmatrixSource()) {
        Mmad(dst, fm, filter, bias, params.plain);
    } else {
        Mmad(dst, fm, filter, params.plain);
    }
}
}

#undef ASC_FIELD
#undef ASC_WORD
