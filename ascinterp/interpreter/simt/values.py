"""What a variable holds for all threads, and which of them are active.

A value is a NumPy scalar while it is the same for all, and else an array with a lane for each thread. A pointer is
an int64 (see targets.py). A handle is held as scalar code holds it, and is the same for all.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from ascinterp import ir
from ascinterp.machine.dtypes import Array, dtype_of
from ascinterp.machine.threads.region import WORDS
from ascinterp.machine.undefined import FIRST_PADDING, FIRST_SUMMED, TO_SUMMED

LaneValue: TypeAlias = Any
NO_TAG = np.int16(0)


class Tainted:
    """A value of which some lanes hold what nothing wrote. `tags` are int16: see ThreadBlock.tag_for."""

    __slots__ = ("tags", "values")

    def __init__(self, values: LaneValue, tags: LaneValue) -> None:
        self.values, self.tags = values, tags


def split_tags(value: LaneValue) -> tuple[LaneValue, LaneValue]:
    return (value.values, value.tags) if value.__class__ is Tainted else (value, NO_TAG)


def with_tags(values: LaneValue, tags: LaneValue | None) -> LaneValue:
    return values if tags is None or not tags.any() else Tainted(values, tags.astype(np.int16, copy=False))


def computed(function: Callable[..., LaneValue], *operands: LaneValue) -> LaneValue:
    """A result, which is undefined wherever an operand is."""
    values, tags = zip(*map(split_tags, operands), strict=True)
    return with_tags(function(*values), result_tags(tags))


def result_tags(tags: tuple[LaneValue, ...]) -> LaneValue:
    worst = tags[0]
    for each in tags[1:]:
        worst = np.maximum(worst, each)
    return worst + np.int16(TO_SUMMED) * ((worst >= FIRST_PADDING) & (worst < FIRST_SUMMED))


@cache
def lane_type(type: ir.Type) -> np.dtype[Any]:
    """Of a number or a pointer."""
    if not isinstance(type, ir.Scalar):
        return np.dtype(np.int64)
    if type.kind == "bool":
        return np.dtype(np.bool_)
    if type.kind == "float":
        return dtype_of(type).numpy
    return np.dtype(f"int{8 * type.size}") if type.kind == "int" else WORDS[type.size]


def zero_of(type: ir.Type) -> LaneValue:
    return None if isinstance(type, ir.Handle) else lane_type(type).type(0)


def to_bits(values: LaneValue) -> LaneValue:
    """A number as the unsigned word that holds it."""
    return np.asarray(values).view(WORDS[values.dtype.itemsize])[()]


def from_bits(words: LaneValue, type: ir.Type) -> LaneValue:
    dtype = lane_type(type)
    return words != 0 if dtype == np.bool_ else np.asarray(words).view(dtype)[()]


class ThreadMask:
    """Some of the lanes that run together, and never none of them. `gang` has the thread of each lane."""

    __slots__ = ("_index", "_threads", "bits", "count", "gang", "is_full")

    def __init__(self, gang: Array, bits: Array, count: int) -> None:
        self.gang, self.bits, self.count = gang, bits, count
        self.is_full = count == gang.size
        self._index: Array | None = None
        self._threads = gang if self.is_full else None

    @staticmethod
    def of_all(gang: Array) -> ThreadMask:
        return ThreadMask(gang, np.ones(gang.size, bool), gang.size)

    @property
    def index(self) -> Array:
        if self._index is None:
            self._index = self.bits.nonzero()[0]
        return self._index

    @property
    def threads(self) -> Array:
        if self._threads is None:
            self._threads = self.gang[self.index]
        return self._threads

    def where(self, condition: LaneValue) -> ThreadMask | None:
        """The mask itself, if the condition holds in all its lanes."""
        if not condition.ndim:
            return self if condition else None
        bits = condition if self.is_full else condition & self.bits
        count = int(np.count_nonzero(bits))
        return self if count == self.count else ThreadMask(self.gang, bits, count) if count else None

    def without(self, other: ThreadMask | None) -> ThreadMask | None:
        if other is None or other is self:
            return None if other else self
        return self.where(~other.bits)

    def pick(self, value: LaneValue) -> LaneValue:
        """An array of the active lanes alone."""
        if value.__class__ is Tainted:
            return with_tags(self.pick(value.values), self.pick(value.tags))
        if not value.ndim:
            return np.full(self.count, value)
        return value if self.is_full else value[self.index]

    def spread(self, picked: LaneValue) -> LaneValue:
        """The reverse of `pick`."""
        if self.is_full:
            return picked
        if picked.__class__ is Tainted:
            return Tainted(self.spread(picked.values), self.spread(picked.tags))
        lanes = np.zeros(self.gang.size, picked.dtype)
        lanes[self.index] = picked
        return lanes

    def merge(self, new: LaneValue, old: LaneValue, alive: ThreadMask) -> LaneValue:
        """`new` in these lanes, and `old` in the others that are `alive`."""
        if new.__class__ is not Tainted and old.__class__ is not Tainted:
            return new if new is old else np.where(self.bits, new, old)
        (new, new_tags), (old, old_tags) = split_tags(new), split_tags(old)
        return with_tags(np.where(self.bits, new, old), np.where(self.bits, new_tags, old_tags) * alive.bits)

    def first(self, condition: LaneValue) -> int | None:
        """The first active lane in which it holds."""
        if not condition.ndim:
            return int(self.index[0]) if condition else None
        holds = condition if self.is_full else condition & self.bits
        lane = int(holds.argmax())
        return lane if holds[lane] else None


def union(one: ThreadMask | None, other: ThreadMask | None) -> ThreadMask | None:
    """Of masks that share no lane."""
    if one is None or other is None:
        return one or other
    return ThreadMask(one.gang, one.bits | other.bits, one.count + other.count)


def is_uniform(values: Sequence[LaneValue]) -> bool:
    return not any(part.__class__ is np.ndarray for value in values for part in split_tags(value))


def gathered(values: Sequence[LaneValue]) -> LaneValue:
    """The values of single threads, as one array."""
    numbers, tags = zip(*map(split_tags, values), strict=True)
    return with_tags(np.array(numbers, numbers[0].dtype), np.array(tags))


def taken(value: LaneValue, lanes: Array) -> LaneValue:
    """A value with a lane for each of these."""
    if value.__class__ is Tainted:
        return Tainted(taken(value.values, lanes), taken(value.tags, lanes))
    return value[lanes] if value.__class__ is np.ndarray else value


def lane_of(value: LaneValue, lane: int) -> LaneValue:
    if value.__class__ is Tainted:
        return with_tags(lane_of(value.values, lane), lane_of(value.tags, lane))
    return value[lane] if value.__class__ is np.ndarray else value
