"""A framework of whole kernels is checked as kernels are. A small one stands in for Blaze."""

from pathlib import Path

import numpy as np
import pytest

import ascinterp

DEVKIT = Path(__file__).with_name("devkit")
FRAMEWORK = """#pragma once
#include "tensor_api/tensor.h"
template <bool isOrdered, typename Epilogue>
__aicore__ void Relay(__gm__ float* x, __gm__ float* y, Epilogue epilogue) {
    __ubuf__ float staged[64];
    Move(Spans::MakeSpan(staged, 64), Spans::MakeSpan(x, 64));
    if (isOrdered) asc_sync();
    Move(Spans::MakeSpan(y, 64), Spans::MakeSpan(staged, 64));
    epilogue(staged);
}
"""
KERNEL = """#include "blaze/relay.h"
struct Last {{
    __aicore__ void operator()(__ubuf__ float* staged) {{ asc_sync(); staged[{index}] = 0; }}
}};
__global__ __vector__ void k(__gm__ float* x, __gm__ float* y) {{
    Relay<{is_ordered}>(x, y, Last());
}}
"""


@pytest.fixture
def blaze(tmp_path):
    folder = tmp_path / "ops-tensor/include/blaze"
    folder.mkdir(parents=True)
    (folder / "relay.h").write_text(FRAMEWORK)
    return folder


def run(blaze, is_ordered="true", index=63, length=64):
    path = blaze.parents[2] / "k.asc"
    path.write_text(KERNEL.format(is_ordered=is_ordered, index=index))
    x, y = np.ones(length, np.float32), np.zeros(64, np.float32)
    return ascinterp.load(path, sdk=[DEVKIT, blaze.parents[1]]).launch("k", x, y, check=False).findings


def places(finding):
    return [(Path(each.file).name, each.line) for each in (finding, *(place.location for place in finding.related))]


def test_a_correct_kernel_is_quiet(blaze):
    assert run(blaze) == []


def test_a_race_between_two_of_its_calls_is_an_error(blaze):
    (race,) = run(blaze, is_ordered="false")
    assert (race.severity, race.rule) == ("error", "pipe-race")
    assert places(race) == [("k.asc", 6), ("relay.h", 8), ("relay.h", 6)]


def test_a_fault_in_an_argument_is_at_the_users_call(blaze):
    (overrun,) = run(blaze, length=56)
    assert (overrun.rule, places(overrun)[:2]) == ("out-of-bounds", [("k.asc", 6), ("relay.h", 6)])


def test_a_fault_in_an_epilogue_is_at_its_line(blaze):
    (overrun,) = run(blaze, index=64)
    assert (overrun.rule, places(overrun)[0]) == ("out-of-bounds", ("k.asc", 3))


def test_a_header_inside_it_is_the_users_when_they_name_it(blaze):
    (blaze / "mine.h").write_text("__global__ __vector__ void k() {\n    int sum = 1 +;\n}\n")
    findings = ascinterp.load(blaze / "mine.h", sdk=[DEVKIT, blaze.parents[1]]).launch("k", check=False).findings
    assert [(each.rule, each.line) for each in findings] == [("compile-error", 2)]
