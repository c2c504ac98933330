"""Random overlapping accesses to UB by three pipes, against a record of every block."""

import random
from collections import Counter

import numpy as np

import ascinterp

LOAD, STORE, FILL, BARRIER, LOAD_THEN_FILL, FILL_THEN_STORE, STORE_THEN_LOAD = range(7)
FLAGS = {LOAD_THEN_FILL: (LOAD, FILL), FILL_THEN_STORE: (FILL, STORE), STORE_THEN_LOAD: (STORE, LOAD)}
ROWS = 14
SOURCE = """
#include "kernel_operator.h"
using namespace AscendC;
#define ORDER(event) { SetFlag<HardEvent::event>(0); WaitFlag<HardEvent::event>(0); }

__global__ __vector__ void play(__gm__ int32_t* table, int32_t length, __gm__ float* x, __gm__ float* y)
{
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x);
    yGm.SetGlobalBuffer(y);
    LocalTensor<float> ub(TPosition::VECCALC, 0, 1024);
    for (int32_t block = 0; block < 64; ++block) {
        Duplicate(ub[8 * block], 0.0f, 8);
    }
    PipeBarrier<PIPE_ALL>();
    for (int32_t i = 0; i < length; ++i) {
        __gm__ int32_t* row = table + 5 * i;
        LocalTensor<float> part = ub[8 * row[1]];
        switch (row[0]) {
        case 0: DataCopy(part, xGm[128 * i], DataCopyParams(row[2], row[3], 0, row[4])); break;
        case 1: DataCopy(yGm[128 * i], part, DataCopyParams(row[2], row[3], row[4], 0)); break;
        case 2: Duplicate(part, 1.0f, 8 * row[3]); break;
        case 3: PipeBarrier<PIPE_ALL>(); break;
        case 4: ORDER(MTE2_V); break;
        case 5: ORDER(V_MTE3); break;
        case 6: ORDER(MTE3_MTE2); break;
        }
    }
}
"""


def random_row(rng):
    kind = rng.choices(range(7), [2, 2, 2, 1.5, 1.5, 1.5, 1.5])[0]
    return (
        kind,
        rng.randrange(0, 32, rng.choice([1, 8])),
        rng.choice([1, 1, 3]) if kind < FILL else 1,
        rng.randint(1, 4),
        2,
    )


def has_race(rows):
    done = {pipe: set() for pipe in (LOAD, STORE, FILL)}  # what is complete before each pipe's next access
    accesses = []
    for kind, start, count, length, gap in rows:
        if kind == BARRIER:
            done = {pipe: set(range(len(accesses))) for pipe in done}
        elif kind in FLAGS:
            first, second = FLAGS[kind]
            done[second] |= done[first] | {n for n, (pipe, _) in enumerate(accesses) if pipe == first}
        else:
            blocks = {start + piece * (length + gap) + block for piece in range(count) for block in range(length)}
            for number, (pipe, theirs) in enumerate(accesses):
                if blocks & theirs and number not in done[kind] and (pipe != kind or pipe == LOAD):
                    return True
            accesses.append((kind, blocks))
    return False


def test_races_are_exact_to_the_block(tmp_path):
    (tmp_path / "play.asc").write_text(SOURCE)
    program, rng, verdicts = ascinterp.load(tmp_path / "play.asc"), random.Random(6), Counter()
    x = np.arange(2, 2 + 128 * ROWS, dtype=np.float32)
    for _ in range(150):
        rows = [random_row(rng) for _ in range(ROWS)]
        result = program.launch("play", np.array(rows, np.int32), ROWS, x, np.zeros_like(x), check=False)
        assert {finding.rule for finding in result.findings} == ({"pipe-race"} if has_race(rows) else set()), rows
        verdicts[has_race(rows)] += 1
    assert min(verdicts[True], verdicts[False]) > 30
