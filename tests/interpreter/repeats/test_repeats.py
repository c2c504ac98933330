"""What random loops do not reach: long runs, limits, read-only arrays and observers."""

import numpy as np
import pytest
from support import load_source

from ascinterp.interpreter.arguments import Allocation, ArrayView
from ascinterp.interpreter.launch import launch
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Settings
from ascinterp.machine.undefined import UNWRITTEN

TILE = 8
KERNEL = """
// Doubles `turns` tiles for each block. From the turn `when`, the output lies `jump` tiles further on.
__global__ __vector__ void NAME(__gm__ float* x, __gm__ float* y, uint32_t turns, uint32_t when, int32_t jump,
                                uint32_t idle)
{
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 2, 32);
    pipe.InitBuffer(outQueue, 2, 32);
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x + GetBlockIdx() * turns * 8);
    yGm.SetGlobalBuffer(y + GetBlockIdx() * turns * 8);
    LocalTensor<float> last;
    BEFORE
    for (int64_t i = 0; i < turns; ++i) {
        for (uint32_t k = 0; k < idle; ++k) {}
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        DataCopy(in, xGm[i * 8], 8);
        inQueue.EnQue(in);
        in = inQueue.DeQue<float>();
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        Add(out, in, in, 8);
        EACH
        last = out;
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);
        out = outQueue.DeQue<float>();
        DataCopy(yGm[(i + i / when * jump) * 8], out, 8);
        outQueue.FreeTensor(out);
    }
    AFTER
}
"""
# What comes before the loop, in each turn and after it; and the rule that this breaks.
VARIANTS = {
    "twice": ("", "", "", None),
    "operand_changes": (
        "",
        "auto bits = out.ReinterpretCast<int32_t>(); Adds(bits, bits, int(i / when), 8);",
        "",
        None,
    ),
    "length_changes": ("", "DataCopy(out, in, DataCopyParams(1, 1 + i / when, 0, 0));", "", "out-of-bounds"),
    "queue_fills": (
        "TQue<TPosition::VECIN, 45> deep; pipe.InitBuffer(deep, 1, 32); auto one = deep.AllocTensor<float>();",
        "deep.EnQue(one);",
        "",
        "queue-misuse",
    ),
    "ids_run_out": ("", "if (i % 2) { AllocMutexID(); }", "", "event-id-range"),
    "may_poll": ("", "", "while (xGm.GetValue(0) < 0) {}", None),
    "reads_clock": ("int64_t t = GetSystemCycle();", "if (GetSystemCycle() - t > 150) { turns = 0; }", "", None),
    "races_with_last_turn": ("", "", "DataCopy(LocalTensor<float>(TPosition::VECIN, 64, 16), xGm, 16);", "pipe-race"),
}


# Only the third block breaks the rule, after two that went well.
LATER_CORE = {
    "overruns": ("", "DataCopy(out, in, GetBlockIdx() == 2 && i == when ? 16 : 8);", "", "out-of-bounds"),
    "strays": ("if (GetBlockIdx() == 2) { jump = -80; }", "", "", "core-race"),
    "leaves_a_store_in_cache": (
        "if (GetBlockIdx() == 2) { xGm.SetValue(when * 8, 1.0f); PipeBarrier<PIPE_ALL>(); }",
        "",
        "",
        "pipe-race",
    ),
}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    text = '#include "kernel_operator.h"\nusing namespace AscendC;\n'
    for name, (before, each, after, _) in (VARIANTS | LATER_CORE).items():
        text += KERNEL.replace("NAME", name).replace("BEFORE", before).replace("EACH", each).replace("AFTER", after)
    return load_source(tmp_path_factory.mktemp("repeats"), text, arch="dav-3510")


def twice(source, turns, blocks=1, when=1 << 30, jump=0, idle=0, spare=0, observers=(), name="twice", **settings):
    x = np.arange(blocks * turns * TILE, dtype=np.float32)
    y = np.zeros(x.size + spare * TILE, np.float32)
    arrays = Allocation("x", x.view(np.uint8)), Allocation("y", y.view(np.uint8), unwritten=True)
    return launch(source, name, [*arrays, turns, when, jump, idle], blocks, Settings(**settings), observers), x, y


def in_both_ways(source, *arguments, **more):
    machine, _, y = twice(source, *arguments, **more)
    reference, _, its_y = twice(source, *arguments, reference=True, **more)
    assert machine.findings == reference.findings
    np.testing.assert_array_equal(y, its_y)
    return machine


def test_nearly_all_of_a_long_loop_is_done_in_bulk(source):
    machine, x, y = twice(source, 30_000, blocks=2)
    assert not machine.findings
    np.testing.assert_array_equal(y, x + x)
    assert machine.turns_in_bulk > 59_500


def test_an_overrun_in_the_very_last_of_many_turns_is_found(source):
    machine, _, _ = twice(source, 30_000, when=29_999, jump=1)
    assert [finding.rule for finding in machine.findings] == ["out-of-bounds"]
    assert "30,000th" in machine.findings[0].context


def test_cores_take_their_turns_when_they_always_would(source):
    """Each pauses after 100 turns, so block 1 writes its first tiles before block 0 strays into them."""
    machine = in_both_ways(source, 150, blocks=2, when=140, jump=5, idle=199, spare=5)
    assert machine.turns_in_bulk > 100
    assert "core-race" in [finding.rule for finding in machine.findings]


def test_the_limit_on_steps_counts_turns_done_in_bulk(source):
    machine = in_both_ways(source, 150, idle=199, max_steps=15_000)
    assert [finding.rule for finding in machine.findings] == ["limit"]
    assert machine.turns_in_bulk > 50


@pytest.mark.parametrize("turns", [60, 61])
@pytest.mark.parametrize("name", VARIANTS)
def test_what_changes_slowly_or_late_is_not_taken_for_a_repeat(source, name, turns):
    machine = in_both_ways(source, turns, when=41, name=name)
    assert {finding.rule for finding in machine.findings} == {VARIANTS[name][3]} - {None}
    assert (machine.turns_in_bulk > 20) == (name not in ("queue_fills", "ids_run_out", "reads_clock"))


@pytest.mark.parametrize("name", LATER_CORE)
def test_a_fault_that_only_a_later_core_has_is_found(source, name):
    machine = in_both_ways(source, 60, blocks=3, when=41, name=name)
    assert {finding.rule for finding in machine.findings} == {LATER_CORE[name][3]}
    assert machine.turns_in_bulk > 80


class Written(Observer):
    def on_start(self, machine):
        machine.allocations[1].uninit_tags[:] = 0


def test_small_writes_go_one_by_one_where_they_may_be_flags(source):
    assert in_both_ways(source, 40, blocks=2, name="may_poll").turns_in_bulk > 40
    assert not in_both_ways(source, 40, blocks=2, name="may_poll", observers=[Written()]).turns_in_bulk


class LateGap(Observer):
    """Leaves one late tile of the input unwritten."""

    def on_start(self, machine):
        machine.allocations[0].keep_tags()
        machine.allocations[0].uninit_tags[50 * TILE * 4 : 51 * TILE * 4] = UNWRITTEN


def test_a_late_tile_that_nothing_wrote_is_found(source):
    machine = in_both_ways(source, 60, observers=[LateGap()])
    assert [finding.rule for finding in machine.findings] == ["uninitialized"]
    assert machine.turns_in_bulk > 20


def test_a_late_write_to_a_read_only_part_of_an_array_is_found(source):
    y = np.zeros(200 * TILE, np.float32)
    whole = Allocation("y", y.view(np.uint8))
    x = ArrayView("x", whole, y.nbytes // 2, y.nbytes, is_read_only=True)
    machine = launch(source, "twice", [x, whole, 100, 1 << 30, 0, 0], 1)
    assert not machine.findings
    x = x._replace(start=y.nbytes // 2 - 5 * TILE * 4)
    machine = launch(source, "twice", [x, whole, 100, 1 << 30, 0, 0], 1)
    assert [finding.message for finding in machine.findings] == ["MTE3 writes to `x`, which is read-only"]
    assert machine.turns_in_bulk > 50


class Counting(Observer):
    def __init__(self):
        self.written = 0

    def on_access(self, pipe, region, mode):
        if mode == "write" and region.buffer.memory.kind == "GM":
            self.written += region.pieces * region.length


class CountingInBulk(Counting):
    can_skip_repeats = True
    on_repeated_access = Counting.on_access


@pytest.mark.parametrize("kind", [Counting, CountingInBulk])
def test_an_observer_misses_nothing(source, kind):
    observer = kind()
    machine, _, y = twice(source, 60, observers=[observer])
    assert observer.written == y.nbytes
    assert bool(machine.turns_in_bulk) == kind.can_skip_repeats
