// Calls that work lane by lane: arithmetic, logic, casts, fills and copies.
#pragma once
#include "parameters.h"

#define VEC_ONE_TYPE (typename T, bool isSetMask = true)
#define VEC_TWO_TYPES (typename T, typename U, bool isSetMask = true)
#define VEC_ONE_SOURCE(U) (VEC_TENSOR(T) dst, VEC_TENSOR(U) src0)
#define VEC_TWO_SOURCES(U) (VEC_TENSOR(T) dst, VEC_TENSOR(U) src0, VEC_TENSOR(U) src1)
#define VEC_WITH_SCALAR(U) (VEC_TENSOR(T) dst, VEC_TENSOR(U) src0, PrimT<U> src1)

#define VEC_UNARY(Name) VEC_FORMS(Name, Name, VEC_ONE_TYPE, VEC_ONE_SOURCE(T), UnaryRepeatParams)
#define VEC_BINARY(Name, op) VEC_FORMS(Name, op, VEC_ONE_TYPE, VEC_TWO_SOURCES(T), BinaryRepeatParams)
#define VEC_MIXED(Name) VEC_FORMS(Name, Name, VEC_TWO_TYPES, VEC_TWO_SOURCES(U), BinaryRepeatParams)

// With a choice of algorithm.
#define VEC_ALGORITHM(Name, NAME) const Name##Config& config = DEFAULT_##NAME##_CONFIG, Name##Algo algo = config.algo
#define VEC_CONFIGURED(Name, NAME, OPERANDS, Params) \
    VEC_COUNTED(Name, Name, (typename T, VEC_ALGORITHM(Name, NAME)), OPERANDS) \
    VEC_EACH_MASK(VEC_MASKED, Name, Name, (typename T, bool isSetMask = true, VEC_ALGORITHM(Name, NAME)), OPERANDS, \
                  (const Params& params))

// With a scalar. On dav-3510 it may come first, or be the first element of a tensor.
#define VEC_SCALAR_POSITION const BinaryConfig& config = DEFAULT_BINARY_CONFIG
#define VEC_SCALAR_HEAD(...) \
    (typename Unused = BinaryDefaultType, bool isSetMask = true, VEC_SCALAR_POSITION, typename T __VA_ARGS__)
#define VEC_SCALAR_LAST(Name, op) \
    VEC_FORMS(Name, op, VEC_SCALAR_HEAD(), VEC_WITH_SCALAR(T), UnaryRepeatParams) \
    VEC_FORMS(Name, op, (typename T, typename Scalar, bool isSetMask = true), VEC_WITH_SCALAR(T), UnaryRepeatParams)
#if __NPU_ARCH__ == 3510
#define VEC_SCALAR(Name, op) \
    VEC_SCALAR_LAST(Name, op) \
    VEC_FORMS(Name, op, VEC_SCALAR_HEAD(), (VEC_TENSOR(T) dst, PrimT<T> src0, VEC_TENSOR(T) src1), UnaryRepeatParams) \
    VEC_FORMS(Name, op, VEC_SCALAR_HEAD(, int scalarIndex = config.scalarTensorIndex), VEC_TWO_SOURCES(T), \
              UnaryRepeatParams)
#else
#define VEC_SCALAR VEC_SCALAR_LAST
#endif

namespace AscendC {
VEC_UNARY(Abs)
VEC_UNARY(Relu)
VEC_UNARY(Not)
VEC_CONFIGURED(Exp, EXP, VEC_ONE_SOURCE(T), UnaryRepeatParams)
VEC_CONFIGURED(Ln, LN, VEC_ONE_SOURCE(T), UnaryRepeatParams)
VEC_CONFIGURED(Sqrt, SQRT, VEC_ONE_SOURCE(T), UnaryRepeatParams)
VEC_CONFIGURED(Rsqrt, RSQRT, VEC_ONE_SOURCE(T), UnaryRepeatParams)
VEC_CONFIGURED(Reciprocal, RECIPROCAL, VEC_ONE_SOURCE(T), UnaryRepeatParams)
VEC_CONFIGURED(Div, DIV, VEC_TWO_SOURCES(T), BinaryRepeatParams)

VEC_BINARY(Add, Add)
VEC_BINARY(Sub, Sub)
VEC_BINARY(Mul, Mul)
VEC_BINARY(Max, Max)
VEC_BINARY(Min, Min)
VEC_BINARY(And, And)
VEC_BINARY(Or, Or)
VEC_BINARY(AddRelu, AddRelu)
VEC_BINARY(SubRelu, SubRelu)
VEC_BINARY(FusedMulAdd, FusedMulAdd)
VEC_BINARY(MulAddRelu, MulAddRelu)
VEC_BINARY(FusedMulAddRelu, MulAddRelu)
VEC_MIXED(MulAddDst)
VEC_MIXED(MulCast)
VEC_MIXED(AddReluCast)
VEC_MIXED(SubReluCast)
VEC_MIXED(AddDeqRelu)
VEC_EACH_MASK(VEC_MASKED, AddDeqRelu, AddDeqRelu, (bool isSetMask, typename T, typename U), VEC_TWO_SOURCES(U),
              (const BinaryRepeatParams& params))

VEC_SCALAR(Adds, Add)
VEC_SCALAR(Muls, Mul)
VEC_SCALAR(Maxs, Max)
VEC_SCALAR(Mins, Min)
VEC_SCALAR_LAST(LeakyRelu, Prelu)
VEC_SCALAR_LAST(ShiftLeft, ShiftLeft)
VEC_SCALAR_LAST(ShiftRight, ShiftRight)
VEC_EACH_MASK(VEC_MASKED, ShiftRight, ShiftRight, VEC_ONE_TYPE, VEC_WITH_SCALAR(T),
              (const UnaryRepeatParams& params, bool rounds))
VEC_EACH_MASK(VEC_MASKED, ShiftRight, ShiftRight, (typename T, typename Scalar, bool isSetMask = true),
              VEC_WITH_SCALAR(T), (const UnaryRepeatParams& params, bool rounds))
VEC_FORMS(Axpy, Axpy, VEC_TWO_TYPES, VEC_WITH_SCALAR(U), UnaryRepeatParams)

VEC_FORMS(Cast, Cast, VEC_TWO_TYPES, (VEC_TENSOR(T) dst, VEC_TENSOR(U) src0, RoundMode rounding), UnaryRepeatParams)

#define VEC_DEQUANTISE(Name) \
    VEC_COUNTED(Name, CastDequant, (typename T, typename U, bool isVecDeq = true, bool halfBlock = true), \
                VEC_ONE_SOURCE(U)) \
    VEC_EACH_MASK(VEC_MASKED, Name, CastDequant, \
                  (typename T, typename U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true), \
                  VEC_ONE_SOURCE(U), (const UnaryRepeatParams& params))
VEC_OP(SetDeqScale) SetDeqScale(half scale);
VEC_OP(SetDeqScale) SetDeqScale(float scale, int16_t offset, bool isSigned);
template <typename T> VEC_OP(SetDeqTable) SetDeqScale(VEC_TENSOR(T) dst, const VdeqInfo& table);
VEC_DEQUANTISE(CastDequant)
VEC_DEQUANTISE(CastDeq)

#define VEC_DESTINATION_STRIDES (uint16_t blockStride, uint8_t repeatStride)
VEC_COUNTED(Duplicate, Duplicate, (typename T), (VEC_TENSOR(T) dst, PrimT<T> src0))
VEC_EACH_MASK(VEC_MASKED, Duplicate, Duplicate, VEC_ONE_TYPE, (VEC_TENSOR(T) dst, PrimT<T> src0),
              VEC_DESTINATION_STRIDES)
VEC_COUNTED(CreateVecIndex, CreateVecIndex, (typename T), (VEC_TENSOR(T) dst, PrimT<T> first))
VEC_EACH_MASK(VEC_MASKED, CreateVecIndex, CreateVecIndex, (typename T), (VEC_TENSOR(T) dst, PrimT<T> first),
              VEC_DESTINATION_STRIDES)
VEC_EACH_MASK(VEC_MASKED, Copy, Copy, VEC_ONE_TYPE, VEC_ONE_SOURCE(T), (const CopyRepeatParams& params))

#if __NPU_ARCH__ == 3510
VEC_SCALAR(Subs, Sub)
VEC_SCALAR(Divs, Div)
VEC_SCALAR(Ands, And)
VEC_SCALAR(Ors, Or)
VEC_COUNTED(Neg, Neg, (typename T), VEC_ONE_SOURCE(T))
VEC_COUNTED(Abs, Abs, (typename T, typename U), VEC_ONE_SOURCE(Complex<U>))
VEC_COUNTED(Prelu, Prelu, (typename T), VEC_TWO_SOURCES(T))
VEC_COUNTED(AbsSub, AbsSub, (typename T), VEC_TWO_SOURCES(T))
VEC_COUNTED(FusedAbsSub, AbsSub, (typename T), VEC_TWO_SOURCES(T))
VEC_COUNTED(ExpSub, ExpSub, (typename T, typename U), VEC_TWO_SOURCES(U))
VEC_COUNTED(FusedExpSub, ExpSub, (typename T, typename U), VEC_TWO_SOURCES(U))
VEC_COUNTED(ShiftLeft, ShiftLeft, (typename T, typename U),
            (VEC_TENSOR(T) dst, VEC_TENSOR(T) src0, VEC_TENSOR(U) src1))
VEC_COUNTED(ShiftRight, ShiftRight, (typename T, typename U),
            (VEC_TENSOR(T) dst, VEC_TENSOR(T) src0, VEC_TENSOR(U) src1))
VEC_COUNTED(Mull, Mull, (typename T),
            (VEC_TENSOR(T) dst0, VEC_TENSOR(T) dst1, VEC_TENSOR(T) src0, VEC_TENSOR(T) src1))
VEC_COUNTED(Truncate, Truncate, (typename T, RoundMode rounding), VEC_ONE_SOURCE(T))
VEC_COUNTED(Duplicate, Duplicate, (typename T, int scalarIndex = 0), VEC_ONE_SOURCE(T))
VEC_COUNTED(Copy, Copy, VEC_ONE_TYPE, VEC_ONE_SOURCE(T))

#define VEC_MULS_CAST_HEAD(...) \
    (typename Unused0 = BinaryDefaultType, typename Unused1 = BinaryDefaultType, VEC_SCALAR_POSITION, typename T, \
     typename U __VA_ARGS__)
#define VEC_MULS_CAST(Name) \
    VEC_COUNTED(Name, MulsCast, VEC_MULS_CAST_HEAD(), VEC_WITH_SCALAR(U)) \
    VEC_COUNTED(Name, MulsCast, VEC_MULS_CAST_HEAD(), (VEC_TENSOR(T) dst, PrimT<U> src0, VEC_TENSOR(U) src1)) \
    VEC_COUNTED(Name, MulsCast, VEC_MULS_CAST_HEAD(, int scalarIndex = config.scalarTensorIndex), VEC_TWO_SOURCES(U))
VEC_MULS_CAST(MulsCast)
VEC_MULS_CAST(FusedMulsCast)
#endif
}
