// InferShape for elementwise operators, with and without broadcasting.
#pragma once
#include "export.h"

namespace Ops::Base {
inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result)
{
    gert::Shape whole;
    for (const gert::Shape* shape : shapes) {
        while (whole.GetDimNum() < shape->GetDimNum()) whole.AppendDim(1);
    }
    for (const gert::Shape* shape : shapes) {
        for (size_t axis = 0; axis < shape->GetDimNum(); ++axis) {
            int64_t& length = whole[whole.GetDimNum() - shape->GetDimNum() + axis];
            const int64_t own = shape->GetDim(axis);
            if (length == 1) length = own;
            if (own != 1 && own != length) {
                ascinterp::logError("", 0, "lengths %" PRId64 " and %" PRId64 " do not broadcast", length, own);
                return false;
            }
        }
    }
    *result = whole;
    return !shapes.empty();
}

inline bool BroadcastShape(const gert::Shape* first, const gert::Shape* second, gert::Shape* result)
{
    return BroadcastShape({first, second}, result);
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs)
{
    if (inputs > context->GetComputeNodeInputNum() || !context->GetOutputShape(0)) return ge::GRAPH_FAILED;
    std::vector<const gert::Shape*> shapes;
    while (shapes.size() < inputs) shapes.push_back(context->GetInputShape(shapes.size()));
    return BroadcastShape(shapes, context->GetOutputShape(0)) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) { return InferShape4Broadcast(context, 2); }
inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) { return InferShape4Broadcast(context, 1); }
}
