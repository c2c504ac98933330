// The sum of the squares of a tensor's elements.
#include "register/op_def_registry.h"

namespace ops {
class SumSquares : public OpDef {
public:
    explicit SumSquares(const char* name) : OpDef(name)
    {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});
        this->Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT}).FormatList({ge::FORMAT_ND});
        this->AICore().AddConfig("ascend910b");
    }
};
OP_ADD(SumSquares);
}  // namespace ops
