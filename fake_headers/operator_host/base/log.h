// Logging and checks. Only errors are kept, and the arguments of other messages are not evaluated.
#pragma once
#include <sys/syscall.h>
#include <unistd.h>

#include "../toolkit_log.h"

constexpr int32_t OP_MODULE_ID = 63;

namespace Ops::Base {
inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::GetFormatName(format); }

inline std::string ToString(const gert::Shape& shape)
{
    return ascinterp::json(std::vector<int64_t>(&shape[0], &shape[0] + shape.GetDimNum()));
}

inline std::string ToString(const std::vector<const gert::Shape*>& shapes)
{
    std::string text;
    for (const gert::Shape* shape : shapes) text += (text.empty() ? "" : ", ") + ToString(*shape);
    return "[" + text + "]";
}

template <typename T> constexpr bool IsContextType() { return !std::is_convertible_v<T, std::string>; }
inline const char* GetSafeStr(const char* text) { return text; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline const char* GetOpInfo(const char* name) { return name ? name : "nil"; }
inline const std::string& GetOpInfo(const std::string& name) { return name; }
inline std::string GetOpInfo(const gert::ExtendedKernelContext* context) { return context ? context->GetNodeName() : ""; }
inline uint64_t GetTid() { return 0; }
}

namespace ascinterp {
// The first part names what is at fault. The last is what was expected, or else a reason.
template <typename... Parts>
void complain(const char* file, int line, const char* fault, bool endsWithExpected, const Parts&... parts)
{
    std::ostringstream text;
    size_t place = 0;
    const auto before = [&] {
        if (++place == 1) return " of ";
        return endsWithExpected && place == sizeof...(parts) ? ", expected " : ": ";
    };
    ((text << before() << parts), ...);
    logError(file, line, "%s%s", fault, text.str().c_str());
}
}

#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define likely(condition) __builtin_expect(!!(condition), 1)
#define OP_LOGD(...) ((void)0)
#define OP_LOGI(...) ((void)0)
#define OP_LOGW(...) ((void)0)
#define OP_LOGE(op, ...) ascinterp::logError(__FILE__, __LINE__, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define OP_LOGE_LIBOPAPI_REPORT OP_LOGE
#ifndef OP_SUBMOD_NAME
#define OP_SUBMOD_NAME "OPS_BASE"
#endif
#define OpLogSub(module, level, op, ...) ((level) == DLOG_ERROR ? OP_LOGE(op, __VA_ARGS__) : (void)0)
#define OpLogErrSub OpLogSub
#define D_OP_LOGD OP_LOGD
#define D_OP_LOGI OP_LOGI
#define D_OP_LOGW OP_LOGW
#define D_OP_LOGE OP_LOGE

#define OP_CHECK_IF(condition, log, leave) \
    do { \
        if (condition) { \
            log; \
            leave; \
        } \
    } while (0)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)

#define ASC_COMPLAIN(...) ascinterp::complain(__FILE__, __LINE__, __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(op, ...) ASC_COMPLAIN("invalid input shape", true, __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(op, ...) ASC_COMPLAIN("invalid attribute", true, __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(op, ...) ASC_COMPLAIN("invalid attribute size", true, __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(op, ...) ASC_COMPLAIN("invalid input", true, __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(op, ...) ASC_COMPLAIN("invalid input shape size", true, __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(op, ...) ASC_COMPLAIN("invalid input format", true, __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(op, ...) ASC_COMPLAIN("invalid input type", true, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(op, ...) ASC_COMPLAIN("invalid shape", true, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(op, ...) ASC_COMPLAIN("invalid shape", false, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(op, ...) ASC_COMPLAIN("invalid shapes", false, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(op, ...) ASC_COMPLAIN("invalid rank", true, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(op, ...) ASC_COMPLAIN("invalid rank", false, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(op, ...) ASC_COMPLAIN("invalid ranks", false, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(op, ...) ASC_COMPLAIN("invalid shape size", true, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(op, ...) ASC_COMPLAIN("invalid shape size", false, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(op, ...) ASC_COMPLAIN("invalid shape sizes", false, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(op, ...) ASC_COMPLAIN("invalid format", true, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(op, ...) ASC_COMPLAIN("invalid format", false, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(op, ...) ASC_COMPLAIN("invalid formats", false, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(op, ...) ASC_COMPLAIN("invalid type", true, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(op, ...) ASC_COMPLAIN("invalid type", false, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(op, ...) ASC_COMPLAIN("invalid types", false, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(op, ...) ASC_COMPLAIN("invalid tensor count", true, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(op, ...) ASC_COMPLAIN("invalid tensor counts", false, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(op, ...) ASC_COMPLAIN("invalid value", true, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(op, ...) ASC_COMPLAIN("invalid list size", true, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(op, ...) ASC_COMPLAIN("invalid value", false, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(op, ...) ASC_COMPLAIN("invalid values", false, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(op, ...) ASC_COMPLAIN("invalid stride", true, __VA_ARGS__)
#define OP_LOGE_FOR_FILE_PATH(op, ...) ASC_COMPLAIN("bad path", false, __VA_ARGS__)
#define OP_LOGE_FOR_FILE_OPEN(op, ...) ASC_COMPLAIN("cannot open", false, __VA_ARGS__)
#define OP_LOGE_FOR_FILE_PARSE(op, ...) ASC_COMPLAIN("cannot parse", false, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG(op, ...) ASC_COMPLAIN("invalid config", true, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(op, ...) ASC_COMPLAIN("invalid config", false, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON(op, ...) ASC_COMPLAIN("invalid configs", false, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_GRAPH_NODE(op, ...) ASC_COMPLAIN("invalid graph node", false, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(op, ...) ASC_COMPLAIN("invalid argument", false, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(op, ...) ASC_COMPLAIN("invalid list size", false, __VA_ARGS__)
