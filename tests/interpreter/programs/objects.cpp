#include "harness.h"

struct Loud {
    int id;
    Loud(int id = 0) : id(id) { put(100 + id); }
    Loud(const Loud& other) : id(other.id + 10) { put(200 + id); }
    Loud& operator=(const Loud& other) { put(300 + id); id = other.id; return *this; }
    ~Loud() { put(400 + id); }
    int get() const { return id; }
};
struct Whole : Loud {
    Loud first{2}, second = 3;
    Loud several[2];
    int last = first.id + 40;
    Whole() : second(5), Loud(1) { put(last); }
    Whole(int) : Whole() { put(-1); }
    ~Whole() { if (last) return; put(-2); }
};
CASE(construction_order) { Whole whole(0); put(7); }
CASE(implicit_members) { struct Two { Loud a{1}; int n = 4; Loud b[2]; }; Two x; Two y = x; x = y; put(y.n); }
int leave(int how) {
    Loud outer(1);
    for (int i = 0; i < 3; ++i) {
        Loud inner(2 + i);
        if (i == 0) continue;
        if (how == 0) break;
        if (how == 1) return inner.id;
    }
    return outer.id;
}
CASE(ways_out) { for (int how = 0; how < 3; ++how) put(leave(how)); }
Loud make(int id) { return Loud(id); }
Loud named(int id) { Loud local(id); local.id++; return local; }
int take(Loud by_value) { return by_value.id; }
CASE(temporaries) {
    put(Loud(1).get()); make(2); put(take(make(3))); Loud kept = named(4); put(take(kept)); put(take(6));
    const Loud& extended = Loud(7); const int& part = Loud(8).id; put(extended.id + part);
    put(opaque(false) && Loud(9).get()); put(opaque(true) ? Loud(1).get() : Loud(2).get());
    Loud chosen = opaque(false) ? make(3) : Loud(4); put(0);
}
struct Point { int x, y = 7; };
struct Shape { Point corners[2]; float scale; const char* name; int& counter; };
struct Sized { int w, h; Sized(int w, int h = 2) : w(w), h(h) {} };
CASE(aggregates) {
    int n = 1;
    Shape s = {1, 2, {3}, 4, "s", n}; s.counter++; put(n); put(s.corners[1].x + s.corners[1].y); put_real(s.scale);
    Point p{.y = 4}; put(p.x + p.y); Point many[5] = {p, {1}}; put(many[0].y + many[1].y + many[4].y);
    struct Derived : Point { int z; }; Derived d{{1, 2}, 3}; put(d.x + d.y + d.z); Point sliced = d; put(sliced.y);
    Sized sizes[] = {{1, 5}, {2}, 3}; for (auto& size : sizes) put(size.w * size.h);
    Point zeroed = Point(); put(zeroed.x); int none{}; put(none + int()); p = {8, 9}; put(p.x);
    auto [x, y] = p; auto& [rx, ry] = p; rx = 0; put(x + y + p.x); int two[] = {1, 2}; auto [i, j] = two; put(i + j);
}
struct Left { long l = 1; int side() { return l; } };
struct Empty {};
struct Right { int r = 2; char tail = 3; Right() {} int other() { return r; } };
struct Both : Empty, Left, Right { char own = 4; using Left::side; };
CASE(several_bases) {
    Both both; Right* right = &both; right->r = 5; put(both.other()); put(both.side());
    put(static_cast<Both*>(right)->own); put((char*)right - (char*)&both); *right = Right(); put(both.own);
    Both* none = opaque<Both*>(nullptr); right = none; put(right == nullptr); static_cast<Empty&>(both) = Empty(); put(both.l);
    struct Inherits : Sized { using Sized::Sized; int extra = 6; }; Inherits i(3, 4); put(i.w + i.h + i.extra);
}
struct Vec {
    int v[2];
    int& operator[](int i) { return v[i]; }
    Vec operator+(const Vec& o) const { return {{v[0] + o.v[0], v[1] + o.v[1]}}; }
    Vec& operator++() { ++v[0]; return *this; }
    Vec operator++(int) { Vec old = *this; ++*this; return old; }
    int operator()(int a) const { return a * v[1]; }
    Vec* operator->() { return this; }
    explicit operator bool() const { return v[0]; }
    operator long() const { return v[1]; }
    static int shared;
    static int read() { return shared; }
};
int Vec::shared = 9;
Vec operator-(const Vec& a) { return {{-a.v[0], -a.v[1]}}; }
CASE(overloaded_operators) {
    Vec a{{1, 2}}, b = a + a; b[0] += 5; put((a++)[0]); put((-++a)[0]); put(b(3)); put(b->v[0]);
    if (b) put(long(b) + 1); long n = a; put(n); a.shared++; put(a.read() + Vec::shared);
}
struct Tiling { uint32_t n; uint16_t a, b; float scale; int64_t big; uint8_t flag; Point at[2]; };
CASE(copied_by_words) {
    Tiling from = {1, 2, 3, 0.5f, -4, 5, {{6}, {8, 9}}}, words, bytes;
    for (unsigned i = 0; i < sizeof(Tiling) / 4; ++i) ((uint32_t*)&words)[i] = ((const uint32_t*)&from)[i];
    for (unsigned i = 0; i < sizeof(Tiling); ++i) ((uint8_t*)&bytes)[i] = ((uint8_t*)&from)[i];
    for (Tiling* t : {&words, &bytes}) { put(t->n + t->b + t->flag); put_real(t->scale); put(t->big); put(t->at[1].y); }
    uint64_t raw[8] = {0x0003000200000001}; put(reinterpret_cast<Tiling*>(raw)->b);
    *reinterpret_cast<Tiling*>(raw) = from; put(raw[2]);
}
struct Moved { int n = 0; Moved() = default; Moved(const Moved&) : n(1) {} Moved(Moved&&) : n(2) {} };
CASE(moves) {
    struct Box { Moved m; }; Box a; Box b = a; Box c = std::move(a); put(b.m.n); put(c.m.n);
    struct Tagged { int kind; union { int i; float f; }; Tagged() : kind(1), f(2) {} }; Tagged t; put(t.i);
}
struct Machine {
    int state = 1;
    int add(int n) { return state += n; }
    int times(int n) { return state *= n; }
    int apply(int (Machine::*step)(int)) { return (this->*step)(3); }
};
CASE(member_function_pointers) { Machine m; put(m.apply(&Machine::add)); auto step = &Machine::times; put((m.*step)(5)); }
