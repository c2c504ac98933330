"""Which accesses of threads are complete before which.

An access has a stamp: one number that holds its call, its event and its thread. A call is one block's run of a
function. An event stands for all that one statement does to one buffer between two barriers or fences.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.machine.memory import Buffer
from ascinterp.machine.stack import Stack
from ascinterp.machine.threads.releases import Fenced, Heard, Published, Release
from ascinterp.machine.threads.shape import MOST_LANES, ThreadShape
from ascinterp.spec.rows.simt.threads import WARP_SIZE

if TYPE_CHECKING:
    from ascinterp.machine.core import Core
    from ascinterp.machine.machine import Machine
    from ascinterp.machine.pipe import Pipe

THREAD_BITS = (MOST_LANES - 1).bit_length()
CALL_SHIFT = THREAD_BITS + 24
THREAD_MASK = (1 << THREAD_BITS) - 1
EVENT_MASK = (1 << CALL_SHIFT) - 1 - THREAD_MASK

# What an access is for, where that bears on order.
#   volatile: any other access through a volatile pointer.
#   poll:     a load that a loop repeats until another thread has written.
#   guess:    a load in or before a loop that retries a compare-and-swap, which puts a stale value right.
#   ticket:   an atomic whose result is used.
#   lock:     such an atomic that is an exchange, or that a loop repeats.
Role = Literal["", "volatile", "poll", "guess", "ticket", "lock"]


class ThreadEvent(NamedTuple):
    stack: Stack
    buffer: Buffer
    mode: str
    role: Role
    published: Mapping[int, Published]  # by warp


class ThreadAccess(NamedTuple):
    """A stamp, taken apart."""

    order: ThreadOrder
    event: ThreadEvent
    thread: int

    @property
    def published(self) -> Published | None:
        return self.event.published.get(self.thread // WARP_SIZE)


class ThreadCalls:
    """Those of a launch, numbered from 1. The arrays let many stamps be compared with a pipe's clock at once."""

    def __init__(self, machine: Machine) -> None:
        self.orders: dict[int, ThreadOrder] = {}
        self.cores: dict[Core, int] = {}
        self.core_of = np.zeros(64, np.int64)
        self.operation_of = np.zeros(64, np.int64)

    def add(self, order: ThreadOrder) -> int:
        number = len(self.orders) + 1
        self.orders[number] = order
        if number == self.core_of.size:
            self.core_of, self.operation_of = np.tile(self.core_of, 2), np.tile(self.operation_of, 2)
        self.core_of[number] = self.cores.setdefault(order.pipe.core, len(self.cores))
        self.operation_of[number] = order.operation
        return number

    def access(self, stamp: int) -> ThreadAccess:
        order = self.orders[stamp >> CALL_SHIFT]
        return ThreadAccess(order, order.events[(stamp & EVENT_MASK) >> THREAD_BITS], stamp & THREAD_MASK)


class ThreadOrder:
    """Of one call, which is the current operation of a pipe V."""

    def __init__(self, pipe: Pipe, shape: ThreadShape) -> None:
        machine = pipe.core.machine
        self.pipe, self.operation, self.shape = pipe, pipe.count, shape
        self.is_whole_kernel = machine.settings.threads is not None
        self.calls = machine.state(ThreadCalls)
        self.events: list[ThreadEvent] = []
        self.first_stamp = self.calls.add(self) << CALL_SHIFT
        self.barrier_stamp = self.first_stamp  # the call's lower stamps are before its last barrier
        self.published: Mapping[int, Published] = {}  # never changed, since events share it
        self._warps = -(-shape.threads // WARP_SIZE)
        self._open: dict[object, int] = {}
        self._lane_times: Array | None = None  # for each thread, how far it knows each lane of its warp to be
        self._heard: dict[int, Heard] = defaultdict(Heard)  # by warp
        self._heard_by_all: Heard | None = None
        self._clock: Array | None = None

    def stamp(self, stack: Stack, buffer: Buffer, mode: str, role: Role) -> int:
        """That of thread 0."""
        key = stack, buffer, mode, role
        stamp = self._open.get(key)
        if stamp is None:
            stamp = self._open[key] = self.first_stamp | len(self.events) << THREAD_BITS
            if len(self.events) << THREAD_BITS > EVENT_MASK:
                raise self.pipe.core.fault("limit", "the threads of one call pass too many barriers and fences")
            self.events.append(ThreadEvent(stack, buffer, mode, role, self.published))
        return stamp

    def finish(self) -> None:
        """What the threads heard of other cores holds for the pipe's later work too."""
        heard = [each.latest for each in (*self._heard.values(), self._heard_by_all) if each]
        for order in Release(heard).orders:
            if order.pipe is not self.pipe:
                signal = order.pipe.current_signal()
                clock = list(signal.clock)
                clock[order.pipe.index] = order.operation
                self.pipe.learn(signal._replace(clock=clock))
        self._open, self._lane_times, self._heard, self._heard_by_all, self._clock = {}, None, {}, None, None

    # What gives order.

    def barrier(self) -> None:
        self._open.clear()
        self.barrier_stamp = self.first_stamp | len(self.events) << THREAD_BITS
        if self._heard:
            self._heard_by_all = self._heard_by_all or Heard()
            self._heard_by_all.add(Release(heard.latest for heard in self._heard.values()))
            self._heard.clear()
        if len(each := set(self.published.values())) > 1 or 0 < len(self.published) < self._warps:
            to_all = [one.to_all for one in each if one.to_all]
            joined = Published(Release(one.in_block for one in each), Release(to_all) if to_all else None)
            self.published = dict.fromkeys(range(self._warps), joined)

    def fence(self, threads: Array, reaches_other_blocks: bool) -> None:
        """Lanes of a warp that reach a fence together are in order: the SDK's sync() of a tile is just that."""
        self._open.clear()
        if self._lane_times is None:
            self._lane_times = np.zeros((self._warps * WARP_SIZE, WARP_SIZE), np.int32)
        warps, starts, places = np.unique(threads // WARP_SIZE, return_index=True, return_inverse=True)
        times = np.maximum.reduceat(self._lane_times[threads], starts)
        times[places, threads % WARP_SIZE] = len(self.events)
        self._lane_times[threads] = times[places]
        published = dict(self.published)
        barrier_time = (self.barrier_stamp & EVENT_MASK) >> THREAD_BITS
        for warp, lane_times in zip(warps.tolist(), times.tolist(), strict=True):
            before = published.get(warp)
            parents = [before and before.in_block, *(heard.latest for heard in self._heard_in(warp))]
            release = Release(parents, Fenced(self, warp, lane_times, barrier_time))
            published[warp] = Published(release, release if reaches_other_blocks else before and before.to_all)
        self.published = published

    def acquire(self, warp: int, release: Release) -> None:
        self._heard[warp].add(release)

    # Asking.

    def in_doubt(self, stamps: Array, own: Array) -> Array:
        """Which stamps are not before their threads' `own`, going by barriers, pipes and program order alone."""
        is_earlier_call = stamps < self.first_stamp
        doubted: Array = (stamps >= self.barrier_stamp) | (is_earlier_call & (stamps != 0))
        doubted &= (stamps ^ own) & ~EVENT_MASK != 0
        if not self.is_whole_kernel and doubted.any():
            calls = stamps >> CALL_SHIFT
            is_complete = self.calls.operation_of[calls] <= self._pipe_clock()[self.calls.core_of[calls]]
            doubted &= ~is_complete
        return doubted

    def is_fenced(self, stamps: Array, threads: Array) -> Array:
        """Which of the stamps in doubt a fence puts before their threads after all."""
        is_before = np.zeros(stamps.size, bool)
        others, times = stamps & THREAD_MASK, (stamps & EVENT_MASK) >> THREAD_BITS
        if self._lane_times is not None:
            is_near = (stamps ^ self.first_stamp ^ threads) & ~EVENT_MASK < WARP_SIZE
            is_before = is_near & (times < self._lane_times[threads, others % WARP_SIZE])
        if self._heard or self._heard_by_all:
            for at in np.flatnonzero(~is_before).tolist():
                stamp = stamps.item(at)
                access = stamp, self.calls.orders[stamp >> CALL_SHIFT], times.item(at), others.item(at)
                is_before[at] = any(heard.covers(*access) for heard in self._heard_in(threads.item(at) // WARP_SIZE))
        return is_before

    def _heard_in(self, warp: int) -> list[Heard]:
        return [heard for heard in (self._heard.get(warp), self._heard_by_all) if heard]

    def _pipe_clock(self) -> Array:
        """For each core, the last complete operation of its pipe V. Calls on one core run one after another."""
        cores = self.calls.cores
        if self._clock is None or self._clock.size < len(cores):
            self._clock = np.zeros(len(cores), np.int64)
            for core, clock in self.pipe.remote_clocks.items():
                if core in cores:
                    self._clock[cores[core]] = clock[self.pipe.index]
            self._clock[cores[self.pipe.core]] = self.operation - 1
        return self._clock
