// Small questions that most tilings ask.
#pragma once

namespace Ops::Base {
template <typename Context> bool IsRegbaseSocVersion(const Context* context)
{
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetVecRegLen() > 0;
}

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape)
{
    static const gert::Shape one = {1};
    return shape.IsScalar() ? one : shape;
}
}
