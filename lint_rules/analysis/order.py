"""Which accesses may still be under way, and which pipes know that they are complete.

A set of accesses is a mask, with a bit for each footprint. Where paths join, an access counts as complete if it is so
on any of them, so a race that shows here is on all the paths that made the access.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from ascinterp.lint_rules.analysis.facts import Facts, bounds
from ascinterp.lint_rules.analysis.values import Interval, Linear, LinearTerms
from ascinterp.spec.chips import PIPES

if TYPE_CHECKING:
    from ascinterp.lint_rules.analysis.state import LintSite

MOST_LIVE = 48  # then the oldest access is forgotten
MOST_NEIGHBOURS = 128  # footprints that are compared with each other
EVERY_POINT = -1


class SureAccess(NamedTuple):
    """Bytes that an access is sure to touch. They start at `unknowns + start`."""

    base: Hashable
    unknowns: LinearTerms
    start: int
    size: int
    pipe: str
    is_write: bool


class Footprints:
    """Those of one walk, and which of them must not be under way together."""

    def __init__(self, unordered_pipes: frozenset[str] = frozenset()) -> None:
        self._unordered_pipes = unordered_pipes  # on these, an access can race with the pipe's own
        self._bits: dict[SureAccess, int] = {}
        self._neighbours: dict[Hashable, list[SureAccess]] = {}
        self.by_bit: dict[int, SureAccess] = {}
        self.clashes: dict[int, int] = {}
        self.of_pipe = dict.fromkeys(PIPES, 0)
        self.of_base: dict[Hashable, int] = {}
        self.feared_by = dict.fromkeys(PIPES, 0)  # what clashes with something that the pipe has done
        self.fixed = 0  # those at a known offset

    def bit(self, new: SureAccess) -> int:
        if bit := self._bits.get(new):
            return bit
        bit = self._bits[new] = 1 << len(self._bits)
        self.by_bit[bit], self.clashes[bit] = new, 0
        self.of_pipe[new.pipe] |= bit
        self.of_base[new.base] = self.of_base.get(new.base, 0) | bit
        self.fixed |= 0 if new.unknowns else bit
        neighbours = self._neighbours.setdefault((new.base, new.unknowns), [])
        if len(neighbours) < MOST_NEIGHBOURS:
            neighbours.append(new)
        for old in neighbours:
            if self._clash(old, new):
                self.clashes[bit] |= self._bits[old]
                self.clashes[self._bits[old]] |= bit
                self.feared_by[new.pipe] |= self._bits[old]
                self.feared_by[old.pipe] |= bit
        return bit

    def _clash(self, one: SureAccess, other: SureAccess) -> bool:
        overlap = one.start < other.start + other.size and other.start < one.start + one.size
        may_run_together = one.pipe != other.pipe or one.pipe in self._unordered_pipes
        return overlap and may_run_together and (one.is_write or other.is_write)


class Occasion(NamedTuple):
    """When an access was made, if only some of the paths made it."""

    points: int  # every path through one of these did
    fact: tuple[LinearTerms, Interval] | None  # and so did every path on which this holds


class SignalKey(NamedTuple):
    channel: Hashable  # an event, a queue, or the mutexes
    id: int | None  # None if it may be any
    taker: str  # the pipe that it is meant for, if that is known


class PipeOrder:
    __slots__ = ("clean", "complete", "live", "occasions", "rings", "signals", "sites")

    def __init__(self) -> None:
        self.clean = 0  # the points of the paths that have not raced. With none, there is nothing more to follow
        self.forget()

    def forget(self) -> None:
        """Go on as after a full barrier, and with nothing known of queues."""
        self.drain()
        self.rings: dict[Hashable, Hashable] = {}  # by queue: where its buffers are

    def drain(self) -> None:
        self.live = 0
        self.sites: dict[int, LintSite] = {}  # of the live accesses, oldest first
        self.occasions: dict[int, Occasion] = {}
        self.complete: dict[str, int] = {}  # by the pipe that knows
        self.signals: dict[SignalKey, int] = {}  # what each tells the pipe that waits for it

    def copy(self) -> PipeOrder:
        other = PipeOrder.__new__(PipeOrder)
        other.clean, other.live = self.clean, self.live
        other.sites, other.occasions, other.rings = self.sites.copy(), self.occasions.copy(), self.rings.copy()
        other.complete, other.signals = self.complete.copy(), self.signals.copy()
        return other

    def outline(self) -> Hashable:
        return (
            bool(self.clean),
            self.live,
            frozenset(self.complete.items()),
            frozenset(self.signals.items()),
            len(self.rings),
        )

    def pass_through(self, points: int) -> None:
        if again := self.clean & points:  # now also on paths that lack an access
            for bit, occasion in self.occasions.items():
                if occasion.points & again:
                    self.occasions[bit] = occasion._replace(points=occasion.points & ~again)
        if self.clean:
            self.clean |= points

    def record(self, bit: int, site: LintSite) -> None:
        if self.live & bit:
            self.drop(bit)
        self.live |= bit
        self.sites[bit] = site
        if len(self.sites) > MOST_LIVE:
            self.drop(next(iter(self.sites)))

    def drop(self, accesses: int) -> None:
        for bit in bits_of(accesses & self.live):
            del self.sites[bit]
            self.occasions.pop(bit, None)
        kept = self.live = self.live & ~accesses
        self.complete = {pipe: rest for pipe, known in self.complete.items() if (rest := known & kept)}
        self.signals = {key: rest for key, known in self.signals.items() if (rest := known & kept)}

    def behind(self, pipe: str, footprints: Footprints) -> int:
        """What is complete once the pipe's earlier work is."""
        return self.complete.get(pipe, 0) | self.live & footprints.of_pipe[pipe]

    def tell(self, pipe: str, accesses: int) -> None:
        """What scalar code has waited for is complete before all that it issues next."""
        for each in () if not accesses else PIPES if pipe == "S" else (pipe,):
            self.complete[each] = self.complete.get(each, 0) | accesses

    def post(self, key: SignalKey, accesses: int) -> None:
        if accesses:
            self.signals[key] = self.signals.get(key, 0) | accesses

    def receive(self, pipe: str, channel: Hashable, id: int | None) -> None:
        for key, accesses in self.signals.items():
            if key.channel == channel and (key.id == id or id is None or key.id is None):
                self.tell(pipe, accesses)

    def hazards(self, footprints: Footprints) -> int:
        """The accesses that a pipe would race with if it did again what it has done before, and no signal protects."""
        found = 0
        for pipe, feared in footprints.feared_by.items() if self.live else ():
            if exposed := self.live & feared & ~self.complete.get(pipe, 0):
                for key, accesses in self.signals.items():
                    if key.taker == pipe:
                        exposed &= ~accesses
                found |= exposed
        return found

    def racing_points(self, bit: int, facts: Facts) -> int:
        """The points whose paths have all made this access."""
        occasion = self.occasions.get(bit)
        return self.clean if occasion is None or _holds(occasion.fact, facts) else self.clean & occasion.points

    def join(self, facts: Facts, other: PipeOrder, other_facts: Facts) -> PipeOrder:
        """Cover the paths of `other` too. Paths that have raced no longer count."""
        if not (self.clean and other.clean):
            return self if self.clean else other.copy()
        if self.live != other.live or self.occasions != other.occasions:
            self._join_accesses(facts, other, other_facts)
        for pipe, accesses in other.complete.items():
            self.complete[pipe] = self.complete.get(pipe, 0) | accesses
        for key, accesses in other.signals.items() if other.signals != self.signals else ():
            self.post(key, accesses)
        if self.rings != other.rings:
            self.rings = {queue: ring for queue, ring in self.rings.items() if other.rings.get(queue) == ring}
        self.clean |= other.clean
        while len(self.sites) > MOST_LIVE:
            self.drop(next(iter(self.sites)))
        return self

    def _join_accesses(self, facts: Facts, other: PipeOrder, other_facts: Facts) -> None:
        sides = ((self, facts, other, other_facts), (other, other_facts, self, facts))
        occasions, unsure = {}, 0
        for one, one_facts, rest, rest_facts in sides:
            if alone := one.live & ~rest.live:
                whole = Occasion(one.clean & ~rest.clean, _parting_fact(one_facts, rest_facts))
                for bit in bits_of(alone):
                    points, fact = one.occasions.get(bit, whole)
                    is_kept = fact is whole.fact or _is_refuted(fact, rest_facts)
                    occasions[bit] = Occasion(points & ~rest.clean, fact if is_kept else None)
        for bit in self.occasions | other.occasions:
            if bit not in occasions:
                occasions[bit] = _on_both(self.occasions.get(bit), self.clean, other.occasions.get(bit), other.clean)
            if occasions[bit] == (0, None):
                unsure |= bit
        self.live |= other.live
        self.sites, self.occasions = other.sites | self.sites, occasions
        if unsure:
            self.drop(unsure)
            other.drop(unsure)


def bits_of(mask: int) -> Iterator[int]:
    while mask:
        yield (bit := mask & -mask)
        mask ^= bit


def _on_both(one: Occasion | None, one_points: int, other: Occasion | None, other_points: int) -> Occasion:
    """None stands for an access on all the paths of its side."""
    if one and one == other:
        return one
    points = one_points | other_points
    for occasion, passed in ((one, one_points), (other, other_points)):
        points &= (occasion.points if occasion else EVERY_POINT) | ~passed
    facts = {occasion.fact for occasion in (one, other) if occasion}
    return Occasion(points, facts.pop() if len(facts) == 1 else None)


def _parting_fact(facts: Facts, others: Facts) -> tuple[LinearTerms, Interval] | None:
    """One that holds on these paths, and on none of the others."""
    for terms, (low, high) in facts.items():
        if (theirs := others.get(terms)) and (theirs[0] > high or theirs[1] < low):
            return terms, (low, high)
    return None


def _holds(fact: tuple[LinearTerms, Interval] | None, facts: Facts) -> bool:
    if fact is None:
        return False
    low, high = bounds(facts, Linear(fact[0], 0))
    return fact[1][0] <= low and high <= fact[1][1]


def _is_refuted(fact: tuple[LinearTerms, Interval] | None, facts: Facts) -> bool:
    known = fact and facts.get(fact[0])
    return bool(fact and known and (known[0] > fact[1][1] or known[1] < fact[1][0]))
