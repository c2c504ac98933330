// Vector calls on UB, for dav-2201. One with repeats obeys the mask register, and one with a count leaves it there.
#pragma once

#define C_LIST(...) __VA_ARGS__
#define C_ONE_SOURCE(...) \
    __VA_ARGS__, uint8_t repeats, uint16_t dstBlk, uint16_t srcBlk, uint16_t dstRep, uint16_t srcRep
#define C_TWO_SOURCES(...) \
    __VA_ARGS__, uint8_t repeats, uint8_t dstBlk, uint8_t src0Blk, uint8_t src1Blk, uint8_t dstRep, uint8_t src0Rep, \
    uint8_t src1Rep
#define C_PASS_ONE(...) __VA_ARGS__, repeats, dstBlk, srcBlk, dstRep, srcRep
#define C_PASS_TWO(...) __VA_ARGS__, repeats, dstBlk, src0Blk, src1Blk, dstRep, src0Rep, src1Rep

#define C_CALL(name, parameters, ...) \
    template <typename T> __aicore__ void asc_##name parameters { if ASC_IS_AIV { __VA_ARGS__; } }
#define C_COUNTED(name, operands, ...) \
    C_CALL(name, (C_LIST operands, uint32_t count), __VA_ARGS__; set_mask_norm(); set_vector_mask(0, count)) \
    C_SYNC(name)
// For an instruction that has no call on tensors with a count.
#define C_IN_COUNTER_MODE(name, operands, ...) \
    C_CALL(name, (C_LIST operands, uint32_t count), \
           set_mask_count(); set_vector_mask(0, count); asc_##name(__VA_ARGS__); set_mask_norm()) \
    C_SYNC(name)

__aicore__ inline void asc_set_mask_count() { if ASC_IS_AIV set_mask_count(); }
__aicore__ inline void asc_set_mask_norm() { if ASC_IS_AIV set_mask_norm(); }
__aicore__ inline void asc_set_vector_mask(uint64_t high, uint64_t low) { if ASC_IS_AIV set_vector_mask(high, low); }
__aicore__ inline void asc_get_cmp_mask(__ubuf__ void* dst) { if ASC_IS_AIV get_cmpmask(dst); }
__aicore__ inline void asc_set_cmp_mask(__ubuf__ void* src) { if ASC_IS_AIV set_cmpmask(src); }

#define C_UNARY(name, builtin, Call) \
    C_CALL(name, (C_ONE_SOURCE(__ubuf__ T* dst, __ubuf__ T* src)), builtin(C_PASS_ONE(dst, src))) \
    C_COUNTED(name, (__ubuf__ T* dst, __ubuf__ T* src), AscendC::Call(C_LOCAL(T, dst), C_LOCAL(T, src), count))
C_UNARY(abs, vabs, Abs) C_UNARY(relu, vrelu, Relu) C_UNARY(not, vnot, Not) C_UNARY(exp, vexp, Exp) C_UNARY(log, vln, Ln)
C_UNARY(sqrt, vsqrt, Sqrt) C_UNARY(rsqrt, vrsqrt, Rsqrt) C_UNARY(rcp, vrec, Reciprocal)

#define C_BINARY(name, builtin, Call) \
    C_CALL(name, (C_TWO_SOURCES(__ubuf__ T* dst, __ubuf__ T* src0, __ubuf__ T* src1)), \
           builtin(C_PASS_TWO(dst, src0, src1))) \
    C_COUNTED(name, (__ubuf__ T* dst, __ubuf__ T* src0, __ubuf__ T* src1), \
              AscendC::Call(C_LOCAL(T, dst), C_LOCAL(T, src0), C_LOCAL(T, src1), count))
C_BINARY(add, vadd, Add) C_BINARY(sub, vsub, Sub) C_BINARY(mul, vmul, Mul) C_BINARY(div, vdiv, Div)
C_BINARY(max, vmax, Max) C_BINARY(min, vmin, Min) C_BINARY(and, vand, And) C_BINARY(or, vor, Or)
C_BINARY(add_relu, vaddrelu, AddRelu) C_BINARY(sub_relu, vsubrelu, SubRelu) C_BINARY(fma, vmla, MulAddDst)
C_BINARY(mul_add, vmadd, FusedMulAdd) C_BINARY(mul_add_relu, vmaddrelu, MulAddRelu)

#define C_WITH_SCALAR(name, builtin, Call, number, ...) \
    C_CALL(name, (C_ONE_SOURCE(__ubuf__ T* dst, __ubuf__ T* src, AscendC::PrimT<T> value)), \
           builtin(C_PASS_ONE(dst, src, number) __VA_OPT__(,) __VA_ARGS__)) \
    C_COUNTED(name, (__ubuf__ T* dst, __ubuf__ T* src, AscendC::PrimT<T> value), \
              AscendC::Call(C_LOCAL(T, dst), C_LOCAL(T, src), number, count))
C_WITH_SCALAR(add_scalar, vadds, Adds, value) C_WITH_SCALAR(mul_scalar, vmuls, Muls, value)
C_WITH_SCALAR(max_scalar, vmaxs, Maxs, value) C_WITH_SCALAR(min_scalar, vmins, Mins, value)
C_WITH_SCALAR(leakyrelu, vlrelu, LeakyRelu, value) C_WITH_SCALAR(axpy, vaxpy, Axpy, value)
C_WITH_SCALAR(shiftleft, vshl, ShiftLeft, value) C_WITH_SCALAR(shiftright, vshr, ShiftRight, value, false)
C_WITH_SCALAR(sub_scalar, vadds, Adds, T(0 - float(value)))  // the SDK negates even an int32_t as a float

C_CALL(duplicate, (__ubuf__ T* dst, AscendC::PrimT<T> value, uint8_t repeats, uint16_t dstBlk, uint16_t dstRep),
       vector_dup(dst, value, repeats, dstBlk, 1, dstRep, 0))
C_COUNTED(duplicate, (__ubuf__ T* dst, AscendC::PrimT<T> value), AscendC::Duplicate(C_LOCAL(T, dst), value, count))
C_CALL(brcb, (__ubuf__ T* dst, __ubuf__ T* src, uint16_t dstBlk, uint16_t dstRep, uint8_t repeats),
       vbrcb(dst, src, dstBlk, dstRep, repeats))
C_CALL(transpose, (__ubuf__ T* dst, __ubuf__ T* src), vtranspose(dst, src))
C_SYNC(brcb) C_SYNC(transpose)

#define C_COMPARE(name) \
    C_CALL(name, (C_TWO_SOURCES(__ubuf__ T* src0, __ubuf__ T* src1)), vcmp_##name(C_PASS_TWO(src0, src1))) \
    C_CALL(name, (C_TWO_SOURCES(__ubuf__ uint8_t* dst, __ubuf__ T* src0, __ubuf__ T* src1)), \
           vcmpv_##name(C_PASS_TWO(dst, src0, src1))) \
    C_CALL(name##_scalar, (C_ONE_SOURCE(__ubuf__ uint8_t* dst, __ubuf__ T* src, AscendC::PrimT<T> value)), \
           vcmpvs_##name(C_PASS_ONE(dst, src, value))) \
    C_SYNC(name) C_SYNC(name##_scalar)
C_COMPARE(eq) C_COMPARE(ne) C_COMPARE(lt) C_COMPARE(le) C_COMPARE(gt) C_COMPARE(ge)
C_CALL(select, (C_TWO_SOURCES(__ubuf__ T* dst, __ubuf__ T* src0, __ubuf__ T* src1)), vsel(C_PASS_TWO(dst, src0, src1)))
C_IN_COUNTER_MODE(select, (__ubuf__ T* dst, __ubuf__ T* src0, __ubuf__ T* src1), dst, src0, src1, 1, 1, 1, 1, 8, 8, 8)

#define C_REDUCE(name, builtin, ...) \
    C_CALL(name, (__ubuf__ T* dst, __ubuf__ T* src, uint8_t repeats, uint16_t dstRep, uint16_t srcBlk, uint16_t srcRep), \
           builtin(dst, src, repeats, dstRep, srcBlk, srcRep __VA_OPT__(,) __VA_ARGS__)) \
    C_IN_COUNTER_MODE(name, (__ubuf__ T* dst, __ubuf__ T* src), dst, src, 1, 1, 1, 8)
#define C_EXTREME(name) \
    C_REDUCE(datablock_reduce_##name, vcg##name) \
    C_REDUCE(repeat_reduce_##name##_value_index, vc##name, VALUE_INDEX) \
    C_REDUCE(repeat_reduce_##name##_index_value, vc##name, INDEX_VALUE) \
    C_REDUCE(repeat_reduce_##name##_only_value, vc##name, ONLY_VALUE) \
    C_REDUCE(repeat_reduce_##name##_only_index, vc##name, ONLY_INDEX)
C_REDUCE(datablock_reduce_sum, vcgadd) C_REDUCE(repeat_reduce_sum, vcadd, false) C_REDUCE(pair_reduce_sum, vcpadd)
C_EXTREME(max) C_EXTREME(min)

// Templates, so that only those in use are compiled.
#define C_CONVERT(name, From, To, MODE) \
    template <typename T = To> __aicore__ void asc_##name(C_ONE_SOURCE(__ubuf__ To* dst, __ubuf__ From* src)) \
    { \
        using AscendC::Internal::RepeatStride; \
        if ASC_IS_AIV { \
            AscendC::Cast<T, From, false>(C_LOCAL(T, dst), C_LOCAL(From, src), AscendC::RoundMode::MODE, -1, repeats, \
                                          AscendC::UnaryRepeatParams(dstBlk, srcBlk, RepeatStride(dstRep), RepeatStride(srcRep))); \
        } \
    } \
    template <typename T = To> __aicore__ void asc_##name(__ubuf__ To* dst, __ubuf__ From* src, uint32_t count) \
    { \
        if ASC_IS_AIV { \
            AscendC::Cast(C_LOCAL(T, dst), C_LOCAL(From, src), AscendC::RoundMode::MODE, count); \
            set_mask_norm(); \
            set_vector_mask(0, count); \
        } \
    } \
    C_SYNC(name)
#define C_PLAIN(name, From, To) C_CONVERT(name, From, To, CAST_NONE)
#define C_ROUNDED(name, From, To) \
    C_CONVERT(name##_rn, From, To, CAST_RINT) C_CONVERT(name##_rna, From, To, CAST_ROUND) \
    C_CONVERT(name##_rd, From, To, CAST_FLOOR) C_CONVERT(name##_ru, From, To, CAST_CEIL) \
    C_CONVERT(name##_rz, From, To, CAST_TRUNC)
#define C_EITHER(name, From, To) C_PLAIN(name, From, To) C_ROUNDED(name, From, To)
C_PLAIN(int82half, int8_t, half) C_PLAIN(uint82half, uint8_t, half) C_PLAIN(half2float, half, float)
C_PLAIN(bfloat162float, bfloat16_t, float) C_PLAIN(int162float, int16_t, float) C_PLAIN(int322int16, int32_t, int16_t)
C_PLAIN(int322int64, int32_t, int64_t) C_PLAIN(int642int32, int64_t, int32_t)
C_EITHER(half2int8, half, int8_t) C_EITHER(half2uint8, half, uint8_t) C_EITHER(int162half, int16_t, half)
C_EITHER(int322float, int32_t, float) C_EITHER(float2half, float, half) C_CONVERT(float2half_ro, float, half, CAST_ODD)
C_ROUNDED(half2int16, half, int16_t) C_ROUNDED(half2int32, half, int32_t) C_ROUNDED(bfloat162int32, bfloat16_t, int32_t)
C_ROUNDED(float2bfloat16, float, bfloat16_t) C_ROUNDED(float2float, float, float) C_ROUNDED(float2int16, float, int16_t)
C_ROUNDED(float2int32, float, int32_t) C_ROUNDED(float2int64, float, int64_t) C_ROUNDED(int642float, int64_t, float)

#undef C_LIST
#undef C_ONE_SOURCE
#undef C_TWO_SOURCES
#undef C_PASS_ONE
#undef C_PASS_TWO
#undef C_CALL
#undef C_COUNTED
#undef C_IN_COUNTER_MODE
#undef C_UNARY
#undef C_BINARY
#undef C_WITH_SCALAR
#undef C_COMPARE
#undef C_REDUCE
#undef C_EXTREME
#undef C_CONVERT
#undef C_PLAIN
#undef C_ROUNDED
#undef C_EITHER
