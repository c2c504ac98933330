"""The calls that threads make together, for both ways of running them.

Each takes the block, the active threads in order, and arrays with an element for each of those. It gives such an array.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import prod
from typing import Any

import numpy as np

from ascinterp import ir
from ascinterp.interpreter.simt import atomics
from ascinterp.interpreter.simt.block import IDLE_LANE, ThreadBlock, coordinates
from ascinterp.interpreter.simt.targets import target_number
from ascinterp.interpreter.simt.values import (
    LaneValue,
    Tainted,
    ThreadMask,
    lane_type,
    result_tags,
    split_tags,
    with_tags,
)
from ascinterp.machine.dtypes import Array
from ascinterp.machine.memory import Buffer
from ascinterp.ops.registry import NotModelled
from ascinterp.spec.rows.simt.threads import WARP_SIZE

JointCall = Callable[..., LaneValue]

_REDUCTIONS: dict[str, Callable[[Array, Array], Array]] = {"Add": np.add, "Max": np.fmax, "Min": np.fmin}


def is_coordinate(node: ir.Intrinsic) -> bool:
    return node.op in COORDINATES


def coordinate(node: ir.Intrinsic) -> Callable[[ThreadBlock, Any], LaneValue]:
    """For threadIdx and the like: a function of the block, and of one thread or an array of them."""
    axis = node.statics.get("axis", 0)
    if not isinstance(axis, int) or not 0 <= axis < 3:
        raise NotModelled(f"axis {axis} of `{node.name}`")
    return partial(COORDINATES[node.op], axis)


def _thread_index(axis: int, block: ThreadBlock, threads: Any) -> LaneValue:
    return coordinates(block.shape.extents, block.shape.blocks)[axis].take(threads)


def _block_index(axis: int, block: ThreadBlock, threads: Any) -> LaneValue:
    shape, grid = block.shape, _grid(block)
    index = np.uint32(shape.first_block * block.core.machine.grid.vectors + block.core.sub_block)
    if shape.blocks > 1:
        index = index + _thread_index(3, block, threads)
    if axis:
        index = index // prod(grid[:axis])
    return index if prod(grid[axis + 1 :]) == 1 else index % grid[axis]


def _grid(block: ThreadBlock) -> tuple[int, int, int]:
    """Beside other code, it is one row of the vector cores."""
    machine = block.core.machine
    return machine.settings.grid or (machine.grid.blocks * machine.grid.vectors, 1, 1)


COORDINATES: dict[str, Callable[[int, ThreadBlock, Any], LaneValue]] = {
    "simt.ThreadIdx": _thread_index,
    "simt.BlockIdx": _block_index,
    "simt.BlockDim": lambda axis, block, threads: np.uint32(block.shape.extents[axis]),
    "simt.GridDim": lambda axis, block, threads: np.uint32(_grid(block)[axis]),
    "simt.LaneId": lambda axis, block, threads: np.int32(threads % block.shape.block_size % WARP_SIZE),
}


def joint_call(node: ir.Intrinsic) -> JointCall | None:
    """It takes `node.arguments` in their order."""
    family, _, name = node.op.partition(".")
    if family != "simt":
        return None
    if name.startswith("Atomic"):
        return partial(atomics.update, node)
    if name.startswith("Reduce"):
        return partial(_reduce, _REDUCTIONS[name.removeprefix("Reduce")])
    if name == "Space" and node.result:
        return partial(_space, node.result.type)
    calls: dict[str, JointCall] = {
        "Barrier": ThreadBlock.barrier,
        "Fence": partial(_fence, True),
        "BlockFence": partial(_fence, False),
        "Ballot": _ballot,
        "Shuffle": _shuffle,
        "Invalidate": _invalidate,
    }
    return calls.get(name)


def _fence(reaches_other_blocks: bool, block: ThreadBlock, threads: Array) -> None:
    block.counts["fences"] += threads.size
    block.memory.order.fence(threads, reaches_other_blocks)


def _invalidate(block: ThreadBlock, threads: Array, address: LaneValue) -> None:
    block.memory.drops_cache = True


def _by_warp(threads: Array, values: Array) -> tuple[Array, Array]:
    """A row of lanes for each warp from the first to the last, with zeroes for those that are not active."""
    places = threads - threads[0] // WARP_SIZE * WARP_SIZE
    rows = np.zeros((places[-1] // WARP_SIZE + 1, WARP_SIZE), values.dtype)
    rows.reshape(-1)[places] = values
    return rows, places // WARP_SIZE


def _spread_tags(threads: Array, result: Array, operand: LaneValue) -> LaneValue:
    """One undefined lane spoils its warp's result."""
    if operand.__class__ is not Tainted:
        return result
    rows, warps = _by_warp(threads, operand.tags)
    return with_tags(result, result_tags((rows.max(axis=1)[warps],)))


def _ballot(block: ThreadBlock, threads: Array, predicate: LaneValue) -> LaneValue:
    block.counts["warp calls"] += threads.size
    rows, warps = _by_warp(threads, split_tags(predicate)[0] != 0)
    return _spread_tags(threads, np.packbits(rows, bitorder="little").view(np.uint32)[warps], predicate)


def _shuffle(block: ThreadBlock, threads: Array, value: LaneValue, lane: LaneValue, width: LaneValue) -> LaneValue:
    block.counts["warp calls"] += threads.size
    if lane.__class__ is Tainted:
        lane = block.defined(ThreadMask.of_all(threads), lane, "an address")
    wanted = threads - threads % WARP_SIZE + lane % WARP_SIZE
    sources = np.minimum(np.searchsorted(threads, wanted), threads.size - 1)
    is_active = threads[sources] == wanted
    values, tags = split_tags(value)
    if value.__class__ is not Tainted and is_active.all():
        return values[sources]
    idle = block.tag_for(IDLE_LANE)
    tags = np.where(is_active, np.broadcast_to(tags, threads.shape)[sources], idle)
    return with_tags(np.where(is_active, values[sources], values.dtype.type(0)), tags)


def _reduce(
    combine: Callable[[Array, Array], Array], block: ThreadBlock, threads: Array, value: LaneValue
) -> LaneValue:
    """As a tree over neighbouring lanes."""
    block.counts["warp calls"] += threads.size
    rows, warps = _by_warp(threads, split_tags(value)[0])
    is_active, _ = _by_warp(threads, np.ones(threads.size, bool))
    while rows.shape[1] > 1:
        left, right, has_left, has_right = rows[:, ::2], rows[:, 1::2], is_active[:, ::2], is_active[:, 1::2]
        rows = np.where(has_left & has_right, combine(left, right), np.where(has_left, left, right))
        is_active = has_left | has_right
    return _spread_tags(threads, rows[warps, 0], value)


def _space(type: ir.Type, block: ThreadBlock, threads: Array, address: LaneValue) -> LaneValue:
    """0 for GM, 1 for UB and 2 for a local object."""
    pointers, tags = split_tags(address)
    numbers, places = np.unique(target_number(pointers), return_inverse=True)
    targets = map(block.targets.by_number.get, numbers.tolist())
    spaces = [bool(each.memory.owner) if isinstance(each, Buffer) else 2 * bool(each) for each in targets]
    return with_tags(np.array(spaces, lane_type(type))[places], tags)
