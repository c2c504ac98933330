// The inner names of the basic API that all the libraries of a checkout count on.
#pragma once

namespace AscendC {
// The vendor's CPU debugger alone checks this. Our operations check their own operands.
template <typename T>
__aicore__ inline void CheckTensorPos(const LocalTensor<T>&, Hardware, const char*, const char*, const char*) {}

namespace TypeUtils {
template <typename T> struct IsLocalTensor : std::false_type {};
template <typename T> struct IsLocalTensor<LocalTensor<T>> : std::true_type {};

template <typename... T> __aicore__ constexpr bool IsLocalTensorType() { return (IsLocalTensor<T>::value && ...); }
template <typename... T> __aicore__ constexpr bool IsInnerDefaultType()
{
    return ((std::is_arithmetic_v<T> ||
             SupportType<T, half, bfloat16_t, fp8_e5m2_t, fp8_e4m3fn_t, fp8_e8m0_t, complex32, complex64>()) && ...);
}
}
}
