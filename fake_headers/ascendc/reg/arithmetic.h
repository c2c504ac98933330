// Instructions that work lane by lane.
#pragma once

namespace AscendC::Reg {
namespace detail {
// Exp and its like take a MaskMergeMode, or a pointer to a struct that also chooses an algorithm.
constexpr MaskMergeMode MergeModeOf(MaskMergeMode mode) { return mode; }
template <typename Mode> constexpr MaskMergeMode MergeModeOf(const Mode* mode) { return mode->mrgMode; }

constexpr bool KeepsSubnormals(MaskMergeMode) { return false; }
template <typename Mode> constexpr bool KeepsSubnormals(const Mode* mode)
{
    return mode->algo == decltype(mode->algo)::PRECISION_1ULP_FTZ_FALSE;
}
constexpr bool KeepsSubnormals(const DivSpecificMode* mode)
{
    return mode->algo == DivAlgo::PRECISION_0ULP_FTZ_FALSE || mode->algo == DivAlgo::PRECISION_1ULP_FTZ_FALSE;
}
constexpr bool KeepsSubnormals(const SqrtSpecificMode* mode)
{
    bool flushes = mode->algo == SqrtAlgo::INTRINSIC || mode->algo == SqrtAlgo::PRECISION_1ULP_FTZ_TRUE;
    return mode->precisionMode || !flushes;
}
}

#define REG_PRECISION_TEMPLATE \
    template <REG_ANY(T), auto how = MaskMergeMode::ZEROING, typename U, \
              MaskMergeMode mode = detail::MergeModeOf(how), bool subnormals = detail::KeepsSubnormals(how)>
#define REG_UNARY(Name) \
    template <REG_ANY(T), REG_MODE, typename U> REG_OP(#Name " -> dst") void Name(U& dst, U& a, MaskReg& mask);
#define REG_FUNCTION(op, Name) REG_PRECISION_TEMPLATE REG_OP(#op " -> dst") void Name(U& dst, U& a, MaskReg& mask);
#define REG_BINARY_AS(op, Name) \
    template <REG_ANY(T), REG_MODE, typename U> REG_OP(#op " -> dst") void Name(U& dst, U& a, U& b, MaskReg& mask);
#define REG_BINARY(Name) REG_BINARY_AS(Name, Name)
#define REG_SCALAR(Name) \
    template <REG_ANY(T), typename S, REG_MODE, typename U> \
    REG_OP(#Name " -> dst") void Name(U& dst, U& a, S scalar, MaskReg& mask);
#define REG_SHIFT(Name) \
    template <REG_ANY(T), REG_ANY(T1), REG_MODE, typename U, typename V> \
    REG_OP(#Name " -> dst") void Name(U& dst, U& a, V& b, MaskReg& mask);
#define REG_CARRY_OUT(op, Name) \
    template <REG_ANY(T), typename U> \
    REG_OP(#op " -> dst, carry") void Name(MaskReg& carry, U& dst, U& a, U& b, MaskReg& mask);
#define REG_CARRY_THROUGH(op, Name) \
    template <REG_ANY(T), typename U> \
    REG_OP(#op " -> dst, carry") void Name(MaskReg& carry, U& dst, U& a, U& b, MaskReg& c, MaskReg& mask);

REG_UNARY(Abs) REG_UNARY(Relu) REG_UNARY(Neg) REG_UNARY(Not)
template <REG_ANY(T), REG_ANY(T1), REG_MODE, typename U, typename V>
REG_OP("Abs -> dst") void Abs(U& dst, V& a, MaskReg& mask);

REG_FUNCTION(Exp, Exp) REG_FUNCTION(Sqrt, Sqrt) REG_FUNCTION(Ln, Ln) REG_FUNCTION(Ln, Log)
REG_FUNCTION(Log2, Log2) REG_FUNCTION(Log10, Log10)
REG_PRECISION_TEMPLATE REG_OP("Div -> dst") void Div(U& dst, U& a, U& b, MaskReg& mask);

REG_BINARY(Add) REG_BINARY(Sub) REG_BINARY(Mul) REG_BINARY(Max) REG_BINARY(Min)
REG_BINARY(And) REG_BINARY(Or) REG_BINARY(Xor) REG_BINARY(Prelu)
REG_BINARY(MulAddDst) REG_BINARY_AS(MulAddDst, Mula)
REG_BINARY(MulDstAdd) REG_BINARY_AS(MulDstAdd, FusedMulDstAdd)
REG_BINARY(AbsSub) REG_BINARY_AS(AbsSub, FusedAbsSub)
REG_SHIFT(ShiftLeft) REG_SHIFT(ShiftRight)

REG_SCALAR(Adds) REG_SCALAR(Muls) REG_SCALAR(Maxs) REG_SCALAR(Mins)
REG_SCALAR(ShiftLefts) REG_SCALAR(ShiftRights) REG_SCALAR(LeakyRelu) REG_SCALAR(Axpy)

REG_CARRY_OUT(AddC, Add) REG_CARRY_OUT(AddC, AddCarryOut)
REG_CARRY_OUT(SubC, Sub) REG_CARRY_OUT(SubC, SubCarryOut)
REG_CARRY_THROUGH(AddC, AddC) REG_CARRY_THROUGH(AddC, AddCarryOuts)
REG_CARRY_THROUGH(SubC, SubC) REG_CARRY_THROUGH(SubC, SubCarryOuts)
template <REG_ANY(T), typename U> REG_OP("Mull -> dst, dst1") void Mull(U& dst, U& dst1, U& a, U& b, MaskReg& mask);

#define REG_FUSED_CASTS(Prefix) \
    template <REG_ANY(T0), REG_ANY(T1), typename S, RegLayout layout = RegLayout::ZERO, typename U, typename V> \
    REG_OP("MulsCast -> dst") void Prefix##MulsCast(U& dst, V& a, S scalar, MaskReg& mask); \
    template <REG_ANY(T), REG_ANY(T1), RegLayout layout = RegLayout::ZERO, REG_MODE, typename U, typename V> \
    REG_OP("ExpSub -> dst") void Prefix##ExpSub(U& dst, V& a, V& b, MaskReg& mask);
REG_FUSED_CASTS()
REG_FUSED_CASTS(Fused)

// The last four template parameters repeat the trait in a form that libclang can read.
template <REG_ANY(T), REG_ANY(T1), const CastTrait& trait = castTrait, typename U, typename V,
          RegLayout layout = trait.layoutMode, SatMode saturation = trait.satMode, MaskMergeMode mode = trait.mrgMode,
          RoundMode rounding = trait.roundMode>
REG_OP("Cast -> dst") void Cast(U& dst, V& a, MaskReg& mask);
template <REG_ANY(T), RoundMode rounding = RoundMode::CAST_NONE, REG_MODE, typename U>
REG_OP("Truncate -> dst") void Truncate(U& dst, U& a, MaskReg& mask);

#define REG_COMPARE_SCALAR(Name) \
    template <REG_ANY(T), CMPMODE relation = CMPMODE::EQ, typename U, typename S> \
    REG_OP("Compares -> dst") void Name(MaskReg& dst, U& a, S scalar, MaskReg& mask);
REG_COMPARE_SCALAR(Compares) REG_COMPARE_SCALAR(CompareScalar)
template <REG_ANY(T), CMPMODE relation = CMPMODE::EQ, typename U>
REG_OP("Compare -> dst") void Compare(MaskReg& dst, U& a, U& b, MaskReg& mask);
template <REG_ANY(T), typename U> REG_OP("Select -> dst") void Select(U& dst, U& a, U& b, MaskReg& mask);

#undef REG_PRECISION_TEMPLATE
#undef REG_UNARY
#undef REG_FUNCTION
#undef REG_BINARY_AS
#undef REG_BINARY
#undef REG_SCALAR
#undef REG_SHIFT
#undef REG_CARRY_OUT
#undef REG_CARRY_THROUGH
#undef REG_FUSED_CASTS
#undef REG_COMPARE_SCALAR
}
