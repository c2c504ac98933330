// Macros that name a conversion once for each way of rounding. The SDK has no such header.
#pragma once

#define ASC_SIMT_ROUNDINGS(X, ...)                                                                                    \
    X(rn, RINT, __VA_ARGS__) X(rz, TRUNC, __VA_ARGS__) X(rd, FLOOR, __VA_ARGS__) X(ru, CEIL, __VA_ARGS__)             \
    X(rna, ROUND, __VA_ARGS__)
#define ASC_SIMT_CONVERTED(U, MODE, saturates, x)                                                                     \
    AscendC::Internal::Converted<U, AscendC::RoundMode::CAST_##MODE, saturates>(x)

#define ASC_SIMT_CAST(mode, MODE, name, T, U)                                                                         \
    __simt_callee__ inline U name##_##mode(T x) { return ASC_SIMT_CONVERTED(U, MODE, false, x); }
// Also the form that asks for saturation.
#define ASC_SIMT_CAST_SAT(mode, MODE, name, T, U)                                                                     \
    ASC_SIMT_CAST(mode, MODE, name, T, U)                                                                             \
    __simt_callee__ inline U name##_##mode##_sat(T x) { return ASC_SIMT_CONVERTED(U, MODE, true, x); }
// From a pair to a pair, whose halves are of type U.
#define ASC_SIMT_CAST_PAIR(mode, MODE, name, From, To, U)                                                             \
    __simt_callee__ inline To name##_##mode(From pair)                                                                \
    {                                                                                                                 \
        return {ASC_SIMT_CONVERTED(U, MODE, false, pair.x), ASC_SIMT_CONVERTED(U, MODE, false, pair.y)};              \
    }                                                                                                                 \
    __simt_callee__ inline To name##_##mode##_sat(From pair)                                                          \
    {                                                                                                                 \
        return {ASC_SIMT_CONVERTED(U, MODE, true, pair.x), ASC_SIMT_CONVERTED(U, MODE, true, pair.y)};                \
    }
// To a whole number of the same type.
#define ASC_SIMT_WHOLE(mode, MODE, name, T)                                                                           \
    __simt_callee__ inline T __##name##2##name##_##mode(T x)                                                          \
    {                                                                                                                 \
        return AscendC::Internal::Narrowed<T>(AscendC::Internal::Whole<AscendC::RoundMode::CAST_##MODE>(x));          \
    }

// Between a float type and the integers. FROM_32_BITS is ASC_SIMT_CAST or ASC_SIMT_CAST_SAT.
#define ASC_SIMT_INTEGER_CASTS(name, T, FROM_32_BITS)                                                                 \
    ASC_SIMT_ROUNDINGS(ASC_SIMT_WHOLE, name, T)                                                                       \
    ASC_SIMT_ROUNDINGS(ASC_SIMT_CAST, __##name##2int, T, int)                                                         \
    ASC_SIMT_ROUNDINGS(ASC_SIMT_CAST, __##name##2uint, T, unsigned)                                                   \
    ASC_SIMT_ROUNDINGS(ASC_SIMT_CAST, __##name##2ll, T, long long)                                                    \
    ASC_SIMT_ROUNDINGS(ASC_SIMT_CAST, __##name##2ull, T, unsigned long long)                                          \
    ASC_SIMT_ROUNDINGS(FROM_32_BITS, __int2##name, int, T)                                                            \
    ASC_SIMT_ROUNDINGS(FROM_32_BITS, __uint2##name, unsigned, T)                                                      \
    ASC_SIMT_ROUNDINGS(ASC_SIMT_CAST, __ll2##name, long long, T)                                                      \
    ASC_SIMT_ROUNDINGS(ASC_SIMT_CAST, __ull2##name, unsigned long long, T)
