"""For each byte that threads touch: the last thread to write it, and two that have read or updated it since.

Two are enough, since a later access can belong to only one of them. For the same reason a second writer is kept where
stores raced, which is no error while they bring one value. Loads from a memory that no thread has written are only
listed, so an input costs next to nothing however scattered they are.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.machine.memory import Memory
from ascinterp.machine.threads.order import THREAD_BITS, Role, ThreadAccess, ThreadOrder
from ascinterp.machine.threads.region import REGION_WEIGHT, ThreadRegion
from ascinterp.machine.threads.releases import Release
from ascinterp.spec.rows.simt.threads import WARP_SIZE

_LISTED_ANYWAY = 1 << 20  # pieces, beyond one for each byte of the memory


class ThreadConflict(NamedTuple):
    """Two threads touch these bytes, and nothing orders them."""

    current: ThreadAccess
    other: ThreadAccess
    low: int
    high: int
    is_same_value: bool  # both store, and the same bytes


class _Touch(NamedTuple):
    """An access by cells. A piece that is longer than a cell appears once for each of its cells."""

    order: ThreadOrder
    cells: Array
    stamps: Array
    threads: Array
    incoming: Array | None  # what a store brings: a row of bytes for each cell


class ThreadHistory:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self._granule = 0  # bytes to a cell; 0 until there are cells
        self._writers = np.zeros(0, np.int64)
        self._rivals: Array | None = None  # writers that raced with the last one
        self._sharers: dict[str, tuple[Array, Array]] = {}
        self._is_stored = self._is_changed = False
        self._listed: list[tuple[ThreadOrder, ThreadRegion, int]] = []
        self._listed_pieces = 0
        self._chains: dict[int, _Chain] = {}  # by offset: what the atomics there have published
        self._announced: set[object] = set()

    def record(self, order: ThreadOrder, region: ThreadRegion, stamp: int, mode: str, data: Array | None) -> None:
        """Announces the conflicts. `stamp` is that of thread 0. A store brings `data`, and has not been made yet."""
        if mode == "read" and not self._is_changed:
            self._listed.append((order, region, stamp))
            self._listed_pieces += region.offsets.size + REGION_WEIGHT
            if self._listed_pieces > self.memory.size + _LISTED_ANYWAY:
                self._enter_listed()
            return
        if self._listed:
            self._enter_listed()
        self._is_changed = True
        touch = self._touch(order, region, stamp, data)
        if self._rivals is not None and mode != "read":
            self._judge(touch, self._rivals[touch.cells])
        if self._is_stored:
            writers = self._writers[touch.cells]
            racing = self._judge(touch, writers)
            if racing is not None and mode == "write":
                self._keep_rivals(touch.cells[racing], writers[racing])
        for other_mode, pair in self._sharers.items():
            if other_mode != mode:
                for sharers in pair:
                    self._judge(touch, sharers[touch.cells])
        if mode == "write":
            self._enter_store(touch)
        else:
            self._enter_shared(touch, mode)

    def poll(self, order: ThreadOrder, region: ThreadRegion) -> None:
        """Threads learn what was published with the values that they see. Such a load races with nothing."""
        self._acquire_stores(order, region, takes_any=True)
        for warp, offset in _by_warp(region) if self._chains else ():
            self._acquire_chain(order, warp, offset)

    def update(self, order: ThreadOrder, region: ThreadRegion, role: Role) -> None:
        """An atomic passes on what its warp has published, along with all that the atomics before it did."""
        if role == "lock":
            self._acquire_stores(order, region, takes_any=False)
        for warp, offset in _by_warp(region) if order.published or (role and self._chains) else ():
            if role:
                self._acquire_chain(order, warp, offset)
            if published := order.published.get(warp):
                self._chains.setdefault(offset, _Chain()).add(order, *published)

    def _acquire_stores(self, order: ThreadOrder, region: ThreadRegion, takes_any: bool) -> None:
        if not self._is_stored:
            return
        touch = self._touch(order, region, order.first_stamp, None)
        writers = self._writers[touch.cells]
        doubted = order.in_doubt(writers, touch.stamps)
        warps = touch.threads[doubted] // WARP_SIZE
        for warp, stamp in set(zip(warps.tolist(), writers[doubted].tolist(), strict=True)):
            store = order.calls.access(stamp)
            if takes_any or _is_signal(store):
                published = store.published
                release = published and (published.in_block if store.order is order else published.to_all)
                order.acquire(warp, Release([release], flag=stamp))

    def _acquire_chain(self, order: ThreadOrder, warp: int, offset: int) -> None:
        for release in self._chains[offset].heard_by(order) if offset in self._chains else ():
            order.acquire(warp, release)

    def _touch(self, order: ThreadOrder, region: ThreadRegion, stamp: int, data: Array | None) -> _Touch:
        edges = region.edges | region.length
        if not self._granule or edges % self._granule:
            self._refine(edges & -edges)
        cells, threads = region.offsets >> self._granule.bit_length() - 1, region.threads
        if (each := region.length // self._granule) > 1:
            cells, threads = (cells[:, None] + np.arange(each)).reshape(-1), np.repeat(threads, each)
        incoming = None if data is None else data.view(np.uint8).reshape(-1, self._granule)
        return _Touch(order, cells, np.add(threads, stamp, dtype=np.int64), threads, incoming)

    def _refine(self, granule: int) -> None:
        count = -(-self.memory.size // granule)

        def finer(stamps: Array) -> Array:
            return np.repeat(stamps, self._granule // granule)[:count]

        self._writers = finer(self._writers) if self._is_stored else np.zeros(count, np.int64)
        self._rivals = None if self._rivals is None else finer(self._rivals)
        self._sharers = {mode: (finer(first), finer(second)) for mode, (first, second) in self._sharers.items()}
        self._granule = granule

    def _enter_listed(self) -> None:
        listed, self._listed, self._listed_pieces = self._listed, [], 0
        for order, region, stamp in listed:
            self._enter_shared(self._touch(order, region, stamp, None), "read")

    def _enter_store(self, touch: _Touch) -> None:
        self._is_stored = True
        cells, stamps = touch.cells, touch.stamps
        self._writers[cells] = stamps
        kept = self._writers[cells]
        if (is_lost := kept != stamps).any():
            self._announce(touch, kept, np.flatnonzero(is_lost), is_at_once=True)
            self._keep_rivals(cells[is_lost], stamps[is_lost])
        if self._chains and "atomic" in self._sharers:
            for cell in cells[self._sharers["atomic"][0][cells] != 0].tolist():
                self._chains.pop(cell * self._granule, None)
        for first, second in self._sharers.values():
            first[cells] = second[cells] = 0

    def _keep_rivals(self, cells: Array, stamps: Array) -> None:
        if self._rivals is None:
            self._rivals = np.zeros(self._writers.size, np.int64)
        self._rivals[cells] = stamps

    def _enter_shared(self, touch: _Touch, mode: str) -> None:
        """The first stays for as long as it is not before the newcomer. The second is any other thread."""
        if mode not in self._sharers:
            self._sharers[mode] = np.zeros(self._writers.size, np.int64), np.zeros(self._writers.size, np.int64)
        (first, second), cells, stamps = self._sharers[mode], touch.cells, touch.stamps
        old = first[cells]
        if self._are_all_before(touch.order, old):
            first[cells] = stamps
        else:
            replaces = ~touch.order.in_doubt(old, stamps)
            first[cells[replaces]] = stamps[replaces]
        is_other = first[cells] != stamps
        second[cells[is_other]] = stamps[is_other]

    def _are_all_before(self, order: ThreadOrder, stamps: Array) -> bool:
        """A quick test that is enough for most accesses. Only one call at a time has a history of UB."""
        return bool(stamps.max() < (order.barrier_stamp if self.memory.owner else 1))

    def _judge(self, touch: _Touch, others: Array) -> Array | None:
        """Gives the places of those that race, if any do."""
        order = touch.order
        if self._are_all_before(order, others):
            return None
        doubted = np.flatnonzero(order.in_doubt(others, touch.stamps))
        if doubted.size:
            doubted = doubted[~order.is_fenced(others[doubted], touch.threads[doubted])]
        if not doubted.size:
            return None
        self._announce(touch, others, doubted)
        return doubted

    def _announce(self, touch: _Touch, others: Array, unordered: Array, is_at_once: bool = False) -> None:
        """One conflict for each other event, and for stores one of each kind."""
        calls, machine = touch.order.calls, touch.order.pipe.core.machine
        is_same = self._stores_the_same(touch, unordered, is_at_once)
        _, firsts = np.unique(others[unordered] >> THREAD_BITS << 1 | is_same, return_index=True)
        for at, is_same_value in zip(unordered[firsts].tolist(), is_same[firsts].tolist(), strict=True):
            current, other = calls.access(touch.stamps.item(at)), calls.access(others.item(at))
            is_same_value = is_same_value and other.event.mode == "write"
            key = current.event.stack[0], current.event.mode, other.event.stack[0], other.event.mode, is_same_value
            if key in self._announced or _is_protocol(current, other) or _is_protocol(other, current):
                continue
            self._announced.add(key)
            low = touch.cells.item(at) * self._granule
            for notify in machine.events.thread_conflict:
                notify(ThreadConflict(current, other, low, low + self._granule, is_same_value))

    def _stores_the_same(self, touch: _Touch, chosen: Array, is_at_once: bool) -> Array:
        """Whether each brings what is there; or, for stores that are made at once, what the last of them brings."""
        if touch.incoming is None:
            return np.zeros(chosen.size, bool)
        cells = touch.cells[chosen]
        if is_at_once:
            by_cell = np.argsort(touch.cells, kind="stable")
            rival = touch.incoming[by_cell[np.searchsorted(touch.cells[by_cell], cells, side="right") - 1]]
        else:
            rival = self.memory.data[cells[:, None] * self._granule + np.arange(self._granule)]
        return np.asarray((rival == touch.incoming[chosen]).all(axis=1))


def _is_protocol(one: ThreadAccess, other: ThreadAccess) -> bool:
    """Whether the two are meant to meet: a lock is taken while it is given back, or while its value is guessed."""
    if one.event.role != "lock":
        return False
    return _is_signal(other) if other.event.mode == "write" else other.event.role == "guess"


def _is_signal(store: ThreadAccess) -> bool:
    return store.event.role == "volatile" or store.published is not None


def _by_warp(region: ThreadRegion) -> list[tuple[int, int]]:
    return list(dict.fromkeys(zip((region.threads // WARP_SIZE).tolist(), region.offsets.tolist(), strict=True)))


class _Chain:
    """What the atomics on one address have published."""

    def __init__(self) -> None:
        self._to_all: Release | None = None
        self._in_block: dict[ThreadOrder, Release] = {}

    def add(self, order: ThreadOrder, in_block: Release, to_all: Release | None) -> None:
        if to_all:
            self._to_all = _extended(self._to_all, to_all)
        if in_block is not to_all:
            self._in_block[order] = _extended(self._in_block.get(order), in_block)

    def heard_by(self, order: ThreadOrder) -> list[Release]:
        return [release for release in (self._to_all, self._in_block.get(order)) if release]


def _extended(chain: Release | None, release: Release) -> Release:
    """A loop that retries an atomic adds nothing new."""
    return chain if chain and chain.parents[0] is release else Release((release, chain))
