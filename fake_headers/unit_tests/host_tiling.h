// For a unit test that includes its operator's host headers, or asks for the tiling with ExecuteTiling.
#pragma once
#include <numeric>
#include <unordered_map>

using std::map;
using std::string;
using std::vector;

#include "../operator_host/graph.h"
#include "../operator_host/tensors.h"
#include "../operator_host/tiling_def.h"

namespace ascinterp {
template <typename T>
std::string json(const std::vector<T>& values);

template <typename T>
std::string json(const T& value)
{
    std::ostringstream text;
    text.precision(17);
    if constexpr (std::is_same_v<T, std::string>) {
        text << std::quoted(value);
    } else if constexpr (std::is_same_v<T, bool>) {
        text << std::boolalpha << value;
    } else if constexpr (std::is_floating_point_v<T>) {
        if (std::isfinite(value)) {
            text << std::showpoint << value;
        } else {
            text << (std::isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
        }
    } else if constexpr (std::is_arithmetic_v<T>) {
        text << +value;
    } else {
        text << value.json;
    }
    return text.str();
}

template <typename T>
std::string json(const std::vector<T>& values)
{
    std::string text;
    for (const T& value : values) {
        text += (text.empty() ? "" : ",") + json(value);
    }
    return "[" + text + "]";
}

inline std::string json(const gert::Shape& shape)
{
    std::vector<int64_t> lengths;
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        lengths.push_back(shape.GetDim(axis));
    }
    return json(lengths);
}

template <typename... T>
std::string jsonList(const T&... values)
{
    std::string text = ((json(values) + ",") + ...);
    text.back() = ']';
    return "[" + text;
}

#define ASC_FORMAT_NAME(name) #name,
inline std::string formatName(ge::Format format)
{
    static const char* const names[] = {ASC_FORMATS(ASC_FORMAT_NAME)};
    return size_t(format) < std::size(names) ? names[format] : "ND";
}

struct AnyValue {
    template <typename T>
    static AnyValue CreateFrom(const T& value) { return {ascinterp::json(value)}; }
    std::string json;
};
}

// Each repository has the same helper under its own name.
namespace Ops {
namespace Math { using ascinterp::AnyValue; }
namespace NN { using ascinterp::AnyValue; }
namespace Cv { using ascinterp::AnyValue; }
namespace Transformer { using ascinterp::AnyValue; }
}

namespace gert {
// The tiling is worked out for the modelled chip, so the test's own cores, UB size and compile info are left unread.
struct TilingContextPara {
    struct TensorDescription {
        TensorDescription(const StorageShape& shape, ge::DataType type, ge::Format format, bool isConst = false, void* values = nullptr)
            : json(ascinterp::jsonList(shape.GetStorageShape(), shape.GetOriginShape(), int(type),
                  ascinterp::formatName(format), isConst ? uint64_t(values) : 0)) {}
        std::string json;
    };
    struct OpAttr {
        OpAttr(const std::string& name, const ascinterp::AnyValue& value) : json(ascinterp::jsonList(name, value)) {}
        std::string json;
    };
    using Tensors = const std::vector<TensorDescription>&;
    using Attributes = const std::vector<OpAttr>&;
    using Counts = const std::vector<uint32_t>&;

#define ASC_UNREAD void* = nullptr, uint64_t = 0, uint64_t = 0, uint64_t = 0
    TilingContextPara(const std::string&, Tensors in, Tensors out, Attributes attrs, Counts ins, Counts outs, ASC_UNREAD)
        : json(ascinterp::jsonList(in, ins, out, outs, attrs)) {}
    TilingContextPara(const std::string& name, Tensors in, Tensors out, Counts ins, Counts outs, ASC_UNREAD)
        : TilingContextPara(name, in, out, std::vector<OpAttr>(), ins, outs) {}
    TilingContextPara(const std::string& name, Tensors in, Tensors out, Attributes attrs, ASC_UNREAD)
        : TilingContextPara(name, in, out, attrs, std::vector<uint32_t>(), std::vector<uint32_t>()) {}
    TilingContextPara(const std::string& name, Tensors in, Tensors out, ASC_UNREAD)
        : TilingContextPara(name, in, out, std::vector<OpAttr>()) {}
    std::string json;
};
}

struct TilingInfo {
    int64_t tilingKey = -1;
    std::vector<int64_t> workspaceSizes;
    std::unique_ptr<uint8_t[]> tilingData;
    size_t tilingDataSize = 0;
    size_t blockNum = 0;
};

// The answer is the key, the blocks, the number of bytes and of workspaces, each workspace's size, and then the bytes.
inline bool ExecuteTiling(const gert::TilingContextPara& question, TilingInfo& info)
{
    const int64_t* answer = ascinterp::Call{"ExecuteTiling"}(question.json.data(), question.json.size());
    if (answer == nullptr) {
        return false;
    }
    const int64_t* data = answer + 4 + answer[3];
    info = {answer[0], {answer + 4, data}, std::make_unique<uint8_t[]>(answer[2]), size_t(answer[2]), size_t(answer[1])};
    memcpy(info.tilingData.get(), data, answer[2]);
    return true;
}
