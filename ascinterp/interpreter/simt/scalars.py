"""Values on their way between scalar code and lanes."""

from __future__ import annotations

from typing import Any

import numpy as np

from ascinterp import ir
from ascinterp.interpreter import layout, pointers
from ascinterp.interpreter.pointers import NULL, Bare, BufferView, PointerValue, Recast
from ascinterp.interpreter.simt.block import ThreadBlock
from ascinterp.interpreter.simt.local_objects import LocalObject
from ascinterp.interpreter.simt.targets import NULL_TARGET, OFFSET_BITS, target_number
from ascinterp.interpreter.simt.values import LaneValue, Tainted, ThreadMask, lane_type, zero_of
from ascinterp.machine.memory import Buffer
from ascinterp.machine.numbers import UninitValue, from_bytes, to_bytes
from ascinterp.ops.registry import NotModelled


def number_to_lanes(value: Any, type: ir.Scalar) -> LaneValue:
    if type.kind != "float":
        return lane_type(type).type(type.wrap(int(value)))
    return np.frombuffer(to_bytes(type, value), lane_type(type))[0]


def number_from_lanes(value: LaneValue, type: ir.Scalar) -> Any:
    return from_bytes(type, np.asarray(value).tobytes())


def to_lanes(block: ThreadBlock, value: Any, type: ir.Type, alive: ThreadMask | None = None) -> LaneValue:
    """If it points to an object of scalar code, each of the lanes that are `alive` gets a copy of that."""
    if isinstance(value, UninitValue):
        known = number_to_lanes(value.value, type) if isinstance(type, ir.Scalar) else zero_of(type)
        return Tainted(known, block.tag_for(value.origin))
    if isinstance(type, ir.Scalar):
        return number_to_lanes(value, type)
    return _pointer_to_lanes(block, value, alive) if isinstance(type, ir.Pointer) else value


def _pointer_to_lanes(block: ThreadBlock, pointer: PointerValue, alive: ThreadMask | None) -> LaneValue:
    view, offset = pointer
    if isinstance(view, BufferView):
        return block.targets.pointer(view.buffer, int(offset))
    if isinstance(view, Bare):
        return block.targets.from_numbers(np.uint64(offset % (1 << 64)), zero_is_null=True)
    if isinstance(view, ir.Function):
        return block.targets.pointer(view)
    cells = view.cells if isinstance(view, Recast) else view
    key = id(cells), alive
    if key not in block.statics:
        copy = LocalObject(block, cells[-1], cells[-1].name, alive)
        copy.source, block.statics[key] = cells, block.targets.pointer(copy)
        copy.cells = {at: to_lanes(block, cells[at], leaf) for at, leaf in layout.leaves(cells[-1])}
    return block.statics[key] + offset


def from_lanes(block: ThreadBlock, value: LaneValue, type: ir.Type) -> Any:
    """Of one lane."""
    if value.__class__ is Tainted:
        known = number_from_lanes(value.values, type) if isinstance(type, ir.Scalar) else 0
        return UninitValue(known, block.origin_of(int(value.tags)))
    if isinstance(type, ir.Scalar):
        return number_from_lanes(value, type)
    if not isinstance(type, ir.Pointer):
        return value
    number = target_number(int(value))
    target, offset = block.targets.by_number.get(number), int(value) - (number << OFFSET_BITS)
    if isinstance(target, Buffer):
        return pointers.window(target, offset, type.pointee)
    if isinstance(target, LocalObject) and target.source and not target.alive:
        return pointers.retype((target.source, offset), type.pointee)
    if number == NULL_TARGET:
        return NULL
    raise NotModelled("passing a thread's local object to this call")
