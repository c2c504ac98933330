"""Loops of any length, in a few iterations.

A loop that moves flags or queues is unrolled until an iteration shows nothing new. If it could end there, longer runs
would only repeat what was seen. Any other loop is summarised: what it changes is forgotten until nothing more changes.

An inner loop is met again on each round of the loops around it. So that nesting does not cost exponential time, those
visits start from what the first one learnt: which values change, and whether an iteration leaves flags as they were.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import reduce
from math import inf
from operator import or_
from typing import TYPE_CHECKING

from ascinterp import ir
from ascinterp.lint_rules.analysis.facts import bounds, truth
from ascinterp.lint_rules.analysis.reuse import ExactVisits
from ascinterp.lint_rules.analysis.state import (
    PathState,
    differing,
    join_alike,
    join_all,
    join_channels,
    join_pointers,
    value_at,
)
from ascinterp.lint_rules.analysis.values import (
    NUMBER,
    AbstractPointer,
    AbstractValue,
    Linear,
    blurred,
    remainder,
    subtract,
)

if TYPE_CHECKING:
    from ascinterp.lint_rules.analysis.walk import PathWalk

MOST_UNROLLED = 7
LONGEST_PERIOD = 24  # rings of ids with different lengths take this long to show all their combinations
# A loop that is known to be this short, and takes this few steps an iteration, is followed to its end.
SHORT_LOOP = 10
LIGHT_BODY = 100
RING_BODY = 1000
BELIEVED_ITERATIONS = 2  # any loop is there to run this often; more is a guess
LARGEST_SLOT = 3  # a value that stays this small may be the number of a buffer
TIMES = ("is entered", "runs twice or more", "runs three times or more", "runs four times or more")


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


class _Skipping:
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


def run_loop(run: PathWalk, loop: ir.Loop, states: list[PathState]) -> list[PathState]:
    was_sure = len(states) == 1 and not states[0].doubtful
    returns = len(run.exits.returns)
    if loop.kind == "switch":
        finals = _switch(run, loop, states)
    elif (balances := bool(run.index.balancing(loop))) and not _is_untracked(run, states):
        finals = _revisit(run, loop, states)
    else:
        finals = join_alike([final for state in states for final in _summarise(run, loop, state, keep_bounds=balances)])
    if was_sure and len(finals) == 1 and returns == len(run.exits.returns):
        finals[0].doubtful = False
    return finals


def _is_untracked(run: PathWalk, states: list[PathState]) -> bool:
    """Whether an enclosing loop's summary has lost track of flags, so that unrolling has little left to find."""
    return bool(run.summarising) and all(state.untracked for state in states)


def _switch(run: PathWalk, loop: ir.Loop, states: list[PathState]) -> list[PathState]:
    entering, leaving, _ = _test(run, loop, states)
    running, broken = _iterate(run, loop, entering)
    return join_alike(leaving + running + broken)


def _test(run: PathWalk, loop: ir.Loop, states: list[PathState]) -> tuple[list[PathState], list[PathState], bool]:
    run.spend(1)
    return run.fork(loop.condition, run.block(loop.test, states))


def _iterate(run: PathWalk, loop: ir.Loop, states: list[PathState]) -> tuple[list[PathState], list[PathState]]:
    """The states that come round again, and those that break out."""
    outer = run.exits
    inner = run.exits = replace(outer, breaks=[], continues=[], in_switch=loop.kind == "switch")
    states = run.block(loop.body, states)
    states = run.block(loop.step, join_alike(states + inner.continues))
    run.exits = outer
    return states, inner.breaks


def _revisit(run: PathWalk, loop: ir.Loop, states: list[PathState]) -> list[PathState]:
    summary = run.loops[loop, run.stack]
    finals: list[PathState] = []
    others = []
    for state in states:
        ends = [] if summary.exact_visits.is_due(run, state) else _pass_over(run, loop, state, summary)
        finals += ends
        others += [] if ends else [state]
    return join_alike(finals + _unroll(run, loop, others, summary))


def _pass_over(run: PathWalk, loop: ir.Loop, state: PathState, summary: LoopSummary) -> list[PathState]:
    """Summarise a loop that was neutral before. If it is not so now, that is undone, and there is no result."""
    if not summary.neutral.get(state.signature()):
        return []
    traced, returned = len(run.trace), len(run.exits.returns)
    faults, races = {channel: found.copy() for channel, found in run.verdicts.faults.items()}, run.verdicts.races.copy()
    run.summarising += 1
    finals = _summarise(run, loop, state.copy(), keep_bounds=False)
    run.summarising -= 1
    ends = finals + run.exits.returns[returned:]
    if not finals or any(end.signature() != state.signature() for end in ends):
        del run.trace[traced:], run.exits.returns[returned:]
        run.verdicts.faults, run.verdicts.races = faults, races
        summary.neutral[state.signature()] = False
        return []
    for end in ends:
        end.points |= summary.points
        end.doubtful = True
    return finals


def _unroll(run: PathWalk, loop: ir.Loop, states: list[PathState], summary: LoopSummary) -> list[PathState]:
    finals: list[PathState] = []
    seen: set[tuple[ir.Stmt, Hashable]] = set()
    statuses: set[Hashable] = set()
    is_settled = has_guessed = False
    escaped: list[PathState] = []  # during the last iteration
    point = done = cost = hazards = 0
    is_first_visit, skipping = not summary.points, _Skipping(run)
    distance = _distance(run, loop, states)
    while states:
        earlier, distance = distance, _distance(run, loop, states)
        is_short = cost <= LIGHT_BODY and done < SHORT_LOOP and _iterations_left(earlier, distance) <= SHORT_LOOP - done
        present = {status for state in states for status in state.status.items()}
        is_turning = cost <= RING_BODY and statuses >= present
        statuses |= present
        known_hazards, hazards = hazards, hazards | _hazards(run, states)
        # Buffers that take turns meet their own last use only in a third iteration.
        is_settled &= done != BELIEVED_ITERATIONS or hazards == known_hazards
        must_stop = (is_settled or done >= (LONGEST_PERIOD if is_turning else MOST_UNROLLED)) and not is_short
        heads = [state.copy() for state in states] if must_stop else []
        states, leaving, has_split = _test(run, loop, states)
        finals += leaving
        if not done:
            skipping.note(states, leaving)
        if must_stop and states:
            run.verdicts.excused |= point
            for state in states:
                run.verdicts.race_excused |= point & state.order.clean
            if not (is_settled and _only_repeats(run, loop, states, leaving + escaped, seen)):
                for rest in heads:
                    finals += _pass_over(run, loop, rest, summary) or _summarise(run, loop, rest, keep_bounds=True)
            break
        done += 1
        has_guessed |= has_split or bool(escaped)
        for state in states if has_guessed and done > BELIEVED_ITERATIONS else ():
            state.doubtful = True
        if states and done <= len(TIMES):
            point = _mark(run, states, loop, done, may_clear=is_first_visit or done == 1)
        else:
            point = 0
        traced, returned, steps = len(run.trace), len(run.exits.returns), run.steps
        summary.points |= point
        head, signatures = states[0].copy() if states else None, {state.signature() for state in states}
        states, broken = _iterate(run, loop, states)
        if (has_guessed or done >= BELIEVED_ITERATIONS and not is_short) and signatures == {
            state.signature() for state in states
        }:
            summary.neutral = dict.fromkeys(signatures, True) | summary.neutral
        if head and states:
            summary.note_changes(head, states[0])
        cost = run.steps - steps
        finals += broken
        escaped = broken + run.exits.returns[returned:]
        is_settled = done > 1 and seen.issuperset(run.trace[traced:])
        seen.update(run.trace[traced:])
    skipping.settle(finals)
    for state in finals if has_guessed else ():
        state.doubtful = True
    return join_alike(finals, widen=True)


def _mark(run: PathWalk, states: list[PathState], loop: ir.Loop, iteration: int, may_clear: bool = True) -> int:
    point = run.mark(states, loop, iteration, f"when this loop {TIMES[iteration - 1]}", may_clear)
    run.verdicts.iterations |= point
    run.verdicts.repeats |= point if iteration > 1 else 0
    return point


def _hazards(run: PathWalk, states: list[PathState]) -> int:
    return reduce(or_, (state.order.hazards(run.footprints) for state in states)) & run.footprints.fixed


def _only_repeats(
    run: PathWalk, loop: ir.Loop, running: list[PathState], ended: list[PathState], seen: set[tuple[ir.Stmt, Hashable]]
) -> bool:
    """Whether the paths that have just ended stand for those that go on."""
    covered = 0
    for state in ended:
        covered |= state.points
    has_run_all = run.index.balancing(loop) <= {statement for statement, _ in seen}
    return has_run_all and not any(state.points & ~covered for state in running)


def _distance(run: PathWalk, loop: ir.Loop, states: list[PathState]) -> AbstractValue:
    """The difference between the two sides of the loop's condition."""
    condition = loop.condition
    if not (states and isinstance(condition, ir.Binary)):
        return None
    left, right = run.evaluator.operands(states[0], condition)
    return subtract(left, right) if isinstance(left, NUMBER) and isinstance(right, NUMBER) else None


def _iterations_left(earlier: AbstractValue, distance: AbstractValue) -> float:
    if isinstance(earlier, int) and isinstance(distance, int) and abs(distance) < abs(earlier):
        return abs(distance) / abs(earlier - distance)
    return inf


def _summarise(run: PathWalk, loop: ir.Loop, head: PathState, keep_bounds: bool) -> list[PathState]:
    finals: list[PathState] = []
    widened: set[tuple[Hashable, int]] = set()
    summary = run.loops[loop, run.stack]
    rounds = 0
    if run.summarising and summary.changes and not keep_bounds:
        summary.widen(head)
        widened, rounds = set(summary.changes), 1
        if run.index.may_order(loop):
            head.order.forget()
    is_second, skipping = False, _Skipping(run)
    while True:
        is_exact = rounds == 0 and not keep_bounds
        state, passed_over = head.copy(), run.passed_over
        run.summarising += not is_exact
        entering, leaving, _ = _test(run, loop, [state])
        if entering and is_exact and run.vf_depth:
            leaving = []  # a VF is called to do some work
        run.passed_over += not entering
        if not rounds:
            skipping.note(entering, leaving)
        if entering:
            _mark(run, entering, loop, 1)
        if entering and is_second:
            _mark_second_iteration(run, loop, entering)
        running, broken = _iterate(run, loop, entering)
        run.summarising -= not is_exact
        finals += leaving + broken
        if not running:
            break
        after = join_all(running)
        if is_exact and _ends_here(run, loop, after):
            finals += _test(run, loop, [after])[1]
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
    if run.verdicts.unproven or run.index.balancing(loop):
        return False
    return bool(run.vf_depth) or (run.passed_over == passed_over and not run.index.may_order(loop))


def _ends_here(run: PathWalk, loop: ir.Loop, state: PathState) -> bool:
    if loop.test:
        return not _test(run, loop, [state.copy()])[0]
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
