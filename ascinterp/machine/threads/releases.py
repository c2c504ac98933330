"""Order that comes from a fence and a flag: what one warp published, and what another has heard of.

A warp is the unit, since one lane usually sets or reads the flag for all of them. Releases only point to those
before them, and the graph is searched when two accesses are in doubt, which is rare.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ascinterp.spec.rows.simt.threads import WARP_SIZE

if TYPE_CHECKING:
    from ascinterp.machine.pipe import Pipe
    from ascinterp.machine.threads.order import ThreadOrder


class Fenced(NamedTuple):
    """What a warp's fence covers in its own block. A time is a number of events."""

    order: ThreadOrder
    warp: int
    lane_times: Sequence[int]
    barrier_time: int


class Release:
    __slots__ = ("fenced", "flag", "orders", "parents")

    def __init__(self, parents: Iterable[Release | None], fenced: Fenced | None = None, flag: int = 0) -> None:
        self.parents = tuple(filter(None, parents))
        self.fenced = fenced
        self.flag = flag  # the stamp of the store that published it
        # The calls that it tells of, where their pipes can have other work.
        self.orders: frozenset[ThreadOrder] = frozenset().union(*(parent.orders for parent in self.parents))
        if fenced and not fenced.order.is_whole_kernel:
            self.orders |= {fenced.order}


class Heard:
    """The releases that some threads have acquired."""

    def __init__(self) -> None:
        self.latest: Release | None = None  # it leads to all of them
        self._unread: deque[Release] = deque()
        self._seen: set[Release] = set()
        self._flags: set[int] = set()
        self._block_times: dict[ThreadOrder, int] = {}
        self._lane_times: dict[tuple[ThreadOrder, int], Sequence[int]] = {}
        self._operations: dict[Pipe, int] = {}  # every earlier one of the pipe is complete

    def add(self, release: Release) -> None:
        if release not in self._seen:
            self._seen.add(release)
            self._unread.appendleft(release)
            self.latest = Release((self.latest, release))

    def covers(self, stamp: int, order: ThreadOrder, time: int, thread: int) -> bool:
        """Whether that access is complete. Reads no more of the graph than it must."""
        while not self._knows(stamp, order, time, thread):
            if not self._unread:
                return False
            self._read(self._unread.popleft())
        return True

    def _knows(self, stamp: int, order: ThreadOrder, time: int, thread: int) -> bool:
        if time < self._block_times.get(order, 0) or order.operation < self._operations.get(order.pipe, 0):
            return True
        lanes = self._lane_times.get((order, thread // WARP_SIZE))
        return stamp in self._flags or (lanes is not None and time < lanes[thread % WARP_SIZE])

    def _read(self, release: Release) -> None:
        self._flags.add(release.flag)
        if release.fenced:
            order, warp, lanes, barrier_time = release.fenced
            self._block_times[order] = max(self._block_times.get(order, 0), barrier_time)
            self._operations[order.pipe] = max(self._operations.get(order.pipe, 0), order.operation)
            known = self._lane_times.get((order, warp))
            self._lane_times[order, warp] = lanes if known is None else list(map(max, known, lanes))
        for parent in release.parents:
            if parent not in self._seen:
                self._seen.add(parent)
                self._unread.append(parent)


class Published(NamedTuple):
    """What a warp's next store or atomic tells a thread that sees it."""

    in_block: Release
    to_all: Release | None  # only asc_threadfence reaches other blocks
