"""Where signals from several cores meet: cross-core flags and barriers."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ascinterp.machine.clocks import Signal, merged
from ascinterp.machine.pipe import Channel, Pipe
from ascinterp.machine.stack import Stack

if TYPE_CHECKING:
    from ascinterp.machine.core import Core


class Junction:
    """Each time that every sender has arrived once more, each channel gets one signal that covers them all."""

    def __init__(self, senders: Sequence[Core], channels: Sequence[Channel]) -> None:
        self.channels = channels
        self.arrivals: dict[Core, deque[Signal]] = {core: deque() for core in senders}
        self.last_set: dict[Core, Stack] = {}  # as issued: it may still be queued behind a wait
        self._absent = len(self.arrivals)
        for channel in channels:
            channel.junctions += (self,)

    def arrive(self, pipe: Pipe) -> None:
        """The pipe's core arrives once the pipe's earlier work is complete."""
        self.last_set[pipe.core] = pipe.core.stack
        pipe.in_turn(self._arrive, pipe)

    def absent(self) -> list[Core]:
        """The senders that the next signal waits for."""
        return [core for core, signals in self.arrivals.items() if not signals]

    def _arrive(self, pipe: Pipe) -> None:
        pipe.mark()
        waiting = self.arrivals[pipe.core]
        self._absent -= not waiting
        waiting.append(pipe.current_signal())
        events = pipe.core.machine.events
        for notify in events.arrive:
            notify(pipe, waiting[-1])
        if self._absent:
            return
        arrivals = [signals.popleft() for signals in self.arrivals.values()]
        self._absent = len(self.absent())
        signal = merged(arrivals, pipe, pipe.core.stack)
        for notify in events.meet:
            notify(signal, arrivals)
        for channel in self.channels:
            if channel.kind == "counter":
                for notify in events.count_up:
                    notify(channel, signal, arrivals)
            pipe.deliver(channel, signal)
