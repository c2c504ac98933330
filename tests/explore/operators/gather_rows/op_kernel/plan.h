#pragma once
#include <cstdint>
struct Plan {
    int64_t count;
    int64_t width;
};
