// Host code cannot see the indices, so it cannot check that they are in range.
#include "register/op_def_registry.h"
#include "../op_kernel/plan.h"

static ge::graphStatus Shape(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = {context->GetInputShape(1)->GetShapeSize(), context->GetInputShape(0)->GetDim(1)};
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Split(gert::TilingContext* context)
{
    const gert::Shape& table = context->GetInputShape(0)->GetStorageShape();
    const gert::Shape& indices = context->GetInputShape(1)->GetStorageShape();
    if (table.GetDimNum() != 2 || indices.GetDimNum() != 1 || table.GetDim(1) > 256 || indices.GetDim(0) > 100) {
        return ge::GRAPH_FAILED;
    }
    *context->GetTilingData<Plan>() = {indices.GetDim(0), table.GetDim(1)};
    context->SetBlockDim(1);
    context->SetTilingKey(0);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

namespace ops {
class GatherRows : public OpDef {
public:
    explicit GatherRows(const char* name) : OpDef(name)
    {
        Input("table").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Input("indices").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        SetInferShape(Shape);
        AICore().SetTiling(Split).AddConfig("ascend950");
    }
};
OP_ADD(GatherRows);
}
