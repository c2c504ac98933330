#include "harness.h"

int noisy(int value) { put(value); return value; }

CASE(short_circuits) {
    put(noisy(0) && noisy(1)); put(noisy(2) || noisy(3)); put(noisy(4) && (noisy(0) || noisy(5)));
    put(noisy(0) ? noisy(6) : noisy(7)); noisy(1) ? (void)noisy(8) : (void)noisy(9);
    int x = 0; put((x++, x++, 3)); put(x); const int y = (x++, 4); put(x + y);
}
CASE(loops) {
    int i = 0;
    for (; i < 2;) put(i++);
    for (i = 5;; ++i) if (i > 6) break;
    for (;; i += 2) if (i > 10) break;
    for (i *= 2;;) { put(i); break; }
    for (; noisy(i) < 25; i++) { if (i & 1) continue; put(-i); }
    for (int a = 0, b = 4; a < b; a++, b--) put(a * b);
    do { if (--i % 2) continue; put(i); } while (i > 20);
    while (int left = 23 - i++) put(left);
    do { put(1); if (i) break; put(2); } while (0);
}
#define UNTIL(limit) for (; count < (limit);)
CASE(loops_in_macros) {
    int count = 0;
    UNTIL(3) put(count++);
#pragma unroll
    for (int i = 0; i < 2; ++i) put(({ int twice = i * 2; twice + 1; }));
}
CASE(switches) {
    for (int i = 0; i < 7; ++i) {
        switch (i) {
            int kept;
            case 0: put(10);
            case 1: case 5: kept = 11; put(kept); break;
            default: put(12); [[fallthrough]];
            case 2: if (i == 3) continue; put(13); break;
            case 4: { switch (i & 1) { case 0: continue; } put(14); }
        }
        put(i);
    }
    switch (opaque(9)) { case 1: put(1); }
    switch (2) { case 1: put(1); case 2: put(2); default: put(3); }
}
CASE(switch_ranges_and_starts) {
    struct Noisy { int value; ~Noisy() { put(-value); } };
    for (int i = -3; i < 9; ++i) {
        switch (Noisy twice{i * 2}; twice.value) {
            case -4 ... 0: put(1);
            case 2: put(twice.value); break;
            case 3 ... 7: case 12 ... 12: continue;
            default: put(3);
        }
        switch (const auto& rest = i % 3; int next = rest + 1) { case 1 ... 2: put(next); }
    }
    switch (5u) { case 0 ... 4: put(4); case 5 ... ~0u: put(5); }
}
CASE(conditions_with_starts) {
    int x = 0;
    if (int y = noisy(3); y > 2) put(y); else put(-y);
    if (x = 4; x == 4) put(x);
    if (int z = noisy(0)) put(z); else put(z - 1);
    bool done = false;
    if (x > 0) done = true; else done = false;
    put(done);
}
#define STEP(n) else if (noisy(n) == key) put(-n);
CASE(long_chain) {
    for (int key : {2, 11, 99}) {
        if (noisy(0) == key) put(0);
        STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) STEP(9) STEP(10) STEP(11)
        else put(100);
    }
}
int bump(int& value) { return value += 10; }
CASE(sequencing) {
    int items[4] = {}, i = 0;
    items[i++] = 5; items[i] = i++; put(items[0]); put(items[1]); put(items[2]);
    int x = 1; int pair[] = {x, bump(x), x}; for (int v : pair) put(v);
    x += bump(x); put(x);
    (x > 0 ? i : x) = 77; put(i);
}
int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
int twice(int n) { return 2 * n; }
int (*choose(bool first))(int) { return first ? twice : &fibonacci; }
int counter() { static int calls = noisy(40); return ++calls; }
int defaults(int a, int b = noisy(7), long c = sizeof(int)) { return a + b + c; }
CASE(functions) {
    put(fibonacci(10)); put(choose(true)(4)); put((*choose(false))(7)); put(choose(true) == twice);
    counter(); put(counter()); put(defaults(1)); put(defaults(1, 2));
}
CASE(pointers) {
    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
    int (*row)[3] = grid + 1; put((*row)[1]); put(1[grid][2]);
    int* p = &grid[0][0]; int* end = &grid[0][3]; put(end - p); while (p != end) put(*p++); put(*--p); put(p[-2]);
    int** handle = &p; **handle = 9; put(grid[0][2]); put(p > grid[0]);
    void* erased = grid; put(static_cast<int*>(erased)[4]); put(((uint8_t*)erased)[4]);
    int* none = nullptr; put(none ? 1 : 0); put(!none); put(*(int*)((uintptr_t)erased + 8));
    const char* text = "a\tb\xff"; for (; *text; ++text) put(*text);
    char word[8] = "hi"; put(word[1] + word[5]);
}
CASE(lambdas) {
    int a = 1, b = 2;
    auto by_value = [=](int c) { return a + b + c; };
    auto by_reference = [&] { return ++a; };
    auto mixed = [&b, a, c = a + 10]() mutable { b += a++; return c + a; };
    by_reference(); put(by_value(3)); put(mixed()); put(mixed()); put(a * 10 + b);
    auto generic = [&](auto x) { return x * b; }; put(generic(3)); put_real(generic(0.5f));
    auto outer = [&](int x) { return [&, x](int y) { return a + x + y; }(5); }; put(outer(20));
    constexpr int fixed = 6; put([] { return fixed; }());
    struct Holder { int v = 3; int get() { return [this] { return v; }() + [*this] { return v; }() + [&] { return ++v; }() * 0; } };
    Holder h; h.get(); put(h.v);
}
int second(const int items[], int rows[2][3], int f(int)) { auto next = items + 1; ++items; return f(*next + items[1] + rows[1][2]); }
int third(const int (&items)[3], int (&f)(int), const int none[] = nullptr) { return f(items[2]) + !none; }
CASE(array_parameters) { int a[] = {1, 2, 3}, grid[2][3] = {{}, {4, 5, 6}}; put(second(a, grid, twice)); put(third(a, twice)); put(third({7, 8, 9}, twice, a)); }
struct Slot { int id; void show(int other) { put(id * 100 + other); } };
CASE(object_before_arguments) {
    Slot slots[] = {{1}, {2}, {3}}, *next = slots; int at = 0;
    slots[at].show(at++); slots[at].show(bump(at)); next->show((++next)->id);
}
#define TEN(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7) f(n##8) f(n##9)
#define HUNDRED(f, n) TEN(f, n##0) TEN(f, n##1) TEN(f, n##2) TEN(f, n##3) TEN(f, n##4) TEN(f, n##5) TEN(f, n##6) TEN(f, n##7) TEN(f, n##8) TEN(f, n##9)
#define MANY(f) HUNDRED(f, 1) HUNDRED(f, 2) HUNDRED(f, 3)
#define PLUS(n) + x * n
#define EITHER(n) || x == n
#define LABEL(n) case n: put(-n); break;
CASE(long_expressions) { int x = opaque(377); put(0 MANY(PLUS)); put(false MANY(EITHER)); switch (x) { MANY(LABEL) } }
