"""Runs work again on a core of its own, where no check sees it and the launch stays as it is."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ascinterp.interpreter.vf.analysis import VfTrace
from ascinterp.interpreter.vf.program import Scalars
from ascinterp.interpreter.vf.recording import Recording
from ascinterp.interpreter.vf.steps import PlanState, one_by_one
from ascinterp.machine.core import Core
from ascinterp.machine.machine import Machine
from ascinterp.machine.memory import Buffer
from ascinterp.ops.reg.counter import OFFSET
from ascinterp.ops.reg.recorder import COUNTER_BYTES


def twin_of(core: Core) -> Core:
    settings = replace(core.machine.settings, print=lambda text: None)
    machine = Machine(core.chip, core.machine.grid, settings, [])
    machine.events.access.clear()
    return Core(machine, core.kind, core.block, core.sub_block, core.group, core.stack)


def trace_so_far(recording: Recording) -> VfTrace:
    size = recording.core.chip.physical_ub
    return VfTrace(recording.nodes, (), recording.bounds, frozenset(recording.spoilers), size)


def vf_state(twin: Core, buffers: Sequence[Buffer], scalars: Scalars, counter: int) -> PlanState:
    """`counter` is the AR register as the call finds it."""
    pool = np.concatenate([np.array([counter], OFFSET).view(np.uint8), scalars.pool[COUNTER_BYTES:]])
    return PlanState(twin, buffers, pool, scalars.tags)


def run_trace(state: PlanState, trace: VfTrace) -> None:
    """Give the state the value and the tags of each node that it lacks."""
    with np.errstate(all="ignore"):
        state.run_tagged(one_by_one(trace, len(state.values)))
