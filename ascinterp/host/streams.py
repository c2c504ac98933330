"""Streams and events. Work runs when it is issued, so this finds where a real, asynchronous device could differ."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ascinterp.findings import Finding, Location, Related
from ascinterp.host.memory import AclMemory
from ascinterp.host.rewrite import HostSite
from ascinterp.machine.dtypes import Array

HOST = -1  # stands for a stream in calls that act at once

StreamClock = dict[int, int]  # for each stream, how much of its work is known to be over


class StreamUse(NamedTuple):
    block: AclMemory
    start: int
    end: int
    writes: bool
    holes: bytes = b""  # if some bytes between are left alone: a bit for each, set where it is used

    def overlaps(self, other: "StreamUse") -> bool:
        start, end = max(self.start, other.start), min(self.end, other.end)
        if start >= end or not (self.holes or other.holes):
            return start < end
        return bool(np.any(self._used(start, end) & other._used(start, end)))

    def _used(self, start: int, end: int) -> Array:
        if not self.holes:
            return np.ones(1, np.uint8)
        return np.unpackbits(np.frombuffer(self.holes, np.uint8))[start - self.start : end - self.start]


class StreamEvent(NamedTuple):
    clock: StreamClock
    seconds: float


class Streams:
    def __init__(self, report: Callable[[Finding], None]) -> None:
        self.report = report
        self.host_waits = 0
        self._clocks: dict[int, StreamClock] = defaultdict(dict)
        # Work that the host has not waited for, by stream and block: when each access was last made, and where.
        self._pending: dict[int, dict[AclMemory, dict[StreamUse, tuple[int, HostSite]]]] = {}
        self._freed_early: list[tuple[Finding, int, int]] = []  # each with the stream, and how much of it must end

    def issue(self, stream: int, accesses: list[StreamUse], site: HostSite) -> None:
        clock = self._now(stream)
        for access in accesses:
            self._check(access, clock, stream, site)
        if stream != HOST:
            clock[stream] = clock.get(stream, 0) + 1
            for access in accesses:
                self._pending.setdefault(stream, {}).setdefault(access.block, {})[access] = clock[stream], site

    def note_allocation(self) -> None:
        """It may be given memory that was freed under unfinished work."""
        for finding, stream, tick in self._freed_early:
            if tick > self._clocks[HOST].get(stream, 0):
                self.report(replace(finding, message=f"{finding.message}, and aclrtMalloc may hand it out again"))
        self._freed_early.clear()

    def record(self, stream: int) -> StreamEvent:
        return StreamEvent(dict(self._now(stream)), time.perf_counter())

    def wait(self, stream: int, event: StreamEvent) -> None:
        _merge(self._clocks[stream], event.clock)
        self.host_waits += stream == HOST

    def synchronize(self, stream: int) -> None:
        _merge(self._clocks[HOST], self._clocks[stream])
        self._pending.pop(stream, None)
        self.host_waits += 1

    def synchronize_all(self) -> None:
        for stream in list(self._pending):
            self.synchronize(stream)

    def unfinished(self, block: AclMemory) -> list[tuple[StreamUse, HostSite]]:
        """The work on a block that the host has not waited for."""
        return [
            (use, site)
            for stream, blocks in self._pending.items()
            for use, (tick, site) in blocks.get(block, {}).items()
            if tick > self._clocks[HOST].get(stream, 0)
        ]

    def _now(self, stream: int) -> StreamClock:
        """Work issued now also comes after all that the host has waited for."""
        return _merge(self._clocks[stream], self._clocks[HOST])

    def _check(self, access: StreamUse, clock: StreamClock, stream: int, site: HostSite) -> None:
        for other, blocks in self._pending.items():
            if other == stream:
                continue
            for earlier, (tick, earlier_site) in blocks.get(access.block, {}).items():
                if tick > clock.get(other, 0) and (earlier.writes or access.writes) and earlier.overlaps(access):
                    verb = "frees" if "Free" in site.word else "writes" if access.writes else "reads"
                    finding = stream_race(f"{site.word} {verb}", site.location, earlier, earlier_site, stream)
                    if site.word == "aclrtFree":
                        self._freed_early.append((finding, other, tick))
                        finding = replace(finding, exemption="freed-before-the-wait")
                    self.report(finding)
                    return


def _merge(clock: StreamClock, other: StreamClock) -> StreamClock:
    clock.update({stream: tick for stream, tick in other.items() if tick > clock.get(stream, 0)})
    return clock


def stream_race(who: str, location: Location, earlier: StreamUse, earlier_site: HostSite, stream: int) -> Finding:
    """`who` is a subject and its verb."""
    doing = "writing" if earlier.writes else "reading"
    return Finding(
        "stream-race",
        "error",
        f"{who} `{earlier.block.name}` while {earlier_site.word} may still be {doing} it",
        location,
        related=(Related(earlier_site.location, "this returns before its work is done"),),
        help="call aclrtSynchronizeStream first"
        if stream == HOST
        else "use one stream, or order the two with aclrtRecordEvent and aclrtStreamWaitEvent",
    )
