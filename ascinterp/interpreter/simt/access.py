"""Loads and stores through pointers in lanes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ascinterp import ir
from ascinterp.interpreter.simt.block import ThreadBlock
from ascinterp.interpreter.simt.local_objects import LocalObject
from ascinterp.interpreter.simt.targets import NOWHERE, NULL_TARGET, OFFSET_BITS, target_number
from ascinterp.interpreter.simt.values import (
    LaneValue,
    Tainted,
    ThreadMask,
    from_bits,
    lane_of,
    split_tags,
    to_bits,
    with_tags,
)
from ascinterp.machine.dtypes import Array
from ascinterp.machine.memory import Buffer
from ascinterp.machine.threads.region import ThreadRegion
from ascinterp.ops.registry import NotModelled


class AccessKind(NamedTuple):
    """What the source says of a load or a store."""

    type: ir.Type
    is_volatile: bool
    alignment: int


class Aim(NamedTuple):
    """The lanes that point into one target."""

    target: Any
    mask: ThreadMask
    offsets: Array | None  # of the active lanes; None if they are all `least`
    least: int
    greatest: int

    def region(self, block: ThreadBlock, size: int) -> ThreadRegion:
        offsets = np.full(self.mask.count, self.least) if self.offsets is None else self.offsets
        return ThreadRegion(self.target, offsets, size, self.mask.threads, block.shape, (self.least, self.greatest))


def aims(block: ThreadBlock, mask: ThreadMask, pointers: LaneValue) -> list[Aim]:
    """Almost always one."""
    if pointers.__class__ is Tainted:
        pointers = block.defined(mask, pointers, "a pointer")
    if pointers.ndim:
        active = pointers if mask.is_full else pointers[mask.index]
        least, greatest = active.item(active.argmin()), active.item(active.argmax())  # quicker than min and max
    else:
        least = greatest = int(pointers)
    number = target_number(least)
    if number != target_number(greatest):
        return [aim for part in parts_by(mask, target_number(pointers)) for aim in aims(block, part, pointers)]
    target, origin = block.targets.by_number.get(number), number << OFFSET_BITS
    if target is None:
        raise _stray(block, mask, number)
    return [Aim(target, mask, None if least == greatest else active - origin, least - origin, greatest - origin)]


def parts_by(mask: ThreadMask, keys: Array) -> Iterator[ThreadMask]:
    """A mask for each value that the active lanes hold."""
    for key in np.unique(mask.pick(keys)):
        if part := mask.where(keys == key):
            yield part


def load(block: ThreadBlock, mask: ThreadMask, pointers: LaneValue, kind: AccessKind) -> LaneValue:
    result = None
    for aim in aims(block, mask, pointers):
        value = _load_memory(block, aim, kind) if isinstance(aim.target, Buffer) else _load_local(block, aim, kind.type)
        result = value if result is None else aim.mask.merge(value, result, mask)
    return result


def store(block: ThreadBlock, mask: ThreadMask, pointers: LaneValue, kind: AccessKind, value: LaneValue) -> None:
    for aim in aims(block, mask, pointers):
        if isinstance(aim.target, Buffer):
            _store_memory(block, aim, kind, value)
            continue
        _check_local(block, aim, kind.type)
        if aim.offsets is None:
            aim.target.store(aim.least, kind.type, value, aim.mask)
            continue
        offsets = aim.mask.spread(aim.offsets)
        for part in parts_by(aim.mask, offsets):
            aim.target.store(offsets.item(part.index[0]), kind.type, value, part)


def check_alignment(block: ThreadBlock, mask: ThreadMask, pointers: LaneValue, size: int, alignment: int) -> None:
    """For a struct that is copied whole, as a short vector is."""
    for aim in aims(block, mask, pointers):
        if isinstance(aim.target, Buffer):
            block.memory.check_alignment(aim.region(block, size), alignment)


def is_in_memory(block: ThreadBlock, mask: ThreadMask, pointers: LaneValue) -> bool:
    return all(isinstance(aim.target, Buffer) for aim in aims(block, mask, pointers))


def _load_memory(block: ThreadBlock, aim: Aim, kind: AccessKind) -> LaneValue:
    type, mask, memory = _in_memory(kind.type), aim.mask, block.memory
    role = block.role_of_load(aim.target, kind.is_volatile)
    is_shared = aim.offsets is None and role != "poll"
    if is_shared:  # the first and the last thread stand for all
        ends = mask.threads[[mask.threads.argmin(), mask.threads.argmax()]]
        region = ThreadRegion(aim.target, np.full(ends.size, aim.least), type.size, ends, block.shape, aim[3:])
        memory.moved[aim.target.memory.kind, "read"] += (mask.count - ends.size) * type.size
    else:
        region = aim.region(block, type.size)
    memory.check_alignment(region, kind.alignment)
    words, tags = memory.load(region, role)
    if isinstance(type, ir.Pointer):
        value = with_tags(block.targets.from_numbers(words, zero_is_null=True), tags)
    else:
        value = with_tags(from_bits(words, type), tags)
    return lane_of(value, 0) if aim.offsets is None else mask.spread(value)


def _store_memory(block: ThreadBlock, aim: Aim, kind: AccessKind, value: LaneValue) -> None:
    type, tags = _in_memory(kind.type), None
    values = aim.mask.pick(value)
    if values.__class__ is Tainted:
        values, tags = values.values, block.memory_tags(values.tags)
    words = block.targets.to_numbers(values) if isinstance(type, ir.Pointer) else to_bits(values)
    region = aim.region(block, type.size)
    block.memory.check_alignment(region, kind.alignment)
    block.memory.store(region, words, tags, "volatile" if kind.is_volatile else "")


def _in_memory(type: ir.Type) -> ir.Type:
    if not isinstance(type, ir.Scalar | ir.Pointer):
        raise NotModelled(f"using the bytes of a `{type.name}`")
    return type


def _load_local(block: ThreadBlock, aim: Aim, type: ir.Type) -> LaneValue:
    _check_local(block, aim, type)
    if aim.offsets is None:
        return aim.target.load(aim.least, type)
    if isinstance(type, ir.Handle):
        raise NotModelled(f"a `{type.name}` that differs between threads")
    offsets, places = np.unique(aim.offsets, return_inverse=True)
    cells = [split_tags(aim.target.load(offset, type)) for offset in offsets.tolist()]
    values, tags = (_chosen(aim.mask, column, places) for column in zip(*cells, strict=True))
    return aim.mask.spread(with_tags(values, tags))


def _chosen(mask: ThreadMask, cells: tuple[LaneValue, ...], places: Array) -> Array:
    """For each active lane, its own lane of the cell at its place."""
    if not any(cell.ndim for cell in cells):
        return np.asarray(np.array(cells, cells[0].dtype)[places])
    return np.asarray(np.stack([np.broadcast_to(cell, mask.gang.shape) for cell in cells])[places, mask.index])


def _check_local(block: ThreadBlock, aim: Aim, type: ir.Type) -> None:
    if not isinstance(aim.target, LocalObject):
        raise NotModelled("using the bytes of a function")
    whole = aim.target.type
    if aim.least < 0 or aim.greatest + type.size > whole.size:
        offsets = np.array([aim.least]) if aim.offsets is None else aim.offsets
        at = int(((offsets < 0) | (offsets + type.size > whole.size)).argmax())
        block.memory.name_thread(aim.mask.threads.item(at))
        touched = f"{offsets[at]}..{offsets[at] + type.size}"
        message = f"this touches bytes {touched} of a local `{whole.name}`, which has {whole.size}"
        raise block.core.fault("out-of-bounds", message)


def _stray(block: ThreadBlock, mask: ThreadMask, number: int) -> Exception:
    block.memory.name_thread(mask.threads.item(0))
    if number == NULL_TARGET:
        help = "check that whatever sets the pointer, such as Init, has run"
        return block.core.fault("out-of-bounds", "this goes through a null pointer", help=help)
    if number == NOWHERE or number not in block.targets.by_number:
        return block.core.fault("out-of-bounds", "this goes through an address that is in no allocation")
    return block.core.fault("out-of-bounds", "this goes through a pointer to a local of a function that has returned")
