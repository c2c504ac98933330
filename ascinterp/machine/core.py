"""One vector or cube core: its pipes, its memories and where its scalar code is."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable, Hashable, Sequence, Set
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ascinterp.findings import Finding, Related, Severity
from ascinterp.machine.events import WatchedOperand
from ascinterp.machine.memory import Memory
from ascinterp.machine.pipe import Channel, Pipe
from ascinterp.machine.stack import Stack, causes, describe_calls, users_call
from ascinterp.machine.window_records import record_windows
from ascinterp.machine.windows import ScalarWindow, WindowLog
from ascinterp.machine.work import AnnouncingPipe
from ascinterp.spec.chips import CORE_PIPES

if TYPE_CHECKING:
    from ascinterp import ir
    from ascinterp.machine.machine import Machine
    from ascinterp.machine.poller import Poller
    from ascinterp.machine.tape import Tape

T = TypeVar("T")
Snapshot = Callable[["Core", Set[object]], Hashable]  # the present values of some variables and fields

SLICE = 20_000  # loop iterations that a core runs before the others get a turn


class Fault(Exception):
    """Stops the run with a finding."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(str(finding))
        self.finding = finding


class States(dict[Callable[..., Any], Any]):
    """Made on first use. A lookup is as quick as in any dict, which matters at several for each call."""

    def __init__(self, core: Core) -> None:
        self.core = core

    def __missing__(self, make: Callable[[Core], Any]) -> Any:
        return self.setdefault(make, make(self.core))

    if TYPE_CHECKING:

        def __getitem__(self, make: Callable[[Core], T]) -> T: ...


class Core:
    def __init__(
        self, machine: Machine, kind: str, block: int, sub_block: int, group: list[Core], stack: Stack
    ) -> None:
        self.machine = machine
        self.chip = machine.chip
        self.kind = kind  # "vector" or "cube"
        self.block: int = block  # the launch block; in a mixed kernel several cores share one
        self.sub_block: int = sub_block
        self.group = group  # the cores of this block, the cube core first
        self.stack = stack  # the call being issued, or the queued one being run
        self.fuel = SLICE
        self.steps = 0
        self.passes = machine.passes
        self._next_pause = SLICE
        self.returned = False
        self.ended = False  # it has returned, and its pipes are empty
        self.issued = 0  # numbers operations and blocked waits in program order
        self.auto_sync = machine.settings.auto_sync and kind == "vector"
        in_order = self.chip.in_order_pipes | ({"V"} if self.auto_sync else set())
        make_pipe = AnnouncingPipe if machine.events.issue else Pipe
        self.pipes = {name: make_pipe(self, name, name in in_order) for name in CORE_PIPES[kind]}
        self.memories: dict[str, Memory] = {}
        self.vf: Any = None  # records the vector function that scalar code is in
        self.thread = ""  # while SIMT threads run, the one that a finding would be about, such as "thread 5"
        self.reruns: dict[Hashable, Any] = {}  # runs of vector functions that are ready to go again
        # The elements that tensors last gave by reference.
        self.recent_references: deque[tuple[Memory, int]] = deque(maxlen=8)
        self.poller: Poller | None = None  # while scalar code is in a loop that may wait for a flag in GM
        self.tape: Tape | None = None  # while a loop is watched for turns that repeat
        self.windows: dict[Hashable, ScalarWindow] = {}  # while scalar code does nothing but load and store
        self.first_looks = machine.first_looks
        self.at_end: list[Callable[[], None]] = []  # called when the core has ended
        self.states = States(self)
        # This core's one `make(core)`. Each family of operations keeps its registers and modes so.
        self.state = self.states.__getitem__

    def __str__(self) -> str:
        if (blocks := self.machine.grid.blocks_from(self.block)) > 1 and not self.thread:
            return f"one of blocks {self.block} to {self.block + blocks - 1}"
        if len(self.group) == 1:
            return f"block {self.block}"
        return f"block {self.block} " + ("AIC" if self.kind == "cube" else f"AIV{self.sub_block}")

    def memory(self, kind: str) -> Memory:
        if kind not in self.memories:
            size = self.chip.physical_ub if kind == "UB" else self.chip.memories[kind]
            self.memories[kind] = Memory(kind, np.zeros(size, np.uint8), kind, 0, unwritten=True, owner=self)
        return self.memories[kind]

    def release(self) -> None:
        """Free what an ended core holds, so that a launch of many blocks stays small."""
        for memory in self.memories.values():
            memory.discard()
        self.memories.clear()
        self.reruns.clear()
        self.recent_references.clear()
        self.at_end.clear()
        self.poller = None
        self.states.clear()

    def close_windows(self) -> None:
        if self.windows:
            record_windows(self)
            self.state(WindowLog).close(self)

    # Waiting.

    def wait_until(self, ready: Callable[[], bool]) -> None:
        """Suspend scalar code. This alone orders nothing."""
        self.machine.scheduler.suspend(self, ready)

    def refuel(self, snapshot: Snapshot) -> None:
        """Called by loops when `fuel` runs out."""
        self.close_windows()
        limit = self.machine.settings.max_steps
        self.steps += SLICE - self.fuel
        self.fuel = SLICE
        if self.steps > limit:
            message = f"a core ran more than {limit:,} loop iterations"
            raise self.fault("limit", message, help="if the kernel really needs more, raise --max-steps")
        if self.steps >= self._next_pause:
            self._next_pause = self.steps + SLICE
            self.pause()
        if self.poller:
            self.poller.start_turn(snapshot)

    def end_slice(self) -> None:
        """Have the next loop iteration call `refuel`."""
        self.steps -= self.fuel
        self.fuel = 0

    def pause(self) -> None:
        """Give the other cores a turn."""
        if not self.machine.waking:  # a queued operation runs on whichever core's stack woke its pipe
            self.wait_until(lambda: True)

    def is_idle(self) -> bool:
        for pipe in self.pipes.values():  # noqa: SIM110 - quicker than a generator
            if pipe.pending:
                return False
        return True

    def settle(self) -> None:
        """Let the pipes get as far as they can without this core's scalar code."""
        if not self.is_idle() and not self.machine.waking:
            self.machine.scheduler.suspend_for_now(self, self.is_idle)

    def order(self, first: Pipe, second: Pipe) -> None:
        """Order `second`'s later work after `first`'s earlier work, as a flag set and waited for at once does."""
        channel = Channel(f"pipe {first.name}")
        first.signal(channel)
        second.wait(channel)

    def barrier_all(self) -> None:
        scalar = self.pipes["S"]
        for pipe in self.pipes.values():
            channel = Channel(f"pipe {pipe.name}")
            pipe.signal(channel)
            scalar.wait(channel, spread=False)
        scalar.spread(scalar.current_signal())

    # Reporting.

    def finding(
        self,
        rule: str,
        message: str,
        *,
        severity: Severity = "error",
        stack: Stack | None = None,
        label: str = "",
        related: Sequence[Related] = (),
        help: str = "",
        detail: str = "",
        exemption: str = "",
        buffers: Sequence[str] = (),
    ) -> Finding:
        stack = stack or self.stack
        if rule in ("unsupported", "limit"):
            severity = "note"
        return Finding(
            rule,
            severity,
            message,
            stack[0].location,
            label=label,
            context=self.context(stack),
            related=tuple(related),
            help=help,
            detail=detail,
            exemption=exemption,
            buffers=tuple(buffers),
            stack=tuple(site.location for site in causes(stack)),
        )

    def context(self, stack: Stack) -> str:
        return ", ".join(filter(None, (str(self), self.thread, describe_calls(stack))))

    def related(self, stack: Stack, message: str) -> Related:
        where = ", ".join(filter(None, (str(self), describe_calls(stack))))  # not of the thread that runs now
        return Related(users_call(stack)[0].location, message, where)

    def fault(self, rule: str, message: str, **details: Any) -> Fault:
        """A finding that ends the run, to be raised. `details` are as for `finding`."""
        return Fault(self.finding(rule, message, **details))

    def stumble(self, rule: str, message: str, **details: Any) -> None:
        """A fault that ends the run, unless that is to keep going. The caller then does what was most likely meant."""
        self.machine.go_past(self.fault(rule, message, **details))

    def report(self, rule: str, message: str, **details: Any) -> None:
        """A finding after which the run goes on."""
        self.machine.report(self.finding(rule, message, **details))

    def use_undefined(self, tag: int, use: str) -> None:
        self.tape = None
        for notify in self.machine.events.undefined:
            notify(self, tag, use)

    def start_statement(self, statement: ir.Stmt, stack: Stack) -> None:
        for notify in self.machine.events.statement:
            notify(self, statement, stack, sys._getframe(1))

    def end_statement(self, statement: ir.Stmt) -> None:
        for notify in self.machine.events.statement_done:
            notify(self, statement, sys._getframe(1))

    def watch(self, operands: Sequence[WatchedOperand]) -> None:
        for notify in self.machine.events.watch:
            notify(self, operands)
