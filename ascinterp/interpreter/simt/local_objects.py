"""A struct, an array or a variable whose address is taken, with a copy for each lane. See also layout.py."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from ascinterp import ir
from ascinterp.interpreter import layout
from ascinterp.interpreter.simt.values import (
    NO_TAG,
    LaneValue,
    ThreadMask,
    from_bits,
    lane_type,
    split_tags,
    taken,
    to_bits,
    with_tags,
)
from ascinterp.machine.threads.region import WORDS
from ascinterp.machine.threads.tentative import NeedsTurns
from ascinterp.ops.registry import NotModelled

if TYPE_CHECKING:
    from ascinterp.interpreter.simt.block import ThreadBlock


@lru_cache(1 << 14)
def _is_held_as(whole: ir.Type, offset: int, type: ir.Type) -> bool:
    """Whether a cell holds a value of this type there, ready for use."""
    held, start = layout.leaf_at(whole, offset)
    if start != offset:
        return False
    if isinstance(held, ir.Scalar) and isinstance(type, ir.Scalar):
        return lane_type(held) == lane_type(type)
    return held.__class__ is type.__class__


def merged(mask: ThreadMask, new: LaneValue, old: LaneValue, alive: ThreadMask, type: ir.Type) -> LaneValue:
    """The value after an assignment in the lanes of `mask`. The variable exists in those that are `alive`."""
    if mask is alive or mask.is_full or old is None:
        return new
    if not isinstance(type, ir.Handle):
        return mask.merge(new, old, alive)
    if new is not old:
        raise NotModelled(f"a `{type.name}` that differs between threads")
    return new


def refuse_static_store() -> NoReturn:
    raise NotModelled("a thread's store to a variable of static storage, or to one of the calling code,")


class LocalObject:
    def __init__(self, block: ThreadBlock, type: ir.Type, name: str, alive: ThreadMask | None) -> None:
        self.block, self.type, self.name = block, type, name
        self.alive = alive  # the lanes that have one; None for one that all share, and that none may change
        self._is_tentative = block.is_tentative  # it was made in turns of a loop that run side by side
        self.cells: dict[int, Any] = {}  # by offset; one that nothing wrote is missing
        self.source: list[Any] | None = None  # the cells of scalar code that it was copied from

    def load(self, offset: int, type: ir.Type) -> LaneValue:
        if not _is_held_as(self.type, offset, type):
            return self._assembled(offset, type)
        return self._cell(offset, type)

    def store(self, offset: int, type: ir.Type, value: LaneValue, mask: ThreadMask) -> None:
        if self.alive is None:
            refuse_static_store()
        if self.block.is_tentative and not self._is_tentative:
            raise NeedsTurns
        if not _is_held_as(self.type, offset, type):
            self._take_apart(offset, type, value, mask)
        elif mask is self.alive:
            self.cells[offset] = value
        else:
            self.cells[offset] = merged(mask, value, self._cell(offset, type), self.alive, type)

    def _cell(self, offset: int, type: ir.Type) -> LaneValue:
        cell = self.cells.get(offset)
        if cell is None:
            return self.block.undefined(type, self.name)
        lanes = self.block.narrow_lanes
        return cell if lanes is None or self._is_tentative else taken(cell, lanes)

    def _leaves(self, offset: int, size: int) -> Iterator[tuple[int, ir.Type]]:
        """Those that hold any of these bytes."""
        position = offset
        while position < offset + size:
            held, start = layout.leaf_at(self.type, position)
            yield start, held
            position = start + held.size

    def _assembled(self, offset: int, type: ir.Type) -> LaneValue:
        word, worst = np.uint64(0), NO_TAG
        for start, held in self._leaves(offset, type.size):
            values, tags = split_tags(self._cell(start, held))
            word = word | _shifted(self._word(values, held), start - offset)
            worst = worst if held is layout.PADDING else np.maximum(worst, tags)
        return with_tags(self._value(word, type), worst)

    def _take_apart(self, offset: int, type: ir.Type, value: LaneValue, mask: ThreadMask) -> None:
        """A number counts as written once any of it is."""
        values, tags = split_tags(value)
        word, ones = self._word(values, type), np.uint64((1 << 8 * type.size) - 1)
        for start, held in self._leaves(offset, type.size):
            old = self._word(split_tags(self._cell(start, held))[0], held)
            new = old & ~_shifted(ones, offset - start) | _shifted(word, offset - start)
            self.store(start, held, with_tags(self._value(new, held), tags), mask)

    def _word(self, values: LaneValue, type: ir.Type) -> LaneValue:
        if isinstance(type, ir.Pointer):
            return self.block.targets.to_numbers(values)
        if not isinstance(type, ir.Scalar):
            raise NotModelled(f"using the bytes of a `{type.name}`")
        return to_bits(values).astype(np.uint64)

    def _value(self, word: LaneValue, type: ir.Type) -> LaneValue:
        if isinstance(type, ir.Pointer):
            return self.block.targets.from_numbers(word, zero_is_null=True)
        if not isinstance(type, ir.Scalar):
            raise NotModelled(f"making a `{type.name}` from bytes")
        return from_bits(word.astype(WORDS[type.size]), type)


def _shifted(word: LaneValue, places: int) -> LaneValue:
    """By bytes, towards the high end."""
    return word << np.uint64(8 * places) if places >= 0 else word >> np.uint64(-8 * places)
