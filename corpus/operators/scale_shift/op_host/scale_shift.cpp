// y = x * scale + shift, where the tensor `shift` is optional.
#include "log/log.h"
#include "register/op_def_registry.h"
#include "scale_shift_tiling.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {
constexpr int64_t TILE = 1024;

static ge::graphStatus Split(gert::TilingContext* context)
{
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    const gert::StorageShape* shift = context->GetOptionalInputShape(1);
    OP_CHECK_IF(shift && shift->GetStorageShape() != shape,
                OP_LOGE(context, "shift must have the shape %s", Ops::Base::ToString(shape).c_str()),
                return ge::GRAPH_FAILED);

    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const int64_t total = shape.GetShapeSize();
    const int64_t share = Ops::Base::CeilDiv<int64_t>(total, platform.GetCoreNumAiv());
    const int64_t perCore = Ops::Base::CeilAlign(share, TILE);
    const int64_t blocks = Ops::Base::CeilDiv(total, perCore);

    ScaleShiftTiling tiling;
    tiling.set_hasShift(shift != nullptr);
    tiling.set_total(total);
    tiling.set_perCore(perCore);
    tiling.set_scale(*context->GetAttrs()->GetFloat(0));
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(blocks);
    context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize();
    return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ops {
static ge::graphStatus LikeX(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

class ScaleShift : public OpDef {
public:
    explicit ScaleShift(const char* name) : OpDef(name)
    {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});
        this->Input("shift").ParamType(OPTIONAL).Follow("x");
        this->Output("y").ParamType(REQUIRED).Follow("x");
        this->Attr("scale").AttrType(OPTIONAL).Float(2);
        this->SetInferShape(LikeX);
        this->AICore().SetTiling(optiling::Split).AddConfig("ascend910b");
    }
};
OP_ADD(ScaleShift);
}  // namespace ops
