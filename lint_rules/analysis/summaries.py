"""Summarises a loop: what it changes is forgotten until nothing more changes."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from math import inf
from typing import TYPE_CHECKING

from ascinterp import ir
from ascinterp.lint_rules.analysis.facts import bounds, truth
from ascinterp.lint_rules.analysis.iterations import TIMES, Skipping, enter_or_leave, iterate, mark_iteration
from ascinterp.lint_rules.analysis.joins import join_all, join_channels, join_pointers
from ascinterp.lint_rules.analysis.reuse import ExactVisits
from ascinterp.lint_rules.analysis.state import PathState, differing, value_at
from ascinterp.lint_rules.analysis.values import (
    NUMBER,
    AbstractPointer,
    AbstractValue,
    Linear,
    blurred,
    remainder,
)

if TYPE_CHECKING:
    from ascinterp.lint_rules.analysis.walk import PathWalk

LARGEST_SLOT = 3  # a value that stays this small may be the number of a buffer


@dataclass
class LoopSummary:
    """What earlier visits showed of a loop, at one place in the chain of calls."""

    changes: dict[tuple[Hashable, int], None] = field(default_factory=dict)  # in order, since widening makes symbols
    # By the state of flags and queues: whether an iteration leaves it as it found it.
    neutral: dict[Hashable, bool] = field(default_factory=dict)
    points: int = 0  # of its later iterations
    exact_visits: ExactVisits = field(default_factory=ExactVisits)

    def note_changes(self, head: PathState, after: PathState) -> None:
        for base, cells in differing(after, head):
            before = head.memory.get(base)
            if before is None and isinstance(base, ir.Var):  # declared in the body
                self.changes.update(dict.fromkeys((base, at) for at in cells))
            elif before:
                self.changes.update({(base, at): None for at, cell in before.items() if cells.get(at) != cell})

    def widen(self, head: PathState) -> None:
        for base, at in self.changes:
            if cell := head.memory.get(base, {}).get(at):
                size, old = cell
                head.store(base, at, size, join_pointers(old, old) if isinstance(old, AbstractPointer) else None)


def summarise(run: PathWalk, loop: ir.Loop, head: PathState, keep_bounds: bool) -> list[PathState]:
    finals: list[PathState] = []
    widened: set[tuple[Hashable, int]] = set()
    summary = run.loops[loop, run.stack]
    rounds = 0
    if run.summarising and summary.changes and not keep_bounds:
        summary.widen(head)
        widened, rounds = set(summary.changes), 1
        if run.index.may_order(loop):
            head.order.forget()
    is_second, skipping = False, Skipping(run)
    while True:
        is_exact = rounds == 0 and not keep_bounds
        state, passed_over = head.copy(), run.passed_over
        run.summarising += not is_exact
        entering, leaving, _ = enter_or_leave(run, loop, [state])
        if entering and is_exact and run.vf_depth:
            leaving = []  # a VF is called to do some work
        run.passed_over += not entering
        if not rounds:
            skipping.note(entering, leaving)
        if entering:
            mark_iteration(run, entering, loop, 1)
        if entering and is_second:
            _mark_second_iteration(run, loop, entering)
        running, broken = iterate(run, loop, entering)
        run.summarising -= not is_exact
        finals += leaving + broken
        if not running:
            break
        after = join_all(running)
        if is_exact and _ends_here(run, loop, after):
            finals += enter_or_leave(run, loop, [after])[1]
            break
        if not keep_bounds and _has_shown_all(run, loop, passed_over) and run.effects.forget_changes(loop, after):
            finals.append(after)
            break
        summary.note_changes(head, after)
        is_second = is_exact and not run.summarising and not run.vf_depth
        has_changed = _carry_order(head, after, is_first=rounds == 0)
        has_changed |= _widen(head, after, widened, keep_bounds, may_be_slot=rounds < 2)
        if not has_changed and (finals or rounds):
            for final in finals:
                final.points |= head.points
            for final in leaving + broken:
                final.order.pass_through(head.order.clean)
            break
        rounds += 1
    skipping.settle(finals)
    return finals


def _has_shown_all(run: PathWalk, loop: ir.Loop, passed_over: int) -> bool:
    """Whether later iterations could only repeat the checks of the one that has just run."""
    if run.verdicts.may_clear(loop, run.stack) or run.index.balancing(loop):
        return False
    return bool(run.vf_depth) or (run.passed_over == passed_over and not run.index.may_order(loop))


def _ends_here(run: PathWalk, loop: ir.Loop, state: PathState) -> bool:
    if loop.test:
        return not enter_or_leave(run, loop, [state.copy()])[0]
    return truth(state.facts, run.evaluator.condition(state, loop.condition)) is False


def _mark_second_iteration(run: PathWalk, loop: ir.Loop, states: list[PathState]) -> None:
    """Their values stand for later iterations too, but their pipes are as the first one left them."""
    if not run.in_library:
        point = run.verdicts.point((loop, 2), run.site(loop.location), f"when this loop {TIMES[1]}")
        run.verdicts.reached_exactly |= point
        for state in states:
            state.order.pass_through(point)


def _carry_order(head: PathState, after: PathState, is_first: bool) -> bool:
    """From the second round on, the top of the loop stands for the later iterations. Returns whether it changed."""
    before, kept = head.order.outline(), head.order.live
    if is_first:
        head.order = after.order.copy()
    elif head.order.clean:
        # A widened value is another in each iteration, so an access at it must not come round.
        after.order.drop(~kept)
        head.order = head.order.join({}, after.order, {})
    return head.order.outline() != before


def _widen(
    head: PathState, after: PathState, widened: set[tuple[Hashable, int]], keep_bounds: bool, may_be_slot: bool
) -> bool:
    """Make the state at the top of a loop cover the one that came round. Returns whether it changed."""
    before = head.signature(), len(head.notes)
    join_channels(head, after)
    has_changed = before != (head.signature(), len(head.notes))
    for base, cells in differing(head, after):
        theirs = after.memory.get(base, {})
        kept = {}
        for at, (size, old) in cells.items():
            new = value_at(theirs, at, size)
            if old is None or old == new or ((base, at) in widened and _covers(head, old, after, new)):
                kept[at] = size, old
                continue
            has_changed = True
            widened.add((base, at))
            if isinstance(old, AbstractPointer) and isinstance(new, AbstractPointer):
                kept[at] = size, join_pointers(old, new)
            elif keep_bounds and isinstance(old, NUMBER) and isinstance(new, NUMBER):
                (low, high), (least, most) = bounds(head.facts, old), bounds(after.facts, new)
                if may_be_slot and min(low, least) >= 0 and max(high, most) <= LARGEST_SLOT:
                    low, high = min(low, least), max(high, most)
                kept[at] = size, blurred((low if least >= low else -inf, high if most <= high else inf))
        head.memory[base] = kept
    return has_changed


def _covers(head: PathState, old: AbstractValue, after: PathState, new: AbstractValue) -> bool:
    if isinstance(old, AbstractPointer) and isinstance(new, AbstractPointer):
        wider = join_pointers(old, new)
        if wider is None or getattr(wider.base, "memory", None) != getattr(old.base, "memory", None):
            return False
        is_free = isinstance(old.offset, Linear)
        return is_free and remainder(old.offset, 32) == remainder(wider.offset, 32)
    if isinstance(old, Linear) and isinstance(new, NUMBER):
        (low, high), (least, most) = bounds(head.facts, old), bounds(after.facts, new)
        return low <= least and most <= high
    return False
