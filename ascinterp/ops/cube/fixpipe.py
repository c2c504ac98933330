"""Fixpipe and its DataCopy form: from L0C to GM, L1, or the UB of the block's vector cores."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import index as defined
from typing import Any, NamedTuple

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, Array
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.ops.atomics import Store, gm_store
from ascinterp.ops.cube.fractals import (
    L0C_FRACTAL,
    L0C_ROW,
    ROWS,
    ceil_div,
    check_bounds_first,
    element_tags,
    join_strips,
    split_strips,
)
from ascinterp.ops.cube.operands import (
    memory_of,
    on_sibling,
    region,
    require,
    require_disjoint,
)
from ascinterp.ops.cube.product import worst
from ascinterp.ops.cube.quantize import Quantizer
from ascinterp.ops.cube.unit_flags import FLIP, UnitFlags
from ascinterp.ops.registry import NotModelled, op
from ascinterp.ops.validate import aligned, in_range
from ascinterp.spec.chips import BLOCK_BYTES
from ascinterp.spec.positions import ALIGNMENTS

SPLIT_M, SPLIT_N = 1, 2

MatrixPart = tuple[slice, slice, slice]  # of (matrices, m, n)
Arrange = Callable[[Array], Array]


@dataclass
class DrainLayout:
    """How matrices lie in L0C and in the destination."""

    format: str  # of the destination: a CO2Layout
    channel_split: bool
    count: int = 1  # of matrices
    src_matrix_stride: int = 0  # in the chip's unit
    dst_matrix_stride: int = 0  # elements
    src_row_stride: int = 1  # rows
    nz_stride_in_blocks: bool = False
    split: int = 0
    sub_block: int = 0


class FixpipeRegisters:
    """What the DataCopy form takes from earlier calls. Fixpipe sets these too."""

    def __init__(self, core: Core) -> None:
        self.matrices: tuple[int, int, int] | None = None
        self.scalar: int | None = None
        self.per_column: Tensor | None = None


@op("cube.SetFixpipeNz2ndFlag")
def set_matrices(core: Core, ndNum: int, srcNdStride: int, dstNdStride: int) -> None:
    core.state(FixpipeRegisters).matrices = ndNum, srcNdStride, dstNdStride


@op("cube.SetFixpipePreQuantFlag")
def set_scalar(core: Core, config: int) -> None:
    core.state(FixpipeRegisters).scalar = config


@op("cube.SetFixPipeConfig")
def set_config(core: Core, quantPre: Tensor, isUnitFlag: bool, setRelu: bool = False) -> None:
    if setRelu:
        raise NotModelled("a tensor of ReLU parameters")
    core.state(FixpipeRegisters).per_column = quantPre
    if isUnitFlag and core.kind == "cube":
        core.state(UnitFlags).clear()


@op("cube.Fixpipe")
def fixpipe(
    core: Core,
    dst: Tensor,
    src: Tensor,
    params: Any,
    how: Any,
    cbufWorkspace: Tensor | None = None,
    is_bare: bool = False,
) -> None:
    if core.kind != "cube":
        return
    layout = DrainLayout(how.format, params.isChannelSplit, *(params.params if how.format != "NZ" else ()))
    if how.format == "COLUMN_MAJOR" and params.mSize and params.nSize and layout.count:
        in_range(core, "srcNzC0Stride", layout.src_row_stride, 1, 65535)
        require(core, layout.src_row_stride == 1 or not params.unitFlag, "unitFlag needs a `srcNzC0Stride` of 1")
    if memory_of(dst) == "UB":
        layout.split, layout.sub_block = params.dualDstCtl, int(params.subBlockId)
    if is_bare:
        _bare_fixpipe(core, dst, src, params, layout)
    else:
        _fixpipe(core, dst, src, params, layout, cbufWorkspace)


def _bare_fixpipe(core: Core, dst: Tensor, src: Tensor, params: Any, layout: DrainLayout) -> None:
    """The C API's, for which earlier calls set the registers."""
    registers = core.state(FixpipeRegisters)
    quantizer = Quantizer(core, params.quantPre, src.dtype, dst.dtype, params.reluEn)
    if layout.format != "NZ":
        require(core, registers.matrices, "nothing has set the number of matrices", "call asc_set_l0c2gm_nz2nd first")
        layout.count, layout.src_matrix_stride, layout.dst_matrix_stride = registers.matrices or (0, 0, 0)
    table = None
    if quantizer.per_column:  # the Tensor API never says where the table is, and puts it at the start
        at_start = Tensor(core.memory("FIXBUF").whole, 0, 0, DTYPES["uint64"])
        table = at_start if registers.per_column is None else _configured_table(core)
    elif quantizer.mode.scales:
        is_set = registers.scalar is not None
        require(core, is_set, "nothing has set the quantisation parameter", "call asc_set_l0c_copy_prequant first")
    _issue(core, dst, src, params, layout, quantizer, table)


@op("cube.FixpipeV220")
def fixpipe_v220(
    core: Core, dst: Tensor, src: Tensor, params: Any, how: Any, cbufWorkspace: Tensor | None = None
) -> None:
    """The fields take the units of the chip: on dav-3510 the SDK passes them on unchanged."""
    if core.kind != "cube":
        return
    # On dav-2201 the way into L1 keeps the fractal layout, whatever the configuration says.
    format = "NZ" if memory_of(dst) == "L1" and not core.chip.has_row_fixpipe else how.format
    matrices = (params.ndNum, params.srcNdStride, params.dstNdStride) if format != "NZ" else ()
    layout = DrainLayout(format, params.isChannelSplit, *matrices)
    layout.nz_stride_in_blocks = not core.chip.has_row_fixpipe
    _fixpipe(core, dst, src, params, layout, cbufWorkspace)


def _fixpipe(core: Core, dst: Tensor, src: Tensor, params: Any, layout: DrainLayout, table: Tensor | None) -> None:
    quantizer = Quantizer(core, params.quantPre, src.dtype, dst.dtype, params.reluEn)
    registers = core.state(FixpipeRegisters)
    if table is None and quantizer.per_column:
        table = _configured_table(core)
    elif table is None and quantizer.mode.scales:
        registers.scalar = params.deqScalar
    if layout.format != "NZ":
        registers.matrices = layout.count, layout.src_matrix_stride, layout.dst_matrix_stride
    if core.chip.has_row_fixpipe or table is not None or memory_of(dst) == "GM":
        core.pipes["FIX"].barrier()  # part of the SDK's Fixpipe
    _issue(core, dst, src, params, layout, quantizer, table)


@op("cube.CopyFromL0C")
def copy_from_l0c(core: Core, dst: Tensor, src: Tensor, params: Any) -> None:
    if core.kind != "cube":
        return
    if params.clipReluPre or params.eltWiseOp or params.reluPre > 1:
        raise NotModelled("clipReluPre, eltWiseOp or a reluPre above 1")
    registers = core.state(FixpipeRegisters)
    quantizer = Quantizer(core, params.quantPre, src.dtype, dst.dtype, bool(params.reluPre))
    layout = DrainLayout("NZ", params.channelSplit, nz_stride_in_blocks=True)
    if params.nz2ndEn:
        require(core, registers.matrices, "nothing has set the number of matrices", "call SetFixpipeNz2ndFlag first")
        layout = DrainLayout("ROW_MAJOR", params.channelSplit, *(registers.matrices or ()))
    table = _configured_table(core) if quantizer.per_column else None
    if quantizer.mode.scales and not quantizer.per_column:
        is_set = registers.scalar is not None
        require(core, is_set, "nothing has set the quantisation parameter", "call SetFixpipePreQuantFlag first")
    _issue(core, dst, src, params, layout, quantizer, table)


def _configured_table(core: Core) -> Tensor:
    table = core.state(FixpipeRegisters).per_column
    if table is None:
        message = "quantPre takes a parameter for each column, and nothing has set them"
        raise core.fault("bad-argument", message, help="pass them to Fixpipe, or call SetFixPipeConfig first")
    require(core, memory_of(table) == "FIXBUF", f"`{table.buffer.name}` must be in the Fixpipe buffer (C2PIPE2GM)")
    aligned(core, table, "quantPre", ALIGNMENTS["FIXBUF"])
    return table


def _issue(
    core: Core, dst: Tensor, src: Tensor, params: Any, layout: DrainLayout, quantizer: Quantizer, table: Tensor | None
) -> None:
    m, n = params.mSize, params.nSize
    if not (m and n and layout.count):
        return
    unit = L0C_ROW if core.chip.has_row_fixpipe else L0C_FRACTAL
    steps = (layout.count, layout.src_matrix_stride * unit), (ceil_div(n, ROWS), params.srcStride * L0C_ROW)
    if layout.src_row_stride == 1:
        source = region(src, m * L0C_ROW, *steps)
    else:
        source = region(src, L0C_ROW, *steps, (m, layout.src_row_stride * L0C_ROW))
    pieces = [
        Piece(target, part, arrange)
        for tensor, part, shape in _shares(core, dst, m, n, layout)
        for target, arrange in _placements(tensor, *shape, params.dstStride, layout)
    ]
    for piece in pieces:
        require_disjoint(core, piece.target, "check dstStride, and the stride between matrices")
    scalar = core.state(FixpipeRegisters).scalar if quantizer.mode.scales and table is None else None
    scalar = 0 if scalar is None else defined(scalar) % (1 << 63)
    store = gm_store(core) if memory_of(dst) == "GM" else Pipe.write
    drain = Drain(pieces, source, (layout.count, m, n), quantizer, table, scalar, store)
    pipe = core.pipes["FIX"]
    if params.unitFlag:
        core.state(UnitFlags).wait(pipe, source)
    pipe.issue(drain.run)
    if params.unitFlag == FLIP:
        core.state(UnitFlags).flip(pipe, source)


def _shares(
    core: Core, dst: Tensor, m: int, n: int, layout: DrainLayout
) -> list[tuple[Tensor, MatrixPart, tuple[int, int]]]:
    """For each core that receives something: its tensor, and the part of each matrix with that part's shape."""
    whole = slice(None)
    if not layout.split:
        receiver = on_sibling(core, dst, "vector", layout.sub_block) if memory_of(dst) == "UB" else dst
        return [(receiver, (whole, whole, whole), (m, n))]
    first, second = (on_sibling(core, dst, "vector", index) for index in (0, 1))
    if layout.split == SPLIT_M:
        m //= 2
        return [(first, (whole, slice(m), whole), (m, n)), (second, (whole, slice(m, None), whole), (m, n))]
    n //= 2
    return [(first, (whole, whole, slice(n)), (m, n)), (second, (whole, whole, slice(n, None)), (m, n))]


def _placements(dst: Tensor, m: int, n: int, dst_stride: int, layout: DrainLayout) -> Iterator[tuple[Region, Arrange]]:
    """Where (matrices, m, n) goes, and how to put it in that order."""
    size = dst.dtype.size
    matrices, stride = (layout.count, layout.dst_matrix_stride * size), dst_stride * size
    if layout.format == "ROW_MAJOR":
        yield region(dst, n * size, matrices, (m, stride)), lambda x: x
    elif layout.format == "COLUMN_MAJOR":
        yield region(dst, m * size, matrices, (n, stride)), lambda x: x.swapaxes(1, 2)
    else:
        # Strips of bytes are merged in pairs to be 32 wide; an odd one at the end stays as it is.
        width = 8 if layout.channel_split else max(ROWS, BLOCK_BYTES // size)
        stride = dst_stride * BLOCK_BYTES if layout.nz_stride_in_blocks else stride
        strips, rest = divmod(n, width)
        if strips:
            yield region(dst, m * width * size, (strips, stride)), lambda x: split_strips(x[..., : n - rest], width)
        if rest:
            yield region(dst, m * rest * size, skip=strips * stride), lambda x: x[..., n - rest :]


class Piece(NamedTuple):
    target: Region
    part: MatrixPart
    arrange: Arrange


@dataclass
class Drain:
    """One move out of L0C."""

    pieces: list[Piece]
    source: Region
    shape: tuple[int, int, int]  # matrices, m, n
    quantizer: Quantizer
    table: Tensor | None
    scalar: int
    store: Store

    def run(self, pipe: Pipe) -> None:
        for piece in self.pieces:
            check_bounds_first(pipe, piece.target)
        dtype = self.quantizer.source
        data, tags = pipe.read(self.source)
        parameters, column_tags = self._parameters(pipe)
        values = self.quantizer(self._matrices(data.view(dtype.numpy)), parameters)
        tags = worst(None if tags is None else self._matrices(element_tags(tags, dtype)), column_tags)
        if tags is not None:
            tags = np.broadcast_to(tags, self.shape) if tags.any() else None
        for target, part, arrange in self.pieces:
            byte_tags = None if tags is None else arrange(tags[part]).repeat(values.itemsize, axis=-1)
            self.store(pipe, target, np.ascontiguousarray(arrange(values[part])), byte_tags)

    def _matrices(self, strips: Array) -> Array:
        count, m, n = self.shape
        return join_strips(strips.reshape(count, -1, m, ROWS))[..., :n]

    def _parameters(self, pipe: Pipe) -> tuple[Array, Array | None]:
        if self.table is None:
            return np.array([self.scalar], np.int64), None
        data, tags = pipe.read(region(self.table, 8 * self.shape[2]))
        return data.view(np.int64), None if tags is None else element_tags(tags, DTYPES["int64"])
