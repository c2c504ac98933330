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
template <size_t index, typename First, typename... Others>
struct tuple_element<index, tuple<First, Others...>> : tuple_element<index - 1, tuple<Others...>> {};
template <typename First, typename... Others>
struct tuple_element<0, tuple<First, Others...>> { using type = First; };

template <size_t index, typename... Types>
__aicore__ constexpr auto& get(tuple<Types...>& values)
{
    if constexpr (index == 0) return values.first;
    else return get<index - 1>(values.others);
}

template <size_t index, typename... Types>
__aicore__ constexpr auto& get(const tuple<Types...>& values)
{
    if constexpr (index == 0) return values.first;
    else return get<index - 1>(values.others);
}

template <typename... Types>
__aicore__ constexpr tuple<Types...> make_tuple(Types... values) { return {values...}; }
template <typename... Types>
__aicore__ constexpr tuple<Types&...> tie(Types&... values) { return {values...}; }

struct ignore_t {
    template <typename T> __aicore__ constexpr const ignore_t& operator=(const T&) const { return *this; }
};
constexpr ignore_t ignore{};
}
