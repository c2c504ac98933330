"""Whether a period leaves a core as it found it, but for the numbers of operations; and moving those numbers on."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from ascinterp import ir
from ascinterp.interpreter.context import LatestCall
from ascinterp.interpreter.objects import statics
from ascinterp.interpreter.repeats.varying import NoRepeat, identity
from ascinterp.machine.clocks import Signal
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DType
from ascinterp.machine.history.access import LogEntry
from ascinterp.machine.history.cache import DataCache
from ascinterp.machine.machine import Machine
from ascinterp.machine.memory import Address, Buffer, Memory, SizedView
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.stack import RunSite
from ascinterp.machine.windows import WindowLog

_LEFT_OUT = (
    statics,  # they are among the variables
    LatestCall,  # it only keeps work
    *(DataCache, WindowLog),  # only a scalar access changes them, and a tape refuses that
)
_AS_THEY_ARE = frozenset({int, bool, str, bytes, type(None), Core, Pipe, Memory, Machine, DType, RunSite})


class UnsteadyClocks(NoRepeat):
    """The clocks still show how the loop began. A later period may do."""


class Headway(NamedTuple):
    """How far a core has got; or, as a difference, how far a period takes it."""

    operations: dict[Pipe, int]
    visits: dict[tuple[Pipe, RunSite], int]
    issued: int

    @staticmethod
    def of(core: Core) -> Headway:
        pipes = core.pipes.values()
        visits = {(pipe, site): count for pipe in pipes for site, count in pipe.visits.items()}
        return Headway({pipe: pipe.count for pipe in pipes}, visits, core.issued)

    def since(self, earlier: Headway) -> Headway:
        operations = {pipe: count - earlier.operations[pipe] for pipe, count in self.operations.items()}
        visits = {key: count - earlier.visits.get(key, 0) for key, count in self.visits.items()}
        return Headway(operations, visits, self.issued - earlier.issued)

    def times(self, periods: int) -> Headway:
        operations = {pipe: count * periods for pipe, count in self.operations.items()}
        return Headway(operations, {key: count * periods for key, count in self.visits.items()}, self.issued * periods)


class CorePicture:
    """Every object that a core's state leads to, written out with a number for each in place of its address.

    It knows no class of any operation, so it cannot miss a field that one adds. Only clocks are kept apart.
    """

    def __init__(self, core: Core, handles: Iterable[Any]) -> None:
        self._core = core
        self._words: list[Hashable] = []
        self._objects: list[Any] = []
        self._numbers: dict[int, int] = {}
        self._alive: list[Any] = []  # what is written as its address
        pipes, memories = core.pipes.values(), core.memories.values()
        self._clocks = [pipe.clock for pipe in pipes]
        self._words += [self._identity(pipe.remote_clocks) for pipe in pipes]
        self._write([[memory.buffers, memory.top] for memory in memories])
        self._write([state for make, state in core.states.items() if make not in _LEFT_OUT])
        self._write(list(handles))
        for each in self._objects:  # which grows meanwhile
            for contents in _contents_of(each.__class__):
                self._write(contents(each))
        self._times = [tuple(clock) for clock in self._clocks]
        self._published = {pipe: pipe.published for pipe in pipes}
        self._tags = [memory.tag_bytes and bytes(memory.tag_bytes) for memory in memories]

    def _write(self, values: Iterable[Any]) -> None:
        write, numbers = self._words.append, self._numbers
        for value in values:
            kind = value.__class__
            if kind in _AS_THEY_ARE or (kind is tuple and value and value[0].__class__ is RunSite):
                write(value)
            elif id(value) in numbers:
                write((numbers[id(value)],))
            elif kind is Signal:
                self._write_signal(value)
            elif kind is list or isinstance(value, tuple):
                write((kind, len(value)))
                self._write(value)
            elif _contents_of(kind):
                write(kind)
                numbers[id(value)] = len(self._objects)
                self._objects.append(value)
            elif kind is Address:
                self._write([int(value), value.buffer])
            else:
                write(value.tobytes() if kind is np.ndarray else self._identity(value))

    def _write_signal(self, signal: Signal) -> None:
        if signal.pipe.core is self._core and isinstance(signal.clock, list):
            self._clocks.append(signal.clock)
            self._words.append((signal.pipe, self._identity(signal.remote_clocks), signal.stack))
        else:
            self._words.append(self._identity(signal))

    def _identity(self, value: Any) -> Hashable:
        self._alive.append(value)
        return identity(value)

    def moving_numbers(self, earlier: CorePicture, period: Headway, start: Headway) -> MovingNumbers:
        """Raises NoRepeat unless each later period would change the state just as the last did.

        `start` is from two periods ago. A number must stand still from before then, or move on with its pipe.
        """
        if self._words != earlier._words or self._tags != earlier._tags:
            raise NoRepeat
        for old, new in zip(earlier._objects, self._objects, strict=True):
            if new is not old and id(new) in earlier._numbers:  # it is passed along, so a variable may see it age
                raise NoRepeat
        moving = MovingNumbers(self._core, period, start)
        for pipe, step in period.operations.items():
            pairs = [(old[pipe.index], new[pipe.index]) for old, new in zip(earlier._times, self._times, strict=True)]
            pairs.append((earlier._published[pipe], self._published[pipe]))
            still = max((old for old, new in pairs if new == old), default=0)
            do_all_move = all(new == old + step and old > still for old, new in pairs if new != old)
            if still > start.operations[pipe] or not do_all_move:
                raise UnsteadyClocks
            moving.latest_still[pipe] = still
        moving.clocks = list({id(clock): clock for clock in self._clocks}.values())
        return moving


class MovingNumbers:
    """Each number of an operation that a core holds, and that a period moves on."""

    def __init__(self, core: Core, period: Headway, start: Headway) -> None:
        self._core, self._period, self._start = core, period, start
        self.latest_still: dict[Pipe, int] = {}
        self.clocks: list[list[int]] = []

    def advance(self, periods: int) -> None:
        core, gain = self._core, self._period.times(periods)
        core.issued += gain.issued
        for (pipe, site), visits in gain.visits.items():
            pipe.visits[site] += visits
        for pipe, step in gain.operations.items():
            if step:
                self._advance_pipe(pipe, step, gain)

    def _advance_pipe(self, pipe: Pipe, step: int, gain: Headway) -> None:
        still = self.latest_still[pipe]
        for clock in self.clocks:
            if clock[pipe.index] > still:
                clock[pipe.index] += step
        if pipe.published > still:
            pipe.published += step
        pipe.count += step
        pipe.program_order += gain.issued
        pipe.visit += gain.visits[pipe, pipe.stack[0]]

        def later(entry: LogEntry) -> LogEntry:
            region, number, stack, issued_at, order, visit, path = entry
            visit += gain.visits[pipe, issued_at[0]]
            return region, number + step, stack, issued_at, order + gain.issued, visit, path

        for memory in self._core.memories.values():
            self._core.machine.history.on_chip[memory].renumber(pipe, self._start.operations[pipe], step, later)


@cache
def _contents_of(kind: type) -> list[Callable[[Any], Iterable[Any]]]:
    """What gives all that an object holds. Nothing where only its identity counts."""
    is_ours = kind.__module__.startswith("ascinterp.") and not kind.__module__.startswith(ir.__name__)
    if issubclass(kind, int | float | str) or not (is_ours or issubclass(kind, dict | set | deque)):
        return []
    slots = [name for base in kind.__mro__ for name in vars(base).get("__slots__", ())]
    slots = [name for name in slots if name != "freed_after"]  # every later operation is past that
    found: list[Callable[[Any], Iterable[Any]]] = (
        [lambda whole: map(getattr, repeat(whole), slots, repeat(None))] if slots else []
    )
    if kind.__dictoffset__:
        found.append(lambda whole: [len(vars(whole)), *vars(whole).values()])
    if issubclass(kind, dict):
        found.append(lambda whole: [len(whole), *whole, *whole.values()])
    elif issubclass(kind, set):
        found.append(lambda whole: [len(whole), *sorted(whole, key=_order_in_set)])
    elif issubclass(kind, deque | list):
        found.append(lambda whole: [len(whole), *whole])
    return found


def _order_in_set(value: Any) -> tuple[Any, ...]:
    """Any order is safe. One that a period keeps lets the loop repeat."""
    if isinstance(value, SizedView):
        return "view", value.low, value.high
    if isinstance(value, Buffer):
        return "buffer", value.start, value.end
    return ("number", value) if isinstance(value, int) else ("other", id(value))
