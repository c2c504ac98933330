"""What the machine announces. Checks and the cycle model subscribe by overriding what they need."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, cast

if TYPE_CHECKING:
    from types import FrameType

    from ascinterp import ir
    from ascinterp.findings import Location
    from ascinterp.machine.core import Core
    from ascinterp.machine.dtypes import Array, DType
    from ascinterp.machine.history.access import Conflict, MemoryAccess
    from ascinterp.machine.history.cache import Stale
    from ascinterp.machine.instructions import Instruction
    from ascinterp.machine.machine import Machine
    from ascinterp.machine.memory import SizedView
    from ascinterp.machine.pipe import Channel, Pipe, Signal
    from ascinterp.machine.region import Region
    from ascinterp.machine.stack import Stack
    from ascinterp.machine.threads.history import ThreadConflict
    from ascinterp.machine.work import IssuedWork


class WatchedOperand(NamedTuple):
    """A value on a watched line."""

    name: str
    value: Any  # as an operation receives it, or an array of lanes
    dtype: DType | None = None
    tags: Array | None = None  # for lanes, one tag per byte


class HostWrite(NamedTuple):
    """Host code has filled device memory, or copied to it. An allocation is named by its address."""

    base: int
    start: int
    end: int
    call: str
    location: Location
    source: tuple[int, int] | None  # the allocation and the offset, if it came from device memory


class ThreadWork(NamedTuple):
    """What one call's SIMT threads did."""

    name: str
    threads: int
    moved: Mapping[tuple[str, str], int]  # bytes, by the kind of memory and the mode
    counts: Mapping[str, int]  # of "barriers", "fences", "atomics" and "warp calls"


class Observer:
    """During each event, `core.stack` is the call that caused it. Raise a Fault to stop the run."""

    # Turns of a loop that repeat earlier ones may be done in bulk, with no event but `on_repeated_access`. That
    # happens only if every observer sets this, or subscribes to nothing that such a turn announces.
    can_skip_repeats = False

    def on_start(self, machine: Machine) -> None:
        """Before any core runs."""

    def on_host_write(self, write: HostWrite) -> None:
        """Before a program's launch starts, for each write since its last launch."""

    def on_statement(self, core: Core, statement: ir.Stmt, stack: Stack, frame: FrameType) -> None:
        """With `Settings.is_stepped`: scalar code is about to run a statement, or to test a branch or a loop.

        `frame` holds the variables. In a function of our own headers, `stack` is the user's call.
        """

    def on_statement_done(self, core: Core, statement: ir.Stmt, frame: FrameType) -> None:
        """With `Settings.is_stepped`: an assignment or a call is over. What it issued may still be queued."""

    def on_issue(self, pipe: Pipe, work: IssuedWork) -> IssuedWork:
        """Scalar code gives a pipe an operation. The pipe runs what this returns, which must do that work."""
        return work

    def on_report(self, machine: Machine) -> None:
        """A finding has gone to the ledger, which may have folded or hidden it."""

    def on_operation(self, pipe: Pipe) -> None:
        """A pipe starts its next operation, number `pipe.count`."""

    def on_instructions(self, pipe: Pipe, names: Sequence[str], dtype: DType, repeats: int) -> None:
        """The current operation is a loop: `repeats` times these instructions, such as ("Load", "Add", "Store").

        An access of less than a register gives its bytes, as in "Store 128".
        """

    def on_vector_function(self, pipe: Pipe, name: str, instructions: Sequence[Instruction]) -> None:
        """Pipe V has run a vector function. A repeated call passes the same sequence object."""

    def on_threads(self, pipe: Pipe, work: ThreadWork) -> None:
        """Pipe V has run a block of SIMT threads."""

    def on_thread_conflict(self, conflict: ThreadConflict) -> None:
        """Nothing orders two threads' accesses to the same bytes."""

    def on_reach(self, pipe: Pipe, region: Region, mode: str) -> None:
        """The current operation names a region, which may lie outside its memory. The history has not seen it yet."""

    def on_access(self, pipe: Pipe, region: Region, mode: str) -> None:
        """The current operation is about to "read", "write" or "atomic"-ally update a region."""

    def on_repeated_access(self, pipe: Pipe, region: Region, mode: str) -> None:
        """Many loads or stores of a scalar loop, or the copies to or from GM of many turns, have made this region."""

    def would_object(self, pipe: Pipe, region: Region, mode: str) -> bool:
        """A question, not an event: whether `on_access` may report one of the accesses that would make this region."""
        return False

    def on_conflicts(self, access: MemoryAccess, conflicts: list[Conflict]) -> None:
        """Nothing orders these earlier accesses before the current one."""

    def on_late_conflict(self, access: MemoryAccess, conflict: Conflict) -> None:
        """The launch is over, and a read that might have been polling was not."""

    def on_stale_load(self, load: MemoryAccess, stale: Stale) -> None:
        """A scalar load may be served from a line that was fetched before a write to its bytes."""

    def on_shared_line(self, write: MemoryAccess, other: MemoryAccess, fetched_at: Stack | None) -> None:
        """Two writes share a cache line, and writing it back may undo one. If they are in order, the line is old."""

    def would_race(self, pipe: Pipe, region: Region) -> bool:
        """A question, not an event: whether reading these on-chip bytes now would be a race."""
        return False

    def on_view(self, core: Core, view: SizedView) -> None:
        """Scalar code has given a tensor a range of its buffer that none had before."""

    def on_undefined(self, core: Core, tag: int, use: str) -> None:
        """Data that nothing wrote reached "GM", "an address" or "a branch"."""

    def on_watch(self, core: Core, operands: Sequence[WatchedOperand]) -> None:
        """Scalar code has passed a watched line. What it issued may still be queued."""

    def on_set(self, pipe: Pipe, channel: Channel) -> None:
        """Scalar code issues a post to a flag."""

    def on_wait(self, pipe: Pipe, channel: Channel) -> None:
        """Scalar code issues a wait for a flag or a counter."""

    def on_arrive(self, pipe: Pipe, signal: Signal) -> None:
        """A pipe has finished its earlier work and reaches a cross-core flag or barrier."""

    def on_meet(self, signal: Signal, arrivals: Sequence[Signal]) -> None:
        """Every sender has reached a cross-core flag or barrier. `signal` is about to be posted for them all."""

    def on_count_up(self, channel: Channel, signal: Signal, arrivals: Sequence[Signal]) -> None:
        """Every sender has set a cross-core counter. `signal` covers all their `arrivals`."""

    def on_count_down(self, pipe: Pipe, channel: Channel) -> None:
        """A pipe has taken a signal from a cross-core counter."""

    def on_post(self, pipe: Pipe, channel: Channel, signal: Signal) -> None:
        """A pipe has finished its earlier work and signals a channel."""

    def on_take(self, pipe: Pipe, channel: Channel, signal: Signal) -> None:
        """A pipe's wait is over."""

    def on_order_after(self, pipe: Pipe, signal: Signal) -> None:
        """The current operation waits for a signal that no line asks for, as under the compiler's auto-sync."""

    def on_barrier(self, pipe: Pipe) -> None:
        """A pipe waits for its own earlier work."""

    def on_core_end(self, core: Core) -> None:
        """A core has returned and its pipes are empty."""

    def on_stall(self, machine: Machine) -> None:
        """No core can go on, and some have work left."""

    def on_end(self, machine: Machine) -> None:
        """Every core has ended."""

    def on_finish(self, machine: Machine) -> None:
        """The launch is over, however it ended."""


_NEVER_IN_REPEATS = frozenset(
    f"on_{name}"
    for names in (
        "start host_write core_end stall end finish",
        "report conflicts late_conflict stale_load shared_line thread_conflict undefined",
        "watch arrive meet count_up count_down",
    )
    for name in names.split()
)


@lru_cache(maxsize=64)
def _overridden(kind: Hashable) -> tuple[str, ...]:
    events = (name for name in vars(Observer) if name.startswith(("on_", "would_")))
    return tuple(name for name in events if getattr(kind, name) is not getattr(Observer, name))


class Events:
    """For each event, the methods that subscribe to it. An event that nobody wants costs an empty loop."""

    def __init__(self, observers: Sequence[Observer], record: Callable[[Pipe, Region, str], None]) -> None:
        methods: defaultdict[str, list[Callable[..., Any]]] = defaultdict(list)
        self.needs_every_turn = False
        for observer in observers:
            for name in _overridden(cast(Hashable, type(observer))):
                self.needs_every_turn |= not observer.can_skip_repeats and name not in _NEVER_IN_REPEATS
                methods[name].append(getattr(observer, name))
        subscribers = methods.__getitem__

        self.start = subscribers("on_start")
        self.statement = subscribers("on_statement")
        self.statement_done = subscribers("on_statement_done")
        self.issue = subscribers("on_issue")
        self.report = subscribers("on_report")
        self.operation = subscribers("on_operation")
        self.instructions = subscribers("on_instructions")
        self.vector_function = subscribers("on_vector_function")
        self.threads = subscribers("on_threads")
        self.thread_conflict = subscribers("on_thread_conflict")
        self.reach = subscribers("on_reach")
        self.access = [*self.reach, record, *subscribers("on_access")]
        self.repeated_access = subscribers("on_repeated_access")
        self.would_object = subscribers("would_object")
        self.conflicts = subscribers("on_conflicts")
        self.late_conflict = subscribers("on_late_conflict")
        self.stale_load = subscribers("on_stale_load")
        self.shared_line = subscribers("on_shared_line")
        self.would_race = subscribers("would_race")
        self.view = subscribers("on_view")
        self.undefined = subscribers("on_undefined")
        self.watch = subscribers("on_watch")
        self.set = subscribers("on_set")
        self.wait = subscribers("on_wait")
        self.arrive = subscribers("on_arrive")
        self.meet = subscribers("on_meet")
        self.count_up = subscribers("on_count_up")
        self.count_down = subscribers("on_count_down")
        self.post = subscribers("on_post")
        self.take = subscribers("on_take")
        self.order_after = subscribers("on_order_after")
        self.barrier = subscribers("on_barrier")
        self.core_end = subscribers("on_core_end")
        self.stall = subscribers("on_stall")
        self.end = subscribers("on_end")
        self.finish = subscribers("on_finish")
