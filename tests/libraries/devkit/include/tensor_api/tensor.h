// A stand-in for the Tensor API: the type of a pointer says which memory a span is in, and that chooses the copy.
#pragma once
#include "c_api/asc_simd.h"

namespace Spans {
template <typename Pointer>
struct Span {
    Pointer data;
    uint32_t count;
};
template <typename Pointer> __aicore__ Span<Pointer> MakeSpan(Pointer data, uint32_t count) { return {data, count}; }

template <typename T> __aicore__ void Move(Span<__ubuf__ T*> to, Span<__gm__ T*> from)
{
    asc_copy_gm2ub(to.data, from.data, from.count * sizeof(T));
}
template <typename T> __aicore__ void Move(Span<__gm__ T*> to, Span<__ubuf__ T*> from)
{
    asc_copy_ub2gm(to.data, from.data, from.count * sizeof(T));
}
template <typename T> __aicore__ void Clear(Span<__cbuf__ T*> span)
{
    asc_fill_value_config config;
    config.repeat = 1;
    config.blk_num = span.count * sizeof(T) / 32;
    asc_fill_l1(span.data, 0u, config);
}
}
