#include <algorithm>
#include "register/op_def_registry.h"
#include "../op_kernel/plan.h"

static ge::graphStatus Shape(gert::InferShapeContext* context)
{
    gert::Shape* y = context->GetOutputShape(0);
    *y = *context->GetInputShape(0);
    y->SetDim(y->GetDimNum() - 1, 1);
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Split(gert::TilingContext* context)
{
    const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
    // It is meant for matrices, and never checks the rank.
    if (x.GetDim(0) > 40 || x.GetDim(1) > 5000) return ge::GRAPH_FAILED;
    Plan* plan = context->GetTilingData<Plan>();
    plan->rows = x.GetDim(0);
    plan->columns = x.GetDim(1);
    plan->rowsPerCore = (plan->rows + 3) / 4;
    plan->tile = 1024;
    context->SetBlockDim(plan->rows > 2 ? 4 : 1 + (plan->rows > 1));
    context->SetTilingKey(plan->columns > 700 ? 2 : 1);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

namespace ops {
class RowSum : public OpDef {
public:
    explicit RowSum(const char* name) : OpDef(name)
    {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        SetInferShape(Shape);
        AICore().SetTiling(Split).AddConfig("ascend950");
    }
};
OP_ADD(RowSum);
}
