#pragma once
#include <cstdint>
struct Plan {
    int64_t rows;
    int64_t columns;
    int64_t rowsPerCore;
    int64_t tile;
};
