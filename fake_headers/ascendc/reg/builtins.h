// The compiler's own register types and instructions, which kernels mix with Reg calls.
#pragma once

#define REG_VECTOR(suffix, T) using vector_##suffix = AscendC::Reg::RegTensor<T>;
REG_VECTOR(s8, int8_t) REG_VECTOR(s16, int16_t) REG_VECTOR(s32, int32_t) REG_VECTOR(s64, int64_t)
REG_VECTOR(u8, uint8_t) REG_VECTOR(u16, uint16_t) REG_VECTOR(u32, uint32_t) REG_VECTOR(u64, uint64_t)
REG_VECTOR(f16, half) REG_VECTOR(bf16, bfloat16_t) REG_VECTOR(f32, float)
#undef REG_VECTOR
using vector_bool = AscendC::Reg::MaskReg;
using vector_align = AscendC::Reg::UnalignReg;
using vector_address = AscendC::Reg::AddrReg;

// A mode is an object whose type says which it is.
namespace AscendC::Internal {
template <auto choice> struct Chosen {};
struct PostUpdate {};
}
constexpr AscendC::Internal::PostUpdate POST_UPDATE;
constexpr AscendC::Internal::Chosen<AscendC::Reg::MaskMergeMode::ZEROING> MODE_ZEROING;
constexpr AscendC::Internal::Chosen<AscendC::Reg::MaskMergeMode::MERGING> MODE_MERGING;
#define REG_PATTERN(name) constexpr AscendC::Internal::Chosen<AscendC::Reg::MaskPattern::name> PAT_##name;
REG_PATTERN(ALL) REG_PATTERN(ALLF) REG_PATTERN(H) REG_PATTERN(Q) REG_PATTERN(M3) REG_PATTERN(M4)
REG_PATTERN(VL1) REG_PATTERN(VL2) REG_PATTERN(VL3) REG_PATTERN(VL4) REG_PATTERN(VL8) REG_PATTERN(VL16)
REG_PATTERN(VL32) REG_PATTERN(VL64) REG_PATTERN(VL128)
#undef REG_PATTERN

#define REG_MASKS(bits) \
    __simd_callee__ inline vector_bool plt_b##bits(uint32_t& count, AscendC::Internal::PostUpdate) \
    { return AscendC::Reg::UpdateMask<uint##bits##_t>(count); } \
    template <auto pattern> __simd_callee__ vector_bool pset_b##bits(AscendC::Internal::Chosen<pattern>) \
    { return AscendC::Reg::CreateMask<uint##bits##_t, pattern>(); }
REG_MASKS(8) REG_MASKS(16) REG_MASKS(32)
#undef REG_MASKS

#define REG_MASKED vector_bool mask, AscendC::Internal::Chosen<mode>
#define REG_OF_ONE(name, Call) \
    template <typename U, auto mode> __simd_callee__ void name(U& dst, U a, REG_MASKED) \
    { AscendC::Reg::Call<typename U::ActualT, mode>(dst, a, mask); }
#define REG_OF_TWO(name, Call) \
    template <typename U, auto mode> __simd_callee__ void name(U& dst, U a, U b, REG_MASKED) \
    { AscendC::Reg::Call<typename U::ActualT, mode>(dst, a, b, mask); }
#define REG_WITH_SCALAR(name, Call) \
    template <typename U, auto mode> __simd_callee__ void name(U& dst, U a, typename U::ActualT scalar, REG_MASKED) \
    { AscendC::Reg::Call<typename U::ActualT, typename U::ActualT, mode>(dst, a, scalar, mask); }
REG_OF_ONE(vabs, Abs) REG_OF_ONE(vneg, Neg) REG_OF_ONE(vnot, Not) REG_OF_ONE(vrelu, Relu)
REG_OF_ONE(vexp, Exp) REG_OF_ONE(vln, Ln) REG_OF_ONE(vsqrt, Sqrt)
REG_OF_TWO(vadd, Add) REG_OF_TWO(vsub, Sub) REG_OF_TWO(vmul, Mul) REG_OF_TWO(vdiv, Div)
REG_OF_TWO(vmax, Max) REG_OF_TWO(vmin, Min) REG_OF_TWO(vand, And) REG_OF_TWO(vor, Or) REG_OF_TWO(vxor, Xor)
REG_WITH_SCALAR(vadds, Adds) REG_WITH_SCALAR(vmuls, Muls) REG_WITH_SCALAR(vmaxs, Maxs) REG_WITH_SCALAR(vmins, Mins)

template <typename U, auto mode> __simd_callee__ void vdup(U& dst, typename U::ActualT scalar, REG_MASKED)
{ AscendC::Reg::Duplicate<typename U::ActualT, mode>(dst, scalar, mask); }
template <typename U> __simd_callee__ void vbr(U& dst, typename U::ActualT scalar) { AscendC::Reg::Duplicate(dst, scalar); }
template <typename U> __simd_callee__ void vsel(U& dst, U a, U b, vector_bool mask) { AscendC::Reg::Select(dst, a, b, mask); }

#define REG_COMPARISON(suffix, MODE) \
    template <typename U> __simd_callee__ void vcmp_##suffix(vector_bool& dst, U a, U b, vector_bool mask) \
    { AscendC::Reg::Compare<typename U::ActualT, AscendC::CMPMODE::MODE>(dst, a, b, mask); } \
    template <typename U> \
    __simd_callee__ void vcmps_##suffix(vector_bool& dst, U a, typename U::ActualT scalar, vector_bool mask) \
    { AscendC::Reg::Compares<typename U::ActualT, AscendC::CMPMODE::MODE>(dst, a, scalar, mask); }
REG_COMPARISON(eq, EQ) REG_COMPARISON(ne, NE) REG_COMPARISON(lt, LT) REG_COMPARISON(le, LE)
REG_COMPARISON(gt, GT) REG_COMPARISON(ge, GE)

#undef REG_MASKED
#undef REG_OF_ONE
#undef REG_OF_TWO
#undef REG_WITH_SCALAR
#undef REG_COMPARISON
