// The compiler's own vector instructions on dav-2201. Each is a call on tensors that obeys the mask register.
#pragma once
#include "../basic.h"
#include "compare.h"
#include "masks.h"
#include "rearrange.h"
#include "reduce.h"

VEC_OP(SetMaskCount) set_mask_count();
VEC_OP(SetMaskNorm) set_mask_norm();
VEC_OP(SetMaskBits) set_vector_mask(uint64_t high, uint64_t low);
ASC_OP("vector.LastKept") __aicore__ int64_t get_rsvd_cnt();

#define VEC_NO_MASK -1  // unlike MASK_PLACEHOLDER, it does not promise that the kernel has set the register
#define VEC_AT(T, pointer) AscendC::Internal::LocalAt<T>(pointer)

#if __NPU_ARCH__ == 2201
enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

namespace AscendC::Internal {
ASC_OP("language.NotModelled") __aicore__ void NotModelled(const char* what);
__aicore__ inline uint8_t RepeatStride(uint16_t blocks)
{
    if (blocks > 255) NotModelled("a repeat stride above 255");
    return blocks;
}

// As the calls of these names, but with the mask from the register. `base` is an address in UB.
template <typename T>
VEC_OP(Gather) Gather(VEC_TENSOR(T) dst, VEC_TENSOR(uint32_t) offsets, uint32_t base, int64_t repeats, uint16_t repeatStride);
template <typename T>
VEC_OP(GatherMask) GatherMask(VEC_TENSOR(T) dst, VEC_TENSOR(T) src, VEC_TENSOR(T) pattern, const GatherMaskParams& params);
template <typename T>
VEC_OP(GatherMask) GatherMask(VEC_TENSOR(T) dst, VEC_TENSOR(T) src, uint8_t pattern, const GatherMaskParams& params);
}

#define VEC_ONE_STRIDE uint8_t repeats, uint16_t dstBlk, uint16_t srcBlk, uint16_t dstRep, uint16_t srcRep
#define VEC_ONE_STRIDE_ARGUMENTS VEC_NO_MASK, repeats, AscendC::UnaryRepeatParams( \
    dstBlk, srcBlk, AscendC::Internal::RepeatStride(dstRep), AscendC::Internal::RepeatStride(srcRep))
#define VEC_TWO_STRIDES \
    uint8_t repeats, uint8_t dstBlk, uint8_t src0Blk, uint8_t src1Blk, uint8_t dstRep, uint8_t src0Rep, uint8_t src1Rep
#define VEC_TWO_STRIDES_PARAMS AscendC::BinaryRepeatParams(dstBlk, src0Blk, src1Blk, dstRep, src0Rep, src1Rep)
#define VEC_TWO_STRIDES_ARGUMENTS VEC_NO_MASK, repeats, VEC_TWO_STRIDES_PARAMS

#define VEC_BUILTIN_UNARY(name, Call) \
    template <typename T> __aicore__ void name(__ubuf__ T* dst, __ubuf__ T* src, VEC_ONE_STRIDE) \
    { AscendC::Call<T, false>(VEC_AT(T, dst), VEC_AT(T, src), VEC_ONE_STRIDE_ARGUMENTS); }
VEC_BUILTIN_UNARY(vabs, Abs) VEC_BUILTIN_UNARY(vrelu, Relu) VEC_BUILTIN_UNARY(vnot, Not) VEC_BUILTIN_UNARY(vexp, Exp)
VEC_BUILTIN_UNARY(vln, Ln) VEC_BUILTIN_UNARY(vsqrt, Sqrt) VEC_BUILTIN_UNARY(vrsqrt, Rsqrt)
VEC_BUILTIN_UNARY(vrec, Reciprocal)

#define VEC_BUILTIN_BINARY(name, Call) \
    template <typename T> __aicore__ void name(__ubuf__ T* dst, __ubuf__ T* src0, __ubuf__ T* src1, VEC_TWO_STRIDES) \
    { AscendC::Call<T, false>(VEC_AT(T, dst), VEC_AT(T, src0), VEC_AT(T, src1), VEC_TWO_STRIDES_ARGUMENTS); }
VEC_BUILTIN_BINARY(vadd, Add) VEC_BUILTIN_BINARY(vsub, Sub) VEC_BUILTIN_BINARY(vmul, Mul) VEC_BUILTIN_BINARY(vdiv, Div)
VEC_BUILTIN_BINARY(vmax, Max) VEC_BUILTIN_BINARY(vmin, Min) VEC_BUILTIN_BINARY(vand, And) VEC_BUILTIN_BINARY(vor, Or)
VEC_BUILTIN_BINARY(vaddrelu, AddRelu) VEC_BUILTIN_BINARY(vsubrelu, SubRelu) VEC_BUILTIN_BINARY(vmadd, FusedMulAdd)
VEC_BUILTIN_BINARY(vmaddrelu, MulAddRelu)
template <typename T, typename U>
__aicore__ void vmla(__ubuf__ T* dst, __ubuf__ U* src0, __ubuf__ U* src1, VEC_TWO_STRIDES)
{ AscendC::MulAddDst<T, U, false>(VEC_AT(T, dst), VEC_AT(U, src0), VEC_AT(U, src1), VEC_TWO_STRIDES_ARGUMENTS); }

#define VEC_BUILTIN_SCALAR(name, Call) \
    template <typename T> \
    __aicore__ void name(__ubuf__ T* dst, __ubuf__ T* src, AscendC::PrimT<T> value, VEC_ONE_STRIDE) \
    { AscendC::Call<T, T, false>(VEC_AT(T, dst), VEC_AT(T, src), value, VEC_ONE_STRIDE_ARGUMENTS); }
VEC_BUILTIN_SCALAR(vadds, Adds) VEC_BUILTIN_SCALAR(vmuls, Muls) VEC_BUILTIN_SCALAR(vmaxs, Maxs)
VEC_BUILTIN_SCALAR(vmins, Mins) VEC_BUILTIN_SCALAR(vlrelu, LeakyRelu) VEC_BUILTIN_SCALAR(vshl, ShiftLeft)
template <typename T>
__aicore__ void vshr(__ubuf__ T* dst, __ubuf__ T* src, AscendC::PrimT<T> bits, VEC_ONE_STRIDE, bool rounds)
{ AscendC::ShiftRight<T, false>(VEC_AT(T, dst), VEC_AT(T, src), bits, VEC_ONE_STRIDE_ARGUMENTS, rounds); }
template <typename T, typename U>
__aicore__ void vaxpy(__ubuf__ T* dst, __ubuf__ U* src, AscendC::PrimT<U> value, VEC_ONE_STRIDE)
{ AscendC::Axpy<T, U, false>(VEC_AT(T, dst), VEC_AT(U, src), value, VEC_ONE_STRIDE_ARGUMENTS); }

template <typename T> __aicore__ void vector_dup(__ubuf__ T* dst, AscendC::PrimT<T> value, VEC_ONE_STRIDE)
{ AscendC::Duplicate<T, false>(VEC_AT(T, dst), value, VEC_NO_MASK, repeats, dstBlk, AscendC::Internal::RepeatStride(dstRep)); }
template <typename T>
__aicore__ void vbrcb(__ubuf__ T* dst, __ubuf__ T* src, uint16_t dstBlk, uint16_t dstRep, uint8_t repeats)
{ AscendC::Brcb(VEC_AT(T, dst), VEC_AT(T, src), repeats, {dstBlk, dstRep}); }
template <typename T> __aicore__ void vtranspose(__ubuf__ T* dst, __ubuf__ T* src)
{ AscendC::Transpose(VEC_AT(T, dst), VEC_AT(T, src)); }

#define VEC_BUILTIN_COMPARE(suffix, MODE) \
    template <typename T> \
    __aicore__ void vcmpv_##suffix(__ubuf__ uint8_t* dst, __ubuf__ T* src0, __ubuf__ T* src1, VEC_TWO_STRIDES) \
    { \
        AscendC::Compare<T, uint8_t, false>( \
            VEC_AT(uint8_t, dst), VEC_AT(T, src0), VEC_AT(T, src1), AscendC::CMPMODE::MODE, VEC_TWO_STRIDES_ARGUMENTS); \
    } \
    template <typename T> \
    __aicore__ void vcmpvs_##suffix(__ubuf__ uint8_t* dst, __ubuf__ T* src, AscendC::PrimT<T> value, VEC_ONE_STRIDE) \
    { \
        AscendC::Compares<T, uint8_t, false>( \
            VEC_AT(uint8_t, dst), VEC_AT(T, src), value, AscendC::CMPMODE::MODE, VEC_ONE_STRIDE_ARGUMENTS); \
    } \
    template <typename T> __aicore__ void vcmp_##suffix(__ubuf__ T* src0, __ubuf__ T* src1, VEC_TWO_STRIDES) \
    { \
        if (repeats != 1) AscendC::Internal::NotModelled("vcmp with other than one repeat"); \
        AscendC::Compare<T, false>( \
            VEC_AT(T, src0), VEC_AT(T, src1), AscendC::CMPMODE::MODE, VEC_NO_MASK, VEC_TWO_STRIDES_PARAMS); \
    }
VEC_BUILTIN_COMPARE(eq, EQ) VEC_BUILTIN_COMPARE(ne, NE) VEC_BUILTIN_COMPARE(lt, LT) VEC_BUILTIN_COMPARE(le, LE)
VEC_BUILTIN_COMPARE(gt, GT) VEC_BUILTIN_COMPARE(ge, GE)

__aicore__ inline void set_cmpmask(__ubuf__ void* src) { AscendC::SetCmpMask(VEC_AT(uint8_t, src)); }
__aicore__ inline void get_cmpmask(__ubuf__ void* dst) { AscendC::GetCmpMask(VEC_AT(uint8_t, dst)); }
// In mode 1 the second source is the bits, and the comparison register holds the scalar.
template <typename T>
__aicore__ void vsel(__ubuf__ T* dst, __ubuf__ T* src0, __ubuf__ void* src1, VEC_TWO_STRIDES, uint8_t mode = 0)
{
    using AscendC::Select, AscendC::SELMODE;
    const auto params = VEC_TWO_STRIDES_PARAMS;
    if (mode == 0) {
        Select<T, SELMODE::VSEL_CMPMASK_SPR>(VEC_AT(T, dst), VEC_AT(T, src0), VEC_AT(T, src1), repeats, params);
    } else if (mode == 1) {
        Select<T, uint8_t>(VEC_AT(T, dst), VEC_AT(uint8_t, src1), VEC_AT(T, src0), repeats, params);
    } else {
        Select<T, SELMODE::VSEL_TENSOR_TENSOR_MODE>(VEC_AT(T, dst), VEC_AT(T, src0), VEC_AT(T, src1), repeats, params);
    }
}

template <typename T>
__aicore__ void vgather(__ubuf__ T* dst, __ubuf__ uint32_t* offsets, uint32_t base, uint16_t dstRep, uint8_t repeats)
{ AscendC::Internal::Gather(VEC_AT(T, dst), VEC_AT(uint32_t, offsets), base, repeats, dstRep); }
// Pattern 0 takes the bits from `bits`.
template <typename T>
__aicore__ void vreducev2(__ubuf__ T* dst, __ubuf__ T* src, __ubuf__ void* bits, uint16_t repeats, uint8_t srcBlk,
                          uint8_t pattern, uint16_t srcRep, uint8_t bitsRep)
{
    using Word = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
    const AscendC::GatherMaskParams params(srcBlk, repeats, srcRep, bitsRep);
    if (pattern == 0) {
        AscendC::Internal::GatherMask(VEC_AT(Word, dst), VEC_AT(Word, src), VEC_AT(Word, bits), params);
    } else {
        AscendC::Internal::GatherMask(VEC_AT(Word, dst), VEC_AT(Word, src), pattern, params);
    }
}

#define VEC_REDUCED __ubuf__ T* dst, __ubuf__ T* src, uint8_t repeats, uint16_t dstRep, uint16_t srcBlk, uint16_t srcRep
#define VEC_BUILTIN_REDUCE(name, Call) \
    template <typename T> __aicore__ void name(VEC_REDUCED) \
    { AscendC::Call<T, false>(VEC_AT(T, dst), VEC_AT(T, src), repeats, VEC_NO_MASK, dstRep, srcBlk, srcRep); }
VEC_BUILTIN_REDUCE(vcgadd, BlockReduceSum) VEC_BUILTIN_REDUCE(vcgmax, BlockReduceMax)
VEC_BUILTIN_REDUCE(vcgmin, BlockReduceMin) VEC_BUILTIN_REDUCE(vcpadd, PairReduceSum)
#define VEC_BUILTIN_EXTREME(name, Call) \
    template <typename T> __aicore__ void name(VEC_REDUCED, Order_t order) \
    { \
        AscendC::Call<T, false>( \
            VEC_AT(T, dst), VEC_AT(T, src), VEC_NO_MASK, repeats, dstRep, srcBlk, srcRep, AscendC::ReduceOrder(order)); \
    }
VEC_BUILTIN_EXTREME(vcmax, WholeReduceMax) VEC_BUILTIN_EXTREME(vcmin, WholeReduceMin)
template <typename T> __aicore__ void vcadd(VEC_REDUCED, bool accumulates)
{
    if (accumulates) AscendC::Internal::NotModelled("vcadd into the accumulator");
    AscendC::WholeReduceSum<T, false>(VEC_AT(T, dst), VEC_AT(T, src), VEC_NO_MASK, repeats, dstRep, srcBlk, srcRep);
}

// A letter after the two types names the rounding.
#define VEC_CONVERT(types, U, T, MODE) \
    __aicore__ inline void vconv_##types(__ubuf__ T* dst, __ubuf__ U* src, VEC_ONE_STRIDE) \
    { AscendC::Cast<T, U, false>(VEC_AT(T, dst), VEC_AT(U, src), AscendC::RoundMode::MODE, VEC_ONE_STRIDE_ARGUMENTS); }
#define VEC_CONVERT_ROUNDED(types, U, T) \
    VEC_CONVERT(types##r, U, T, CAST_RINT) VEC_CONVERT(types##f, U, T, CAST_FLOOR) \
    VEC_CONVERT(types##c, U, T, CAST_CEIL) VEC_CONVERT(types##a, U, T, CAST_ROUND) \
    VEC_CONVERT(types##z, U, T, CAST_TRUNC)
#define VEC_CONVERT_PLAIN(types, U, T) VEC_CONVERT(types, U, T, CAST_NONE)
#define VEC_CONVERT_EITHER(types, U, T) VEC_CONVERT_PLAIN(types, U, T) VEC_CONVERT_ROUNDED(types, U, T)
VEC_CONVERT_PLAIN(s82f16, int8_t, half) VEC_CONVERT_PLAIN(u82f16, uint8_t, half) VEC_CONVERT_PLAIN(f162f32, half, float)
VEC_CONVERT_PLAIN(bf162f32, bfloat16_t, float) VEC_CONVERT_PLAIN(s162f32, int16_t, float)
VEC_CONVERT_PLAIN(s322s16, int32_t, int16_t) VEC_CONVERT_PLAIN(s322s64, int32_t, int64_t)
VEC_CONVERT_PLAIN(s642s32, int64_t, int32_t) VEC_CONVERT(f322f16o, float, half, CAST_ODD)
VEC_CONVERT_EITHER(f162s8, half, int8_t) VEC_CONVERT_EITHER(f162u8, half, uint8_t)
VEC_CONVERT_EITHER(s162f16, int16_t, half) VEC_CONVERT_EITHER(s322f32, int32_t, float)
VEC_CONVERT_EITHER(f322f16, float, half)
VEC_CONVERT_ROUNDED(f162s16, half, int16_t) VEC_CONVERT_ROUNDED(f162s32, half, int32_t)
VEC_CONVERT_ROUNDED(bf162s32, bfloat16_t, int32_t) VEC_CONVERT_ROUNDED(f322bf16, float, bfloat16_t)
VEC_CONVERT_ROUNDED(f322f32, float, float) VEC_CONVERT_ROUNDED(f322s16, float, int16_t)
VEC_CONVERT_ROUNDED(f322s32, float, int32_t) VEC_CONVERT_ROUNDED(f322s64, float, int64_t)
VEC_CONVERT_ROUNDED(s642f32, int64_t, float)
#endif
