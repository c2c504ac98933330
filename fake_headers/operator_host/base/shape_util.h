// Shapes with unknown parts, which only graphs have.
#pragma once
#include "export.h"

namespace Ops::Base {
template <typename Rank, typename Axis> bool CheckAxisBounds(Rank rank, Axis axis)
{
    return axis == 0 || (-int64_t(rank) <= int64_t(axis) && int64_t(axis) < int64_t(rank));
}

inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }

inline void SetUnknownShape(int64_t rank, gert::Shape& shape)
{
    for (shape.SetScalar(); rank > 0; --rank) shape.AppendDim(ge::UNKNOWN_DIM);
}

inline bool IsUnknownShape(const gert::Shape& shape)
{
    return std::count(&shape[0], &shape[0] + shape.GetDimNum(), ge::UNKNOWN_DIM) > 0;
}
}
