"""Atomics of threads. Those that come at once take effect in the order of their threads."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ascinterp import ir
from ascinterp.checks.uninitialized import raced
from ascinterp.interpreter.simt import access
from ascinterp.interpreter.simt.block import ThreadBlock
from ascinterp.interpreter.simt.values import (
    LaneValue,
    ThreadMask,
    from_bits,
    result_tags,
    split_tags,
    to_bits,
    with_tags,
)
from ascinterp.machine.dtypes import Array
from ascinterp.machine.memory import Buffer, Memory
from ascinterp.machine.threads.region import ThreadRegion


def _either(condition: Any, one: Any, other: Any) -> Any:
    return np.where(condition, one, other) if condition.ndim else one if condition else other


# The new value, from the old one and the operands.
_UPDATES: dict[str, Callable[..., Any]] = {
    "simt.AtomicAdd": np.add,
    "simt.AtomicSub": np.subtract,
    "simt.AtomicMax": np.fmax,
    "simt.AtomicMin": np.fmin,
    "simt.AtomicAnd": np.bitwise_and,
    "simt.AtomicOr": np.bitwise_or,
    "simt.AtomicXor": np.bitwise_xor,
    "simt.AtomicExch": lambda old, value: value,
    "simt.AtomicInc": lambda old, limit: _either(old >= limit, old.dtype.type(0), old + 1),
    "simt.AtomicDec": lambda old, limit: _either((old == 0) | (old > limit), limit, old - 1),
    "simt.AtomicCas": lambda old, expected, value: _either(to_bits(old) == to_bits(expected), value, old),
}


def update(
    node: ir.Intrinsic, block: ThreadBlock, threads: Array, address: LaneValue, *operands: LaneValue
) -> LaneValue:
    operation, type = node.op, node.arguments["value"].type
    block.counts["atomics"] += threads.size
    everyone, result = ThreadMask.of_all(threads), None
    for aim in access.aims(block, everyone, address):
        _check_space(block, aim, type)
        own = [aim.mask.pick(operand) for operand in operands]
        old = aim.mask.spread(_update(operation, type, block, aim.region(block, type.size), own))
        result = old if result is None else aim.mask.merge(old, result, everyone)
    if type.size == 2 and not node.statics.get("inPair"):
        tag = block.tag_for(f"the unreliable result of an atomic on {type.name}")
        return with_tags(split_tags(result)[0], np.full(threads.size, tag))
    return result


def _check_space(block: ThreadBlock, aim: access.Aim, type: ir.Type) -> None:
    if isinstance(aim.target, Buffer) and (type.size < 8 or aim.target.memory.kind == "GM"):
        return
    block.memory.name_thread(aim.mask.threads.item(0))
    if isinstance(aim.target, Buffer):
        message, help = f"an atomic on {type.name} works only in GM, but this is in UB", "use a 32-bit type"
    else:
        message, help = (
            "an atomic works only in GM or UB, but this is a thread's own variable",
            "share a `__ubuf__` one",
        )
    raise block.core.fault("bad-argument", message, help=help)


def _update(
    operation: str, type: ir.Type, block: ThreadBlock, region: ThreadRegion, operands: list[LaneValue]
) -> LaneValue:
    memory, role = block.memory, block.role_of_atomic(operation)
    memory.check_alignment(region, type.size)
    memory.start_atomic(region, role)
    _, firsts, places = np.unique(region.offsets, return_index=True, return_inverse=True)
    cells = region.part(firsts)
    words, old_tags = memory.peek(cells)
    if old_tags is not None and operation != "simt.AtomicExch" and not _may_hold_tags(region.buffer.memory):
        _report_unwritten_start(block, cells, old_tags)
        old_tags = None
    values, tags = zip(*map(split_tags, operands), strict=True)
    new = from_bits(words, type).copy()
    is_old_wanted = bool(role) or block.core.machine.settings.is_stepped
    old = _in_turn(_UPDATES[operation], new, places, values, is_old_wanted)

    cell_tags = np.zeros(firsts.size, np.int16) if old_tags is None else old_tags.astype(np.int16)
    old_tags = cell_tags[places]
    if operation == "simt.AtomicExch":  # only the first thread gets what was there
        cell_tags[places] = tags[0]
        old_tags[firsts[places] != np.arange(places.size)] = 0
    elif cell_tags.any() or any(each.any() for each in tags):
        np.maximum.at(cell_tags, places, result_tags((old_tags, *tags)))
    changes = memory.changes + (not np.array_equal(to_bits(new), words))
    memory.put(cells, to_bits(new), block.memory_tags(cell_tags) if cell_tags.any() else None)
    memory.changes = changes
    return with_tags(old, old_tags)


def _may_hold_tags(memory: Memory) -> bool:
    return bool(memory.owner or memory.is_workspace)


def _report_unwritten_start(block: ThreadBlock, cells: ThreadRegion, tags: Array) -> None:
    block.memory.name_thread(cells.threads.item(int(tags.argmax())))
    message = f"an atomic starts from bytes of `{cells.buffer.name}` that nothing wrote"
    help = "fill them first: on the host, or in the kernel and then SyncAll"
    finding = block.core.finding("uninitialized", message, help=help, buffers=[cells.buffer.name])
    block.core.machine.report(finding, symptom=raced(cells.buffer.memory))


def _in_turn(combine: Any, cells: Array, places: Array, operands: tuple[Array, ...], is_old_wanted: bool) -> Array:
    """Updates the cells, and gives what each thread found in its own."""
    old = cells[places]
    if cells.size == places.size:
        cells[places] = combine(old, *operands)
    elif isinstance(combine, np.ufunc) and not is_old_wanted:
        combine.at(cells, places, *operands)
    else:
        for turn, (place, *own) in enumerate(zip(places.tolist(), *operands, strict=True)):
            old[turn] = before = cells[place]
            cells[place] = combine(before, *own)
    return old
