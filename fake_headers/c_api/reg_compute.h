// The register types, and the instructions that stay within registers.
#pragma once

#define C_REG(T) AscendC::Reg::RegTensor<T>
#define C_VECTOR(T) using vector_##T = C_REG(T);
C_VECTOR(int8_t) C_VECTOR(int16_t) C_VECTOR(int32_t) C_VECTOR(int64_t) C_VECTOR(int4x2_t)
C_VECTOR(uint8_t) C_VECTOR(uint16_t) C_VECTOR(uint32_t) C_VECTOR(uint64_t)
C_VECTOR(half) C_VECTOR(float) C_VECTOR(bfloat16_t) C_VECTOR(hifloat8_t)
C_VECTOR(fp8_e4m3fn_t) C_VECTOR(fp8_e5m2_t) C_VECTOR(fp8_e8m0_t) C_VECTOR(fp4x2_e2m1_t) C_VECTOR(fp4x2_e1m2_t)
#undef C_VECTOR
using vector_load_unalign = vector_align;
using vector_store_unalign = vector_align;
using addr_reg = vector_address;
using iter_reg = vector_address;

// A call of registers of one type, or of two. What follows its parameters is a call in AscendC::Reg.
#define C_CALL(name, parameters, ...) \
    template <typename T> __simd_callee__ void asc_##name parameters { using namespace AscendC::Reg; __VA_ARGS__; }
#define C_MIXED_CALL(name, parameters, ...) \
    template <typename T, typename U> __simd_callee__ void asc_##name parameters \
    { using namespace AscendC::Reg; __VA_ARGS__; }
#define C_MASK_CALL(name, parameters, ...) \
    __simd_callee__ inline void asc_##name parameters { using namespace AscendC::Reg; __VA_ARGS__; }
#define C_NUMBER(T) typename C_REG(T)::ActualT

#define C_MASKS(bits) \
    __simd_callee__ inline vector_bool asc_update_mask_b##bits(uint32_t& count) \
    { return AscendC::Reg::UpdateMask<uint##bits##_t>(count); } \
    template <auto pattern> __simd_callee__ vector_bool asc_create_mask_b##bits(AscendC::Internal::Chosen<pattern>) \
    { return AscendC::Reg::CreateMask<uint##bits##_t, pattern>(); } \
    C_MASK_CALL(intlv_b##bits, (vector_bool& dst, vector_bool& dst1, vector_bool a, vector_bool b), \
                Interleave<uint##bits##_t>(dst, dst1, a, b)) \
    C_MASK_CALL(deintlv_b##bits, (vector_bool& dst, vector_bool& dst1, vector_bool a, vector_bool b), \
                DeInterleave<uint##bits##_t>(dst, dst1, a, b))
C_MASKS(8) C_MASKS(16) C_MASKS(32)
__simd_callee__ inline vector_bool asc_get_mask_spr_b16() { return AscendC::Reg::MoveMask<uint16_t>(); }
__simd_callee__ inline vector_bool asc_get_mask_spr_b32() { return AscendC::Reg::MoveMask<uint32_t>(); }

#define C_OF_MASKS(name, Call) \
    C_MASK_CALL(name, (vector_bool& dst, vector_bool a, vector_bool b, vector_bool mask), Call(dst, a, b, mask))
C_OF_MASKS(and, And) C_OF_MASKS(or, Or) C_OF_MASKS(xor, Xor) C_OF_MASKS(select, Select)
C_MASK_CALL(not, (vector_bool& dst, vector_bool a, vector_bool mask), Not(dst, a, mask))
C_MASK_CALL(copy, (vector_bool& dst, vector_bool a, vector_bool mask), Move(dst, a, mask))
C_MASK_CALL(copy, (vector_bool& dst, vector_bool a), Move(dst, a))

#define C_OF_ONE(name, ...) C_CALL(name, (C_REG(T)& dst, C_REG(T) a, vector_bool mask), __VA_ARGS__(dst, a, mask))
C_OF_ONE(abs, Abs) C_OF_ONE(neg, Neg) C_OF_ONE(not, Not) C_OF_ONE(relu, Relu) C_OF_ONE(exp, Exp) C_OF_ONE(ln, Ln)
C_OF_ONE(sqrt, Sqrt) C_OF_ONE(copy, Move) C_OF_ONE(duplicate, Duplicate)
C_OF_ONE(pair_reduce_sum, PairReduceElem)
#define C_ROUND(name, MODE) C_OF_ONE(name, Truncate<T, AscendC::RoundMode::CAST_##MODE>)
C_ROUND(ceil, CEIL) C_ROUND(floor, FLOOR) C_ROUND(rint, RINT) C_ROUND(round, ROUND) C_ROUND(trunc, TRUNC)

#define C_OF_TWO(name, Call) \
    C_CALL(name, (C_REG(T)& dst, C_REG(T) a, C_REG(T) b, vector_bool mask), Call(dst, a, b, mask))
C_OF_TWO(add, Add) C_OF_TWO(sub, Sub) C_OF_TWO(mul, Mul) C_OF_TWO(div, Div) C_OF_TWO(max, Max) C_OF_TWO(min, Min)
C_OF_TWO(xor, Xor) C_OF_TWO(select, Select) C_OF_TWO(prelu, Prelu)
C_OF_TWO(abs_sub, AbsSub) C_OF_TWO(madd, MulDstAdd)

// These take floats that their twins refuse, so they pass on the bits.
namespace AscendC::Internal {
template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 1, uint8_t, std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>>;
}
#define C_BITS(value) (C_REG(AscendC::Internal::BitsOf<T>)&)value
#define C_BITWISE(name, Call) \
    C_CALL(name, (C_REG(T)& dst, C_REG(T) a, C_REG(T) b, vector_bool mask), static_assert(sizeof(T) <= 4); \
           Call(C_BITS(dst), C_BITS(a), C_BITS(b), mask))
C_BITWISE(and, And) C_BITWISE(or, Or)
#define C_SQUEEZE(name, MODE) \
    C_CALL(name, (C_REG(T)& dst, C_REG(T) a, vector_bool mask), static_assert(sizeof(T) <= 4); \
           Squeeze<DefaultType, GatherMaskMode::MODE>(C_BITS(dst), C_BITS(a), mask))
C_SQUEEZE(squeeze, NO_STORE_REG) C_SQUEEZE(squeeze_v2, STORE_REG) C_SQUEEZE(squeeze_with_status, STORE_REG)

#define C_WITH_SCALAR(name, Call) \
    C_CALL(name, (C_REG(T)& dst, C_REG(T) a, C_NUMBER(T) scalar, vector_bool mask), Call(dst, a, scalar, mask))
C_WITH_SCALAR(add_scalar, Adds) C_WITH_SCALAR(mul_scalar, Muls) C_WITH_SCALAR(max_scalar, Maxs)
C_WITH_SCALAR(min_scalar, Mins) C_WITH_SCALAR(leakyrelu, LeakyRelu) C_WITH_SCALAR(axpy, Axpy)

#define C_SHIFT(name, Call) \
    C_MIXED_CALL(name, (C_REG(T)& dst, C_REG(T) a, C_REG(U) b, vector_bool mask), Call(dst, a, b, mask)) \
    C_CALL(name##_scalar, (C_REG(T)& dst, C_REG(T) a, int16_t bits, vector_bool mask), Call##s(dst, a, bits, mask))
C_SHIFT(shiftleft, ShiftLeft) C_SHIFT(shiftright, ShiftRight)

#define C_CARRY(name, Call) \
    C_CALL(name, (vector_bool& carry, C_REG(T)& dst, C_REG(T) a, C_REG(T) b, vector_bool mask), \
           Call(carry, dst, a, b, mask)) \
    C_CALL(name##c, (vector_bool& carry, C_REG(T)& dst, C_REG(T) a, C_REG(T) b, vector_bool c, vector_bool mask), \
           Call##C(carry, dst, a, b, c, mask))
C_CARRY(add, Add) C_CARRY(sub, Sub)
C_CALL(mull, (C_REG(T)& dst, C_REG(T)& dst1, C_REG(T) a, C_REG(T) b, vector_bool mask), Mull(dst, dst1, a, b, mask))

#define C_FUSED(suffix, PART) \
    C_MIXED_CALL(muls##suffix, (C_REG(T)& dst, C_REG(U) a, float scalar, vector_bool mask), \
                 MulsCast<T, U, float, RegLayout::PART>(dst, a, scalar, mask)) \
    C_MIXED_CALL(exp_sub##suffix, (C_REG(T)& dst, C_REG(U) a, C_REG(U) b, vector_bool mask), \
                 ExpSub<T, U, RegLayout::PART>(dst, a, b, mask))
C_FUSED(, ZERO) C_FUSED(_v2, ONE)

#define C_COMPARE(name, MODE) \
    C_CALL(name, (vector_bool& dst, C_REG(T) a, C_REG(T) b, vector_bool mask), \
           Compare<T, AscendC::CMPMODE::MODE>(dst, a, b, mask)) \
    C_CALL(name##_scalar, (vector_bool& dst, C_REG(T) a, C_NUMBER(T) scalar, vector_bool mask), \
           Compares<T, AscendC::CMPMODE::MODE>(dst, a, scalar, mask))
C_COMPARE(eq, EQ) C_COMPARE(ne, NE) C_COMPARE(lt, LT) C_COMPARE(le, LE) C_COMPARE(gt, GT) C_COMPARE(ge, GE)

#define C_OF_OTHER(name, ...) \
    C_MIXED_CALL(name, (C_REG(T)& dst, C_REG(U) a, vector_bool mask), __VA_ARGS__(dst, a, mask))
#define C_REDUCE(name, KIND) \
    C_OF_OTHER(reduce_##name, Reduce<AscendC::ReduceType::KIND>) \
    C_OF_OTHER(reduce_##name##_datablock, ReduceDataBlock<AscendC::ReduceType::KIND>)
C_REDUCE(sum, SUM) C_REDUCE(max, MAX) C_REDUCE(min, MIN)
#define C_HISTOGRAM(name, KIND) \
    C_OF_OTHER(name##_histogram_bin0, Histograms<U, T, HistogramsBinType::BIN0, HistogramsType::KIND>) \
    C_OF_OTHER(name##_histogram_bin1, Histograms<U, T, HistogramsBinType::BIN1, HistogramsType::KIND>)
C_HISTOGRAM(frequency, FREQUENCY) C_HISTOGRAM(cumulative, ACCUMULATE)

C_CALL(duplicate_scalar, (C_REG(T)& dst, C_NUMBER(T) scalar), Duplicate(dst, scalar))
C_CALL(duplicate_scalar, (C_REG(T)& dst, C_NUMBER(T) scalar, vector_bool mask), Duplicate(dst, scalar, mask))
C_CALL(arange, (C_REG(T)& dst, C_NUMBER(T) first), Arange(dst, first))
C_CALL(arange_descend, (C_REG(T)& dst, C_NUMBER(T) last), Arange<T, IndexOrder::DECREASE_ORDER>(dst, last))
C_CALL(unsqueeze, (C_REG(T)& dst, vector_bool mask), Unsqueeze(dst, mask))
C_CALL(intlv, (C_REG(T)& dst, C_REG(T)& dst1, C_REG(T) a, C_REG(T) b), Interleave(dst, dst1, a, b))
C_CALL(deintlv, (C_REG(T)& dst, C_REG(T)& dst1, C_REG(T) a, C_REG(T) b), DeInterleave(dst, dst1, a, b))
C_MIXED_CALL(gather, (C_REG(T)& dst, C_REG(T) a, C_REG(U) index), Gather(dst, a, index))
C_MASK_CALL(clear_ar_spr, (), AscendC::Reg::ClearSpr<AscendC::SpecialPurposeReg::AR>())

#define C_RESIZE(name, Call, PART) \
    C_MIXED_CALL(name, (C_REG(T)& dst, C_REG(U) a), Call<T, U, HighLowPart::PART>(dst, a)) \
    C_MASK_CALL(name, (vector_bool& dst, vector_bool a), Call<HighLowPart::PART>(dst, a))
C_RESIZE(pack, Pack, LOWEST) C_RESIZE(pack_to_low, Pack, LOWEST) C_RESIZE(unpack_lower, UnPack, LOWEST)
C_RESIZE(pack_v2, Pack, HIGHEST) C_RESIZE(pack_to_high, Pack, HIGHEST) C_RESIZE(unpack_upper, UnPack, HIGHEST)

#undef C_NUMBER
#undef C_MASKS
#undef C_OF_MASKS
#undef C_OF_ONE
#undef C_ROUND
#undef C_OF_TWO
#undef C_BITS
#undef C_BITWISE
#undef C_SQUEEZE
#undef C_WITH_SCALAR
#undef C_SHIFT
#undef C_CARRY
#undef C_FUSED
#undef C_COMPARE
#undef C_OF_OTHER
#undef C_REDUCE
#undef C_HISTOGRAM
#undef C_RESIZE
