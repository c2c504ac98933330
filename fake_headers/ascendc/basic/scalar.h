// Arithmetic on single numbers.
#pragma once

// The compiler's own spellings.
ASC_OP("scalar.bcnt0") __aicore__ int64_t bcnt0(uint64_t value);
ASC_OP("scalar.bcnt1") __aicore__ int64_t bcnt1(uint64_t value);
ASC_OP("scalar.clz") __aicore__ int64_t clz(uint64_t value);
ASC_OP("scalar.sff0") __aicore__ int64_t sff0(uint64_t value);
ASC_OP("scalar.sff1") __aicore__ int64_t sff1(uint64_t value);
ASC_OP("scalar.sflbits") __aicore__ int64_t sflbits(int64_t value);
__aicore__ inline uint64_t sbitset0(uint64_t value, int64_t bit) { return value & ~(1ul << bit); }
__aicore__ inline uint64_t sbitset1(uint64_t value, int64_t bit) { return value | 1ul << bit; }

namespace AscendC {
__aicore__ constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
__aicore__ constexpr uint32_t ConstCeil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
__aicore__ constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
__aicore__ constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
__aicore__ constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }

template <int bit> ASC_OP("scalar.GetBitCount") __aicore__ int64_t GetBitCount(uint64_t value);
template <int bit> ASC_OP("scalar.GetSFFValue") __aicore__ int64_t GetSFFValue(uint64_t value);
ASC_OP("scalar.clz") __aicore__ int64_t CountLeadingZero(uint64_t value);
ASC_OP("scalar.sflbits") __aicore__ int64_t CountBitsCntSameAsSignBit(int64_t value);
template <typename T>
ASC_OP("scalar.GetUintDivMagicAndShift -> magic, shift")
__aicore__ void GetUintDivMagicAndShift(T& magic, T& shift, T divisor);

template <typename T, typename U, RoundMode rounding> ASC_OP("scalar.Cast") __aicore__ U Cast(T value);
template <typename U = bfloat16_t> ASC_OP("scalar.Cast") __aicore__ bfloat16_t Cast(const float value);
template <
    typename T, typename U = float,
    typename = typename Internal::Only<
        SupportType<T, bfloat16_t, hifloat8_t, fp8_e5m2_t, fp8_e4m3fn_t, fp4x2_e1m2_t, fp4x2_e2m1_t>()>::type>
ASC_OP("scalar.Cast") __aicore__ U Cast(T value);

// A number's bits, as an integer or as another type.
template <typename T, typename U = uint64_t> ASC_OP("scalar.Bits") __aicore__ U GetScalarBitcodeValue(T value);

// Older names.
template <int bit>
__aicore__ inline int64_t ScalarGetCountOfValue(uint64_t value) { return GetBitCount<bit>(value); }
template <int bit>
__aicore__ inline int64_t ScalarGetSFFValue(uint64_t value) { return GetSFFValue<bit>(value); }
ASC_OP("scalar.clz") __aicore__ int64_t ScalarCountLeadingZero(uint64_t value);
template <typename T, typename U, RoundMode rounding> ASC_OP("scalar.Cast") __aicore__ U ScalarCast(T value);
template <typename U = bfloat16_t> ASC_OP("scalar.Cast") __aicore__ bfloat16_t ToBfloat16(const float value);
template <typename T, typename U = float> ASC_OP("scalar.Cast") __aicore__ float ToFloat(const T value);

template <typename T>
struct NumericLimits {
    static constexpr bool isFloat = SupportType<T, half, bfloat16_t, float>();
    static constexpr bool isSigned = SupportType<T, int8_t, int16_t, int32_t>();
    static constexpr bool isKnown = isFloat || isSigned || SupportType<T, uint8_t, uint16_t, uint32_t>();

#define ASC_LIMIT(Name, isThere, asFloat, asHalf, asBfloat, asInteger)                                                \
    __aicore__ static constexpr T Name()                                                                              \
    {                                                                                                                 \
        static_assert(isThere, "NumericLimits has no " #Name " of this type");                                        \
        return T(__is_same(T, float) ? asFloat : __is_same(T, half) ? asHalf : isFloat ? asBfloat : asInteger);       \
    }                                                                                                                 \
    __aicore__ static void Name(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, Name(), count); }

    static constexpr double span = 1ul << 8 * sizeof(T), infinity = __builtin_inf(), nan = __builtin_nan("");
    ASC_LIMIT(Max, isKnown, 0x1.fffffep127, 0x1.ffcp15, 0x1.fep127, span / (1 + isSigned) - 1)
    ASC_LIMIT(Lowest, isKnown, -0x1.fffffep127, -0x1.ffcp15, -0x1.fep127, -span / 2 * isSigned)
    ASC_LIMIT(Min, isKnown, 0x1p-126, 0x1p-14, 0x1p-126, -span / 2 * isSigned)
    ASC_LIMIT(DeNormMin, isFloat, 0x1p-149, 0x1p-24, 0x1p-133, 0)
    ASC_LIMIT(Infinity, isFloat, infinity, infinity, infinity, 0)
    ASC_LIMIT(NegativeInfinity, isFloat, -infinity, -infinity, -infinity, 0)
    ASC_LIMIT(QuietNaN, isFloat, nan, nan, nan, 0)
#undef ASC_LIMIT

    // Scalar code cannot hold a signalling NaN without making it quiet.
    __aicore__ static T SignalingNaN();
    __aicore__ static void SignalingNaN(const LocalTensor<T>& dst, uint32_t count)
    {
        static_assert(isFloat, "NumericLimits has no SignalingNaN of this type");
        using Bits = typename Conditional<sizeof(T) == 4, uint32_t, uint16_t>::type;
        const Bits bits = __is_same(T, float) ? 0x7FA00000 : __is_same(T, half) ? 0x7D00 : 0x7FA0;
        Duplicate(dst.template ReinterpretCast<Bits>(), bits, count);
    }
};
}

// How a build makes a constant of a tiling struct.
template <typename T> constexpr T convert_from_bytes(const uint8_t* bytes)
{
    struct { uint8_t bytes[sizeof(T)]; } copy{};
    for (uint32_t index = 0; index < sizeof(T); ++index) copy.bytes[index] = bytes[index];
    return __builtin_bit_cast(T, copy);
}
