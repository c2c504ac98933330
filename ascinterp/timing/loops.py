"""Finds where the loops of a vector function start and turn, in the flat list of what it ran."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ascinterp import ir
from ascinterp.findings import Finding
from ascinterp.lint_rules.hardware_loops import is_kept, software_loops
from ascinterp.machine.instructions import Instruction
from ascinterp.machine.stack import Stack


class VfLoop(NamedTuple):
    statement: ir.Loop | None  # None inside a LocalTensor call
    caller: Stack | None  # a callee's loop is a different loop at each call
    is_kept: bool  # or else the compiler unrolls it
    obstacle: Finding | None  # why it is a software loop


class Edge(NamedTuple):
    """What happens between two instructions."""

    turned: VfLoop | None = None  # the loop that starts another iteration
    entered: tuple[VfLoop, ...] = ()  # those that start their first, outermost first
    ends_loop: bool = False  # what follows a loop does not compete with its last iteration to enter the window


STRAIGHT = Edge()


def edges(instructions: Sequence[Instruction], call: Stack) -> Iterator[Edge]:
    """The edge before each instruction. `call` is where the vector function was called."""
    nests: dict[Stack, tuple[VfLoop, ...]] = {}
    known: dict[tuple[Stack | None, Stack, int], Edge] = {}
    before: Stack | None = None
    turns = 0
    for instruction in instructions:
        stack = instruction.stack
        key = before, stack, instruction.turns - turns
        if key not in known:
            if stack not in nests:
                nests[stack] = _loops_around(stack, call)
            known[key] = _edge(nests[before] if before else (), nests[stack], key[2])
        yield known[key]
        before, turns = stack, instruction.turns


def _loops_around(stack: Stack | None, call: Stack) -> tuple[VfLoop, ...]:
    if stack is None or stack == call:
        return ()
    site, caller = stack
    outer = _loops_around(caller, call)
    if not (function := site.owner):
        return outer
    if software_loops not in function.derived:
        function.derived[software_loops] = software_loops(function)
    notes = function.derived[software_loops]
    loops = [loop for loop in site.loops if loop.kind != "switch"]
    return *outer, *(VfLoop(loop, caller, is_kept(function, loop), notes.get(loop)) for loop in loops)


def _edge(old: tuple[VfLoop, ...], new: tuple[VfLoop, ...], turns: int) -> Edge:
    """Each loop that is entered accounts for one turn. Any left over belong to the loops around, innermost first."""
    shared = 0
    while shared < min(len(old), len(new)) and old[shared] == new[shared]:
        shared += 1
    # A loop whose condition needs statements takes a turn to find that it is over.
    turns -= len(new) - shared + sum(map(_has_test, old[shared:]))
    turned = None
    while turns > 0 and shared:
        shared -= 1
        turned = new[shared]
        turns -= 1 + _has_test(turned)
    entered = tuple(loop for loop in new[shared + bool(turned) :] if loop.is_kept)
    if turned and not turned.is_kept:
        turned = None
    ends_loop = any(loop.is_kept for loop in old[shared + bool(turned) :])
    return Edge(turned, entered, ends_loop) if turned or entered or ends_loop else STRAIGHT


def _has_test(loop: VfLoop) -> bool:
    return bool(loop.statement and loop.statement.test)
