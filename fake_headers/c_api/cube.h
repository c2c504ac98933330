// The cube core: into L1, on into L0A and L0B, the product, and out of L0C.
#pragma once

#define C_CALL(name, parameters, ...) \
    template <typename T> __aicore__ void asc_##name parameters { if ASC_IS_AIC { __VA_ARGS__; } } \
    C_SYNC(name)

__aicore__ inline void asc_enable_hf32() { AscendC::SetHF32Mode(true); }
__aicore__ inline void asc_set_fp32_mode() { AscendC::SetHF32Mode(false); }
__aicore__ inline void asc_set_l0c_copy_prequant(uint64_t config) { if ASC_IS_AIC AscendC::SetFixpipePreQuantFlag(config); }

namespace AscendC::Internal {
template <typename T> ASC_OP("tensor.AtAddress") __aicore__ LocalTensor<T> LocalAt(TPosition position, uint64_t address);

template <typename T, typename U>
__aicore__ void Drain(__gm__ T* dst, __cc__ U* src, uint16_t n, uint16_t m, uint32_t dstStride, uint16_t srcStride,
                      uint8_t unitFlag, uint64_t quantisation, uint8_t relu, bool splitsChannels, bool toRows)
{
    if (quantisation != NoQuant && quantisation < F322F16) NotForwarded("a quantisation mode that is given as a number");
    DataCopyCO12DstParams params(n, m, dstStride, srcStride, QuantMode_t(quantisation), relu, splitsChannels, toRows);
    params.unitFlag = unitFlag;
    DataCopy(C_GLOBAL(T, dst), C_LOCAL(U, src), params);
}
}

// `form` is disable_gemv on dav-3510, and k_direction_align on dav-2201.
template <typename T, typename A, typename B>
__aicore__ void asc_mmad(__cc__ T* dst, __ca__ A* a, __cb__ B* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag,
                         bool form, bool startsFromBias, bool startsEmpty)
{
    AscendC::MmadParams params(m, n, k, unitFlag, startsFromBias, startsEmpty);
#if __NPU_ARCH__ == 3510
    params.disableGemv = form;
#else
    params.kDirectionAlign = form;
#endif
    if ASC_IS_AIC AscendC::Mmad(C_LOCAL(T, dst), C_LOCAL(A, a), C_LOCAL(B, b), params);
}
C_SYNC(mmad)

#if __NPU_ARCH__ == 3510
enum class QuantMode_post { NoConv };

namespace AscendC::Internal {
// Each core has its own, as it has its own register.
inline uint64_t nzLayout = 0;

// The register holds the number of matrices, and then the strides of rows, of strips and of matrices, in blocks.
template <typename Params, typename T>
__aicore__ void CopyToNz(__cbuf__ T* dst, const __gm__ T* src, uint64_t rowBytes, uint16_t n, uint32_t d,
                         uint64_t matrixBytes, bool hasSmallStrips)
{
    if (nzLayout == 0) NotForwarded("a copy to NZ with no layout from asc_set_gm2l1_nz_para");
    if (hasSmallStrips) NotForwarded("smallc0_en");
    if ((rowBytes | matrixBytes) % sizeof(T) != 0) NotForwarded("a stride that is not a whole number of elements");
    const Params params(uint16_t(nzLayout & 0xFFFF), n, d, matrixBytes / sizeof(T), rowBytes / sizeof(T),
                        nzLayout >> 32 & 0xFFFF, nzLayout >> 16 & 0xFFFF, (nzLayout >> 48) * 32 / sizeof(T));
    DataCopy(C_LOCAL(T, dst), C_GLOBAL(T, src), params);
}
}

__aicore__ inline void asc_set_gm2l1_nz_para(uint64_t config) { AscendC::Internal::nzLayout = config; }
#define C_TO_NZ(name, Params) \
    C_CALL(name, (__cbuf__ T* dst, const __gm__ T* src, uint64_t rowBytes, uint8_t, uint16_t n, uint32_t d, \
                  uint64_t matrixBytes, bool hasSmallStrips), \
           AscendC::Internal::CopyToNz<AscendC::Params>(dst, src, rowBytes, n, d, matrixBytes, hasSmallStrips))
C_TO_NZ(copy_gm2l1_nd2nz, Nd2NzParams) C_TO_NZ(copy_gm2l1_dn2nz, Dn2NzParams)
#undef C_TO_NZ

// The manual gives its strides no unit.
__aicore__ inline void asc_copy_gm2l1(
    __cbuf__ void* dst, const __gm__ void* src, uint32_t rows, uint32_t blocks, uint8_t padding, uint64_t, uint32_t)
{
    if ASC_IS_AIC {
        if (rows > 1 || padding != 0) AscendC::Internal::NotForwarded("asc_copy_gm2l1 of several rows, or with padding");
        AscendC::DataCopy(C_LOCAL(uint8_t, dst), C_GLOBAL(uint8_t, src), rows * blocks * 32);
    }
}

__aicore__ inline void asc_copy_ub2l1(
    __cbuf__ void* dst, const __ubuf__ void* src, uint16_t rows, uint16_t blocks, uint16_t srcGap, uint16_t dstGap)
{ if ASC_IS_AIV AscendC::DataCopy(C_LOCAL(uint8_t, dst), C_LOCAL(uint8_t, src), {rows, blocks, srcGap, dstGap}); }
__aicore__ inline void asc_copy_ub2l1(__cbuf__ void* dst, const __ubuf__ void* src, uint32_t bytes)
{ asc_copy_ub2l1(dst, src, 1, bytes / 32, 0, 0); }
C_SYNC(copy_ub2l1)

#define C_LOAD(name, transposes) \
    C_CALL(name, (T* dst, __cbuf__ T* src, uint16_t mStart, uint16_t kStart, uint8_t mStep, uint8_t kStep, \
                  int16_t srcStride, uint16_t dstStride), \
           AscendC::LoadData(C_LOCAL(T, dst), C_LOCAL(T, src), AscendC::LoadData2DParamsV2( \
               mStart, kStart, mStep, kStep, srcStride, dstStride, transposes, 0)))
C_LOAD(copy_l12l0a, false) C_LOAD(copy_l12l0a_transpose, true)
C_LOAD(copy_l12l0b, false) C_LOAD(copy_l12l0b_transpose, true)
C_CALL(copy_l12l0b_trans, (__cb__ T* dst, __cbuf__ T* src, uint16_t start, uint8_t repeats, uint16_t srcStride,
                           uint16_t dstGap, uint16_t dstFracGap, uint16_t srcFracGap),
       AscendC::LoadDataWithTranspose(C_LOCAL(T, dst), C_LOCAL(T, src), AscendC::LoadData2dTransposeParamsV2(
           start, repeats, srcStride, dstGap, dstFracGap, srcFracGap)))

C_CALL(copy_l12bt, (uint64_t dst, __cbuf__ T* src, uint16_t widens, uint16_t rows, uint16_t blocks, uint16_t srcGap,
                    uint16_t dstGap),
       using Bias = std::conditional_t<sizeof(T) == 2, float, T>;
       if ((widens != 0) != (sizeof(T) == 2)) AscendC::Internal::NotForwarded("this conv_control for this type");
       AscendC::DataCopy(AscendC::Internal::LocalAt<Bias>(AscendC::TPosition::C2, dst), C_LOCAL(T, src),
                         AscendC::DataCopyParams(rows, blocks, srcGap, dstGap)))
template <typename T> __aicore__ void asc_copy_l12bt(uint64_t dst, __cbuf__ T* src, uint32_t bytes)
{ asc_copy_l12bt(dst, src, 0, 1, bytes / 32, 0, 0); }

// Lengths count 64 bytes here, and 128 in DataCopy.
__aicore__ inline void asc_copy_l12fb(
    __fbuf__ void* dst, const __cbuf__ void* src, uint16_t rows, uint16_t length, uint16_t srcGap, uint16_t dstGap)
{
    if ASC_IS_AIC {
        if ((length | dstGap) % 2 != 0) AscendC::Internal::NotForwarded("asc_copy_l12fb with an odd length or gap");
        const AscendC::DataCopyParams params(rows, length / 2, srcGap, dstGap / 2);
        AscendC::DataCopy(C_LOCAL(uint64_t, dst), C_LOCAL(uint64_t, src), params);
    }
}

// The tables are given by their addresses in the Fixpipe buffer. One of ReLU parameters is refused where it is used.
__aicore__ inline void asc_set_l0c2gm_config(uint64_t, uint64_t quantisation, bool clearsUnitFlags)
{
    if ASC_IS_AIC {
        AscendC::SetFixPipeConfig(
            AscendC::Internal::LocalAt<uint64_t>(AscendC::TPosition::C2PIPE2GM, quantisation * 128), clearsUnitFlags);
    }
}
__aicore__ inline void asc_set_l0c2gm_nz2nd(uint64_t matrices, uint64_t srcStride, uint64_t dstStride)
{ if ASC_IS_AIC AscendC::SetFixpipeNz2ndFlag(matrices, srcStride, dstStride); }

template <typename T, typename U>
__aicore__ void asc_copy_l0c2gm(
    __gm__ T* dst, __cc__ U* src, uint16_t n, uint16_t m, uint32_t dstStride, uint16_t srcStride, uint8_t, uint8_t clip,
    uint8_t unitFlag, uint64_t quantisation, uint8_t relu, bool splitsChannels, bool toRows, uint64_t laterQuantisation,
    uint8_t laterRelu, bool laterClip, uint8_t elementwise, bool antiquantises, bool pads, bool broadcasts, bool toColumns)
{
    using AscendC::Internal::NotForwarded;
    if ASC_IS_AIC {
        if (clip | laterQuantisation | laterRelu | laterClip | elementwise | antiquantises | pads | broadcasts | toColumns) {
            NotForwarded("asc_copy_l0c2gm with clipping, or with an option after nz2nd_en");
        }
        // For NZ the stride counts elements here, and blocks in DataCopy.
        if (!toRows && dstStride * sizeof(T) % 32 != 0) NotForwarded("NZ strips that start within a block");
        const uint32_t stride = toRows ? dstStride : dstStride * sizeof(T) / 32;
        AscendC::Internal::Drain(dst, src, n, m, stride, srcStride, unitFlag, quantisation, relu, splitsChannels, toRows);
    }
}
#else
__aicore__ inline void asc_copy_gm2l1(
    __cbuf__ void* dst, const __gm__ void* src, uint16_t rows, uint16_t blocks, uint16_t srcGap, uint16_t dstGap)
{ if ASC_IS_AIC AscendC::DataCopy(C_LOCAL(uint8_t, dst), C_GLOBAL(uint8_t, src), {rows, blocks, srcGap, dstGap}); }
__aicore__ inline void asc_copy_gm2l1(__cbuf__ void* dst, const __gm__ void* src, uint32_t bytes)
{ asc_copy_gm2l1(dst, src, 1, bytes / 32, 0, 0); }
C_CALL(copy_gm2l1_nd2nz, (__cbuf__ T* dst, const __gm__ T* src, uint16_t matrices, uint16_t n, uint16_t d,
                          uint16_t srcMatrixStride, uint16_t srcRowStride, uint16_t stripStride, uint16_t rowStride,
                          uint16_t matrixStride),
       AscendC::DataCopy(C_LOCAL(T, dst), C_GLOBAL(T, src), AscendC::Nd2NzParams(
           matrices, n, d, srcMatrixStride, srcRowStride, stripStride, rowStride, matrixStride)))

#define C_LOAD(name) \
    C_CALL(name, (T* dst, __cbuf__ T* src, uint16_t start, uint8_t repeats, uint16_t srcStride, uint16_t dstGap), \
           AscendC::LoadData(C_LOCAL(T, dst), C_LOCAL(T, src), \
                             AscendC::LoadData2DParams(start, repeats, srcStride, 0, dstGap, false, 0))) \
    C_CALL(name##_trans, (T* dst, __cbuf__ T* src, uint16_t start, uint8_t repeats, uint16_t srcStride, uint16_t dstGap, \
                          bool descends, uint16_t dstFracGap), \
           AscendC::LoadDataWithTranspose(C_LOCAL(T, dst), C_LOCAL(T, src), AscendC::LoadData2dTransposeParams( \
               start, repeats, srcStride, dstGap, dstFracGap, descends)))
C_LOAD(copy_l12l0a) C_LOAD(copy_l12l0b)

__aicore__ inline void asc_set_l0c_copy_params(uint16_t matrices, uint16_t srcStride, uint16_t dstStride)
{ if ASC_IS_AIC AscendC::SetFixpipeNz2ndFlag(matrices, srcStride, dstStride); }

template <typename T, typename U>
__aicore__ void asc_copy_l0c2gm(__gm__ T* dst, __cc__ U* src, uint16_t n, uint16_t m, uint32_t dstStride,
                                uint16_t srcStride, uint8_t unitFlag, uint64_t quantisation, uint8_t relu,
                                bool splitsChannels, bool toRows)
{
    if ASC_IS_AIC {
        // The manual counts its stride in elements, and counts the same field of DataCopy in blocks.
        if (!toRows) AscendC::Internal::NotForwarded("asc_copy_l0c2gm to NZ");
        AscendC::Internal::Drain(dst, src, n, m, dstStride, srcStride, unitFlag, quantisation, relu, splitsChannels, true);
    }
}
#endif
C_SYNC(copy_gm2l1) C_SYNC(copy_l0c2gm)

#undef C_LOAD
#undef C_CALL
