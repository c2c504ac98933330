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
    template <typename... Rest>
    Launch(int site, dim3 grid, Rest... rest) : site(site), configuration{grid}, outer(current)
    {
        static_assert(sizeof...(Rest) <= 3, "a launch takes at most four values between <<< and >>>");
        (add(rest), ...);
        current = this;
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
        } else {
            const size_t count = sizeof...(Parameters);
            Call{"Launch"}(name, strlen(name), spans, count, &current->configuration, kernel);
        }
        free(name);
    }

private:
    // Which value means what depends on the kind of kernel, so ascinterp/host/configuration.py decides.
    struct Configuration {
        dim3 grid, threads = 0;
        uint32_t count = 1, secondIsShape = false;
        uint64_t rest[3] = {};
    };

    void add(dim3 threads)
    {
        configuration.threads = threads;
        configuration.secondIsShape = true;
        ++configuration.count;
    }
    template <typename T>
    void add(T value)
    {
        const bool isSecond = configuration.count == 1;
        if (isSecond) {
            configuration.threads = word(value);
        }
        // Older code passes a pointer in second place.
        configuration.rest[configuration.count++ - 1] = isSecond && std::is_pointer_v<T> ? 0 : word(value);
    }

    static inline thread_local Launch* current = nullptr;
    int site;
    Configuration configuration;
    Launch* outer;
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
