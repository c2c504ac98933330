"""Runs a call or a loop once for many visits, so that the cost of nested loops adds up and does not multiply.

Code that reaches no flag or queue is passed over on later visits, if its text shows what it may change.
When other code is met again with the same flags and queues, placeholders replace the values that differ between the
visits. A run on them stands for every visit that fits them. It is used only if it knows the flags and queues as well
as a run on real values: it ends in one way and with no fault, or in the same ways as the last real visit did.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterable
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, NamedTuple

from ascinterp import ir
from ascinterp.lint_rules.analysis.effects import FunctionOrLoop
from ascinterp.lint_rules.analysis.joins import join_alike
from ascinterp.lint_rules.analysis.placeholders import Filling, Pattern
from ascinterp.lint_rules.analysis.state import Cells, FlagOrQueue, PathState, differing
from ascinterp.lint_rules.analysis.values import AbstractBuffer, Linear
from ascinterp.lint_rules.analysis.verdicts import ON_WIDENED, PathFault

if TYPE_CHECKING:
    from ascinterp.lint_rules.analysis.walk import PathWalk

CHEAP = 15  # steps; such code is simply run again
SURE_VISITS = 16  # that took no guess are run on their own values, since any one of them can prove a fault
MOST_EXACT_VISITS = 6  # that are made for the sake of races
VISITS_TO_CLEAR = 3  # a branch that a race was met on is given so many to show that it can be taken without one

Follow = Callable[[list[PathState]], list[PathState]]


class VisitResult(NamedTuple):
    """Its points are those within the code."""

    finals: list[PathState]
    returns: list[PathState]
    faults: dict[FlagOrQueue, list[PathFault]]
    trace: list[tuple[ir.Stmt, Hashable]]

    def ends(self) -> dict[Hashable, int]:
        """The points that lead to each way of ending."""
        ends: dict[Hashable, int] = {}
        for has_returned, states in enumerate((self.finals, self.returns)):
            for state in states:
                key = has_returned, state.signature()
                ends[key] = ends.get(key, 0) | state.points
        return ends


@dataclass
class VisitSummary:
    pattern: Pattern | None = None
    outcome: VisitResult | None = None
    real_ends: dict[Hashable, int] = field(default_factory=dict)
    failures: int = 0
    pause: int = 0  # visits until placeholders are tried again


@dataclass
class ExactVisits:
    """A shortcut through some code cannot show a race, so it waits until the code has met each hazard."""

    count: int = 0
    hazards: int = 0

    def is_due(self, run: PathWalk, state: PathState) -> bool:
        if not state.order.clean or run.summarising or self.count >= MOST_EXACT_VISITS:
            return False
        new = state.order.hazards(run.footprints) & ~self.hazards
        if not (new or (run.verdicts.suspected and self.count < VISITS_TO_CLEAR)):
            return False
        self.count += 1
        self.hazards |= new
        return True


@dataclass
class Visits:
    """Of one statement, at one place in the chain of calls."""

    count: int = 0
    is_costly: bool = False
    first: PathState | None = None  # in which it was first found to be so
    points: int = 0  # that are inside it
    exact_visits: ExactVisits = field(default_factory=ExactVisits)
    summaries: dict[Hashable, VisitSummary] = field(default_factory=dict)  # by the state of flags and queues


def through(
    run: PathWalk, statement: ir.Stmt, code: FunctionOrLoop, states: list[PathState], follow: Follow
) -> list[PathState]:
    """The states after a loop or a call, whose `code` is run by `follow`."""
    states = run.thin_out(states)
    visits = run.visits[statement, run.stack]
    visits.count += 1
    marked, run.marked = run.marked, 0
    # A fault in a value must show on every visit, and a shortcut might hide it on one.
    if not run.reuses or run.verdicts.may_clear(code, run.stack):
        finals = follow(states)
    elif not visits.is_costly:
        finals = _measure(run, statement, code, visits, states, follow)
    elif run.summarising or visits.count > SURE_VISITS or all(state.doubtful for state in states):
        finals = join_alike(
            [final for state in states for final in _revisit(run, statement, code, visits, state, follow)]
        )
    else:
        finals = follow(states)
    visits.points |= run.marked
    run.marked |= marked
    return finals


def _measure(
    run: PathWalk, statement: ir.Stmt, code: FunctionOrLoop, visits: Visits, states: list[PathState], follow: Follow
) -> list[PathState]:
    visits.exact_visits.is_due(run, states[0])
    allowed, first = run.steps + CHEAP * len(states), states[0].copy()
    if len(states) == 1 and run.index.balancing(code):
        finals = _in_earnest(run, visits.summaries.setdefault(first.signature(), VisitSummary()), states[0], follow)
    else:
        finals = follow(states)
    if run.steps > allowed or _is_plain_work(run, statement, code):
        visits.is_costly, visits.first = True, first
    return finals


def _is_plain_work(run: PathWalk, statement: ir.Stmt, code: FunctionOrLoop) -> bool:
    """Whether it gives no result, and reaches no flag or queue."""
    has_result = isinstance(statement, ir.Call) and statement.result
    return not has_result and not run.index.balancing(code) and run.effects.are_known(code)


def _revisit(
    run: PathWalk, statement: ir.Stmt, code: FunctionOrLoop, visits: Visits, state: PathState, follow: Follow
) -> list[PathState]:
    is_due = visits.exact_visits.is_due(run, state)
    # A replay forgets what is under way, and two iterations are often all that a loop is given.
    is_due |= visits.count == 2 and bool(state.order.clean and not run.summarising and run.index.balancing(code))
    if not is_due and _is_plain_work(run, statement, code) and _skip(run, code, visits, state):
        return [state]
    named = code.parameters if isinstance(code, ir.Function) else run.index.named_in(code)
    summary = visits.summaries.setdefault(state.signature(), VisitSummary())
    if not is_due and visits.first and visits.first.signature() == state.signature():
        summary.pattern, visits.first = Pattern(visits.first, named, None), None
    filling = None if is_due else _fit(run, summary, named, state, follow)
    if not filling:
        return _in_earnest(run, summary, state, follow)
    if run.index.may_order(code):
        state.order.forget()
    return _replay(run, summary, filling, state)


def _skip(run: PathWalk, code: FunctionOrLoop, visits: Visits, state: PathState) -> bool:
    """Pass over code that reaches no flag or queue, by forgetting what it may change. Returns whether that worked."""
    if not run.effects.forget_changes(code, state):
        return False
    if run.index.may_order(code):
        state.order.forget()
    if isinstance(code, ir.Function):
        state.remove(run.index.variables(code))
    state.points |= visits.points
    state.order.pass_through(visits.points & ~run.verdicts.suspected & ~run.verdicts.repeats)
    run.marked |= visits.points
    return True


def _fit(
    run: PathWalk, summary: VisitSummary, named: Container[ir.Var], state: PathState, follow: Follow
) -> Filling | None:
    if summary.pause:
        summary.pause -= 1
        return None
    run.spend(1)
    if summary.pattern and summary.outcome and (filling := summary.pattern.fit(state, run.evaluator.arithmetic)):
        return filling
    pattern = summary.pattern = Pattern(state, named, summary.pattern)
    excused, known_points, gaps = run.verdicts.excused, len(run.verdicts.descriptions), run.gaps.copy()
    outcome = summary.outcome = _apart(run, pattern.head.copy(), follow)
    is_used = _is_plain(pattern.head, outcome) or _is_as_real(pattern.head, outcome, summary.real_ends)
    # No fault is blamed on a branch that was first reached on placeholders, since real values may never get there.
    new_points = (1 << len(run.verdicts.descriptions)) - (1 << known_points)
    run.verdicts.excused = run.verdicts.excused | new_points if is_used else excused
    if not is_used:
        run.gaps = gaps
        summary.outcome, summary.pause = None, 2**summary.failures - 1
        summary.pattern = pattern if not summary.failures else None
        summary.failures += 1
        return None
    pattern.narrow(outcome.finals + outcome.returns, run.givens)
    return pattern.fit(state, run.evaluator.arithmetic)


def _apart(run: PathWalk, state: PathState, follow: Follow) -> VisitResult:
    """Run the code, and take back from the run all that it found."""
    verdicts, traced, returned = run.verdicts, len(run.trace), len(run.exits.returns)
    earlier, verdicts.faults, state.points = verdicts.faults, {}, 0
    finals = follow([state])
    outcome = VisitResult(
        finals, run.exits.returns[returned:], verdicts.faults, list(dict.fromkeys(run.trace[traced:]))
    )
    verdicts.faults = earlier
    del run.trace[traced:], run.exits.returns[returned:]
    return outcome


def _in_earnest(run: PathWalk, summary: VisitSummary, state: PathState, follow: Follow) -> list[PathState]:
    points = state.points
    outcome = _apart(run, state, follow)
    summary.real_ends = outcome.ends()
    return _hand_in(run, outcome, points)


def _hand_in(run: PathWalk, outcome: VisitResult, points: int) -> list[PathState]:
    """Add an outcome to the run, for paths that came through `points`."""
    for state in outcome.finals + outcome.returns:
        state.points |= points
    for channel, faults in outcome.faults.items():
        found = run.verdicts.faults.setdefault(channel, [])
        found[:] = dict.fromkeys([*found, *(fault._replace(points=fault.points | points) for fault in faults)])
    run.trace += outcome.trace
    run.exits.returns += outcome.returns
    return outcome.finals


def _is_plain(head: PathState, outcome: VisitResult) -> bool:
    if len(outcome.finals) != 1 or outcome.returns or outcome.faults:
        return False
    final = outcome.finals[0]
    if (head.untracked, head.already_failed) != (final.untracked, final.already_failed):
        return False
    if not _keeps_objects(head, final):
        return False
    changed = head.status.keys() ^ final.status.keys()
    return not any(isinstance(channel, AbstractBuffer) or isinstance(id, Linear) for channel, id in changed)


def _is_as_real(head: PathState, outcome: VisitResult, real: dict[Hashable, int]) -> bool:
    ends, seen = outcome.ends(), reduce(or_, real.values(), 0)
    if ends.keys() != real.keys() or any(points & seen & ~real[end] for end, points in ends.items()):
        return False
    return all(_keeps_objects(head, final) for final in outcome.finals)


def _keeps_objects(head: PathState, final: PathState) -> bool:
    """Whether each handle of a queue or a buffer that was known still is."""
    lost = _objects(cells for _, cells in differing(head, final)) - _objects(
        cells for _, cells in differing(final, head)
    )
    return not lost or lost <= _objects(final.memory.values())


def _objects(memory: Iterable[Cells]) -> set[AbstractBuffer]:
    return {value for cells in memory for _, value in cells.values() if isinstance(value, AbstractBuffer)}


def _replay(run: PathWalk, summary: VisitSummary, filling: Filling, state: PathState) -> list[PathState]:
    head, outcome = filling.pattern.head, summary.outcome
    assert outcome

    def after(final: PathState) -> PathState:
        result = state.copy()
        filling.carry_over(final, result)
        result.status, result.untracked, result.already_failed = (
            final.status.copy(),
            final.untracked,
            final.already_failed,
        )
        result.points, result.doubtful = final.points, state.doubtful or len(outcome.finals + outcome.returns) > 1
        result.order.pass_through(final.points & ~run.verdicts.suspected & ~run.verdicts.repeats)
        for key, (time, site) in final.sites.items():
            if head.sites.get(key) is not final.sites[key]:
                result.set_site(key, run.steps + time / (run.steps + 1), site)  # now, and in the same order
        return result

    run.spend(len(outcome.finals))
    # A placeholder allows values that no visit has, so a fault seen on real values is the better one to show.
    faults = {
        channel: [fault._replace(rank=(ON_WIDENED, 0)) for fault in found] for channel, found in outcome.faults.items()
    }
    ended = VisitResult([*map(after, outcome.finals)], [*map(after, outcome.returns)], faults, outcome.trace)
    return _hand_in(run, ended, state.points)
