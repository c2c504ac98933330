"""Code that the vendor's compiler and SDK accept means the same here."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ascinterp
import ascinterp.fake_headers


def launch(tmp_path, before, body, arch="dav-3510"):
    path = tmp_path / "k.asc"
    path.write_text(f"using namespace AscendC;\n{before}\n__global__ __vector__ void k(__gm__ int* out) {{\n{body}\n}}")
    out = np.zeros(4, np.int32)
    found = ascinterp.load(path, arch=arch).launch("k", out, check=False).findings
    return [finding.rule for finding in found], out.tolist()


BOXES = "template <class T> struct Box {}; template <class T> struct Bag {}; template <class T> struct Tin {};\n"
ANY = "class T, template <class, int...> class Any"


@pytest.mark.parametrize("order", [1, -1])
def test_a_specialisation_that_names_its_template_wins(tmp_path, order):
    specialisations = [
        "template <class T> struct Rank<Box<T>> { static constexpr int value = 1; };",
        "template <class T> struct Rank<Bag<T*>> { static constexpr int value = 2; };",
        f"template <{ANY}>\nstruct Rank<Any<T>> {{ static constexpr int value = 3; }};",
    ]
    before = BOXES + "namespace n { template <class... T> struct Rank;\n" + "\n".join(specialisations[::order]) + "}"
    types = ["Box<int>", "Bag<int*>", "Bag<int>", "Tin<int>"]
    body = "".join(f"out[{index}] = n::Rank<{type}>::value;" for index, type in enumerate(types))
    assert launch(tmp_path, before, body) == ([], [1, 2, 3, 3])


def test_so_it_does_for_a_variable_and_beside_a_number(tmp_path):
    before = f"""{BOXES}
        template <class... T> constexpr int rank = 0;
        template <class T> constexpr int rank<Box<T>> = 1;
        template <{ANY}> constexpr int rank<Any<T>> = 2;
        template <class T, int n> struct Sized;
        template <class T, int n> struct Sized<Box<T>, n> {{ enum {{ value = n }}; }};
        template <{ANY}, int n> struct Sized<Any<T>, n> {{ enum {{ value = -n }}; }};"""
    body = """out[0] = rank<Box<int>>; out[1] = rank<Bag<int>>;
        out[2] = Sized<Box<int>, 5>::value; out[3] = Sized<Bag<int>, 5>::value;"""
    assert launch(tmp_path, before, body) == ([], [1, 2, 5, -5])


def test_a_true_ambiguity_is_an_error(tmp_path):
    before = """template <class A, class B> struct Two;
        template <class A> struct Two<A, int> { enum { value }; };
        template <class B> struct Two<int, B> { enum { value }; };"""
    assert launch(tmp_path, before, "out[0] = Two<int, int>::value;")[0] == ["compile-error"]


def test_what_only_a_newer_clang_rejects_is_no_error(tmp_path):
    body = "enum Small { NO, YES }; constexpr Small odd = Small(7); out[0] = odd;"
    assert launch(tmp_path, "", body)[0] == ["unsupported"]


POLICY = """struct Base { __aicore__ int Fixed() { return 7; } };
    struct Policy : Base {
        int held;
        __aicore__ int Twice() { return this->Fixed() + Fixed(); }
        __aicore__ int Held() { return held; }
        __aicore__ int Both() { return Twice() + Held(); }
    };
    struct Holder { Policy* policy; };"""


def test_only_a_stateless_member_may_be_called_through_an_unset_pointer(tmp_path):
    assert launch(tmp_path, POLICY, "Holder h; out[0] = h.policy->Twice();") == ([], [14, 0, 0, 0])
    assert launch(tmp_path, POLICY, "Holder h; out[0] = h.policy->Both();")[0] == ["uninitialized"]
    assert launch(tmp_path, POLICY, "Policy p; p.held = 1; Holder h{&p}; out[0] = h.policy->Both();")[1][0] == 15


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("#define __aicore__ [aicore]\n__aicore__ int one() { return 1; }", "out[0] = one();"),
        ("inline [ host, aicore ] int one() { return 1; }", "int aicore = 0; out[aicore] = one();"),
        ("#ifdef __CCE__\n#define BOTH inline[host,aicore]\n#endif\nBOTH int one() { return 1; }", "out[0] = one();"),
        ("", "#if __DAV_C310__ == 1 && __DAV_C310_VEC__\nout[0] = 1;\n#endif"),
        ("", 'int n = 1; asm volatile("" : "+r"(n) :: "memory"); asm("NOP"); out[0] = n;'),
        ('#include "lib/matmul_intf.h"', 'ASSERT_MSG(out[0] == 0, "%d", 1); out[0] = matmul::GetBlockNum();'),
        (
            "struct S { int f(char); };",
            "out[0] = std::is_same_v<std::invoke_result_t<decltype(&S::f), S*, char>, int>;",
        ),
        ("", "out[0] = std::is_copy_assignable_v<int> && !std::is_invocable_v<int> && std::extent_v<int[3]> == 3;"),
    ],
)
def test_spellings(tmp_path, before, body):
    assert launch(tmp_path, before, body) == ([], [1, 0, 0, 0])


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        ('ASSERT_MSG(out[0] == 1, "no");', "assertion-failed"),
        ('asm("bar.all");', "unsupported"),
        ('uint64_t pc; asm("mov %0, pc" : "=l"(pc));', "unsupported"),
        ("vfancy_b32(out);", "unsupported"),
        ("get_para_base();", "unsupported"),
    ],
)
def test_what_stops_a_run(tmp_path, body, rule):
    assert launch(tmp_path, "", body)[0] == [rule]


TILES = "LocalTensor<int> a(TPosition::VECCALC, 0, 64), b(TPosition::VECCALC, 256, 64); Duplicate(a, 3, 64);"
SHOW = "PipeBarrier<PIPE_ALL>(); out[0] = b.GetValue(0);"
TENSOR = "const LocalTensor<int>&"


@pytest.mark.parametrize("arch", ["dav-2201", "dav-3510"])
@pytest.mark.parametrize(
    ("before", "call"),
    [
        (
            f"template <void (*f)({TENSOR}, {TENSOR}, {TENSOR}, const int32_t&)> "
            f"__aicore__ void apply({TENSOR} to, {TENSOR} from) {{ f(to, from, from, 64); }}",
            "apply<Add<int>>(b, a);",
        ),
        ("", f"void (*f)({TENSOR}, {TENSOR}, const int&, const int32_t&) = &AscendC::Muls; f(b, a, 2, 64);"),
        ("", f"void (*f)({TENSOR}, {TENSOR}, {TENSOR}, int64_t) = Add<int>; f(b, a, a, 64);"),
        ("", "int64_t (*f)() = GetBlockNum; Adds(b, a, int(3 * f()), 64);"),
    ],
)
def test_a_call_as_a_pointer(tmp_path, arch, before, call):
    assert launch(tmp_path, before, TILES + call + SHOW, arch) == ([], [6, 0, 0, 0])


def test_our_own_macros_leave_a_kernels_names_alone(tmp_path):
    headers = Path(ascinterp.fake_headers.__file__).parent / "ascendc"
    text = "".join(header.read_text() for header in headers.rglob("*.h"))
    names = sorted(set(re.findall(r"#define ((?:VEC|REG)_\w+)", text)))
    before = "".join(f"constexpr int {name} = 1;\n" for name in names)
    assert launch(tmp_path, before, f"out[0] = {' + '.join(names)};") == ([], [len(names), 0, 0, 0])


def test_the_older_chip_may_name_the_reg_api_but_not_use_it(tmp_path):
    assert launch(tmp_path, "using namespace Reg;", "out[0] = 1;", "dav-2201") == ([], [1, 0, 0, 0])
    assert launch(tmp_path, "using namespace Reg;", "RegTensor<float> r;", "dav-2201")[0] == ["compile-error"]
    unused = "template <class T> __aicore__ void newer() { Reg::RegTensor<T> r; }"
    assert launch(tmp_path, unused, "out[0] = 1;", "dav-2201") == ([], [1, 0, 0, 0])


def test_an_empty_pack_is_not_taken_for_dropped_code(tmp_path):
    before = """__aicore__ void unused() { asc_init(); }
        struct S { int n; template <class... A> __aicore__ S(int first, A... rest) : n(first) {} };"""
    assert launch(tmp_path, before, "out[0] = S(1).n;") == ([], [1, 0, 0, 0])


def test_an_implicit_assignment_through_a_pointer(tmp_path):
    body = """struct S { int n[2]; }; S a = {{1, 2}}, b = {};
        S& (S::*assign)(const S&) noexcept = &S::operator=;
        out[0] = (b.*assign)(a).n[0]; out[1] = b.n[1];"""
    assert launch(tmp_path, "", body) == ([], [1, 2, 0, 0])


def test_a_program_with_the_compilers_own_qualifiers(tmp_path):
    (tmp_path / "m.asc").write_text("""#define __aicore__ [aicore]
        inline [host, aicore] int one() { return 1; }
        __aicore__ inline int blocks() { return AscendC::GetBlockNum(); }
        __global__ __vector__ void k(__gm__ int* y) { y[0] = one() + blocks(); }
        int main() {
            int *y, found;
            aclInit(nullptr);
            aclrtSetDevice(0);
            aclrtMalloc((void**)&y, 4, ACL_MEM_MALLOC_HUGE_FIRST);
            k<<<1, nullptr, nullptr>>>(y);
            aclrtSynchronizeDevice();
            aclrtMemcpy(&found, 4, y, 4, ACL_MEMCPY_DEVICE_TO_HOST);
            return found != one() + 1;
        }""")
    done = subprocess.run([sys.executable, "-m", "ascinterp", "run", tmp_path / "m.asc"], capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
