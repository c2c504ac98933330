"""What high-level calls overwrite besides their results, and where they may work in place."""

import numpy as np
import pytest
from vector_bench import OLD, Bench, Case, on_new, on_old

import ascinterp

TMP = "c.ReinterpretCast<uint8_t>()"
THEN = "; PipeBarrier<PIPE_V>(); "
PER_TOKEN = (
    "static constexpr AscendQuantConfig how{true, 1, RoundMode::CAST_FLOOR};"
    "static constexpr AscendQuantPolicy policy = AscendQuantPolicy::%s;"
    "AscendQuant<int8_t, float, float, false, how, policy>(d, a, b, c, AscendQuantParam{4, 32, 96})"
)
SUM = "uint32_t shape[] = {%s}; ReduceSum<float, Pattern::Reduce::%s>(b, a, " + TMP + ", shape, true)"
WIDE = "static constexpr CosConfig wide{CosAlgo::RADIAN_REDUCTION}; Cos<float, false, wide>(d, a, 64)"


def copy_of(which):
    return lambda *tensors: tensors["dabc".index(which)][:64]


def large(d, a, b, c):
    a[5] = 1e6


def per_token(d, a, b, c):
    return np.clip(np.floor(a[:96].reshape(3, 32) * b[:3, None] + c[:3, None]), -128, 127)


BENCH = Bench(
    [
        on_old("float", f"Tanh(b, a, {TMP}, 64){THEN}Adds(d, c, 0.0f, 64)", "uninitialized"),
        on_old("float", f"Tanh(b, a, {TMP}){THEN}Adds(d, c, 0.0f, 64)", "uninitialized"),
        on_new("float", f"Tanh(b, a, {TMP}, 64){THEN}Adds(d, c, 0.0f, 64)", copy_of("c")),
        Case("float", f"Floor(b, a, {TMP}, 64){THEN}Adds(d, c, 0.0f, 64)", copy_of("c")),
        Case("float", f"Tanh(b, a, {TMP}, 64); Tanh(d, a, {TMP}, 64)", lambda d, a, b, c: np.tanh(a[:64]), rtol=1e-6),
        on_old("float", f"Cos<float, true>(b, a, 64){THEN}Adds(d, a, 0.0f, 64)", "uninitialized"),
        on_new("float", f"Cos<float, true>(b, a, 64){THEN}Adds(d, a, 0.0f, 64)", copy_of("a")),
        on_old("half", f"Cos<half, true>(b, a, 64){THEN}Adds(d, a, half(0), 64)", copy_of("a")),
        Case("float", SUM % ("4, 64", "RA, true") + THEN + "Adds(d, a, 0.0f, 64)", "uninitialized"),
        Case("float", SUM % ("4, 64", "RA") + THEN + "Adds(d, a, 0.0f, 64)", copy_of("a")),
        on_old("float", SUM % ("40, 72", "RA"), "out-of-bounds"),
        Case("float", "Cos(d, a, 64)", "bad-argument", prepare=large),
        on_new("float", WIDE, lambda d, a, b, c: np.cos(np.float64(a[:64])), prepare=large, rtol=1e-6),
        Case(
            "float",
            "uint32_t shape[] = {4, 8}; ReduceAny<float, Pattern::Reduce::AR>(d, a, shape, true)",
            "bad-argument",
        ),
        Case("float float uint8_t", "DropOut(d, a, b, 1.5f, DropOutShapeInfo{2, 32, 32})", "bad-argument"),
        Case("int8_t float", "AscendQuant(d, a, 1e5f, 0.0f, 64)", "bad-argument"),
        Case("float", "Arange(d, 1.0f, -1.0f, 64)", "bad-argument"),
        on_new("float", f"Lgamma(b, a, {TMP}, 64){THEN}Adds(d, c, 0.0f, 64)", "uninitialized"),
        on_new("float", f"Lgamma(b, a, {TMP}[8064], 64)", "out-of-bounds"),
        Case("float", "Trunc(d, d, 64)", lambda d, a, b, c: np.trunc(d[:64])),
        on_new("int8_t float", PER_TOKEN % "PER_TOKEN", per_token),
        on_new("int8_t float", PER_TOKEN % "PER_GROUP", "unsupported"),
    ]
)


@BENCH.each
def test_call(number, chip, tmp_path_factory):
    BENCH.check(number, chip, tmp_path_factory)


ON_THE_STACK = """
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void kernel(uint32_t bytes)
{
    TPipe pipe;
    TBuf<TPosition::VECCALC> all;
    pipe.InitBuffer(all, bytes);
    LocalTensor<float> x = all.Get<float>();
    Duplicate(x, 0.5f, 64);
    PipeBarrier<PIPE_V>();
    Erfc(x[64], x, 64);
}
"""


@pytest.mark.parametrize(("kilobytes", "rules"), [(190, []), (192, ["out-of-bounds"])])
def test_a_call_without_scratch_space_needs_what_the_tpipe_leaves(kilobytes, rules, tmp_path):
    path = tmp_path / "stack.asc"
    path.write_text(ON_THE_STACK)
    findings = ascinterp.load(path, arch=OLD).launch("kernel", kilobytes * 1024, check=False).findings
    assert [each.rule for each in findings] == rules


SIZED_BY_A_BRANCH = """
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void kernel(uint32_t bytes)
{
    TPipe pipe;
    TBuf<TPosition::VECCALC> data, spare;
    pipe.InitBuffer(data, 512);
    if (bytes > 0) pipe.InitBuffer(spare, %s);
    else pipe.InitBuffer(spare, 32);
    LocalTensor<float> x = data.Get<float>();
    Erfc(x[64], x, spare.Get<uint8_t>(), 64);
}
"""


@pytest.mark.parametrize(("size", "rules"), [("bytes", []), ("32", ["out-of-bounds"])])
def test_lint_judges_scratch_space_only_if_every_path_gives_it_one_size(size, rules, tmp_path):
    path = tmp_path / "sized.asc"
    path.write_text(SIZED_BY_A_BRANCH % size)
    assert [each.rule for each in ascinterp.lint(path, arch=OLD)] == rules
