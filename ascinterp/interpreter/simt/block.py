"""One call's threads: who they are, and how they meet and wait.

Threads that run in step are a gang. That is the whole block, unless the function has a loop in which threads wait
for each other. Then each warp is a gang with a greenlet of its own, since on the chip too only warps are independent.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from greenlet import getcurrent, greenlet

from ascinterp import ir
from ascinterp.interpreter import objects
from ascinterp.interpreter.pointers import tag_of, use_undefined
from ascinterp.interpreter.simt import stalls, waits
from ascinterp.interpreter.simt.targets import Targets
from ascinterp.interpreter.simt.values import LaneValue, Tainted, ThreadMask, lane_of, zero_of
from ascinterp.machine.dtypes import Array
from ascinterp.machine.memory import Buffer
from ascinterp.machine.stack import Stack
from ascinterp.machine.threads.memory import ThreadMemory
from ascinterp.machine.threads.order import Role
from ascinterp.machine.undefined import LAST_TAG
from ascinterp.spec.rows.simt.threads import WARP_SIZE

STEPS_PER_TURN = 16  # it takes at least that much longer than a turn of scalar code
IDLE_LANE = "a shuffle from a lane that is not active"  # an origin of data that nothing wrote
_PATIENCE = 8  # rounds in which every warp waits and nothing changes, before they count as stuck


class _Arrival(NamedTuple):
    """A warp at a barrier."""

    threads: Array
    stack: Stack


class _Turn(NamedTuple):
    """A warp about to look again at what it waits for."""

    threads: Array
    stack: Stack
    only_spins: bool


@lru_cache(64)
def coordinates(extents: tuple[int, int, int], blocks: int) -> tuple[Array, ...]:
    """For each thread: its threadIdx, and then which of the call's blocks it is in."""
    return tuple(np.indices((blocks, *extents[::-1]), np.uint32).reshape(4, -1)[::-1])


class ThreadBlock:
    def __init__(self, memory: ThreadMemory, function: ir.Function, can_pause: bool) -> None:
        self.core, self.shape, self.count = memory.core, memory.shape, memory.shape.threads
        self.memory = memory
        self.targets = Targets(self.core)
        self.counts: Counter[str] = Counter()  # of barriers and the like, for a profile
        self.statics: dict[object, LaneValue] = {}  # pointers to what is not a thread's own
        self.can_pause = can_pause  # other cores can have a turn
        # While several turns of a loop run side by side (see widening.py), and the lane that each of theirs came from.
        self.is_tentative = False
        self.narrow_lanes: Array | None = None
        self.may_wait = waits.may_wait(function)
        self._driver: greenlet | None = None
        self._roles: dict[tuple[object, ...], Role] = {}
        self._origins: list[str] = []
        self._undefined: dict[tuple[ir.Type, str], Tainted] = {}

    # Running.

    def run(self, run_gang: Callable[[Array], None]) -> None:
        threads = np.arange(self.count)
        if not self.may_wait:
            run_gang(threads)
            return
        self._driver = getcurrent()
        running = [greenlet(partial(run_gang, threads[at : at + WARP_SIZE])) for at in threads[::WARP_SIZE].tolist()]
        for warp in running:
            warp.gr_context = self._driver.gr_context
        while running:
            arrivals = self._run_to_barrier(running)
            if arrivals:
                self.core.stack = next(iter(arrivals.values())).stack
                self._meet(
                    np.concatenate([each.threads for each in arrivals.values() if each.stack == self.core.stack])
                )
            running = list(arrivals)

    def barrier(self, threads: Array) -> None:
        if self._driver:
            self._switch(_Arrival(threads, self.core.stack))
        else:
            self._meet(threads)

    def wait(self, threads: Array, loop: waits.WaitingLoop) -> None:
        """Before each further turn of such a loop."""
        if self._driver:
            self._switch(_Turn(threads, self.core.stack, loop.only_spins))

    def count_turn(self) -> None:
        """Of a loop, by a gang."""
        self.core.steps += STEPS_PER_TURN
        if self.core.steps > (limit := self.core.machine.settings.max_steps):
            message = (
                f"threads ran more than {limit // STEPS_PER_TURN:,} loop iterations, of {STEPS_PER_TURN} steps each"
            )
            raise self.core.fault("limit", message, help="if the kernel really needs more, raise --max-steps")

    def _switch(self, stop: _Arrival | _Turn) -> None:
        assert self._driver
        self._driver.switch(stop)
        self.core.stack = stop.stack

    def _run_to_barrier(self, running: list[greenlet]) -> dict[greenlet, _Arrival]:
        """Until each warp is at one, or has ended. They come back in their own order."""
        stops: dict[greenlet, Any] = dict.fromkeys(running)
        memory, idle = self.memory, 0
        while running:
            before = memory.changes, len(running)
            memory.looked_at = [] if idle else None
            stops.update((warp, warp.switch()) for warp in running)
            running = [warp for warp in running if isinstance(stops[warp], _Turn)]
            idle = idle + 1 if before == (memory.changes, len(running)) else 0
            if idle and idle % _PATIENCE == 0:
                turns = [stops[warp] for warp in running]
                self.core.stack = turns[0].stack
                if all(turn.only_spins for turn in turns):
                    stalls.wait_for_other_cores(self, turns[0].threads)
                else:  # a loop may yet count its way out
                    stalls.give_way(self, idle)
        memory.looked_at = None
        return {warp: stop for warp, stop in stops.items() if stop}

    def _meet(self, threads: Array) -> None:
        if threads.size < self.count:
            stalls.report_divergence(self, threads)
        self.counts["barriers"] += 1
        self.memory.order.barrier()

    # What accesses are for.

    def role_of_load(self, buffer: Buffer, is_volatile: bool) -> Role:
        role = self._role(waits.role_of_load, is_volatile, buffer.memory.kind) if self.may_wait else ""
        return role or ("volatile" if is_volatile else "")

    def role_of_atomic(self, operation: str) -> Role:
        return self._role(waits.role_of_atomic, operation)

    def _role(self, find: Callable[..., Role], *details: object) -> Role:
        key = self.core.stack, *details
        if key not in self._roles:
            self._roles[key] = find(*key)
        return self._roles[key]

    # Data that nothing wrote.

    def tag_for(self, origin: int | str) -> np.int16:
        """Past the machine's own tags, which are few, come those of variables. These get one only once they need it."""
        if isinstance(origin, int):
            return np.int16(origin)
        if origin not in self._origins:
            self._origins.append(origin)
        return np.int16(LAST_TAG + 1 + self._origins.index(origin))

    def origin_of(self, tag: int) -> int | str:
        return tag if tag <= LAST_TAG else self._origins[tag - LAST_TAG - 1]

    def undefined(self, type: ir.Type, name: str) -> LaneValue:
        """What a variable holds before anything is written to it."""
        if isinstance(type, ir.Handle):
            return None
        if (type, name) not in self._undefined:
            self._undefined[type, name] = Tainted(zero_of(type), self.tag_for(objects.undefined(type, name).origin))
        return self._undefined[type, name]

    def memory_tags(self, tags: Array) -> Array:
        for tag in np.unique(tags[tags > LAST_TAG]).tolist():
            tags = np.where(tags == tag, tag_of(self.core, self.origin_of(tag)), tags)
        return tags.astype(np.uint8)

    def defined(self, mask: ThreadMask, value: Tainted, use: str) -> LaneValue:
        """The values, for "a branch", "an address" or "a pointer". That is a fault in an active lane with a tag."""
        lane = mask.first(value.tags != 0)
        if lane is not None:
            self.memory.name_thread(mask.gang.item(lane))
            use_undefined(self.core, self.origin_of(int(lane_of(value.tags, lane))), use)
        return value.values
