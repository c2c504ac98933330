"""DataCopy and DataCopyPad between GM and UB, and within UB. Copies that touch other memories are the cube's."""

import math
from functools import lru_cache
from operator import index as defined
from types import ModuleType
from typing import Any

import numpy as np

from ascinterp.machine.changed import ChangedInt
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array, DType
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.tape import repeatable
from ascinterp.ops.atomics import Store, gm_store
from ascinterp.ops.elements import pack
from ascinterp.ops.registry import NotModelled, op
from ascinterp.ops.special import SpecialRegisters
from ascinterp.spec.chips import BLOCK_BYTES, whole_blocks

Steps = tuple[tuple[int, int], ...]

MOST_REWRITTEN_BYTES = 1 << 22
_VECTOR_MEMORIES = ("GM", "UB")


class CopyModes:
    def __init__(self, core: Core) -> None:
        self.pad_value: tuple[bytes, int] | None = None  # from SetPadValue, with its tag
        # By the target's memory: the loops around each copy, as steps in the target and in the source.
        self.loops: dict[str, tuple[Steps, Steps]] = {}
        self.looped_at = core.stack
        core.state(SpecialRegisters).on_reset.append(self.loops.clear)
        core.at_end.append(lambda: self._report_loops(core))

    def _report_loops(self, core: Core) -> None:
        if self.loops:
            message = "copies still repeat in the loops of SetLoopModePara when the kernel ends"
            help = "call ResetLoopModePara after the last copy that needs them"
            core.report("bad-argument", message, stack=self.looped_at, exemption="only-the-manual", help=help)


def is_for_cube(dst: Tensor, src: Tensor) -> bool:
    return dst.buffer.memory.kind not in _VECTOR_MEMORIES or src.buffer.memory.kind not in _VECTOR_MEMORIES


def cube_copies() -> ModuleType:
    """Imported late, so that a vector kernel starts without it."""
    from ascinterp.ops.cube import copies

    return copies


def move(pipe: Pipe, target: Region, source: Region, store: Store = Pipe.write) -> None:
    data, tags = pipe.read(source)
    store(pipe, target, data, tags)


def issue(core: Core, target: Region, source: Region) -> None:
    """Copy on the pipe that joins the two memories."""
    if target.buffer.memory.kind == "GM":
        if (store := gm_store(core)) is Pipe.write:
            core.pipes["MTE3"].issue(Pipe.copy, target, source)
        else:
            core.pipes["MTE3"].issue(move, target, source, store)
    elif source.buffer.memory.kind == "GM":
        core.pipes["MTE2"].issue(Pipe.copy, target, source)
    else:
        _check_overlap(core, target, source)
        core.pipes["V"].issue(Pipe.copy, target, source)


def _check_overlap(core: Core, target: Region, source: Region) -> None:
    if target.start > source.start and target.overlap(source):
        core.report(
            "operand-overlap",
            f"the copy overwrites part of `{source.buffer.name}` that it may not have read yet",
            help="copy through another buffer",
        )


def check_size(core: Core, target: Region) -> None:
    """Strides of zero would let a copy stay in bounds, and yet run for hours."""
    size = target.length * math.prod(count for count, _ in target.steps)
    if size > max(target.high - target.low, MOST_REWRITTEN_BYTES):
        message = f"the copy writes {size:,} bytes into a range of {target.high - target.low:,}"
        raise core.fault("operand-overlap", message, help="check the loop sizes and the target's strides")


def _regions(
    core: Core, dst: Tensor, src: Tensor, dst_length: int, src_length: int, dst_steps: Steps, src_steps: Steps
) -> tuple[Region, Region] | None:
    """The operands inside any loops of SetLoopModePara; None if those run no times."""
    kind = dst.buffer.memory.kind
    loops = core.state(CopyModes).loops
    if kind in loops and kind != src.buffer.memory.kind:
        dst_loops, src_loops = loops[kind]
        if not all(count for count, _ in dst_loops):
            return None
        dst_steps, src_steps = dst_loops + dst_steps, src_loops + src_steps
        check_size(core, Region(dst.buffer, dst.offset, dst_length, dst_steps))
    return Region(dst.buffer, dst.offset, dst_length, dst_steps), Region(src.buffer, src.offset, src_length, src_steps)


def _copy_run(core: Core, dst: Tensor, src: Tensor, length: int) -> None:
    if not core.state(CopyModes).loops:
        issue(core, Region(dst.buffer, dst.offset, length), Region(src.buffer, src.offset, length))
    elif regions := _regions(core, dst, src, length, length, (), ()):
        issue(core, *regions)


def _copy_rows(core: Core, dst: Tensor, src: Tensor, rows: int, length: int, dst_pitch: int, src_pitch: int) -> None:
    if rows == 1 or dst_pitch == src_pitch == length:
        _copy_run(core, dst, src, rows * length)
    elif regions := _regions(core, dst, src, length, length, ((rows, dst_pitch),), ((rows, src_pitch),)):
        issue(core, *regions)


def _gap(core: Core, tensor: Tensor, stride: int) -> int:
    """Reports a stride that nothing wrote, or that C++ has silently changed."""
    if stride.__class__ is ChangedInt:
        stride.becomes_offset(tensor.buffer, tensor.offset + int(stride), core.stack)
    return defined(stride)


def counted_bytes(dst: Tensor, src: Tensor, count: int) -> int:
    """Between two local tensors, the SDK counts a pair of 4-bit elements as one."""
    bits = src.dtype.bits
    if bits < 8 and "GM" not in (dst.buffer.memory.kind, src.buffer.memory.kind):
        return count
    return count * bits // 8


@op("copy.DataCopyCount")
def copy_count(core: Core, dst: Tensor, src: Tensor, count: int) -> None:
    if is_for_cube(dst, src):
        cube_copies().copy_count(core, dst, src, count)
    elif core.kind == "vector":
        size = counted_bytes(dst, src, defined(count))
        if size >= BLOCK_BYTES:
            _copy_run(core, dst, src, size - size % BLOCK_BYTES)


@op("copy.DataCopy")
def copy_blocks(core: Core, dst: Tensor, src: Tensor, params: Any) -> None:
    if is_for_cube(dst, src):
        cube_copies().copy_blocks(core, dst, src, params)
    elif core.kind == "vector" and params.blockCount and params.blockLen:
        length = defined(params.blockLen) * BLOCK_BYTES
        rows, dst_gap, src_gap = defined(params.blockCount), 0, 0
        if rows > 1:
            dst_gap, src_gap = _gap(core, dst, params.dstStride), _gap(core, src, params.srcStride)
        _copy_rows(core, dst, src, rows, length, length + dst_gap * BLOCK_BYTES, length + src_gap * BLOCK_BYTES)


@op("copy.DataCopyEnhanced")
def copy_enhanced(core: Core, dst: Tensor, src: Tensor, params: Any) -> None:
    """On these chips the extra parameters have no effect, except out of L0C."""
    if src.buffer.memory.kind == "L0C":
        raise NotModelled("DataCopy out of L0C with DataCopyEnhancedParams")
    copy_blocks(core, dst, src, params)


def _rows(core: Core, in_gm: Tensor, params: Any, ub_field: str, gm_field: str) -> tuple[int, int, int, int]:
    """DataCopyPad's number of rows, their bytes, and the gaps between them in UB and in GM, as bytes."""
    rows, length = defined(params.blockCount), defined(params.blockLen)
    if rows == 1:
        return rows, length, 0, 0
    return rows, length, defined(getattr(params, ub_field)) * BLOCK_BYTES, _gap(core, in_gm, getattr(params, gm_field))


@op("copy.DataCopyPadOut")
def copy_out(core: Core, dst: Tensor, src: Tensor, params: Any, mode: str = "Normal") -> None:
    if is_for_cube(dst, src):
        raise NotModelled(f"DataCopyPad from {src.buffer.memory.kind} to GM")
    if core.kind == "vector" and params.blockCount and params.blockLen:
        rows, length, ub_gap, gm_gap = _rows(core, dst, params, "srcStride", "dstStride")
        pitch = length if mode == "Compact" else whole_blocks(length) + ub_gap
        _copy_rows(core, dst, src, rows, length, length + gm_gap, pitch)


@op("copy.DataCopyPadIn")
def copy_in(
    core: Core, dst: Tensor, src: Tensor, params: Any, pad: Any, mode: str = "Normal", from_register: bool | None = None
) -> None:
    kind = dst.buffer.memory.kind
    if core.kind != ("vector" if kind == "UB" else "cube") or not params.blockCount or not params.blockLen:
        return
    dtype = dst.dtype
    rows, length, ub_gap, gm_gap = _rows(core, src, params, "dstStride", "srcStride")
    left = right = 0
    if mode == "Compact":
        width = whole_blocks(rows * length)
        if width == rows * length:
            _copy_rows(core, dst, src, rows, length, length, length + gm_gap)
            return
        dst_steps: Steps = ()
    else:
        left, right = pad.leftPadding * dtype.size, pad.rightPadding * dtype.size
        width = whole_blocks(left + length + right)
        if width == length:
            _copy_rows(core, dst, src, rows, length, length + ub_gap, length + gm_gap)
            return
        dst_steps = ((rows, width + ub_gap),) if rows > 1 else ()
    src_steps = ((rows, length + gm_gap),) if rows > 1 else ()
    if regions := _regions(core, dst, src, width, length, dst_steps, src_steps):
        filler, tag = _filler(core, dst, params, pad, bool(left or right), mode, from_register)
        core.pipes["MTE2"].issue(_move_padded, *regions, left, dtype.size, filler, tag)


def _filler(
    core: Core, dst: Tensor, params: Any, pad: Any, has_margins: bool, mode: str, from_register: bool | None
) -> tuple[bytes | None, int]:
    """The element that fills each row, or None for the row's own first; and its tag.

    The C API says whether the pad register is used. DataCopyPad uses it for margins.
    """
    if from_register is None:
        from_register = has_margins
    size = dst.dtype.size
    if pad.isPad and (has_margins or core.chip.pads_tails_with_value):
        if not hasattr(params, "rsv"):  # the older parameter structs give the value's bits
            return defined(pad.paddingValue).to_bytes(8, "little")[:size], 0
        if size == 8 and any(pack(dst.dtype, pad.paddingValue)[0]):
            raise core.fault("bad-argument", "64-bit elements can only be padded with 0")
        return pack(dst.dtype, pad.paddingValue)
    if from_register and (chosen := core.state(CopyModes).pad_value):
        return (chosen[0] * size)[:size], chosen[1]
    if not from_register and mode != "Compact":
        return None, 0
    padding = f"the padding that {core.stack[0].callee} adds to `{dst.buffer.name}`"
    return None, core.machine.origins.tag(padding, core.stack, True)


@repeatable
def _move_padded(
    pipe: Pipe, target: Region, source: Region, left: int, size: int, filler: bytes | None, tag: int
) -> None:
    data, tags = pipe.read(source)
    rows = math.prod(count for count, _ in target.steps)
    right = left + data.size // rows
    if rows == 1:
        row = data.tobytes()
        element = filler or row[:size]
        padded = np.frombuffer(element * (left // size) + row + element * ((target.length - right) // size), np.uint8)
    else:
        data = data.reshape(rows, -1)
        first = np.frombuffer(filler, np.uint8) if filler else np.ascontiguousarray(data[:, :size])
        padded = np.empty((rows, target.length), np.uint8)
        padded.view(f"u{size}")[...] = first.view(f"u{size}")
        padded[:, left:right] = data
    if tags is None:
        pipe.write(target, padded, _margin_tags(rows, target.length, left, right, tag) if tag else None)
    else:
        merged = _margin_tags(rows, target.length, left, right, tag).copy()
        merged[:, left:right] = tags = tags.reshape(rows, -1)
        if filler is None and not tag:  # copies of the first element
            merged[:, right:] = tags[:, :size].max(axis=1, keepdims=True)
        pipe.write(target, padded, merged)


@lru_cache(maxsize=16)
def _margin_tags(rows: int, width: int, left: int, right: int, tag: int) -> Array:
    tags = np.full((rows, width), tag, np.uint8)
    tags[:, left:right] = 0
    return tags


@op("copy.SetPadValue")
def set_pad_value(core: Core, T: DType, value: Any) -> None:
    core.state(CopyModes).pad_value = pack(T, value)


@op("copy.SetLoopModePara")
def set_loops(core: Core, loops: Any, direction: str) -> None:
    target = "GM" if direction == "UB_TO_OUT" else "UB"
    modes = core.state(CopyModes)
    modes.looped_at = core.stack
    modes.loops[target] = (
        ((loops.loop2Size, loops.loop2DstStride), (loops.loop1Size, loops.loop1DstStride)),
        ((loops.loop2Size, loops.loop2SrcStride), (loops.loop1Size, loops.loop1SrcStride)),
    )


@op("copy.ResetLoopModePara")
def reset_loops(core: Core, direction: str) -> None:
    core.state(CopyModes).loops.pop("GM" if direction == "UB_TO_OUT" else "UB", None)
