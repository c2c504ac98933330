// The mask register, which chooses the lanes of each repeat or counts the elements of a whole call.
#pragma once
#include "parameters.h"

namespace AscendC {
enum class MaskMode : uint8_t { NORMAL, COUNTER };
constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

VEC_OP(SetMaskCount) SetMaskCount();
VEC_OP(SetMaskNorm) SetMaskNorm();
VEC_OP(ResetMask) ResetMask();
template <typename T, MaskMode mode = MaskMode::NORMAL> VEC_OP(SetMaskBits) SetVectorMask(uint64_t high, uint64_t low);
template <typename T, MaskMode mode = MaskMode::NORMAL> VEC_OP(SetMaskLength) SetVectorMask(int32_t length);
}
