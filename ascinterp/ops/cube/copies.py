"""DataCopy and Fill where L1, the bias table or the Fixpipe buffer is involved."""

from typing import Any, NamedTuple

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array, DType
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.ops.atomics import gm_store
from ascinterp.ops.copy import counted_bytes
from ascinterp.ops.cube.fractals import FRACTAL, check_bounds_first, element_tags, move, round_up, split_strips
from ascinterp.ops.cube.operands import (
    memory_of,
    on_sibling,
    region,
    require_disjoint,
)
from ascinterp.ops.cube.quantize import MEANINGFUL_BITS
from ascinterp.ops.elements import pack
from ascinterp.ops.messages import ask_cube, is_by_message
from ascinterp.ops.numerics.formats import decode
from ascinterp.ops.own_order import order_before
from ascinterp.ops.registry import NotModelled, op
from ascinterp.spec.chips import BLOCK_BYTES

SMALL_C0 = 4


class Bursts(NamedTuple):
    """The fields of DataCopyParams."""

    blockCount: int
    blockLen: int
    srcStride: int = 0
    dstStride: int = 0


class Route(NamedTuple):
    pipe: str
    unit: int = BLOCK_BYTES  # of blockLen and of the gap in the destination
    core: str = "cube"


ROUTES = {
    ("GM", "L1"): Route("MTE2"),
    ("L1", "GM"): Route("MTE3"),
    ("UB", "L1"): Route("MTE3", core="vector"),
    ("L1", "BIAS"): Route("MTE1", 64),
    ("L1", "FIXBUF"): Route("FIX", 128),
}


def _route(core: Core, dst: Tensor, src: Tensor) -> Route:
    source, target = memory_of(src), memory_of(dst)
    if (source, target) == ("UB", "L1") and not core.chip.has_cube_to_ub and not is_by_message(core, dst):
        raise NotModelled("a copy from UB to L1 on dav-2201, other than to a TSCM buffer for a Matmul object")
    route = ROUTES[source, target]
    return route._replace(unit=BLOCK_BYTES) if target == "BIAS" and core.chip.has_wide_parameter_copies else route


def _burst_regions(core: Core, dst: Tensor, src: Tensor, params: Any, unit: int, growth: int) -> tuple[Region, Region]:
    count, length = params.blockCount, params.blockLen * unit
    target = region(dst, length * growth, (count, length * growth + params.dstStride * unit))
    return target, region(src, length, (count, length + params.srcStride * BLOCK_BYTES))


def copy_count(core: Core, dst: Tensor, src: Tensor, count: int) -> None:
    if count:
        route = _route(core, dst, src)
        blocks = counted_bytes(dst, src, count) // route.unit
        if memory_of(dst) == "BIAS" and src.dtype.bits == 32 and blocks * route.unit % 64 and core.kind == route.core:
            raise core.fault("bad-argument", f"the count is {count}, but a 32-bit bias is copied 16 elements at a time")
        copy_blocks(core, dst, src, Bursts(1, blocks))


def copy_blocks(core: Core, dst: Tensor, src: Tensor, params: Any) -> None:
    if memory_of(src) == "GM" and is_by_message(core, dst):
        ask_cube(core, lambda cube: copy_blocks(cube, on_sibling(core, dst, "cube"), src, params))
        return
    if not (params.blockCount and params.blockLen) or core.kind != (route := _route(core, dst, src)).core:
        return
    pipe = core.pipes[route.pipe]
    if memory_of(dst) == "BIAS":
        _copy_bias(core, dst, src, params, route.unit)
        return
    if memory_of(dst) == "FIXBUF" and core.chip.has_wide_parameter_copies:
        _copy_parameters(core, dst, src, params, route.unit)
        return
    if core.kind == "vector":
        dst = on_sibling(core, dst, "cube")
        if not core.chip.has_cube_to_ub:  # it passes through GM, as a rearranging copy does
            order_before(core, "cube.CopyNd2Nz")
    target, source = _burst_regions(core, dst, src, params, route.unit, 1)
    if memory_of(dst) == "GM":
        store = gm_store(core)
        pipe.issue(lambda pipe: store(pipe, target, *pipe.read(source)))
    else:
        pipe.issue(move, target, source)


def _copy_parameters(core: Core, dst: Tensor, src: Tensor, params: Any, unit: int) -> None:
    """Into the Fixpipe buffer of dav-3510, which keeps only the bits that have a meaning."""
    if params.blockCount == 1 and params.blockLen * unit > min(x.buffer.end - x.offset for x in (dst, src)):
        # The manual counts blockLen in half the unit that the SDK moves, so the second half is surplus.
        unit //= 2
    core.pipes["FIX"].issue(_move_parameters, *_burst_regions(core, dst, src, params, unit, 1))


def _move_parameters(pipe: Pipe, target: Region, source: Region) -> None:
    data, tags = pipe.read(source)
    pipe.write(target, data.view(np.uint64) & MEANINGFUL_BITS, tags)


def _copy_bias(core: Core, dst: Tensor, src: Tensor, params: Any, unit: int) -> None:
    """The table holds 32-bit numbers, so narrower floats are widened on the way."""
    widens = src.dtype.name == "bfloat16" or (src.dtype.name, dst.dtype.name) == ("float16", "float32")
    if not widens and not (src.dtype.bits == 32 and src.dtype == dst.dtype):
        raise NotModelled(f"a copy of {src.dtype} to a {dst.dtype} bias table")
    regions = _burst_regions(core, dst, src, params, unit, 2 if widens else 1)
    if widens:
        core.pipes["MTE1"].issue(_widen, *regions, src.dtype)
    else:
        core.pipes["MTE1"].issue(move, *regions)


def _widen(pipe: Pipe, target: Region, source: Region, dtype: DType) -> None:
    data, tags = pipe.read(source)
    wide_tags = None if tags is None else element_tags(tags, dtype).repeat(4, axis=-1)
    pipe.write(target, decode(data.view(dtype.numpy), dtype), wide_tags)


@op("cube.CopyBlocksToUB")
def copy_blocks_to_ub(core: Core, dst: Tensor, src: Tensor, params: Any, subBlockId: int) -> None:
    if core.kind != "cube" or not (params.blockCount and params.blockLen):
        return
    dst = on_sibling(core, dst, "vector", subBlockId)
    core.pipes["MTE1"].issue(move, *_burst_regions(core, dst, src, params, BLOCK_BYTES, 1))


@op("cube.CopyCountToUB")
def copy_count_to_ub(core: Core, dst: Tensor, src: Tensor, count: int, subBlockId: int) -> None:
    copy_blocks_to_ub(core, dst, src, Bursts(1, count * src.dtype.size // BLOCK_BYTES), subBlockId)


# Row-major and column-major matrices into strips. The 4-bit types are counted in bytes here.


@op("cube.CopyNd2Nz")
def copy_nd2nz(core: Core, dst: Tensor, src: Tensor, params: Any, small_c0: bool = False) -> None:
    if not (params.ndNum and params.nValue and params.dValue):
        return
    if memory_of(src) == "GM" and is_by_message(core, dst):
        ask_cube(core, lambda cube: copy_nd2nz(cube, on_sibling(core, dst, "cube"), src, params, small_c0))
        return
    if core.kind != ("cube" if memory_of(src) == "GM" else "vector"):
        return
    route = _route(core, dst, src)
    size = src.dtype.size
    matrices = params.ndNum, params.srcNdMatrixStride * size
    source = region(src, params.dValue * size, matrices, (params.nValue, params.srcDValue * size))
    if memory_of(src) == "UB":
        if params.dValue * size % BLOCK_BYTES:
            raise NotModelled("an ND-to-NZ copy from UB whose rows are not a multiple of 32 bytes")
        dst = on_sibling(core, dst, "cube")
        order_before(core, "cube.CopyNd2Nz")
    _to_strips(core.pipes[route.pipe], dst, source, params, params.ndNum, small_c0, by_columns=False)


@op("cube.CopyDn2Nz")
def copy_dn2nz(core: Core, dst: Tensor, src: Tensor, params: Any, enableSmallC0: bool) -> None:
    if core.kind != "cube" or not (params.dnNum and params.nValue and params.dValue):
        return
    size = src.dtype.size
    matrices = params.dnNum, params.srcDnMatrixStride * size
    source = region(src, params.nValue * size, matrices, (params.dValue, params.srcDValue * size))
    _to_strips(core.pipes["MTE2"], dst, source, params, params.dnNum, enableSmallC0, by_columns=True)


def _to_strips(pipe: Pipe, dst: Tensor, source: Region, params: Any, count: int, small: bool, by_columns: bool) -> None:
    core, size, rows = pipe.core, dst.dtype.size, params.nValue
    matrices = count, params.dstNzMatrixStride * size // BLOCK_BYTES * BLOCK_BYTES
    if small:
        width = SMALL_C0 * size
        target = region(dst, round_up(rows * width, BLOCK_BYTES), matrices)
    else:
        width = round_up(params.dValue * size, BLOCK_BYTES)
        strips = width // BLOCK_BYTES, params.dstNzC0Stride * BLOCK_BYTES
        if params.dstNzNStride == 1:
            target = region(dst, rows * BLOCK_BYTES, matrices, strips)
        else:
            target = region(dst, BLOCK_BYTES, matrices, strips, (rows, params.dstNzNStride * BLOCK_BYTES))
    require_disjoint(core, target, "dstNzC0Stride counts rows, and is usually nValue rounded up to 16")

    def arrange(data: Array) -> Array:
        if by_columns:
            data = np.ascontiguousarray(data.view(f"u{size}").swapaxes(1, 2)).view(np.uint8)
        data = _zero_filled(data, width)
        return _zero_filled(data.reshape(count, -1), target.length) if small else split_strips(data, BLOCK_BYTES)

    pipe.issue(move, target, source, arrange)


def _zero_filled(data: Array, width: int) -> Array:
    if data.shape[-1] == width:
        return data
    filled = np.zeros((*data.shape[:-1], width), np.uint8)
    filled[..., : data.shape[-1]] = data
    return filled


@op("cube.Fill")
def fill(core: Core, dst: Tensor, params: Any) -> None:
    if core.kind != "cube" or not (params.repeatTimes and params.blockNum):
        return
    kind = memory_of(dst)
    unit = BLOCK_BYTES if kind == "L1" else FRACTAL
    target = region(dst, params.blockNum * unit, (params.repeatTimes, (params.blockNum + params.dstGap) * unit))
    pipe = core.pipes["MTE2" if kind == "L1" else "MTE1"]
    if kind != "L1":
        pipe.barrier()  # as for the loads into L0
    pipe.issue(_fill, target, *pack(dst.dtype, params.initValue))


def _fill(pipe: Pipe, target: Region, element: bytes, tag: int) -> None:
    check_bounds_first(pipe, target)
    data = np.frombuffer(element * (target.steps[0][0] * target.length // len(element)), np.uint8)
    pipe.write(target, data, np.full_like(data, tag) if tag else None)
