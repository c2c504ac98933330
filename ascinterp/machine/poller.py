"""Watches a core while it is in a loop that may be waiting for a flag in GM. polling.py gives the idea."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from ascinterp.machine.catches import Catch
from ascinterp.machine.clocks import Signal, merged
from ascinterp.machine.dtypes import Array
from ascinterp.machine.flag_log import FlagWrite, Versions
from ascinterp.machine.memory import Memory
from ascinterp.machine.region import Region
from ascinterp.machine.stack import RunSite, Stack

if TYPE_CHECKING:
    from ascinterp.machine.core import Core, Snapshot
    from ascinterp.machine.pipe import Pipe
    from ascinterp.machine.polling import Polling

PollSite = tuple[RunSite, ...]  # the calls from a loop down to a read, innermost first

MOST_COUNTED_TURNS = 1024  # a loop that changes its state so often on the same values is counting towards an end
MOST_FUTILE_TURNS = 4096  # when every core waits: a loop may do something to help itself every so many turns
MOST_REMEMBERED = 4096  # states of a loop that is making progress
MOST_LOOKS = 1 << 16
ONE_BY_ONE = 8  # writes; of more, all but the last are shown at once, or a barrier would take cubic time


class Look(NamedTuple):
    """What a load or a copy found."""

    memory: Memory
    low: int
    data: bytes


class PolledRead:
    """The latest read from one call of some bytes of GM."""

    __slots__ = ("stack", "region", "site", "target")

    def __init__(self, stack: Stack, site: PollSite, region: Region) -> None:
        self.stack = stack
        self.site = site
        self.region = region
        self.target: Region | None = None  # for a copy, where it went

    def source_of(self, look: Look) -> Region | None:
        """The bytes of GM that scalar code got by this load from the copy."""
        target = self.target
        if not target or target.buffer.memory is not look.memory or not target.low <= look.low < target.high:
            return None
        if target.steps != self.region.steps or target.length != self.region.length:
            return self.region
        return Region(self.region.buffer, self.region.low + look.low - target.low, len(look.data))


class Poller:
    def __init__(self, core: Core, polling: Polling) -> None:
        self.stuck_on: PolledRead | None = None  # while it waits, and only another core's write can end that
        self._core = core
        self._scalar = core.pipes["S"]
        self._polling = polling
        self._looks: list[tuple[Look, PolledRead | None]] = []
        self._visits: dict[Hashable, tuple[int, list[Look] | None]] = {}  # by state: when, and the turn before that
        self._heads: dict[Stack, int] = {}  # when each loop last began a turn
        self._found: set[Look] = set()
        self._counted_turns = 0  # since a look last found something new
        self._copy: tuple[Pipe, int, PolledRead] | None = None  # the one whose target comes next
        self._catch: Catch | None = None  # of the latest wait for a single flag
        self._granted: list[FlagWrite] = []  # to be seen by the next read of their bytes
        self._copied: list[Signal] = []  # seen by a copy, which scalar code has yet to look at

    # What the core does.

    def read(self, pipe: Pipe, region: Region, site: PollSite) -> Array:
        """The bytes that a read of GM sees."""
        memory = region.buffer.memory
        if self._granted:
            seen = [write for write in self._granted if _overlap(write.region, region)]
            self._granted = [write for write in self._granted if not _overlap(write.region, region)]
            signals = [write.signal for write in seen if write.signal]
            if pipe is self._scalar:
                self._follow(signals)
            else:
                self._copied += signals
        log = self._polling.logs.get(memory)
        data = log.oldest(pipe, region) if log else region.get(memory.data).copy()
        read = PolledRead(self._core.stack, site, region)
        self._note(Look(memory, region.low, data.tobytes()), read)
        if pipe is self._scalar:
            self._core.end_slice()
        else:
            self._copy = pipe, pipe.count, read
        return data

    def acquire(self, region: Region) -> None:
        """A scalar atomic takes effect, as on winning a lock, and so comes after every write to its bytes."""
        for versions in self._versions_in(region):
            while (write := versions.next_for(self._scalar)) and write.signal:
                versions.shown[self._core] += 1
                write.show(self._core)
                self._scalar.order_after(write.signal)
        self._forget()

    def touch_on_chip(self, pipe: Pipe, region: Region, mode: str) -> None:
        if pipe is not self._scalar:
            if mode != "read" and self._copy and self._copy[:2] == (pipe, pipe.count):
                self._copy[2].target = region
        elif mode == "read" and self._polling.site_of(self._core.stack, pipe, ""):
            self._follow(self._copied)
            self._copied = []
            memory = region.buffer.memory
            self._note(Look(memory, region.low, region.get(memory.data).tobytes()), None)
            self._core.end_slice()

    def start_turn(self, snapshot: Snapshot) -> None:
        """Scalar code is at the head of a loop."""
        core = self._core
        head = self._polling.head_of(core.stack)
        if not head.is_watched:
            core.poller = None
            return
        if head.names is not None and not core.vf:
            self._judge((core.stack, snapshot(core, head.names)))
        core.end_slice()

    def _follow(self, signals: list[Signal]) -> None:
        if signals:
            self._scalar.order_after(merged(signals, signals[-1].pipe, signals[-1].stack), signals)

    def _note(self, look: Look, read: PolledRead | None) -> None:
        if len(self._looks) > MOST_LOOKS:
            self._forget()
        self._looks.append((look, read))
        if read and look not in self._found:
            self._found.add(look)
            self._counted_turns = 0

    def _forget(self) -> None:
        self._looks.clear()
        self._visits.clear()
        self._heads.clear()

    # Whether it waits.

    def _judge(self, state: Hashable) -> None:
        """It waits if it comes back to a state, having found on the way just what it found the time before."""
        self._counted_turns += 1
        last_turn = self._heads.get(self._core.stack, 0)
        self._heads[self._core.stack] = len(self._looks)
        if state not in self._visits:
            if self._counted_turns > MOST_COUNTED_TURNS:
                self._counted_turns = 0
                self._give_up([read for _, read in self._looks if read])
            if len(self._visits) > MOST_REMEMBERED:
                self._forget()
                self._found.clear()
            self._visits[state] = len(self._looks), [look for look, _ in self._looks[last_turn:]]
            return
        start, before = self._visits[state]
        turn = self._looks[start:]
        looks = [look for look, _ in turn]
        if looks == before:
            self._forget()
            self._counted_turns = 0
            is_changed = self._wait(turn)
            self._visits[state] = 0, None if is_changed else looks
        else:
            self._visits[state] = len(self._looks), looks
            if self._counted_turns > MOST_COUNTED_TURNS:  # it counts in memory
                self._counted_turns = 0
                self._give_up([read for _, read in turn if read])

    def _wait(self, turn: list[tuple[Look, PolledRead | None]]) -> bool:
        """Hold the core until there is a new write to show it. Gives whether there is."""
        core, polling = self._core, self._polling
        reads = [read for _, read in turn if read]
        if not reads:
            return False
        used = _used_by_scalar_code(turn) or [(read, read.region) for read in reads]
        polling.proven.update(read.site for read, _ in used)
        if self._grant(used):
            return True
        before = self._progress(reads)

        def has_news() -> bool:
            return self._progress(reads) != before

        core.machine.scheduler.suspend_for_now(core, has_news)
        if has_news():
            return self._grant(used)
        # Nobody else can go on. Perhaps the vector unit looks at the copies, or the flag never leaves a data cache.
        if self._grant([(read, read.region) for read in reads]) or self._give_up(reads):
            return True
        polling.futile_turns += 1
        if polling.futile_turns > MOST_FUTILE_TURNS:
            self.stuck_on = used[0][0]
            core.wait_until(has_news)
            self.stuck_on = None
        return False

    def _progress(self, reads: list[PolledRead]) -> list[object]:
        """Changes whenever a write may have reached what the reads cover."""
        memories = dict.fromkeys(read.region.buffer.memory for read in reads)
        changes = [log.changes for memory in memories if (log := self._polling.logs.get(memory))]
        return [changes, *(read.region.get(read.region.buffer.memory.data).tobytes() for read in reads)]

    def _grant(self, used: list[tuple[PolledRead, Region]]) -> bool:
        """Show the core a little more, and never all at once: a loop may end before the last flag is set."""
        self._let_counts_gather(used)
        sources = {versions: read for read, region in used for versions in self._versions_in(region)}
        ready = [(write, versions) for versions in sources for write in versions.ready_for(self._scalar)]
        ready.sort(key=lambda pair: pair[0].index, reverse=self._polling.is_latest_first)
        self._polling.had_choice |= bool(ready) and (len(sources) > 1 or len({region.low for _, region in used}) > 1)
        chosen = [versions for _, versions in ready[: -1 if len(ready) > ONE_BY_ONE else 1]]
        for versions in chosen:
            versions.show_next(self._core)
            if len(used) == 1:
                self._note_catch(*used[0], versions)
        for versions in dict.fromkeys(chosen):
            self._granted += versions.settle(self._scalar)
            self._polling.proven.add(sources[versions].site)
            self._polling.futile_turns = 0
        return bool(ready)

    def _let_counts_gather(self, used: list[tuple[PolledRead, Region]]) -> None:
        """Before it is shown a count, the others run as far as they can, to find all who could have counted.

        So they do to find the latest flag.
        """
        unseen = (versions.next_for(self._scalar) for _, region in used for versions in self._versions_in(region))
        if self._polling.is_latest_first or any(write and write.access.mode == "atomic" for write in unseen):
            self._core.machine.scheduler.suspend_for_now(self._core, lambda: False)

    def _note_catch(self, read: PolledRead, region: Region, versions: Versions) -> None:
        catch = self._catch
        if not catch or catch.stack != read.stack or catch.versions is not versions:
            catch = self._catch = Catch(read.stack, read.site, region, versions)
            self._polling.catches.append(catch)
        catch.advance(self._core)

    def _give_up(self, reads: list[PolledRead]) -> bool:
        """Show the core every write, and order it after none. Gives whether there was any."""
        found = False
        for read in reads:
            for versions in self._versions_in(read.region):
                if versions.next_for(self._scalar):
                    versions.shown[self._core] = len(versions.writes)
                    self._polling.refuted.add(read.site)
                    found = True
        self._forget()
        return found

    def _versions_in(self, region: Region) -> list[Versions]:
        log = self._polling.logs.get(region.buffer.memory)
        return log.within(region) if log else []


def _used_by_scalar_code(turn: list[tuple[Look, PolledRead | None]]) -> list[tuple[PolledRead, Region]]:
    """The bytes of GM that it loaded in one turn, directly or from a copy."""
    used = []
    copies = [read for _, read in turn if read and read.target]
    latest = list({read.target.low: read for read in copies if read.target}.values())
    for look, read in turn:
        if not read:
            found = ((copy, source) for copy in reversed(latest) if (source := copy.source_of(look)))
            used += [pair] if (pair := next(found, None)) else []
        elif read.target:
            latest.append(read)
        else:
            used.append((read, read.region))
    return used


def _overlap(one: Region, other: Region) -> bool:
    return one.buffer.memory is other.buffer.memory and one.overlap(other) is not None
