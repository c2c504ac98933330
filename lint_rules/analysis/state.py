"""One abstract state: everything known on a set of paths that agree about their flags and queues."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import compress
from operator import is_, not_
from typing import Any, NamedTuple

from ascinterp import ir
from ascinterp.findings import Location
from ascinterp.lint_rules.analysis.facts import Facts
from ascinterp.lint_rules.analysis.order import PipeOrder
from ascinterp.lint_rules.analysis.values import (
    AbstractBuffer,
    AbstractPointer,
    AbstractValue,
    Linear,
)
from ascinterp.spec.dialects import Dialect, dialect_of

MOST_CELLS = 1024  # known in one object, since each store copies them
EVERY_CHANNEL = "*"
ALL_BYTES = -1
WIDEST_NUMBER = 8  # bytes. A handle is wider, but no store lands inside one
LARGEST_MASKED = 1 << 14  # bytes; an access past this counts as one of the whole object

Cells = dict[int, tuple[int, AbstractValue]]  # by byte offset: size and value. Shared between states, so never changed
NO_CELLS: Cells = {}
FlagOrQueue = Hashable  # an event or a queue: something whose operations must balance


@dataclass(frozen=True, slots=True, eq=False)
class WalkFrame:
    """Chains of these are keys, so they compare by identity, which is quick. `of` makes each once."""

    function: ir.Function
    called_at: Location

    @staticmethod
    def of(function: ir.Function, called_at: Location) -> WalkFrame:
        frames: dict[Location, WalkFrame] = function.derived.setdefault(WalkFrame, {})
        return frames.get(called_at) or frames.setdefault(called_at, WalkFrame(function, called_at))


class LintSite(NamedTuple):
    """A line of the user's code, and the calls that led to it."""

    location: Location
    stack: tuple[WalkFrame, ...]

    @property
    def dialect(self) -> Dialect:
        return dialect_of(frame.function for frame in self.stack)


class PathState:
    __slots__ = (
        "untracked",
        "blurred",
        "already_failed",
        "doubtful",
        "facts",
        "memory",
        "notes",
        "order",
        "points",
        "rivals",
        "sites",
        "status",
        "touched",
    )

    def __init__(self) -> None:
        self.memory: dict[Hashable, Cells] = {}  # a missing cell is unknown
        self.facts: Facts = {}
        self.notes: dict[Hashable, Any] = {}  # what observers know of every one of the paths
        self.order = PipeOrder()
        self.status: dict[tuple[FlagOrQueue, Hashable], Hashable] = {}  # states that differ here are kept apart
        self.sites: dict[
            tuple[FlagOrQueue, Hashable], tuple[float, LintSite]
        ] = {}  # when and where each status was last set
        # For a status that joined paths set in different places: each other place, with the points that only its paths
        # went through. Shared between states, so never changed.
        self.rivals: dict[tuple[tuple[FlagOrQueue, Hashable], LintSite], int] = {}
        self.untracked: frozenset[FlagOrQueue] = frozenset()  # channels where a missing status is unknown, not idle
        self.already_failed: frozenset[FlagOrQueue] = (
            frozenset()
        )  # channels on which these paths have already gone wrong
        self.points = 0  # a bit for each branch and loop that some of the paths went through
        self.doubtful = False  # whether getting here took a guess that real inputs may rule out
        self.blurred = False  # whether a value that lint lost track of chose among flags or queues on the way
        # While a run on placeholders lasts: a mask of the bytes that it used of each object. All its states share it.
        self.touched: dict[Hashable, int] | None = None

    def copy(self) -> PathState:
        other = PathState.__new__(PathState)
        other.memory, other.facts, other.notes = self.memory.copy(), self.facts.copy(), self.notes.copy()
        other.status, other.sites, other.order = self.status.copy(), self.sites.copy(), self.order.copy()
        other.untracked, other.already_failed, other.points, other.doubtful = (
            self.untracked,
            self.already_failed,
            self.points,
            self.doubtful,
        )
        other.blurred, other.touched, other.rivals = self.blurred, self.touched, self.rivals
        return other

    def signature(self) -> Hashable:
        return frozenset(self.status.items()), self.untracked, self.already_failed

    def outline(self) -> Hashable:
        """The signature, with all unknown ids taken for one. A loop may fetch a new one in each iteration."""
        statuses = frozenset(
            (channel, isinstance(id, Linear) or (id,), each) for (channel, id), each in self.status.items()
        )
        return statuses, self.untracked, self.already_failed

    def is_untracked(self, channel: FlagOrQueue) -> bool:
        return channel in self.untracked or EVERY_CHANNEL in self.untracked

    def forget(self, channel: FlagOrQueue) -> None:
        if channel == EVERY_CHANNEL:
            self.status, self.untracked = {}, frozenset({EVERY_CHANNEL})
            return
        self.drop(channel)
        if not self.is_untracked(channel):
            self.untracked |= {channel}

    def drop(self, channel: FlagOrQueue) -> None:
        self.status = {key: status for key, status in self.status.items() if key[0] != channel}

    def set_site(self, key: tuple[FlagOrQueue, Hashable], time: float, site: LintSite) -> None:
        """All the paths have now set this status here."""
        self.sites[key] = time, site
        if self.rivals:
            self.rivals = {rival: points for rival, points in self.rivals.items() if rival[0] != key}

    def rivals_for(self, key: tuple[FlagOrQueue, Hashable]) -> dict[LintSite, int]:
        return {site: points for (each, site), points in self.rivals.items() if each == key}

    def touch(self, base: Hashable, mask: int) -> None:
        if self.touched is not None:
            self.touched[base] = self.touched.get(base, 0) | mask

    def load(self, base: Hashable, offset: int, size: int) -> AbstractValue:
        if (touched := self.touched) is not None:
            touched[base] = touched.get(base, 0) | bytes_at(offset, size)
        cell = self.memory.get(base, NO_CELLS).get(offset)
        return cell[1] if cell and cell[0] == size else None

    def cells(self, base: Hashable, offset: int, size: int) -> Cells:
        """Those in a range, by their offsets from its start."""
        self.touch(base, bytes_at(offset, size))
        cells = self.memory.get(base, {})
        return {at - offset: cell for at, cell in cells.items() if offset <= at <= offset + size - cell[0]}

    def discard(self, base: Hashable) -> Cells:
        self.touch(base, ALL_BYTES)
        return self.memory.pop(base, {})

    def remove(self, variables: set[ir.Var]) -> None:
        """Their lives have ended."""
        for variable in variables & self.memory.keys():
            del self.memory[variable]

    def store(self, base: Hashable, offset: int, size: int, value: AbstractValue) -> None:
        if (touched := self.touched) is not None:
            touched[base] = touched.get(base, 0) | bytes_at(offset, size)
        cells = self.memory.get(base, NO_CELLS)
        old = cells.get(offset)
        cells = cells.copy()
        if not (old and old[0] == size):
            for at in cells.keys() & range(offset - WIDEST_NUMBER + 1, offset + size):
                if at + cells[at][0] > offset:
                    del cells[at]
        if len(cells) < MOST_CELLS or offset in cells:
            cells[offset] = size, value
        self.memory[base] = cells

    def replace(self, base: Hashable, offset: int, size: int, cells: Cells) -> None:
        """Overwrite a range with `cells`, whose offsets count from its start."""
        self.touch(base, bytes_at(offset, size))
        kept = _without(self.memory.get(base, {}), offset, size)
        self.memory[base] = kept | {offset + at: cell for at, cell in cells.items()}

    def clobber(self, bases: Iterable[Hashable]) -> None:
        """Forget these objects, and all that can be reached from them."""
        pending = list(bases)
        while pending:
            base = pending.pop()
            if not (isinstance(base, ir.Global) and base.is_constant):
                pending += [
                    value.base for _, value in self.discard(base).values() if isinstance(value, AbstractPointer)
                ]

    def clobber_data(self, bases: Iterable[Hashable]) -> None:
        """As `clobber`, for code that moves no queue, buffer or object: the ways to those stay known."""
        pending, seen = list(bases), set()
        while pending:
            base = pending.pop()
            if base in seen or base not in self.memory or (isinstance(base, ir.Global) and base.is_constant):
                continue
            seen.add(base)
            kept = {at: cell for at, cell in self.discard(base).items() if _leads_to_object(cell[1])}
            self.memory[base] = kept
            pending += [value.base for _, value in kept.values() if isinstance(value, AbstractPointer)]

    def forget_numbers(self, base: Hashable) -> None:
        if base in self.memory and not (isinstance(base, ir.Global) and base.is_constant):
            cells = self.discard(base).items()
            self.memory[base] = {
                at: cell for at, cell in cells if isinstance(cell[1], AbstractPointer | AbstractBuffer)
            }

    def clobber_escaped(self, only_numbers: bool) -> None:
        """Forget whatever an unknown pointer may point to."""
        escaped = [base for base in self.memory if not isinstance(base, ir.Var) or base.address_taken]
        for base in escaped if only_numbers else ():
            self.forget_numbers(base)
        if not only_numbers:
            self.clobber(escaped)


def _leads_to_object(value: AbstractValue) -> bool:
    return isinstance(value, AbstractBuffer) or (
        isinstance(value, AbstractPointer) and isinstance(value.base, ir.Place)
    )


def bytes_at(offset: int, size: int) -> int:
    return ((1 << size) - 1) << offset if 0 <= offset <= LARGEST_MASKED - size else ALL_BYTES


def value_at(cells: Cells, offset: int, size: int) -> AbstractValue:
    cell = cells.get(offset)
    return cell[1] if cell and cell[0] == size else None


def _without(cells: Cells, offset: int, size: int) -> Cells:
    return {at: cell for at, cell in cells.items() if at >= offset + size or at + cell[0] <= offset}


def differing(state: PathState, other: PathState) -> list[tuple[Hashable, Cells]]:
    """The objects of `state` that `other` does not share with it."""
    shared = map(is_, state.memory.values(), map(other.memory.get, state.memory))
    return list(compress(state.memory.items(), map(not_, shared)))
