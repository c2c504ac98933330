#include "infershape_reduce_util.h"
#include "register/op_def_registry.h"

namespace ops {
class Probe : public OpDef {
public:
    explicit Probe(const char* name) : OpDef(name)
    {
        Input("xs").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_BF16}).Format({ge::FORMAT_ND, ge::FORMAT_NCHW});
        Input("mask").ParamType(OPTIONAL).DataType({ge::DT_BOOL, ge::DT_BOOL});
        Input("axes").ParamType(REQUIRED).DataTypeList({ge::DT_INT32, ge::DT_INT64}).ValueDepend(OPTIONAL);
        Output("y").Follow("xs", FollowType::DTYPE);
        Output("copies").ParamType(DYNAMIC).DataType({ge::DT_INT8, ge::DT_INT16});
        Attr("mode").AttrType(REQUIRED).String();
        Attr("keep").AttrType(OPTIONAL).Bool(true);
        Attr("pads").AttrType(OPTIONAL).ListListInt({{1, 2}, {3}});
        Attr("weights").AttrType(OPTIONAL).ListFloat({0.5f});
        OpAICoreConfig older;
        older.Input("xs").DataType({ge::DT_FLOAT, ge::DT_FLOAT16});
        AICore().AddConfig("ascend950").AddConfig("ascend910b", older);
    }
};
OP_ADD(Probe);

static ge::graphStatus Shapes(gert::InferShapeContext* context)
{
    for (size_t place = 1; place < context->GetComputeNodeOutputNum(); ++place) {
        *context->GetOutputShape(place) = {int64_t(place)};
    }
    const gert::Tensor* axes = context->GetRequiredInputTensor(2);
    return Ops::Base::ReduceDims<int64_t>(context->GetDynamicInputShape(0, 0), axes, axes->GetShapeSize(),
                                          *context->GetAttrs()->GetBool(1), context->GetOutputShape(0));
}
IMPL_OP_INFERSHAPE(Probe).InferShape(Shapes);
}
