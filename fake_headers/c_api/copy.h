// Copies between GM and UB, and within UB. Rows are counted in blocks and gaps, or in bytes and strides.
#pragma once

#define C_BLOCK_COPY(name, builtin) \
    __aicore__ inline void asc_##name( \
        void* dst, const void* src, uint16_t rows, uint16_t blocks, uint16_t srcGap, uint16_t dstGap) \
    { if ASC_IS_AIV builtin(dst, src, 0, rows, blocks, srcGap, dstGap); } \
    __aicore__ inline void asc_##name(void* dst, const void* src, uint32_t bytes) \
    { asc_##name(dst, src, 1, bytes / 32, 0, 0); }
C_BLOCK_COPY(copy_ub2ub, copy_ubuf_to_ubuf)

template <typename T> __aicore__ void asc_set_copy_pad_val(T value) { if ASC_IS_AIV AscendC::SetPadValue(value); }

#if __NPU_ARCH__ == 2201
C_BLOCK_COPY(copy_gm2ub, copy_gm_to_ubuf)
C_BLOCK_COPY(copy_ub2gm, copy_ubuf_to_gm)

template <typename T>
__aicore__ void asc_copy_gm2ub_align(__ubuf__ T* dst, const __gm__ T* src, uint16_t rows, uint32_t bytes, uint8_t left,
                                     uint8_t right, uint32_t srcGap, uint32_t dstGap)
{
    if ASC_IS_AIV {
        AscendC::DataCopyPad(C_LOCAL(T, dst), C_GLOBAL(T, src), {rows, bytes, srcGap, dstGap, 0}, {false, left, right, 0});
    }
}
template <typename T>
__aicore__ void asc_copy_ub2gm_align(__gm__ T* dst, const __ubuf__ T* src, uint16_t rows, uint32_t bytes, uint8_t,
                                     uint8_t, uint32_t srcGap, uint32_t dstGap)
{
    if ASC_IS_AIV copy_ubuf_to_gm_align_b8(dst, src, 0, rows, bytes, 0, 0, srcGap, dstGap);
}
template <typename T> __aicore__ void asc_copy_gm2ub_align(__ubuf__ T* dst, const __gm__ T* src, uint32_t bytes)
{ asc_copy_gm2ub_align(dst, src, 1, bytes, 0, 0, 0, 0); }
template <typename T> __aicore__ void asc_copy_ub2gm_align(__gm__ T* dst, const __ubuf__ T* src, uint32_t bytes)
{ asc_copy_ub2gm_align(dst, src, 1, bytes, 0, 0, 0, 0); }
#else
// The use of L2 changes speed alone.
enum class asc_load_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM, NORMAL_LAST_VICTIM, NORMAL_PERSISTENT, NOTALLOC_KEEP = 4, NOTALLOC_CLEAN, NOTALLOC_DROP
};
enum class asc_store_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM, NORMAL_LAST_VICTIM, NORMAL_PERSISTENT, NOTALLOC_CLEAN = 4
};

namespace AscendC::Internal {
// As DataCopyPad, but rows are filled from the pad register or else with their own first element.
template <typename T, PaddingMode mode = PaddingMode::Normal>
ASC_OP("copy.DataCopyPadIn") __aicore__ void CopyRowsIn(
    const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
    const DataCopyPadParams& pad, bool from_register);

// The blocks between rows that start `stride` bytes apart. Lint goes on past a refusal, and must find no fault.
__aicore__ inline int64_t BlocksBetween(uint32_t bytes, uint32_t stride)
{
    if (stride % 32 != 0 || stride < bytes) NotForwarded("a copy whose rows on the chip start within a block or a margin");
    return stride < bytes ? 0 : (stride - bytes) / 32;
}

// Bytes are all that a copy knows of the packed types.
template <typename T> using Copied = std::conditional_t<sizeof(T) == 1, uint8_t, T>;

template <typename T>
__aicore__ void CopyStridedRowsIn(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t rows, uint32_t bytes,
                                  uint8_t left, uint8_t right, bool padsWithValue, uint64_t srcStride, uint32_t dstStride)
{
    const DataCopyPadParams pad(false, left, right, 0);
    const int64_t srcGap = int64_t(srcStride) - bytes;
    if (rows <= 1) {
        CopyRowsIn(dst, src, {rows, bytes, 0, 0, 0}, pad, padsWithValue);
    } else if (dstStride == bytes && bytes % 32 != 0 && left == 0 && right == 0) {
        CopyRowsIn<T, PaddingMode::Compact>(dst, src, {rows, bytes, srcGap, 0, 0}, pad, padsWithValue);
    } else if (dstStride < bytes && dstStride % 32 == 0 && left == 0 && right == 0) {
        CopyOverlappingRows(dst, src, rows, bytes, dstStride, srcStride);
    } else {
        const int64_t dstGap = BlocksBetween(bytes + (left + right) * sizeof(T), dstStride);
        CopyRowsIn(dst, src, {rows, bytes, srcGap, dstGap, 0}, pad, padsWithValue);
    }
}
}

template <typename T, typename CacheMode>
__aicore__ void asc_copy_gm2ub_align(__ubuf__ T* dst, const __gm__ T* src, uint16_t rows, uint32_t bytes, uint8_t left,
                                     uint8_t right, bool padsWithValue, CacheMode, uint64_t srcStride, uint32_t dstStride)
{
    using namespace AscendC::Internal;
    using E = Copied<T>;
    if ASC_IS_AIV {
        CopyStridedRowsIn(C_LOCAL(E, dst), C_GLOBAL(E, src), rows, bytes, left, right, padsWithValue, srcStride, dstStride);
    }
}

template <typename T, typename CacheMode>
__aicore__ void asc_copy_ub2gm_align(__gm__ T* dst, const __ubuf__ T* src, uint16_t rows, uint32_t bytes, CacheMode,
                                     uint64_t dstStride, uint32_t srcStride)
{
    using E = AscendC::Internal::Copied<T>;
    if ASC_IS_AIV {
        const int64_t dstGap = int64_t(dstStride) - bytes;
        if (rows <= 1) {
            AscendC::DataCopyPad(C_GLOBAL(E, dst), C_LOCAL(E, src), {rows, bytes, 0, 0, 0});
        } else if (srcStride == bytes && bytes % 32 != 0) {
            AscendC::DataCopyPad<E, AscendC::PaddingMode::Compact>(
                C_GLOBAL(E, dst), C_LOCAL(E, src), {rows, bytes, 0, dstGap, 0});
        } else if (srcStride < bytes && srcStride % 32 == 0 && dstGap >= 0) {
            AscendC::Internal::CopyOverlappingRows(C_GLOBAL(E, dst), C_LOCAL(E, src), rows, bytes, dstStride, srcStride);
        } else {
            const int64_t srcGap = AscendC::Internal::BlocksBetween(bytes, srcStride);
            AscendC::DataCopyPad(C_GLOBAL(E, dst), C_LOCAL(E, src), {rows, bytes, srcGap, dstGap, 0});
        }
    }
}

template <typename T> __aicore__ void asc_copy_gm2ub_align(__ubuf__ T* dst, const __gm__ T* src, uint32_t bytes)
{
    using E = AscendC::Internal::Copied<T>;
    if ASC_IS_AIV AscendC::Internal::CopyRowsIn(C_LOCAL(E, dst), C_GLOBAL(E, src), {1, bytes, 0, 0, 0}, {}, false);
}
template <typename T> __aicore__ void asc_copy_ub2gm_align(__gm__ T* dst, const __ubuf__ T* src, uint32_t bytes)
{
    using E = AscendC::Internal::Copied<T>;
    if ASC_IS_AIV AscendC::DataCopyPad(C_GLOBAL(E, dst), C_LOCAL(E, src), {1, bytes, 0, 0, 0});
}

// Here the plain copies count bytes too, in 16 bits.
__aicore__ inline void asc_copy_gm2ub(
    __ubuf__ void* dst, const __gm__ void* src, uint16_t rows, uint16_t bytes, uint16_t srcStride, uint16_t dstStride)
{
    asc_copy_gm2ub_align(
        (__ubuf__ uint8_t*)dst, (const __gm__ uint8_t*)src, rows, bytes, 0, 0, false, 0, srcStride, dstStride);
}
__aicore__ inline void asc_copy_ub2gm(
    __gm__ void* dst, const __ubuf__ void* src, uint16_t rows, uint16_t bytes, uint16_t dstStride, uint16_t srcStride)
{ asc_copy_ub2gm_align((__gm__ uint8_t*)dst, (const __ubuf__ uint8_t*)src, rows, bytes, 0, dstStride, srcStride); }
__aicore__ inline void asc_copy_gm2ub(__ubuf__ void* dst, const __gm__ void* src, uint32_t bytes)
{ asc_copy_gm2ub_align((__ubuf__ uint8_t*)dst, (const __gm__ uint8_t*)src, uint16_t(bytes)); }
__aicore__ inline void asc_copy_ub2gm(__gm__ void* dst, const __ubuf__ void* src, uint32_t bytes)
{ asc_copy_ub2gm_align((__gm__ uint8_t*)dst, (const __ubuf__ uint8_t*)src, uint16_t(bytes)); }
#endif

C_SYNC(copy_gm2ub) C_SYNC(copy_ub2gm) C_SYNC(copy_ub2ub) C_SYNC(copy_gm2ub_align) C_SYNC(copy_ub2gm_align)
#undef C_BLOCK_COPY
