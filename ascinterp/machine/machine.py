"""One launch's chip: its cores, global memory and findings."""

from __future__ import annotations

import os
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from ascinterp.findings import Finding, Location, exit_status
from ascinterp.findings.ledger import Ledger
from ascinterp.garbage import rare_collections
from ascinterp.machine.accesses import AccessHistory
from ascinterp.machine.clocks import Joiner
from ascinterp.machine.core import Core, Fault
from ascinterp.machine.dtypes import Array
from ascinterp.machine.events import Events, Observer
from ascinterp.machine.memory import Memory
from ascinterp.machine.pipe import Channel, Pipe
from ascinterp.machine.scheduler import Scheduler
from ascinterp.machine.stack import Stack
from ascinterp.machine.undefined import Origins
from ascinterp.spec.chips import Chip

if TYPE_CHECKING:
    from ascinterp.frontend import Source

T = TypeVar("T")

GM_BASE = 0x1200_0000_0000  # far above every on-chip offset, so a bare number says which it is
GM_SPACING = 1 << 36
FIRST_LOOK, NEVER = 4, 1 << 29  # turns of a loop


@dataclass(frozen=True)
class Settings:
    """How to run a launch."""

    auto_sync: bool = True
    max_steps: int = 20_000_000  # loop iterations per core
    reference: bool = False  # take no short cut: run each turn, instruction and thread by itself
    print: Callable[[str], object] = lambda text: sys.stdout.write(text)  # noqa: E731 - stdout may be replaced later
    tiling_key: int | None = None
    watch: frozenset[tuple[str, int]] = frozenset()  # lines whose operands to print, as (end of a path, line)
    counts_lines: bool = False  # fill `Machine.passes`
    is_stepped: bool = False  # announce each statement; only with `reference`
    keep_going: bool = False  # run past a fault where the model can
    is_known: Callable[[Finding], bool] | None = None  # such a finding is run past too, and is no fault of the launch
    threads: tuple[int, int, int] | None = None  # of each block, if the kernel itself runs as SIMT threads
    grid: tuple[int, int, int] | None = None  # how such a launch arranges its blocks; else in one row
    dynamic_ub: int | None = None  # bytes after the static arrays, where the launch states them

    def watches(self, location: Location) -> bool:
        return any(is_at(location, file, line) for file, line in self.watch)


def is_at(location: Location, file: str, line: int) -> bool:
    if location.line != line:
        return False
    path = os.path.abspath(location.file)
    return path == os.path.abspath(file) or path.endswith(os.sep + os.path.normpath(file))


class Grid(NamedTuple):
    """How many blocks a launch has, and how many cores of each kind make one."""

    blocks: int
    cubes: int = 0
    vectors: int = 1
    blocks_at_once: int = 1  # of a pure SIMT kernel, one core may run the threads of several

    def blocks_from(self, first: int) -> int:
        """How many the core of this block runs."""
        return min(self.blocks_at_once, self.blocks - first)


class Machine:
    def __init__(self, chip: Chip, grid: Grid, settings: Settings, observers: Sequence[Observer]) -> None:
        self.chip = chip
        self.grid = grid
        self.settings = settings
        self.observers = observers
        self.history = AccessHistory(self)
        self.events = Events(observers, self.history.record)
        self.origins = Origins()
        self.scheduler = Scheduler()
        self.cores: list[Core] = []
        self.allocations: list[Memory] = []
        self.completed = False  # every core ran to its end
        self.first_meeting: Location | None = None  # where cores first waited for those of every block
        self.joiner = Joiner()
        self.waking = False  # queued operations are running
        self.ledger = Ledger()
        self.relocate: Callable[[Finding], Finding] = lambda finding: finding  # to where the user can act on it
        self.kept: dict[object, Any] = {}  # work that the kernel's next launch may reuse, if this one finds nothing
        self.source: Source | None = None  # of the kernel, if there is one
        self.passes: Counter[object] = Counter()  # how often each function was entered, and each line's statement ran
        self.takes_short_cuts = not (settings.reference or settings.watch or self.events.needs_every_turn)
        first_look = FIRST_LOOK if self.takes_short_cuts else NEVER
        self.first_looks: dict[object, int] = defaultdict(lambda: first_look)  # the turn from which a loop is watched
        self.turns_in_bulk = self.accesses_through_windows = 0  # how much the short cuts have done
        self._states: dict[Callable[..., Any], Any] = {}
        self._woken: deque[Pipe] = deque()
        self.went_past: set[tuple[str, Location]] = set()  # the faults that would have stopped the run, by rule
        self._stopped_by: tuple[str, tuple[str, int]] | None = None

    @property
    def findings(self) -> list[Finding]:
        """Without the known ones."""
        if not self.settings.is_known:
            return self.ledger.findings
        known = self.known_findings
        return [finding for finding in self.ledger.findings if finding not in known]

    @property
    def known_findings(self) -> list[Finding]:
        """Whatever ended the launch early is not among them, so that such a launch never passes."""
        is_known, findings = self.settings.is_known, self.ledger.findings
        if not is_known:
            return []
        last = self._stopped_by
        others = [each for each in findings if not last or (each.rule, each.location[:2]) != last]
        known = [*filter(is_known, others)]
        return known if self.completed or exit_status(each for each in findings if each not in known) else []

    @property
    def is_clean(self) -> bool:
        """It ran to its end and reported nothing, not even a symptom."""
        return self.completed and self.ledger.is_empty

    def report(self, finding: Finding, symptom: Hashable = None) -> None:
        """The finding is hidden if `symptom` is ever explained, or a wait that is blocked now, as (pipe, serial).

        What scalar code does past a wait that never ends is no second fault.
        """
        if core := self.scheduler.current:
            core.tape = None
        pipes = core.pipes.values() if core else ()
        waits = [(pipe, pipe.pending[0].program_order) for pipe in pipes if pipe.pending]
        self.ledger.add(self.relocate(finding), unless=[symptom, *waits])
        for notify in self.events.report:
            notify(self)

    def go_past(self, fault: Fault) -> None:
        """For a fault after which the model could go on. Raises it, unless the run is to do so."""
        finding, is_known = fault.finding, self.settings.is_known
        if not (self.settings.keep_going or (is_known and is_known(self.relocate(finding)))):
            raise fault
        self.went_past.add((finding.rule, finding.location))
        self.report(finding)

    def state(self, make: Callable[[Machine], T]) -> T:
        """This launch's one `make(machine)`."""
        state: T | None = self._states.get(make)
        if state is None:
            state = self._states[make] = make(self)
        return state

    def allocate(self, name: str, data: Array, unwritten: bool = False, base: int | None = None) -> Memory:
        """Make the bytes of `data` a GM allocation."""
        if base is None:
            base = GM_BASE + len(self.allocations) * GM_SPACING
        self.allocations.append(Memory("GM", data, name, base, unwritten, owner=None))
        return self.allocations[-1]

    def allocation_at(self, address: int) -> Memory | None:
        """The allocation that holds `address`, or ends there."""
        around = [memory for memory in self.allocations if 0 <= address - memory.base <= memory.data.size]
        return max(around, key=lambda memory: memory.base, default=None)

    def wake(self, channel: Channel) -> None:
        """Resume the pipes that wait on a channel: by a work list, since each may wake others."""
        self._woken.extend(channel.waiters)
        channel.waiters.clear()
        if not self.waking:
            self.waking = True
            while self._woken:
                self._woken.popleft().resume()
            self.waking = False

    def run(self, program: Callable[[Core], None], stack: Stack) -> None:
        """Run `program` on every core of the grid. `stack` is the kernel's own line."""
        for block in range(0, self.grid.blocks, self.grid.blocks_at_once):
            group: list[Core] = []
            for kind, count in (("cube", self.grid.cubes), ("vector", self.grid.vectors)):
                group.extend(Core(self, kind, block, index, group, stack) for index in range(count))
            self.cores.extend(group)

        def run_core(core: Core) -> None:
            try:
                program(core)
            except Fault:
                core.close_windows()
                raise
            core.close_windows()
            core.returned = True
            while not core.is_idle():
                core.wait_until(core.is_idle)
            core.ended = True
            for finish in core.at_end:
                finish()
            for notify in self.events.core_end:
                notify(core)
            if all(sibling.ended for sibling in core.group):  # until then, one may write to another's memories
                for sibling in core.group:
                    self.history.forget(sibling)
                    sibling.release()

        try:
            with np.errstate(all="ignore"), rare_collections():
                for notify in self.events.start:
                    notify(self)
                self.completed = self.scheduler.run(self.cores, run_core)
                for notify in self.events.end if self.completed else self.events.stall:
                    notify(self)
        except Fault as fault:
            self.report(fault.finding)
            self._stopped_by = fault.finding.rule, self.relocate(fault.finding).location[:2]
        self.history.finish()
        for notify in self.events.finish:
            notify(self)
