// What library.cpp and the SDK's host helpers ask of driver.cpp, for a program that has a main() of its own.
#include "prelude.h"
#include "driver.h"

#include "../host/link.h"

namespace ascinterp {
namespace {
void logFormatted(const char* format, va_list values)
{
    char text[2048];
    vsnprintf(text, sizeof text, format, values);
    fprintf(stderr, "the toolkit's log: %.*s\n", int(strcspn(text, "\n")), text);
}
}

std::string factText(const std::string& key) { return askFact(key.c_str()); }

void logError(const char*, int, const char* format, ...)
{
    va_list values;
    va_start(values, format);
    logFormatted(format, values);
    va_end(values);
}
}

extern "C" int32_t CheckLogLevel(int32_t module, int32_t level) { return level >= 3; }

extern "C" void DlogRecord(int32_t module, int32_t level, const char* format, ...)
{
    va_list values;
    va_start(values, format);
    if (CheckLogLevel(module, level)) ascinterp::logFormatted(format, values);
    va_end(values);
}
