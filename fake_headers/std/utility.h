// <utility>, <initializer_list>, <array> and the small functions of <algorithm>.
#pragma once

namespace std {
template <typename T> constexpr remove_reference_t<T>&& move(T&& value) { return static_cast<remove_reference_t<T>&&>(value); }
template <typename T> constexpr T&& forward(remove_reference_t<T>& value) { return static_cast<T&&>(value); }
template <typename T> constexpr T&& forward(remove_reference_t<T>&& value) { return static_cast<T&&>(value); }
template <typename T>
constexpr void swap(T& a, T& b)
{
    T held = std::move(a);
    a = std::move(b);
    b = std::move(held);
}
template <typename To, typename From> constexpr To bit_cast(const From& value) { return __builtin_bit_cast(To, value); }

template <typename T, T... items>
struct integer_sequence { static constexpr size_t size() { return sizeof...(items); } };
template <size_t... items> using index_sequence = integer_sequence<size_t, items...>;
template <typename T, T count> using make_integer_sequence = __make_integer_seq<integer_sequence, T, count>;
template <size_t count> using make_index_sequence = make_integer_sequence<size_t, count>;
template <typename... T> using index_sequence_for = make_index_sequence<sizeof...(T)>;

// For libraries that specialise or detect them.
template <typename T> struct tuple_size;
template <size_t index, typename T> struct tuple_element;

template <typename A, typename B>
struct pair {
    constexpr pair() : first(), second() {}
    constexpr pair(const A& first, const B& second) : first(first), second(second) {}
    A first;
    B second;
};
template <typename A, typename B> constexpr pair<A, B> make_pair(A first, B second) { return {first, second}; }

template <typename T>
class initializer_list {
    const T* start = nullptr;
    size_t length = 0;

public:
    constexpr size_t size() const { return length; }
    constexpr const T* begin() const { return start; }
    constexpr const T* end() const { return start + length; }
};

template <typename T, size_t count>
struct array {
    using value_type = T;
    constexpr size_t size() const { return count; }
    constexpr T& operator[](size_t index) { return items[index]; }
    constexpr const T& operator[](size_t index) const { return items[index]; }
    constexpr T* data() { return items; }
    constexpr const T* data() const { return items; }
    constexpr T* begin() { return items; }
    constexpr const T* begin() const { return items; }
    constexpr T* end() { return items + count; }
    constexpr const T* end() const { return items + count; }
    constexpr void fill(const T& value) { for (T& item : items) item = value; }
    T items[count];
};
template <typename T, size_t count> constexpr size_t size(const T (&)[count]) { return count; }

// By value, so that a kernel's variables need no address.
template <typename T> constexpr T min(const T& a, const T& b) { return b < a ? b : a; }
template <typename T> constexpr T max(const T& a, const T& b) { return a < b ? b : a; }
template <typename T> constexpr T min(initializer_list<T> all)
{
    T least = *all.begin();
    for (const T& each : all) least = std::min(least, each);
    return least;
}
template <typename T> constexpr T max(initializer_list<T> all)
{
    T most = *all.begin();
    for (const T& each : all) most = std::max(most, each);
    return most;
}
template <typename T> constexpr T clamp(const T& v, const T& low, const T& high) { return std::min(std::max(v, low), high); }
template <typename T> constexpr auto abs(T value) { return value <= 0 ? 0 - value : +value; }
}
