// Lets a call be a function pointer or a template argument, with whatever signature the SDK gives it.
//
// Our own declarations take wider numbers than the SDK's, so that a value which would not fit is reported. These take
// their parameters from the pointer's type. No call can choose one, since only a pointer's type can give `Void`.
#pragma once

#define ASC_ADAPTER(Name, TYPES, NAMES) \
    template <VEC_UNWRAP TYPES auto... choices, typename Void, typename... Parameters> \
    ASC_MARK("adapter") __aicore__ Void Name(Parameters... arguments) \
    { \
        Name<VEC_UNWRAP NAMES choices...>(arguments...); \
    }
#define ASC_ANY(Name) \
    ASC_ADAPTER(Name, (), ()) ASC_ADAPTER(Name, (typename T, ), (T, )) \
    ASC_ADAPTER(Name, (typename T, typename U, ), (T, U, ))

namespace AscendC {
ASC_ANY(Abs) ASC_ANY(Acos) ASC_ANY(Acosh) ASC_ANY(Add) ASC_ANY(AddDeqRelu) ASC_ANY(AddRelu) ASC_ANY(AddReluCast)
ASC_ANY(Adds) ASC_ANY(And) ASC_ANY(Arange) ASC_ANY(ArithProgression) ASC_ANY(AscendDequant) ASC_ANY(AscendQuant)
ASC_ANY(Asin) ASC_ANY(Asinh) ASC_ANY(Atan) ASC_ANY(Atanh) ASC_ANY(Axpy) ASC_ANY(BilinearInterpolation)
ASC_ANY(BlockReduceMax) ASC_ANY(BlockReduceMin) ASC_ANY(BlockReduceSum) ASC_ANY(Brcb) ASC_ANY(BroadCast)
ASC_ANY(Broadcast) ASC_ANY(CastDeq) ASC_ANY(CastDequant) ASC_ANY(ClampMax) ASC_ANY(ClampMin) ASC_ANY(Compare)
ASC_ANY(CompareScalar) ASC_ANY(Compares) ASC_ANY(Concat) ASC_ANY(Copy) ASC_ANY(Cos) ASC_ANY(Cosh)
ASC_ANY(CreateVecIndex) ASC_ANY(CumSum) ASC_ANY(DataCopy) ASC_ANY(DataCopyPad) ASC_ANY(Digamma) ASC_ANY(Div)
ASC_ANY(DropOut) ASC_ANY(Duplicate) ASC_ANY(Erf) ASC_ANY(Erfc) ASC_ANY(Exp) ASC_ANY(Extract) ASC_ANY(FasterGelu)
ASC_ANY(FasterGeluV2) ASC_ANY(Floor) ASC_ANY(Fmod) ASC_ANY(Frac) ASC_ANY(FusedMulAdd) ASC_ANY(FusedMulAddRelu)
ASC_ANY(Gather) ASC_ANY(GatherMask) ASC_ANY(Gatherb) ASC_ANY(GeGLU) ASC_ANY(Gelu) ASC_ANY(GetCmpMask) ASC_ANY(LeakyRelu)
ASC_ANY(Lgamma) ASC_ANY(Ln) ASC_ANY(Log) ASC_ANY(Log10) ASC_ANY(Log2) ASC_ANY(Max) ASC_ANY(Maxs) ASC_ANY(Mean)
ASC_ANY(Min) ASC_ANY(Mins) ASC_ANY(MrgSort) ASC_ANY(Mul) ASC_ANY(MulAddDst) ASC_ANY(MulAddRelu) ASC_ANY(MulCast)
ASC_ANY(Muls) ASC_ANY(Not) ASC_ANY(Or) ASC_ANY(PairReduceSum) ASC_ANY(Power) ASC_ANY(ReGlu) ASC_ANY(Reciprocal)
ASC_ANY(ReduceAll) ASC_ANY(ReduceAny) ASC_ANY(ReduceDataBlock) ASC_ANY(ReduceMax) ASC_ANY(ReduceMean) ASC_ANY(ReduceMin)
ASC_ANY(ReducePairElem) ASC_ANY(ReduceProd) ASC_ANY(ReduceRepeat) ASC_ANY(ReduceSum) ASC_ANY(Relu)
ASC_ANY(RepeatReduceSum) ASC_ANY(Round) ASC_ANY(Rsqrt) ASC_ANY(Scatter) ASC_ANY(Select) ASC_ANY(SelectWithBytesMask)
ASC_ANY(SetCmpMask) ASC_ANY(ShiftLeft) ASC_ANY(ShiftRight) ASC_ANY(Sigmoid) ASC_ANY(Sign) ASC_ANY(Silu)
ASC_ANY(SimpleSoftMax) ASC_ANY(Sin) ASC_ANY(Sinh) ASC_ANY(SoftMax) ASC_ANY(SoftmaxFlashV2) ASC_ANY(SoftmaxGrad)
ASC_ANY(SoftmaxGradFront) ASC_ANY(Sort) ASC_ANY(Sort32) ASC_ANY(Sqrt) ASC_ANY(Sub) ASC_ANY(SubRelu) ASC_ANY(SubReluCast)
ASC_ANY(Sum) ASC_ANY(SwiGLU) ASC_ANY(Swish) ASC_ANY(Tan) ASC_ANY(Tanh) ASC_ANY(TransDataTo5HD) ASC_ANY(Transpose)
ASC_ANY(Trunc) ASC_ANY(WholeReduceMax) ASC_ANY(WholeReduceMin) ASC_ANY(WholeReduceSum) ASC_ANY(Xor)
#if __NPU_ARCH__ == 3510
ASC_ANY(AbsSub) ASC_ANY(Ands) ASC_ANY(BitwiseAnd) ASC_ANY(BitwiseNot) ASC_ANY(BitwiseOr) ASC_ANY(BitwiseXor)
ASC_ANY(Clamp) ASC_ANY(DeInterleave) ASC_ANY(Divs) ASC_ANY(ExpSub) ASC_ANY(Fma) ASC_ANY(FusedAbsSub)
ASC_ANY(FusedExpSub) ASC_ANY(FusedMulsCast) ASC_ANY(Hypot) ASC_ANY(Interleave) ASC_ANY(IsFinite) ASC_ANY(IsInf)
ASC_ANY(IsNan) ASC_ANY(LogicalAnd) ASC_ANY(LogicalNot) ASC_ANY(LogicalOr) ASC_ANY(LogicalXor) ASC_ANY(Mull)
ASC_ANY(MulsCast) ASC_ANY(Neg) ASC_ANY(Ors) ASC_ANY(PhiloxRandom) ASC_ANY(Prelu) ASC_ANY(Rint) ASC_ANY(Subs)
ASC_ANY(Truncate) ASC_ANY(Where)
#endif
}

#undef ASC_ADAPTER
#undef ASC_ANY
