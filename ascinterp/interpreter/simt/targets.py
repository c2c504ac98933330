"""A pointer in a lane is one int64: the number of what it points into, above a signed offset in bytes.

So pointers that differ by lane are merged, selected and moved like any other number, and each keeps its buffer.
"""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING, Any

import numpy as np

from ascinterp.interpreter.simt.values import LaneValue
from ascinterp.machine.memory import Buffer

if TYPE_CHECKING:
    from ascinterp.machine.core import Core

OFFSET_BITS = 44
FARTHEST = 1 << OFFSET_BITS - 3  # a longer move is cut to this, which still leaves every buffer
_HALF = 1 << OFFSET_BITS - 1
_MOST = 1 << 17
_RESTING = 1 << 12  # numbers that are not given out again yet, so that a pointer to a dead local is noticed
_LOCALS = 1 << 62  # where local objects and functions seem to lie, when a pointer to one becomes a number
_ON_CHIP = 1 << 24
NULL_TARGET, NOWHERE = 0, 1  # the second is for a number that is in no allocation


def target_number(pointer: Any) -> Any:
    return pointer + _HALF >> OFFSET_BITS


class Targets:
    """Buffers, local objects and functions."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self.by_number: dict[int, Any] = {NULL_TARGET: None, NOWHERE: None}
        self._numbers: dict[object, int] = {}
        self._free: deque[int] = deque()

    def pointer(self, target: object, offset: int = 0) -> np.int64:
        number = self._numbers.get(target)
        if number is None:
            number = self._free.popleft() if len(self._free) > _RESTING else len(self.by_number)
            self._numbers[target] = number
            self.by_number[number] = target
            if number >= _MOST:
                raise self._core.fault("limit", f"threads point into more than {_MOST:,} objects")
        return np.int64((number << OFFSET_BITS) + max(min(offset, FARTHEST), -FARTHEST))

    def release(self, target: object) -> None:
        number = self._numbers.pop(target)
        self.by_number[number] = None
        self._free.append(number)

    def to_numbers(self, pointers: LaneValue) -> LaneValue:
        """Addresses, as uint64."""
        numbers = target_number(pointers)
        if not numbers.ndim or numbers.min() == numbers.max():
            return (pointers + self._shift(numbers.item(0))).astype(np.uint64)
        each, places = np.unique(numbers, return_inverse=True)
        return (pointers + np.array([self._shift(number) for number in each.tolist()])[places]).astype(np.uint64)

    def from_numbers(self, addresses: LaneValue, zero_is_null: bool) -> LaneValue:
        """Where an address was worked out as a number, 0 may well be the start of UB."""
        addresses = addresses.astype(np.int64)
        pointers = (NOWHERE << OFFSET_BITS) + addresses % FARTHEST
        pointers = np.where(addresses >> 61 == _LOCALS >> 61, addresses - _LOCALS, pointers)
        if (is_on_chip := (addresses >= 0) & (addresses < _ON_CHIP)).any():
            pointers = np.where(is_on_chip, self.pointer(self._core.memory("UB").whole) + addresses, pointers)
        for memory in sorted(self._core.machine.allocations, key=lambda memory: memory.base):
            offsets = addresses - memory.base
            if (is_inside := (offsets >= 0) & (offsets <= memory.size)).any():
                pointers = np.where(is_inside, self.pointer(memory.whole) + offsets, pointers)
        return np.where(addresses == 0, 0, pointers)[()] if zero_is_null else pointers[()]

    def _shift(self, number: int) -> int:
        """From a pointer into this target to its address."""
        target = self.by_number.get(number)
        if isinstance(target, Buffer):
            return target.memory.base - (number << OFFSET_BITS)
        return -(number << OFFSET_BITS) if number in (NULL_TARGET, NOWHERE) else _LOCALS
