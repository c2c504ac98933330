// Moving data between UB and registers. An offset counts elements, or bytes for a mask.
#pragma once
#include "reg_compute.h"

namespace AscendC::Internal {
template <Reg::MemType earlier, Reg::MemType later> struct Between {};

template <typename T, typename Dist> constexpr Dist ByWidth(Dist b8, Dist b16, Dist b32)
{
    return sizeof(T) == 1 ? b8 : sizeof(T) == 2 ? b16 : b32;
}
template <typename T> __simd_callee__ __ubuf__ T* BytesAfter(__ubuf__ T* addr, int32_t bytes)
{
    return (__ubuf__ T*)((__ubuf__ uint8_t*)addr + bytes);
}
}

#define C_BARRIER(name, earlier, later) \
    constexpr AscendC::Internal::Between<AscendC::Reg::MemType::earlier, AscendC::Reg::MemType::later> name;
C_BARRIER(VV_ALL, VEC_ALL, VEC_ALL) C_BARRIER(VS_ALL, VEC_ALL, SCALAR_ALL) C_BARRIER(SV_ALL, SCALAR_ALL, VEC_ALL)
C_BARRIER(VST_VLD, VEC_STORE, VEC_LOAD) C_BARRIER(VLD_VST, VEC_LOAD, VEC_STORE) C_BARRIER(VST_VST, VEC_STORE, VEC_STORE)
C_BARRIER(VST_LD, VEC_STORE, SCALAR_LOAD) C_BARRIER(VLD_ST, VEC_LOAD, SCALAR_STORE)
C_BARRIER(VST_ST, VEC_STORE, SCALAR_STORE) C_BARRIER(ST_VLD, SCALAR_STORE, VEC_LOAD)
C_BARRIER(LD_VST, SCALAR_LOAD, VEC_STORE) C_BARRIER(ST_VST, SCALAR_STORE, VEC_STORE)
template <auto earlier, auto later> __simd_callee__ void asc_mem_bar(AscendC::Internal::Between<earlier, later>)
{ AscendC::Reg::LocalMemBar<earlier, later>(); }

#define C_POST(T) T, PostLiteral::POST_MODE_UPDATE
#define C_BY_WIDTH(Dist, b8, b16, b32) AscendC::Internal::ByWidth<T>(Dist::DIST_##b8, Dist::DIST_##b16, Dist::DIST_##b32)
#define C_LOAD_DIST(b8, b16, b32) C_BY_WIDTH(LoadDist, b8, b16, b32)
#define C_STORE_DIST(b8, b16, b32) C_BY_WIDTH(StoreDist, b8, b16, b32)

// The next statement is only for elements of these sizes. C_BY_WIDTH gives the others a neighbour's distribution.
#define C_ONLY(widths) \
    if constexpr (((widths) & sizeof(T)) == 0) AscendC::Internal::NotForwarded("this element type"); else

#define C_LOAD(name, widths, dist) \
    C_CALL(name, (C_REG(T)& dst, __ubuf__ T* addr), C_ONLY(widths) LoadAlign<T, dist>(dst, addr)) \
    C_CALL(name, (C_REG(T)& dst, __ubuf__ T* addr, int32_t offset), asc_##name(dst, addr + offset)) \
    C_CALL(name, (C_REG(T)& dst, __ubuf__ T* addr, addr_reg offset), \
           C_ONLY(widths) LoadAlign<T, dist>(dst, addr, offset)) \
    C_CALL(name##_postupdate, (C_REG(T)& dst, __ubuf__ T*& addr, int32_t step), \
           C_ONLY(widths) LoadAlign<C_POST(T), dist>(dst, addr, step))
C_LOAD(loadalign, 1 | 2 | 4 | 8, LoadDist::DIST_NORM)
C_LOAD(loadalign_brc, 1 | 2 | 4, C_LOAD_DIST(BRC_B8, BRC_B16, BRC_B32))
C_LOAD(loadalign_brc_elem, 1 | 2 | 4, C_LOAD_DIST(BRC_B8, BRC_B16, BRC_B32))
C_LOAD(loadalign_brc_datablock, 1 | 2 | 4, LoadDist::DIST_BLK)
C_LOAD(loadalign_brc_elem2datablock, 2 | 4, C_LOAD_DIST(E2B_B16, E2B_B16, E2B_B32))
C_LOAD(loadalign_upsample, 1 | 2, C_LOAD_DIST(US_B8, US_B16, US_B16))
C_LOAD(loadalign_downsample, 1 | 2, C_LOAD_DIST(DS_B8, DS_B16, DS_B16))
C_LOAD(loadalign_unpack, 1 | 2 | 4, C_LOAD_DIST(UNPACK_B8, UNPACK_B16, UNPACK_B32))
C_LOAD(loadalign_unpack4, 1, LoadDist::DIST_UNPACK4_B8)

#define C_PAIRS(Dist, KIND) C_BY_WIDTH(Dist, KIND##_B8, KIND##_B16, KIND##_B32)
C_CALL(loadalign_deintlv, (C_REG(T)& dst, C_REG(T)& dst1, __ubuf__ T* addr, int32_t offset = 0),
       C_ONLY(1 | 2 | 4) LoadAlign<T, C_PAIRS(LoadDist, DINTLV)>(dst, dst1, addr + offset))
C_CALL(loadalign_deintlv_postupdate, (C_REG(T)& dst, C_REG(T)& dst1, __ubuf__ T*& addr, int32_t step),
       C_ONLY(1 | 2 | 4) LoadAlign<C_POST(T), C_PAIRS(LoadDist, DINTLV)>(dst, dst1, addr, step))
C_CALL(storealign_intlv, (__ubuf__ T* addr, C_REG(T) a, C_REG(T) b, int32_t offset = 0),
       MaskReg all = CreateMask<uint8_t>();
       C_ONLY(1 | 2 | 4) StoreAlign<T, C_PAIRS(StoreDist, INTLV)>(addr + offset, a, b, all))

#define C_STORE(name, widths, dist) \
    C_CALL(name, (__ubuf__ T* addr, C_REG(T) a, vector_bool mask), C_ONLY(widths) StoreAlign<T, dist>(addr, a, mask)) \
    C_CALL(name, (__ubuf__ T* addr, C_REG(T) a, int32_t offset, vector_bool mask), asc_##name(addr + offset, a, mask)) \
    C_CALL(name, (__ubuf__ T* addr, C_REG(T) a, addr_reg offset, vector_bool mask), \
           C_ONLY(widths) StoreAlign<T, dist>(addr, a, offset, mask)) \
    C_CALL(name##_postupdate, (__ubuf__ T*& addr, C_REG(T) a, int32_t step, vector_bool mask), \
           C_ONLY(widths) StoreAlign<C_POST(T), dist>(addr, a, step, mask))
C_STORE(storealign, 1 | 2 | 4, C_STORE_DIST(NORM_B8, NORM_B16, NORM_B32))
C_STORE(storealign_pack, 2 | 4, C_STORE_DIST(PACK_B16, PACK_B16, PACK_B32))
C_STORE(storealign_pack_quarter, 4, StoreDist::DIST_PACK4_B32)
// Older names of two calls above, which the Tensor API calls.
C_CALL(loadalign_unpack_postupdate_v2, (C_REG(T)& dst, __ubuf__ T*& addr, int32_t step),
       asc_loadalign_unpack4_postupdate(dst, addr, step))
C_CALL(storealign_pack_postupdate_v2, (__ubuf__ T*& addr, C_REG(T) a, int32_t step, vector_bool mask),
       asc_storealign_pack_quarter_postupdate(addr, a, step, mask))
C_CALL(storealign_1st, (__ubuf__ T* addr, C_REG(T) a, int32_t offset = 0),
       MaskReg all = CreateMask<uint8_t>();
       C_ONLY(1 | 2 | 4) StoreAlign<T, C_PAIRS(StoreDist, FIRST_ELEMENT)>(addr + offset, a, all))
C_CALL(storealign_1st_postupdate, (__ubuf__ T*& addr, C_REG(T) a, int32_t step), asc_storealign_1st(addr, a); addr += step)

// Blocks lie `stride` blocks apart, and `step` counts blocks too.
#define C_BLOCKS(T, POST) T, DataCopyMode::DATA_BLOCK_COPY, PostLiteral::POST_MODE_##POST
C_CALL(loadalign, (C_REG(T)& dst, __ubuf__ T* addr, uint16_t stride, uint16_t step, vector_bool mask),
       C_ONLY(1 | 2 | 4) LoadAlign<C_BLOCKS(T, NORMAL)>(dst, addr, stride, step, mask))
C_CALL(loadalign_postupdate, (C_REG(T)& dst, __ubuf__ T*& addr, uint16_t stride, uint16_t step, vector_bool mask),
       C_ONLY(1 | 2 | 4) LoadAlign<C_BLOCKS(T, UPDATE)>(dst, addr, stride, step, mask))
C_CALL(storealign, (__ubuf__ T* addr, C_REG(T) a, uint16_t stride, uint16_t step, vector_bool mask),
       StoreAlign<C_BLOCKS(T, NORMAL)>(addr, a, stride, step, mask))
C_CALL(storealign_postupdate, (__ubuf__ T*& addr, C_REG(T) a, uint16_t stride, uint16_t step, vector_bool mask),
       StoreAlign<C_BLOCKS(T, UPDATE)>(addr, a, stride, step, mask))

#define C_LOAD_MASK(name, DIST) \
    C_CALL(name, (vector_bool& dst, __ubuf__ T* addr, int32_t bytes = 0), \
           LoadAlign<T, MaskDist::DIST>(dst, AscendC::Internal::BytesAfter(addr, bytes))) \
    C_CALL(name##_postupdate, (vector_bool& dst, __ubuf__ T*& addr, int32_t bytes), \
           LoadAlign<C_POST(T), MaskDist::DIST>(dst, addr, bytes))
C_LOAD_MASK(loadalign, DIST_NORM) C_LOAD_MASK(loadalign_upsample, DIST_US) C_LOAD_MASK(loadalign_downsample, DIST_DS)
#define C_STORE_MASK(name, DIST) \
    C_CALL(name, (__ubuf__ T* addr, vector_bool a, int32_t bytes = 0), \
           StoreAlign<T, MaskDist::DIST>(AscendC::Internal::BytesAfter(addr, bytes), a)) \
    C_CALL(name##_postupdate, (__ubuf__ T*& addr, vector_bool a, int32_t bytes), \
           StoreAlign<C_POST(T), MaskDist::DIST>(addr, a, bytes))
C_STORE_MASK(storealign, DIST_NORM) C_STORE_MASK(storealign_pack, DIST_PACK)

C_CALL(load, (C_REG(T)& dst, __ubuf__ T* addr), Load(dst, addr))
C_CALL(store, (__ubuf__ T* addr, C_REG(T) a), Store(addr, a))
C_CALL(store, (__ubuf__ T* addr, C_REG(T) a, uint32_t count), Store(addr, a, count))
C_CALL(loadunalign_pre, (vector_align& held, __ubuf__ T* addr), LoadUnAlignPre(held, addr))
C_CALL(loadunalign, (C_REG(T)& dst, vector_align& held, __ubuf__ T* addr), LoadUnAlign(dst, held, addr))
C_CALL(loadunalign_postupdate, (C_REG(T)& dst, vector_align& held, __ubuf__ T*& addr, uint32_t step),
       LoadUnAlign(dst, held, addr, step))
C_CALL(storeunalign_postupdate, (__ubuf__ T*& addr, vector_align& held, C_REG(T) a, uint32_t count),
       StoreUnAlign(addr, a, held, count))
C_CALL(storeunalign_postupdate, (__ubuf__ T* addr, vector_align& held, C_REG(T) a), StoreUnAlign(addr, a, held))
C_CALL(storeunalign_post, (__ubuf__ T* addr, vector_align& held), StoreUnAlignPost(addr, held))
C_CALL(storeunalign_post, (__ubuf__ T* addr, vector_align& held, int32_t offset),
       StoreUnAlignPost<T, PostLiteral::POST_MODE_NORMAL>(addr, held, offset))
C_CALL(storeunalign_post_postupdate, (__ubuf__ T*& addr, vector_align& held, int32_t step),
       StoreUnAlignPost(addr, held, step))

template <typename T, typename U, typename Index>
__simd_callee__ void asc_gather(C_REG(T)& dst, __ubuf__ U* addr, C_REG(Index) index, vector_bool mask)
{
    if constexpr (sizeof(T) == sizeof(Index)) {
        AscendC::Reg::Gather(dst, addr, index, mask);
    } else {
        AscendC::Internal::NotForwarded("asc_gather with indices that are wider than its results");
    }
}
C_CALL(gather_datablock, (C_REG(T)& dst, __ubuf__ T* addr, vector_uint32_t index, vector_bool mask),
       GatherB(dst, addr, index, mask))
C_CALL(gather_datablock, (C_REG(T)& dst, __ubuf__ T* addr, vector_uint32_t index),
       asc_gather_datablock(dst, addr, index, CreateMask<uint8_t>()))
C_MIXED_CALL(scatter, (__ubuf__ T* addr, C_REG(T) a, C_REG(U) index, vector_bool mask), Scatter(addr, a, index, mask))
C_MIXED_CALL(scatter, (C_REG(T) a, __ubuf__ T* addr, C_REG(U) index, vector_bool mask), Scatter(addr, a, index, mask))

#undef C_BARRIER
#undef C_POST
#undef C_BY_WIDTH
#undef C_LOAD_DIST
#undef C_STORE_DIST
#undef C_ONLY
#undef C_LOAD
#undef C_PAIRS
#undef C_STORE
#undef C_BLOCKS
#undef C_LOAD_MASK
#undef C_STORE_MASK
#undef C_CALL
#undef C_MIXED_CALL
#undef C_MASK_CALL
#undef C_REG
