// The shapes that kernel libraries give their code.
#include "harness.h"

template <uint32_t M_, uint32_t N_ = 1> struct Shape {
    static constexpr uint32_t M = M_, N = N_, COUNT = M * N;
    static constexpr int64_t sizes[2] = {M, N};
};
template <int RANK, class Index = uint32_t> struct Coord {
    Index idx[RANK];
    constexpr explicit Coord(Index value = Index(0)) : idx{} { for (int i = 0; i < RANK; ++i) idx[i] = value; }
    constexpr Coord(Index const (&values)[RANK]) : idx{} { for (int i = 0; i < RANK; ++i) idx[i] = values[i]; }
    Index& operator[](int at) { return idx[at]; }
    constexpr Index const& operator[](int at) const { return idx[at]; }
    Coord operator+(Coord const& other) const { Coord sum; for (int i = 0; i < RANK; ++i) sum.idx[i] = idx[i] + other.idx[i]; return sum; }
    Coord& operator*=(Coord const& other) { for (int i = 0; i < RANK; ++i) idx[i] *= other[i]; return *this; }
    explicit operator bool() const { for (Index v : idx) if (v) return true; return false; }
    template <int... AT> auto pick() const { Index chosen[sizeof...(AT)]{idx[AT]...}; return Coord<sizeof...(AT), Index>{chosen}; }
};
template <class... T> constexpr auto make_coord(T... values) { uint32_t all[] = {uint32_t(values)...}; return Coord<sizeof...(T)>(all); }
struct Place : Coord<2> {
    using Base = Coord<2>;
    Place() {}
    Place(Base const& coord) : Base(coord) {}
    Place(uint32_t row, uint32_t column) : Base(make_coord(row, column)) {}
    uint32_t& row() { return this->idx[0]; }
    Place operator+(Base const& other) const { return Place(Base::operator+(other)); }
};
CASE(coordinates) {
    Place a{2, 3}, b = a + Place(10, 20);
    b.row()++; b *= a; put(b[0]); put(b[1]); put(bool(Place())); put(b ? 1 : 2);
    auto picked = make_coord(7, 8, 9).pick<2, 0>(); put(picked[0] * 10 + picked[1]);
    put(Shape<4, 5>::COUNT + Shape<6>::sizes[opaque(0)]);
    constexpr Coord<3> fixed(4); put(fixed[opaque(2)]);
}

template <class... T> struct Tuple {};
template <class H, class... T> struct Tuple<H, T...> : Tuple<T...> {
    H head;
    constexpr Tuple(H first, T... rest) : Tuple<T...>(rest...), head(first) {}
};
template <class... T> Tuple(T...) -> Tuple<T...>;
template <int AT, class H, class... T> constexpr decltype(auto) nth(Tuple<H, T...>& tuple) {
    if constexpr (AT == 0) return (tuple.head); else return nth<AT - 1>(static_cast<Tuple<T...>&>(tuple));
}
template <int V> struct Int { static constexpr int value = V; constexpr operator int() const { return V; } };
template <int A, int B> constexpr Int<A * B> operator*(Int<A>, Int<B>) { return {}; }
template <int N, class F> void unrolled(F&& body) { if constexpr (N > 0) { unrolled<N - 1>(body); body(Int<N - 1>{}); } }
CASE(tuples_and_static_integers) {
    Tuple t(1, 2.5f, Int<3>{}, uint8_t(250));
    nth<3>(t) += 10; nth<1>(t) *= nth<2>(t);
    unrolled<4>([&](auto at) { put_real(float(nth<decltype(at)::value>(t))); });
    put(Int<3>{} * Int<4>{}); put(Int<3>{} * opaque(5));
}

struct Range {
    struct Iterator {
        int at, step;
        int operator*() const { return at; }
        Iterator& operator++() { at += step; return *this; }
        bool operator!=(const Iterator& end) const { return at < end.at; }
    };
    int first, last, step;
    Iterator begin() const { put(-1); return {first, step}; }
    Iterator end() const { put(-2); return {last, 0}; }
};
CASE(iterators) { for (int at : Range{1, 12, 3}) { if (at == 4) continue; if (at == 10) break; put(at); } }

CASE(pairs) {
    auto divide = [](int a, int b) { return std::pair<int, int>{a / b, a % b}; };
    auto [quotient, rest] = divide(17, 5); put(quotient); put(rest);
    int x = 1, y = 2; std::swap(x, y); put(x * 10 + y);
}

#pragma pack(push, 1)
struct Packed { uint8_t tag; uint32_t count; uint16_t rest[3]; int64_t total; };
#pragma pack(pop)
struct alignas(32) Wide { Packed packed; bool flag; };
template <class T> void copy_words(T* to, const void* from) {
    auto* out = reinterpret_cast<uint32_t*>(to); auto* in = reinterpret_cast<const uint32_t*>(from);
    for (unsigned i = 0; i < sizeof(T) / 4; ++i, ++out) *out = *(in + i);
}
CASE(packed_structs) {
    Wide a{{1, 70000, {2, 3, 4}, -5}, true}, b; copy_words(&b, &a);
    put(sizeof(Packed)); put(sizeof(Wide)); put(b.packed.count); put(b.packed.rest[2]); put(b.packed.total); put(b.flag);
    put(__builtin_offsetof(Packed, total));
}

enum class Mode : uint8_t { PLAIN = 1, FUSED = 2, BOTH = 3 };
constexpr Mode operator|(Mode a, Mode b) { return Mode(uint8_t(a) | uint8_t(b)); }
struct Config { Mode mode; int depth = 2; bool padded[2] = {false, true}; };
constexpr Config make_config(int depth) { Config c{Mode::PLAIN | Mode::FUSED}; c.depth = depth; return c; }
inline constexpr Config DEEP = make_config(8);
template <const Config& C> struct Stage { int slots[C.depth] = {}; int run() { if constexpr (C.mode == Mode::BOTH) slots[C.depth - 1] = C.padded[opaque(1)]; return slots[7] + sizeof slots; } };
template <auto V> int as_int() { return int(V); }
template <template <class> class Op, class T> T apply_op(T x) { return Op<T>::run(x); }
template <class T> struct Negate { static T run(T x) { return -x; } };
template <int (*F)(int)> int through(int x) { return F(x) + 1; }
int cube(int x) { return x * x * x; }
CASE(template_parameters) { put(Stage<DEEP>().run()); put(as_int<Mode::FUSED>() + as_int<7ul>()); put(apply_op<Negate>(uint16_t(3))); put(through<cube>(3)); }

template <class T, class = void> struct HasPrepare : std::false_type {};
template <class T> struct HasPrepare<T, std::void_t<decltype(std::declval<T&>().prepare())>> : std::true_type {};
struct Ready { int state = 0; void prepare() { state = 5; } };
struct Bare { int state = 1; };
template <class... Parts> struct Chain : Parts... {
    template <class P> int one() { if constexpr (HasPrepare<P>::value) P::prepare(); return P::state; }
    int all() { return (one<Parts>() + ... + 100); }
};
CASE(mixins) { put(Chain<Ready, Bare>().all()); }

struct Scheduler {
    const int& limit; int at; mutable int asked = 0;
    Scheduler(const int& limit, int first) : limit(limit), at(first) {}
    bool next(int& out) { ++asked; if (at >= limit) return false; out = at; at += 3; return true; }
    int peek() const { return ++asked; }
};
struct Owner { int limit = 7; Scheduler scheduler{limit, 1}; Owner* self = this; };
CASE(references_in_members) { Owner o; int tile; while (o.self->scheduler.next(tile)) { put(tile); if (tile == 4) o.limit = 11; } put(o.scheduler.peek()); }

CASE(bit_tricks) {
    uint64_t mask[2] = {~0ull >> opaque(3), (1ull << opaque(63)) | 5};
    put(__builtin_popcountll(mask[0])); put(__builtin_clz(opaque(40))); put(__builtin_ctzll(mask[1] & ~7ull));
    put(__builtin_expect(!!(mask[1] & 4), 1)); put(__builtin_bswap32(opaque(0x01020304)));
    float f = 1.5f; uint32_t bits; __builtin_memcpy(&bits, &f, 4); put(bits); put_real(*reinterpret_cast<float*>(&(bits += 0x800000)));
    put(__builtin_bit_cast(int32_t, -2.0f));
    uint32_t d = opaque(7), shift = 32 - __builtin_clz(d - 1); uint64_t magic = ((1ull << 32) * ((1ull << shift) - d)) / d + 1; put((((100 * magic) >> 32) + 100) >> shift);
}

struct Limits { int low = 1; struct Inner { int a = 2, b = 3; } inner; int tail[3] = {4}; };
CASE(nested_designators) { Limits l = {.low = 9, .inner = {.b = 7}}; put(l.inner.a * 100 + l.inner.b * 10 + l.tail[0]); l = {}; put(l.low); l.inner = {5}; put(l.inner.a + l.inner.b); }
