// InferShape for reductions.
#pragma once
#include "log.h"
#include "shape_util.h"

namespace Ops::Base {
template <typename T>
ge::graphStatus ReducedShape(const gert::Shape shape, const T* axes, int32_t count, bool keeps, gert::Shape* result)
{
    const int64_t rank = shape.GetDimNum();
    uint64_t reduced = 0;
    for (int32_t place = 0; rank > 0 && place < count; ++place) {
        OP_CHECK_IF(!CheckAxisBounds(rank, axes[place]), OP_LOGE("", "an axis is out of range"), return ge::GRAPH_FAILED);
        reduced |= 1 << (axes[place] + rank) % rank;
    }
    result->SetScalar();
    for (int64_t axis = 0; axis < rank; ++axis) {
        const bool isReduced = reduced >> axis & 1;
        if (keeps || !isReduced) result->AppendDim(isReduced ? 1 : shape[axis]);
    }
    return ge::GRAPH_SUCCESS;
}

template <typename T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* result)
{
    return ReducedShape(*shape, axes, count, true, result);
}

template <typename T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* result)
{
    return ReducedShape(*shape, axes, count, false, result);
}

template <typename T>
ge::graphStatus ReduceDims(const gert::Shape* shape, const gert::Tensor* axes, int32_t count, bool keeps,
                           gert::Shape* result)
{
    return ReducedShape(*shape, axes->GetData<T>(), count, keeps, result);
}

inline ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context)
{
    const gert::Tensor* axes = context->GetInputTensor(1);
    const bool* keeps = context->GetAttrs()->GetBool(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, axes);
    OP_CHECK_NULL_WITH_CONTEXT(context, keeps);
    const bool isWide = axes->GetDataType() == ge::DT_INT64;
    OP_CHECK_IF(!isWide && axes->GetDataType() != ge::DT_INT32 && axes->GetShapeSize() > 0,
                OP_LOGE("", "the axes must be int32 or int64"), return ge::GRAPH_FAILED);
    const auto reduce = isWide ? ReduceDims<int64_t> : ReduceDims<int32_t>;
    return reduce(context->GetInputShape(0), axes, axes->GetShapeSize(), *keeps, context->GetOutputShape(0));
}
}
