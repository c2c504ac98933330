// The bits of a thread's integers.
#pragma once

namespace AscendC::Simt {
template <typename T> ASC_OP("simt.MulHi") __simt_callee__ T MulHi(T x, T y);
template <typename T> ASC_OP("simt.Brev") __simt_callee__ T Brev(T x);
template <typename T> ASC_OP("simt.Clz") __simt_callee__ int32_t Clz(T x);
template <typename T> ASC_OP("simt.Ffs") __simt_callee__ int32_t Ffs(T x);
template <typename T> ASC_OP("simt.Popc") __simt_callee__ int32_t Popc(T x);
template <typename T> ASC_OP("simt.BytePerm") __simt_callee__ T BytePerm(T x, T y, T selector);

template <typename T> __simt_callee__ inline T UintDiv(T dividend, T magic, T shift)
{
    static_assert(SupportType<T, uint32_t, uint64_t>(), "UintDiv takes uint32_t or uint64_t");
    return T(dividend + MulHi(dividend, magic)) >> shift;
}
}

// The compiler's own spellings.
ASC_OP("simt.MulHi") __simt_callee__ int __mulhi(int x, int y);
ASC_OP("simt.MulHi") __simt_callee__ unsigned __umulhi(unsigned x, unsigned y);
ASC_OP("simt.MulHi") __simt_callee__ long long __mul64hi(long long x, long long y);
ASC_OP("simt.MulHi") __simt_callee__ unsigned long long __umul64hi(unsigned long long x, unsigned long long y);
ASC_OP("simt.BytePerm") __simt_callee__ unsigned __byte_perm(unsigned x, unsigned y, unsigned selector);
__simt_callee__ inline long long __mul_i32toi64(int x, int y) { return 1ll * x * y; }
__simt_callee__ inline unsigned long long __mul_i32toi64(unsigned x, unsigned y) { return 1ull * x * y; }

#define SIMT_BIT_CALLS(T)                                                                                             \
    ASC_OP("simt.Brev") __simt_callee__ unsigned T __brev(unsigned T x);                                              \
    ASC_OP("simt.Popc") __simt_callee__ int __popc(unsigned T x);                                                     \
    ASC_OP("simt.Clz") __simt_callee__ int __clz(T x);                                                                \
    ASC_OP("simt.Ffs") __simt_callee__ int __ffs(T x);                                                                \
    ASC_OP("simt.Brev") __simt_callee__ unsigned T __brev(T x);                                                       \
    ASC_OP("simt.Popc") __simt_callee__ int __popc(T x);                                                              \
    ASC_OP("simt.Clz") __simt_callee__ int __clz(unsigned T x);                                                       \
    ASC_OP("simt.Ffs") __simt_callee__ int __ffs(unsigned T x);
SIMT_BIT_CALLS(int)
SIMT_BIT_CALLS(long)
SIMT_BIT_CALLS(long long)
#undef SIMT_BIT_CALLS
