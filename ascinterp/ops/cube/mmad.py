"""Mmad in its forms: reads the operands in their layouts and accumulates in L0C."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.ops.cube import product
from ascinterp.ops.cube.fractals import (
    FRACTAL,
    L0C_FRACTAL,
    ROWS,
    Tagged,
    ceil_div,
    element_tags,
    join_strips,
    rearranged,
    round_up,
    strip_width,
)
from ascinterp.ops.cube.loads import INDEX_RATIO, indices_of, scales_of
from ascinterp.ops.cube.operands import memory_of, region
from ascinterp.ops.cube.product import SCALE_GROUP, Factor
from ascinterp.ops.cube.unit_flags import FLIP, UnitFlags
from ascinterp.ops.numerics.casts import clamp
from ascinterp.ops.numerics.control import FLOATS_OVERFLOW, Control
from ascinterp.ops.registry import op
from ascinterp.spec.chips import BLOCK_BYTES

SELF_ORDERING = 10  # with so many fractals in the result, hardware orders an Mmad against its neighbours


class Modes:
    def __init__(self, core: Core) -> None:
        self.hf32 = False
        self.hf32_ties_to_even = True
        self.unordered = 0  # fractals computed since the pipe last waited for itself


@op("cube.SetHF32Mode")
def set_hf32(core: Core, mode: str | bool) -> None:
    core.state(Modes).hf32 = mode in ("ENABLE", True)


@op("cube.SetHF32TransMode")
def set_hf32_rounding(core: Core, mode: str | bool) -> None:
    core.state(Modes).hf32_ties_to_even = mode not in ("NEAREST_ZERO", True)


@op("cube.Mmad")
def mmad(
    core: Core, dst: Tensor, fm: Tensor, filter: Tensor, params: Any, scaled: bool, bias: Tensor | None = None
) -> None:
    is_fp4 = fm.dtype.bits == 4 and fm.dtype.kind == "float"
    _issue(core, dst, fm, filter, bias, params, "scaled" if scaled or is_fp4 else "plain")


@op("cube.MmadMx")
def mmad_mx(core: Core, dst: Tensor, fm: Tensor, filter: Tensor, params: Any, bias: Tensor | None = None) -> None:
    _issue(core, dst, fm, filter, bias, params, "scaled")


@op("cube.MmadWithSparse")
def mmad_sparse(core: Core, dst: Tensor, fm: Tensor, filter: Tensor, params: Any) -> None:
    _issue(core, dst, fm, filter, None, params, "sparse")


def _issue(core: Core, dst: Tensor, a: Tensor, b: Tensor, bias: Tensor | None, params: Any, form: str) -> None:
    m, n, k = params.m, params.n, params.k
    if core.kind != "cube" or not (m and n and k):
        return
    modes, control, pipe = core.state(Modes), core.state(Control), core.pipes["M"]
    starts_empty = params.cmatrixInitVal and not params.isBias
    table = _bias_table(core, bias, params, starts_empty)
    fractals = ceil_div(m, ROWS) * ceil_div(n, ROWS)
    work = Multiplication(
        region(dst, fractals * L0C_FRACTAL),
        dst,
        a,
        b,
        params,
        form,
        table,
        accumulates=not starts_empty and table is None,
        hf32_ties_to_even=modes.hf32_ties_to_even if modes.hf32 and a.dtype.name == "float32" else None,
        saturates=not control.get(FLOATS_OVERFLOW, FLOATS_OVERFLOW),
    )
    if max(fractals, modes.unordered) >= SELF_ORDERING:
        pipe.barrier()
        modes.unordered = 0
    modes.unordered += fractals
    if params.unitFlag:
        core.state(UnitFlags).wait(pipe, work.target)
    pipe.issue(work.run)
    if params.unitFlag == FLIP:
        core.state(UnitFlags).flip(pipe, work.target)


def _bias_table(core: Core, bias: Tensor | None, params: Any, starts_empty: bool) -> Region | None:
    """Where the result starts from a bias, the bytes of that bias."""
    if bias is None:
        from_table = params.cmatrixSource and not starts_empty
        return Region(core.memory("BIAS").whole, 0, 4 * params.n) if from_table else None
    return None if memory_of(bias) == "L0C" else region(bias, 4 * params.n)


@dataclass
class Multiplication:
    """One Mmad. Like the hardware it computes whole fractals of the result, but only k elements deep."""

    target: Region
    dst: Tensor
    a: Tensor
    b: Tensor
    params: Any
    form: str
    bias: Region | None
    accumulates: bool
    hf32_ties_to_even: bool | None  # None for full precision
    saturates: bool

    def run(self, pipe: Pipe) -> None:
        m, n = self.params.m, self.params.n
        for notify in pipe.core.machine.events.instructions:
            fractals = ceil_div(m, ROWS) * ceil_div(n, ROWS) * ceil_div(self.params.k, strip_width(self.a.dtype))
            notify(pipe, ("Mmad" if self.hf32_ties_to_even is None else "MmadHf32",), self.a.dtype, fractals)
        a, b = self._left(pipe), self._right(pipe)
        if self.hf32_ties_to_even is not None:
            bits = pipe.core.chip.hf32_fraction_bits
            a, b = (product.to_hf32(matrix, bits, self.hf32_ties_to_even) for matrix in (a, b))
        start, start_tags = self._start(pipe)
        result = product.multiply(a, b, start)
        if self.saturates and result.dtype == np.float32:
            result = clamp(result, self.dst.dtype)
        always_finite = self.a.dtype.kind == "int"
        tags = product.worst(product.product_tags(a, b, m, n, always_finite), start_tags)
        pipe.write(self.target, result, None if tags is None else np.broadcast_to(tags, result.shape).repeat(4, -1))

    def _is_vector(self, pipe: Pipe) -> bool:
        disabled = pipe.core.chip.has_gemv_switch and self.params.disableGemv
        return self.params.m == 1 and self.form != "sparse" and not disabled

    def _left(self, pipe: Pipe) -> Factor:
        a, k, rows = self.a, self.params.k, round_up(self.params.m, ROWS)
        strips = ceil_div(k, strip_width(a.dtype))
        if self._is_vector(pipe):
            tagged = rearranged(pipe.read(region(a, strips * BLOCK_BYTES)), lambda row: _as_rows(row, BLOCK_BYTES))
        elif not pipe.core.chip.has_zigzag_l0a:
            tagged = _read_strips(pipe, a, strips, rows)
        else:
            # dav-2201 stores A by rows of fractals.
            pitch = round_up(strips, 2) if self.params.kDirectionAlign and a.dtype.bits == 32 else strips
            bands = pipe.read(region(a, strips * FRACTAL, (rows // ROWS, pitch * FRACTAL)))
            tagged = rearranged(bands, lambda data: _bands_to_strips(data, BLOCK_BYTES))
        matrix = product.factor(tagged, a.dtype, k)
        if self.form != "scaled":
            return matrix
        if self._is_vector(pipe):
            scales = pipe.read(scales_of(pipe.core, a, k // SCALE_GROUP))
            return product.scaled(matrix, rearranged(scales, lambda row: np.tile(row, (ROWS, 1))))
        return product.scaled(matrix, _read_scales(pipe, a, rows, k))

    def _right(self, pipe: Pipe) -> Factor:
        b, k, rows = self.b, self.params.k, round_up(self.params.n, ROWS)
        depth = round_up(k, 4) // 2 if self.form == "sparse" else k
        strips = ceil_div(depth, strip_width(b.dtype))
        matrix = product.factor(_read_strips(pipe, b, strips, rows), b.dtype, depth)
        if self.form == "scaled":
            return product.scaled(matrix, _read_scales(pipe, b, rows, k))
        if self.form == "sparse":
            indices = pipe.read(indices_of(pipe.core, b, strips * rows * BLOCK_BYTES // INDEX_RATIO))
            indices = rearranged(indices, lambda data: join_strips(data.reshape(strips, rows, -1)))
            values, tags = product.expanded(matrix, indices)
            return Factor(values[:, :k], None if tags is None else tags[:, :k])
        return matrix

    def _start(self, pipe: Pipe) -> tuple[Array | None, Array | None]:
        """What the product is added to, and its tags, both per element."""
        dtype, columns = self.dst.dtype, round_up(self.params.n, ROWS)
        if self.bias:
            tagged = rearranged(pipe.read(self.bias), lambda row: np.pad(row, (0, 4 * columns - row.size)))
        elif self.accumulates:
            tagged = pipe.read(self.target)
        else:
            return None, None
        data, tags = rearranged(tagged, lambda data: data.reshape(columns // ROWS, -1, 4 * ROWS))
        return data.view(dtype.numpy), None if tags is None else element_tags(tags, dtype)


def _read_strips(pipe: Pipe, tensor: Tensor, strips: int, rows: int) -> Tagged:
    tagged = pipe.read(region(tensor, strips * rows * BLOCK_BYTES))
    return rearranged(tagged, lambda data: data.reshape(strips, rows, BLOCK_BYTES))


def _read_scales(pipe: Pipe, tensor: Tensor, rows: int, depth: int) -> Tagged:
    """Scales are stored by bands of 16 rows, in strips two wide."""
    bands = pipe.read(scales_of(pipe.core, tensor, rows * depth // SCALE_GROUP))
    return rearranged(bands, lambda data: join_strips(data.reshape(rows // ROWS, -1, ROWS, 2)).reshape(rows, -1))


def _bands_to_strips(bands: Array, width: int) -> Array:
    """(bands of 16 rows, their fractals end to end) as (strips, rows, width)."""
    fractals = bands.reshape(len(bands), -1, ROWS * width).swapaxes(0, 1)
    return fractals.reshape(len(fractals), -1, width)


def _as_rows(row: Array, width: int) -> Array:
    """The strips of a band in which every row is `row`."""
    return row.reshape(-1, 1, width).repeat(ROWS, axis=1)
