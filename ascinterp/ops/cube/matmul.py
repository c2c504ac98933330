"""The tiles of plain Matmul, for a kernel that is given no checkout. fake_headers/ascendc/matmul.h chooses them."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from operator import index
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.machine.instructions import Outline
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Channel, Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.undefined import summed
from ascinterp.ops.atomics import atomic_store, gm_store
from ascinterp.ops.cube.fractals import ROWS, ceil_div, strip_width
from ascinterp.ops.numerics.casts import convert
from ascinterp.ops.numerics.formats import decode
from ascinterp.ops.registry import NeedsCheckout, op

_ATOMIC = {1: "Add", 2: "Max", 3: "Min"}
_FLOAT, _INT = DTYPES["float32"], DTYPES["int32"]
TaggedMatrix = tuple[Array, Array]  # a matrix, and a tag for each element


class MatmulTile:
    """What L0C holds once pipe M has got there."""

    def __init__(self, sends_by_gm: bool) -> None:
        # What a vector core's message follows. One through GM is itself a copy, behind the core's earlier ones.
        self.senders = ("S", "MTE3") if sends_by_gm else ("S",)
        self.shape: tuple[int, int] | None = None  # as far as scalar code has got
        self.sums: TaggedMatrix = np.zeros(0), np.zeros(0, np.uint8)
        self.finished = Channel("the cube core's Matmul", "deadlock")


@contextmanager
def _cube_of(core: Core, tile: MatmulTile) -> Iterator[Core]:
    """The core that does a call's work, once it has read the vector core's message."""
    if core.kind == "cube":
        yield core
        return
    cube = core.group[0]
    if cube.kind != "cube":
        help = "declare the kernel __mix__(1, 2); or __cube__, with ASCENDC_CUBE_ONLY defined"
        raise core.fault("deadlock", "Matmul waits for a cube core, and this kernel has none", help=help)
    own, cube.stack = cube.stack, core.stack
    for sender, reader in product(tile.senders, ("MTE2", "FIX")):
        core.order(core.pipes[sender], cube.pipes[reader])
    yield cube
    cube.stack = own


def _region(tensor: Tensor, part: Any) -> Region:
    row, column, rows, columns, pitch = map(index, part[:5])
    if part.isTransposed:
        row, column, rows, columns = column, row, columns, rows
    size = tensor.dtype.size
    return Region(tensor.buffer, tensor.offset + (row * pitch + column) * size, columns * size, ((rows, pitch * size),))


def _load(pipe: Pipe, region: Region, dtype: DType, is_transposed: bool = False) -> TaggedMatrix:
    data, tags = pipe.read(region)
    values = np.ascontiguousarray(data).view(dtype.numpy)
    values = decode(values, dtype).astype(np.float32) if dtype.kind == "float" else values.astype(np.float64)
    marks = np.zeros(values.shape, np.uint8) if tags is None else tags.reshape(*values.shape, -1).max(axis=-1)
    return (values.T, marks.T) if is_transposed else (values, marks)


@op("cube.NewMatmulTile")
def new_tile(core: Core, sendsByGm: bool) -> MatmulTile:
    return MatmulTile(sendsByGm)


@op("cube.CheckMatmul")
def check_types(core: Core, A: DType, B: DType, C: DType) -> None:
    """The row has judged the tiling."""
    is_integer = A.name == B.name == "int8" and C.name == "int32"
    if not is_integer and not all(each.kind == "float" and each.size > 1 for each in (A, B, C)):
        raise NeedsCheckout(f"Matmul of {A} and {B} to {C}")


@op("cube.CheckTransposing", "cube.CheckBias")
def judged_by_row(core: Core) -> None:
    pass


@op("cube.RefuseMatmul")
def refuse(core: Core, what: str) -> None:
    raise NeedsCheckout(what)


@op("cube.ServeMatmul")
def serve(core: Core) -> None:
    core.wait_until(lambda: all(other.returned for other in core.group if other is not core))


@op("cube.MultiplyTile")
def multiply(
    core: Core,
    self: MatmulTile,
    a: Tensor,
    aPart: Any,
    b: Tensor,
    bPart: Any,
    bias: Tensor,
    hasBias: bool,
    accumulates: bool,
) -> None:
    if a is None or b is None:
        raise core.fault(
            "uninitialized", "Matmul has no matrix to multiply", help="call SetTensorA and SetTensorB first"
        )
    m, k, n = index(aPart.rows), index(aPart.columns), index(bPart.columns)
    if accumulates and (hasBias or self.shape != (m, n)):
        raise NeedsCheckout("a partial sum with a bias, or onto a tile of another shape,")
    self.shape = m, n
    operands: list[TaggedMatrix] = []

    def load(pipe: Pipe) -> None:
        operands.clear()  # --why runs it again
        for tensor, part in ((a, aPart), (b, bPart)):
            operands.append(_load(pipe, _region(tensor, part), tensor.dtype, part.isTransposed))
        if hasBias:
            start = bias.offset + index(bPart.column) * bias.dtype.size
            operands.append(_load(pipe, Region(bias.buffer, start, n * bias.dtype.size), bias.dtype))

    def add_up(pipe: Pipe) -> None:
        for notify in core.machine.events.instructions:
            fractals = ceil_div(m, ROWS) * ceil_div(n, ROWS) * ceil_div(k, strip_width(a.dtype))
            notify(pipe, Outline(("Mmad",)), a.dtype, fractals)
        (left, left_tags), (right, right_tags), *starts = operands
        total, tags = left @ right, np.maximum(left_tags.max(axis=1)[:, None], right_tags.max(axis=0))
        for start, start_tags in [self.sums] if accumulates else starts:
            total, tags = total + start, np.maximum(tags, start_tags)
        self.sums = total, tags

    with _cube_of(core, self) as cube:
        loads, sums, stores = (cube.pipes[name] for name in ("MTE2", "M", "FIX"))
        loads.issue(load)
        cube.order(loads, sums)
        cube.order(stores, sums)
        sums.issue(add_up)
        cube.order(sums, stores)


def _check_multiplied(core: Core, tile: MatmulTile) -> tuple[int, int]:
    if tile.shape is None:
        raise core.fault("uninitialized", "GetTensorC has no tile to give", help="call Iterate first")
    return tile.shape


def _result(tile: MatmulTile, dtype: DType) -> tuple[Array, Array | None]:
    """Values, and a tag for each byte."""
    total, tags = tile.sums
    values = total.astype(np.int64).astype(np.int32) if dtype is _INT else convert(total, _FLOAT, dtype)
    return values, summed(tags).repeat(dtype.size, axis=1) if tags.any() else None


@op("cube.StoreTile")
def store(core: Core, self: MatmulTile, dst: Tensor, part: Any, atomic: int) -> None:
    _check_multiplied(core, self)
    with _cube_of(core, self) as cube:
        write = atomic_store(_ATOMIC[atomic], dst.dtype, False) if atomic else gm_store(cube)
        cube.pipes["FIX"].issue(lambda pipe: write(pipe, _region(dst, part), *_result(self, dst.dtype)))


@op("cube.FetchTile")
def fetch(core: Core, self: MatmulTile, dst: Tensor) -> None:
    """The tile arrives between the vector pipe's earlier and later work."""
    rows, columns = _check_multiplied(core, self)
    results: list[tuple[Array, Array | None]] = []
    with _cube_of(core, self) as cube:
        cube.pipes["FIX"].issue(lambda pipe: results.append(_result(self, dst.dtype)))
    announce(core, self)
    await_tiles(core, self)
    vector, loads = core.pipes["V"], core.pipes["MTE2"]
    core.order(vector, loads)
    target = Region(dst.buffer, dst.offset, rows * columns * dst.dtype.size)
    loads.issue(lambda pipe: pipe.write(target, *results[-1]))
    core.order(loads, vector)


@op("cube.AnnounceTiles")
def announce(core: Core, self: MatmulTile) -> None:
    with _cube_of(core, self) as cube:
        cube.pipes["FIX"].signal(self.finished)


@op("cube.AwaitTiles")
def await_tiles(core: Core, self: MatmulTile) -> None:
    if core.kind == "vector":
        core.pipes["S"].wait(self.finished)
