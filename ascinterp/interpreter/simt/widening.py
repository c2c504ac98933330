"""Gives NumPy more lanes at once than one block has threads: several blocks, or several turns of a loop.

A call on an array costs about the same for 32 lanes as for a thousand. Neither short cut changes a result.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import prod
from typing import Any

import numpy as np

from ascinterp import ir
from ascinterp.interpreter.expressions import is_in_cells
from ascinterp.interpreter.simt import waits
from ascinterp.interpreter.simt.frames import LaneFrame
from ascinterp.interpreter.simt.together import is_coordinate
from ascinterp.interpreter.simt.values import LaneValue, Tainted, ThreadMask, taken
from ascinterp.interpreter.simt.variables import named_by, variable_set_by
from ascinterp.machine.core import Fault
from ascinterp.machine.machine import Machine
from ascinterp.machine.threads.shape import MOST_LANES
from ascinterp.machine.threads.tentative import NeedsTurns, TentativeMemory
from ascinterp.ops.registry import NotModelled, is_lanewise
from ascinterp.spec.rows.simt.threads import WARP_SIZE

_MOST_TURNS = 1024
FEWEST_TURNS = 4  # to take one by one first, and to gain by
_WARP_CALLS = ("simt.Ballot", "simt.Shuffle", "simt.Reduce")
_ASSERTIONS = ("debug.Fail", "debug.Trap")


def _only_computes(call: ir.Intrinsic) -> bool:
    return is_lanewise(call.op) or call.op in ("special.GetCtrlSpr", *_ASSERTIONS) or is_coordinate(call)


def blocks_at_once(machine: Machine, kernel: ir.Function, has_ub: bool) -> int:
    """Of a pure SIMT kernel. Blocks that share no UB and never meet behave as one large block does."""
    settings, size = machine.settings, prod(machine.settings.threads or ())
    is_observed = settings.reference or settings.watch or machine.events.threads
    if is_observed or has_ub or not size or machine.grid.blocks <= machine.chip.vector_cores or waits.may_wait(kernel):
        return 1
    calls = (statement for statement in ir.reachable(kernel) if isinstance(statement, ir.Intrinsic))
    allowed = _WARP_CALLS if size % WARP_SIZE == 0 else ()
    return (
        max(MOST_LANES // size, 1) if all(_only_computes(each) or each.op.startswith(allowed) for each in calls) else 1
    )


def narrow_loops(machine: Machine) -> set[ir.Loop]:
    """Those whose turns have proved to depend on each other."""
    return set()


def may_widen(function: ir.Function, loop: ir.Loop) -> bool:
    """Whether a turn's body leaves nothing in a variable for the next, and every lane ends it."""
    inside, body = list(ir.walk([loop])), set(ir.walk(loop.body))
    if loop.kind != "for" or any(isinstance(each, ir.Return) for each in inside) or _breaks(loop.body + loop.step):
        return False
    calls = (each for statement in inside for each in waits.with_calls(statement) if isinstance(each, ir.Intrinsic))
    if not all(_only_computes(call) or call.op.startswith("system.GetBlock") for call in calls):
        return False
    outside = {*function.parameters, *(v for s in ir.walk(function.body) if s not in body for v in named_by(s))}
    header = _set_in(each for each in inside if each not in body)
    is_plain = not any(is_in_cells(each) or isinstance(each.type, ir.Handle) for each in header)
    return is_plain and outside.isdisjoint(_set_in(body))


def _breaks(block: list[ir.Stmt]) -> bool:
    branches = (inner for each in block if isinstance(each, ir.If) for inner in each.blocks())
    return any(isinstance(each, ir.Break) for each in block) or any(map(_breaks, branches))


def _set_in(statements: Iterable[ir.Stmt]) -> set[ir.Var]:
    """Other than through a pointer, which a LocalObject notices by itself."""
    found: set[ir.Var] = set()
    for statement in statements:
        outputs = (
            [statement.arguments[name] for name in statement.outputs] if isinstance(statement, ir.Intrinsic) else []
        )
        declared = statement.variable if isinstance(statement, ir.Declare) else variable_set_by(statement)
        found.update(each for each in (declared, *outputs) if isinstance(each, ir.Var))
    return found


class WideLoop:
    """Runs a loop's test and step for some turns, and then its body once, with a lane for each thread in each turn."""

    def __init__(self, loop: ir.Loop, slot: Callable[[ir.Var], int], parts: tuple[Callable[[LaneFrame], None], ...]):
        self._loop = loop
        self._test, self._body, self._step = parts
        body = list(ir.walk(loop.body))
        own, stepped = _set_in(body), _set_in(ir.walk(loop.test + loop.step))
        named = {variable for statement in body for variable in named_by(statement)}
        self._stepped = [slot(variable) for variable in named & stepped]
        self._fixed = [slot(variable) for variable in named - stepped - own]

    def run_turns(self, frame: LaneFrame) -> bool:
        """As many as fit. Says whether it did; if not, all is as before."""
        block, core = frame.block, frame.block.core
        narrow = core.machine.state(narrow_loops)
        if self._loop in narrow or block.is_tentative or block.may_wait or frame.mask.count * FEWEST_TURNS > MOST_LANES:
            return False
        memory, stack = block.memory, core.stack
        before = frame.mask, frame.values.copy(), frame.alive.copy(), core.steps
        tentative: Any = TentativeMemory(memory)
        block.memory, block.is_tentative = tentative, True
        try:
            self._try_turns(frame)
            tentative.check_independent()
        except (NeedsTurns, Fault, NotModelled):
            frame.mask, frame.values, frame.alive, core.steps = before
            narrow.add(self._loop)
            return False
        finally:
            block.memory, block.is_tentative, block.narrow_lanes, core.stack = memory, False, None, stack
        tentative.commit()
        core.stack = stack
        return True

    def _try_turns(self, frame: LaneFrame) -> None:
        block, gang, stack = frame.block, frame.mask.gang, frame.block.core.stack
        turns: list[tuple[ThreadMask, list[LaneValue]]] = []
        width = 0
        while frame.mask and width + frame.mask.count <= MOST_LANES and len(turns) < _MOST_TURNS:
            block.core.stack = stack
            self._test(frame)
            if frame.mask:
                turns.append((frame.mask, [frame.values[slot] for slot in self._stepped]))
                width += frame.mask.count
                self._step(frame)
        if not turns:
            return
        lanes = block.narrow_lanes = np.concatenate([mask.index for mask, _ in turns])
        wide = LaneFrame(block, ThreadMask.of_all(gang.astype(np.int16)[lanes]), frame.stack, len(frame.values))
        for slot in self._fixed:
            wide.values[slot] = taken(frame.values[slot], lanes)
            if slot in frame.objects:
                wide.objects[slot] = frame.objects[slot]
        for place, slot in enumerate(self._stepped):
            if any(values[place] is None or values[place].__class__ is Tainted for _, values in turns):
                raise NeedsTurns
            wide.values[slot] = np.concatenate([mask.pick(values[place]) for mask, values in turns])
        try:
            self._body(wide)
        finally:
            for slot in wide.objects.keys() - set(self._fixed).intersection(frame.objects):
                block.targets.release(wide.objects[slot])
