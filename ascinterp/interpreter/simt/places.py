"""Where a place is in each lane, and reading and writing it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from ascinterp import ir
from ascinterp.interpreter import layout, objects
from ascinterp.interpreter.expressions import is_in_cells
from ascinterp.interpreter.functions import code_of
from ascinterp.interpreter.simt import access
from ascinterp.interpreter.simt.access import AccessKind
from ascinterp.interpreter.simt.block import ThreadBlock
from ascinterp.interpreter.simt.frames import LaneFrame
from ascinterp.interpreter.simt.local_objects import LocalObject, merged
from ascinterp.interpreter.simt.scalars import to_lanes
from ascinterp.interpreter.simt.values import LaneValue, computed, lane_of, lane_type, split_tags, zero_of

LaneReader = Callable[[LaneFrame], LaneValue]
Storer = Callable[[LaneFrame, LaneValue], None]

_BYTE = AccessKind(ir.UINT8, False, 1)


def access_kind(place: ir.Place) -> AccessKind:
    """The compiler knows that a field of a packed struct may lie anywhere."""
    type, outer = place.type, place
    alignment = type.alignment if isinstance(type, ir.Struct) else max(ir.innermost(type).size, 1)
    while isinstance(outer, ir.Member | ir.Element):
        outer = outer.base
        if isinstance(outer.type, ir.Struct):
            alignment = min(alignment, outer.type.alignment)
    return AccessKind(type, place.is_volatile, alignment)


class LanePlaces:
    def __init__(self) -> None:
        self.slots: dict[ir.Var, int] = {}

    def value(self, expr: ir.Expr) -> LaneReader:
        raise NotImplementedError

    def index(self, expr: ir.Expr) -> LaneReader:
        raise NotImplementedError

    def moved(self, pointer: LaneReader, index: LaneReader, type: ir.Type, scale: int) -> LaneReader:
        raise NotImplementedError

    def slot(self, variable: ir.Var) -> int:
        return self.slots.setdefault(variable, len(self.slots))

    def load(self, place: ir.Place) -> LaneReader:
        """Of a number, a pointer or a handle."""
        if isinstance(place, ir.Retyped):
            return self.load(place.base)
        if isinstance(place, ir.Var) and _is_plain(place):
            return partial(_read_variable, self.slot(place), place)
        if isinstance(place, ir.Member) and place.field.bits:
            return partial(_read_bits, self.address(place), place.field)
        if fixed := self._fixed(place):
            find, offset = fixed
            return lambda frame: find(frame).load(offset, place.type)
        address, kind = self.address(place), access_kind(place)
        return lambda frame: access.load(frame.block, frame.mask, address(frame), kind)

    def store(self, place: ir.Place) -> Storer:
        if isinstance(place, ir.Retyped):
            return self.store(place.base)
        if isinstance(place, ir.Var) and _is_plain(place):
            return partial(_write_variable, self.slot(place), place)
        if isinstance(place, ir.Member) and place.field.bits:
            return partial(_write_bits, self.address(place), place.field)
        if fixed := self._fixed(place):
            find, offset = fixed
            return lambda frame, value: find(frame).store(offset, place.type, value, frame.mask)
        address, kind = self.address(place), access_kind(place)
        return lambda frame, value: access.store(frame.block, frame.mask, address(frame), kind, value)

    def copy(self, target: ir.Place, source: ir.Place | None) -> Callable[[LaneFrame], None]:
        """Of a struct or an array. Without a source, zeroes."""
        leaves, to = layout.leaves(target.type), self._whole(target)
        start = self._whole(source) if source else None
        stores = [AccessKind(leaf, target.is_volatile, 1) for _, leaf in leaves]
        loads = [AccessKind(leaf, bool(source and source.is_volatile), 1) for _, leaf in leaves]
        offsets, padding = [offset for offset, _ in leaves], layout.padding_of(target.type)

        def run(frame: LaneFrame) -> None:
            block, mask = frame.block, frame.mask
            if start:
                origin = start(frame)
                parts = [access.load(block, mask, origin + at, kind) for at, kind in zip(offsets, loads, strict=True)]
            else:
                parts = [zero_of(leaf) for _, leaf in leaves]
            goal = to(frame)
            for at, kind, part in zip(offsets, stores, parts, strict=True):
                access.store(block, mask, goal + at, kind, part)
            if padding and start and all(access.is_in_memory(block, mask, each) for each in (origin, goal)):
                for at in padding:
                    byte, _ = split_tags(access.load(block, mask, origin + at, _BYTE))
                    access.store(block, mask, goal + at, _BYTE, byte)

        return run

    def address(self, place: ir.Place, is_accessed: bool = True) -> LaneReader:
        """Only an access must be in range; an address may be one past the end."""
        match place:
            case ir.Var() if not ir.is_on_chip(place):
                slot, find = self.slot(place), self._object(place)
                return lambda frame: find(frame) and frame.values[slot]
            case ir.Var() | ir.Global() | ir.String():
                return lambda frame: _static_address(frame.block, place)
            case ir.Retyped():
                return self.address(place.base)
            case ir.Member():
                base, offset = self.address(place.base), ir.Const(ir.INT32, place.field.offset)
                return self.moved(base, self.value(offset), offset.type, 1) if offset.value else base
            case ir.Element():
                index, array = self.index(place.index), place.base.type
                assert isinstance(array, ir.ArrayType)
                root = ir.root_of(place)
                is_local = (
                    isinstance(root, ir.String) or isinstance(root, ir.Var | ir.Global) and not ir.is_on_chip(root)
                )
                if is_accessed and (array.count > 1 or is_local):  # a shorter one may stand for as many as follow it
                    index = partial(_index_inside, index, array.count, ir.name_of(place))
                return self.moved(self.address(place.base, is_accessed), index, place.index.type, place.type.size)
        assert isinstance(place, ir.Deref)
        return self.value(place.pointer)

    def _whole(self, place: ir.Place) -> LaneReader:
        """The address of an object that is copied."""
        address, alignment = self.address(place), access_kind(place).alignment

        def run(frame: LaneFrame) -> LaneValue:
            pointers = address(frame)
            access.check_alignment(frame.block, frame.mask, pointers, place.type.size, alignment)
            return split_tags(pointers)[0]

        return run if isinstance(place.type, ir.Struct) else lambda frame: split_tags(address(frame))[0]

    def _object(self, variable: ir.Var) -> Callable[[LaneFrame], LocalObject]:
        """A `case` may skip a declaration, and a temporary has none."""
        slot = self.slot(variable)
        return lambda frame: frame.objects.get(slot) or frame.declare_object(slot, variable, frame.entered)

    def _fixed(self, place: ir.Place) -> tuple[Callable[[LaneFrame], LocalObject], int] | None:
        """The local object and the offset, if the source itself says which they are."""
        offset = 0
        while isinstance(place, ir.Member | ir.Element):
            if isinstance(place, ir.Member):
                offset += place.field.offset
            elif isinstance(place.index, ir.Const) and 0 <= place.index.value * place.type.size < place.base.type.size:
                offset += int(place.index.value) * place.type.size
            else:
                return None
            place = place.base
        return (self._object(place), offset) if isinstance(place, ir.Var) and not ir.is_on_chip(place) else None


def _is_plain(variable: ir.Var) -> bool:
    return not is_in_cells(variable) and not ir.is_on_chip(variable)


def _read_variable(slot: int, variable: ir.Var, frame: LaneFrame) -> LaneValue:
    value = frame.values[slot]
    return frame.block.undefined(variable.type, variable.name) if value is None else value


def _write_variable(slot: int, variable: ir.Var, frame: LaneFrame, value: LaneValue) -> None:
    mask, alive = frame.mask, frame.alive[slot]
    if mask is not alive:
        value = merged(mask, value, _read_variable(slot, variable, frame), alive, variable.type)
    frame.values[slot] = value


def _static_address(block: ThreadBlock, place: ir.Var | ir.Global | ir.String) -> LaneValue:
    if place not in block.statics:
        core, stack = block.core, block.core.stack
        if isinstance(place, ir.String):
            pointer = [*place.text.ljust(place.type.size, b"\0"), place.type], 0
        elif ir.is_on_chip(place):
            pointer = objects.on_chip(core, place)
        else:
            assert isinstance(place, ir.Global) and place.initializer
            pointer = objects.static_cells(core, place, code_of(place.initializer, core.machine.settings)), 0
        core.stack = stack
        block.statics[place] = to_lanes(block, pointer, ir.pointer_to(place.type))
    return block.statics[place]


def _index_inside(read: LaneReader, count: int, name: str, frame: LaneFrame) -> LaneValue:
    index = read(frame)
    lane = frame.mask.first((index < 0) | (index >= count))
    if lane is not None:
        frame.block.memory.name_thread(frame.mask.gang.item(lane))
        raise objects.outside_array(frame.block.core, int(lane_of(index, lane)), count, name)
    return index


def _bytes_of(frame: LaneFrame, address: LaneValue, field: ir.Field) -> list[LaneValue]:
    size = (sum(field.bits or ()) + 7) // 8
    return [access.load(frame.block, frame.mask, address + at, _BYTE) for at in range(size)]


def _word(*parts: LaneValue) -> LaneValue:
    return sum((part.astype(np.uint64) << np.uint64(8 * at) for at, part in enumerate(parts)), np.uint64(0))


def _read_bits(address: LaneReader, field: ir.Field, frame: LaneFrame) -> LaneValue:
    assert field.bits and isinstance(field.type, ir.Scalar)
    (shift, width), dtype = field.bits, lane_type(field.type)
    sign = np.uint64(1 << width - 1 if field.type.kind == "int" else 0)

    def extract(*parts: LaneValue) -> LaneValue:
        bits = _word(*parts) >> np.uint64(shift) & np.uint64((1 << width) - 1)
        return ((bits ^ sign) - sign).astype(dtype)

    return computed(extract, *_bytes_of(frame, split_tags(address(frame))[0], field))


def _write_bits(address: LaneReader, field: ir.Field, frame: LaneFrame, value: LaneValue) -> None:
    assert field.bits
    (shift, width), start = field.bits, split_tags(address(frame))[0]
    chosen = np.uint64((1 << width) - 1 << shift & (1 << 64) - 1)
    parts = [split_tags(part)[0] for part in _bytes_of(frame, start, field)]
    word = computed(lambda new: _word(*parts) & ~chosen | new.astype(np.uint64) << np.uint64(shift) & chosen, value)
    for at in range(len(parts)):
        byte = computed(lambda whole, at=at: (whole >> np.uint64(8 * at)).astype(np.uint8), word)
        access.store(frame.block, frame.mask, start + at, _BYTE, byte)
