"""Cores may synchronise through a flag in GM, which looks like a race: one writes it while another reads.

The two are told apart by trial. A read that has a say in when a loop ends is shown the oldest value that it could see
on the chip. If the loop then comes round with nothing changed, it would do so for ever: it really waits. Only then is
it shown another write, and ordered after that. A loop that ends on the old value has learnt nothing: its read races.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from ascinterp import ir
from ascinterp.machine.catches import Catch
from ascinterp.machine.dataflow import Name, exits_around, has_loop_on_memory
from ascinterp.machine.dtypes import Array
from ascinterp.machine.flag_log import FlagLog
from ascinterp.machine.history.access import Conflict, MemoryAccess
from ascinterp.machine.memory import Memory
from ascinterp.machine.poller import Poller, PollSite
from ascinterp.machine.region import Region
from ascinterp.machine.stack import Stack, sites
from ascinterp.machine.tags import has_tags

if TYPE_CHECKING:
    from ascinterp.machine.core import Core
    from ascinterp.machine.machine import Machine
    from ascinterp.machine.pipe import Pipe

LARGEST_FLAG = 2048  # bytes of one write: 32 for each core
LARGEST_POLL = 4096  # bytes of one copy that reads flags: a cache line for each core


class LoopHead(NamedTuple):
    is_watched: bool  # the end of this loop, or of one around it, depends on memory
    names: frozenset[Name] | None  # if its own does: all that has a say in any of their ends


class Polling:
    def __init__(self, machine: Machine) -> None:
        self.logs: dict[Memory, FlagLog] = {}
        self.proven: set[PollSite] = set()  # the reads that a loop was seen to wait on
        self.refuted: set[PollSite] = set()  # those that race all the same
        self.catches: list[Catch] = []
        self.futile_turns = 0  # taken while every core waited, since a flag last arrived
        self.had_choice = False  # a loop waited on several flags, which it could have seen in another order
        self.is_latest_first = False  # the order in which it is shown them
        self.head_of = cache(_head_of)
        self._machine = machine
        self.is_ruled_out = False  # no core can be waiting for another's write
        self._is_examined = False
        self._sites: dict[tuple[Stack, str], PollSite | None] = {}
        self._held: dict[PollSite, tuple[MemoryAccess, Conflict]] = {}

    def note_write(self, access: MemoryAccess, region: Region) -> bool:
        """Gives whether it may be a flag. One that replaces garbage is not, since a loop could end on that."""
        if not self._is_examined:
            self._is_examined = True
            self.is_ruled_out = not self._can_cores_poll(access.pipe.core)
        if self.is_ruled_out or type(region) is not Region or has_tags(region):
            return False
        memory = region.buffer.memory
        if memory not in self.logs:
            self.logs[memory] = FlagLog(memory)
        self.logs[memory].add(access, region)
        return True

    def note_read(self, pipe: Pipe, region: Region) -> Array | None:
        """The bytes that a read of GM is to see, if a loop may be waiting on it."""
        core = pipe.core
        site = self.site_of(core.stack, pipe, pipe.access_path)
        if not site or core.vf:
            return None
        return self._poller(core).read(pipe, region, site)

    def note_atomic(self, pipe: Pipe, region: Region, changes: Callable[[Array], bool]) -> Array | None:
        """The bytes that a scalar atomic is to see, if it would leave them alone and so is only a look at a flag."""
        site = self.site_of(pipe.core.stack, pipe, "")
        if not site:
            return None
        poller = self._poller(pipe.core)
        seen = poller.read(pipe, region, site)
        if not changes(seen):
            return seen
        poller.acquire(region)
        present = region.get(region.buffer.memory.data)
        return None if changes(present) else present

    def site_of(self, stack: Stack, pipe: Pipe, access_path: str) -> PollSite | None:
        """The calls from a loop down to this read, if the loop's end may depend on it."""
        key = stack, access_path if pipe.index == 0 else "copy"
        try:
            return self._sites[key]
        except KeyError:
            return self._sites.setdefault(key, _find_site(*key))

    def holds(self, access: MemoryAccess, conflict: Conflict) -> bool:
        """Keep back a conflict between a flag and what may be a poll. Which it is shows only later."""
        if access.pipe.core is conflict.other.pipe.core:
            return False
        for read, write in ((access, conflict.other), (conflict.other, access)):
            is_look = read.mode == "read" or (read.mode == "atomic" and read.pipe.index == 0)
            is_poll = is_look and write.is_flag and read.region.high - read.region.low <= LARGEST_POLL
            if is_poll and (site := self.site_of(read.stack, read.pipe, read.access_path)):
                self._held.setdefault(site, (access, conflict))
                return True
        return False

    def is_held(self, read: MemoryAccess) -> bool:
        """Whether more conflicts of this read with flags would say nothing new."""
        return self.site_of(read.stack, read.pipe, read.access_path) in self._held

    def unexplained(self) -> Iterator[tuple[MemoryAccess, Conflict]]:
        """The conflicts that were kept back for reads which turned out to wait for nothing."""
        self.refuted.update(catch.site for catch in self.catches if catch.may_miss())
        for site, (access, conflict) in self._held.items():
            cores = access.pipe.core, conflict.other.pipe.core
            stopped = self._machine.scheduler.current
            is_cut_short = any(core.poller and not core.returned and core is not stopped for core in cores)
            if site in self.refuted or (site not in self.proven and not is_cut_short):
                yield access, conflict

    def _poller(self, core: Core) -> Poller:
        if not core.poller:
            core.poller = Poller(core, self)
        return core.poller

    def _can_cores_poll(self, core: Core) -> bool:
        """Most kernels cannot, and are spared the log."""
        grid = self._machine.grid
        if grid.cubes and grid.vectors:
            return True  # the other kind of core runs a function of its own
        kernel = list(sites(core.stack))[-1].owner
        return len(self._machine.cores) > 1 and (not kernel or has_loop_on_memory(kernel))


def _head_of(stack: Stack) -> LoopHead:
    exits = [exit for _, exit in exits_around(stack)]
    is_judged = isinstance(stack[0].statement, ir.Loop) and bool(exits) and exits[0].reads_memory
    names = frozenset(name for exit in exits for name in exit.names)
    return LoopHead(any(exit.reads_memory for exit in exits), names if is_judged else None)


def _find_site(stack: Stack, access_path: str) -> PollSite | None:
    for depth, exit in exits_around(stack):
        if access_path == "copy":
            decides = exit.reads_memory
        else:
            decides = exit.reads_memory and stack[0].statement in exit.inputs and (exit.cleans or not access_path)
        if decides:
            return tuple(islice(sites(stack), depth + 1))
    return None
