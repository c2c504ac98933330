// What half and bfloat16_t have in common. The SDK has no such header.
// It is read once for each: SIMT_T is the type, SIMT_PAIR its pair, and SIMT_NAMED(before, after) spells a name with it.

#define SIMT_AS(signature, ...) __simt_callee__ inline signature { return __VA_ARGS__; }
#define SIMT_NARROWED(...) AscendC::Internal::Narrowed<SIMT_T>(__VA_ARGS__)
#define SIMT_CALCULATED(...) AscendC::Internal::Calculated<SIMT_T>(__VA_ARGS__)

#define SIMT_UNARY(name, pairName, ...)                                                                               \
    SIMT_AS(SIMT_T name(SIMT_T x), __VA_ARGS__)                                                                       \
    SIMT_AS(SIMT_PAIR pairName(SIMT_PAIR x), {name(x.x), name(x.y)})
#define SIMT_MATHS(name) SIMT_UNARY(h##name, h2##name, SIMT_NARROWED(name##f(x)))
SIMT_MATHS(sin) SIMT_MATHS(cos) SIMT_MATHS(tanh) SIMT_MATHS(exp) SIMT_MATHS(exp2) SIMT_MATHS(exp10) SIMT_MATHS(log)
SIMT_MATHS(log2) SIMT_MATHS(log10) SIMT_MATHS(sqrt) SIMT_MATHS(floor) SIMT_MATHS(ceil) SIMT_MATHS(rint) SIMT_MATHS(trunc)
SIMT_UNARY(hrcp, h2rcp, SIMT_NARROWED(1 / float(x)))
SIMT_UNARY(hrsqrt, h2rsqrt, hrcp(hsqrt(x)))
SIMT_UNARY(__habs, __habsx2, fabsf(x))
SIMT_UNARY(__hneg, __hnegx2, SIMT_CALCULATED(-float(x)))
SIMT_AS(bool __hisnan(SIMT_T x), isnan(x))
SIMT_AS(bool __hisinf(SIMT_T x), isinf(x))
SIMT_AS(SIMT_PAIR __isnanx2(SIMT_PAIR x), {SIMT_T(isnan(x.x)), SIMT_T(isnan(x.y))})

#define SIMT_BINARY(name, pairName, ...)                                                                              \
    SIMT_AS(SIMT_T name(SIMT_T x, SIMT_T y), __VA_ARGS__)                                                             \
    SIMT_AS(SIMT_PAIR pairName(SIMT_PAIR x, SIMT_PAIR y), {name(x.x, y.x), name(x.y, y.y)})
SIMT_BINARY(__hadd, __haddx2, SIMT_CALCULATED(float(x) + float(y)))
SIMT_BINARY(__hsub, __hsubx2, SIMT_CALCULATED(float(x) - float(y)))
SIMT_BINARY(__hmul, __hmulx2, SIMT_CALCULATED(float(x) * float(y)))
SIMT_BINARY(__hdiv, __hdivx2, SIMT_CALCULATED(float(x) / float(y)))
SIMT_BINARY(__hmax, __hmaxx2, fmaxf(x, y))
SIMT_BINARY(__hmin, __hminx2, fminf(x, y))
SIMT_BINARY(__hmax_nan, __hmaxx2_nan, isnan(x) ? x : isnan(y) ? y : __hmax(x, y))
SIMT_BINARY(__hmin_nan, __hminx2_nan, isnan(x) ? x : isnan(y) ? y : __hmin(x, y))

SIMT_AS(SIMT_T __hfma(SIMT_T x, SIMT_T y, SIMT_T z), AscendC::Simt::Fma(x, y, z))
SIMT_AS(SIMT_T __hfma_relu(SIMT_T x, SIMT_T y, SIMT_T z), __hmax_nan(__hfma(x, y, z), SIMT_T(0)))
#define SIMT_PAIRS SIMT_PAIR x, SIMT_PAIR y, SIMT_PAIR z
SIMT_AS(SIMT_PAIR __hfmax2(SIMT_PAIRS), {__hfma(x.x, y.x, z.x), __hfma(x.y, y.y, z.y)})
SIMT_AS(SIMT_PAIR __hfmax2_relu(SIMT_PAIRS), {__hfma_relu(x.x, y.x, z.x), __hfma_relu(x.y, y.y, z.y)})
SIMT_AS(SIMT_PAIR __hcmadd(SIMT_PAIRS), {__hfma(-x.y, y.y, __hfma(x.x, y.x, z.x)), __hfma(x.y, y.x, __hfma(x.x, y.y, z.y))})

// A name that ends in `u` also holds for NaN. So does __hne, but not its forms for pairs.
#define SIMT_COMPARE_PAIRS(name, test)                                                                                \
    SIMT_AS(bool __hb##name##x2(SIMT_PAIR x, SIMT_PAIR y), test(x.x, y.x) && test(x.y, y.y))                          \
    SIMT_AS(SIMT_PAIR __h##name##x2(SIMT_PAIR x, SIMT_PAIR y), {SIMT_T(test(x.x, y.x)), SIMT_T(test(x.y, y.y))})      \
    SIMT_AS(unsigned __h##name##x2_mask(SIMT_PAIR x, SIMT_PAIR y), test(x.x, y.x) * 0xFFFFu | test(x.y, y.y) * 0xFFFF0000u)
#define SIMT_COMPARE(name, operator, pairTest)                                                                        \
    SIMT_AS(bool __h##name(SIMT_T x, SIMT_T y), x operator y)                                                         \
    SIMT_AS(bool __h##name##u(SIMT_T x, SIMT_T y), x operator y || isnan(x) || isnan(y))                              \
    SIMT_COMPARE_PAIRS(name, pairTest) SIMT_COMPARE_PAIRS(name##u, __h##name##u)
#define SIMT_APART(x, y) (x < y || x > y)
SIMT_COMPARE(eq, ==, __heq) SIMT_COMPARE(ne, !=, SIMT_APART) SIMT_COMPARE(lt, <, __hlt) SIMT_COMPARE(le, <=, __hle)
SIMT_COMPARE(gt, >, __hgt) SIMT_COMPARE(ge, >=, __hge)

ASC_OP("simt.Reinterpret") __simt_callee__ SIMT_T SIMT_NAMED(__ushort_as_, )(unsigned short x);
SIMT_AS(float SIMT_NAMED(__, 2float)(SIMT_T x), x)
SIMT_AS(SIMT_T SIMT_NAMED(__float2, )(float x), AscendC::Internal::Converted<SIMT_T>(x))
SIMT_AS(SIMT_PAIR SIMT_NAMED(make_, 2)(SIMT_T x, SIMT_T y), {x, y})
SIMT_AS(SIMT_PAIR SIMT_NAMED(__halves2, 2)(SIMT_T x, SIMT_T y), {x, y})
SIMT_AS(SIMT_PAIR SIMT_NAMED(__floats2, 2_rn)(float x, float y), {SIMT_NAMED(__float2, )(x), SIMT_NAMED(__float2, )(y)})
SIMT_AS(float2 SIMT_NAMED(__, 22float2)(SIMT_PAIR pair), {pair.x, pair.y})
SIMT_AS(SIMT_PAIR __lowhigh2highlow(SIMT_PAIR pair), {pair.y, pair.x})
#define SIMT_PART(part, field)                                                                                        \
    SIMT_AS(float __##part##2float(SIMT_PAIR pair), pair.field)                                                       \
    SIMT_AS(SIMT_T SIMT_NAMED(__##part##2, )(SIMT_PAIR pair), pair.field)                                             \
    SIMT_AS(SIMT_PAIR SIMT_NAMED(__##part##2, 2)(SIMT_PAIR pair), {pair.field, pair.field})                           \
    SIMT_AS(SIMT_PAIR SIMT_NAMED(__##part##s2, 2)(SIMT_PAIR first, SIMT_PAIR second), {first.field, second.field})
SIMT_PART(low, x)
SIMT_PART(high, y)

// Arithmetic on a pair is atomic for each half alone. An exchange takes all 32 bits at once.
#define SIMT_ATOMIC(name, Name, sign)                                                                                 \
    SIMT_AS(                                                                                                          \
        SIMT_PAIR asc_atomic_##name(SIMT_PAIR* address, SIMT_PAIR value),                                             \
        {AscendC::Internal::Half##Name(&address->x, sign value.x), AscendC::Internal::Half##Name(&address->y, sign value.y)})
SIMT_ATOMIC(add, Add, ) SIMT_ATOMIC(sub, Add, -) SIMT_ATOMIC(max, Max, ) SIMT_ATOMIC(min, Min, )
SIMT_AS(
    SIMT_PAIR asc_atomic_exch(SIMT_PAIR* address, SIMT_PAIR value),
    AscendC::Internal::PairOf<SIMT_PAIR>(asc_atomic_exch((uint32_t*)address, AscendC::Internal::WordOf(value))))
SIMT_AS(
    SIMT_PAIR asc_atomic_cas(SIMT_PAIR* address, SIMT_PAIR expected, SIMT_PAIR value),
    AscendC::Internal::PairOf<SIMT_PAIR>(
        asc_atomic_cas((uint32_t*)address, AscendC::Internal::WordOf(expected), AscendC::Internal::WordOf(value))))

#undef SIMT_APART
#undef SIMT_AS
#undef SIMT_ATOMIC
#undef SIMT_BINARY
#undef SIMT_CALCULATED
#undef SIMT_COMPARE
#undef SIMT_COMPARE_PAIRS
#undef SIMT_MATHS
#undef SIMT_NAMED
#undef SIMT_NARROWED
#undef SIMT_PAIR
#undef SIMT_PAIRS
#undef SIMT_PART
#undef SIMT_T
#undef SIMT_UNARY
