"""Values that differ from one period of a loop to the next, so that generated code can run all periods at once.

Such a value holds the real one of each period. Arithmetic works on them one by one. Anything that needs a single
value, as a branch does, gets that of the first period, and the periods from the first that differs are given up.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import repeat
from typing import Any

from ascinterp.interpreter.pointers import BufferView
from ascinterp.machine.memory import Address, Tensor
from ascinterp.machine.numbers import UninitValue

_MAY_VARY = (int, bool, float, Address, Tensor)


class NoRepeat(Exception):
    """Later turns may not go as the last did, so they must run the ordinary way."""


class Horizon:
    """How many periods are still known to go alike. The first is the one on the tape."""

    def __init__(self, periods: int) -> None:
        self.periods = periods

    def limit(self, periods: int) -> None:
        self.periods = min(self.periods, periods)
        if self.periods < 2:
            raise NoRepeat

    def keep_while_same(self, keys: Sequence[object]) -> None:
        """Gives up the periods from the first whose key is not the first one."""
        if keys.count(keys[0]) < len(keys):
            self.limit(operator.indexOf(map(operator.ne, keys, repeat(keys[0])), True))

    def lifted(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """The result of a function without side effects, in each period."""
        results: list[Any] = []
        columns = [self.each(argument) for argument in arguments]
        try:
            results.extend(map(function, *columns))
        except Exception:  # the ordinary way will meet it again, in its own period
            self.limit(len(results))
        return self.gathered(results)

    def each(self, value: Any) -> Iterable[Any]:
        if isinstance(value, Varying):
            return value.in_each_period()
        if varies(value):
            return zip(repeat(value[0]), value[1].in_each_period())
        return repeat(value, self.periods)

    def gathered(self, values: list[Any]) -> Any:
        """One value for all periods: a plain one if they agree."""
        self.keep_while_same(list(map(type, values)))
        del values[self.periods :]
        first = values[0]
        if first.__class__ is int or first.__class__ is bool:
            return first if values.count(first) == len(values) else Varying(self, values)
        if first.__class__ is tuple and len(first) == 2:  # a pointer, of which only the offset may vary
            self.keep_while_same([identity(block) for block, _ in values])
            return first[0], self.gathered([offset for _, offset in values[: self.periods]])
        if first.__class__ in _MAY_VARY and identity(first) != identity(values[1]):
            return Varying(self, values)
        return self.first_of(values)

    def first_of(self, values: list[Any]) -> Any:
        """Keeps only the periods that share it. The values are of one class."""
        first = values[0]
        if first.__class__ is int or first.__class__ is bool:
            self.keep_while_same(values)
        elif not all(map(operator.is_, values, repeat(first))):
            self.keep_while_same(list(map(identity, values)))
        return first


class Varying:
    __slots__ = ("horizon", "_values")

    def __init__(self, horizon: Horizon, values: list[Any]) -> None:
        self.horizon, self._values = horizon, values

    def in_each_period(self) -> list[Any]:
        del self._values[self.horizon.periods :]
        return self._values

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # a library is asking what kind of thing this is
            raise NoRepeat
        return self.horizon.lifted(operator.attrgetter(name), self)

    def __bool__(self) -> bool:
        truths = list(map(bool, self.in_each_period()))
        self.horizon.keep_while_same(truths)
        return truths[0]

    def __index__(self) -> int:
        return operator.index(pinned(self))

    def __int__(self) -> int:
        return int(pinned(self))

    def __float__(self) -> float:
        return float(pinned(self))

    def __hash__(self) -> int:
        return hash(pinned(self))


def _in_each_period(function: Callable[..., Any], is_reflected: bool = False) -> Callable[..., Any]:
    def method(self: Varying, *other: Any) -> Any:
        return (
            self.horizon.lifted(function, *other, self) if is_reflected else self.horizon.lifted(function, self, *other)
        )

    return method


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "lshift", "rshift", "and", "or", "xor"):
    setattr(Varying, f"__{_name}__", _in_each_period(getattr(operator, f"__{_name}__")))
    setattr(Varying, f"__r{_name}__", _in_each_period(getattr(operator, f"__{_name}__"), is_reflected=True))
for _name in ("neg", "invert", "abs", "lt", "le", "gt", "ge", "eq", "ne"):
    setattr(Varying, f"__{_name}__", _in_each_period(getattr(operator, _name)))


def varies(value: Any) -> bool:
    """Whether it is Varying, or a pointer whose offset is."""
    return isinstance(value, Varying) or (
        value.__class__ is tuple and len(value) == 2 and isinstance(value[1], Varying)
    )


def horizon_of(values: Iterable[Any]) -> Horizon | None:
    """That of the first which varies."""
    for value in values:
        if isinstance(value, Varying):
            return value.horizon
        if value.__class__ is tuple and varies(value):
            return horizon_of(value)
    return None


def pinned(value: Any) -> Any:
    """The value of the first period. Only the periods that share it are kept."""
    if isinstance(value, Varying):
        return value.horizon.first_of(value.in_each_period())
    return (value[0], pinned(value[1])) if varies(value) else value


def identity(value: Any) -> Hashable:
    """Equal only for values that no kernel or check could tell apart. It holds while the value lives."""
    kind = value.__class__
    if kind is int or kind is bool or kind is str:
        return kind, value
    if kind is float and value == value:
        return kind, value.hex()
    if kind is tuple:
        return tuple(map(identity, value))
    if kind is Tensor:
        return value.buffer, value.offset, identity(value.count), value.dtype
    if kind is Address:
        return value.buffer, int(value)
    if kind is BufferView:
        return value.buffer, value.type, value.phase
    if kind is UninitValue:
        return kind, value.origin, identity(value.value)
    return id(value)
