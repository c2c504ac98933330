"""Nothing that clang dropped or guessed after an error may run."""

import numpy as np
import pytest

import ascinterp
from ascinterp.lint_rules import lint_paths

# `WIDTH` comes from the build. With it each kernel writes 6.
BROKEN = "__aicore__ inline int Twice(WIDE n) { return 2 * n; }"
DEFINES = {"WIDTH": "3", "WIDE": "int", "WIDE_FIELD(T, name)": "T name[4]", "WIDE_BASE": "Base"}
DAMAGED = {
    "assignment": (BROKEN, "n = Twice(n);"),
    "initialiser": (BROKEN, "int m = Twice(n); n = m;"),
    "last attribute": ("struct S { char c; } __attribute__((aligned(WIDTH + 1)));", "n += sizeof(S) - 1;"),
    "arm": (BROKEN, "if (n) n = Twice(n);"),
    "else arm": (BROKEN, "if (!n) {} else n = Twice(n);"),
    "loop body": (BROKEN, "for (int i = 0; i < 1; ++i) n = Twice(n);"),
    "case": (BROKEN, "switch (n) { case 3: n = Twice(n); }"),
    "in a macro": (BROKEN + "\n#define STEP(x) do { x = Twice(x); } while (0)\n#define OUTER STEP(n)", "OUTER;"),
    "macro argument": (BROKEN + "\n#define ALL(x) x", "ALL(n = Twice(n););"),
    "template": (BROKEN + "template <class T> __aicore__ T Pass(T n) { n = Twice(n); return n; }", "n = Pass(n);"),
    "lambda": (BROKEN, "[&] { n = Twice(n); }();"),
    "constructor": (BROKEN + "struct S { int v = 0; __aicore__ S(int n) : v(Twice(n)) {} };", "n = S(n).v;"),
    "method": ("struct S { __aicore__ int Twice(WIDE n) { return 2 * n; } };", "S s; n = s.Twice(n);"),
    "operator": ("struct S { int v; }; __aicore__ int operator*(S s, WIDE n) { return s.v * n; }", "n = S{2} * n;"),
    "overload": (BROKEN + "__aicore__ inline int Twice(long n) { return 0; }", "n = Twice(n);"),
    "constant": ("constexpr int A = WIDTH;", "n = A * 2;"),
    "const": ("const int A = WIDTH; const int B = A * 2;", "n = B;"),
    "static member": ("struct S { static const int A = WIDTH; };", "n = S::A * 2;"),
    "member of a template": ("template <int N> struct S { enum { A = WIDTH * N }; };", "n = S<2>::A;"),
    "variable template": ("template <int N> constexpr int A = WIDTH * N;", "n = A<2>;"),
    "enumerator": ("enum { A = WIDTH };", "n = A * 2;"),
    "next enumerator": ("enum class E { A = WIDTH, B };", "n = int(E::B) + 2;"),
    "local enumerator": ("", "enum { A = WIDTH }; n = A * 2;"),
    "folded": ("enum { A = WIDTH }; constexpr int B = A * 2;", "n = B;"),
    "folded by a macro": ("enum { A = WIDTH };\n#define TWICE (A * 2)\nconstexpr int B = TWICE;", "n = B;"),
    "folded call": ("enum { A = WIDTH }; constexpr int F() { return A * 2; } constexpr int B = F();", "n = B;"),
    "table": ("constexpr int T[] = {1, WIDTH};", "n = T[1] * 2;"),
    "array size": ("enum { A = WIDTH }; struct S { char pad[A + 3]; };", "n = sizeof(S);"),
    "typedef": ("enum { A = WIDTH }; typedef char Row[A + 3];", "n = sizeof(Row);"),
    "hidden alias": ("using T = char; namespace a { using T = WIDE; }", "n = sizeof(a::T) + 2;"),
    "inner alias": ("using T = char; namespace a { using T = WIDE; constexpr int S = sizeof(T); }", "n = a::S + 2;"),
    "default argument": ("enum { A = WIDTH }; __aicore__ int F(int by = A) { return 2 * by; }", "n = F();"),
    "default in a prototype": (
        "__aicore__ int F(int by = WIDTH); __aicore__ int F(int by) { return 2 * by; }",
        "n = F();",
    ),
    "member initialiser": ("enum { A = WIDTH }; struct S { int v = A; };", "S s; n = s.v * 2;"),
    "template argument": ("enum { A = WIDTH }; template <int N> struct S { enum { V = N }; };", "n = S<A>::V * 2;"),
    "template default": ("enum { A = WIDTH }; template <int N = A> struct S { enum { V = N }; };", "n = S<>::V * 2;"),
    "base": ("enum { A = WIDTH }; template <int N> struct S { int v = N; }; struct D : S<A> {};", "n = D().v * 2;"),
    "dependent member": (
        "enum { A = WIDTH }; struct S { static constexpr int v = A; };"
        "template <class T> struct Of { static constexpr int w = T::v * 2; };",
        "n = Of<S>::w;",
    ),
    "macro for a field": ("struct S { char a[2];\n WIDE_FIELD(char, b);\n};", "n = sizeof(S);"),
    "unknown base": ("struct Base { int v = 6; }; struct S : WIDE_BASE {};", "n = S().v;"),
    "guessed specialisation": (
        "enum { A = WIDTH }; template <int N> struct S { enum { V = 0 }; };"
        "template <> struct S<A> { enum { V = 6 }; };",
        "n = S<3>::V;",
    ),
    "if constexpr": ("enum { A = WIDTH };", "if constexpr (A == 3) { n = 6; }"),
    "specialisation": (
        "template <int N> struct S { enum { V = 0 }; }; template <> struct S<WIDTH> { enum { V = 6 }; };",
        "n = S<3>::V;",
    ),
}


def launch(tmp_path, before, body, **options):
    path = tmp_path / "k.asc"
    path.write_text(f"{before}\n__global__ __vector__ void k(__gm__ int* out, int n) {{\n{body}\nout[0] = n;\n}}\n")
    out = np.zeros(1, np.int32)
    return ascinterp.load(path, **options).launch("k", out, 3, check=False).findings, out[0]


@pytest.mark.parametrize("name", DAMAGED)
def test_what_is_made_from_a_missing_macro_does_not_run(tmp_path, name):
    findings, written = launch(tmp_path, *DAMAGED[name])
    assert ([finding.rule for finding in findings], written) == (["unsupported"], 0)
    assert "WID" in findings[0].message + findings[0].help
    assert launch(tmp_path, *DAMAGED[name], defines=DEFINES) == ([], 6)


@pytest.mark.parametrize(
    "body",
    [
        "int A = 3; n = A * 2;",
        "Sound s{3}; n = s.A * 2;",
        "n = C + 2;",
        "n = Twice(n, 0);",
        "n = Choose<true>(n);",
        "if (n > 3) { n = Twice(n); }\nn *= 2; // A, Twice",
        "\n#if 0\nn = A;\n#endif\n#pragma unroll\nfor (int i : {1, 2}) "
        "{ [[maybe_unused]] int j __attribute__((aligned(4))); n += i; }",
        "\n#if defined(OLD)\nn = 0;\n#elif !defined(OLD) && \\\n  1\nn = 6;\n#endif\n",
        "\n#if defined(__NPU_ARCH__) && (__NPU_ARCH__ > 1000)\nn = 6;\n#endif\n",
        "switch (int m = n; m) { case 1: case 3: n = 6; [[fallthrough]]; default:; }",
    ],
)
def test_sound_code_beside_damage_runs(tmp_path, body):
    before = f"""
        {BROKEN}
        __aicore__ inline int Twice(int n, int more) {{ return 2 * n + more; }}
        enum {{ A = WIDTH, B, C = 4 }};
        struct Sound {{ int A; __aicore__ Sound(int a) noexcept : A(a) {{}} }};
        template <bool sound> __aicore__ int Choose(int n) {{
            if constexpr (sound) {{ return 2 * n; }} else {{ return A; }}
        }}
    """
    assert launch(tmp_path, before, body) == ([], 6)


@pytest.mark.parametrize(
    "before",
    [
        "<<<<<<< ours\nconstexpr int A = 1;\n=======\nconstexpr int A = 2;\n>>>>>>> theirs",
        "int main() {\n<<<<<<< ours\nreturn 1;\n=======\nreturn 2;\n>>>>>>> theirs\n}",
        "int main() { return 0 }",
        "#endif",
        "using namespace std::chrono;\n#else",
        "#define TILE 100\n#if TILE % 8\n#error not aligned\n#endif",
        "__aicore__ int Unused(int size) { return size + paddding; }",
        "template <class T> __aicore__ int Unused(T size) { return size + paddding; }",
        "#ifdef __DAV_CUBE__\n__aicore__ int Unused(int size) { return size + paddding; }\n#endif",
        "__aicore__ int F(__gm__ int*) { return 1; }\n__aicore__ int F(__gm__ int*) { return 2; }",
        "const int A = 1;\nconst int A = 2;",
        "struct Tiling { int rows; int rows; };",
        'template <class T> struct S { static_assert(AscendC::SupportType<T, half>(), ""); }; S<int> s;',
        "#include <libgen.h>\n#include <torch/extension.h>\n__aicore__ int F(int running) { return runing; }",
    ],
)
def test_source_that_does_not_compile_is_refused_wherever_it_stands(tmp_path, before):
    findings, written = launch(tmp_path, before, "")
    assert ({finding.rule for finding in findings}, written) == ({"compile-error"}, 0)
    assert "compile-error" in {finding.rule for finding in ascinterp.lint(tmp_path)}


@pytest.mark.parametrize(
    ("before", "cause"),
    [
        ('#include "config.h"', "config.h"),
        ('#include "tiling.h"', "tiling.h"),
        ("#include <config.h>\n#ifndef FACTOR\n#define FACTOR 2\n#endif", "config.h"),
        ("#ifndef TILE\n#error give TILE\n#endif", "give TILE"),
        ("#if AT_LEAST(8, 2)\n#endif", "AT_LEAST"),
    ],
)
def test_a_run_that_may_depend_on_what_is_missing_is_no_pass(tmp_path, before, cause):
    findings, _ = launch(tmp_path, before, "")
    assert [(finding.rule, cause in finding.message) for finding in findings] == [("unsupported", True)]


@pytest.mark.parametrize(
    "before",
    [
        '#ifndef K_H\n#define K_H\n#include "data_utils.h"\nint main() { ReadFile("x"); }\n#endif',
        "#include <torch/extension.h>\n#ifndef ASCENDC_CPU_DEBUG\nat::Tensor Call(at::Tensor x) { return x; }\n#endif",
        "#if 0\n#error never\n#endif",
        "__aicore__ int Unused() { return AscendC::TWO_DIM + defaultGatherMaskMode; }",
    ],
)
def test_what_only_host_code_or_unused_code_lacks_is_not_in_the_way(tmp_path, before):
    assert launch(tmp_path, before, "") == ([], 3)


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("struct S { int size = 1, count = 2; };", "S s; n += s.size + s.count;"),
        ("template <class... T> __aicore__ int F(T... t) { return (t + ... + 3); }", "n += F();"),
        ("template <class... T> __aicore__ int F(T... t) { return (3 + ... + t); }", "n += F();"),
        ("template <class... T> __aicore__ bool F(T... t) { return (... && t); }", "n += 3 * F();"),
        ("template <class... T> struct S : T... { int v = 3; __aicore__ S() : T()... {} };", "n += S<>().v;"),
    ],
)
def test_broken_host_code_does_not_make_sound_code_look_dropped(tmp_path, before, body):
    host = "#include <torch/extension.h>\nstatic at::Tensor count;\nstatic const auto size = at::Size(3);\n"
    assert launch(tmp_path, host + before, body) == ([], 6)


def test_a_file_that_is_missing_from_the_middle_of_a_function_stops_it(tmp_path):
    findings, written = launch(tmp_path, "", "#include <steps.inc>")
    assert ([finding.rule for finding in findings], written) == (["unsupported"], 0)


@pytest.mark.parametrize(
    "before",
    [
        "template <class T> T F(T n) { return 0; } __aicore__ int F(long n) { return 2 * n; }",
        "__aicore__ inline int F(int n) { return 2 * n; }\nint F(int n) { return 0; }",
        "int F(int n) { return 0; }\n__aicore__ inline int F(int n) { return 2 * n; }",
        "int F(int n);\n__aicore__ inline int F(int n) { return 2 * n; }\nint F(int n) { return 0; }",
        "template <class T> __aicore__ T F(T n) { return 2 * n; }\ntemplate <class T> T F(T n) { return 0; }",
    ],
)
def test_device_code_calls_the_device_function_of_a_name(tmp_path, before):
    assert launch(tmp_path, before, "n = F(n);") == ([], 6)


def test_an_instantiation_that_fails_on_one_core_is_not_taken_for_empty(tmp_path):
    (tmp_path / "k.asc").write_text("""
        template <int id> __global__ __mix__(1, 2) void k() {
            if ASCEND_IS_AIC { auto layout = AscendC::Te::MakeLayout(id); AscendC::CrossCoreSetFlag<2, PIPE_FIX>(id); }
            if ASCEND_IS_AIV { AscendC::CrossCoreWaitFlag(id); }
        }
        void Start() { k<3><<<1, nullptr, nullptr>>>(); }""")
    assert {finding.rule for finding in ascinterp.lint(tmp_path)} == {"unsupported"}


@pytest.mark.parametrize(("rest", "status"), [("", 3), ("AscendC::PipeBarrier<PIPE_ALL>();", 0)])
def test_lint_has_a_verdict_only_if_it_checked_something_beside_a_gap(tmp_path, rest, status):
    (tmp_path / "k.asc").write_text(f"__global__ __vector__ void k() {{ AscendC::WelfordUpdate(1); {rest} }}")
    report = lint_paths([str(tmp_path)])
    assert (report.status(), report.status(strict=True)) == (status, 3)
