"""The scalar unit's data cache, as far as it decides what a GM access may see.

A store stays in its core's cache until the line is cleaned, and then the whole line is written. A load may be
served from a line that was fetched long ago: nothing but a clean is sure to drop one. Each core's cache is its own,
and copies go past it.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ascinterp.machine.clocks import Signal
from ascinterp.machine.dtypes import Array
from ascinterp.machine.history.access import DIRTY, MemoryAccess
from ascinterp.machine.history.gm import GlobalHistory
from ascinterp.machine.memory import Buffer, Memory
from ascinterp.machine.region import Region
from ascinterp.machine.stack import Stack
from ascinterp.spec.chips import CACHE_LINE_BYTES

if TYPE_CHECKING:
    from ascinterp.machine.core import Core
    from ascinterp.machine.pipe import Pipe

CacheLine = tuple[Memory, int]


class Stale(NamedTuple):
    """A write that a cached line may not hold."""

    write: MemoryAccess
    fetched_at: Stack


class DataCache:
    def __init__(self, core: Core) -> None:
        self.was_cleaned = False
        self._lines: dict[CacheLine, Signal] = {}  # what the core knew when it fetched each
        self._oldest: dict[Memory, Signal] = {}  # no line of the memory was fetched earlier
        self._dirty: set[CacheLine] = set()
        self._accesses: dict[tuple[Stack, Buffer, str], tuple[int, MemoryAccess]] = {}

    def access(self, pipe: Pipe, region: Region, mode: str) -> MemoryAccess:
        """The record of a load or store. A loop's share one for as long as no other pipe can tell them apart."""
        key = pipe.core.stack, region.buffer, mode
        count, access = self._accesses.get(key, (0, None))
        if not access or count <= pipe.published:
            access = MemoryAccess(pipe, region, mode)
            if mode == "write":
                access.number = DIRTY
            self._accesses[key] = pipe.count, access
        return access

    def load(self, pipe: Pipe, region: Region, history: GlobalHistory) -> Stale | None:
        """Gives a write to these bytes that the load may miss."""
        number = region.low // CACHE_LINE_BYTES
        stale = None
        while (start := number * CACHE_LINE_BYTES) < region.high:
            fetch = self._fetch(pipe, (history.memory, number))
            if history.is_written and not stale:
                part = max(region.low, start), min(region.high, start + CACHE_LINE_BYTES)
                stale = _missed(fetch, history.writes(*part))
            number += 1
        return stale

    def store(self, pipe: Pipe, region: Region, history: GlobalHistory) -> Stale | None:
        """Gives a write to other bytes of the line, which writing this one back may undo."""
        history.has_cached_stores = True
        number = region.low // CACHE_LINE_BYTES
        stale = None
        while (start := number * CACHE_LINE_BYTES) < region.high:
            line = history.memory, number
            if line not in self._dirty:
                self._dirty.add(line)
                beside = history.writes(start, region.low) + history.writes(region.high, start + CACHE_LINE_BYTES)
                stale = _missed(self._fetch(pipe, line), beside) or stale
            number += 1
        return stale

    def is_clear(self, pipe: Pipe, region: Region, mode: str, history: GlobalHistory) -> bool:
        """Whether no load, or no store, within the region could race or meet a stale line."""
        if mode == "read" and not history.is_written:
            return True
        oldest = self._oldest.get(history.memory) or _fetch_now(pipe)

        def is_harmless(other: MemoryAccess) -> bool:
            if other.pipe is pipe and other.access_path:
                return True
            if other.mode == "read":
                return mode == "read" or pipe.is_after(other.pipe, other.number)
            return oldest.covers(other.pipe, other.number)

        low, high = region.low - region.low % CACHE_LINE_BYTES, region.high + -region.high % CACHE_LINE_BYTES
        return history.has_only(is_harmless, low, high)

    def touch_lines(
        self, pipe: Pipe, memory: Memory, offsets: Array, is_write: Array, calls: Array, stacks: Sequence[Stack]
    ) -> None:
        """For many accesses where it `is_clear`, in order. `calls` has the index of each one's stack."""
        numbers = offsets // CACHE_LINE_BYTES
        touched, first = np.unique(numbers, return_index=True)
        fetches = [_fetch_now(pipe)._replace(stack=stack) for stack in stacks]
        self._oldest.setdefault(memory, fetches[0])
        for number, call in zip(touched.tolist(), calls[first].tolist(), strict=True):
            self._lines.setdefault((memory, number), fetches[call])
        self._dirty.update(zip(repeat(memory), set(numbers[is_write].tolist())))

    def clean(self, line: CacheLine | None) -> list[CacheLine]:
        """Drop one line, or all. Gives those that must be written back."""
        self.was_cleaned = True
        lines = [line] if line else list(self._lines)
        written = [line for line in lines if line in self._dirty]
        self._dirty.difference_update(written)
        for line in lines:
            self._lines.pop(line, None)
        if not self._lines:
            self._oldest.clear()
        return written

    def _fetch(self, pipe: Pipe, line: CacheLine) -> Signal:
        fetch = self._lines.get(line)
        if not fetch:
            fetch = self._lines[line] = _fetch_now(pipe)
            self._oldest.setdefault(line[0], fetch)
        return fetch


def _fetch_now(pipe: Pipe) -> Signal:
    return Signal(pipe, tuple(pipe.clock), pipe.remote_clocks, pipe.core.stack)


def _missed(fetch: Signal, writes: list[MemoryAccess]) -> Stale | None:
    for write in writes:
        is_in_line = write.pipe is fetch.pipe and write.access_path
        sighting = write.sightings and write.sightings.get(fetch.pipe.core)
        is_fetched = fetch.covers(write.pipe, write.number) or (sighting and fetch.covers(fetch.pipe, sighting.number))
        if not is_in_line and not is_fetched:
            return Stale(write, fetch.stack)
    return None


def store_in_same_line(pipe: Pipe, region: Region, history: GlobalHistory) -> MemoryAccess | None:
    """A scalar store whose line, when it is written back, may undo some bytes of this write."""
    edges = (region.low, region.high) if region.dense else [edge for part in region.runs() for edge in part.tolist()]
    for edge in edges:
        if edge % CACHE_LINE_BYTES:
            low = edge - edge % CACHE_LINE_BYTES
            for write in history.writes(low, low + CACHE_LINE_BYTES):
                is_cached = write.access_path and (write.pipe.core is not pipe.core or write.number == DIRTY)
                if is_cached and not write.is_before(pipe):
                    return write
    return None
