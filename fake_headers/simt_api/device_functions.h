// Conversions of float, integer arithmetic, and loads and stores with a hint for the cache.
#pragma once
#include "casts.h"

#if __NPU_ARCH__ == 3510
ASC_SIMT_INTEGER_CASTS(float, float, ASC_SIMT_CAST)
ASC_OP("simt.Reinterpret") __simt_callee__ float __int_as_float(int x);
ASC_OP("simt.Reinterpret") __simt_callee__ float __uint_as_float(unsigned x);
ASC_OP("simt.Reinterpret") __simt_callee__ int __float_as_int(float x);
ASC_OP("simt.Reinterpret") __simt_callee__ unsigned __float_as_uint(float x);

__simt_callee__ inline float __saturatef(float x) { return x >= 1 ? 1 : x > 0 ? x : 0; }
__simt_callee__ inline unsigned __sad(int x, int y, unsigned z) { return (x < y ? 1u * y - x : 1u * x - y) + z; }
__simt_callee__ inline unsigned __usad(unsigned x, unsigned y, unsigned z) { return (x < y ? y - x : x - y) + z; }
__simt_callee__ inline int __mul24(int x, int y) { return 1l * (int(1u * x << 8) >> 8) * (int(1u * y << 8) >> 8); }
__simt_callee__ inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xFFFFFF) * (y & 0xFFFFFF); }
__simt_callee__ inline int __hadd(int x, int y) { return (1l * x + y) >> 1; }
__simt_callee__ inline int __rhadd(int x, int y) { return (1l * x + y + 1) >> 1; }
__simt_callee__ inline unsigned __uhadd(unsigned x, unsigned y) { return (1ul * x + y) >> 1; }
__simt_callee__ inline unsigned __urhadd(unsigned x, unsigned y) { return (1ul * x + y + 1) >> 1; }

namespace AscendC::Internal {
// As a volatile load does, this passes the core's data cache by.
template <typename T> __simt_callee__ inline T LoadedAfresh(const T* address)
{
    const volatile T* fresh = address;
    if constexpr (!__is_class(T)) return *fresh;
    else if constexpr (sizeof(T) == 2 * sizeof(address->x)) return {fresh->x, fresh->y};
    else return {fresh->x, fresh->y, fresh->z, fresh->w};
}
}
#define SIMT_STORE(name, space)                                                                                       \
    template <typename T>                                                                                             \
    __simt_callee__ inline void name(space T* address, typename AscendC::Internal::Exactly<T>::type value) { *address = value; }
#define SIMT_ACCESSES(space)                                                                                          \
    template <typename T> __simt_callee__ inline T asc_ldca(const space T* address) { return *address; }              \
    template <typename T>                                                                                             \
    __simt_callee__ inline T asc_ldcg(const space T* address) { return AscendC::Internal::LoadedAfresh<T>(address); } \
    SIMT_STORE(asc_stcg, space) SIMT_STORE(asc_stwt, space)
ASC_SIMT_SPACES(SIMT_ACCESSES)
#undef SIMT_ACCESSES
#undef SIMT_STORE
__simt_callee__ inline void asc_nop() {}

__simt_callee__ inline unsigned __isGlobal(const void* address) { return AscendC::Internal::SpaceOf(address) == 0; }
__simt_callee__ inline unsigned __isUbuf(const void* address) { return AscendC::Internal::SpaceOf(address) == 1; }
__simt_callee__ inline unsigned __isLocal(const void* address) { return AscendC::Internal::SpaceOf(address) == 2; }
#define SIMT_SPACE(name, qualifier)                                                                                   \
    __simt_callee__ inline size_t __cvta_generic_to_##name(const void* address) { return size_t(address); }           \
    __simt_callee__ inline void* __cvta_##name##_to_generic(size_t number) { return (qualifier void*)number; }
SIMT_SPACE(global, __gm__)
SIMT_SPACE(ubuf, __ubuf__)
SIMT_SPACE(local, )
#undef SIMT_SPACE
#endif
