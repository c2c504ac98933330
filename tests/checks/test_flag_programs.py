"""Random flag programs get the verdict that a search of every interleaving gives."""

import random
from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from checks.interleavings import PIPES, Step, conflict, explore

import ascinterp

EVENTS = list(permutations(PIPES, 2))
LOAD, COMPUTE, STORE, PEEK, POKE, ALL, BARRIER = range(7)
SET = BARRIER + 3
WAIT = SET + len(EVENTS)
SLOTS = 3

# One kernel plays every program, from a table of (code, a, b).
SOURCE = """
#include "kernel_operator.h"
using namespace AscendC;

__global__ __vector__ void play(__gm__ int32_t* table, int32_t length, __gm__ float* memory)
{
    GlobalTensor<float> gm;
    gm.SetGlobalBuffer(memory);
    LocalTensor<float> ub(TPosition::VECCALC, 0, 24);
    __ubuf__ float* raw = (__ubuf__ float*)ub.GetPhyAddr();
    Duplicate(ub, 0.0f, 24);
    PipeBarrier<PIPE_ALL>();
    float seen = 0;
    for (int32_t i = 0; i < length; ++i) {
        int32_t a = table[3 * i + 1], b = table[3 * i + 2];
        switch (table[3 * i]) {
%s
        }
    }
}
"""
CALLS = [
    "DataCopy(ub[8 * a], gm[8 * b], 8)",
    "Adds(ub[8 * a], ub[8 * b], 1.0f, 8)",
    "DataCopy(gm[8 * b], ub[8 * a], 8)",
    "seen += raw[8 * a]",
    "raw[8 * a] = seen",
    *(f"PipeBarrier<PIPE_{pipe}>()" for pipe in ("ALL", *PIPES[1:])),
    *(f"{call}Flag<HardEvent::{first}_{second}>(a)" for call in ("Set", "Wait") for first, second in EVENTS),
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("flags") / "play.asc"
    path.write_text(SOURCE % "\n".join(f"case {code}: {call}; break;" for code, call in enumerate(CALLS)))
    return path


def meaning(code, a, b):
    if code < ALL:
        pipe, reads, writes = {
            LOAD: ("MTE2", [("GM", b)], [a]),
            COMPUTE: ("V", [b], [a]),
            STORE: ("MTE3", [a], [("GM", b)]),
            PEEK: ("S", [a], []),
            POKE: ("S", [], [a]),
        }[code]
        return Step("work", pipe, reads=frozenset(reads), writes=frozenset(writes))
    if code < SET:
        return Step("all", "S") if code == ALL else Step("barrier", PIPES[code - ALL])
    event = EVENTS[(code - SET) % len(EVENTS)]
    return Step("set", event[0], (event, a)) if code < WAIT else Step("wait", event[1], (event, a))


def random_program(rng):
    """A few operations, most of the synchronisation that they need in about the right place, and some noise."""
    rows = [(rng.randrange(ALL), rng.randrange(SLOTS), rng.randrange(SLOTS)) for _ in range(rng.randint(2, 4))]
    placed = [(float(index), row) for index, row in enumerate(rows)]

    def add_flag(first, second, start, end):
        code, id = EVENTS.index((first, second)), rng.randrange(3)
        placed.extend([(start, (SET + code, id, 0)), (end, (WAIT + code, id, 0))])

    work = [meaning(*row) for row in rows]
    for late, second in enumerate(work):
        for early, first in enumerate(work[:late]):
            if not conflict(first, second) or rng.random() < 0.15:
                continue
            points = sorted(rng.uniform(early - 0.15, late + 0.15) for _ in range(4))
            middle = rng.choice([pipe for pipe in PIPES if pipe not in (first.pipe, second.pipe)])
            if rng.random() < 0.35:
                add_flag(first.pipe, middle, *points[:2])
                add_flag(middle, second.pipe, *points[2:])
            elif first.pipe != second.pipe:
                add_flag(first.pipe, second.pipe, *rng.choice([points[:2], points[:2], points[::-3]]))
            else:
                placed.append((points[0], (ALL + PIPES.index(first.pipe), 0, 0)))
    if rng.random() < 0.3:
        placed.append((rng.uniform(0, len(rows)), (rng.randrange(ALL, len(CALLS)), rng.randrange(3), 0)))
    return [row for _, row in sorted(placed)]


def flag_faults(program):
    """In program order, by counting."""
    balance, faults = Counter(), set()
    for step in program:
        balance[step.flag] += {"set": 1, "wait": -1}.get(step.kind, 0)
        if balance[step.flag] > 1:
            faults.add("flag-set-twice")
    return faults or ({"flag-leak"} if any(count > 0 for count in balance.values()) else set())


@pytest.mark.parametrize(("arch", "in_order"), [("dav-3510", {"S", "V"}), ("dav-2201", {"S"})])
def test_verdicts_agree_with_every_interleaving(path, arch, in_order):
    kernel = ascinterp.load(path, arch=arch)
    rng = random.Random(arch)
    verdicts = Counter()
    while verdicts.total() < 250:
        rows = random_program(rng)
        if len(rows) > 12:
            continue
        program = [meaning(*row) for row in rows]
        hangs, races = explore(program, in_order)
        arguments = np.array(rows, np.int32), len(rows), np.zeros(8 * SLOTS, np.float32)
        result = kernel.launch("play", *arguments, check=False, auto_sync=False)
        found = {finding.rule for finding in result.findings}
        faults = flag_faults(program)
        if hangs:
            verdict, agrees = "hang", "wait-without-set" in found
        elif faults:  # a missing wait is one fault, and shows as whichever comes first
            verdict, agrees = "flags", found and found <= {"flag-set-twice", "flag-leak", *["pipe-race"] * races}
        else:
            verdict, agrees = "race" if races else "clean", found == ({"pipe-race"} if races else set())
        assert agrees, (verdict, found, [f"{CALLS[code]} a={a} b={b}" for code, a, b in rows])
        assert result.completed != hangs
        verdicts[verdict] += 1
    assert min(verdicts[verdict] for verdict in ("hang", "flags", "race", "clean")) >= 10, verdicts
