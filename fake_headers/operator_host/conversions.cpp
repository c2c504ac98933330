// Appends an attribute to the tiling's bytes, as another type.
#include "prelude.h"

// Apart from opbase's, which the operator may link.
namespace {
#include "base/floats.h"
}

namespace gert {
namespace {
using Kind = AttrDataType;
using Ops::Base::bfloat16;
using Ops::Base::fp16_t;

// The kinds of one element type: alone, as a list, and as a list of lists.
#define ASC_ATTRIBUTE_KINDS(X) \
    X(Bool, bool) X(Int8, int8_t) X(Int16, int16_t) X(Int32, int32_t) X(Int64, int64_t) X(Uint8, uint8_t) \
    X(Uint16, uint16_t) X(Uint32, uint32_t) X(Uint64, uint64_t) X(Float32, float) X(Float16, fp16_t) \
    X(Bfloat16, bfloat16)

// Calls `use` with an element of the kind's type, and how deep its lists are.
template <typename Use> bool visit(Kind kind, Use use)
{
#define ASC_VISIT(Name, Type) \
    if (kind == Kind::k##Name) return use(Type(), 0); \
    if (kind == Kind::kList##Name) return use(Type(), 1); \
    if (kind == Kind::kListList##Name) return use(Type(), 2);
    ASC_ATTRIBUTE_KINDS(ASC_VISIT)
    return false;
}

template <typename Stored> void gather(const void* value, int depth, std::vector<long double>& numbers)
{
    if (depth == 0) {
        numbers.push_back(*static_cast<const Stored*>(value));
    } else if (depth == 1) {
        const auto list = static_cast<const TypedContinuousVector<Stored>*>(value);
        numbers.insert(numbers.end(), list->GetData(), list->GetData() + list->GetSize());
    } else {
        for (auto row : static_cast<const ContinuousVectorVector*>(value)->rows_) gather<Stored>(row, 1, numbers);
    }
}
}

ge::graphStatus TilingData::AppendConvertedAttrVal(const RuntimeAttrs* attrs, size_t index, Kind from, Kind to)
{
    const char* value = attrs ? attrs->GetStr(index) : nullptr;
    if (value == nullptr) return ge::GRAPH_FAILED;
    if (from == Kind::kString) return to == from ? Append(value, strlen(value)) : ge::GRAPH_FAILED;

    std::vector<long double> numbers;  // wide enough for every int64
    int listDepth = -1;
    visit(from, [&](auto element, int depth) {
        gather<decltype(element)>(value, listDepth = depth, numbers);
        return true;
    });
    const bool isAppended = visit(to, [&](auto element, int depth) {
        using Target = decltype(element);
        constexpr bool isWhole = std::is_integral_v<Target> && !std::is_same_v<Target, bool>;
        using Between = std::conditional_t<isWhole, int64_t, float>;
        const auto append = [&](long double number) { return Append(Target(Between(number))) == ge::GRAPH_SUCCESS; };
        return depth == listDepth && std::all_of(numbers.begin(), numbers.end(), append);
    });
    return isAppended ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}
}
