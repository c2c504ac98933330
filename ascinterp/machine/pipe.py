"""Pipes, the channels that they wait on, and the order that this gives.

A pipe runs an operation at once unless an earlier wait blocks it; then operations queue up behind the wait.
Order is a vector clock: a pipe numbers its operations, and knows for every other pipe which are complete.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ascinterp.chips import PIPES
from ascinterp.machine.dtypes import Array
from ascinterp.machine.region import Region
from ascinterp.machine.stack import Stack
from ascinterp.machine.tags import read_tags, write_tags

if TYPE_CHECKING:
    from ascinterp.machine.core import Core

Clock = tuple[int, ...]
NOTHING: Clock = (0,) * len(PIPES)


class Signal(NamedTuple):
    """What a pipe knew to be complete when it posted."""

    pipe: Pipe
    known: Clock
    remote: Mapping[Core, Clock]
    at: Stack


class Channel:
    """A counting semaphore. Flags, queues, mutexes and barriers between cores are all made of these."""

    __slots__ = ("last_post", "name", "rule", "signals", "waiters")

    def __init__(self, name: str, rule: str = "wait-without-set") -> None:
        self.name = name  # completes "waits for ..."
        self.rule = rule  # what to report if a wait here never ends
        self.signals: deque[Signal] = deque()
        self.waiters: list[Pipe] = []
        self.last_post: Signal | None = None


class Pipe:
    def __init__(self, core: Core, name: str, in_order: bool) -> None:
        self.core = core
        self.name = name
        self.index = PIPES.index(name)
        self.in_order = in_order
        self.count = 0  # operations started
        self.known = list(NOTHING)  # per pipe of this core, the last operation that is complete
        self.remote: Mapping[Core, Clock] = {}  # the same for other cores; replaced, never changed
        # Steps behind a wait, the wait itself first: (channel to wait on or None, function, arguments, stack).
        self.pending: deque[tuple[Channel | None, Callable[..., None], tuple[Any, ...], Stack]] = deque()
        self._events = core.machine.events

    # Issuing, from scalar code.

    def issue(self, operation: Callable[..., None], *arguments: Any) -> None:
        """Run `operation(pipe, *arguments)` in its turn. It must not read state that scalar code may change."""
        if self.pending:
            self._defer(None, self._run, (operation, arguments))
        else:
            self._run(operation, arguments)

    def post(self, *channels: Channel) -> None:
        """Signal each channel once this pipe's earlier work is complete."""
        if self.pending:
            self._defer(None, self._post, (channels,))
        else:
            self._post(channels)

    def take(self, channel: Channel) -> None:
        """Hold this pipe's later work until the channel has a signal. On pipe S, that holds scalar code."""
        if self.pending or not channel.signals:
            if not self.pending:
                channel.waiters.append(self)
            self._defer(channel, self._take, (channel,))
            if self.index == 0:
                self.core.wait_until(lambda: not self.pending)
        else:
            self._take(channel)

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

    def read(self, region: Region) -> tuple[Array, Array | None]:
        """The region's bytes, perhaps as a view, and their tags if any byte is undefined."""
        for notify in self._events.access:
            notify(self, region, "read")
        return region.get(region.buffer.memory.data), read_tags(self.core, region)

    def write(self, region: Region, data: Array, tags: Array | None = None, mode: str = "write") -> None:
        """Store `data`, of any element type, with a tag per byte if any is undefined."""
        for notify in self._events.access:
            notify(self, region, mode)
        if data.dtype != np.uint8:
            data = np.ascontiguousarray(data).view(np.uint8)
        region.put(region.buffer.memory.data, data)
        write_tags(self.core, region, tags)

    # Order.

    def is_after(self, other: Pipe, number: int) -> bool:
        """Whether operation `number` of `other` is complete before this pipe's current one starts."""
        known = self.known if other.core is self.core else self.remote.get(other.core, NOTHING)
        return known[other.index] >= number

    def signal(self) -> Signal:
        known = self.known.copy()
        known[self.index] = self.count
        return Signal(self, tuple(known), self.remote, self.core.at)

    def learn(self, signal: Signal) -> None:
        """Order this pipe's later work after all that the signal covers."""
        sender, known, remote, _ = signal
        if sender.core is not self.core:
            remote = {**remote, sender.core: known}
            known = remote.pop(self.core, NOTHING)
        self.known = list(map(max, self.known, known))
        if remote and remote is not self.remote:
            merged = dict(self.remote)
            for core, clock in remote.items():
                old = merged.setdefault(core, clock)
                if old is not clock:
                    merged[core] = tuple(map(max, old, clock))
            self.remote = remote if merged == remote else merged

    # The steps themselves.

    def resume(self) -> None:
        """Run queued steps until one has to wait."""
        core, pending = self.core, self.pending
        interrupted = core.at
        while pending:
            channel, step, arguments, core.at = pending[0]
            if channel and not channel.signals:
                channel.waiters.append(self)
                break
            step(*arguments)
            pending.popleft()
        core.at = interrupted

    def _defer(self, channel: Channel | None, step: Callable[..., None], arguments: tuple[Any, ...]) -> None:
        self.pending.append((channel, step, arguments, self.core.at))

    def _run(self, operation: Callable[..., None], arguments: tuple[Any, ...]) -> None:
        self.count += 1
        if self.in_order:
            self.known[self.index] = self.count
        for notify in self._events.operation:
            notify(self)
        operation(self, *arguments)

    def _post(self, channels: tuple[Channel, ...]) -> None:
        signal = self.signal()
        for channel in channels:
            for notify in self._events.post:
                notify(self, channel, signal)
            channel.signals.append(signal)
            channel.last_post = signal
            if channel.waiters:
                self.core.machine.wake(channel)

    def _take(self, channel: Channel) -> None:
        signal = channel.signals.popleft()
        self.learn(signal)
        for notify in self._events.take:
            notify(self, channel, signal)
        if self.index == 0:
            # What scalar code has waited for is complete before anything that it issues next.
            # Its own loads and stores are not, unless the signal already covered them.
            for pipe in self.core.pipes.values():
                if pipe is not self:
                    pipe.in_turn(pipe.learn, signal)

    def _barrier(self) -> None:
        self.known[self.index] = self.count
        for notify in self._events.barrier:
            notify(self)
