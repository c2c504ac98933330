// Lists of tensors, as an operator's dynamic inputs arrive.
//
// In 64-bit words: the offset in bytes of the pointers; for each tensor its rank and index, then its shape; the
// pointers. The first tensor's index holds the count, or 0 if the last one's index gives it.
#pragma once

namespace AscendC {
template <typename T>
class TensorDesc {
public:
    __aicore__ void SetShapeAddr(uint64_t* storage) { shape = storage; }
    __aicore__ uint64_t GetDim() { return rank; }
    __aicore__ uint64_t GetIndex() { return index; }
    __aicore__ uint64_t GetShape(uint32_t axis) { return shape[axis]; }
    __aicore__ __gm__ T* GetDataPtr() { return data; }
    __aicore__ GlobalTensor<T> GetDataObj()
    {
        uint32_t size = sizeof(T);  // in bytes, as the SDK has it
        for (uint32_t axis = 0; axis < rank; ++axis) size *= shape[axis];
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data, size);
        return tensor;
    }

private:
    friend class ListTensorDesc;
    uint32_t rank = 0, index = 0;
    uint64_t* shape = nullptr;
    __gm__ T* data = nullptr;
};

class ListTensorDesc {
public:
    __aicore__ ListTensorDesc() {}
    __aicore__ ListTensorDesc(__gm__ void* list, uint32_t = ~0u, uint32_t = ~0u) { Init(list); }

    __aicore__ void Init(__gm__ void* list, uint32_t = ~0u, uint32_t = ~0u)
    {
        words = static_cast<__gm__ uint64_t*>(list);
        pointers = words + words[0] / 8;
        rank = static_cast<uint32_t>(words[1]);
        count = words[1] >> 32;
        if (count == 0) count = (*(pointers - (rank ? rank + 1 : 2)) >> 32) + 1;
    }

    __aicore__ uint32_t GetSize() { return count; }

    template <typename T>
    __aicore__ __gm__ T* GetDataPtr(uint32_t index) { return reinterpret_cast<__gm__ T*>(pointers[index]); }

    template <typename T>
    __aicore__ void GetDesc(TensorDesc<T>& tensor, uint32_t index)
    {
        tensor.rank = rank;
        tensor.index = index;
        tensor.data = GetDataPtr<T>(index);
        for (uint32_t axis = 0; axis < rank; ++axis) tensor.shape[axis] = words[2 + index * (rank + 1) + axis];
    }

private:
    __gm__ uint64_t* words = nullptr;
    __gm__ uint64_t* pointers = nullptr;
    uint32_t rank = 0, count = 0;
};
}
