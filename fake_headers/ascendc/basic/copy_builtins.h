// The compiler's own spellings of the copies, on pointers. The third parameter, a stream id, has no effect.
#pragma once

namespace AscendC::Internal {
// The mark makes a number an address in UB, 0 included, and leaves the parameter's type open to any pointer.
template <typename T> ASC_OP("tensor.At") __aicore__ LocalTensor<T> LocalAt(ASC_MARK("space:ubuf") const void* pointer);
template <typename T> ASC_OP("tensor.At") __aicore__ GlobalTensor<T> GlobalAt(const void* pointer);

#if __NPU_ARCH__ == 3510
// For the C API: between GM and rows on the chip that start closer together than their length.
template <typename T> ASC_OP("copy_overlap.In") __aicore__ void CopyOverlappingRows(
    const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t rows, uint32_t bytes, uint64_t dstStride,
    uint64_t srcStride);
template <typename T> ASC_OP("copy_overlap.Out") __aicore__ void CopyOverlappingRows(
    const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t rows, uint32_t bytes, uint64_t dstStride,
    uint64_t srcStride);
#endif
}

#define ASC_BLOCK_COPY(name, To, From)                                                                                \
    __aicore__ inline void name(                                                                                      \
        void* dst, const void* src, uint8_t, uint16_t rows, uint16_t blocks, uint16_t srcGap, uint16_t dstGap)        \
    {                                                                                                                 \
        using namespace AscendC::Internal;                                                                            \
        AscendC::DataCopy(To<uint8_t>(dst), From<uint8_t>(src), {rows, blocks, srcGap, dstGap});                      \
    }
ASC_BLOCK_COPY(copy_gm_to_ubuf, LocalAt, GlobalAt)
ASC_BLOCK_COPY(copy_ubuf_to_gm, GlobalAt, LocalAt)
ASC_BLOCK_COPY(copy_ubuf_to_ubuf, LocalAt, LocalAt)
#undef ASC_BLOCK_COPY

// The SDK's inner layer, which operators also call.
#define ASC_INNER_COPY(name, builtin)                                                                                 \
    __aicore__ inline void name(void* dst, const void* src, const DataCopyParams& how, uint8_t = 0)                   \
    {                                                                                                                 \
        builtin(dst, src, 0, how.blockCount, how.blockLen, how.srcStride, how.dstStride);                             \
    }
namespace AscendC {
ASC_INNER_COPY(DataCopyGM2UBImpl, copy_gm_to_ubuf)
ASC_INNER_COPY(DataCopyUB2GMImpl, copy_ubuf_to_gm)
ASC_INNER_COPY(DataCopyUB2UBImpl, copy_ubuf_to_ubuf)
}
#undef ASC_INNER_COPY

#define ASC_BYTE_COPIES(bits)                                                                                         \
    __aicore__ inline void copy_gm_to_ubuf_align_b##bits(                                                             \
        __ubuf__ void* dst, const __gm__ void* src, uint8_t, uint16_t rows, uint32_t bytes, uint8_t left,             \
        uint8_t right, uint32_t srcGap, uint32_t dstGap)                                                              \
    {                                                                                                                 \
        using namespace AscendC::Internal;                                                                            \
        using T = uint##bits##_t;                                                                                     \
        AscendC::DataCopyPad(LocalAt<T>(dst), GlobalAt<T>(src), {rows, bytes, srcGap, dstGap, 0}, {0, left, right, 0});\
    }                                                                                                                 \
    __aicore__ inline void copy_ubuf_to_gm_align_b##bits(                                                             \
        __gm__ void* dst, const __ubuf__ void* src, uint8_t, uint16_t rows, uint32_t bytes, uint8_t, uint8_t,         \
        uint32_t srcGap, uint32_t dstGap)                                                                             \
    {                                                                                                                 \
        using namespace AscendC::Internal;                                                                            \
        AscendC::DataCopyPad(GlobalAt<uint8_t>(dst), LocalAt<uint8_t>(src), {rows, bytes, srcGap, dstGap, 0});        \
    }
ASC_BYTE_COPIES(8)
ASC_BYTE_COPIES(16)
ASC_BYTE_COPIES(32)
#undef ASC_BYTE_COPIES

__aicore__ inline void set_mov_pad_val(uint64_t bits) { AscendC::SetPadValue(bits); }
