// LocalTensor, GlobalTensor and LocalMemAllocator.
//
// A template parameter named `Element` is not the caller's: it tells the operation the type inside a TensorTrait.
#pragma once
#include "basic/constants.h"
#include "basic/traits.h"

// On a data member that is not stored: `__asc_get` gives its value, and `__asc_put` takes back one that has changed.
#define ASC_ACCESSORS ASC_MARK("accessors")

namespace AscendC {
enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };
enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode { READ = 1, WRITE, RW };
using TTagType = int32_t;
using TBufHandle = uint8_t*;

struct ShapeInfo {
    __aicore__ ShapeInfo() {}
    __aicore__ ShapeInfo(uint8_t rank, const uint32_t sizes[], DataFormat format = DataFormat::ND)
        : ShapeInfo(rank, sizes, rank, sizes, format) {}
    __aicore__ ShapeInfo(
        uint8_t rank, const uint32_t sizes[], uint8_t originalRank, const uint32_t originalSizes[], DataFormat format)
        : shapeDim(rank), originalShapeDim(originalRank), dataFormat(format)
    {
        for (int axis = 0; axis < rank; ++axis) shape[axis] = sizes[axis];
        for (int axis = 0; axis < originalRank; ++axis) originalShape[axis] = originalSizes[axis];
    }

    uint8_t shapeDim = 0;
    uint8_t originalShapeDim = 0;
    uint32_t shape[8] = {};
    uint32_t originalShape[8] = {};
    DataFormat dataFormat = DataFormat::ND;
};

__aicore__ inline uint64_t GetShapeSize(const ShapeInfo& info)
{
    uint64_t elements = 1;
    for (int axis = 0; axis < info.shapeDim; ++axis) elements *= info.shape[axis];
    return elements;
}

struct TBuffAddr {
    uint32_t dataLen = 0;
    uint32_t bufferAddr = 0;
    TBufHandle bufferHandle = nullptr;
    uint8_t logicPos = 0;
};

template <typename T> class ASC_HANDLE LocalTensor;

namespace Internal {
// A handle points at the end of its buffer, which unlike the start is never null.
template <typename Tensor> ASC_OP("handles.Describe") __aicore__ TBuffAddr Describe(const Tensor& self);
template <typename T, typename Element = PrimT<T>>
ASC_OP("handles.Described") __aicore__ LocalTensor<T> Described(const TBuffAddr& where);
ASC_OP("handles.Whole") __aicore__ LocalTensor<uint8_t> Whole(TBufHandle handle);

template <typename Tensor>
ASC_OP("tensor.ShapeField") __aicore__ uint32_t ShapeField(const Tensor& tensor, const char* field, int axis = 0);

template <typename Tensor>
__aicore__ inline ShapeInfo ShapeOf(const Tensor& tensor)
{
    ShapeInfo info;
    info.shapeDim = ShapeField(tensor, "shapeDim");
    info.originalShapeDim = ShapeField(tensor, "originalShapeDim");
    info.dataFormat = static_cast<DataFormat>(ShapeField(tensor, "dataFormat"));
    for (int axis = 0; axis < 8; ++axis) {
        info.shape[axis] = ShapeField(tensor, "shape", axis);
        info.originalShape[axis] = ShapeField(tensor, "originalShape", axis);
    }
    return info;
}

// The right-hand side of `z = x + y` on whole tensors: see basic/operators.h.
template <typename T, int symbol> struct Formula;
}

template <typename T>
class ASC_HANDLE LocalTensor {
public:
    using PrimType = PrimT<T>;

    ASC_OP("tensor.UnsetLocal") __aicore__ LocalTensor();
    ASC_OP("tensor.Place") __aicore__ LocalTensor(TPosition position, uint32_t address, uint32_t count);
    template <typename Trait = T, typename Element = typename Trait::LiteType>
    ASC_OP("tensor.Place") __aicore__ LocalTensor(
        uint32_t address, TPosition position = Trait::tPos, uint32_t count = Trait::LiteLayoutType::size);
    template <typename Layout, typename Trait = T, typename = decltype(Layout::size)>
    __aicore__ LocalTensor(uint32_t address, const Layout& layout)
    {
        *this = LocalTensor<PrimType>(Trait::tPos, address, layout.GetSize()).template ReinterpretCast<T>();
    }

    ASC_OP("tensor.Index") __aicore__ LocalTensor operator[](uint32_t offset) const;
    template <typename U, typename Element = PrimT<U>>
    ASC_OP("tensor.ReinterpretCast") __aicore__ LocalTensor<U> ReinterpretCast() const;
    ASC_OP("tensor.GetPhyAddr") __aicore__ uint64_t GetPhyAddr() const;
    ASC_OP("tensor.GetPhyAddr") __aicore__ uint64_t GetPhyAddr(uint32_t offset) const;

    ASC_OP("tensor.GetValue") __aicore__ PrimType GetValue(uint32_t index) const;
    template <typename U>
    __aicore__ void SetValue(uint32_t index, const U value) const { Store(index, static_cast<PrimType>(value)); }
    ASC_OP("tensor.Element") __aicore__ __ubuf__ PrimType& operator()(uint32_t index) const;

    ASC_OP("tensor.GetPosition") __aicore__ int32_t GetPosition() const;
    ASC_OP("tensor.GetSize") __aicore__ uint32_t GetSize() const;
    ASC_OP("tensor.SetSize -> self") __aicore__ void SetSize(uint32_t count);
    ASC_OP("tensor.GetLength") __aicore__ uint32_t GetLength() const;
    ASC_OP("tensor.SetBufferLen -> self") __aicore__ void SetBufferLen(uint32_t bytes);
    ASC_OP("tensor.GetUserTag") __aicore__ TTagType GetUserTag() const;
    ASC_OP("tensor.SetUserTag") __aicore__ void SetUserTag(TTagType tag);
    ASC_OP("tensor.SetShapeInfo -> self") __aicore__ void SetShapeInfo(const ShapeInfo& info);
    __aicore__ ShapeInfo GetShapeInfo() const { return Internal::ShapeOf(*this); }

    template <typename U>
    __aicore__ void SetAddrWithOffset(LocalTensor<U>& source, uint32_t offset)
    {
        *this = source[offset].template ReinterpretCast<T>();
    }
    __aicore__ void SetAddr(const TBuffAddr& where)
    {
        if (where.bufferHandle || !where.dataLen) {
            *this = Internal::Described<T>(where);
        } else {
            const TPosition position = static_cast<TPosition>(where.logicPos);
            *this = LocalTensor<uint8_t>(position, where.bufferAddr, where.dataLen).template ReinterpretCast<T>();
        }
    }
    __aicore__ void InitBuffer(uint32_t address, uint32_t count)
    {
        *this = LocalTensor<PrimType>(TPosition::VECCALC, address, count).template ReinterpretCast<T>();
    }
    __aicore__ TBufHandle GetBufferHandle() const { return Internal::Describe(*this).bufferHandle; }
    ASC_ACCESSORS static TBuffAddr address_;

    template <typename U, int symbol>
    __aicore__ void operator=(const Internal::Formula<U, symbol>& formula) { formula.Into(*this); }

private:
    ASC_OP("tensor.SetValue") __aicore__ void Store(uint32_t index, PrimType value) const;
    ASC_OP("handles.Describe") __aicore__ TBuffAddr __asc_get() const;
    ASC_OP("handles.PutBack -> self") __aicore__ void __asc_put(const TBuffAddr& taken, const TBuffAddr& used);

    uint64_t handle;
};

template <typename T>
class ASC_HANDLE GlobalTensor {
public:
    using PrimType = PrimT<T>;

    ASC_OP("tensor.UnsetGlobal") __aicore__ GlobalTensor();
    ASC_OP("tensor.SetGlobalBuffer -> self") __aicore__ void SetGlobalBuffer(__gm__ PrimType* pointer);
    ASC_OP("tensor.SetGlobalBuffer -> self") __aicore__ void SetGlobalBuffer(__gm__ PrimType* pointer, uint64_t count);

    ASC_OP("tensor.Index") __aicore__ GlobalTensor operator[](uint64_t offset) const;
    template <typename U, typename Element = PrimT<U>>
    ASC_OP("tensor.ReinterpretCast") __aicore__ GlobalTensor<U> ReinterpretCast() const;
    ASC_OP("tensor.GetPointer") __aicore__ const __gm__ PrimType* GetPhyAddr() const;
    ASC_OP("tensor.GetPointer") __aicore__ __gm__ PrimType* GetPhyAddr(uint64_t offset) const;
    __aicore__ void SetAddr(uint64_t offset) { *this = (*this)[offset]; }

    ASC_OP("tensor.GetValue") __aicore__ PrimType GetValue(uint64_t index) const;
    ASC_OP("tensor.SetValue") __aicore__ void SetValue(uint64_t index, PrimType value);
    ASC_OP("tensor.Element") __aicore__ __gm__ PrimType& operator()(uint64_t index) const;

    ASC_OP("tensor.GetSize") __aicore__ uint64_t GetSize() const;
    ASC_OP("tensor.SetShapeInfo -> self") __aicore__ void SetShapeInfo(const ShapeInfo& info);
    __aicore__ ShapeInfo GetShapeInfo() const { return Internal::ShapeOf(*this); }

    // The L2 cache changes speed alone.
    template <CacheRwMode direction = CacheRwMode::RW>
    __aicore__ void SetL2CacheHint(CacheMode) {}

    ASC_ACCESSORS static __gm__ PrimType* address_;

private:
    ASC_OP("tensor.GetPointer") __aicore__ __gm__ PrimType* __asc_get() const;

    uint64_t handle;
};

template <Hardware hardware = Hardware::UB>
class ASC_HANDLE LocalMemAllocator {
public:
    ASC_OP("allocator.New") __aicore__ LocalMemAllocator();
    ASC_OP("allocator.GetCurAddr") __aicore__ uint32_t GetCurAddr() const;

    template <TPosition position, typename T, uint32_t count>
    ASC_OP("allocator.Alloc -> self") __aicore__ LocalTensor<T> Alloc();
    template <TPosition position, typename T>
    ASC_OP("allocator.Alloc -> self") __aicore__ LocalTensor<T> Alloc(uint32_t count);
    template <typename T, uint32_t count>
    ASC_OP("allocator.Alloc -> self") __aicore__ LocalTensor<T> Alloc();
    template <typename T>
    ASC_OP("allocator.Alloc -> self") __aicore__ LocalTensor<T> Alloc(uint32_t count);

    template <typename Trait>
    __aicore__ LocalTensor<Trait> Alloc()
    {
        return Alloc<Trait::tPos, PrimT<Trait>>(Trait::LiteLayoutType::size).template ReinterpretCast<Trait>();
    }
    template <typename Trait, typename Layout, typename = decltype(Layout::size)>
    __aicore__ LocalTensor<Trait> Alloc(const Layout& layout)
    {
        return Alloc<Trait::tPos, PrimT<Trait>>(layout.GetSize()).template ReinterpretCast<Trait>();
    }

private:
    uint64_t handle;
};
}
