// The stand-ins' larger functions. They are compiled once, and not with each source of each operator.
#include "prelude.h"
#include "driver.h"
#include "template_keys.h"

using ascinterp::fact;

namespace {
struct TypeRow {
    ge::DataType type;
    const char* name;
    int bits;
};
#define ASC_TYPE_ROW(name, number, bits) {ge::DT_##name, "DT_" #name, bits},
#define ASC_FORMAT_NAME(name) #name,
constexpr TypeRow TYPES[] = {ASC_DATA_TYPES(ASC_TYPE_ROW)};
constexpr const char* FORMATS[] = {ASC_FORMATS(ASC_FORMAT_NAME)};

TypeRow rowOf(ge::DataType type)
{
    for (const TypeRow& row : TYPES) {
        if (row.type == type) return row;
    }
    return {ge::DT_UNDEFINED, "DT_UNDEFINED", 0};
}
}

namespace ge {
const std::vector<int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM}, UNKNOWN_RANK = {UNKNOWN_DIM_NUM}, DUMMY_SHAPE = {-3};

int GetSizeByDataType(DataType type)
{
    const int bits = rowOf(type).bits;
    return bits == 0 ? -1 : bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

int64_t GetSizeInBytes(int64_t count, DataType type)
{
    const int bits = rowOf(type).bits;
    return count < 0 || bits == 0 ? -1 : (count * bits + 7) / 8;
}

const char* GetFormatName(Format format)
{
    return GetPrimaryFormat(format) < FORMAT_END ? FORMATS[GetPrimaryFormat(format)] : "RESERVED";
}

std::string TypeUtils::DataTypeToSerialString(DataType type) { return rowOf(type).name; }

DataType TypeUtils::SerialStringToDataType(const std::string& name)
{
    for (const TypeRow& row : TYPES) {
        if (name == row.name) return row.type;
    }
    return name == "DT_BFLOAT16" ? DT_BF16 : DT_UNDEFINED;
}

Format TypeUtils::SerialStringToFormat(const std::string& name)
{
    const auto found = std::find(FORMATS, FORMATS + FORMAT_END, name);
    return found == FORMATS + FORMAT_END ? FORMAT_RESERVED : Format(found - FORMATS);
}

bool TypeUtils::GetDataTypeLength(DataType type, uint32_t& length)
{
    return rowOf(type).bits != 0 && (length = GetSizeByDataType(type), true);
}

graphStatus Shape::SetDim(size_t axis, int64_t length)
{
    return axis < dims_.size() ? (dims_[axis] = length, GRAPH_SUCCESS) : GRAPH_FAILED;
}

int64_t Shape::GetShapeSize() const
{
    int64_t size = !dims_.empty();
    for (int64_t length : dims_) {
        if (length < 0) return UNKNOWN_DIM;
        size *= length;
    }
    return size;
}
}

namespace gert {
Tensor* Ports::At(size_t index) const { return index < tensors.size() ? tensors[index] : nullptr; }
const AnchorInstanceInfo* Ports::Port(size_t ir) const { return ir < ports.size() ? &ports[ir] : nullptr; }

Tensor* Ports::At(size_t ir, size_t member) const
{
    const AnchorInstanceInfo* port = Port(ir);
    return port && member < port->GetInstanceNum() ? At(port->GetInstanceStart() + member) : nullptr;
}

std::unique_ptr<uint8_t[]> TilingData::CreateCap(size_t capacity)
{
    std::unique_ptr<uint8_t[]> memory(new uint8_t[sizeof(TilingData) + capacity]());
    reinterpret_cast<TilingData*>(memory.get())->Init(capacity, memory.get() + sizeof(TilingData));
    return memory;
}

void* TilingData::Expand(size_t bytes)
{
    if (bytes > capacity_ || size_ > capacity_ - bytes) return nullptr;
    size_ += bytes;
    return static_cast<uint8_t*>(data_) + size_ - bytes;
}

OpImplRegisterV2& OpImplRegisterV2::InferOutDataTypeSameWithFirstInput()
{
    return InferDataType([](InferDataTypeContext* context) {
        for (size_t index = 0; index < context->GetComputeNodeOutputNum(); ++index) {
            context->SetOutputDataType(index, context->GetInputDataType(0));
        }
        return ge::GRAPH_SUCCESS;
    });
}

OpImplRegisterV2& OpImplRegisterV2::InputsDataDependency(Indices inputs)
{
    entry_->valuesRead.insert(entry_->valuesRead.end(), inputs.begin(), inputs.end());
    return *this;
}

OpImplRegisterV2& OpImplRegisterV2::Private(const char* name, const char* kind, const std::string& json)
{
    entry_->privateAttributes.push_back({name, kind, json, false});
    return *this;
}
}

namespace optiling {
uint8_t* TilingDef::AscBytes() { return outside_ ? outside_ : own_->data(); }
TilingDef& TilingDef::AscInner(const AscNested& nested) { return *(TilingDef*)((char*)this + nested.member); }

size_t TilingDef::AscPlace(size_t size, size_t alignment)
{
    const size_t offset = (size_ + alignment - 1) / alignment * alignment;
    own_->resize(size_ = offset + size);
    return offset;
}

size_t TilingDef::AscNest(TilingDef& inner)
{
    nested_.push_back({(char*)&inner - (char*)this, AscPlace(inner.size_, 8)});
    return nested_.back().offset;
}

void TilingDef::SetDataPtr(void* data)
{
    if (data == nullptr) return;
    outside_ = static_cast<uint8_t*>(data);
    for (const AscNested& nested : nested_) AscInner(nested).SetDataPtr(outside_ + nested.offset);
}

void TilingDef::SaveToBuffer(void* buffer, size_t capacity)
{
    if (size_ == 0 || memmove_s(buffer, capacity, AscBytes(), size_) != EOK) return;
    for (const AscNested& nested : nested_) {
        AscInner(nested).SaveToBuffer(static_cast<uint8_t*>(buffer) + nested.offset, capacity - nested.offset);
    }
}
}

namespace fe {
bool PlatFormInfos::GetPlatformRes(const std::string& label, const std::string& key, std::string& value)
{
    return value = ascinterp::factText(key), true;
}

uint32_t PlatFormInfos::GetCoreNumByType(const std::string& type) const
{
    return fact(type == "VectorCore" || type == "MIX_VECTOR_CORE" ? "vector_core_cnt" : "cube_core_cnt");
}

std::string OptionalInfos::GetSocVersion() const { return ascinterp::factText("SoC_version"); }
uint32_t OptionalInfos::GetAICoreNum() const { return fact("ai_core_cnt"); }

PlatformInfoManager& PlatformInfoManager::Instance()
{
    static PlatformInfoManager manager;
    return manager;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo& chip, OptionalInfo& options)
{
    const auto size = [](const char* key) { return uint64_t(fact(key)); };
    options = {OptionalInfos().GetSocVersion(), OptionalInfos().GetAICoreNum()};
    chip.str_info = {ascinterp::factText("Short_SoC_version")};
    chip.soc_info = {options.ai_core_num, uint32_t(fact("vector_core_cnt")), size("l2_size"), size("memory_size")};
    chip.ai_core_spec = {
        size("l0_a_size"), size("l0_b_size"), size("l0_c_size"), size("l1_size"), size("ub_size"), size("ubblock_size"),
    };
    return 0;
}
}

namespace ascinterp {
namespace {
// `listed` is a list, or a count of ranges with their ends, which further values may follow.
std::vector<uint64_t> expanded(const std::vector<uint64_t>& listed)
{
    if (listed[0] == ASCENDC_TPL_UI_LIST) return {listed.begin() + 1, listed.end()};
    std::vector<uint64_t> values;
    size_t next = 2;
    for (; next < 2 + 2 * listed.at(1); next += 2) {
        for (uint64_t value = listed.at(next); value <= listed.at(next + 1); ++value) values.push_back(value);
    }
    if (listed[0] == ASCENDC_TPL_UI_MIX) values.insert(values.end(), listed.begin() + next, listed.end());
    return values;
}
}

uint64_t packKey(const std::vector<KeyField>& fields, std::initializer_list<uint64_t> values, const char* file, int line)
{
    uint64_t key = 0;
    int used = 0;
    for (size_t place = 0; place < std::min(fields.size(), values.size()); ++place) {
        const KeyField& field = fields[place];
        uint64_t code = values.begin()[place];
        if (!field.listed.empty()) {
            const std::vector<uint64_t> known = expanded(field.listed);
            const auto found = std::find(known.begin(), known.end(), code);
            if (found == known.end()) {
                logError(file, line, "%" PRIu64 " is not a declared value of the template key `%s`", code, field.name);
                return INVALID_TILING_KEY;
            }
            code = found - known.begin();
        }
        if (used + field.bits > 64) {
            logError(file, line, "the template keys need more than 64 bits");
            return INVALID_TILING_KEY;
        }
        key |= code << used;
        used += field.bits;
    }
    return key;
}
}
