"""How far an output may be from its golden. docs/case-files.md gives the reasons for the default."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ascinterp.golden.elements import spacing
from ascinterp.golden.terms import Terms, growth_of
from ascinterp.golden.typical import typical_sizes
from ascinterp.machine.dtypes import Array, DType
from ascinterp.ops.numerics.formats import FORMATS

# Other floats allow one step of their own precision, and integers nothing.
_RTOLS = {"float64": 1e-12, "float32": 1e-5, "float16": 1e-3, "bfloat16": 8e-3, "float8_e8m0": 0.0}
FEW = 16  # fewer elements than this may all be unusual by chance
FLOAT32_NOISE, FLOAT64_NOISE = 2.0**-21, 2.0**-44  # a few roundings; a float64 golden has its own


class Tolerance(NamedTuple):
    """An element passes if |got - want| <= atol + rtol * |want|."""

    rtol: float
    atol: float | None  # None leaves it to `default_atol`, for each element
    allow_differing: float = 0.0  # the share of the elements that may be one step off all the same
    near_miss: float = 0.0  # or whose error may be up to this many times the tolerance
    least_atol: float = 0.0  # for `default_atol`


def tolerance_for(
    dtype: DType, rtol: float | None = None, atol: float | None = None, allow_differing: float | None = None
) -> Tolerance:
    usual = _default_rtol(dtype)
    return Tolerance(usual if rtol is None else rtol, atol if usual else atol or 0.0, allow_differing or 0.0)


def _default_rtol(dtype: DType) -> float:
    if dtype.kind != "float" or dtype.name in _RTOLS:
        return _RTOLS.get(dtype.name, 0.0)
    return float(spacing(np.ones(1), dtype)[0])


def default_atol(want: Array, dtype: DType, terms: Terms) -> Array:
    """For each element, what rounding on the way may add to its error."""
    rtol, size, typical = _default_rtol(dtype), np.abs(want), typical_sizes(want)
    # The kernel may compute in the output's type, and bfloat16 results mostly come from something more precise.
    coarse = min(rtol, _RTOLS["bfloat16"]) * np.minimum(terms.sizes, typical)
    finer = min(rtol, _RTOLS["float16"]) * np.minimum(terms.sizes, typical * (4 if want.size >= FEW else 128))
    sums = (FLOAT64_NOISE if dtype.name == "float64" else FLOAT32_NOISE) * terms.growth * terms.sizes
    # However much cancels, zeros must not pass for a golden that is more than float64's own rounding.
    is_residue = size <= FLOAT64_NOISE * terms.growth * terms.sizes
    sums = np.where(is_residue, sums, np.minimum(sums, np.fmax(size, typical) / 8))
    underflow = _underflow(size, typical, dtype) - rtol * size
    return np.asarray(np.fmax(np.fmax(coarse, finer), np.fmax(sums, underflow)))


def _underflow(size: Array, typical: Array, dtype: DType) -> Array:
    """Subnormal values have a fixed step, and some instructions flush them to zero."""
    largest = size.max(where=np.isfinite(size), initial=0.0)
    step = min(float(spacing(np.zeros(1), dtype)[0]), largest / 4)
    if dtype.bits < 16:
        return np.asarray(step)
    least_normal = 2.0 ** FORMATS[dtype.name].min_exponent
    negligible = _default_rtol(dtype) * (typical if dtype.name == "float16" else largest)
    return np.asarray(np.maximum(step, np.minimum(least_normal, negligible)))


def guessed_terms(want: Array, input_shapes: Sequence[tuple[int, ...]]) -> Terms:
    """For a golden whose working is hidden: terms somewhat above its values, and sums as long as the inputs allow."""
    ratios = [math.prod(shape) / max(want.size, 1) for shape in input_shapes]
    lengths = [length for shape in input_shapes if shape != want.shape for length in shape if length not in want.shape]
    count = max([1.0, *ratios, *lengths])
    growth = growth_of(count)
    if want.size < FEW <= count:  # a lone sum may have cancelled by chance, and has no neighbours to show it
        growth = max(growth, min(count / 16, 1e-4 / FLOAT32_NOISE))
    return Terms(2 * np.fmax(np.abs(want), typical_sizes(want)), growth)
