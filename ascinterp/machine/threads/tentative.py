"""Holds back the accesses of several turns of a loop, which run side by side, until they prove independent."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import NamedTuple, NoReturn

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.machine.memory import Memory
from ascinterp.machine.stack import Stack
from ascinterp.machine.threads.memory import ThreadMemory
from ascinterp.machine.threads.order import Role
from ascinterp.machine.threads.region import REGION_WEIGHT, ThreadRegion

_MOST_HELD = 1 << 21  # pieces


class NeedsTurns(Exception):
    """The turns must run one after another after all. Nothing has been stored or reported."""


class _Held(NamedTuple):
    stack: Stack
    region: ThreadRegion
    role: Role
    data: Array | None = None  # of a store


class TentativeMemory:
    """It stands in for a ThreadMemory. Whatever might be a finding is left for the turns to meet in their order."""

    def __init__(self, memory: ThreadMemory) -> None:
        self.moved: Counter[tuple[str, str]] = Counter()
        self._memory = memory
        self._held: list[_Held] = []
        self._pieces = 0

    def name_thread(self, thread: int) -> NoReturn:
        raise NeedsTurns

    def check_alignment(self, region: ThreadRegion, alignment: int) -> None:
        if (region.edges | region.buffer.memory.base) % alignment:
            raise NeedsTurns

    def load(self, region: ThreadRegion, role: Role = "") -> tuple[Array, Array | None]:
        self._hold(_Held(self._memory.core.stack, region, role))
        return self._memory.peek(region)

    def store(self, region: ThreadRegion, data: Array, tags: Array | None, role: Role = "") -> None:
        if tags is not None:
            raise NeedsTurns
        self._hold(_Held(self._memory.core.stack, region, role, data))

    def check_independent(self) -> None:
        by_memory: dict[Memory, list[_Held]] = defaultdict(list)
        for held in self._held:
            by_memory[held.region.buffer.memory].append(held)
        if not all(map(_are_independent, by_memory.values())):
            raise NeedsTurns

    def commit(self) -> None:
        memory = self._memory
        for memory.core.stack, region, role, data in self._held:
            if data is None:
                memory.note_load(region, role)
            else:
                memory.store(region, data, None, role)
        memory.moved.update(self.moved)

    def _hold(self, held: _Held) -> None:
        self._pieces += held.region.offsets.size + REGION_WEIGHT
        if self._pieces > _MOST_HELD or not self._memory.is_in_bounds(held.region):
            raise NeedsTurns
        self._held.append(held)


def _are_independent(accesses: list[_Held]) -> bool:
    """Whether no lane reads what is stored, but for its own element before it stores that, and no two stores meet.

    The lanes of a single store may: they are in the order of the turns, and the last one wins.
    """
    stores = [held.region for held in accesses if held.data is not None]
    if not stores:
        return True
    low, high = min(store.low for store in stores), max(store.high for store in stores)
    to_come, reads_own = list(stores), False
    for held in accesses:
        if held.data is not None:
            del to_come[0]
        elif held.region.low < high and low < held.region.high:
            if not any(_is_same(held.region, store) for store in to_come):
                return False
            reads_own = True
    if len(stores) == 1 and not reads_own:
        return True
    starts = np.sort(np.concatenate([store.offsets for store in stores]))
    return bool((np.diff(starts) >= max(store.length for store in stores)).all())


def _is_same(load: ThreadRegion, store: ThreadRegion) -> bool:
    """The same array of threads means the same lanes."""
    return load.threads is store.threads and load.length == store.length and np.array_equal(load.offsets, store.offsets)
