// BEGIN_TILING_DATA_DEF. A field is aligned to its own size; a nested struct and the whole, to 8 bytes.
#pragma once

namespace optiling {
class TilingDef {
public:
    size_t GetDataSize() const { return size_; }
    const char* GetTilingClassName() const { return name_; }
    void SaveToBuffer(void* buffer, size_t capacity);
    // From now on, fields are written straight to `data`.
    void SetDataPtr(void* data);

protected:
    // Each adds a field, and returns its offset.
    size_t AscPlace(size_t size, size_t alignment);
    size_t AscNest(TilingDef& inner);
    uint8_t* AscBytes();

    const char* name_ = "";

private:
    struct AscNested {
        ptrdiff_t member;  // from this object, so that a copy finds its own
        size_t offset;
    };
    TilingDef& AscInner(const AscNested& nested);

    size_t size_ = 0;
    uint8_t* outside_ = nullptr;
    // A copy shares the bytes, as the toolkit's does: operators fill a copy, and then save the original.
    std::shared_ptr<std::vector<uint8_t>> own_ = std::make_shared<std::vector<uint8_t>>();
    std::vector<AscNested> nested_;
};
}

#define BEGIN_TILING_DATA_DEF(Name) \
    class Name : public ::optiling::TilingDef { \
    public: \
        Name() { name_ = #Name, AscPlace(0, 8); } \
        explicit Name(void* data) : Name() { SetDataPtr(data); }

#define TILING_DATA_FIELD_DEF(Type, field) \
public: \
    void set_##field(Type value) { memcpy(AscBytes() + field##Offset_, &(field##Value_ = value), sizeof value); } \
    Type get_##field() const { return field##Value_; } \
\
private: \
    Type field##Value_ = {}; \
    size_t field##Offset_ = AscPlace(sizeof(Type), sizeof(Type));

#define TILING_DATA_FIELD_DEF_ARR(Type, count, field) \
public: \
    void set_##field(const Type* values) { memmove(get_##field(), values, (count) * sizeof(Type)); } \
    Type* get_##field() { return reinterpret_cast<Type*>(AscBytes() + field##Offset_); } \
\
private: \
    size_t field##Offset_ = AscPlace((count) * sizeof(Type), sizeof(Type));

#define TILING_DATA_FIELD_DEF_STRUCT(Type, field) \
public: \
    Type field; \
\
private: \
    size_t field##Offset_ = AscNest(field);

#define END_TILING_DATA_DEF };
#define REGISTER_TILING_DATA_CLASS(type, Name)
