// Shapes and tensors, as host code sees them.
#pragma once

namespace gert {
// What shapes and strides have in common.
class Axes {
public:
    static constexpr size_t kMaxDimNum = 25;

    Axes() = default;
    Axes(const std::initializer_list<int64_t>& values)
    {
        for (int64_t value : values) Append(value);
    }
    size_t GetDimNum() const { return count_; }
    void SetDimNum(size_t count) { count_ = count; }
    const int64_t& operator[](size_t axis) const { return values_[axis]; }
    int64_t& operator[](size_t axis) { return values_[axis]; }
    bool operator==(const Axes& other) const
    {
        return count_ == other.count_ && memcmp(values_, other.values_, count_ * sizeof *values_) == 0;
    }
    bool operator!=(const Axes& other) const { return !(*this == other); }

protected:
    int64_t Get(size_t axis) const { return axis < kMaxDimNum ? values_[axis] : INT64_MIN; }
    void Set(size_t axis, int64_t value)
    {
        if (axis >= kMaxDimNum) return;
        values_[axis] = value;
        if (count_ < axis) count_ = axis;  // as in the toolkit, the count stops short of this axis
    }
    void Append(int64_t value)
    {
        if (count_ < kMaxDimNum) values_[count_++] = value;
    }

private:
    size_t count_ = 0;
    int64_t values_[kMaxDimNum] = {};
};

struct Shape : Axes {
    static constexpr int64_t kInvalidDimValue = INT64_MIN;

    Shape() {}
    Shape(const std::initializer_list<int64_t>& lengths) : Axes(lengths) {}
    bool IsScalar() const { return GetDimNum() == 0; }
    void SetScalar() { SetDimNum(0); }
    int64_t GetDim(size_t axis) const { return Get(axis); }
    void SetDim(size_t axis, int64_t length) { Set(axis, length); }
    Shape& AppendDim(int64_t length) { return Append(length), *this; }
    int64_t GetShapeSize() const
    {
        int64_t size = 1;
        for (size_t axis = 0; axis < GetDimNum(); ++axis) {
            if (ge::MulOverflow(size, Get(axis), size)) return kInvalidDimValue;
        }
        return size;
    }
};

struct Stride : Axes {
    static constexpr int64_t kInvalidStrideValue = INT64_MIN;

    Stride() {}
    Stride(const std::initializer_list<int64_t>& steps) : Axes(steps) {}
    int64_t GetStride(size_t axis) const { return Get(axis); }
    void SetStride(size_t axis, int64_t step) { Set(axis, step); }
    Stride& AppendStride(int64_t step) { return Append(step), *this; }
};

struct StorageShape {
    StorageShape() {}
    StorageShape(const std::initializer_list<int64_t>& origin, const std::initializer_list<int64_t>& storage)
        : origin_(origin), storage_(storage) {}
    const Shape& GetShape() const { return origin_; }
    const Shape& GetOriginShape() const { return origin_; }
    const Shape& GetStorageShape() const { return storage_; }
    Shape& MutableShape() { return origin_; }
    Shape& MutableOriginShape() { return origin_; }
    Shape& MutableStorageShape() { return storage_; }
    bool operator==(const StorageShape& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
    bool operator!=(const StorageShape& other) const { return !(*this == other); }

private:
    Shape origin_, storage_;
};

// No tensor of ours has axes to add.
struct ExpandDimsType {
    ExpandDimsType() {}
    uint64_t GetFullSize() const { return 0; }
    bool IsExpandIndex(uint64_t) const { return false; }
    ge::graphStatus Expand(Shape&) const { return ge::GRAPH_SUCCESS; }
    ge::graphStatus Expand(const Shape& shape, Shape& expanded) const { return expanded = shape, ge::GRAPH_SUCCESS; }
    bool operator==(const ExpandDimsType&) const { return true; }
};

struct StorageFormat {
    StorageFormat() {}
    StorageFormat(ge::Format origin, ge::Format storage, const ExpandDimsType&) : origin_(origin), storage_(storage) {}
    ge::Format GetOriginFormat() const { return origin_; }
    ge::Format GetStorageFormat() const { return storage_; }
    void SetOriginFormat(ge::Format format) { origin_ = format; }
    void SetStorageFormat(ge::Format format) { storage_ = format; }
    ExpandDimsType GetExpandDimsType() const { return {}; }
    bool operator==(const StorageFormat& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
    bool operator!=(const StorageFormat& other) const { return !(*this == other); }

private:
    ge::Format origin_ = ge::FORMAT_ND, storage_ = ge::FORMAT_ND;
};

class CompileTimeTensorDesc {
public:
    ge::DataType GetDataType() const { return type_; }
    void SetDataType(ge::DataType type) { type_ = type; }
    const StorageFormat& GetFormat() const { return format_; }
    StorageFormat& MutableFormat() { return format_; }
    ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
    ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
    void SetOriginFormat(ge::Format format) { format_.SetOriginFormat(format); }
    void SetStorageFormat(ge::Format format) { format_.SetStorageFormat(format); }
    ExpandDimsType GetExpandDimsType() const { return {}; }
    bool IsExist() const { return exists_; }
    void SetExist(bool exists) { exists_ = exists; }

private:
    ge::DataType type_ = ge::DT_UNDEFINED;
    StorageFormat format_;
    bool exists_ = true;
};

using TensorAddress = void*;
enum TensorPlacement : int32_t { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };
enum TensorVersion : uint8_t { kTensorV1, kTensorV2 };

struct TensorPlacementUtils {
    static bool IsOnDevice(TensorPlacement place) { return place == kOnDeviceHbm || place == kOnDeviceP2p; }
    static bool IsOnHost(TensorPlacement place) { return place == kOnHost || place == kFollowing; }
    static bool IsOnDeviceHbm(TensorPlacement place) { return place == kOnDeviceHbm; }
};

class TensorData {
public:
    explicit TensorData(TensorAddress address = nullptr, const void* manager = nullptr, size_t size = 0,
                        TensorPlacement place = kTensorPlacementEnd)
        : address_(address), size_(size), place_(place) {}
    TensorAddress GetAddr() const { return address_; }
    size_t GetSize() const { return size_; }
    void SetSize(size_t size) { size_ = size; }
    TensorPlacement GetPlacement() const { return place_; }
    void SetPlacement(TensorPlacement place) { place_ = place; }

private:
    TensorAddress address_;
    size_t size_;
    TensorPlacement place_;
};

// The shape comes first, since operators cast a pointer to it into one to its tensor.
struct TensorShape {
    StorageShape shape_;
};

class Tensor : TensorShape, public CompileTimeTensorDesc {
public:
    Tensor() {}
    Tensor(const StorageShape& shape, const StorageFormat& format, ge::DataType type)
        : Tensor(shape, format, kTensorPlacementEnd, type, nullptr) {}
    Tensor(const StorageShape& shape, const StorageFormat& format, TensorPlacement place, ge::DataType type,
           TensorAddress address)
        : TensorShape{shape}, data_(address, nullptr, ge::GetSizeInBytes(GetShapeSize(), type), place)
    {
        MutableFormat() = format;
        SetDataType(type);
    }
    const StorageShape& GetShape() const { return shape_; }
    StorageShape& GetShape() { return shape_; }
    const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
    const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
    Shape& MutableStorageShape() { return shape_.MutableStorageShape(); }
    Shape& MutableOriginShape() { return shape_.MutableOriginShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    const void* GetAddr() const { return data_.GetAddr(); }
    void* GetAddr() { return data_.GetAddr(); }
    template <typename T> const T* GetData() const { return static_cast<const T*>(GetAddr()); }
    template <typename T> T* GetData() { return static_cast<T*>(GetAddr()); }
    void SetData(TensorData&& data) { data_ = data; }
    size_t GetSize() const { return data_.GetSize(); }
    void SetSize(size_t size) { data_.SetSize(size); }
    TensorPlacement GetPlacement() const { return data_.GetPlacement(); }
    void SetPlacement(TensorPlacement place) { data_.SetPlacement(place); }
    const TensorData& GetTensorData() const { return data_; }
    TensorData& MutableTensorData() { return data_; }
    TensorVersion GetVersion() const { return kTensorV1; }

private:
    TensorData data_;
};

template <typename T> class Range {
public:
    Range() = default;
    Range(T* least, T* most) : least_(least), most_(most) {}
    explicit Range(T* only) : Range(only, only) {}
    void SetMin(T* least) { least_ = least; }
    void SetMax(T* most) { most_ = most; }
    const T* GetMin() const { return least_; }
    const T* GetMax() const { return most_; }
    T* GetMin() { return least_; }
    T* GetMax() { return most_; }
    bool operator==(const Range& other) const { return *least_ == *other.least_ && *most_ == *other.most_; }

private:
    T* least_ = nullptr;
    T* most_ = nullptr;
};
using TensorRange = Range<Tensor>;
}
