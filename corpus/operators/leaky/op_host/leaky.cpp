#include "../op_kernel/leaky_tiling_data.h"
#include "log/log.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

static ge::graphStatus Plan(gert::TilingContext* context)
{
    float slope = *context->GetAttrs()->GetFloat(0);
    if (slope < 0) {
        OP_LOGE(context->GetNodeName(), "the slope must not be negative, but it is %g", slope);
        return ge::GRAPH_FAILED;
    }
    uint32_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    uint32_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    uint32_t tiles = total ? (total + LEAKY_TILE - 1) / LEAKY_TILE : 1;
    uint32_t tilesPerCore = (tiles + cores - 1) / cores;
    *context->GetTilingData<LeakyTilingData>() = {total, tilesPerCore * LEAKY_TILE, slope};
    context->SetBlockDim((tiles + tilesPerCore - 1) / tilesPerCore);
    context->SetTilingKey(0);
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus SameShape(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

namespace ops {
class Leaky : public OpDef {
public:
    explicit Leaky(const char* name) : OpDef(name)
    {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});
        Attr("slope").AttrType(OPTIONAL).Float(0.25f);
        SetInferShape(SameShape);
        AICore().SetTiling(Plan).AddConfig("ascend950").AddConfig("ascend910b");
    }
};
OP_ADD(Leaky);
}
