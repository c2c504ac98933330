#include "../../../include/adv_api/tiling_api.h"

namespace AscendC {
void GetStepTiling(const ge::Shape& shape, optiling::StepTiling& tiling)
{
    const auto* platform = platform_ascendc::PlatformAscendCManager::GetInstance();
    const uint32_t sizes[3] = {uint32_t(platform->GetCurNpuArch()), BlockBytes()};
    tiling.set_count(shape.GetShapeSize());
    tiling.set_sizes(sizes);
}
}
