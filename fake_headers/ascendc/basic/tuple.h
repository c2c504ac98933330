// Std::tuple.
#pragma once

namespace AscendC::Std {
template <typename... Types> class tuple {};

template <typename First, typename... Others>
class tuple<First, Others...> {
public:
    __aicore__ constexpr tuple() : first(), others() {}
    __aicore__ constexpr tuple(const First& first, const Others&... others) : first(first), others(others...) {}

    // Assigns through the references that `tie` makes.
    template <typename... Types>
    __aicore__ constexpr tuple& operator=(const tuple<Types...>& source)
    {
        first = source.first;
        if constexpr (sizeof...(Others) > 0) others = source.others;
        return *this;
    }

    First first;
    tuple<Others...> others;
};

template <typename T> struct is_tuple : false_type {};
template <typename... Types> struct is_tuple<tuple<Types...>> : true_type {};
template <typename T> struct is_tuple<const T> : is_tuple<T> {};
template <typename T> constexpr bool is_tuple_v = is_tuple<T>::value;

template <typename T> struct tuple_size;
template <typename... Types> struct tuple_size<tuple<Types...>> : Int<sizeof...(Types)> {};
template <typename T> struct tuple_size<const T> : tuple_size<T> {};
template <typename T> constexpr size_t tuple_size_v = tuple_size<T>::value;

template <size_t index, typename T> struct tuple_element;
#if __has_builtin(__type_pack_element)
// Not by recursion: the Tensor API searches tuples of 150 types.
template <size_t index, typename... Types>
struct tuple_element<index, tuple<Types...>> { using type = __type_pack_element<index, Types...>; };
#else  // the host's compiler may lack it
template <size_t index, typename First, typename... Rest>
struct tuple_element<index, tuple<First, Rest...>> : tuple_element<index - 1, tuple<Rest...>> {};
template <typename First, typename... Rest> struct tuple_element<0, tuple<First, Rest...>> { using type = First; };
#endif
template <size_t index, typename T>
struct tuple_element<index, const T> { using type = const typename tuple_element<index, T>::type; };

namespace Detail {
// A body of one statement is inlined, which the Tensor API's layouts need for their speed.
template <size_t index> struct Element {
    template <typename T> __aicore__ static constexpr auto& Of(T& values) { return Element<index - 1>::Of(values.others); }
};
template <> struct Element<0> {
    template <typename T> __aicore__ static constexpr auto& Of(T& values) { return values.first; }
};
}
template <size_t index, typename... Types>
__aicore__ constexpr auto& get(tuple<Types...>& values) { return Detail::Element<index>::Of(values); }
template <size_t index, typename... Types>
__aicore__ constexpr auto& get(const tuple<Types...>& values) { return Detail::Element<index>::Of(values); }

template <typename... Types>
__aicore__ constexpr tuple<Types...> make_tuple(Types... values) { return {values...}; }
template <typename... Types>
__aicore__ constexpr tuple<Types&...> tie(Types&... values) { return {values...}; }

struct ignore_t {
    template <typename T> __aicore__ constexpr const ignore_t& operator=(const T&) const { return *this; }
};
constexpr ignore_t ignore{};
}
