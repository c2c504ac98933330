"""What scalar code carries from turn to turn: a loop's variables, and the local objects that they lead to."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Mapping
from typing import Any

from ascinterp.interpreter.objects import statics
from ascinterp.interpreter.pointers import Bare, BufferView, LocalAddress, Recast
from ascinterp.interpreter.repeats.loops import TileLoop
from ascinterp.interpreter.repeats.varying import Horizon, NoRepeat, Varying, identity, pinned, varies
from ascinterp.machine.core import Core
from ascinterp.machine.memory import Address, Tensor
from ascinterp.machine.numbers import UninitValue

_NUMBERS = frozenset({int, bool, float, UninitValue})

CellPlace = tuple[int, int]  # a list of cells by its number, and an offset in it


class CarriedCells:
    """A copy of every cell. The first list holds the loop's own variables, in the order of `TileLoop.carried`."""

    def __init__(self, core: Core, loop: TileLoop, variables: Mapping[str, Any]) -> None:
        self.objects: list[list[Any]] = [[variables.get(name) for name in loop.carried]]
        self.handles: list[tuple[CellPlace, Any]] = []  # what leads into the core's own state
        self._seen: set[int] = set()
        for value in core.state(statics).values():
            self._reach(value)
        for number, cells in enumerate(self.objects):  # which grows meanwhile
            for offset in [offset for offset, value in enumerate(cells) if value.__class__ not in _NUMBERS]:
                if not self._reach(cells[offset]) and not is_data(cells[offset]):
                    self.handles.append(((number, offset), cells[offset]))
        self.contents = [cells.copy() for cells in self.objects]

    def _reach(self, value: Any) -> bool:
        """Whether it is a local object or points into one."""
        if isinstance(value, LocalAddress):
            value = value.pointer
        if value.__class__ is tuple and value:
            value = value[0]
        cells = value.cells if isinstance(value, Recast) else value
        if cells.__class__ is not list:
            return False
        if id(cells) not in self._seen:
            self._seen.add(id(cells))
            self.objects.append(cells)
        return True

    def has_objects_of(self, other: CarriedCells) -> bool:
        return list(map(id, self.objects[1:])) == list(map(id, other.objects[1:]))

    def put_back(self) -> None:
        for cells, content in zip(self.objects, self.contents, strict=True):
            cells[:] = content

    def differences(self, others: list[list[Any]]) -> Iterator[tuple[CellPlace, Any, Any]]:
        """Each place where those lists hold another object, with ours and theirs."""
        for number, (ours, theirs) in enumerate(zip(self.contents, others, strict=True)):
            for offset in [offset for offset, value in enumerate(ours) if value is not theirs[offset]]:
                yield (number, offset), ours[offset], theirs[offset]


def is_data(value: Any) -> bool:
    """Whether it is a number or a place in GM. Those may change from period to period; nothing else may."""
    if isinstance(value, Tensor | Address):
        return value.buffer.memory.kind == "GM"
    if value.__class__ is tuple and value:
        block = value[0]
        return isinstance(block, Bare) or (isinstance(block, BufferView) and block.buffer.memory.kind == "GM")
    return isinstance(value, int | float | UninitValue)


class Guess(Varying):
    """A value at the start of each period, supposing that it keeps growing as it did in the first.

    Most are never read, since the next turn overwrites them. Those need not be right.
    """

    __slots__ = ("_first", "_second", "is_used")

    def __init__(self, horizon: Horizon, first: Any, second: Any) -> None:
        super().__init__(horizon, [])
        self._first, self._second, self.is_used = first, second, False

    def in_each_period(self) -> list[Any]:
        if not self.is_used:
            self.is_used = True
            self._values = _progression(self._first, self._second, self.horizon.periods)
        return super().in_each_period()


def _progression(first: Any, second: Any, count: int) -> list[Any]:
    if first.__class__ is second.__class__ is int:
        return [*range(first, first + count * (second - first), second - first)]
    if first.__class__ is second.__class__ and isinstance(first, Address | Tensor) and first.offset != second.offset:
        offsets = _progression(first.offset, second.offset, count)
        if isinstance(first, Address):
            return [Address.of(first.buffer, offset) for offset in offsets]
        if first.__class__ is Tensor:
            return [Tensor(first.buffer, offset, first.count, first.dtype) for offset in offsets]
    raise NoRepeat


class Induction:
    """Guesses each cell for every period, and after a dry run keeps the periods that really start as guessed."""

    def __init__(self, horizon: Horizon, before: CarriedCells, after: CarriedCells) -> None:
        self._horizon, self._before, self._after = horizon, before, after
        self._guesses: dict[CellPlace, Any] = {}
        self._ends: dict[CellPlace, Any] = {}
        handles = {place for place, _ in before.handles}
        for place, first, second in before.differences(after.contents):
            if place not in handles and identity(first) != identity(second):
                self._guesses[place] = _guess(horizon, first, second)

    def start(self) -> None:
        """Sets the cells as they are when each period starts."""
        self._before.put_back()
        for (number, offset), guess in self._guesses.items():
            self._before.objects[number][offset] = guess

    def finish(self) -> None:
        """The cells are as they are when each period ends."""
        horizon, before = self._horizon, self._before
        handles = {place for place, _ in self._after.handles}
        for place, real, end in self._after.differences(before.objects):
            if place in handles and varies(end):
                end = pinned(end)
            if identity(next(iter(horizon.each(end)))) != identity(real):
                raise NoRepeat
            if varies(end):
                self._ends[place] = list(horizon.each(end))
        for place in {*self._ends, *self._guesses}:
            number, offset = place
            start = self._guesses.get(place, before.contents[number][offset])
            guess = start[1] if start.__class__ is tuple and varies(start) else start
            if not isinstance(guess, Guess) or guess.is_used:
                ends = self._ends.get(place) or horizon.each(self._after.contents[number][offset])
                _keep_while_followed(horizon, list(horizon.each(start)), list(ends))

    def advance(self, periods: int) -> None:
        """Sets the cells as they are after so many more periods."""
        for (number, offset), ends in self._ends.items():
            self._after.objects[number][offset] = ends[periods]


def _guess(horizon: Horizon, first: Any, second: Any) -> Any:
    if not is_data(first) or not is_data(second):  # a pointer has moved among local objects
        raise NoRepeat
    if first.__class__ is second.__class__ is tuple and identity(first[0]) == identity(second[0]):
        return first[0], Guess(horizon, first[1], second[1])
    return Guess(horizon, first, second)


def _keep_while_followed(horizon: Horizon, starts: list[Any], ends: list[Any]) -> None:
    """Each period must start with what the one before it ended with."""
    if starts[0].__class__ is not int or ends[0].__class__ is not int:
        starts, ends = list(map(identity, starts)), list(map(identity, ends))
    horizon.keep_while_same([True, *map(operator.eq, starts[1:], ends)])
