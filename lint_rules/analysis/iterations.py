"""One iteration of a loop: its test, its body, and the point that it is."""

from __future__ import annotations

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from ascinterp import ir
from ascinterp.lint_rules.analysis.joins import join_alike
from ascinterp.lint_rules.analysis.state import PathState

if TYPE_CHECKING:
    from ascinterp.lint_rules.analysis.walk import PathWalk

TIMES = ("is entered", "runs twice or more", "runs three times or more", "runs four times or more")


class Skipping:
    """A loop is there to be entered, so the paths that skip it cannot clear others of a race that is met inside it."""

    def __init__(self, run: PathWalk) -> None:
        self.run = run
        self.returned = len(run.exits.returns)
        self.entered = 0
        self.states: list[PathState] = []

    def note(self, entering: list[PathState], leaving: list[PathState]) -> None:
        self.entered, self.states = _clean_points(entering), leaving

    def settle(self, finals: list[PathState]) -> None:
        if not (self.states and self.entered & self.run.verdicts.suspected):
            return
        ends = finals + self.run.exits.returns[self.returned :]
        if not (others := [state for state in ends if state not in self.states]):
            return
        survived = _clean_points(others)
        # A branch may be the very reason that the loop is skipped, so it stays clear unless every path races.
        raced = self.entered & ~survived & (self.run.verdicts.iterations if survived else self.entered)
        for state in self.states:
            state.order.clean &= ~raced


def _clean_points(states: list[PathState]) -> int:
    return reduce(or_, (state.order.clean for state in states), 0)


def enter_or_leave(
    run: PathWalk, loop: ir.Loop, states: list[PathState]
) -> tuple[list[PathState], list[PathState], bool]:
    run.spend(1)
    return run.fork(loop.condition, run.block(loop.test, states))


def iterate(run: PathWalk, loop: ir.Loop, states: list[PathState]) -> tuple[list[PathState], list[PathState]]:
    """The states that come round again, and those that break out."""
    outer = run.exits
    inner = run.exits = outer.inside(loop)
    states = run.block(loop.body, states)
    states = run.block(loop.step, join_alike(states + inner.continues))
    run.exits = outer
    return states, inner.breaks


def mark_iteration(
    run: PathWalk, states: list[PathState], loop: ir.Loop, iteration: int, may_clear: bool = True
) -> int:
    point = run.mark(states, loop, iteration, f"when this loop {TIMES[iteration - 1]}", may_clear)
    run.verdicts.iterations |= point
    run.verdicts.repeats |= point if iteration > 1 else 0
    return point
