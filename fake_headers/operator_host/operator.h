// A node of a graph, for the functions that say whether an operator supports it. They compile, and are never called.
#pragma once

#define ASC_GRAPH_ONLY(Result, Name) \
    template <typename... Arguments> Result Name(Arguments&&...) const { ascinterp::notModelled("a graph"); }

namespace ge {
struct TensorDesc {
    ASC_GRAPH_ONLY(Shape, GetShape)
    ASC_GRAPH_ONLY(Shape, GetOriginShape)
    ASC_GRAPH_ONLY(DataType, GetDataType)
    ASC_GRAPH_ONLY(Format, GetFormat)
    ASC_GRAPH_ONLY(Format, GetOriginFormat)
};

struct Tensor {
    ASC_GRAPH_ONLY(TensorDesc, GetTensorDesc)
    ASC_GRAPH_ONLY(uint8_t*, GetData)
    ASC_GRAPH_ONLY(size_t, GetSize)
};

struct Operator {
    std::string GetName() const { return ""; }
    std::string GetOpType() const { return ""; }
    ASC_GRAPH_ONLY(graphStatus, GetName)
    ASC_GRAPH_ONLY(graphStatus, GetOpType)
    ASC_GRAPH_ONLY(graphStatus, GetAttr)
    ASC_GRAPH_ONLY(graphStatus, GetInputConstData)
    ASC_GRAPH_ONLY(size_t, GetInputsSize)
    ASC_GRAPH_ONLY(size_t, GetOutputsSize)
    ASC_GRAPH_ONLY(TensorDesc, GetInputDesc)
    ASC_GRAPH_ONLY(TensorDesc, GetInputDescByName)
    ASC_GRAPH_ONLY(TensorDesc, GetDynamicInputDesc)
    ASC_GRAPH_ONLY(TensorDesc, GetOutputDesc)
    ASC_GRAPH_ONLY(TensorDesc, GetOutputDescByName)
};
}

namespace optiling {
using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);
struct OpCheckFuncHelper {
    template <typename... Arguments> OpCheckFuncHelper(const Arguments&...) {}
};
}

#define FUNC_CHECK_SUPPORTED "check_supported"
#define FUNC_OP_SELECT_FORMAT "op_select_format"
#define FUNC_GET_OP_SUPPORT_INFO "get_op_support_info"
#define FUNC_GET_SPECIFIC_INFO "get_op_specific_info"
