"""Pipes, the channels that they wait on, and the order that this gives.

A pipe runs an operation at once unless an earlier wait blocks it; then operations queue up behind the wait.
Order is a vector clock: a pipe numbers its operations, and knows for every other pipe which are complete.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ascinterp.machine.clocks import NO_CLOCKS, NOTHING, Clocks, Signal, VectorClock
from ascinterp.machine.dtypes import Array
from ascinterp.machine.region import Region
from ascinterp.machine.stack import RunSite, Stack
from ascinterp.machine.tags import read_tags, write_tags
from ascinterp.machine.tape import stackable
from ascinterp.spec.chips import CORE_PIPES, PIPES

if TYPE_CHECKING:
    from ascinterp.machine.core import Core
    from ascinterp.machine.junction import Junction

__all__ = ["Channel", "Handed", "Pipe", "Signal", "QueuedStep"]

CATCH_UP = 1021  # a prime, so that it falls on each pipe of a regular loop in turn
LONGEST_QUEUE = 20_000
BYTE = np.dtype(np.uint8)
_new = tuple.__new__  # makes a named tuple in half the time that its own constructor takes


class Channel:
    """A counting semaphore. Flags, queues, mutexes and barriers between cores are all made of these."""

    __slots__ = ("event", "id", "junctions", "kind", "last_post", "last_take", "name", "rule", "signals", "waiters")

    def __init__(self, name: str, rule: str = "wait-without-set", kind: str = "", event: str = "", id: int = 0) -> None:
        self.name = name  # completes "waits for ..."
        self.rule = rule  # what to report if a wait here never ends
        self.kind = kind  # "flag" or "counter" if the hardware holds only so many signals, and none at the end
        self.event = event  # of a flag, such as "MTE2_V"
        self.id = id  # of a flag or a counter
        self.signals: deque[Signal] = deque()
        self.waiters: list[Pipe] = []
        self.last_post: Signal | None = None
        self.last_take: Stack | None = None
        self.junctions: tuple[Junction, ...] = ()  # those that signal it for other cores


Handed = Channel | Signal


class QueuedStep(NamedTuple):
    """Something that a pipe will do when it gets there."""

    channel: Channel | None  # it waits for a signal here first
    function: Callable[..., None]
    arguments: tuple[Any, ...]
    stack: Stack
    program_order: int


class Pipe:
    def __init__(self, core: Core, name: str, in_order: bool) -> None:
        self.core = core
        self.name = name
        self.index = PIPES.index(name)
        self.in_order = in_order
        self.count = 0  # operations started
        self.published = 0  # the count at the last signal or barrier: nobody can tell later operations apart
        self.clock = list(NOTHING)  # per pipe of this core, the last operation that is complete
        self.remote_clocks: Clocks = NO_CLOCKS  # the same for other cores
        self.pending: deque[QueuedStep] = deque()  # steps behind a wait, the wait itself first
        # The current operation:
        self.stack: Stack = core.stack  # the call that issued it; inside a vector function, `core.stack` goes deeper
        self.program_order: int = 0  # its place in the core's program order
        self.visit: int = 0  # how many times its call has run
        self.access_path: str = ""  # for a scalar access through the data cache, "tensor" or "pointer"
        self.incoming: Array | None = None  # while `write` announces itself, the bytes
        self.polled: Array | None = None  # after a read announces itself, what it is to see in place of the memory
        self.visits: dict[RunSite, int] = {}
        self._events = events = core.machine.events
        self._needs_channels = bool(events.post or events.take or core.machine.settings.reference)
        self._neighbours = [PIPES.index(other) for other in CORE_PIPES[core.kind]]

    # Issuing, from scalar code.

    def issue(self, operation: Callable[..., None], *arguments: Any) -> None:
        """Run `operation(pipe, *arguments)` in its turn. It must not read state that scalar code may change."""
        core = self.core
        core.issued += 1
        if core.tape:
            core.tape.note_issue(self, operation, arguments)
        if self.pending:
            self._defer(None, self._run, (operation, arguments, core.issued))
            if core.issued % CATCH_UP == 0:
                self._hold_back()
        else:
            self.begin(core.issued)
            operation(self, *arguments)

    def signal(self, channel: Channel) -> None:
        """Signal the channel once this pipe's earlier work is complete."""
        if channel.kind:
            for notify in self._events.set:
                notify(self, channel)
        if self.pending:
            self._defer(None, self._post, (channel,))
        else:
            self.deliver(channel, self.current_signal())

    def wait(self, channel: Channel, spread: bool = True) -> None:
        """Hold this pipe's later work until the channel has a signal. On pipe S, that holds scalar code."""
        if channel.kind:
            for notify in self._events.wait:
                notify(self, channel)
        if self.pending or not channel.signals:
            if not self.pending:
                channel.waiters.append(self)
            self.core.issued += 1
            self._defer(channel, self._take, (channel, spread))
            if self.index == 0:
                self.core.wait_until(lambda: not self.pending)
        else:
            self._take(channel, spread)

    def signal_one(self, name: str) -> Handed:
        """Post to one pipe of this core, which will `receive` the result. That needs no channel unless it must wait."""
        if self.pending or self._needs_channels:
            channel = Channel(name)
            self.signal(channel)
            return channel
        return self.current_signal()

    def receive(self, handed: Handed) -> None:
        """Not for pipe S."""
        if isinstance(handed, Channel):
            self.wait(handed)
        elif self.pending:
            self._defer(None, self.learn, (handed,))
        else:
            self._merge(handed[1], handed[2])

    def barrier(self) -> None:
        """Order this pipe's later work after its earlier work."""
        self.in_turn(self._barrier)

    def in_turn(self, step: Callable[..., None], *arguments: Any) -> None:
        """Run `step(*arguments)` when the pipe gets there, without counting it as an operation."""
        if self.pending:
            self._defer(None, step, arguments)
        else:
            step(*arguments)

    # Touching memory, from inside an operation.

    def touch(self, region: Region, mode: str) -> None:
        for notify in self._events.access:
            notify(self, region, mode)
        self.polled = None

    def access_in_scalar_code(self, region: Region, mode: str, access_path: str) -> None:
        """A load or a store, as an operation of pipe S. See machine/scalar.py."""
        core = self.core
        core.issued += 1
        self.begin(core.issued)
        self.access_path = "" if access_path == "bypass" else access_path
        for notify in self._events.access:
            notify(self, region, mode)
        self.access_path = ""

    def read(self, region: Region) -> tuple[Array, Array | None]:
        """The region's bytes, perhaps as a view, and their tags if any byte is undefined."""
        for notify in self._events.access:
            notify(self, region, "read")
        memory = region.buffer.memory
        if self.polled is not None:
            data, self.polled = self.polled, None
            return data, read_tags(self.core, region)
        if memory.uninit_tags is None or memory.defined.get(region.low, 0) >= region.high:
            return region.get(memory.data), None
        return region.get(memory.data), read_tags(self.core, region)

    def write(self, region: Region, data: Array, tags: Array | None = None, mode: str = "write") -> None:
        """Store `data`, of any element type, with a tag per byte if any is undefined."""
        if data.dtype is not BYTE:
            data = np.ascontiguousarray(data).view(BYTE)
        self.incoming = data
        for notify in self._events.access:
            notify(self, region, mode)
        self.incoming = None
        memory = region.buffer.memory
        region.put(memory.data, data)
        if tags is not None or (memory.uninit_tags is not None and memory.defined.get(region.low, 0) < region.high):
            write_tags(self.core, region, tags)

    @stackable
    def copy(self, target: Region, source: Region) -> None:
        """`write` what `read` gives, with less ado for what most copies are: one piece, all of it defined."""
        origin, memory = source.buffer.memory, target.buffer.memory
        is_defined = origin.uninit_tags is None or origin.defined.get(source.low, 0) >= source.high
        if not is_defined or source.steps or target.steps or self.core.machine.settings.reference:
            self.write(target, *self.read(source))
            return
        observers = self._events.access
        for notify in observers:
            notify(self, source, "read")
        data = origin.data[source.low : source.high]
        if self.polled is not None:
            data, self.polled = self.polled, None
        self.incoming = data
        for notify in observers:
            notify(self, target, "write")
        self.incoming = None
        memory.data[target.low : target.high] = data
        if memory.uninit_tags is not None and memory.defined.get(target.low, 0) < target.high:
            write_tags(self.core, target, None)

    # Order.

    def is_after(self, other: Pipe, number: int) -> bool:
        """Whether operation `number` of `other` is complete before this pipe's current one starts."""
        return self.clock_for(other) >= number

    def clock_for(self, other: Pipe) -> int:
        clock = self.clock if other.core is self.core else self.remote_clocks.get(other.core, NOTHING)
        return clock[other.index]

    def mark(self) -> int:
        """Number this point as if it were an operation, so that `is_after` can tell who has heard of it."""
        self.count += 1
        return self.count

    def current_signal(self) -> Signal:
        clock = self.clock.copy()
        clock[self.index] = self.published = self.count
        return _new(Signal, (self, clock, self.remote_clocks, self.core.stack))

    def signal_of_write(self) -> Signal:
        """What a core learns by seeing the current operation's write. The pipe's earlier copies may end after it."""
        if self.in_order:
            return self.current_signal()
        return Signal(self, tuple(self.clock), self.remote_clocks, self.core.stack)

    def learn(self, signal: Signal) -> None:
        """Order this pipe's later work after all that the signal covers."""
        if signal.pipe.core is self.core:
            self._merge(signal.clock, signal.remote_clocks)
        else:
            remote = signal.clocks()
            self._merge(remote.get(self.core, NOTHING), remote)

    def _merge(self, clock: VectorClock, remote: Clocks) -> None:
        ours = self.clock
        for index in self._neighbours:
            if clock[index] > ours[index]:
                ours[index] = clock[index]
        if remote is not self.remote_clocks:
            self.remote_clocks = self.core.machine.joiner.join(self.remote_clocks, remote)

    def order_after(self, signal: Signal, parts: Sequence[Signal] = ()) -> None:
        """Learn a signal as a wait does. `parts` are those that it was merged from.

        What scalar code has waited for is complete before anything that it issues next. Its own loads and
        stores are not, unless the signal already covered them.
        """
        self.learn(signal)
        if self.index == 0:
            self.spread(signal)
        for notify in self._events.order_after:
            for part in parts or (signal,):
                notify(self, part)

    def assume_ordered(self, signal: Signal) -> None:
        """Go on after a race as if its fix were in place, so that one fault gives one finding."""
        self.order_after(signal)

    def spread(self, signal: Signal) -> None:
        for pipe in self.core.pipes.values():
            if pipe is not self:
                pipe.in_turn(pipe.learn, signal)

    def queued_post(self, channel: Channel) -> QueuedStep | None:
        """The first post to the channel that is stuck behind a wait."""
        posts = (step for step in self.pending if step.function == self._post)
        return next((step for step in posts if channel is step.arguments[0]), None)

    # The steps themselves.

    def begin(self, program_order: int) -> None:
        """Start an operation."""
        self.count += 1
        self.program_order = program_order
        if self.in_order:
            self.clock[self.index] = self.count
        stack = self.core.stack
        if stack is not self.stack:  # one call may issue several operations
            self.stack = stack
            self.visit = self.visits[stack[0]] = self.visits.get(stack[0], 0) + 1
        for notify in self._events.operation:
            notify(self)

    def resume(self) -> None:
        """Run queued steps until one has to wait."""
        core, pending = self.core, self.pending
        interrupted = core.stack
        while pending:
            channel, step, arguments, core.stack, _ = pending[0]
            if channel and not channel.signals:
                channel.waiters.append(self)
                break
            step(*arguments)
            pending.popleft()
        core.stack = interrupted

    def deliver(self, channel: Channel, signal: Signal) -> None:
        for notify in self._events.post:
            notify(self, channel, signal)
        channel.signals.append(signal)
        channel.last_post = signal
        if channel.waiters:
            self.core.machine.wake(channel)

    def _defer(self, channel: Channel | None, step: Callable[..., None], arguments: tuple[Any, ...]) -> None:
        self.pending.append(QueuedStep(channel, step, arguments, self.core.stack, self.core.issued))

    def _hold_back(self) -> None:
        """Keep scalar code from running ahead without bound. The chip's queues are far shorter still."""
        self.core.settle()
        if len(self.pending) > LONGEST_QUEUE:
            self.core.wait_until(lambda: len(self.pending) <= LONGEST_QUEUE)

    def _run(self, operation: Callable[..., None], arguments: tuple[Any, ...], program_order: int) -> None:
        self.begin(program_order)
        operation(self, *arguments)

    def _post(self, channel: Channel) -> None:
        self.deliver(channel, self.current_signal())

    def _take(self, channel: Channel, spread: bool) -> None:
        signal = channel.signals.popleft()
        channel.last_take = self.core.stack
        self.learn(signal)
        if spread and self.index == 0:
            self.spread(signal)
        for notify in self._events.take:
            notify(self, channel, signal)
        if channel.kind == "counter":
            for notify in self._events.count_down:
                notify(self, channel)

    def _barrier(self) -> None:
        self.clock[self.index] = self.published = self.count
        for notify in self._events.barrier:
            notify(self)
