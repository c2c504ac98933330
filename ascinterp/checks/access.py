"""What the race check remembers of one access."""

from typing import NamedTuple

from ascinterp.machine.clocks import Clocks, Signal
from ascinterp.machine.memory import Buffer
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.stack import Stack

# The number of a scalar store that is still in the data cache: no signal covers it.
DIRTY = 1 << 62

# An access as a log keeps it, since few are looked at again: region, number, at, issued_at, serial, visit and via.
Entry = tuple[Region, int, Stack, Stack, int, int, str]


class Access:
    __slots__ = ("at", "buffer", "issued_at", "knew", "mode", "number", "pipe", "polls", "serial", "via", "visit")

    def __init__(self, pipe: Pipe, buffer: Buffer, mode: str) -> None:
        self.pipe = pipe
        self.buffer = buffer
        self.mode = mode
        self.number = pipe.count
        self.serial = pipe.serial
        self.visit = pipe.visit  # 0 if it stands for several
        self.via = pipe.via
        self.at = pipe.core.at
        self.issued_at = pipe.at
        self.polls = False  # it waits for another core to write a flag in GM
        # For a GM write that may be a flag: what whoever polls for it learns.
        self.knew: tuple[list[int], Clocks] | None = None

    @staticmethod
    def recall(pipe: Pipe, mode: str, entry: Entry) -> "Access":
        access = Access(pipe, entry[0].buffer, mode)
        _, access.number, access.at, access.issued_at, access.serial, access.visit, access.via = entry
        return access

    def is_before(self, pipe: Pipe) -> bool:
        """Whether it cannot race with the pipe's current operation."""
        if pipe is self.pipe and (self.number == pipe.count or (self.number == DIRTY and pipe.via)):
            return True
        return pipe.is_after(self.pipe, self.number)

    def signal(self) -> Signal:
        assert self.knew
        known, remote = list(self.knew[0]), self.knew[1]
        known[self.pipe.index] = max(known[self.pipe.index], self.number)  # a folded record knows of its last
        return Signal(self.pipe, tuple(known), remote, self.at)


class Conflict(NamedTuple):
    """An earlier access that is not ordered before the current one, and some bytes that both touch."""

    other: Access
    low: int
    high: int
