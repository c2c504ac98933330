#include "register/op_impl_registry.h"

static ge::graphStatus Sizes(gert::TilingContext* context)
{
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, *context->GetTilingData<uint64_t>());
    return context->SetBlockDim(platform.GetCoreNumAiv());
}
IMPL_OP_OPTILING(Probe).Tiling(Sizes);
