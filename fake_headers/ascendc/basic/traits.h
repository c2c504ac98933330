// Questions about types, asked at compile time.
#pragma once

namespace AscendC {
template <bool truth>
struct BoolInst {
    using Type = BoolInst;
    static constexpr bool value = truth;
};
using TrueType = BoolInst<true>;
using FalseType = BoolInst<false>;

template <typename T, typename U> struct IsSameType : BoolInst<__is_same(T, U)> {};
template <typename... Types> struct Tuple {};

template <bool condition, typename Then, typename Else> struct Conditional { using type = Then; };
template <typename Then, typename Else> struct Conditional<false, Then, Else> { using type = Else; };

template <typename T, typename... Allowed>
__aicore__ constexpr bool SupportType() { return (__is_same(T, Allowed) || ...); }
template <auto value, auto... allowed>
__aicore__ constexpr bool SupportEnum() { return ((value == allowed) || ...); }
template <typename T, int... sizes>
__aicore__ constexpr bool SupportBytes() { return ((sizeof(T) == sizes) || ...); }

template <typename T>
__aicore__ constexpr bool IsHalfByteDataType() { return SupportType<T, int4b_t, fp4x2_e2m1_t, fp4x2_e1m2_t>(); }
template <typename T>
struct SizeOfBits { static constexpr uint32_t value = IsHalfByteDataType<T>() ? 4 : 8 * sizeof(T); };

namespace Internal {
template <bool condition> struct Only {};
template <> struct Only<true> { using type = void; };

template <typename T, typename = void> struct Element { using type = T; };
template <typename T> struct Element<T, decltype(void(sizeof(typename T::LiteType)))> {
    using type = typename T::LiteType;
};
}

// A tensor's element type, whether it was given as itself or inside a TensorTrait.
template <typename T> using PrimT = typename Internal::Element<T>::type;

__aicore__ constexpr Hardware GetPhyType(TPosition position)
{
    switch (position) {
        case TPosition::GM:
        case TPosition::CO2: return Hardware::GM;
        case TPosition::A1:
        case TPosition::B1:
        case TPosition::C1:
        case TPosition::SHM:
        case TPosition::TSCM: return Hardware::L1;
        case TPosition::A2: return Hardware::L0A;
        case TPosition::B2: return Hardware::L0B;
        case TPosition::CO1: return Hardware::L0C;
        case TPosition::C2: return Hardware::BIAS;
        case TPosition::C2PIPE2GM: return Hardware::FIXBUF;
        default: return Hardware::UB;
    }
}
}
