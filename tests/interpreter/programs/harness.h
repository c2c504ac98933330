// A case calls `put` with numbers. Natively they are printed; on the model they go to GM, after their count.
#pragma once
#ifdef IN_THREADS
#include "simt_api/asc_simt.h"
// Each thread has a log of its own, and thread 1 sits out, so that the others run under a mask.
__ubuf__ unsigned long logs[1];
inline void put(long number)
{
    __gm__ long* sink = (__gm__ long*)logs[0] + 1000 * threadIdx.x;
    sink[++sink[0]] = number;
}
#define CASE(name) \
    void name(); \
    __global__ void case_##name(long* log) \
    { \
        if (threadIdx.x == 0) logs[0] = (unsigned long)log; \
        asc_syncthreads(); \
        if (threadIdx.x != 1) name(); \
    } \
    void name()
#elif defined(__NPU_ARCH__)
static __gm__ long* sink;
inline void put(long number) { sink[++sink[0]] = number; }
#define CASE(name) \
    void name(); \
    __global__ __vector__ void case_##name(__gm__ long* log) { sink = log; name(); } \
    void name()
#else
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <map>
#include <string>
#include <utility>
using half = _Float16;
inline void put(long number) { std::printf("%ld\n", number); }
std::map<std::string, void (*)()> cases;
int main(int, char** words) { cases.at(words[1])(); }
#define CASE(name) \
    void name(); \
    auto registered_##name = cases[#name] = name; \
    void name()
#endif

inline void put_real(double number) { put(*reinterpret_cast<long*>(&number)); }
// Hides a constant from the compiler.
template <typename T> T opaque(T value)
{
#ifdef IN_THREADS
    T copies[2] = {value, value};
    return copies[threadIdx.x / 2];  // and that it is the same in every thread
#else
    return value;
#endif
}
