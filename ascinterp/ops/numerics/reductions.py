"""Reductions along the last axis, in the order that the hardware combines lanes."""

from functools import lru_cache

import numpy as np

from ascinterp.machine.dtypes import Array, DType
from ascinterp.ops.numerics.casts import clamp
from ascinterp.ops.numerics.elementwise import function
from ascinterp.ops.numerics.formats import decode, integer_range


def identity(name: str, dtype: DType) -> Array:
    """What an inactive lane counts as, for "Sum", "Max" or "Min"."""
    low, high = (-np.inf, np.inf) if dtype.kind == "float" else integer_range(dtype)
    return np.array({"Sum": 0, "Max": low, "Min": high}[name], dtype.numpy)


def tree_sum(values: Array, dtype: DType, saturate: bool = False) -> Array:
    """Adjacent pairs are added, then adjacent sums, each rounded to `dtype`. The axis is a power of two long."""
    if dtype.kind != "float":
        return np.asarray(values.sum(axis=-1, dtype=dtype.numpy))
    add = np.add if dtype.bits == 32 else function("Add", dtype, saturate=saturate)
    shape = values.shape[:-1]
    levels = values.shape[-1].bit_length() - 1
    flat = values.reshape(-1)  # pairs never straddle rows, and one long loop is quicker than many short ones
    for _ in range(levels):
        flat = add(flat[0::2], flat[1::2])
    return flat.reshape(shape)


def extreme(name: str, values: Array, dtype: DType, saturate: bool = False) -> tuple[Array, Array]:
    """The "Max" or "Min" and the index of its first occurrence. NaN wins, and +0 is above -0."""
    rows = values.reshape(-1, values.shape[-1])
    exact = decode(rows, dtype)
    index = exact.argmax(axis=1) if name == "Max" else exact.argmin(axis=1)
    starts = _starts(*rows.shape)
    best = rows.take(index + starts)
    if dtype.kind == "float" and np.count_nonzero(found := decode(best, dtype)) < len(rows):
        preferred = (exact == 0) & (np.signbit(exact) == (name == "Min"))
        index = np.where((found == 0) & preferred.any(axis=1), preferred.argmax(axis=1), index)
        best = rows.take(index + starts)
    if saturate and dtype.kind == "float":
        best = clamp(decode(best, dtype), dtype).astype(dtype.numpy)
    return best.reshape(values.shape[:-1]), index.reshape(values.shape[:-1])


@lru_cache(256)
def _starts(rows: int, length: int) -> Array:
    return np.arange(rows) * length
