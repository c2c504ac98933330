"""Whose fault an error is: the user's only when that is certain."""

import numpy as np
import pytest

import ascinterp


def findings(tmp_path, body, before="", after=""):
    path = tmp_path / "k.asc"
    path.write_text(f"{before}\n__global__ __vector__ void k(__gm__ int* out, int n) {{\n{body}\n}}\n{after}")
    out = np.zeros(1, np.int32)
    found = ascinterp.load(path).launch("k", out, 1, check=False).findings
    return [(finding.rule, finding.line) for finding in found], out[0]


@pytest.mark.parametrize(
    "body",
    [
        "out[0] = missing;",
        "int cuont = 1; out[0] = count;",
        "out[0] = 1",
        "AscendC::DataCopyy(out);",
        "AscendC::Reg::Divs(out);",
        "constexpr int TILE_SIZE = 1; out[0] = TILE_SIZ;",
        "const int fixed = 1; fixed = 2;",
        "AscendC::LocalTensor<float> a; AscendC::Muls(a, a, 64);",
        "AscendC::LocalTensor<float> a; AscendC::LocalTensor<half> h = a;",
        "AscendC::LocalTensor<float> a; AscendC::GlobalTensor<half> g; AscendC::DataCopy(a, g, 64);",
        "using namespace AscendC::Reg; RegTensor<float> a; RegTensor<half> h; MaskReg m; Add(a, a, h, m);",
        "AscendC::Reg::UpdateMask<float>(n);",
        "AscendC::SetFlag(0);",
        "struct Pair { int a, b; }; Pair pair = {1, 2, 3};",
        "int twice; int twice; __gm__ int* near = out;",
        "asc_vf_call<read>(1);",
    ],
)
def test_the_users_error(tmp_path, body):
    assert findings(tmp_path, body, "void read() { std::ifstream file; }")[0] == [("compile-error", 3)]


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("", "AscendC::WelfordUpdate(out);"),
        ("", "asc_init();"),
        ("", "switch (int a = n++, b = 1; b) { default: out[0] = n; }"),
        ("", "switch (int a = 1, b = n++; a) { default: out[0] = n; }"),
        ("", "AscendC::LocalTensor<float> a; AscendC::Transpose(a, a, 1, 2, 3);"),
        ("", "out[0] = inc;"),
        ("", "out[0] = FROM_THE_BUILD;"),
        ("", "std::map<int, int> table;"),
        ("", "out[0] = std::max(n, 2, [](int a, int b) { return a > b; });"),
        ("", "goto end; end:;"),
        ("", "out[0] = *new int;"),
        ("struct Shape { __aicore__ virtual int size() { return 1; } };", "Shape s, *p = &s; out[0] = p->size();"),
    ],
)
def test_our_gap(tmp_path, before, body):
    assert findings(tmp_path, body, before)[0] == [("unsupported", 3)]


def test_a_gap_matters_only_where_it_is_reached(tmp_path):
    assert findings(tmp_path, "if (n > 5) { AscendC::WelfordUpdate(out); }\nout[0] = 7;") == ([], 7)


@pytest.mark.parametrize("type", ["MatmulConfig", "Config"])
def test_a_struct_of_ours_may_lack_fields(tmp_path, type):
    before = '#include "lib/matmul_intf.h"\nusing Config = MatmulConfig;'
    found, _ = findings(tmp_path, f"{type} config = {{true, false, false, 0, 0, 0}};", before)
    assert found == [("unsupported", 4)]


def test_host_code_is_not_in_the_way(tmp_path):
    host = """
        #include <iostream>
        int main() { std::cout << "<<<" << '>'; Unknown u; k<<<1, nullptr, (2 >> 1)>>>(nullptr, 0); }  // <<<
    """
    assert findings(tmp_path, "out[0] = 7;", after=host) == ([], 7)


def test_deep_nesting_is_refused(tmp_path):
    assert findings(tmp_path, "for (int i = 0; i < n; ++i) " * 30 + "out[0] = 1;")[0][0][0] == "limit"
    assert findings(tmp_path, "out[0] = f(n);", "__aicore__ int f(int n) { return f(n + 1) + 1; }")[0][0][0] == "limit"


def test_an_attribute_macro_that_the_build_defines_is_not_an_error(tmp_path):
    (tmp_path / "k.asc").write_text("__aicore__ THREADS(256) void f() {}\n__global__ __vector__ void k() { f(); }")
    found = ascinterp.lint(tmp_path)
    assert {each.rule for each in found} == {"unsupported"}
    assert found[0].message == "`THREADS` is not defined"


def test_a_member_whose_constructor_is_a_template_is_not_left_unconstructed(tmp_path):
    before = "struct Part { int v; template <int N = 3> Part() : v(N) {} }; struct Whole { Part part; };"
    assert [rule for rule, _ in findings(tmp_path, "Whole w; out[0] = w.part.v;", before)[0]] == ["unsupported"]


def test_what_only_the_host_has(tmp_path):
    assert findings(tmp_path, "std::cout << n;")[0] == [("host-call", 3)]


def test_the_older_chip_has_no_registers(tmp_path):
    path = tmp_path / "k.asc"
    uses = "AscendC::Reg::MaskReg mask;\nAscendC::Reg::RegTensor<float> v;"
    path.write_text("\n".join(f"__global__ __vector__ void {name}() {{ {uses} }}" for name in "ab"))
    assert [(f.rule, "--arch" in f.help) for f in ascinterp.lint(path, arch="dav-2201")] == [("compile-error", True)]


def test_a_misspelt_call_is_corrected(tmp_path):
    path = tmp_path / "k.asc"
    path.write_text("__simd_vf__ void f() { AscendC::Reg::LoadUnalign(); }")
    assert [f.help for f in ascinterp.lint(path)] == ["did you mean `LoadUnAlign`?"]


@pytest.mark.parametrize(("defines", "rule"), [({}, "unsupported"), ({"TILE": "8"}, "flag-leak")])
def test_a_launch_that_does_not_compile_is_not_a_clean_result(tmp_path, defines, rule):
    (tmp_path / "k.asc").write_text(
        "template <int n> __global__ __vector__ void k() { AscendC::SetFlag<AscendC::HardEvent::V_S>(0); }\n"
        "int main() { k<TILE><<<1, nullptr, nullptr>>>(); }"
    )
    assert [finding.rule for finding in ascinterp.lint(tmp_path, defines=defines)] == [rule]


def test_an_unknown_namespace_is_named(tmp_path):
    path = tmp_path / "k.asc"
    path.write_text("__global__ __vector__ void k() { using namespace AscendC::Elsewhere; }")
    assert [finding.message for finding in ascinterp.lint([path])] == ["the namespace `Elsewhere` is not modelled"]


def test_a_call_of_a_template_that_we_cannot_compile_is_not_the_users_error(tmp_path):
    (tmp_path / "k.asc").write_text(
        "template <int n> struct Kernel {\n"
        "    template <typename T> __aicore__ void Gap(T x) { set_cmpmask(x); }\n"
        "    __aicore__ void First() { this->template Gap<int>(1); }\n"
        "    __aicore__ void Second() { this->template Gap<int>(2); }\n"
        "};\n"
        "template <typename T> __aicore__ constexpr int Twice(T x) { return vsel(x); }\n"
        "__aicore__ int One() { return Twice(1); }\n"
        "__aicore__ int Two() { return Twice(2); }\n"
        "__global__ __vector__ void k() { Kernel<1> k; k.First(); k.Second(); One(); Two(); }"
    )
    assert {finding.rule for finding in ascinterp.lint(tmp_path)} == {"unsupported"}
