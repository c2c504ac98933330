// The mean of a list of tensors of one shape, optionally clamped at zero.
#include "register/op_def_registry.h"

namespace ops {
class MeanN : public OpDef {
public:
    explicit MeanN(const char* name) : OpDef(name)
    {
        const std::vector<ge::DataType> types = {ge::DT_FLOAT, ge::DT_FLOAT16};
        this->Input("x").ParamType(DYNAMIC).DataType(types).FormatList({ge::FORMAT_ND});
        this->Output("y").ParamType(REQUIRED).DataType(types).FormatList({ge::FORMAT_ND});
        this->Attr("relu").AttrType(OPTIONAL).Bool(false);
        this->AICore().AddConfig("ascend950");
    }
};
OP_ADD(MeanN);
}  // namespace ops
