"""SetDeqScale, and CastDequant from int16 to half-blocks of 8-bit integers."""

from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, Array
from ascinterp.machine.instructions import Outline
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Scattered
from ascinterp.ops.registry import op
from ascinterp.ops.special import SpecialRegisters
from ascinterp.ops.vector.arithmetic import lanewise
from ascinterp.ops.vector.masks import Mask, lanes_for
from ascinterp.ops.vector.operands import Constant, Operand, issue, leading, store, strides_of, worst
from ascinterp.ops.vector.overlap import check_in_place
from ascinterp.spec.chips import BLOCK_BYTES

ENTRIES = 16
OFFSET_BIT, SIGN_BIT = 37, 46


class DeqScale:
    """What SetDeqScale chose for int16 to 8 bits."""

    def __init__(self, core: Core) -> None:
        self.entry: int | None = None  # one scale
        self.table: Tensor | None = None  # a scale for each lane of a block


def _choose(core: Core, half: float | None = None, entry: int | None = None, table: Tensor | None = None) -> None:
    """A chip has one register for all three, or keeps the first apart."""
    shared = core.chip.shares_dequantise_scale
    if shared or half is not None:
        core.state(SpecialRegisters).deq_scale = half
    if shared or half is None:
        state = core.state(DeqScale)
        state.entry, state.table = entry, table


def _entry(scale: float, offset: int, is_signed: bool) -> int:
    return int(np.float32(scale).view(np.uint32)) | (offset & 0x1FF) << OFFSET_BIT | bool(is_signed) << SIGN_BIT


@op("vector.SetDeqScale")
def set_scale(core: Core, scale: float, offset: int | None = None, isSigned: bool = False) -> None:
    if offset is None:
        _choose(core, half=float(scale))
    else:
        _choose(core, entry=_entry(scale, offset, isSigned))


@op("vector.SetDeqTable")
def set_table(core: Core, dst: Tensor, table: Any) -> None:
    if core.kind == "cube":
        return
    _choose(core, table=dst)
    entries = np.array([_entry(*lane) for lane in zip(*table, strict=True)], np.uint64)
    core.pipes["V"].issue(leading(core, dst, "dst", ENTRIES, DTYPES["uint64"]).store, entries)


@op("vector.CastDequant")
def cast_dequant(
    core: Core,
    dst: Tensor,
    src0: Tensor,
    isVecDeq: bool,
    halfBlock: bool,
    count: int | None = None,
    mask: Mask = None,
    repeats: int = 1,
    params: Any = None,
    isSetMask: bool = True,
) -> None:
    if core.kind == "vector" and src0.dtype.name == "int32":
        lanewise(core, "Cast", dst, src0, None, count, mask, repeats, params, isSetMask)
        return
    if not (lanes := lanes_for(core, src0, count, mask, repeats, isSetMask)):
        return
    origin = Operand(core, src0, "src0", lanes, strides_of(params, "src0"))
    target = Operand(core, dst, "dst", lanes, strides_of(params, "dst"), src0.dtype)
    check_in_place(core, target, origin)
    scales = _scales(core, isVecDeq)
    # Each block of 16 inputs fills one half of a block.
    block, byte = np.divmod(target.layout.addresses()[0], BLOCK_BYTES)
    lane = byte // 2
    starts = dst.offset + block * BLOCK_BYTES + lane
    results, others = (starts + ENTRIES, starts) if halfBlock else (starts, starts + ENTRIES)

    def dequantise(pipe: Pipe) -> None:
        (values, tags), (entries, entry_tags) = origin.load(pipe), scales.load(pipe)
        tags = worst(tags, None if entry_tags is None else entry_tags[lane])
        store(pipe, Scattered(dst.buffer, results, 1), dst.dtype, _dequantised(values, entries[lane]), tags)
        if core.chip.dequantises_whole_blocks and count is not None:  # this form writes whole blocks
            pipe.write(Scattered(dst.buffer, others, 1), np.zeros(others.size, np.uint8))

    instructions = ("Load", "Cast", "Mul", "Cast") * 2 + ("Or", "Max", "Min", "Add", "Cast", "Gather", "Store")
    issue(core, Outline(instructions), src0.dtype, lanes.repeats, dequantise)


def _scales(core: Core, per_lane: bool) -> Operand | Constant:
    state = core.state(DeqScale)
    if per_lane and state.table is not None:
        return leading(core, state.table, "table", ENTRIES, DTYPES["uint64"])
    if not per_lane and state.entry is not None:
        return Constant(np.full(ENTRIES, state.entry, np.uint64), None)
    needed = "SetDeqScale(tensor, VdeqInfo)" if per_lane else "SetDeqScale(scale, offset, signMode)"
    message = f"{core.stack[0].callee} with isVecDeq = {str(bool(per_lane)).lower()} has no scale of that kind"
    raise core.fault("bad-argument", message, help=f"call {needed} first")


def _dequantised(values: Array, entries: Array) -> Array:
    scale = (entries & 0xFFFFE000).astype(np.uint32).view(np.float32)  # the hardware keeps ten bits of fraction
    offset = (entries >> OFFSET_BIT << 7).astype(np.int16) >> 7
    low = np.where(entries >> SIGN_BIT & 1, -128, 0)
    scaled = np.clip(np.rint(values * scale), -256, 255).astype(np.int16)
    result: Array = np.clip(scaled + offset, low, low + 255).astype(np.uint8)
    return result
