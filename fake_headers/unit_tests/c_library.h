// What a CPU build lends a kernel. A test's own header commonly reads the tiling with memcpy.
#pragma once

typedef float float_t;
typedef double double_t;

__aicore__ inline void* __asc_copy_bytes(void* target, const void* source, size_t size)
{
    for (size_t i = 0; i < size; ++i) {
        ((uint8_t*)target)[i] = ((const uint8_t*)source)[i];
    }
    return target;
}

namespace std {
using ::__asc_copy_bytes;
}

#define memcpy __asc_copy_bytes
#define memcpy_s(target, room, source, size) (__asc_copy_bytes(target, source, size), 0)
