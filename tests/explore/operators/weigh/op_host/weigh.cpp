// Nothing here checks that the shapes agree.
#include "register/op_def_registry.h"
#include "../op_kernel/plan.h"

static ge::graphStatus Shape(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Split(gert::TilingContext* context)
{
    Plan* plan = context->GetTilingData<Plan>();
    plan->total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    plan->terms = context->GetComputeNodeInfo()->GetInputInstanceInfo(1)->GetInstanceNum();
    plan->hasBias = context->GetOptionalInputShape(2) != nullptr;
    plan->negates = *context->GetAttrs()->GetBool(0);
#ifdef HOST_DIVIDES_BY_ZERO
    context->SetBlockDim(plan->total / (plan->total / 64) / 64);
#elif defined(TOO_MANY_BLOCKS)
    context->SetBlockDim(plan->total > 5000 ? plan->total * 16 : 1);
#elif defined(REFUSES_ALL)
    return ge::GRAPH_FAILED;
#else
    context->SetBlockDim(1);
#endif
    context->SetTilingKey(0);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

namespace ops {
class Weigh : public OpDef {
public:
    explicit Weigh(const char* name) : OpDef(name)
    {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});
        Input("terms").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});
        Attr("negates").AttrType(OPTIONAL).Bool(false);
        SetInferShape(Shape);
        AICore().SetTiling(Split).AddConfig("ascend950");
    }
};
OP_ADD(Weigh);
}
