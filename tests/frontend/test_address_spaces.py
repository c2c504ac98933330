"""Templates and overloads that tell pointers apart by their address space."""

import numpy as np
import pytest

import ascinterp
from ascinterp.frontend.address_spaces import are_told_apart

GM, UB, L1, L0A, NONE = 1, 2, 3, 4, 0
MEMORY_OF = """
#pragma once
template <typename P> struct MemoryOf { static constexpr int value = 0; };
template <typename T> struct MemoryOf<__gm__ T*> { static constexpr int value = 1; };
template <typename T> struct MemoryOf<__ubuf__ T*> { static constexpr int value = 2; };
template <typename T> struct MemoryOf<__cbuf__ T*> { static constexpr int value = 3; };
template <typename T> struct MemoryOf<__ca__ T*> { static constexpr int value = 4; };
template <typename P> __aicore__ int Where(P) { return MemoryOf<P>::value; }
"""
POINTERS = {
    "out": GM,
    "bytes": GM,
    "out + 3": GM,
    "&out[2]": GM,
    "scratch": UB,
    "(scratch + 8)": UB,
    "grid[1]": UB,
    "shared": UB,
    "matrix": L1,
    "operand": L0A,
    "copy": UB,
    "held.far": GM,
    "held.near": UB,
    "held.Near()": UB,
    "Same(out)": GM,
    "Same(matrix + 16)": L1,
    "tensor.GetPhyAddr()": GM,
    "AscendC::GetUserWorkspace(bytes)": GM,
    "Alias(nullptr)": UB,
    "(__cbuf__ half*)64": L1,
    "reinterpret_cast<__ubuf__ half*>(scratch)": UB,
    "reinterpret_cast<__ubuf__ int*>(out)": UB,
    "static_cast<__gm__ int*>((void*)out)": GM,
    "(out ? scratch : copy)": UB,
    "&local": NONE,
}
DEDUCED = """
#include "memory_of.h"
using Alias = __ubuf__ float*;
__ubuf__ float shared[8];
struct Held {
    __gm__ int* far;
    Alias near;
    __aicore__ auto Near() const { return near; }
};
template <typename P> __aicore__ P Same(P pointer) { return pointer; }

__global__ __vector__ void kernel(__gm__ int* out, GM_ADDR bytes)
{
    __ubuf__ float scratch[16];
    float __ubuf__ grid[2][8];
    __cbuf__ half matrix[64];
    __ca__ fp8_e4m3fn_t operand[512];
    int local = 0;
    auto copy = scratch + 1;
    const Held held{out, scratch};
    AscendC::GlobalTensor<int> tensor;
    tensor.SetGlobalBuffer(out);
    %s
}
"""


def load(tmp_path, text):
    (tmp_path / "memory_of.h").write_text(MEMORY_OF)
    (tmp_path / "kernel.asc").write_text(text)
    return ascinterp.load(tmp_path / "kernel.asc")


def test_every_way_to_a_pointer_keeps_its_space(tmp_path):
    stores = "\n".join(f"out[{index}] = Where({pointer});" for index, pointer in enumerate(POINTERS))
    out = np.full(len(POINTERS), -1, np.int32)
    load(tmp_path, DEDUCED % stores).launch("kernel", out, np.zeros(32, np.uint8))
    assert dict(zip(POINTERS, out, strict=True)) == POINTERS


@pytest.mark.parametrize(
    "declarations",
    [
        "__aicore__ int Where(__gm__ int*) { return 1; } __aicore__ int Where(__ubuf__ int*) { return 2; }",
        "template <class T> __aicore__ int Where(T) { return 1; } __aicore__ int Where(__ubuf__ int*) { return 2; }",
        "struct S { __aicore__ int operator()(GM_ADDR) { return 0; }"
        "__aicore__ int operator()(__gm__ int*) { return 1; }"
        "__aicore__ int operator()(__ubuf__ int*) { return 2; } };\n#define Where S()",
        "template <class P> __aicore__ int Where(P) { return std::is_same_v<P, __gm__ int*> ? 1 : 2; }",
        "typedef __ubuf__ int* Near;template <class P> __aicore__ int Where(P) { return 1 + std::is_same_v<Near, P>; }",
        "template <class T> __aicore__ int Where(T*) { return std::is_same<T, __ubuf__ int>() ? 2 : 1; }",
        "template <class P> constexpr int at = 1; template <class T> constexpr int at<__ubuf__ T*> = 2;"
        "template <class P> __aicore__ int Where(P) { return at<P>; }",
        "#define NEAR __ubuf__\n"
        "template <class P> __aicore__ int Where(P) { return 1 + std::is_same_v<NEAR int*, P>; }",
        "template <class P> __aicore__ int Where(P) { __ubuf__ int* p; return 1 + std::is_same_v<P, decltype(p)>; }",
        "template <class P, class Q> __aicore__ int Both(P, Q) { return 2 - std::is_same_v<P, Q>; }\n"
        "#define Where(pointer) Both(pointer, out)",
    ],
    ids=["overloads", "template", "members", "is_same", "alias", "element", "variable", "macro", "decltype", "deduced"],
)
def test_each_way_to_ask(tmp_path, declarations):
    kernel = (
        "__global__ __vector__ void k(__gm__ int* out) { __ubuf__ int x[8]; out[0] = Where(out); out[1] = Where(+x); }"
    )
    out = np.zeros(2, np.int32)
    load(tmp_path, f"{declarations}\n{kernel}").launch("k", out)
    assert list(out) == [GM, UB]


@pytest.mark.parametrize(
    "text",
    [
        b"auto p = reinterpret_cast<__gm__ T*>(x), q = const_cast<const __gm__ Pair<A, B> *>(y);",
        b"void f(int a, __gm__ T*, __ubuf__ T* b); if (a < b) g(c, (__gm__ T*)d);",
        b"x.SetGlobalBuffer(list.GetDataPtr<__gm__ T>(0));",
        b"// is_same<P, __gm__ T*>",
    ],
)
def test_ordinary_code_keeps_plain_pointers(text):
    assert not are_told_apart([text], [])


OBJECTS = """
#include "memory_of.h"
struct Tiling {
    int count, step;
    __aicore__ int Total() const { return count * step; }
};
__aicore__ int Peek(const int* plain) { return *plain; }
__aicore__ char First(const __gm__ char* text) { return *text; }

template <typename T>
__global__ __vector__ void kernel(__gm__ T* out, __gm__ Tiling* tiling, int last)
{
    const Tiling copy = *tiling;
    __ubuf__ T scratch[8], *next = scratch + 1;
    for (int index = 0; index <= last; ++index) scratch[index] = copy.step + index;
    __gm__ const char* label = "ab";
    out[0] = tiling->Total() + Peek(&tiling->count) + *next + First("b") - label[1];
    FAULT
}

void start(int* out, void* tiling)
{
    kernel<<<1, nullptr, nullptr>>>(out, reinterpret_cast<__gm__ Tiling*>(tiling), 7);
}
"""


def test_objects_in_spaces_work_as_elsewhere(tmp_path):
    program = load(tmp_path, OBJECTS.replace("FAULT", "if (last == 1) out[1] = [&] { return scratch[0]; }();"))
    out, tiling = np.zeros(2, np.int32), np.array([3, 5], np.int32)
    program.launch("kernel<int>", out, tiling, 7)
    assert out[0] == 3 * 5 + 3 + 6
    (overrun,) = program.launch("kernel<int>", out, tiling, 8, check=False).findings
    assert overrun.rule == "out-of-bounds" and "`scratch`" in overrun.message
    assert [each.rule for each in program.launch("kernel<int>", out, tiling, 1, check=False).findings] == [
        "unsupported"
    ]


def test_a_launch_instantiates_its_kernel_for_lint(tmp_path):
    fault = "if constexpr (std::is_same_v<T, int>) AscendC::WaitFlag<AscendC::HardEvent::MTE2_V>(0);"
    load(tmp_path, OBJECTS.replace("FAULT", fault))
    assert [each.rule for each in ascinterp.lint(tmp_path / "kernel.asc")] == ["wait-without-set"]


def test_a_pointer_without_a_space_is_not_taken_for_gm(tmp_path):
    text = '#include "memory_of.h"\n__global__ __vector__ void k(int* plain) { __gm__ int* out = plain; *out = 1; }'
    (finding,) = load(tmp_path, text).launch("k", np.zeros(1, np.int32), check=False).findings
    assert finding.rule == "unsupported" and "__gm__ int *" in finding.message
