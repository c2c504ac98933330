// What rewritten host code calls. A system header, so that it is never pruned.
#pragma once
#pragma GCC system_header

// Programs count on the vendor's headers to bring these in.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <array>
#include <cerrno>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include "../ascendc/simt/dim3.h"
#include "link.h"
#include "numbers.h"

extern "C" inline float aclFloat16ToFloat(uint16_t value) { return __builtin_bit_cast(ascinterp::Half, value); }
extern "C" inline uint16_t aclFloatToFloat16(float value) { return ascinterp::Half(value).bits; }

namespace ascinterp {
template <typename T>
uint64_t word(T value) { return (uint64_t)value; }

struct Reply {
    template <typename T>
    operator T() const { return (T)value; }
    uint64_t value;
};

struct Call {
    template <typename... Arguments>
    Reply operator()(Arguments... arguments) const
    {
        const uint64_t words[WORDS] = {word(arguments)...};
        return {request(name, words)};
    }
    const char* name;
};

// The configuration in <<<...>>>. It lives while the kernel's stub is called, and launches may nest in arguments.
class Launch {
public:
    template <typename Second = int>
    Launch(int site, dim3 blocks, Second = 0, void* stream = nullptr)
        : site(site), blocks(uint64_t{blocks.x} * blocks.y * blocks.z), stream(stream), outer(current)
    {
        current = this;
    }
    Launch(int site, dim3 blocks, dim3 threads, size_t, void* stream) : Launch(site, blocks, 0, stream)
    {
        hasThreads = true;
    }
    Launch(const Launch&) = delete;
    ~Launch() { current = outer; }

    // The body of every kernel. `tag` is a type local to it, whose name spells out the instantiation.
    template <typename... Parameters>
    static void send(int kernel, const std::type_info& tag, const Parameters&... parameters)
    {
        const uint64_t spans[][2] = {{word(__builtin_addressof(parameters)), sizeof(Parameters)}..., {}};
        char* name = demangle(tag.name());
        at(current ? current->site : kernel);
        if (current == nullptr) {
            Call{"PlainCall"}();
        } else if (current->hasThreads) {
            Call{"LaunchThreads"}();
        } else {
            const size_t count = sizeof...(Parameters);
            Call{"Launch"}(name, strlen(name), spans, count, current->blocks, current->stream, kernel);
        }
        free(name);
    }

private:
    static inline thread_local Launch* current = nullptr;
    int site;
    uint64_t blocks;
    void* stream;
    Launch* outer;
    bool hasThreads = false;
};
}

// The file is opened here, since its path is relative to the program's working directory.
extern "C" inline int aclmdlRIDebugJsonPrint(void* graph, const char* path, uint32_t)
{
    const char* text = nullptr;
    if (int error = ascinterp::Call{"aclmdlRIDebugJsonPrint"}(graph, &text)) {
        return error;
    }
    FILE* file = fopen(path, "w");
    if (file == nullptr) {
        return 100000;  // ACL_ERROR_INVALID_PARAM
    }
    fputs(text, file);
    return fclose(file);
}
