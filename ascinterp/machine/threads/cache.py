"""The threads' data cache, as far as it may give a later call an old value.

A plain load may be served from what an earlier call on the core read. Stores go through to GM, so only what a pipe,
scalar code or another core wrote since can be missed.
"""

from __future__ import annotations

from collections import defaultdict, deque
from typing import TYPE_CHECKING

import numpy as np

from ascinterp.machine.clocks import Signal
from ascinterp.machine.history.access import MemoryAccess
from ascinterp.machine.history.cache import Stale
from ascinterp.machine.memory import Memory
from ascinterp.machine.threads.region import ThreadRegion

if TYPE_CHECKING:
    from ascinterp.machine.core import Core
    from ascinterp.machine.pipe import Pipe

_MOST_KEPT = 8  # regions of one allocation


class ThreadCache:
    def __init__(self, core: Core) -> None:
        self._read: dict[Memory, deque[tuple[ThreadRegion, Signal]]] = defaultdict(lambda: deque(maxlen=_MOST_KEPT))

    def invalidate(self) -> None:
        self._read.clear()

    def load(self, pipe: Pipe, region: ThreadRegion) -> None:
        """Announces a write that the load may miss."""
        machine, kept = pipe.core.machine, self._read[region.buffer.memory]
        history = machine.history.gm[region.buffer.memory]
        for old, fetch in kept if history.is_written else ():
            is_earlier_call = fetch.clock[pipe.index] < pipe.count
            if not is_earlier_call or old.high <= region.low or region.high <= old.low:
                continue
            is_again = np.isin(region.offsets, old.offsets)
            if not is_again.any():
                continue
            again = region.part(is_again)
            for write in history.writes_to(again):
                if write.pipe is not pipe and write.is_before(pipe) and not fetch.covers(write.pipe, write.number):
                    for notify in machine.events.stale_load:
                        notify(MemoryAccess(pipe, again, "read"), Stale(write, fetch.stack))
        kept.append((region, Signal(pipe, tuple(pipe.clock), pipe.remote_clocks, pipe.core.stack)))
