// Loads from L1 into L0A and L0B.
#pragma once

union asc_load3d_v2_config {
    uint64_t config = 1 << 16;
    struct { uint64_t rpt_stride : 16, rpt_time : 8, rpt_mode : 1, reserved2 : 39; };
};
union asc_l13d_fmatrix_config {
    uint64_t config = 0;
    struct {
        uint16_t l1_height, l1_width;
        uint8_t padding_left_size, padding_right_size, padding_top_size, padding_bottom_size;
    };
};

namespace AscendC::Internal {
// The manual has the height in the register's low bits, where SetFmatrix puts the width.
__aicore__ inline void SetFeatureMap(const asc_l13d_fmatrix_config& map, FmatrixMode side)
{
    if (map.l1_height != map.l1_width) {
        NotForwarded("a feature map that is not square (the SDK has two orders of its sides)");
    }
    CubeDetail::SetFmatrix(map.l1_height, map.l1_width, map.padding_left_size, map.padding_right_size,
                           map.padding_top_size, map.padding_bottom_size, side);
}
inline constexpr IsResetLoad3dConfig KEEP_LOAD_REGISTERS(false, false);
}

__aicore__ inline void asc_set_l13d_fmatrix(const asc_l13d_fmatrix_config& map)
{ if ASC_IS_AIC AscendC::Internal::SetFeatureMap(map, AscendC::FmatrixMode::FMATRIX_LEFT); }
__aicore__ inline void asc_set_l13d_fmatrix_b(const asc_l13d_fmatrix_config& map)
{ if ASC_IS_AIC AscendC::Internal::SetFeatureMap(map, AscendC::FmatrixMode::FMATRIX_RIGHT); }

// The 64-bit form is for elements of one byte.
__aicore__ inline void asc_set_l13d_padding(uint64_t bits) { if ASC_IS_AIC AscendC::SetLoadDataPaddingValue(uint8_t(bits)); }
#define C_PADDING(T) \
    __aicore__ inline void asc_set_l13d_padding(T value) { if ASC_IS_AIC AscendC::SetLoadDataPaddingValue(value); }
C_PADDING(half) C_PADDING(int16_t) C_PADDING(uint16_t)
#undef C_PADDING

#define C_UNFOLD(side, space, In, Load) \
    C_CUBE(copy_l12##side, (space T* dst, __cbuf__ T* src, uint16_t k, uint16_t m, uint16_t kStart, uint16_t mStart, \
                            uint8_t strideW, uint8_t strideH, uint8_t filterW, uint8_t filterH, uint8_t dilationW, \
                            uint8_t dilationH, bool isWide, bool isTall, bool transposes, bool usesRightMap, \
                            uint16_t channels), \
           const uint8_t unusedPadding[AscendC::PAD_SIZE] = {}; \
           const AscendC::LoadData3DParamsV2<T> params( \
               unusedPadding, 0, 0, channels, k, m, kStart, mStart, strideW, strideH, filterW, filterH, dilationW, \
               dilationH, transposes, false, {}, isWide, isTall, usesRightMap); \
           AscendC::Load<T, AscendC::Internal::KEEP_LOAD_REGISTERS>(AscendC::Internal::In<T>(dst), C_L1(T, src), params))

#if __NPU_ARCH__ == 3510
// The stride of the result lies above the named fields.
__aicore__ inline void asc_set_l13d_rpt(const asc_load3d_v2_config& repeats)
{
    const uint16_t dstStride = repeats.config >> 32 & 0xFFFF;
    const AscendC::LoadDataRepeatParamWithStride params(repeats.rpt_stride, repeats.rpt_time, repeats.rpt_mode, dstStride);
    if ASC_IS_AIC AscendC::SetLoadDataRepeatWithStride(params);
}

#define C_TILE(name, space, In, transposes) \
    C_CUBE(name, (space T* dst, __cbuf__ T* src, uint16_t mStart, uint16_t kStart, uint8_t mStep, uint8_t kStep, \
                  int16_t srcStride, uint16_t dstStride), \
           AscendC::LoadData(AscendC::Internal::In<T>(dst), C_L1(T, src), AscendC::LoadData2DParamsV2( \
               mStart, kStart, mStep, kStep, srcStride, dstStride, transposes, 0))) \
    C_SYNC(name)
// Block scales alone, as a scaled load of no fractals. They lie at a sixteenth of their matrix's address.
#define C_SCALES(name, position) \
    __aicore__ inline void asc_##name(uint64_t dst, __cbuf__ fp8_e8m0_t* src, uint16_t xStart, uint16_t yStart, \
                                      uint8_t xStep, uint8_t yStep, uint16_t srcStride, uint16_t dstStride) \
    { \
        using namespace AscendC; \
        const LoadData2DMxParams params(xStart, yStart, xStep, yStep, srcStride, dstStride); \
        if ASC_IS_AIC { \
            LoadData(Internal::LocalAt<fp8_e5m2_t>(TPosition::position, dst * 16), C_L1(fp8_e5m2_t, src), \
                     C_L1(fp8_e8m0_t, src), LoadData2DParamsV2(), params); \
        } \
    } \
    C_SYNC(name)
#define C_LOADS(side, space, In, position) \
    C_UNFOLD(side, space, In, LoadDataWithStride) C_TILE(copy_l12##side, space, In, false) \
    C_TILE(copy_l12##side##_transpose, space, In, true) C_SCALES(copy_l12##side##_mx, position)
C_LOADS(l0a, __ca__, InL0A, A2) C_LOADS(l0b, __cb__, InL0B, B2)
#undef C_SCALES
#undef C_TILE

C_CUBE(copy_l12l0b_trans, (__cb__ T* dst, __cbuf__ T* src, uint16_t start, uint8_t repeats, uint16_t srcStride,
                           uint16_t dstGap, uint16_t dstFracGap, uint16_t srcFracGap),
       AscendC::LoadDataWithTranspose(AscendC::Internal::InL0B<T>(dst), C_L1(T, src), AscendC::LoadData2dTransposeParamsV2(
           start, repeats, srcStride, dstGap, dstFracGap, srcFracGap)))
C_SYNC(copy_l12l0b_trans)
#else
__aicore__ inline void asc_set_l13d_rpt(const asc_load3d_v2_config& repeats)
{
    const AscendC::LoadDataRepeatParam params(repeats.rpt_stride, repeats.rpt_time, repeats.rpt_mode);
    if ASC_IS_AIC AscendC::SetLoadDataRepeat(params);
}

#define C_LOADS(side, space, In) \
    C_UNFOLD(side, space, In, LoadData) \
    C_CUBE(copy_l12##side, (space T* dst, __cbuf__ T* src, uint16_t start, uint8_t repeats, uint16_t srcStride, \
                            uint16_t dstGap), \
           AscendC::LoadData(AscendC::Internal::In<T>(dst), C_L1(T, src), \
                             AscendC::LoadData2DParams(start, repeats, srcStride, 0, dstGap, false, 0))) \
    C_CUBE(copy_l12##side##_trans, (space T* dst, __cbuf__ T* src, uint16_t start, uint8_t repeats, uint16_t srcStride, \
                                    uint16_t dstGap, bool descends, uint16_t dstFracGap), \
           AscendC::LoadDataWithTranspose(AscendC::Internal::In<T>(dst), C_L1(T, src), AscendC::LoadData2dTransposeParams( \
               start, repeats, srcStride, dstGap, dstFracGap, descends))) \
    C_SYNC(copy_l12##side) C_SYNC(copy_l12##side##_trans)
C_LOADS(l0a, __ca__, InL0A) C_LOADS(l0b, __cb__, InL0B)
#endif

#undef C_LOADS
#undef C_UNFOLD
