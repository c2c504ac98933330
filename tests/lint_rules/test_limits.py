"""Lint ends, and says so, where a kernel has more states than it follows."""

import json
import os
import subprocess
import sys

import pytest

# Sixteen states in which one event is unknown meet a seventeenth in which all are.
MANY_STATES = """
#include "kernel_operator.h"
using namespace AscendC;
__aicore__ void Elsewhere();
__global__ __vector__ void many_states(int a, int b, int c, int d, int e)
{
    if (e) {
        Elsewhere();
    } else {
        TPipe pipe;
        if (a) SetFlag<HardEvent::V_MTE2>(0);
        if (b) SetFlag<HardEvent::MTE2_V>(0);
        if (c) SetFlag<HardEvent::V_MTE3>(0);
        if (d) SetFlag<HardEvent::MTE3_V>(0);
    }
}
"""


@pytest.mark.parametrize("seed", range(4))
def test_too_many_states_end_in_a_note_whatever_the_order_of_sets(tmp_path, seed):
    path = tmp_path / "many_states.asc"
    path.write_text(MANY_STATES)
    command = [sys.executable, "-m", "ascinterp", "lint", "--format=json", str(path)]
    result = subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": str(seed)}, capture_output=True, timeout=120)
    assert result.returncode == 3
    assert {finding["rule"] for finding in json.loads(result.stdout)["findings"]} == {"limit", "unsupported"}


def test_the_flag_that_is_given_up_does_not_depend_on_hash_order(tmp_path):
    """Paths that fail on different events differ only in sets of names."""
    events = ("V_MTE2", "MTE2_V", "V_MTE3", "MTE3_V", "V_S", "S_V")
    waits = "".join(f"if (taken[{n}]) AscendC::WaitFlag<AscendC::HardEvent::{e}>(0);\n" for n, e in enumerate(events))
    (tmp_path / "k.asc").write_text(f"__global__ __vector__ void k(__gm__ bool* taken) {{\n{waits}}}\n")
    command = [sys.executable, "-m", "ascinterp", "lint"]
    outputs = {
        subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": str(seed)}, capture_output=True
        ).stdout
        for seed in range(4)
    }
    assert len(outputs) == 1 and b"over 16 states" in outputs.pop()
