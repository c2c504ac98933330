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

    template <typename T> __aicore__ static __ubuf__ T* GetTemporaryBufferAddr(int32_t address, int32_t)
    {
        return reinterpret_cast<__ubuf__ T*>(static_cast<uint64_t>(address));
    }
    template <typename T> __aicore__ static void FreeTemporaryBuffer(__ubuf__ T*) {}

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

// Each has the three forms of the call without `Impl`, on pointers.
#define VEC_INNER_MASKED(Mask, Name, OPERANDS, NAMES, Params) \
    template <typename T, bool isSetMask = true> \
    __aicore__ void Name##Impl(VEC_UNWRAP OPERANDS, Mask mask, uint8_t repeats, const Params& params) \
    { Name<T, isSetMask>(VEC_UNWRAP NAMES, mask, repeats, params); }
#define VEC_INNER(Name, OPERANDS, NAMES, Params) \
    template <typename T> __aicore__ void Name##Impl(VEC_UNWRAP OPERANDS, const int32_t& count) \
    { Name<T>(VEC_UNWRAP NAMES, count); } \
    VEC_INNER_MASKED(uint64_t, Name, OPERANDS, NAMES, Params) \
    VEC_INNER_MASKED(const uint64_t*, Name, OPERANDS, NAMES, Params)
#define VEC_INNER_UNARY(Name) \
    VEC_INNER(Name, (__ubuf__ T* dst, __ubuf__ T* src), (VEC_AT(T, dst), VEC_AT(T, src)), UnaryRepeatParams)
#define VEC_INNER_SCALAR(Name) \
    VEC_INNER(Name, (__ubuf__ T* dst, __ubuf__ T* src, const T& value), (VEC_AT(T, dst), VEC_AT(T, src), value), \
              UnaryRepeatParams)
#define VEC_INNER_BINARY(Name) \
    VEC_INNER(Name, (__ubuf__ T* dst, __ubuf__ T* src0, __ubuf__ T* src1), \
              (VEC_AT(T, dst), VEC_AT(T, src0), VEC_AT(T, src1)), BinaryRepeatParams)
VEC_INNER_UNARY(Abs) VEC_INNER_UNARY(Relu) VEC_INNER_UNARY(Not) VEC_INNER_UNARY(Exp) VEC_INNER_UNARY(Ln)
VEC_INNER_UNARY(Sqrt) VEC_INNER_UNARY(Rsqrt) VEC_INNER_UNARY(Reciprocal)
VEC_INNER_SCALAR(Adds) VEC_INNER_SCALAR(Muls) VEC_INNER_SCALAR(Maxs) VEC_INNER_SCALAR(Mins) VEC_INNER_SCALAR(LeakyRelu)
VEC_INNER_BINARY(Add) VEC_INNER_BINARY(Sub) VEC_INNER_BINARY(Mul) VEC_INNER_BINARY(Div)
VEC_INNER_BINARY(Max) VEC_INNER_BINARY(Min) VEC_INNER_BINARY(And) VEC_INNER_BINARY(Or)

template <typename T> __aicore__ void DuplicateImpl(__ubuf__ T* dst, const T& value, const int32_t& count)
{
    Duplicate(VEC_AT(T, dst), value, count);
}
template <typename T, typename U>
__aicore__ void CastImpl(__ubuf__ T* dst, __ubuf__ U* src, const RoundMode& rounding, uint32_t count)
{
    Cast(VEC_AT(T, dst), VEC_AT(U, src), rounding, count);
}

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
