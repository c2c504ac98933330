// <type_traits>, over clang's built-in tests.
#pragma once

namespace std {
template <typename T, T v>
struct integral_constant {
    using value_type = T;
    using type = integral_constant;
    static constexpr T value = v;
    constexpr operator T() const { return v; }
    constexpr T operator()() const { return v; }
};
template <bool v> using bool_constant = integral_constant<bool, v>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;
template <typename...> using void_t = void;
template <typename T> T&& declval();

#define ASC_TEST(name) \
    template <typename... T> struct name : bool_constant<__##name(T...)> {}; \
    template <typename... T> inline constexpr bool name##_v = __##name(T...);
#define ASC_TEST1(name) \
    template <typename T> struct name : bool_constant<__##name(T)> {}; \
    template <typename T> inline constexpr bool name##_v = __##name(T);
#define ASC_TEST2(name) \
    template <typename T, typename U> struct name : bool_constant<__##name(T, U)> {}; \
    template <typename T, typename U> inline constexpr bool name##_v = __##name(T, U);
#define ASC_CHANGE(name, builtin) \
    template <typename T> struct name { using type = builtin(T); }; \
    template <typename T> using name##_t = typename name<T>::type;

ASC_TEST(is_constructible) ASC_TEST(is_trivially_constructible) ASC_TEST(is_nothrow_constructible)
ASC_TEST1(is_void) ASC_TEST1(is_integral) ASC_TEST1(is_floating_point) ASC_TEST1(is_arithmetic) ASC_TEST1(is_scalar)
ASC_TEST1(is_signed) ASC_TEST1(is_unsigned) ASC_TEST1(is_pointer) ASC_TEST1(is_reference) ASC_TEST1(is_array)
ASC_TEST1(is_lvalue_reference) ASC_TEST1(is_rvalue_reference) ASC_TEST1(is_const) ASC_TEST1(is_volatile)
ASC_TEST1(is_enum) ASC_TEST1(is_class) ASC_TEST1(is_union) ASC_TEST1(is_function) ASC_TEST1(is_empty)
ASC_TEST1(is_fundamental) ASC_TEST1(is_trivial) ASC_TEST1(is_trivially_copyable) ASC_TEST1(is_standard_layout)
ASC_TEST1(is_pod) ASC_TEST1(is_object) ASC_TEST1(is_compound) ASC_TEST1(is_aggregate) ASC_TEST1(is_final)
ASC_TEST1(is_abstract) ASC_TEST1(is_polymorphic) ASC_TEST1(has_virtual_destructor)
ASC_TEST1(is_member_pointer) ASC_TEST1(is_member_function_pointer) ASC_TEST1(is_member_object_pointer)
ASC_TEST1(is_destructible) ASC_TEST1(is_trivially_destructible) ASC_TEST1(is_nothrow_destructible)
ASC_TEST1(has_unique_object_representations) ASC_TEST2(is_trivially_assignable) ASC_TEST2(is_nothrow_assignable)
ASC_TEST2(is_same) ASC_TEST2(is_base_of) ASC_TEST2(is_convertible) ASC_TEST2(is_assignable)
ASC_CHANGE(remove_const, __remove_const) ASC_CHANGE(remove_volatile, __remove_volatile)
ASC_CHANGE(remove_cv, __remove_cv) ASC_CHANGE(remove_reference, __remove_reference_t)
ASC_CHANGE(remove_cvref, __remove_cvref) ASC_CHANGE(remove_pointer, __remove_pointer)
ASC_CHANGE(remove_extent, __remove_extent) ASC_CHANGE(decay, __decay) ASC_CHANGE(add_pointer, __add_pointer)
ASC_CHANGE(add_lvalue_reference, __add_lvalue_reference) ASC_CHANGE(add_rvalue_reference, __add_rvalue_reference)
ASC_CHANGE(make_signed, __make_signed) ASC_CHANGE(make_unsigned, __make_unsigned)
ASC_CHANGE(underlying_type, __underlying_type) ASC_CHANGE(remove_all_extents, __remove_all_extents)
#undef ASC_TEST
#undef ASC_TEST1
#undef ASC_TEST2
#undef ASC_CHANGE

template <typename T> struct add_const { using type = const T; };
template <typename T> using add_const_t = const T;
template <bool test, typename T = void> struct enable_if {};
template <typename T> struct enable_if<true, T> { using type = T; };
template <bool test, typename T = void> using enable_if_t = typename enable_if<test, T>::type;
template <bool test, typename T, typename F> struct conditional { using type = T; };
template <typename T, typename F> struct conditional<false, T, F> { using type = F; };
template <bool test, typename T, typename F> using conditional_t = typename conditional<test, T, F>::type;
template <typename T, typename... Rest> struct common_type { using type = decay_t<T>; };
template <typename T, typename U, typename... Rest>
struct common_type<T, U, Rest...> : common_type<decltype(0 ? declval<T>() : declval<U>()), Rest...> {};
template <typename... T> using common_type_t = typename common_type<T...>::type;
template <typename... T> struct conjunction : bool_constant<(bool(T::value) && ...)> {};
template <typename... T> struct disjunction : bool_constant<(bool(T::value) || ...)> {};
template <typename T> struct negation : bool_constant<!T::value> {};
template <typename... T> inline constexpr bool conjunction_v = conjunction<T...>::value;
template <typename... T> inline constexpr bool disjunction_v = disjunction<T...>::value;
template <typename T> inline constexpr bool negation_v = !T::value;

#define ASC_VALUE(name, Type, ...) \
    template <typename T> struct name : integral_constant<Type, __VA_ARGS__> {}; \
    template <typename T> inline constexpr Type name##_v = name<T>::value;
#define ASC_SPECIAL_MEMBERS(how) \
    ASC_VALUE(is##how##default_constructible, bool, __is##how##constructible(T)) \
    ASC_VALUE(is##how##copy_constructible, bool, __is##how##constructible(T, add_lvalue_reference_t<const T>)) \
    ASC_VALUE(is##how##move_constructible, bool, __is##how##constructible(T, add_rvalue_reference_t<T>)) \
    ASC_VALUE(is##how##copy_assignable, bool, \
              __is##how##assignable(add_lvalue_reference_t<T>, add_lvalue_reference_t<const T>)) \
    ASC_VALUE(is##how##move_assignable, bool, \
              __is##how##assignable(add_lvalue_reference_t<T>, add_rvalue_reference_t<T>))
ASC_SPECIAL_MEMBERS(_) ASC_SPECIAL_MEMBERS(_trivially_) ASC_SPECIAL_MEMBERS(_nothrow_)
ASC_VALUE(is_null_pointer, bool, __is_same(remove_cv_t<T>, decltype(nullptr)))
ASC_VALUE(rank, size_t, __array_rank(T))
ASC_VALUE(alignment_of, size_t, alignof(T))
#undef ASC_VALUE
#undef ASC_SPECIAL_MEMBERS
template <typename T, unsigned axis = 0> struct extent : integral_constant<size_t, __array_extent(T, axis)> {};
template <typename T, unsigned axis = 0> inline constexpr size_t extent_v = extent<T, axis>::value;
template <typename T> struct add_volatile { using type = volatile T; };
template <typename T> struct add_cv { using type = const volatile T; };
template <typename T> using add_volatile_t = volatile T;
template <typename T> using add_cv_t = const volatile T;

template <typename F, typename... A> auto __invoked(int, F&& f, A&&... a) -> enable_if<true, decltype(((F&&)f)((A&&)a...))>;
template <typename M, typename C, typename O, typename... A>
auto __invoked(int, M C::*f, O&& o, A&&... a) -> enable_if<true, decltype((((O&&)o).*f)((A&&)a...))>;
template <typename M, typename C, typename O, typename... A>
auto __invoked(int, M C::*f, O&& o, A&&... a) -> enable_if<true, decltype(((*o).*f)((A&&)a...))>;
template <typename... A> enable_if<false> __invoked(long, A&&...);
template <typename F, typename... A> struct invoke_result : decltype(__invoked(0, declval<F>(), declval<A>()...)) {};
template <typename F, typename... A> using invoke_result_t = typename invoke_result<F, A...>::type;
template <typename F, typename... A>
inline constexpr bool is_invocable_v = !__is_base_of(enable_if<false>, invoke_result<F, A...>);
template <typename F, typename... A> struct is_invocable : bool_constant<is_invocable_v<F, A...>> {};
}
