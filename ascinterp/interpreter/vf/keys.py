"""Describes what a call of a vector function is given, in terms that hold on any core.

Calls with equal descriptions issue the same trace, but for a shift of every address: UB offsets are described from
the first that the call is given. A `__VEC_SCOPE__` is often given a whole object, most of which changes from tile
to tile, so of an object only the cells that the scalar code reads are described.
"""

from __future__ import annotations

import struct
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from ascinterp import ir
from ascinterp.interpreter.pointers import BufferView, Recast, window
from ascinterp.machine.changed import ChangedInt
from ascinterp.machine.memory import Address, Buffer, Tensor
from ascinterp.machine.numbers import UninitValue
from ascinterp.ops.reg.memory import AddrRegValue
from ascinterp.ops.reg.recorder import Register
from ascinterp.ops.reg.unaligned import UnalignedBytes
from ascinterp.spec.chips import BLOCK_BYTES

_bits_of = struct.Struct("<d").pack

Cell = tuple[int, int]  # an object, by the order in which it was reached, and an offset in it


def _is_plain(value: Any) -> bool:
    """Whether it means the same on any core."""
    if isinstance(value, ChangedInt):
        return value.change is None
    return value.__class__ in (int, bool, float, UninitValue, AddrRegValue)


def _moved(held: UnalignedBytes, distance: int) -> UnalignedBytes:
    return held._replace(start=held.start + distance, end=held.end + distance)


class Relative(NamedTuple):
    """A UB pointer on any core."""

    buffer: int
    offset: int  # from the call's origin
    type: ir.Type


class CallInputs:
    """The buffers and local objects that a call reaches, numbered as they are met."""

    def __init__(self, whole_ub: Buffer) -> None:
        self.buffers = {whole_ub: 0}
        self.objects: list[list[Any]] = []
        self.origin: int | None = None  # the block that the first UB address is in
        self.is_opaque = False  # it met something that has no description
        self.is_transient = False  # it met something that means nothing in another launch

    def describe(self, value: Any) -> Hashable:
        kind = value.__class__
        if kind is int or kind is bool:
            return value  # type: ignore[no-any-return]
        if kind is tuple:
            block, offset = value
            if block.__class__ is BufferView:
                return self._place(block.buffer, offset)
            if isinstance(block, list):
                return self.number(block), block[-1], offset
            self.is_opaque |= isinstance(block, Recast)
            return block, offset
        if isinstance(value, float):
            return _bits_of(value)  # tells the zeroes apart, and the NaNs
        if kind is Address:
            return self._place(value.buffer, value.offset), int(value)
        if isinstance(value, Tensor):
            return self._place(value.buffer, value.offset), self.describe(value.count), value.dtype.name
        if kind is UninitValue:
            self.is_transient |= isinstance(value.origin, int)
            return UninitValue, value.origin, self.describe(value.value)
        if kind is ChangedInt:
            return int(value)
        if kind is AddrRegValue:
            return AddrRegValue, *value
        if kind is UnalignedBytes:
            return UnalignedBytes, self._from_origin(value.start), value.end - value.start, value.key is None
        self.is_opaque |= isinstance(value, int)  # the address of a local object
        return None  # a handle that a pure function can only copy, or a register from an earlier call

    def _place(self, buffer: Buffer, offset: int) -> Hashable:
        if buffer.memory.kind != "UB":
            self.is_transient = True
            return buffer, offset
        if self.origin is None:
            self.origin = offset - offset % BLOCK_BYTES
        return self.buffers.setdefault(buffer, len(self.buffers)), offset - self.origin

    def _from_origin(self, offset: int) -> int:
        if self.origin is None:
            self.origin = offset - offset % BLOCK_BYTES
        return offset - self.origin

    def number(self, cells: list[Any]) -> int:
        for number, known in enumerate(self.objects):
            if known is cells:
                return number
        self.objects.append(cells)
        return len(self.objects) - 1

    def read(self, cells: Sequence[Cell]) -> tuple[Hashable, ...] | None:
        """None if the objects are not of the shape that these cells were read from."""
        try:
            return tuple([self.describe(self.objects[number][offset]) for number, offset in cells])
        except IndexError:
            return None

    def write(self, changes: Sequence[tuple[Cell, Any]]) -> None:
        buffers = list(self.buffers)
        for (number, offset), value in changes:
            if value.__class__ is Relative:
                value = window(buffers[value.buffer], value.offset + (self.origin or 0), value.type)
            elif value.__class__ is UnalignedBytes:
                value = _moved(value, self.origin or 0)
            self.objects[number][offset] = value


class ReadTracker:
    """Gives a vector function stand-ins for the objects that it reaches, to learn what it reads and writes there."""

    def __init__(self, inputs: CallInputs) -> None:
        self.inputs = inputs
        self.reads: dict[Cell, Hashable] = {}
        self.writes: dict[Cell, Any] = {}
        self._copies: dict[int, TrackedObject] = {}

    def lend(self, value: Any) -> Any:
        if value.__class__ is not tuple or value[0].__class__ is not list:
            return value
        number = self.inputs.number(value[0])
        if number not in self._copies:
            self._copies[number] = TrackedObject(value[0], self, number)
        return self._copies[number], value[1]

    def changes(self) -> list[tuple[Cell, Any]] | None:
        """What was written, for `CallInputs.write` to repeat, or None if that cannot be done."""
        changes = []
        for cell, value in self.writes.items():
            if (
                value.__class__ is tuple
                and value[0].__class__ is BufferView
                and self.inputs.buffers.get(value[0].buffer)
            ):
                value = Relative(
                    self.inputs.buffers[value[0].buffer], value[1] - (self.inputs.origin or 0), value[0].type
                )
            elif value.__class__ is Register:
                value = None
            elif value.__class__ is UnalignedBytes:
                value = _moved(value, -(self.inputs.origin or 0))
            elif not _is_plain(value):
                return None
            changes.append((cell, value))
        return changes


class TrackedObject(list[Any]):
    """Stands for a local object. Reads and writes go through to it."""

    def __init__(self, cells: list[Any], tracker: ReadTracker, number: int) -> None:
        super().__init__(cells)
        self.cells, self.tracker, self.number = cells, tracker, number

    def __getitem__(self, offset: Any) -> Any:
        if isinstance(offset, slice):
            return [self[each] for each in range(*offset.indices(len(self)))]
        value, cell, tracker = self.cells[offset], (self.number, offset), self.tracker
        if offset != -1 and cell not in tracker.writes and cell not in tracker.reads:
            tracker.reads[cell] = tracker.inputs.describe(value)
        return tracker.lend(value)

    def __setitem__(self, offset: Any, value: Any) -> None:
        if isinstance(offset, slice):
            for each, part in zip(range(*offset.indices(len(self))), value, strict=True):
                self[each] = part
            return
        if value.__class__ is tuple and isinstance(value[0], TrackedObject):
            value = value[0].cells, value[1]
        self.cells[offset] = self.tracker.writes[self.number, offset] = value
