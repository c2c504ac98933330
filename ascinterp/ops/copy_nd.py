"""Copies between GM and UB that gather several dimensions, or change between the ND and NZ layouts."""

from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.tape import repeatable
from ascinterp.ops.copy import Steps, check_size, cube_copies, is_for_cube, issue
from ascinterp.ops.elements import pack
from ascinterp.ops.registry import NotModelled, op
from ascinterp.ops.tensor import Shaped
from ascinterp.ops.validate import aligned, in_range
from ascinterp.spec.chips import BLOCK_BYTES
from ascinterp.spec.rows.copy_nd import UNSET_PADDING

_FRACTAL = 16  # elements along each side


@op("copy_nd.DataCopySlice")
def copy_slices(core: Core, dst: Tensor, src: Tensor, dstSlices: list[Any], srcSlices: list[Any], rank: int) -> None:
    if is_for_cube(dst, src):
        raise NotModelled("a sliced DataCopy outside GM and UB")
    if core.kind != "vector":
        return
    in_range(
        core, "dimValue", rank, 1, min(len(dstSlices), len(srcSlices)), "each array needs a slice for each dimension"
    )
    own_shapes = not srcSlices[0].shapeValue
    target = _slices(core, dst, "dst", dstSlices[:rank], own_shapes)
    source = _slices(core, src, "src", srcSlices[:rank], own_shapes)
    # The source says how many bursts a row has; the target only where they go.
    (*rows, (_, pitch)), (*source_rows, (bursts, _)) = target.steps, source.steps
    if target.length != source.length or np.prod([n for n, _ in rows]) != np.prod([n for n, _ in source_rows]):
        raise core.fault("bad-argument", "the slices of the source and of the target differ in size")
    issue(core, Region(dst.buffer, target.start, target.length, (*rows, (bursts, pitch))), source)


def _slices(core: Core, tensor: Tensor, role: str, slices: list[Any], own_shape: bool) -> Region:
    if not own_shape:
        shape = [part.shapeValue for part in slices]
    else:
        shape = list(tensor.info.shape) if isinstance(tensor, Shaped) else [0] * len(slices)
    size = tensor.dtype.size
    length = slices[0].burstLen * BLOCK_BYTES
    start, pitch = tensor.offset, size
    steps: Steps = ()
    for axis, (part, extent) in enumerate(zip(slices, shape, strict=False)):
        period = (length // size if axis == 0 else 1) + part.stride
        count = (part.endIndex - part.startIndex + 1 + part.stride) // period if length else 0
        if count < 1:
            raise core.fault("bad-argument", f"dimension {axis} of the `{role}` slices selects nothing")
        start += part.startIndex * pitch
        steps = ((count, period * pitch), *steps)
        pitch *= extent
    if tensor.buffer.memory.kind == "UB":
        aligned(core, Tensor(tensor.buffer, start, 0, tensor.dtype), role)
        if any(count > 1 and stride % BLOCK_BYTES for count, stride in steps):
            raise core.fault("misaligned", f"the `{role}` slices do not all start on a 32-byte block of UB")
    return Region(tensor.buffer, start, length, steps)


@op("copy_nd.DataCopyNd")
def copy_dimensions(core: Core, dst: Tensor, src: Tensor, params: Any, how: Any) -> None:
    if is_for_cube(dst, src):
        raise NotModelled(f"a multi-dimensional DataCopy to {dst.buffer.memory.kind}")
    loops, size = params.loopInfo, dst.dtype.size
    if core.kind != "vector" or not all(loops.loopSize):
        return
    source_steps: Steps = ()
    target_steps: Steps = ()
    margins: list[tuple[int, int]] = []
    for axis, count in enumerate(loops.loopSize):
        left = loops.loopLpSize[axis] if how.loopLpSize == UNSET_PADDING else how.loopLpSize
        right = loops.loopRpSize[axis] if how.loopRpSize == UNSET_PADDING else how.loopRpSize
        if left + count + right > 1:
            source_steps = ((count, loops.loopSrcStride[axis] * size), *source_steps)
            target_steps = ((left + count + right, loops.loopDstStride[axis] * size), *target_steps)
            margins.insert(0, (left, right))
    target = _merged(dst, target_steps)
    check_size(core, target)
    if not any(map(any, margins)):
        issue(core, target, _merged(src, source_steps))
        return
    filler = None if how.isNearestValueMode else pack(dst.dtype, params.constantValue)
    if size == 8 and filler and any(filler[0]):
        raise core.fault("bad-argument", "64-bit elements can only be padded with 0")
    source = Region(src.buffer, src.offset, size, source_steps)
    core.pipes["MTE2"].issue(_move_with_margins, target, source, margins, filler)


def _merged(tensor: Tensor, steps: Steps) -> Region:
    """The same bytes in the same order, in pieces as long as they can be."""
    length = tensor.dtype.size
    while steps and steps[-1][1] == length:
        length, steps = length * steps[-1][0], steps[:-1]
    return Region(tensor.buffer, tensor.offset, length, steps)


@repeatable
def _move_with_margins(
    pipe: Pipe, target: Region, source: Region, margins: list[tuple[int, int]], filler: tuple[bytes, int] | None
) -> None:
    if target.high > target.buffer.end:
        pipe.touch(target, "write")  # reports it before a wild size is allocated
    data, tags = pipe.read(source)
    widths = [*margins, (0, 0)]
    padded = np.pad(data, widths, "edge")
    padded_tags = np.pad(np.zeros_like(data) if tags is None else tags, widths, "edge")
    if filler:
        outside = np.pad(np.zeros(data.shape[:-1], bool), margins, constant_values=True)
        padded[outside], padded_tags[outside] = np.frombuffer(filler[0], np.uint8), filler[1]
    pipe.write(target, padded, padded_tags if padded_tags.any() else None)


@op("copy_nd.DataCopyNd2Nz")
def copy_to_fractals(core: Core, dst: Tensor, src: Tensor, params: Any, smallC0: bool = False) -> None:
    if is_for_cube(dst, src):
        cube_copies().copy_nd2nz(core, dst, src, params, smallC0)
        return
    if core.kind != "vector" or not (params.ndNum and params.nValue and params.dValue):
        return
    if smallC0:
        raise NotModelled("enableSmallC0 in a copy to UB")
    size = dst.dtype.size
    columns = -(-params.dValue * size // BLOCK_BYTES)
    source_steps = (params.ndNum, params.srcNdMatrixStride * size), (params.nValue, params.srcDValue * size)
    target_steps = (
        (params.ndNum, params.dstNzMatrixStride * size),
        (params.nValue, params.dstNzNStride * BLOCK_BYTES),
        (columns, params.dstNzC0Stride * BLOCK_BYTES),
    )
    target = Region(dst.buffer, dst.offset, BLOCK_BYTES, target_steps)
    check_size(core, target)
    source = Region(src.buffer, src.offset, params.dValue * size, source_steps)
    core.pipes["MTE2"].issue(_move_zero_filled, target, source)


@repeatable
def _move_zero_filled(pipe: Pipe, target: Region, source: Region) -> None:
    data, tags = pipe.read(source)
    widths = (0, 0), (0, 0), (0, -source.length % BLOCK_BYTES)
    pipe.write(target, np.pad(data, widths), None if tags is None else np.pad(tags, widths))


@op("copy_nd.DataCopyNz2Nd")
def copy_from_fractals(core: Core, dst: Tensor, src: Tensor, params: Any) -> None:
    if is_for_cube(dst, src):
        raise NotModelled(f"an NZ to ND copy out of {src.buffer.memory.kind}")
    if core.kind != "vector" or not params.ndNum:
        return
    size = src.dtype.size
    line = _FRACTAL * size  # one row of one fractal
    column_pitch = params.srcNStride * line
    whole, rest = divmod(params.dValue, _FRACTAL)
    for first, columns, length in ((0, whole, line), (whole, 1, rest * size)):
        if columns and length:
            source_steps = (
                (params.ndNum, params.srcNdMatrixStride * _FRACTAL * line),
                (params.nValue, max(line, BLOCK_BYTES)),
                (columns, column_pitch),
            )
            target_steps = (
                (params.ndNum, params.dstNdMatrixStride * size),
                (params.nValue, params.dstDStride * size),
                (columns, line),
            )
            target = Region(dst.buffer, dst.offset + first * line, length, target_steps)
            issue(core, target, Region(src.buffer, src.offset + first * column_pitch, length, source_steps))
