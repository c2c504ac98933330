// Copies into and out of L1, and fills.
#pragma once

union asc_fill_value_config {
    uint64_t config = 0;
    struct { uint64_t repeat : 15, reserved1 : 1, blk_num : 15, reserved2 : 1, dst_gap : 15, reserved3 : 17; };
};

// Whatever the type of `dst`, the value's own bits are repeated.
#define C_FILL(name, space, In, Value) \
    C_CUBE(fill_##name, (space T* dst, Value value, const asc_fill_value_config& config), \
           AscendC::Fill(AscendC::Internal::In<Value>(dst), \
                         AscendC::InitConstValueParams<Value>(config.repeat, config.blk_num, config.dst_gap, value)))
#define C_FILLS(name, space, In) \
    C_FILL(name, space, In, half) C_FILL(name, space, In, bfloat16_t) C_FILL(name, space, In, uint32_t) C_SYNC(fill_##name)
C_FILLS(l1, __cbuf__, InL1)

#if __NPU_ARCH__ == 3510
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
    DataCopy(C_L1(Copied<T>, dst), C_GLOBAL(Copied<T>, src), params);
}
}

__aicore__ inline void asc_set_gm2l1_nz_para(uint64_t config) { AscendC::Internal::nzLayout = config; }
#define C_TO_NZ(name, Params) \
    C_CUBE(name, (__cbuf__ T* dst, const __gm__ T* src, uint64_t rowBytes, uint8_t, uint16_t n, uint32_t d, \
                  uint64_t matrixBytes, bool hasSmallStrips), \
           AscendC::Internal::CopyToNz<AscendC::Params>(dst, src, rowBytes, n, d, matrixBytes, hasSmallStrips)) \
    C_SYNC(name)
C_TO_NZ(copy_gm2l1_nd2nz, Nd2NzParams) C_TO_NZ(copy_gm2l1_dn2nz, Dn2NzParams)
#undef C_TO_NZ

// The manual gives its strides no unit.
__aicore__ inline void asc_copy_gm2l1(
    __cbuf__ void* dst, const __gm__ void* src, uint32_t rows, uint32_t blocks, uint8_t padding, uint64_t, uint32_t)
{
    if ASC_IS_AIC {
        if (rows > 1 || padding != 0) AscendC::Internal::NotForwarded("asc_copy_gm2l1 of several rows, or with padding");
        AscendC::DataCopy(C_L1(uint8_t, dst), C_GLOBAL(uint8_t, src), rows * blocks * 32);
    }
}

// Lengths and strides count bytes, as the SDK's own callers have it. The manual counts the length in blocks.
C_CUBE(copy_gm2l1_align, (__cbuf__ T* dst, const __gm__ T* src, uint32_t rows, uint32_t bytes, uint8_t left,
                          uint8_t right, bool padsWithValue, uint8_t, uint64_t srcStride, uint32_t dstStride),
       using namespace AscendC::Internal;
       CopyStridedRowsIn(C_L1(Copied<T>, dst), C_GLOBAL(Copied<T>, src), rows, bytes, left, right, padsWithValue,
                         srcStride, dstStride))
C_SYNC(copy_gm2l1_align)
__aicore__ inline void asc_set_gm2l1_pad(uint32_t bits) { if ASC_IS_AIC AscendC::SetPadValue(bits); }

__aicore__ inline void asc_copy_ub2l1(
    __cbuf__ void* dst, const __ubuf__ void* src, uint16_t rows, uint16_t blocks, uint16_t srcGap, uint16_t dstGap)
{ if ASC_IS_AIV AscendC::DataCopy(C_L1(uint8_t, dst), C_LOCAL(uint8_t, src), {rows, blocks, srcGap, dstGap}); }
__aicore__ inline void asc_copy_ub2l1(__cbuf__ void* dst, const __ubuf__ void* src, uint32_t bytes)
{ asc_copy_ub2l1(dst, src, 1, bytes / 32, 0, 0); }
C_SYNC(copy_ub2l1)

__aicore__ inline void asc_copy_l12ub(__ubuf__ void* dst, const __cbuf__ void* src, bool subBlock, uint16_t rows,
                                      uint16_t blocks, uint16_t srcGap, uint16_t dstGap)
{
    if ASC_IS_AIC {
        const AscendC::DataCopyParams params(rows, blocks, srcGap, dstGap);
        if (subBlock) AscendC::DataCopyL1ToUB<uint8_t, 1>(C_LOCAL(uint8_t, dst), C_L1(uint8_t, src), params);
        else AscendC::DataCopyL1ToUB<uint8_t, 0>(C_LOCAL(uint8_t, dst), C_L1(uint8_t, src), params);
    }
}
C_SYNC(copy_l12ub)

// The table holds floats. Half must be widened on request, and bfloat16_t always is.
C_CUBE(copy_l12bt, (uint64_t dst, __cbuf__ T* src, uint16_t widens, uint16_t rows, uint16_t blocks, uint16_t srcGap,
                    uint16_t dstGap),
       using Bias = std::conditional_t<sizeof(T) == 2, float, T>;
       const bool isAsAsked = __is_same(T, bfloat16_t) || (widens != 0) == (sizeof(T) == 2);
       if (!isAsAsked) AscendC::Internal::NotForwarded("this conv_control for this type");
       AscendC::DataCopy(AscendC::Internal::LocalAt<Bias>(AscendC::TPosition::C2, dst), C_L1(T, src),
                         AscendC::DataCopyParams(rows, blocks, srcGap, dstGap)))
template <typename T> __aicore__ void asc_copy_l12bt(uint64_t dst, __cbuf__ T* src, uint32_t bytes)
{ asc_copy_l12bt(dst, src, 0, 1, bytes / 32, 0, 0); }
C_SYNC(copy_l12bt)

// Lengths count 64 bytes here, and 128 in DataCopy.
__aicore__ inline void asc_copy_l12fb(
    __fbuf__ void* dst, const __cbuf__ void* src, uint16_t rows, uint16_t length, uint16_t srcGap, uint16_t dstGap)
{
    if ASC_IS_AIC {
        if ((length | dstGap) % 2 != 0) AscendC::Internal::NotForwarded("asc_copy_l12fb with an odd length or gap");
        const AscendC::DataCopyParams params(rows, length / 2, srcGap, dstGap / 2);
        AscendC::DataCopy(AscendC::Internal::InFixpipeBuffer<uint64_t>(dst), C_L1(uint64_t, src), params);
    }
}
#else
C_FILLS(l0a, __ca__, InL0A) C_FILLS(l0b, __cb__, InL0B)

__aicore__ inline void asc_copy_gm2l1(
    __cbuf__ void* dst, const __gm__ void* src, uint16_t rows, uint16_t blocks, uint16_t srcGap, uint16_t dstGap)
{ if ASC_IS_AIC AscendC::DataCopy(C_L1(uint8_t, dst), C_GLOBAL(uint8_t, src), {rows, blocks, srcGap, dstGap}); }
__aicore__ inline void asc_copy_gm2l1(__cbuf__ void* dst, const __gm__ void* src, uint32_t bytes)
{ asc_copy_gm2l1(dst, src, 1, bytes / 32, 0, 0); }
C_CUBE(copy_gm2l1_nd2nz, (__cbuf__ T* dst, const __gm__ T* src, uint16_t matrices, uint16_t n, uint16_t d,
                          uint16_t srcMatrixStride, uint16_t srcRowStride, uint16_t stripStride, uint16_t rowStride,
                          uint16_t matrixStride),
       AscendC::DataCopy(C_L1(T, dst), C_GLOBAL(T, src), AscendC::Nd2NzParams(
           matrices, n, d, srcMatrixStride, srcRowStride, stripStride, rowStride, matrixStride)))
C_SYNC(copy_gm2l1_nd2nz)

__aicore__ inline void asc_copy_l12gm(
    __gm__ void* dst, const __cbuf__ void* src, uint16_t rows, uint16_t blocks, uint16_t srcGap, uint16_t dstGap)
{ if ASC_IS_AIC AscendC::DataCopy(C_GLOBAL(uint8_t, dst), C_L1(uint8_t, src), {rows, blocks, srcGap, dstGap}); }
C_SYNC(copy_l12gm)
#endif
C_SYNC(copy_gm2l1)

#undef C_FILLS
#undef C_FILL
