"""Random tile loops give the same with and without the short cuts. ASCINTERP_RANDOM_LOOPS=N tries N sets of them."""

import os

import numpy as np
import pytest
from interpreter.repeats.tile_loops import FAULTS, NOTES, PRELUDE, SLOT, random_kernel
from support import load_source

from ascinterp.interpreter.arguments import Allocation
from ascinterp.interpreter.launch import launch
from ascinterp.machine.machine import Settings

TURNS, WHEN = 60, 37
SETS = range(int(os.environ.get("ASCINTERP_RANDOM_LOOPS", 1)))


def run(source, name, blocks, **settings):
    size = (TURNS * blocks + 1) * SLOT
    x = np.random.default_rng(1).standard_normal(size, np.float32)
    arrays = x, np.zeros_like(x), np.ones_like(x), np.zeros(NOTES * blocks, np.int64)
    names = "x", "y", "blank", "notes"
    memory = [
        Allocation(name, each.view(np.uint8), name in "y blank") for name, each in zip(names, arrays, strict=True)
    ]
    machine = launch(source, name, [*memory, TURNS, WHEN], blocks, Settings(counts_lines=True, **settings))
    tags = [bytes(each.tag_bytes or b"") for each in machine.allocations]
    steps = [(core.steps, core.fuel) for core in machine.cores]
    return machine, (
        machine.findings,
        machine.completed,
        [each.tobytes() for each in arrays],
        tags,
        machine.passes,
        steps,
    )


def compared(tmp_path, kernels, arch):
    """The default run of each kernel, once it is known to agree with the reference."""
    source = load_source(tmp_path, PRELUDE + "".join(kernel.text for kernel in kernels), arch=arch)
    machines = []
    for number, kernel in enumerate(kernels):
        options = {"blocks": 1 + (number % 3 > 0), "auto_sync": number % 4 > 0, "keep_going": number % 5 == 0}
        machine, ours = run(source, kernel.name, **options)
        reference, theirs = run(source, kernel.name, reference=True, **options)
        assert ours[:2] == theirs[:2], kernel.text
        assert [ours[part] == theirs[part] for part in range(2, len(ours))] == [True] * 4, kernel.text
        assert not reference.turns_in_bulk
        assert not [each for each in machine.findings if each.rule in ("compile-error", "unsupported")], kernel.text
        machines.append(machine)
    return machines


@pytest.mark.parametrize("batch", SETS)
@pytest.mark.parametrize(("arch", "count"), [("dav-3510", 20), ("dav-2201", 6)])
def test_loops_without_a_fault_of_their_own(tmp_path, batch, arch, count):
    kernels = [random_kernel(1000 * batch + count + number, arch=arch) for number in range(count)]
    pairs = list(zip(kernels, compared(tmp_path, kernels, arch), strict=True))
    for kernel, machine in pairs:
        assert not (kernel.is_correct and machine.findings), kernel.text
    steady = [machine.turns_in_bulk / len(machine.cores) for kernel, machine in pairs if kernel.is_steady]
    assert sum(turns > 0 for turns in steady) >= 0.75 * len(steady), steady


@pytest.mark.parametrize("batch", SETS)
def test_loops_with_a_fault(tmp_path, batch):
    kernels = [random_kernel(1000 * batch + 100 + number, fault) for number, fault in enumerate(FAULTS)]
    machines = compared(tmp_path, kernels, "dav-3510")
    found_late = [machine for machine in machines if machine.findings and machine.turns_in_bulk]
    assert len(found_late) >= len(FAULTS) // 2
