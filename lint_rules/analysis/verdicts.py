"""Decides which of the faults seen on abstract paths are certain.

An abstract path may be one that no input takes, so a fault on it proves nothing. But each branch and loop was written
to be taken. A fault is reported when there is such a *point* that every execution through it goes wrong. That needs
only an over-estimate of the correct executions, which is what the abstract states are.
"""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import NamedTuple

from ascinterp import ir
from ascinterp.findings import Finding, Related
from ascinterp.lint_rules.analysis.state import FlagOrQueue, LintSite, PathState, WalkFrame

ENTRY = 1  # the point that every path goes through

# Of several faults on a channel the lowest is shown: by the values that it was seen on, then by a tie-break.
Rank = tuple[int, float]
ON_EXACT, AT_END, ON_WIDENED = range(3)


class PathFault(NamedTuple):
    rank: Rank
    finding: Finding
    points: int
    after: frozenset[FlagOrQueue]  # channels that had gone wrong earlier on these paths


Judgement = tuple[str, Hashable, tuple[WalkFrame, ...]]  # what is judged, where, and reached through which calls


class Verdicts:
    def __init__(self) -> None:
        self.bits: dict[Hashable, int] = {}
        self.descriptions: list[Related | None] = [None]
        self.excused = 0  # points whose correct executions were not followed to the end
        self.reached = ENTRY  # points that real values got to; placeholders allow more than any input does
        self.faults: dict[FlagOrQueue, list[PathFault]] = {}
        self.suspects: dict[Hashable, Finding | None] = {}
        self.proven: dict[Hashable, Finding] = {}
        self.unproven: set[Judgement] = set()  # suspects that the next visit may still clear
        self.causes: dict[Hashable, Hashable] = {}
        self.races: dict[Finding, int] = {}  # each with the points whose paths met it
        self.proven_races: list[Finding] = []  # met without a guess
        self.suspected = 0  # points that a race was met on. Only an exact visit can clear them
        self.reached_exactly = ENTRY
        self.race_excused = 0
        self.iterations = 0  # the points that are iterations of loops
        self.repeats = 0  # those of them after the first

    def point(self, key: Hashable, site: LintSite, description: str) -> int:
        if key not in self.bits:
            self.bits[key] = 1 << len(self.descriptions)
            self.descriptions.append(Related(site.location, description))
        return self.bits[key]

    def fail(
        self, state: PathState, channel: FlagOrQueue, finding: Finding, rank: Rank, after: frozenset[FlagOrQueue]
    ) -> None:
        self.fail_apart(state, channel, [PathFault(rank, finding, state.points, after)])

    def fail_apart(self, state: PathState, channel: FlagOrQueue, faults: list[PathFault]) -> None:
        """The state's paths go wrong, each in one of these ways."""
        self.faults.setdefault(channel, []).extend(faults)
        state.already_failed |= {channel}
        state.drop(channel)

    def race(self, state: PathState, finding: Finding, points: int) -> None:
        """All paths of this state through one of `points` race here."""
        if points == state.order.clean and not state.doubtful:
            self.proven_races.append(finding)
        self.races[finding] = self.races.get(finding, 0) | points
        self.suspected |= points
        state.order.clean &= ~points

    def judge(self, key: Judgement, state: PathState, finding: Finding | None, cause: Hashable) -> None:
        """A fault in a value counts if it is there on every visit, or on a visit that took no guess."""
        if finding:
            self.causes.setdefault(key, key if cause is None else (finding.rule, cause))
        if finding and not state.doubtful:
            self.proven.setdefault(key, finding)
        if finding is None or key not in self.suspects:
            self.suspects[key] = finding
        if finding and self.suspects[key] and key not in self.proven:
            self.unproven.add(key)
        elif self.unproven:
            self.unproven.discard(key)

    def may_clear(self, code: ir.Function | ir.Loop, stack: tuple[WalkFrame, ...]) -> bool:
        """Whether running this code, at this place in the chain of calls, may visit an unproven suspect."""
        depth = len(stack)
        for _, _, frames in self.unproven:
            is_on_the_way = isinstance(code, ir.Loop) or (len(frames) > depth and frames[depth].function is code)
            if is_on_the_way and frames[:depth] == stack:
                return True
        return False

    def value_faults(self, is_complete: bool) -> list[Finding]:
        always = {key: finding for key, finding in self.suspects.items() if finding and is_complete}
        certain = always | self.proven
        by_cause: dict[Hashable, Finding] = {}
        for key, cause in self.causes.items():
            if key in certain:
                by_cause.setdefault(cause, certain[key])
        return list(by_cause.values())

    def path_faults(self, finals: list[PathState], is_followed: Callable[[FlagOrQueue], bool]) -> Iterator[Finding]:
        """At most one for each channel, and none that only follows from another."""
        certain: dict[FlagOrQueue, list[PathFault]] = {}
        lines = {channel: {fault.finding.location for fault in faults} for channel, faults in self.faults.items()}
        for channel, faults in self.faults.items():
            correct = self.excused | ~self.reached
            # One class may be used in several places, each with queues of its own that go wrong on the same line.
            alike = {other for other in self.faults if other == channel or lines[other] & lines[channel]}
            for state in finals:
                if alike.isdisjoint(state.already_failed):
                    correct |= state.points
            doomed = [fault._replace(points=fault.points & ~correct) for fault in faults if fault.points & ~correct]
            if doomed and is_followed(channel):
                certain[channel] = doomed
        errors = {channel for channel, faults in certain.items() if any(_is_error(fault) for fault in faults)}
        for faults in certain.values():
            if fault := _first(faults, errors):
                yield self._with_path(fault)
        yield from self._certain_races(finals, [fault for channel in errors for fault in certain[channel]])

    def _certain_races(self, finals: list[PathState], errors: list[PathFault]) -> Iterator[Finding]:
        """Half a pair of flags is the fault of that flag, and not also a race."""
        correct = self.race_excused | ~self.reached_exactly
        for state in finals:
            correct |= state.order.clean
        explained = reduce(or_, (fault.points for fault in errors), 0)
        for finding, points in self.races.items():
            if (doomed := points & ~correct) and not doomed & explained:
                explained |= doomed
                yield self._with_path(PathFault((ON_EXACT, 0), finding, doomed, frozenset()))

    def _with_path(self, fault: PathFault) -> Finding:
        widest = self.descriptions[(fault.points & -fault.points).bit_length() - 1]
        if widest is None:
            return fault.finding
        return replace(fault.finding, related=(widest, *fault.finding.related))


def _is_error(fault: PathFault) -> bool:
    return fault.finding.severity == "error" and not fault.finding.exemption


def _first(faults: list[PathFault], errors: set[FlagOrQueue]) -> PathFault | None:
    """The fault to show for a channel, unless each is on a path that another channel spoiled first."""
    spoiled = 0
    for fault in faults:
        if fault.after & errors:
            spoiled |= fault.points
    own = [
        fault for fault in faults if not fault.after & errors and (fault.rank[0] == ON_EXACT or fault.points & ~spoiled)
    ]
    return min(own, key=lambda fault: fault.rank, default=None)
