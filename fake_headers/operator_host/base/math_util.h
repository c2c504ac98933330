// Integer helpers. Division by zero gives the dividend, and alignment to zero gives zero.
#pragma once
#include "export.h"

namespace Ops::Base {
template <typename T> using IfWhole = std::enable_if_t<std::is_integral_v<T>, T>;

template <typename T> IfWhole<T> FloorDiv(T a, T b) { return b == 0 ? a : a / b; }
template <typename T> IfWhole<T> FloorAlign(T a, T b) { return FloorDiv(a, b) * b; }
template <typename T> IfWhole<T> CeilDiv(T a, T b) { return b == 0 ? a : a / b + (a % b != 0 && (a < 0) == (b < 0)); }

template <typename T> IfWhole<T> CeilAlign(T a, T b)
{
    T aligned;
    return ge::MulOverflow(CeilDiv(a, b), b, aligned) ? std::numeric_limits<T>::max() : aligned;
}

template <typename T> std::enable_if_t<std::is_floating_point_v<T>, bool> IsFloatEqual(T a, T b)
{
    return a == b || std::abs(a - b) <= std::numeric_limits<T>::epsilon();
}

inline uint64_t LastPow2(uint64_t n) { return uint64_t(1) << (63 - __builtin_clzll(n | 1)); }

// The 32-bit MurmurHash3.
inline uint32_t MurmurHash(const void* data, uint32_t bytes, uint32_t seed = 271828)
{
    const auto rotated = [](uint32_t word, int bits) { return word << bits | word >> (32 - bits); };
    uint32_t hash = seed;
    for (uint32_t start = 0; start < bytes; start += 4) {
        uint32_t word = 0;
        memcpy(&word, static_cast<const char*>(data) + start, std::min(bytes - start, 4u));
        hash ^= rotated(word * 0xcc9e2d51, 15) * 0x1b873593;
        if (bytes - start >= 4) hash = rotated(hash, 13) * 5 + 0xe6546b64;
    }
    hash ^= bytes;
    hash = (hash ^ hash >> 16) * 0x85ebca6b;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35;
    return hash ^ hash >> 16;
}

struct SplitResult {
    int32_t splitCount = 0;
    int64_t splitFactor = 0, splitTailFactor = 0;
};

inline bool SplitIntoEqualByParts(int64_t length, int32_t parts, SplitResult& result)
{
    if (length <= 0 || parts <= 0) return false;
    const int64_t each = CeilDiv<int64_t>(length, parts);
    result = {int32_t(CeilDiv(length, each)), each, (length - 1) % each + 1};
    return true;
}

inline bool SplitIntoEqualByFactor(int64_t length, int32_t each, SplitResult& result)
{
    if (length <= 0 || each <= 0) return false;
    result = {int32_t(CeilDiv<int64_t>(length, each)), length > each ? each : 0, (length - 1) % each + 1};
    return true;
}
}
