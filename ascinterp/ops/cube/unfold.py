"""LoadData for convolutions: unfolds a feature map in L1 into a matrix, and loads a tile of that.

The matrix has a row for each position of the filter. Its columns run over groups of channels, then the filter's
height and width, then the channels of a group. With a 1x1 filter this is a plain load of a matrix.
"""

from typing import Any, NamedTuple

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array, DType
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region, Scattered
from ascinterp.machine.undefined import FIRST_PADDING
from ascinterp.ops.cube.fractals import (
    FRACTAL,
    ROWS,
    Tagged,
    ceil_div,
    check_bounds_first,
    rearranged,
    round_up,
    split_strips,
    strip_width,
    transposed,
)
from ascinterp.ops.cube.loads import load_pipe
from ascinterp.ops.cube.operands import memory_of, region, require
from ascinterp.ops.elements import pack
from ascinterp.ops.registry import NotModelled, op
from ascinterp.spec.chips import BLOCK_BYTES


class FeatureMap(NamedTuple):
    height: int
    width: int
    left: int
    right: int
    top: int
    bottom: int


class Repeat(NamedTuple):
    stride: int = 0
    times: int = 1
    along_k: int = 0
    dst_stride: int | None = None  # fractals between strips, on dav-3510


class Window(NamedTuple):
    """The tile and the filter, as the fields of LoadData3DParamsV2."""

    kExtension: int
    mExtension: int
    kStartPt: int
    mStartPt: int
    strideW: int
    strideH: int
    filterW: int
    filterH: int
    dilationFilterW: int
    dilationFilterH: int


class LoadRegisters:
    def __init__(self, core: Core) -> None:
        self.maps: dict[str, FeatureMap] = {}
        self.padding = np.zeros(1, np.uint8)
        self.boundary = 0
        self.repeat = Repeat()
        self.plain_repeat = Repeat()  # on dav-3510, what the plain LoadData completes with a stride of its own


@op("cube.SetFmatrix")
def set_map(core: Core, height: int, width: int, left: int, right: int, top: int, bottom: int, mode: str) -> None:
    core.state(LoadRegisters).maps[mode] = FeatureMap(height, width, left, right, top, bottom)


@op("cube.SetLoadDataPaddingValue")
def set_padding(core: Core, value: Any, value_type: DType) -> None:
    core.state(LoadRegisters).padding = np.frombuffer(pack(value_type, value)[0], np.uint8)


@op("cube.SetLoadDataBoundary")
def set_boundary(core: Core, boundary: int) -> None:
    core.state(LoadRegisters).boundary = boundary


@op("cube.SetLoadDataRepeat")
def set_repeat(core: Core, params: Any) -> None:
    registers = core.state(LoadRegisters)
    registers.plain_repeat = Repeat(params.repeatStride, params.repeatTime, params.repeatMode)
    if not core.chip.has_tile_loads:
        registers.repeat = registers.plain_repeat


@op("cube.SetLoadDataRepeatWithStride")
def set_strided_repeat(core: Core, params: Any) -> None:
    core.state(LoadRegisters).repeat = Repeat(
        params.repeatStride, params.repeatTime, params.repeatMode, params.dstStride
    )


@op("cube.Load3D")
def load_3d(core: Core, dst: Tensor, src: Tensor, params: Any, how: Any) -> None:
    if core.chip.has_tile_loads:
        registers = core.state(LoadRegisters)
        rows = params.kExtension if params.enTranspose else params.mExtension
        registers.repeat = registers.plain_repeat._replace(dst_stride=ceil_div(rows, ROWS))
    load_3d_with_stride(core, dst, src, params, how)


@op("cube.Load3DWithStride")
def load_3d_with_stride(core: Core, dst: Tensor, src: Tensor, params: Any, how: Any) -> None:
    if how.isSetFMatrix:
        core.state(LoadRegisters).maps["FMATRIX_LEFT"] = FeatureMap(params.l1H, params.l1W, *params.padList)
    if how.isSetPadding:
        set_padding(core, params.padValue, src.dtype)
    _load(core, dst, src, params, Window(*(getattr(params, name) for name in Window._fields)))


@op("cube.Load3DPro")
def load_3d_packed(core: Core, dst: Tensor, src: Tensor, params: Any) -> None:
    tile = (params.extConfig >> shift & 0xFFFF for shift in range(0, 64, 16))
    shape = (params.filterConfig >> shift & 0xFF for shift in range(0, 48, 8))
    _load(core, dst, src, params, Window(*tile, *shape))


def _load(core: Core, dst: Tensor, src: Tensor, params: Any, window: Window) -> None:
    if core.kind != "cube":
        return
    registers = core.state(LoadRegisters)
    image = registers.maps.get("FMATRIX_RIGHT" if params.fMatrixCtrl else "FMATRIX_LEFT")
    if image is None:
        raise core.fault("bad-argument", "nothing has set the feature map's size", help="call SetFmatrix first")
    window = window._replace(
        filterW=window.filterW + 256 * params.filterSizeW, filterH=window.filterH + 256 * params.filterSizeH
    )
    sizes = image.height, image.width, params.channelSize, window.filterW, window.filterH
    if not (all(sizes) and window.kExtension and window.mExtension and registers.repeat.times):
        return
    flips = memory_of(dst) == "L0B" or params.enTranspose
    tile = Unfolding(core, src, image, window, params.channelSize, flips)
    target = _target(core, dst, *tile.stored_shape, registers.repeat.dst_stride)
    zigzag = core.chip.has_zigzag_l0a and memory_of(dst) == "L0A"
    load_pipe(core, src).issue(_unfold, target, tile, zigzag)


def _target(core: Core, dst: Tensor, strips: int, rows: int, stride: int | None) -> Region:
    if not core.chip.has_tile_loads:
        return region(dst, strips * rows * BLOCK_BYTES)
    if stride is None:
        raise core.fault("bad-argument", "nothing has set dstStride", help="call SetLoadDataRepeatWithStride first")
    return region(dst, rows * BLOCK_BYTES, (strips, stride * FRACTAL))


def _unfold(pipe: Pipe, target: Region, tile: "Unfolding", zigzag: bool) -> None:
    check_bounds_first(pipe, target)
    tagged = tile.read(pipe)
    if tile.flips:
        tagged = transposed(tagged, tile.src.dtype)
    if zigzag:
        tagged = rearranged(tagged, lambda strips: strips.reshape(len(strips), -1, FRACTAL).swapaxes(0, 1))
    pipe.write(target, *tagged)


class Unfolding:
    """One tile of the unfolded matrix. A piece is the channels of one group at one pixel."""

    def __init__(self, core: Core, src: Tensor, image: FeatureMap, window: Window, channels: int, flips: bool) -> None:
        registers = core.state(LoadRegisters)
        self.src, self.image, self.window, self.flips = src, image, window, flips
        self.padding, self.boundary, repeat = registers.padding, registers.boundary, registers.repeat
        width = strip_width(src.dtype)
        group = min(channels, width)
        if channels % group or width % group or group * src.dtype.bits < 32:
            raise NotModelled(f"LoadData of a feature map with {channels} channels of {src.dtype}")
        self.piece = group * src.dtype.bits // 8
        self.pieces_per_row = channels // group * window.filterH * window.filterW

        span_w = image.left + image.width + image.right - window.dilationFilterW * (window.filterW - 1)
        span_h = image.top + image.height + image.bottom - window.dilationFilterH * (window.filterH - 1)
        require(core, span_w > 0 and span_h > 0, "the filter is larger than the padded feature map")
        self.across = ceil_div(span_w, window.strideW)
        self.positions = self.across * ceil_div(span_h, window.strideH)

        rows = window.mStartPt + np.arange(round_up(window.mExtension, ROWS))
        strips = window.kStartPt // width + np.arange(ceil_div(window.kExtension, width))
        rounds = np.arange(repeat.times)[:, None] * repeat.stride
        if repeat.along_k:
            strips = (rounds + strips).ravel()
        else:
            rows = (rounds * ROWS + rows).ravel()
        size, room = len(rows) * len(strips) * BLOCK_BYTES, core.chip.memories["L0A"]
        require(core, size <= room, f"the tile takes {size:,} bytes, and L0A and L0B each hold {room:,}")
        self.rows, self.strips, self.repeats = rows, strips, repeat.times > 1

        # A transpose works on whole squares, which may reach past the tile.
        self.shape = self.stored_shape = len(strips), len(rows)
        if flips:
            self.shape = round_up(len(strips), max(1, ROWS // width)), round_up(len(rows), width)
            self.stored_shape = self.shape[1] // width, self.shape[0] * width

    def read(self, pipe: Pipe) -> Tagged:
        """The tile as (strips, rows, 32) bytes. What lies outside the matrix is padding."""
        data, tags = self._read_plain(pipe) or self._gather(pipe)
        if data.shape[:2] == self.shape:
            return data, tags
        whole = np.zeros((*self.shape, BLOCK_BYTES), np.uint8)
        whole_tags = np.full_like(whole, FIRST_PADDING)
        inside = np.s_[: data.shape[0], : data.shape[1]]
        whole[inside], whole_tags[inside] = data, 0 if tags is None else tags
        return whole, whole_tags

    def _read_plain(self, pipe: Pipe) -> Tagged | None:
        """With a 1x1 filter, the feature map is the matrix."""
        image, window = self.image, self.window
        moves_by_one = (window.filterW, window.filterH, window.strideW, window.strideH) == (1, 1, 1, 1)
        if not moves_by_one or any(image[2:]) or self.repeats or self.boundary or self.piece != BLOCK_BYTES:
            return None
        first = int(self.strips[0])
        strips = min(len(self.strips), self.pieces_per_row - first)
        rows = min(len(self.rows), self.positions - window.mStartPt)
        if strips <= 0 or rows <= 0:
            return None
        skip = (first * self.positions + window.mStartPt) * BLOCK_BYTES
        source = region(self.src, rows * BLOCK_BYTES, (strips, self.positions * BLOCK_BYTES), skip=skip)
        return rearranged(pipe.read(source), lambda data: data.reshape(strips, rows, BLOCK_BYTES))

    def _gather(self, pipe: Pipe) -> Tagged:
        image, window, per_strip = self.image, self.window, BLOCK_BYTES // self.piece
        pieces = (self.strips[:, None] * per_strip + np.arange(per_strip)).ravel()
        group, tap = np.divmod(pieces, window.filterH * window.filterW)
        down, across = np.divmod(self.rows[:, None], self.across)
        y = down * window.strideH + tap // window.filterW * window.dilationFilterH - image.top
        x = across * window.strideW + tap % window.filterW * window.dilationFilterW - image.left
        in_matrix = (self.rows[:, None] < self.positions) & (pieces < self.pieces_per_row)
        in_image = in_matrix & (y >= 0) & (y < image.height) & (x >= 0) & (x < image.width)

        data = np.empty((*y.shape, self.piece), np.uint8)
        data[...] = np.resize(self.padding, self.piece)
        tags = np.zeros_like(data)
        tags[~in_matrix] = FIRST_PADDING
        if in_image.any():
            offsets = self.src.offset + ((group * image.height + y) * image.width + x)[in_image] * self.piece
            data[in_image], found = pipe.read(self._source(offsets))
            tags[in_image] = 0 if found is None else found
        matrix = data, tags if tags.any() else None
        return rearranged(matrix, lambda rows: split_strips(rows.reshape(len(rows), -1), BLOCK_BYTES))

    def _source(self, offsets: Array) -> Region:
        if self.boundary:
            return Scattered(self.src.buffer.memory.whole, offsets % self.boundary, self.piece)
        return Scattered(self.src.buffer, offsets, self.piece)
