// Keeps what operators declare, and writes it as JSON.
#include "prelude.h"
#include "driver.h"
#include "op_def.h"

namespace ascinterp {
namespace {
struct Declared {
    Registered functions;
    ops::OpDef* (*make)(const char*) = nullptr;
    std::map<std::string, ops::OpAICoreConfig (*)()> laterConfigs;
    std::map<std::string, ops::OpAICoreConfig> configs;
};

// A function, since the constructors of globals call it.
std::map<std::string, Declared>& operators()
{
    static std::map<std::string, Declared> all;
    return all;
}

std::string number(double value)
{
    if (!std::isfinite(value)) return std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
    char text[32];
    snprintf(text, sizeof text, "%.17g", value);
    return text;
}

std::string describePort(const ops::OpParamDef& port)
{
    return jsonObject({
        {"name", json(port.name_.c_str())},
        {"kind", json(int64_t(port.kind_))},
        {"types", jsonList(port.types_, jsonType)},
        {"formats", jsonList(port.formats_, [](ge::Format format) { return json(ge::GetFormatName(format)); })},
        {"any_type", json(port.anyType_)},
        {"any_format", json(port.anyFormat_)},
        {"needs_values", json(port.needsValues_)},
        {"has_computed_shape", json(port.hasComputedShape_)},
        {"initial", jsonList(port.initial_, [](const ops::ScalarVar& each) { return number(each.value_); })},
        {"followed", json(port.followed_.c_str())},
        {"follows", json(int64_t(port.follows_))},
    });
}

std::string describePorts(const std::string& soc, const ops::PortOwner& owner)
{
    return jsonObject({
        {"soc", json(soc.c_str())},
        {"inputs", jsonList(owner.inputs_, describePort)},
        {"outputs", jsonList(owner.outputs_, describePort)},
    });
}

std::string describeAttribute(const Attribute& attribute)
{
    return jsonObject({
        {"name", json(attribute.name.c_str())},
        {"kind", json(attribute.kind)},
        {"default", attribute.json},
        {"is_required", json(attribute.isRequired)},
    });
}

std::string describe(const std::string& type)
{
    const Registered& entry = defined(type);
    const auto describeConfig = [](auto& config) { return describePorts(config.first, config.second); };
    return jsonObject({
        {"name", json(type.c_str())},
        {"ports", describePorts("", *entry.definition)},
        {"configs", jsonList(operators()[type].configs, describeConfig)},
        {"attributes", jsonList(entry.definition->attributes_, describeAttribute)},
        {"private_attributes", jsonList(entry.privateAttributes, describeAttribute)},
        {"values_read", json(entry.valuesRead)},
        {"infers_shapes", json(entry.inferShape != nullptr)},
        {"has_tiling", json(entry.tiling != nullptr)},
    });
}

ops::OpParamDef& portNamed(std::deque<ops::OpParamDef>& ports, const char* name)
{
    for (ops::OpParamDef& port : ports) {
        if (port.name_ == name) return port;
    }
    ports.emplace_back().name_ = name;
    return ports.back();
}
}

Registered& registered(const char* type) { return operators()[type].functions; }
bool define(const char* type, ops::OpDef* (*make)(const char*)) { return operators()[type].make = make; }

bool configure(const char* type, const char* soc, ops::OpAICoreConfig (*make)())
{
    return operators()[type].laterConfigs[soc] = make;
}

Registered& defined(const std::string& type)
{
    Declared& declared = operators()[type];
    Registered& entry = declared.functions;
    ops::OpDef& definition = *(entry.definition = declared.make(type.c_str()));
    for (auto& [soc, make] : declared.laterConfigs) declared.configs[soc] = make();
    if (!entry.inferShape) entry.inferShape = definition.GetInferShape();
    if (!entry.inferType) entry.inferType = definition.GetInferDataType();
    if (!entry.tiling) entry.tiling = definition.AICore().GetTiling();
    return entry;
}

std::string describeOperators()
{
    std::vector<std::string> types;
    for (auto& [type, declared] : operators()) {
        if (declared.make) types.push_back(type);
    }
    return jsonList(types, describe);
}

std::string json(bool value) { return value ? "true" : "false"; }
std::string json(int64_t value) { return std::to_string(value); }
std::string json(float value) { return number(value); }
std::string json(const std::vector<bool>& values) { return jsonList(values, [](bool each) { return json(each); }); }
std::string json(const std::vector<float>& values) { return jsonList(values, number); }
std::string json(const std::vector<int64_t>& values) { return jsonList(values, [](auto each) { return json(each); }); }

std::string json(const std::vector<std::vector<int64_t>>& rows)
{
    return jsonList(rows, [](auto& row) { return json(row); });
}

std::string json(const char* text)
{
    std::string quoted = "\"";
    for (; text && *text; ++text) {
        char letter[8];
        const bool isSpecial = uint8_t(*text) < ' ' || *text == '"' || *text == '\\';
        snprintf(letter, sizeof letter, isSpecial ? "\\u%04x" : "%c", *text);
        quoted += letter;
    }
    return quoted + '"';
}
}

namespace ops {
OpParamDef& OpParamDef::DataType(const std::vector<ge::DataType>& types) { return types_ = types, *this; }
OpParamDef& OpParamDef::Format(const std::vector<ge::Format>& formats) { return formats_ = formats, *this; }
OpParamDef& OpParamDef::InitValue(const std::vector<ScalarVar>& values) { return initial_ = values, *this; }

PortOwner::PortOwner() = default;
PortOwner::~PortOwner() = default;
OpParamDef& PortOwner::Input(const char* name) { return ascinterp::portNamed(inputs_, name); }
OpParamDef& PortOwner::Output(const char* name) { return ascinterp::portNamed(outputs_, name); }

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, const OpAICoreConfig& config)
{
    return ascinterp::operators()[type_].configs[soc] = config, *this;
}

OpDef::OpDef(const char* type) { core_.type_ = type; }
OpDef::~OpDef() = default;

OpAttrDef& OpDef::Attr(const char* name)
{
    for (OpAttrDef& attribute : attributes_) {
        if (attribute.name == name) return attribute;
    }
    attributes_.emplace_back().name = name;
    return attributes_.back();
}
}
