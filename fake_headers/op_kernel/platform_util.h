// Sizes that operator repositories take from the toolkit.
#pragma once

namespace Ops::Base {
__aicore__ constexpr uint32_t GetUbBlockSize() { return 32; }
__aicore__ constexpr uint32_t GetVRegSize() { return 256; }
}
