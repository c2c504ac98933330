"""Calls that pick elements or blocks by offset or by pattern."""

from collections.abc import Sequence
from operator import index
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, Array
from ascinterp.machine.instructions import Outline
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region, Scattered
from ascinterp.ops.numerics.control import Control
from ascinterp.ops.numerics.elementwise import function
from ascinterp.ops.own_order import order_after
from ascinterp.ops.registry import op
from ascinterp.ops.scratch import destroy
from ascinterp.ops.vector.lanes import first_lanes, whole_repeats
from ascinterp.ops.vector.masks import Mask, MaskState, lanes_for
from ascinterp.ops.vector.operands import (
    Operand,
    Tags,
    blocks,
    issue,
    leading,
    load,
    move,
    name_of,
    store,
    too_many,
    width_of,
    worst,
)
from ascinterp.ops.vector.overlap import check_apart, rewrites
from ascinterp.spec.chips import BLOCK_BYTES

BLOCKS = 8  # in a repeat
# GatherMask's built-in patterns: the first element taken, and the distance to the next.
PATTERNS = {1: (0, 2), 2: (1, 2), 3: (0, 4), 4: (1, 4), 5: (2, 4), 6: (3, 4), 7: (0, 1)}


@op("vector.Brcb")
def broadcast_to_blocks(core: Core, dst: Tensor, src: Tensor, repeats: int, params: Any) -> None:
    if core.kind == "cube" or not repeats:
        return
    origin = Operand(core, src, "src", whole_repeats(repeats, BLOCKS))
    width = width_of(src.dtype)
    target = Operand(
        core, dst, "dst", whole_repeats(repeats, width), blocks(params.dstBlkStride or 1, params.dstRepStride)
    )
    check_apart(core, target, origin)
    issue(core, ("Load", "Store"), src.dtype, repeats, move, target, origin, lambda a: a.repeat(width // BLOCKS))


def _indexed(pipe: Pipe, tensor: Tensor, role: str, base: int, offsets: Operand, size: int) -> Scattered:
    """The pieces of `size` bytes that a tensor of byte offsets points at."""
    core = pipe.core
    values, tags = offsets.load(pipe)
    if tags is not None:
        core.use_undefined(int(tags.max()), "an address")
        values = np.where(tags, 0, values)
    if size <= 2 and core.chip.has_narrow_gather_offsets and (most := int(values.max())) >= size << 16:
        message = (
            f"{core.stack[0].callee} has the offset {most:,}, but for this type offsets must be below {size << 16:,}"
        )
        raise core.fault("bad-argument", message, help="move the base address, or work on a smaller part at a time")
    # The hardware adds in 32 bits, so a negative offset reaches back from the base.
    addresses = (values + np.uint32(base % (1 << 32))).view(np.int32).astype(np.int64)
    if (wrong := np.flatnonzero(addresses % size)).size:
        raise core.fault(
            "misaligned",
            f"{core.stack[0].callee} reaches byte {addresses[wrong[0]]} of {name_of(core, role, tensor)} in lane "
            f"{wrong[0]}, which is not a multiple of {size}",
            help=f"offsets are in bytes: multiply each index by {size}",
        )
    return Scattered(tensor.buffer, addresses + tensor.offset, size)


def _report_overlap(core: Core, dst: Tensor, src: Tensor, repeats: int) -> None:
    message = (
        f"{core.stack[0].callee} does not allow {name_of(core, 'dst', dst)} to overlap {name_of(core, 'src', src)}"
    )
    exemption = "only-the-manual" if repeats == 1 else ""  # one repeat reads all before it writes
    core.report("operand-overlap", message, exemption=exemption, help="give the result a buffer of its own")


def _fetch(pipe: Pipe, target: Operand, src: Tensor, base: int, offsets: Operand, size: int) -> tuple[Array, Tags]:
    core = pipe.core
    region = _indexed(pipe, src, "src", base, offsets, size)
    if region.overlap(target.region):
        _report_overlap(core, target.tensor, src, target.layout.lanes.repeats)
    return load(pipe, region, src.dtype)


def _gather(pipe: Pipe, target: Operand, src: Tensor, base: int, offsets: Operand, size: int) -> None:
    target.store(pipe, *_fetch(pipe, target, src, base, offsets, size))


@op("vector.Gather", "vector.Scatter")
def gather_or_scatter(
    core: Core,
    op: str,
    dst: Tensor,
    offsets: Tensor,
    base: int,
    src: Tensor | None = None,
    count: int | None = None,
    mask: Mask = None,
    repeats: int = 1,
    repeatStride: int = 8,
) -> None:
    if not (lanes := lanes_for(core, dst, count, mask, repeats)):
        return
    where = Operand(core, offsets, "offsets", lanes)
    dtype = dst.dtype
    if src is None:  # the bare instruction, whose base is an address
        src = Tensor(core.memory("UB").whole, 0, 0, dtype)
    if op == "Gather":
        target = Operand(core, dst, "dst", lanes, blocks(1, repeatStride))
        issue(core, ("Load", "Gather", "Store"), dtype, lanes.repeats, _gather, target, src, base, where, dtype.size)
        return
    origin = Operand(core, src, "src", lanes, blocks(1, repeatStride))

    def scatter(pipe: Pipe) -> None:
        region = _indexed(pipe, dst, "dst", base, where, dtype.size)
        if np.unique(region.offsets).size < region.offsets.size:
            message = "Scatter writes one place from several lanes, and which of them wins is not defined"
            core.report("bad-argument", message, help="make the offsets distinct")
        if region.overlap(origin.region):
            _report_overlap(core, dst, src, lanes.repeats)
        values, tags = origin.load(pipe)
        store(pipe, region, dtype, values.copy(), tags)

    issue(core, ("Load", "Load", "Scatter"), dtype, lanes.repeats, scatter)


@op("vector.Gatherb")
def gather_blocks(core: Core, dst: Tensor, src: Tensor, offsets: Tensor, repeats: int, params: Any) -> None:
    if core.kind == "cube" or not repeats:
        return
    lanes = whole_repeats(repeats, width_of(src.dtype))
    target = Operand(core, dst, "dst", lanes, blocks(params.dstBlkStride or 1, params.dstRepStride))
    where = Operand(core, offsets, "offsets", whole_repeats(repeats, BLOCKS))
    issue(core, ("Load", "Gather", "Store"), src.dtype, repeats, _gather, target, src, 0, where, BLOCK_BYTES)


@op("vector.BilinearInterpolation")
def interpolate(
    core: Core,
    dst: Tensor,
    src: Tensor,
    offsets: Tensor,
    weights: Tensor,
    mask: Mask,
    terms: int,
    weightPerBlock: bool,
    blockStride: int,
    rowStride: int,
    rows: int,
    destroyed: Sequence[Region] = (),
) -> None:
    """Each row of the result is a weighted sum of `terms` gathered repeats."""
    if not (lanes := lanes_for(core, dst, None, mask, rows)):
        return
    dtype, repeats = dst.dtype, rows * terms
    strides = blockStride * BLOCK_BYTES, rowStride * dtype.size
    target = Operand(core, dst, "dst", lanes, strides)
    if rewrites(target.layout):
        message = f"the rows that {core.stack[0].callee} writes overlap each other"
        core.report("operand-overlap", message, help="make `vROffset` at least as long as a row with its gaps")
    where = Operand(core, offsets, "offsets", whole_repeats(repeats, BLOCKS))
    each = BLOCKS if weightPerBlock else 1
    factors = leading(core, weights, "weights", repeats * each)
    saturate = core.state(Control).arithmetic_saturates(dtype)
    multiply, add = (function(name, dtype, saturate=saturate) for name in ("Mul", "Add"))

    def by_term(values: Array) -> Array:
        return values.repeat(repeats * lanes.width // values.size).reshape(rows, terms, lanes.width)

    def run(pipe: Pipe) -> None:
        (a, a_tags), (b, b_tags) = _fetch(pipe, target, src, 0, where, BLOCK_BYTES), factors.load(pipe)
        products = multiply(by_term(a), by_term(b))
        total = products[:, 0]
        for term in range(1, terms):
            total = add(total, products[:, term])
        tags = worst(*[by_term(each).max(axis=1) for each in (a_tags, b_tags) if each is not None])
        destroy(pipe, destroyed)
        target.store(pipe, lanes.pick(total), None if tags is None else lanes.pick(tags))

    issue(core, Outline(("Load", "Gather", "Load", "Mul", "Add")), dtype, repeats, run)


class LastKept:
    """How many elements the latest GatherMask kept."""

    def __init__(self, core: Core) -> None:
        self.count = 0


@op("vector.LastKept")
def last_kept(core: Core) -> int:
    return core.state(LastKept).count


@op("vector.GatherMask")
def gather_by_mask(
    core: Core, dst: Tensor, src: Tensor, pattern: Any, params: Any, counts: bool | None = None, mask: int = 0
) -> int:
    if core.kind == "cube":
        return 0
    state = core.state(MaskState)
    if counts is None:  # the bare instruction, which obeys the mask register
        counts, mask = state.counter, state.low
    else:
        state.counter = False
    kept = _keep(core, dst, src, pattern, index(mask) if counts else width_of(dst.dtype), params)
    core.state(LastKept).count = kept
    return kept


def _keep(core: Core, dst: Tensor, src: Tensor, pattern: Any, width: int, params: Any) -> int:
    dtype, repeats = dst.dtype, params.repeatTimes
    if not repeats or not width:
        return 0
    if repeats * width > 16 * core.chip.physical_ub:
        raise too_many(core, repeats * width)
    lanes = whole_repeats(repeats, width)
    bits = None
    if isinstance(pattern, Tensor):
        size = -(-width // 8)
        bits = Operand(
            core, pattern, "pattern", whole_repeats(repeats, size), blocks(1, params.src1RepeatStride), DTYPES["uint8"]
        )
    else:
        first, step = PATTERNS[index(pattern)]
    origin = Operand(core, src, "src", lanes, blocks(params.src0BlockStride, params.src0RepeatStride))
    kept = 0

    def squeeze(pipe: Pipe) -> None:
        nonlocal kept
        chosen: Any
        if bits is None:
            chosen = slice(None), slice(first, None, step)
        else:
            data, bit_tags = bits.load(pipe)
            if bit_tags is not None:
                core.use_undefined(int(bit_tags.max()), "an address")
            chosen = np.unpackbits(data.reshape(repeats, -1), axis=1, count=width, bitorder="little").view(bool)
        values, tags = (None if a is None else a.reshape(repeats, width)[chosen].flatten() for a in origin.load(pipe))
        assert values is not None
        if kept := values.size:
            Operand(core, dst, "dst", first_lanes(kept, width_of(dtype))).store(pipe, values, tags)

    issue(core, Outline(("Load", "Squeeze", "Store")), dtype, repeats * -(-width // width_of(dtype)), squeeze)
    order_after(core, "vector.GatherMask")
    return kept
