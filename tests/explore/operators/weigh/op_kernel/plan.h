#pragma once
#include <cstdint>
struct Plan {
    int64_t total;
    int64_t terms;
    int64_t hasBias;
    int64_t negates;
};
