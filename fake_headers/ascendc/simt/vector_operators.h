// Arithmetic on short vectors, field by field. As templates, these give way to a kernel's own operators.
#pragma once

namespace AscendC::Internal {
template <typename Vector> struct ShortVector {};
#define SIMT_FIELDS(Name, count)                                                                                      \
    template <> struct ShortVector<Name> { using type = Name; using Field = decltype(Name::x); static constexpr int size = count; };
#define SIMT_VECTORS(name, T) SIMT_FIELDS(name##2, 2) SIMT_FIELDS(name##4, 4)
ASC_SIMT_VECTORS(SIMT_VECTORS)
SIMT_FIELDS(half2, 2)
SIMT_FIELDS(bfloat16x2_t, 2)
#undef SIMT_VECTORS
#undef SIMT_FIELDS

template <typename V> __simt_callee__ inline V Spread(typename ShortVector<V>::Field x)
{
    if constexpr (ShortVector<V>::size == 2) return {x, x};
    else return {x, x, x, x};
}
}

#define SIMT_OPERATOR(Result) template <typename V, typename T = typename AscendC::Internal::ShortVector<V>::Field> __simt_callee__ inline Result
#define SIMT_FIELD typename AscendC::Internal::ShortVector<V>::Field
#define SIMT_BINARY(sign)                                                                                             \
    SIMT_OPERATOR(V) operator sign(V a, V b)                                                                          \
    {                                                                                                                 \
        if constexpr (AscendC::Internal::ShortVector<V>::size == 2) return {T(a.x sign b.x), T(a.y sign b.y)};        \
        else return {T(a.x sign b.x), T(a.y sign b.y), T(a.z sign b.z), T(a.w sign b.w)};                             \
    }                                                                                                                 \
    SIMT_OPERATOR(V) operator sign(V a, SIMT_FIELD b) { return a sign AscendC::Internal::Spread<V>(b); }              \
    SIMT_OPERATOR(V) operator sign(SIMT_FIELD a, V b) { return AscendC::Internal::Spread<V>(a) sign b; }              \
    SIMT_OPERATOR(V&) operator sign##=(V& a, V b) { return a = a sign b; }                                            \
    SIMT_OPERATOR(V&) operator sign##=(V& a, SIMT_FIELD b) { return a = a sign b; }
SIMT_BINARY(+)
SIMT_BINARY(-)
SIMT_BINARY(*)
SIMT_BINARY(/)
SIMT_OPERATOR(V) operator-(V a) { return a * T(-1); }
#undef SIMT_BINARY
#undef SIMT_FIELD
#undef SIMT_OPERATOR
