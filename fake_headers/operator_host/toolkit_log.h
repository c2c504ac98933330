// The toolkit's own ways to log and to report an error. The log has the same text, so a report adds nothing.
#pragma once

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_EVENT 16
#define DEBUG_LOG_MASK 0x10000
enum { OP = 63, ASCENDCKERNEL = 70 };
extern "C" int32_t CheckLogLevel(int32_t module, int32_t level);
extern "C" void DlogRecord(int32_t module, int32_t level, const char* format, ...);
#define dlog_error(module, ...) ascinterp::logError(__FILE__, __LINE__, __VA_ARGS__)
#define DlogSub(module, part, level, ...) ((level) == DLOG_ERROR ? dlog_error(module, __VA_ARGS__) : (void)0)
#define dlog_warn(...) ((void)0)
#define dlog_info(...) ((void)0)
#define dlog_debug(...) ((void)0)

#define REPORT_INNER_ERR_MSG(...) ((void)0)
#define REPORT_PREDEFINED_ERR_MSG(...) ((void)0)
#define REPORT_INNER_ERROR(...) ((void)0)
#define REPORT_CALL_ERROR(...) ((void)0)
#define REPORT_INPUT_ERROR(...) ((void)0)
#define REG_FORMAT_ERROR_MSG(...)
