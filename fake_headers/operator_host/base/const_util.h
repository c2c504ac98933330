// The values of an input of whole numbers.
#pragma once
#include "log.h"

namespace Ops::Base {
using namespace ge;

template <typename Element> bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape)
{
    const Element* values = tensor->GetData<Element>();
    OP_CHECK_IF(values == nullptr, OP_LOGE("", "the values of an input are not on the host"), return false);
    shape.SetScalar();
    for (int64_t place = 0; place < tensor->GetShapeSize(); ++place) shape.AppendDim(values[place]);
    return true;
}

template <typename Element, typename T> bool GetValueToInteger(const gert::Tensor* tensor, T& value)
{
    gert::Shape values;
    return GetValueToShape<Element>(tensor, values) && !values.IsScalar() && (value = T(values[0]), true);
}

template <typename Context> bool GetConstIntToShape(const Context* context, int64_t index, gert::Shape& shape)
{
    const gert::Tensor* tensor = context->GetInputTensor(index);
    switch (tensor ? tensor->GetDataType() : DT_UNDEFINED) {
        case DT_INT32: return GetValueToShape<int32_t>(tensor, shape);
        case DT_UINT32: return GetValueToShape<uint32_t>(tensor, shape);
        case DT_INT64:
        case DT_UINT64: return GetValueToShape<int64_t>(tensor, shape);
        default: return false;
    }
}

template <typename Context, typename T> bool GetConstInt(const Context* context, int64_t index, T& value)
{
    gert::Shape values;
    return GetConstIntToShape(context, index, values) && !values.IsScalar() && (value = T(values[0]), true);
}
}
