"""Turns of a loop, and blocks, that run side by side give what they give one after another."""

import numpy as np
import pytest
from thread_kernels import ThreadKernels

LOOP = "for (int i = t; i < n; i += blockDim.x)"
BODIES = {
    "gather": "y[i] = 2 * x[x[i] * 7 % 100];",
    "in_place": "y[i] += x[i] + t;",
    "branches": "if (x[i] % 3 == 0) continue; if (i % 2) y[i] = 1; else y[i] = own[t % 2] + base;",
    "pairs": "int pair[2] = {i, -i}; y[2 * i] = pair[i % 2]; y[2 * i + 1] = Twice(pair[0]);",
    "last_wins": "y[t] = i;",
    "chained": "y[i + blockDim.x] = y[i] + x[i];",
    "read_back": "y[i] = i; y[128 + i] = y[i] + 1;",
    "two_stores": "y[i + blockDim.x] = 1; y[i] = 2;",
    "summed_in_place": "y[t] += x[i];",
    "into_an_object": "own[i % 2] += i; y[i] = own[0];",
    "by_reference": "Raise(base); y[i] = base;",
    "chased": "y[i + blockDim.x] = 200 - i; x[i] = x[y[i] % 50 + 150 - (y[i] || i < blockDim.x ? 0 : 1000)];",
}
SOURCE = f"""
__aicore__ inline int Twice(const int& value) {{ return 2 * value; }}
__aicore__ inline void Raise(int& value) {{ value += 3; }}
THREADS(late_fault) {{
    {LOOP} {{
        y[i] = x[i == 70 ? 1000 : i];  // @fault
    }}
}}
THREADS(late_race) {{
    {LOOP} y[i == 70 ? 69 : i] = i;  // @race
}}
THREADS(many_blocks) {{
    int i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + t;
    y[i == 200 ? n : i] = 1000 * blockIdx.y + 10 * blockIdx.x + laneid();  // @blocks
}}
"""
for name, body in BODIES.items():
    SOURCE += f"THREADS({name}) {{ int own[2] = {{t, 5}}, base = 9 * t; {LOOP} {{ {body} }} }}\n"


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    return ThreadKernels(tmp_path_factory.mktemp("widening"), SOURCE)


@pytest.mark.parametrize("name", BODIES)
def test_turns_side_by_side(kernels, name):
    """`clean` compares with one thread at a time."""
    assert kernels.clean(name, 101, threads=4).any()


def test_a_fault_in_a_late_turn_leaves_the_stores_before_it(kernels):
    assert "thread 2" in kernels.only("late_fault", "out-of-bounds", "fault", n=101, threads=4).message
    np.testing.assert_array_equal(kernels.y[:101], np.arange(101) * (np.arange(101) < 68))


def test_a_race_between_late_turns(kernels):
    kernels.only("late_race", "thread-race", "race", n=101, threads=4)


def test_blocks_side_by_side(kernels):
    shape = {"grid": (10, 8), "threads": 3}
    expected = np.array([1000, 10, 1]) @ np.indices((8, 10, 3)).reshape(3, -1)
    np.testing.assert_array_equal(kernels.clean("many_blocks", 200, **shape)[:240], expected)
    message = kernels.only("many_blocks", "thread-race", "blocks", n=4, **shape).message
    assert "thread 2 of block 66" in message and "thread 1 of block 1" in message
    finding = kernels.only("many_blocks", "out-of-bounds", "blocks", n=256, **shape)
    assert finding.message.startswith("thread 2 writes") and finding.context == "block 66"
