"""Vector clocks: which operations are known to be complete.

A pipe numbers its operations. A clock holds one such number for each pipe of a core.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from operator import ge
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from ascinterp.machine.stack import Stack
from ascinterp.spec.chips import PIPES

if TYPE_CHECKING:
    from ascinterp.machine.core import Core
    from ascinterp.machine.pipe import Pipe

VectorClock = Sequence[int]  # never changed, but for the one that a pipe calls its own
Clocks: TypeAlias = "Mapping[Core, VectorClock]"  # never changed, so that pipes and signals can share one

NOTHING: VectorClock = (0,) * len(PIPES)
NO_CLOCKS: Clocks = {}


class Signal(NamedTuple):
    """What a pipe knew to be complete when it posted."""

    pipe: Pipe
    clock: VectorClock  # on the pipe's own core
    remote_clocks: Clocks
    stack: Stack

    def covers(self, pipe: Pipe, number: int) -> bool:
        clock = self.clock if pipe.core is self.pipe.core else self.remote_clocks.get(pipe.core, NOTHING)
        return clock[pipe.index] >= number

    def clocks(self) -> Clocks:
        """All that it covers, its own core included."""
        core = self.pipe.core
        return (
            self.remote_clocks
            if self.remote_clocks.get(core) is self.clock
            else {**self.remote_clocks, core: self.clock}
        )


def join(ours: Clocks, theirs: Clocks) -> Clocks:
    """All that either knows. Gives back `theirs` if that is enough: after a barrier every core shares one."""
    if ours is theirs or not theirs:
        return ours
    ahead = {}
    for core, clock in ours.items():
        other = theirs.get(core, NOTHING)
        if other is not clock and not all(map(ge, other, clock)):
            ahead[core] = tuple(map(max, other, clock))
    return {**theirs, **ahead} if ahead else theirs


def merged(signals: Sequence[Signal], pipe: Pipe, stack: Stack) -> Signal:
    """One signal that covers them all, as if from this pipe of one of their cores."""
    heard = NO_CLOCKS
    for remote in {id(signal.remote_clocks): signal.remote_clocks for signal in signals}.values():
        heard = join(heard, remote)
    clocks = dict(heard)
    for signal in signals:
        core = signal.pipe.core
        clocks[core] = tuple(map(max, clocks.get(core, NOTHING), signal.clock))
    return Signal(pipe, clocks[pipe.core], clocks, stack)


class Joiner:
    """`join`, remembering its last answer: each pipe of each core asks the same after a barrier."""

    def __init__(self) -> None:
        self._last = NO_CLOCKS, NO_CLOCKS, NO_CLOCKS

    def join(self, ours: Clocks, theirs: Clocks) -> Clocks:
        if self._last[0] is not ours or self._last[1] is not theirs:
            self._last = ours, theirs, join(ours, theirs)
        return self._last[2]
