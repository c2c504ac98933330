// Moving data between UB and registers.
#pragma once

namespace AscendC::Reg {
template <MemType earlier, MemType later> REG_OP("LocalMemBar") void LocalMemBar();
template <SpecialPurposeReg spr> REG_OP("ClearSpr") void ClearSpr();

#define REG_AXIS(n) uint16_t index##n, uint32_t stride##n
template <typename T> REG_OP("CreateAddrReg") AddrReg CreateAddrReg(REG_AXIS(0));
template <typename T> REG_OP("CreateAddrReg") AddrReg CreateAddrReg(REG_AXIS(0), REG_AXIS(1));
template <typename T> REG_OP("CreateAddrReg") AddrReg CreateAddrReg(REG_AXIS(0), REG_AXIS(1), REG_AXIS(2));
template <typename T> REG_OP("CreateAddrReg") AddrReg CreateAddrReg(REG_AXIS(0), REG_AXIS(1), REG_AXIS(2), REG_AXIS(3));
#undef REG_AXIS

#define REG_LOADS(Name) \
    template <REG_ANY(T), LoadDist dist = LoadDist::DIST_NORM, typename U> \
    REG_OP("LoadAlign -> dst") void Name(U& dst, __ubuf__ T* addr); \
    template <REG_ANY(T), PostLiteral post, LoadDist dist = LoadDist::DIST_NORM, typename U> \
    REG_OP("LoadAlign -> dst, addr") void Name(U& dst, __ubuf__ T*& addr, int32_t step); \
    template <REG_ANY(T), LoadDist dist = LoadDist::DIST_NORM, typename U> \
    REG_OP("LoadAlign -> dst") void Name(U& dst, __ubuf__ T* addr, AddrReg offset); \
    template <REG_ANY(T), LoadDist dist, typename U> \
    REG_OP("LoadAlign -> dst, dst1") void Name(U& dst, U& dst1, __ubuf__ T* addr); \
    template <REG_ANY(T), PostLiteral post, LoadDist dist, typename U> \
    REG_OP("LoadAlign -> dst, dst1, addr") void Name(U& dst, U& dst1, __ubuf__ T*& addr, int32_t step); \
    template <REG_ANY(T), LoadDist dist, typename U> \
    REG_OP("LoadAlign -> dst, dst1") void Name(U& dst, U& dst1, __ubuf__ T* addr, AddrReg offset); \
    template <REG_ANY(T), DataCopyMode dataMode, typename U> \
    REG_OP("LoadBlocks -> dst") void Name(U& dst, __ubuf__ T* addr, uint32_t stride, MaskReg& mask); \
    template <REG_ANY(T), DataCopyMode dataMode, PostLiteral post, typename U> \
    REG_OP("LoadBlocks -> dst, addr") \
    void Name(U& dst, __ubuf__ T*& addr, uint32_t stride, uint32_t step, MaskReg& mask); \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM> \
    REG_OP("LoadMask -> dst") void Name(MaskReg& dst, __ubuf__ T* addr); \
    template <typename T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM> \
    REG_OP("LoadMask -> dst, addr") void Name(MaskReg& dst, __ubuf__ T*& addr, int32_t step); \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM> \
    REG_OP("LoadMask -> dst") void Name(MaskReg& dst, __ubuf__ T* addr, AddrReg offset);
REG_LOADS(LoadAlign)
REG_LOADS(DataCopy)
#undef REG_LOADS

#define REG_STORES(Name) \
    template <REG_ANY(T), StoreDist dist = StoreDist::DIST_NORM, typename U> \
    REG_OP("StoreAlign") void Name(__ubuf__ T* addr, U& a, MaskReg& mask); \
    template <REG_ANY(T), PostLiteral post, StoreDist dist = StoreDist::DIST_NORM, typename U> \
    REG_OP("StoreAlign -> addr") void Name(__ubuf__ T*& addr, U& a, int32_t step, MaskReg& mask); \
    template <REG_ANY(T), StoreDist dist = StoreDist::DIST_NORM, typename U> \
    REG_OP("StoreAlign") void Name(__ubuf__ T* addr, U& a, AddrReg offset, MaskReg& mask); \
    template <REG_ANY(T), StoreDist dist, typename U> \
    REG_OP("StoreAlign") void Name(__ubuf__ T* addr, U& a, U& b, MaskReg& mask); \
    template <REG_ANY(T), StoreDist dist, typename U> \
    REG_OP("StoreAlign") void Name(__ubuf__ T* addr, U& a, U& b, AddrReg offset, MaskReg& mask); \
    template <REG_ANY(T), DataCopyMode dataMode, typename U> \
    REG_OP("StoreBlocks") void Name(__ubuf__ T* addr, U& a, uint32_t stride, MaskReg& mask); \
    template <REG_ANY(T), DataCopyMode dataMode, PostLiteral post, typename U> \
    REG_OP("StoreBlocks -> addr") void Name(__ubuf__ T*& addr, U& a, uint32_t stride, uint32_t step, MaskReg& mask); \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM> \
    REG_OP("StoreMask") void Name(__ubuf__ T* addr, MaskReg& a); \
    template <typename T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM> \
    REG_OP("StoreMask -> addr") void Name(__ubuf__ T*& addr, MaskReg& a, int32_t step); \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM> \
    REG_OP("StoreMask") void Name(__ubuf__ T* addr, MaskReg& a, AddrReg offset);
REG_STORES(StoreAlign)
REG_STORES(DataCopy)
#undef REG_STORES

#define REG_POST PostLiteral post = PostLiteral::POST_MODE_UPDATE
#define REG_UNALIGNED_LOADS(Name) \
    template <typename T> REG_OP("LoadUnAlignPre -> held") void Name##Pre(UnalignReg& held, __ubuf__ T* addr); \
    template <typename T> \
    REG_OP("LoadUnAlignPre -> held") void Name##Pre(UnalignReg& held, __ubuf__ T* addr, AddrReg& offset); \
    template <REG_ANY(T), typename U> \
    REG_OP("LoadUnAlign -> dst, held") void Name(U& dst, UnalignReg& held, __ubuf__ T* addr); \
    template <REG_ANY(T), REG_POST, typename U> \
    REG_OP("LoadUnAlign -> dst, held, addr") void Name(U& dst, UnalignReg& held, __ubuf__ T*& addr, uint32_t step); \
    template <REG_ANY(T), typename U> \
    REG_OP("LoadUnAlign -> dst, held") \
    void Name(U& dst, UnalignReg& held, __ubuf__ T*& addr, AddrReg& offset, uint32_t unused);
REG_UNALIGNED_LOADS(LoadUnAlign)
REG_UNALIGNED_LOADS(DataCopyUnAlign)
#undef REG_UNALIGNED_LOADS

// The forms with neither a step nor an offset continue at the AR register, where Squeeze counts bytes.
#define REG_UNALIGNED_STORES(Name) \
    template <REG_ANY(T), REG_POST, typename U> \
    REG_OP("StoreUnAlign -> held, addr") void Name(__ubuf__ T*& addr, U& a, UnalignReg& held, uint32_t step); \
    template <REG_ANY(T), REG_POST, typename U> \
    REG_OP("StoreUnAlign -> held") void Name(__ubuf__ T*& addr, U& a, UnalignReg& held, AddrReg& offset); \
    template <REG_ANY(T), REG_POST, typename U> \
    REG_OP("StoreSqueezed -> held") void Name(__ubuf__ T* addr, U& a, UnalignReg& held); \
    template <typename T> \
    REG_OP("StoreMaskUnAlign -> held, addr") void Name(__ubuf__ T*& addr, MaskReg& a, UnalignReg& held); \
    template <typename T, REG_POST> \
    REG_OP("StoreUnAlignPost -> held, addr") void Name##Post(__ubuf__ T*& addr, UnalignReg& held, int32_t step); \
    template <typename T> \
    REG_OP("StoreUnAlignPost -> held") void Name##Post(__ubuf__ T*& addr, UnalignReg& held, AddrReg& offset); \
    template <typename T> REG_OP("StoreUnAlignPost -> held") void Name##Post(__ubuf__ T* addr, UnalignReg& held);
REG_UNALIGNED_STORES(StoreUnAlign)
REG_UNALIGNED_STORES(DataCopyUnAlign)
#undef REG_UNALIGNED_STORES
#undef REG_POST

template <REG_ANY(T), typename U> REG_OP("Load -> dst") void Load(U& dst, __ubuf__ T* addr);
template <REG_ANY(T), typename U> REG_OP("Store") void Store(__ubuf__ T* addr, U& a);
template <REG_ANY(T), typename U> REG_OP("Store") void Store(__ubuf__ T* addr, U& a, uint32_t count);

#define REG_INDEXED(Prefix) \
    template <REG_ANY(T0), typename T1, REG_ANY(T2), typename U, typename V> \
    REG_OP("Gather -> dst") void Prefix##Gather(U& dst, __ubuf__ T1* addr, V& b, MaskReg& mask); \
    template <REG_ANY(T), typename U, typename V> \
    REG_OP("GatherB -> dst") void Prefix##GatherB(U& dst, __ubuf__ T* addr, V& b, MaskReg& mask); \
    template <REG_ANY(T), REG_ANY(T1), typename U, typename V> \
    REG_OP("Scatter") void Prefix##Scatter(__ubuf__ T* addr, U& a, V& b, MaskReg& mask);
REG_INDEXED()
REG_INDEXED(DataCopy)
#undef REG_INDEXED
}
