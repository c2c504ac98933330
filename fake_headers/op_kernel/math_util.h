// Integer helpers that operator repositories take from the toolkit.
#pragma once

namespace Ops::Base {
template <typename T> __aicore__ constexpr T FloorDiv(T a, T b) { return b == 0 ? a : a / b; }
template <typename T> __aicore__ constexpr T CeilDiv(T a, T b) { return b == 0 ? a : a / b + (a % b != 0 && (a < 0) == (b < 0)); }
template <typename T> __aicore__ constexpr T FloorAlign(T a, T b) { return b == 0 ? 0 : a / b * b; }
template <typename T> __aicore__ constexpr T CeilAlign(T a, T b) { return CeilDiv(a, b) * b; }
}
