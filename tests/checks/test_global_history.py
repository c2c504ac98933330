"""Random strided copies between barriers, against a record of every byte."""

import random
from collections import Counter

import numpy as np
import pytest

from ascinterp.cases.binding import bind
from ascinterp.frontend import Options, Source
from ascinterp.interpreter.launch import launch
from ascinterp.machine.history import gm, merging

SIZE, CORES = 4099, 3
READ, WRITE, BARRIER, SET, WAIT = range(5)
SOURCE = """
#include "kernel_operator.h"
using namespace AscendC;

__global__ __mix__(0, 1) void play(__gm__ int32_t* table, int32_t length, __gm__ int8_t* memory)
{
    GlobalTensor<int8_t> gm;
    gm.SetGlobalBuffer(memory);
    LocalTensor<int8_t> own(TPosition::VECCALC, 0, 4096), sink(TPosition::VECCALC, 4096, 4096);
    Duplicate(own.ReinterpretCast<int16_t>(), int16_t(0x101 * (GetBlockIdx() + 1)), 2048);
    for (__gm__ int32_t* row = table; row < table + 6 * length; row += 6) {
        PipeBarrier<PIPE_ALL>();
        if (row[0] == 2) {
            SyncAll();
        } else if (row[1] == GetBlockIdx() && row[0] == 0) {
            DataCopyPadExtParams<int8_t> unpadded(false, 0, 0, 0);
            DataCopyPad(sink, gm[row[2]], DataCopyExtParams(row[3], row[4], row[5], 0, 0), unpadded);
        } else if (row[1] == GetBlockIdx()) {
            DataCopyPad(gm[row[2]], own, DataCopyExtParams(row[3], row[4], 0, row[5], 0));
        }
    }
}

// Rows are {kind, slot}. Nothing but the flags orders a copy in against the copies out before it.
__global__ __vector__ void stream(__gm__ int32_t* table, int32_t length, __gm__ int8_t* memory)
{
    GlobalTensor<int8_t> gm;
    gm.SetGlobalBuffer(memory);
    LocalTensor<int8_t> own(TPosition::VECCALC, 0, 64), sink(TPosition::VECCALC, 64, 64);
    Duplicate(own.ReinterpretCast<int16_t>(), int16_t(1), 32);
    PipeBarrier<PIPE_ALL>();
    for (__gm__ int32_t* row = table; row < table + 2 * length; row += 2) {
        if (row[0] == 0) {
            DataCopy(sink, gm[row[1] * 32], 32);
            PipeBarrier<PIPE_MTE2>();
        } else if (row[0] == 1) {
            DataCopy(gm[row[1] * 32], own, DataCopyParams(2, 1, 0, 1));
        } else if (row[0] == 3) {
            SetFlag<HardEvent::MTE3_MTE2>(row[1]);
        } else {
            WaitFlag<HardEvent::MTE3_MTE2>(row[1]);
        }
    }
}

__global__ __vector__ void rewrite(__gm__ int32_t* memory, int32_t n)
{
    for (int32_t i = 0; i < n; ++i) {
        WriteGmByPassDCache(memory + (GetBlockIdx() ? 0 : i < 3 ? i : 3 + i % 5), i);
    }
}
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    path = tmp_path_factory.mktemp("gm") / "play.asc"
    path.write_text(SOURCE)
    source = Source(str(path), Options())
    return lambda name, blocks, *values: launch(source, name, bind(source, source.kernel(name), values), blocks)


def random_row(rng):
    if rng.random() < 0.2:
        return BARRIER, 0, 0, 0, 0, 0
    unit = rng.choice([1, 2, 32, 64])
    count, length, gap = rng.choice([1, 1, 4]), unit * rng.randint(1, 4), unit * rng.randint(0, 6)
    last = SIZE - (count - 1) * (length + gap) - length
    start = last if rng.random() < 0.1 else rng.randrange(0, min(last, 1024), unit)
    return rng.choice([READ, WRITE]), rng.randrange(CORES), start, count, length, gap


def has_race(rows):
    since_barrier = []
    for mode, core, start, count, length, gap in rows:
        if mode == BARRIER:
            since_barrier.clear()
        touched = {start + piece * (length + gap) + byte for piece in range(count) for byte in range(length)}
        if any(
            other != core and WRITE in (mode, theirs) and touched & bytes_ for other, theirs, bytes_ in since_barrier
        ):
            return True
        since_barrier.append((core, mode, touched))
    return False


def test_races_and_last_writers_are_exact_to_the_byte(run):
    rng, verdicts = random.Random(4), Counter()
    for _ in range(120):
        rows = [random_row(rng) for _ in range(8)]
        memory = np.zeros(SIZE, np.int8)
        machine = run("play", CORES, np.array(rows, np.int32), len(rows), memory)
        assert [finding.rule for finding in machine.findings] == ["core-race"] * has_race(rows), rows
        ids, writers = machine.history.gm[machine.allocations[-1]].last_writers(np.arange(SIZE))
        stamps = np.array([core.block + 1 for core, _ in writers] + [0])
        assert (stamps[ids] == memory).all(), rows
        verdicts[has_race(rows)] += 1
    assert min(verdicts[True], verdicts[False]) > 20


def test_a_write_outlives_thousands_of_later_ones(run):
    (finding,) = run("rewrite", 2, np.zeros(8, np.int32), 5000).findings
    assert finding.rule == "core-race" and "bytes 0..4" in finding.label


def long_program(rng, writes):
    """Copies out to shuffled places, with sets among them. Then waits and copies in; and whether one of those races."""
    places = rng.sample([4 * (index // 2) + index % 2 for index in range(writes)], writes)
    sets = sorted(rng.sample(range(writes), 3))
    rows = [(WRITE, place) for place in places]
    for id, position in reversed(list(enumerate(sets))):
        rows.insert(position, (SET, id))
    rows.append((READ, 2 * writes))
    is_racy = False
    for id, position in enumerate(sets):
        rows.append((WAIT, id))
        edge = min(position + rng.choice([-1] * 7 + [0, 40]), writes - 1)
        for index in {max(edge, 0), rng.randrange(position + 1)}:
            rows.append((READ, places[index] + rng.choice([0, 2])))
            is_racy |= index >= position
    return rows, is_racy


def test_long_kernels_are_exact_to_the_copy(run, monkeypatch):
    """The limits are shrunk, so that these runs merge their records as often as long ones do."""
    for name in ("MOST_LISTED", "SPARE_STATES", "MOST_APART"):
        monkeypatch.setattr(gm, name, 8)
    monkeypatch.setattr(merging, "MOST_MEMBERS", 20)
    rng, verdicts, writes = random.Random(5), Counter(), 120
    for _ in range(24):
        rows, is_racy = long_program(rng, writes)
        machine = run("stream", 1, np.array(rows, np.int32), len(rows), np.zeros(64 * writes + 32, np.int8))
        assert [finding.rule for finding in machine.findings] == ["pipe-race"] * is_racy
        verdicts[is_racy] += 1
    assert min(verdicts[True], verdicts[False]) > 5
