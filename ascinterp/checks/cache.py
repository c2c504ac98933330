"""The scalar unit's data cache, as far as it decides what a GM access may see.

A store stays in its core's cache until the line is cleaned, and then the whole line is written. A load may be
served from a line that was fetched long ago. Each core's cache is its own, and copies go past it.
"""

from typing import NamedTuple

from ascinterp.checks.access import DIRTY, Access
from ascinterp.checks.global_history import GlobalHistories, GlobalHistory
from ascinterp.machine.clocks import Signal
from ascinterp.machine.core import Core
from ascinterp.machine.memory import Buffer, Memory
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.scalar import LINE_BYTES
from ascinterp.machine.stack import Site, Stack

MOST_LINES = 512  # a line is taken to be gone once so many others have been fetched

Line = tuple[Memory, int]


class Stale(NamedTuple):
    """A write that a cached line does not hold."""

    write: Access
    fetched_at: Stack


class DataCache:
    def __init__(self, core: Core) -> None:
        self.was_cleaned = False  # since the last load
        self._lines: dict[Line, Signal] = {}  # what the core knew when it fetched each
        self._dirty: set[Line] = set()
        self._accesses: dict[tuple[Site, Buffer, str], tuple[int, Access]] = {}

    def access(self, pipe: Pipe, buffer: Buffer, mode: str) -> Access:
        """The record of a load or store. A loop's share one for as long as no other pipe can tell them apart."""
        key = pipe.core.at[0], buffer, mode
        count, access = self._accesses.get(key, (0, None))
        if not access or count <= pipe.published:
            access = Access(pipe, buffer, mode)
            if mode == "write":
                access.number = DIRTY
            self._accesses[key] = pipe.count, access
        return access

    def load(self, pipe: Pipe, region: Region, history: GlobalHistory) -> Stale | None:
        self.was_cleaned = False
        fetch = self._fetch(pipe, (history.memory, region.low // LINE_BYTES))
        if not history.is_written:
            return None
        for write in history.writes(region.low, region.high):
            is_in_line = write.pipe is pipe and write.via
            if not is_in_line and not fetch.covers(write.pipe, write.number):
                return Stale(write, fetch.at)
        return None

    def store(self, pipe: Pipe, region: Region, history: GlobalHistory) -> Access | None:
        """Gives another core's write to the same line, which writing this one back may undo."""
        history.has_cached_stores = True
        line = history.memory, region.low // LINE_BYTES
        if region.high > (line[1] + 1) * LINE_BYTES:
            self._dirty.update((line[0], n) for n in range(line[1] + 1, -(-region.high // LINE_BYTES)))
        if line in self._dirty:
            return None
        self._dirty.add(line)
        fetch = self._fetch(pipe, line)
        for write in history.writes(line[1] * LINE_BYTES, (line[1] + 1) * LINE_BYTES):
            if write.pipe.core is not pipe.core and not fetch.covers(write.pipe, write.number):
                return write
        return None

    def clean(self, pipe: Pipe, memory: Memory | None, number: int) -> None:
        self.was_cleaned = True
        histories = pipe.core.machine.state(GlobalHistories)
        for line in [(memory, number)] if memory else [*self._dirty, *self._lines]:
            self._lines.pop(line, None)
            if line in self._dirty:
                self._dirty.remove(line)
                histories[line[0]].write_back(pipe, line[1] * LINE_BYTES, (line[1] + 1) * LINE_BYTES)

    def _fetch(self, pipe: Pipe, line: Line) -> Signal:
        fetch = self._lines.get(line)
        if not fetch:
            if len(self._lines) == MOST_LINES:
                del self._lines[next(iter(self._lines))]
            fetch = self._lines[line] = Signal(pipe, tuple(pipe.known), pipe.remote, pipe.core.at)
        return fetch


def store_in_same_line(pipe: Pipe, region: Region, history: GlobalHistory) -> Access | None:
    """A scalar store whose line, when it is written back, may undo the first or last bytes of this write."""
    for edge in (region.low, region.high):
        if edge % LINE_BYTES:
            low = edge - edge % LINE_BYTES
            for write in history.writes(low, low + LINE_BYTES):
                if (
                    write.via
                    and (write.pipe.core is not pipe.core or write.number == DIRTY)
                    and not write.is_before(pipe)
                ):
                    return write
    return None
