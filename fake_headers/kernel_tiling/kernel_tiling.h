// What a tiling struct begins with if its operator communicates. Only their sizes matter to other code.
#pragma once
#include <cstdint>

namespace AscendC::tiling {
struct Mc2InitTiling { uint8_t reserved[64]; };
struct Mc2CcTiling { uint8_t reserved[512]; };
}
using AscendC::tiling::Mc2CcTiling;
using AscendC::tiling::Mc2InitTiling;
