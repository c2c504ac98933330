"""Streams and events. Work runs when it is issued, so this finds where a real, asynchronous device could differ."""

import time
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from ascinterp.findings import Finding, Related
from ascinterp.host.memory import Block
from ascinterp.host.rewrite import Site

HOST = -1  # stands for a stream in calls that act at once

Clock = dict[int, int]  # for each stream, how much of its work is known to be over


class Access(NamedTuple):
    block: Block
    start: int
    end: int
    writes: bool


class Event(NamedTuple):
    clock: Clock
    seconds: float


class Streams:
    def __init__(self, report: Callable[[Finding], None]) -> None:
        self.report = report
        self._clocks: dict[int, Clock] = defaultdict(dict)
        # Work that the host has not waited for, by stream and block: when each access was last made, and where.
        self._pending: dict[int, dict[Block, dict[Access, tuple[int, Site]]]] = {}

    def issue(self, stream: int, accesses: list[Access], site: Site) -> None:
        clock = self._now(stream)
        for access in accesses:
            self._check(access, clock, stream, site)
        if stream != HOST:
            clock[stream] = clock.get(stream, 0) + 1
            for access in accesses:
                self._pending.setdefault(stream, {}).setdefault(access.block, {})[access] = clock[stream], site

    def record(self, stream: int) -> Event:
        return Event(dict(self._now(stream)), time.perf_counter())

    def wait(self, stream: int, event: Event) -> None:
        _merge(self._clocks[stream], event.clock)

    def synchronize(self, stream: int) -> None:
        _merge(self._clocks[HOST], self._clocks[stream])
        self._pending.pop(stream, None)

    def synchronize_all(self) -> None:
        for stream in list(self._pending):
            self.synchronize(stream)

    def _now(self, stream: int) -> Clock:
        """Work issued now also comes after all that the host has waited for."""
        return _merge(self._clocks[stream], self._clocks[HOST])

    def _check(self, access: Access, clock: Clock, stream: int, site: Site) -> None:
        for other, blocks in self._pending.items():
            if other == stream:
                continue
            for earlier, (tick, earlier_site) in blocks.get(access.block, {}).items():
                overlaps = earlier.start < access.end and access.start < earlier.end
                if overlaps and (earlier.writes or access.writes) and tick > clock.get(other, 0):
                    self.report(_race(access, site, earlier, earlier_site, stream))
                    return


def _merge(clock: Clock, other: Clock) -> Clock:
    clock.update({stream: tick for stream, tick in other.items() if tick > clock.get(stream, 0)})
    return clock


def _race(access: Access, site: Site, earlier: Access, earlier_site: Site, stream: int) -> Finding:
    verb = "frees" if site.word == "aclrtFree" else "writes" if access.writes else "reads"
    doing = "writing" if earlier.writes else "reading"
    return Finding(
        "stream-race",
        "warning",
        f"{site.word} {verb} `{access.block.name}` while {earlier_site.word} may still be {doing} it",
        site.location,
        related=(Related(earlier_site.location, "this returns before its work is done"),),
        help="call aclrtSynchronizeStream first"
        if stream == HOST
        else "use one stream, or order the two with aclrtRecordEvent and aclrtStreamWaitEvent",
    )
