"""Loops of any length, in a few iterations.

A loop that moves flags or queues is unrolled until an iteration shows nothing new. If it could end there, longer runs
would only repeat what was seen. Any other loop is summarised.

An inner loop is met again on each round of the loops around it. So that nesting does not cost exponential time, those
visits start from what the first one learnt: which values change, and whether an iteration leaves flags as they were.
"""

from __future__ import annotations

from collections.abc import Hashable
from functools import reduce
from math import inf
from operator import or_
from typing import TYPE_CHECKING

from ascinterp import ir
from ascinterp.lint_rules.analysis.iterations import TIMES, Skipping, enter_or_leave, iterate, mark_iteration
from ascinterp.lint_rules.analysis.joins import join_alike
from ascinterp.lint_rules.analysis.state import PathState
from ascinterp.lint_rules.analysis.summaries import LoopSummary, summarise
from ascinterp.lint_rules.analysis.values import (
    NUMBER,
    AbstractValue,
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


def run_loop(run: PathWalk, loop: ir.Loop, states: list[PathState]) -> list[PathState]:
    was_sure = len(states) == 1 and not states[0].doubtful
    returns = len(run.exits.returns)
    if loop.kind == "switch":
        finals = _switch(run, loop, states)
    elif (balances := bool(run.index.balancing(loop))) and not _is_untracked(run, states):
        finals = _revisit(run, loop, states)
    else:
        finals = join_alike([final for state in states for final in summarise(run, loop, state, keep_bounds=balances)])
    if was_sure and len(finals) == 1 and returns == len(run.exits.returns):
        finals[0].doubtful = False
    return finals


def _is_untracked(run: PathWalk, states: list[PathState]) -> bool:
    """Whether an enclosing loop's summary has lost track of flags, so that unrolling has little left to find."""
    return bool(run.summarising) and all(state.untracked for state in states)


def _switch(run: PathWalk, loop: ir.Loop, states: list[PathState]) -> list[PathState]:
    entering, leaving, _ = enter_or_leave(run, loop, states)
    running, broken = iterate(run, loop, entering)
    return join_alike(leaving + running + broken)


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
    finals = summarise(run, loop, state.copy(), keep_bounds=False)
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
    is_first_visit, skipping = not summary.points, Skipping(run)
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
        states, leaving, has_split = enter_or_leave(run, loop, states)
        finals += leaving
        if not done:
            skipping.note(states, leaving)
        if must_stop and states:
            run.verdicts.excused |= point
            for state in states:
                run.verdicts.race_excused |= point & state.order.clean
            if not (is_settled and _only_repeats(run, loop, states, leaving + escaped, seen)):
                for rest in heads:
                    finals += _pass_over(run, loop, rest, summary) or summarise(run, loop, rest, keep_bounds=True)
            break
        done += 1
        has_guessed |= has_split or bool(escaped)
        for state in states if has_guessed and done > BELIEVED_ITERATIONS else ():
            state.doubtful = True
        if states and done <= len(TIMES):
            point = mark_iteration(run, states, loop, done, may_clear=is_first_visit or done == 1)
        else:
            point = 0
        traced, returned, steps = len(run.trace), len(run.exits.returns), run.steps
        summary.points |= point
        head, signatures = states[0].copy() if states else None, {state.signature() for state in states}
        states, broken = iterate(run, loop, states)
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
