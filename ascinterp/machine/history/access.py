"""What the history remembers of one access."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ascinterp.machine.region import Region
from ascinterp.machine.stack import Stack

if TYPE_CHECKING:
    from ascinterp.machine.clocks import Signal
    from ascinterp.machine.core import Core
    from ascinterp.machine.history.merging import MergedAccesses
    from ascinterp.machine.pipe import Pipe

# The number of a scalar store that is still in the data cache: no signal covers it.
DIRTY = 1 << 62

# An access as a log keeps it, since few are looked at again.
# It holds the region, number, at, issued_at, program_order, visit and access_path.
LogEntry = tuple[Region, int, Stack, Stack, int, int, str]


class FlagSighting(NamedTuple):
    """When a core saw a flag. A clock cannot hold that: it would cover the copies before the flag's own as well."""

    program_order: int
    number: int  # on the core's pipe S


class MemoryAccess:
    __slots__ = (
        "access_path",
        "stack",
        "buffer",
        "clock_at_write",
        "is_flag",
        "issued_at",
        "members",
        "mode",
        "number",
        "pipe",
        "program_order",
        "region",
        "sightings",
        "visit",
    )

    def __init__(self, pipe: Pipe, region: Region, mode: str) -> None:
        self.pipe = pipe
        self.region = region  # through the data cache, that of the first of the accesses which share this record
        self.buffer = region.buffer
        self.mode = mode
        self.number = pipe.count
        self.program_order = pipe.program_order
        self.visit = pipe.visit  # 0 if it stands for several
        self.access_path = pipe.access_path
        self.stack = pipe.core.stack
        self.issued_at = pipe.stack
        self.is_flag = False  # a write to GM that a loop may wait for
        self.sightings: dict[Core, FlagSighting] | None = None  # the loops that did
        self.clock_at_write: Signal | None = None  # of a small atomic update: what the next scalar atomic learns
        self.members: MergedAccesses | None = None  # if it stands for many old accesses

    @staticmethod
    def recall(pipe: Pipe, mode: str, entry: LogEntry) -> MemoryAccess:
        access = MemoryAccess(pipe, entry[0], mode)
        _, access.number, access.stack, access.issued_at, access.program_order, access.visit, access.access_path = entry
        return access

    def is_before(self, pipe: Pipe) -> bool:
        """Whether it cannot race with the pipe's current operation."""
        if pipe is self.pipe and (self.number == pipe.count or (self.number == DIRTY and pipe.access_path)):
            return True
        if (
            self.sightings
            and (sighting := self.sightings.get(pipe.core))
            and pipe.program_order > sighting.program_order
        ):
            return True
        return pipe.is_after(self.pipe, self.number)

    def was_seen_before(self, pipe: Pipe) -> bool:
        """Whether the pipe is after some other core's sight of this flag."""
        sightings = self.sightings or {}
        return any(pipe.is_after(core.pipes["S"], sighting.number) for core, sighting in sightings.items())


class Conflict(NamedTuple):
    """An earlier access that is not ordered before the current one, and some bytes that both touch."""

    other: MemoryAccess
    low: int
    high: int
