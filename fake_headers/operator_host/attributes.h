// An operator's attributes, and the lists that hold them.
#pragma once

namespace gert {
// Its elements follow it in memory.
class ContinuousVector {
public:
    template <typename T> static std::unique_ptr<uint8_t[]> Create(size_t capacity, size_t& bytes)
    {
        bytes = sizeof(ContinuousVector) + capacity * sizeof(T);
        std::unique_ptr<uint8_t[]> memory(new uint8_t[bytes]());
        reinterpret_cast<ContinuousVector*>(memory.get())->Init(capacity);
        return memory;
    }
    template <typename T> static std::unique_ptr<uint8_t[]> Create(size_t capacity)
    {
        size_t bytes;
        return Create<T>(capacity, bytes);
    }
    void Init(size_t capacity) { capacity_ = capacity, size_ = 0; }
    size_t GetCapacity() const { return capacity_; }
    size_t GetSize() const { return size_; }
    ge::graphStatus SetSize(size_t size) { return size > capacity_ ? ge::GRAPH_FAILED : (size_ = size, 0); }
    const void* GetData() const { return &first_; }
    void* MutableData() { return &first_; }

private:
    size_t capacity_, size_;
    uint64_t first_;
};

template <typename T> struct TypedContinuousVector : ContinuousVector {
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
    T* MutableData() { return static_cast<T*>(ContinuousVector::MutableData()); }
};

struct ContinuousVectorVector {
    size_t GetSize() const { return rows_.size(); }
    const ContinuousVector* Get(size_t index) const { return index < rows_.size() ? rows_[index] : nullptr; }

    std::vector<const ContinuousVector*> rows_;
};

enum class AttrDataType : int32_t {
    kBool, kString, kInt32, kInt64, kUint32, kFloat32, kFloat16, kListBool, kListString, kListInt32, kListInt64,
    kListUint32, kListFloat32, kListFloat16, kListListInt32, kListListInt64, kBfloat16, kInt8, kInt16, kListInt8,
    kListInt16, kListListBool, kListListFloat16, kListBfloat16, kListListBfloat16, kListListFloat32, kListListInt8,
    kListListInt16, kUint8, kListUint8, kListListUint8, kUint16, kListUint16, kListListUint16, kListListUint32,
    kUint64, kListUint64, kListListUint64, kTypeEnd,
};

struct RuntimeAttrs {
    size_t GetAttrNum() const { return values_.size(); }
    template <typename T> const T* GetAttrPointer(size_t index) const
    {
        return index < values_.size() ? static_cast<const T*>(values_[index]) : nullptr;
    }
    auto GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    auto GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    auto GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    auto GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    auto GetTensor(size_t index) const { return GetAttrPointer<Tensor>(index); }
    auto GetListInt(size_t index) const { return GetAttrPointer<TypedContinuousVector<int64_t>>(index); }
    auto GetListFloat(size_t index) const { return GetAttrPointer<TypedContinuousVector<float>>(index); }
    auto GetListListInt(size_t index) const { return GetAttrPointer<ContinuousVectorVector>(index); }
    auto GetListListFloat(size_t index) const { return GetAttrPointer<ContinuousVectorVector>(index); }

    std::vector<const void*> values_;
};
}

namespace ascinterp {
// A declared attribute. ascinterp/host_code/protocol.py reads its kind and its default.
struct Attribute {
    std::string name;
    const char* kind = "int";
    std::string json = "null";
    bool isRequired = true;
};

std::string json(bool value);
std::string json(int64_t value);
std::string json(float value);
std::string json(const char* text);
std::string json(const std::vector<bool>& values);
std::string json(const std::vector<int64_t>& values);
std::string json(const std::vector<float>& values);
std::string json(const std::vector<std::vector<int64_t>>& rows);
}
