#include "harness.h"

template <typename Derived, typename T>
struct Base {
    T total = 1;
    void run(int times) { while (times--) static_cast<Derived*>(this)->step(); }
    template <int scale> T scaled() const { return total * scale; }
};
template <typename T, int by>
struct Doubler : Base<Doubler<T, by>, T> {
    T history[by] = {};
    void step();
};
template <typename T, int by> void Doubler<T, by>::step() { history[by - 1] = this->total; this->total *= by; }
CASE(crtp) {
    Doubler<uint8_t, 3> d; d.run(6); put(d.total); put(d.history[2]); put(d.scaled<2>());
    Doubler<float, 2> f; f.run(3); put_real(f.scaled<-1>());
}
template <typename T> long describe(T value) {
    if constexpr (std::is_floating_point_v<T>) return value * 100;
    else if constexpr (std::is_pointer<T>::value) return describe(*value) + 1;
    else return value.size;
}
template <> long describe(int) { return -1; }
CASE(discarded_branches) { struct S { int size; } s{4}; float f = 0.5; put(describe(&f)); put(describe(s)); put(describe(1)); }
template <typename... T> long sum(T... items) { return (items + ... + sizeof...(T)); }
template <size_t... i> void each(std::index_sequence<i...>) { (put(i), ...); }
template <typename F, typename... A> decltype(auto) forward_to(F&& f, A&&... a) { return f(std::forward<A>(a)...); }
CASE(packs) {
    put(sum()); put(sum(1, 2.5, 'a')); each(std::make_index_sequence<3>{});
    int x = 1; forward_to([](int& r, int by) -> int& { return r += by; }, x, 2) *= 2; put(x);
}
struct Config { int rows; bool flip = true; int table[3]; };
constexpr Config make_config(int rows) { Config c{rows}; for (int i = 0; i < 3; ++i) c.table[i] = rows * i; return c; }
constexpr Config CONFIG = make_config(4);
constexpr float WEIGHTS[] = {0.25f, 0.5f};
template <const Config& config> int lookup(int i) { return config.flip ? config.table[i] : config.rows; }
template <int (*f)(int)> int apply(int x) { return f(x); }
template <auto value> auto echo() { return value; }
template <typename T> struct Traits { static constexpr int lanes = 256 / sizeof(T); static constexpr T table[2] = {1, 2}; };
template <typename T> struct Traits<T*> { enum { lanes = 0 }; };
template <typename T> constexpr T tiny = T(1) / 8;
constexpr int divide_up(int a, int b) { return (a + b - 1) / b; }
CASE(constant_data) {
    put(lookup<CONFIG>(opaque(2))); put(apply<lookup<CONFIG>>(1)); put_real(WEIGHTS[opaque(1)]); put(echo<-3>()); put(echo<'a'>());
    put(Traits<short>::lanes); put(Traits<int*>::lanes); put(Traits<long>::table[opaque(1)]); put_real(tiny<float>);
    put(divide_up(7, 2)); put(divide_up(opaque(9), 2)); const int& bound = Traits<char>::lanes; put(bound);
    static constexpr Config local = {3, false}; put(lookup<local>(0)); constexpr int steps[] = {5, 6}; put(steps[opaque(1)]);
    int i = 0; put(divide_up((i++, 8), 4)); put(i);
}
template <typename T> struct Outer { struct Inner { T v; Inner(T v) : v(v) {} }; template <typename U> Outer(U u) : inner(u * 2) {} Inner inner; };
CASE(nested_templates) { Outer<short> o(1.75); put(o.inner.v); }
