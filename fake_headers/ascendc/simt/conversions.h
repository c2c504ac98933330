// A thread's conversions, and whether they saturate.
#pragma once

namespace AscendC::Internal {
ASC_OP("special.GetCtrlSpr") __simt_callee__ int64_t ThreadControl();

// `saturates` is what the call asks for, and `control` is the core's CTRL register, which may overrule it.
template <typename U, RoundMode rounding, bool saturates, typename T>
ASC_OP("simt.Convert") __simt_callee__ U ConvertUnder(T x, int64_t control);
template <typename U, RoundMode rounding = RoundMode::CAST_RINT, bool saturates = false, typename T>
__simt_callee__ inline U Converted(T x)
{
    if constexpr (sizeof(U) >= 4) return ConvertUnder<U, rounding, saturates>(x, 0);
    else return ConvertUnder<U, rounding, saturates>(x, ThreadControl());
}

template <RoundMode rounding> ASC_OP("simt.Whole") __simt_callee__ float Whole(float x);
template <typename U, typename T> ASC_OP("simt.Reinterpret") __simt_callee__ U SameBits(T x);

// The result of a function of T, worked out in float.
template <typename U> ASC_OP("simt.Narrow") __simt_callee__ U NarrowUnder(float x, int64_t control);
template <typename T> __simt_callee__ inline T Narrowed(float x)
{
    if constexpr (__is_same(T, float)) return x;
    else return NarrowUnder<T>(x, ThreadControl());
}
// The same for plain arithmetic, which never saturates on bfloat16_t.
template <typename T> __simt_callee__ inline T Calculated(float x)
{
    if constexpr (__is_same(T, bfloat16_t)) return x;
    else return Narrowed<T>(x);
}
}

namespace AscendC::Simt {
enum class SatMode { NO_SAT, SAT };

template <typename U, typename T, RoundMode rounding, SatMode saturation = SatMode::NO_SAT>
__simt_callee__ inline U Cast(T x)
{
    return Internal::Converted<U, rounding, saturation == SatMode::SAT>(x);
}

#define SIMT_WHOLE(Name, MODE)                                                                                        \
    template <typename T> __simt_callee__ inline T Name(T x)                                                          \
    {                                                                                                                 \
        static_assert(SupportType<T, float, half, bfloat16_t>(), #Name " takes float, half or bfloat16_t");           \
        return Internal::Narrowed<T>(Internal::Whole<RoundMode::CAST_##MODE>(x));                                     \
    }
SIMT_WHOLE(Round, ROUND)
SIMT_WHOLE(Rint, RINT)
SIMT_WHOLE(NearbyInt, RINT)
SIMT_WHOLE(Floor, FLOOR)
SIMT_WHOLE(Ceil, CEIL)
SIMT_WHOLE(Trunc, TRUNC)
#undef SIMT_WHOLE
}
