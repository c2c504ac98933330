// What driver.cpp, definitions.cpp and library.cpp ask of one another.
#pragma once

namespace ascinterp {
// About the chip. One that is not known ends the call.
std::string factText(const std::string& key);

// Makes the operator's definition, whose functions then join those that IMPL_OP gave.
Registered& defined(const std::string& type);
std::string describeOperators();

template <typename Items, typename Spell> std::string jsonList(const Items& items, Spell spell)
{
    std::string text;
    for (const auto& item : items) text += (text.empty() ? "" : ", ") + std::string(spell(item));
    return "[" + text + "]";
}

inline std::string jsonObject(std::initializer_list<std::pair<const char*, std::string>> fields)
{
    std::string text = jsonList(fields, [](auto& field) { return json(field.first) + ": " + field.second; });
    return text.front() = '{', text.back() = '}', text;
}

inline std::string jsonType(ge::DataType type) { return json(ge::TypeUtils::DataTypeToSerialString(type).c_str()); }
}
