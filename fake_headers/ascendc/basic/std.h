// AscendC::Std, the SDK's small copy of the standard library. Most of it is the standard's own.
#pragma once

// Arithmetic on two of Std::Int gives another. It stands here so that argument-dependent lookup finds it.
namespace std {
#define ASC_ON_CONSTANTS(symbol) \
    template <size_t a, size_t b> constexpr integral_constant<size_t, (a symbol b)> \
    operator symbol(integral_constant<size_t, a>, integral_constant<size_t, b>) { return {}; }
ASC_ON_CONSTANTS(+) ASC_ON_CONSTANTS(-) ASC_ON_CONSTANTS(*) ASC_ON_CONSTANTS(/) ASC_ON_CONSTANTS(%)
#undef ASC_ON_CONSTANTS
}

namespace AscendC::Std {
using std::add_const, std::add_const_t, std::add_volatile, std::add_volatile_t, std::add_cv, std::add_cv_t;
using std::add_lvalue_reference, std::add_lvalue_reference_t, std::add_rvalue_reference, std::add_rvalue_reference_t;
using std::add_pointer, std::add_pointer_t, std::remove_pointer, std::remove_pointer_t;
using std::remove_const, std::remove_const_t, std::remove_volatile, std::remove_volatile_t;
using std::remove_cv, std::remove_cv_t, std::remove_reference, std::remove_reference_t;
using std::remove_extent, std::remove_extent_t, std::decay, std::decay_t;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t;
using std::is_array, std::is_array_v, std::is_class, std::is_class_v, std::is_const, std::is_const_v;
using std::is_function, std::is_function_v, std::is_pointer, std::is_pointer_v, std::is_union, std::is_union_v;
using std::is_reference, std::is_reference_v, std::is_void, std::is_void_v;
using std::is_lvalue_reference, std::is_lvalue_reference_v, std::is_rvalue_reference, std::is_rvalue_reference_v;
using std::is_base_of, std::is_base_of_v, std::is_convertible, std::is_convertible_v, std::is_same, std::is_same_v;
using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::index_sequence, std::make_index_sequence, std::declval, std::forward, std::move;

template <size_t value> using Int = integral_constant<size_t, value>;
template <typename T, T... values> using IntegerSequence = std::integer_sequence<T, values...>;
template <typename T, T count> using MakeIntegerSequence = std::make_integer_sequence<T, count>;
template <typename T, typename U> using IsSame = bool_constant<is_same_v<T, U>>;
template <typename T> struct remove_cvref : remove_cv<remove_reference_t<T>> {};
template <typename T> using remove_cvref_t = typename remove_cvref<T>::type;

namespace Detail {
template <auto number, typename T> constexpr bool holds = false;
template <auto number, typename T, T value> constexpr bool holds<number, integral_constant<T, value>> = value == number;
}
template <auto number, typename T> struct is_constant : bool_constant<Detail::holds<number, remove_cvref_t<T>>> {};

template <typename T, typename... Types> struct is_one_of : bool_constant<(is_same_v<T, Types> || ...)> {};
template <typename T, typename... Types> constexpr bool is_one_of_v = is_one_of<T, Types...>::value;
template <typename T, T value, T... others> struct is_one_of_value : bool_constant<((value == others) || ...)> {};
template <typename T, T... values> constexpr bool is_one_of_value_v = is_one_of_value<T, values...>::value;

// These two differ from the standard's: a constant is integral, and half is floating-point but bfloat16_t is not.
template <typename T> struct is_integral : std::is_integral<T> {};
template <typename T, T value> struct is_integral<integral_constant<T, value>> : true_type {};
template <typename T> constexpr bool is_integral_v = is_integral<T>::value;
template <typename T> struct is_floating_point : is_one_of<remove_cv_t<T>, half, float, double, long double> {};
template <typename T> constexpr bool is_floating_point_v = is_floating_point<T>::value;

template <typename T, typename U>
__host__ __aicore__ constexpr auto min(const T& a, const U& b) { return a < b ? a : b; }
template <typename T, typename U>
__host__ __aicore__ constexpr auto max(const T& a, const U& b) { return a > b ? a : b; }
template <typename T, typename U>
__host__ __aicore__ constexpr auto divide(const T& a, const U& b) { return a / b; }
template <typename T, typename U>
__host__ __aicore__ constexpr auto ceil_division(const T& a, const U& b) { return (a + b - 1) / b; }
template <typename T, typename U>
__host__ __aicore__ constexpr auto ceil_align(const T& a, const U& b) { return ceil_division(a, b) * b; }

template <typename T> __aicore__ inline T abs(const T value) { return value <= 0 ? T(0 - value) : value; }
template <typename T> ASC_OP("scalar.sqrt") __aicore__ T sqrt(const T value);
}
