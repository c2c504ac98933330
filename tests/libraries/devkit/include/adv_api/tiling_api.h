#pragma once
#include "graph/tensor.h"
#include "math/step_tilingdata.h"
#include "tiling/platform/platform_ascendc.h"

namespace AscendC {
void GetStepTiling(const ge::Shape& shape, optiling::StepTiling& tiling);
uint32_t BlockBytes();
}
