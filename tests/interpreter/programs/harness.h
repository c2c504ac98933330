// A case calls `put` with numbers. Natively they are printed; on the model they go to GM, after their count.
#pragma once
#ifdef __NPU_ARCH__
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
template <typename T> T opaque(T value) { return value; }
