#pragma once
#include <cstdint>

constexpr uint32_t LEAKY_TILE = 1024;

struct LeakyTilingData {
    uint32_t total;
    uint32_t perCore;
    float slope;
};
