"""LoadData of whole fractals into L0A and L0B, with the scales and indices that go beside them."""

from typing import Any, NamedTuple

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DType
from ascinterp.machine.memory import Memory, Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.ops.cube.fractals import FRACTAL, ROWS, move, rearranged, strip_width, transposed
from ascinterp.ops.cube.operands import memory_of, region
from ascinterp.ops.registry import NotModelled, op
from ascinterp.spec.chips import BLOCK_BYTES

SCALE_RATIO = 16  # bytes of L0A or L0B per byte of block scales
INDEX_RATIO = 4  # bytes of L0B per byte of sparse indices


class SideMemories:
    """Memories that have no tensors: an address in them follows from one in L0A or L0B."""

    def __init__(self, core: Core) -> None:
        def beside(kind: str, suffix: str, name: str, ratio: int) -> Memory:
            data = np.zeros(core.chip.memories[kind] // ratio, np.uint8)
            return Memory(f"{kind}_{suffix}", data, f"{name} of {kind}", 0, unwritten=True, owner=core)

        self.scales = {kind: beside(kind, "MX", "block scales", SCALE_RATIO) for kind in ("L0A", "L0B")}
        self.indices = beside("L0B", "INDEX", "sparse indices", INDEX_RATIO)


def scales_of(core: Core, tensor: Tensor, length: int, *steps: tuple[int, int]) -> Region:
    memory = core.state(SideMemories).scales[memory_of(tensor)]
    return Region(memory.whole, tensor.offset // SCALE_RATIO, length, steps)


def indices_of(core: Core, tensor: Tensor, length: int) -> Region:
    return Region(core.state(SideMemories).indices.whole, tensor.offset // INDEX_RATIO, length)


def load_pipe(core: Core, src: Tensor) -> Pipe:
    if memory_of(src) == "GM":
        return core.pipes["MTE2"]
    # Loads into L0 take effect in order: the SDK's examples let one overwrite the surplus fractals of another.
    core.pipes["MTE1"].barrier()
    return core.pipes["MTE1"]


def _move_transposed(pipe: Pipe, target: Region, source: Region, dtype: DType, shape: tuple[int, ...]) -> None:
    """`shape` cuts the source into (..., strips, rows)."""
    strips = rearranged(pipe.read(source), lambda data: data.reshape(*shape, BLOCK_BYTES))
    pipe.write(target, *transposed(strips, dtype))


class Tile(NamedTuple):
    """The fields of LoadData2DParamsV2."""

    mStartPosition: int
    kStartPosition: int
    mStep: int
    kStep: int
    srcStride: int
    dstStride: int
    ifTranspose: bool


@op("cube.Load2DV2")
def load_tile(core: Core, dst: Tensor, src: Tensor, params: Any) -> None:
    height, count = params.mStep, params.kStep
    if core.kind != "cube" or not (height and count):
        return
    first = params.kStartPosition * abs(params.srcStride) + params.mStartPosition
    source = region(src, height * FRACTAL, (count, params.srcStride * FRACTAL), skip=first * FRACTAL)
    if not params.ifTranspose or memory_of(src) == "GM":
        load_pipe(core, src).issue(move, region(dst, height * FRACTAL, (count, params.dstStride * FRACTAL)), source)
        return
    width = strip_width(src.dtype)
    target = region(dst, count * width * BLOCK_BYTES, (height * ROWS // width, params.dstStride * FRACTAL))
    load_pipe(core, src).issue(_move_transposed, target, source, src.dtype, (count, height * ROWS))


@op("cube.Load2D")
def load_fractals(core: Core, dst: Tensor, src: Tensor, params: Any) -> None:
    count, first, stride = params.repeatTimes, params.startIndex, params.srcStride
    if core.kind != "cube" or not count:
        return
    from_gm = memory_of(src) == "GM"
    flips = params.ifTranspose and not from_gm
    if core.chip.has_tile_loads:
        # The SDK turns this call into the tile form, where the start counts strides rather than fractals.
        if from_gm:
            load_tile(core, dst, src, Tile(0, first, stride, count, stride, params.dstGap + 1, False))
            return
        if flips and memory_of(dst) == "L0A" and params.dstGap and count > 1:
            raise NotModelled("a transposing LoadData2DParams with a dstGap into L0A on dav-3510")
        first = 0 if flips and memory_of(dst) == "L0B" else first * stride
    elif from_gm and params.addrMode:
        stride = -stride
    target = region(dst, FRACTAL, (count, (params.dstGap + 1) * FRACTAL))
    source = region(src, FRACTAL, (count, stride * FRACTAL), skip=first * FRACTAL)
    if flips:
        load_pipe(core, src).issue(_move_transposed, target, source, src.dtype, (count, 1, ROWS))
    else:
        load_pipe(core, src).issue(move, target, source)


def _square(dtype: DType) -> tuple[int, int]:
    """The strips and rows of the smallest square of whole fractals."""
    width = strip_width(dtype)
    return max(1, ROWS // width), max(ROWS, width)


def _load_squares(core: Core, dst: Tensor, src: Tensor, params: Any, unit: int, source_gap: int) -> None:
    """`unit` is that of startIndex and srcStride, in fractals."""
    count = params.repeatTimes
    if core.kind != "cube" or not count:
        return
    if params.addrMode:
        raise NotModelled("addrMode in LoadDataWithTranspose, where the SDK's manual and its code disagree")
    strips, rows = _square(src.dtype)
    parts = strips * rows // ROWS
    source_steps = (count, params.srcStride * unit * FRACTAL), (parts, (source_gap + 1) * FRACTAL)
    source = region(src, FRACTAL, *source_steps, skip=params.startIndex * unit * FRACTAL)
    target = region(dst, FRACTAL, (count, (params.dstGap + 1) * FRACTAL), (parts, (params.dstFracGap + 1) * FRACTAL))
    load_pipe(core, src).issue(_move_transposed, target, source, src.dtype, (count, strips, rows))


@op("cube.LoadTransposed")
def load_transposed(core: Core, dst: Tensor, src: Tensor, params: Any) -> None:
    strips, rows = _square(src.dtype)
    _load_squares(core, dst, src, params, strips * rows // ROWS, 0)


@op("cube.LoadTransposedV2")
def load_transposed_v2(core: Core, dst: Tensor, src: Tensor, params: Any) -> None:
    if src.dtype.bits == 32:
        raise NotModelled("LoadData2dTransposeParamsV2 for a 32-bit type, where the SDK's manual and its code disagree")
    _load_squares(core, dst, src, params, 1, params.srcFracGap)


@op("cube.LoadMx")
def load_scaled(core: Core, dst: Tensor, src: Tensor, srcMx: Tensor, params: Any, mxParams: Any) -> None:
    """Scales come in pieces of 32 bytes: two for each of 16 rows. x counts pieces across rows, and y along K."""
    load_tile(core, dst, src, params)
    if core.kind != "cube" or not (mxParams.xStep and mxParams.yStep):
        return
    count, length = mxParams.xStep, mxParams.yStep * BLOCK_BYTES
    first = mxParams.xStartPosition * mxParams.srcStride + mxParams.yStartPosition
    source = region(srcMx, length, (count, mxParams.srcStride * BLOCK_BYTES), skip=first * BLOCK_BYTES)
    target = scales_of(core, dst, length, (count, mxParams.dstStride * BLOCK_BYTES))
    load_pipe(core, srcMx).issue(move, target, source)


@op("cube.LoadSparse")
def load_sparse(core: Core, dst: Tensor, src: Tensor, idx: Tensor, params: Any) -> None:
    if core.kind != "cube" or not params.repeatTimes:
        return
    length, skip = params.repeatTimes * FRACTAL, params.startIndex * FRACTAL
    pipe = load_pipe(core, src)
    pipe.issue(move, region(dst, length), region(src, length, skip=skip))
    length, skip = length // INDEX_RATIO, skip // INDEX_RATIO
    pipe.issue(move, indices_of(core, dst, length), region(idx, length, skip=skip))
