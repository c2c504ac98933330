"""A loop that waits for a flag may look too late, if the flag can change again before anything answers it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ascinterp.machine.dataflow import exits_around
from ascinterp.machine.flag_log import Versions
from ascinterp.machine.region import Region
from ascinterp.machine.stack import Stack

if TYPE_CHECKING:
    from ascinterp.machine.core import Core
    from ascinterp.machine.pipe import Pipe
    from ascinterp.machine.poller import PollSite

_TAKES_LOCK = ("atomics.AtomicCas", "atomics.AtomicExch")


class Catch:
    """One wait for one flag: the values that did not end it, and the write that did."""

    def __init__(self, stack: Stack, site: PollSite, region: Region, versions: Versions) -> None:
        self.stack = stack
        self.site = site
        self.versions = versions
        self._region = region
        self._refused: set[bytes] = set()
        self._shown = 0  # writes
        self._counts: dict[Pipe, int] = {}  # how far the core had got

    def advance(self, core: Core) -> None:
        """The core has been shown one more write."""
        self._shown = self.versions.shown[core]
        self._refused.add(self._value(self._shown - 1))
        self._counts = {pipe: pipe.count for pipe in core.pipes.values()}

    def may_miss(self) -> bool:
        """Whether the next write need not wait for the loop, and gives a value on which it would not end."""
        if self._shown == len(self.versions.writes) or not self._region.dense or self.versions.region.steps:
            return False
        write = self.versions.writes[self._shown]
        signal = write.signal
        if not signal or any(pipe.core is write.core for pipe in self._counts):
            return False
        if write.access.stack[0].operation in _TAKES_LOCK:
            return False  # another core won this time, and will give it back
        if any(signal.covers(pipe, count + 1) for pipe, count in self._counts.items()):
            return False
        value = self._value(self._shown + 1)
        if value == self._value(self._shown):
            return False
        exit = next(exit for _, exit in exits_around(self.stack) if exit.reads_memory)
        return value in self._refused or exit.needs_one_value

    def _value(self, count: int) -> bytes:
        """The flag after so many writes."""
        start = self.versions.region.low
        return self.versions.value(count)[max(self._region.low - start, 0) : self._region.high - start]
