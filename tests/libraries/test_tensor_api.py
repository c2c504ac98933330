"""A library that finds memories from the types of pointers, as the Tensor API does. A small one stands in."""

from pathlib import Path

import numpy as np
import pytest

import ascinterp

SDK = [Path(__file__).with_name("devkit")]
KERNEL = """#include "tensor_api/tensor.h"
using namespace AscendC;
using namespace Spans;
__global__ __aicore__ void k(__gm__ float* x, __gm__ float* y) {{
    __ubuf__ float staged[64];
    {}
    {}
    {}
}}
"""
IN, OUT = "Move(MakeSpan(staged, 64), MakeSpan(x + 8, 64));", "Move(MakeSpan(y, 64), MakeSpan(staged, 64));"
SET, WAIT = "SetFlag<HardEvent::MTE2_MTE3>(0);", "WaitFlag<HardEvent::MTE2_MTE3>(0);"
X = np.arange(72, dtype=np.float32)


@pytest.fixture
def kernel(tmp_path):
    def write(first, second="", third=""):
        (tmp_path / "k.asc").write_text(KERNEL.format(first, second, third))
        return tmp_path / "k.asc"

    return write


def run(path):
    y = np.zeros(64, np.float32)
    return y, ascinterp.load(path, sdk=SDK).launch("k", X, y, check=False).findings


def test_a_correct_kernel_is_right_and_quiet(kernel):
    path = kernel(IN, SET + WAIT, OUT)
    y, findings = run(path)
    assert findings == [] and ascinterp.lint(path, sdk=SDK) == []
    np.testing.assert_array_equal(y, X[8:])


def test_a_race_is_at_the_users_calls_and_in_their_dialect(kernel):
    (race,) = run(kernel(IN, "", OUT))[1]
    assert (race.rule, Path(race.file).name, race.line) == ("pipe-race", "k.asc", 8)
    assert "`staged`" in race.message and "SetFlag<HardEvent::MTE2_MTE3>" in race.help


def test_lint_follows_a_flag_past_a_call(kernel):
    assert [(each.rule, each.line) for each in ascinterp.lint(kernel(SET, IN), sdk=SDK)] == [("flag-leak", 6)]


def test_the_calls_say_which_core_a_kernel_needs(kernel):
    (overrun,) = run(kernel("__cbuf__ float matrix[64];", "Clear(MakeSpan(matrix + 8, 64));"))[1]
    assert (overrun.rule, overrun.line) == ("out-of-bounds", 7)


def test_a_pointer_with_no_space_is_not_taken_for_gm(kernel):
    (finding,) = run(kernel("float* plain = x;", "Move(MakeSpan(staged, 64), MakeSpan(plain, 64));"))[1]
    assert (finding.rule, finding.line) == ("unsupported", 7)
