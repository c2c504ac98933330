// The SDK's inner layer, which kernel_operator.h also brings in, and which operators call.
#pragma once
#include "builtins.h"

namespace AscendC {
class AscendCUtils {
public:
    __aicore__ static int32_t GetBitSize(int32_t bytes) { return bytes * 8; }
    __aicore__ static int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
    __aicore__ static int32_t GetC0Count(int32_t elementBytes) { return DEFAULT_C0_SIZE / elementBytes; }
    __aicore__ static int32_t GetDefaultBlockNum() { return DEFAULT_BLK_NUM; }
    __aicore__ static int64_t GetRsvdCnt() { return get_rsvd_cnt(); }
    __aicore__ static void SetOverflow(uint64_t overflows) { Internal::SetCtrlBit<48>(overflows == 1); }

    template <typename T> __aicore__ static void SetMaskCount() { set_mask_count(); }
    template <typename T> __aicore__ static void SetMaskNorm() { set_mask_norm(); }
    template <bool isSetMask = true> __aicore__ static void ResetMask()
    {
        if constexpr (isSetMask) AscendC::ResetMask();
    }
    template <typename T, bool isSetMask = true> __aicore__ static void SetMask(uint64_t high, uint64_t low)
    {
        if constexpr (isSetMask) set_vector_mask(high, low);
    }
    template <typename T, bool isSetMask = true> __aicore__ static void SetMask(int32_t length)
    {
        if constexpr (isSetMask) SetVectorMask<T>(length);
    }
};

__aicore__ inline int64_t GetGatherMaskRemainCount() { return get_rsvd_cnt(); }

template <typename T>
__aicore__ void TransDataTo5HDImpl(__ubuf__ T* dst[16], __ubuf__ T* src[16], const TransDataTo5HDParams& params)
{
    LocalTensor<T> to[16], from[16];
    for (int row = 0; row < 16; ++row) {
        to[row] = VEC_AT(T, dst[row]);
        from[row] = VEC_AT(T, src[row]);
    }
    TransDataTo5HD<T>(to, from, params);
}
template <typename T>
__aicore__ void TransDataTo5HDImpl(uint64_t dst[16], uint64_t src[16], const TransDataTo5HDParams& params)
{
    TransDataTo5HD<T>(dst, src, params);
}
}
