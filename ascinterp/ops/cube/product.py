"""The arithmetic of Mmad, and where undefined operands end up in its result."""

from typing import NamedTuple

import numpy as np

from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.machine.undefined import FIRST_GARBAGE, FIRST_PADDING
from ascinterp.ops.cube.fractals import ROWS, Tagged, element_tags, join_strips, values_of
from ascinterp.ops.numerics.formats import decode

SCALE_GROUP = 32  # elements along K that share a block scale
_EXACT_DEPTH = 1024  # so many products of int8 sum exactly in float32
_INT32 = np.iinfo(np.int32)


class Factor(NamedTuple):
    """A matrix with K along its rows: A as it is, B transposed. Rows are padded to whole fractals."""

    values: Array
    tags: Array | None  # per element


def factor(strips: Tagged, dtype: DType, depth: int) -> Factor:
    data, tags = strips
    if tags is not None:
        tags = element_tags(join_strips(tags), dtype)[:, :depth]
    return Factor(values_of(data, dtype)[:, :depth], tags)


def scaled(matrix: Factor, scales: Tagged) -> Factor:
    """Apply block scales, given as a (rows, K / 32) matrix of exponents."""
    (codes, tags), (rows, depth) = scales, matrix.values.shape
    multipliers = decode(codes, DTYPES["float8_e8m0"])
    exponents = codes[codes > 0] if tags is None else codes[(codes > 0) & (tags == 0)]
    if exponents.size and (exponents.min() < 127 - 40 or exponents.max() > 127 + 40):
        multipliers = multipliers.astype(np.float64)  # the factors may leave float32's range though the product fits
    values = (matrix.values.reshape(rows, -1, SCALE_GROUP) * multipliers[..., None]).reshape(rows, depth)
    return Factor(values, worst(matrix.tags, None if tags is None else tags.repeat(SCALE_GROUP, axis=1)))


def expanded(matrix: Factor, indices: Tagged) -> Factor:
    """Undo 2-of-4 compression. Each pair of values has two 2-bit positions; the second counts from 1."""
    (packed, tags), (rows, depth) = indices, matrix.values.shape
    codes = (packed[..., None] >> np.array([0, 2, 4, 6], np.uint8) & 3).reshape(rows, -1)[:, :depth]
    places = codes.reshape(rows, -1, 2) + np.array([0, 1])
    values = ((places[..., None] == np.arange(4)) * matrix.values.reshape(rows, -1, 2, 1)).sum(axis=2)
    tags = worst(matrix.tags, None if tags is None else tags.repeat(4, axis=1)[:, :depth])
    return Factor(values.reshape(rows, -1), None if tags is None else tags.repeat(2, axis=1))


def to_hf32(matrix: Factor, fraction_bits: int, ties_to_even: bool) -> Factor:
    dropped = 23 - fraction_bits
    bits = np.ascontiguousarray(matrix.values).view(np.uint32)
    nudge = np.uint32((1 << dropped - 1) - 1) + (bits >> dropped & 1 if ties_to_even else 0)
    rounded = ((bits + nudge) >> dropped << dropped).view(np.float32)
    return Factor(np.where(np.isfinite(matrix.values), rounded, matrix.values), matrix.tags)


def multiply(a: Factor, b: Factor, start: Array | None) -> Array:
    """`start` plus the product, as L0C's strips: (n / 16, m, 16). `start` may be one row."""
    left, right = a.values, b.values
    is_integer = left.dtype.kind == "i"
    if is_integer:
        exact = np.float32 if left.shape[1] <= _EXACT_DEPTH else np.float64
        left, right = left.astype(exact), right.astype(exact)
    # One product per strip leaves the result in the layout of L0C, with no transposing afterwards.
    product: Array = left @ np.ascontiguousarray(right.reshape(-1, ROWS, right.shape[1]).swapaxes(1, 2))
    if is_integer and left.shape[1] <= _EXACT_DEPTH and (start is None or _is_far_from_limits(start)):
        whole = product.astype(np.int32)
        return whole if start is None else np.add(whole, start, out=whole)
    if is_integer:
        total = product.astype(np.int64) + (0 if start is None else start)
        return np.asarray(total.clip(_INT32.min, _INT32.max), np.int32)
    if start is not None:
        product += start
    return product.astype(np.float32, copy=False)


def _is_far_from_limits(start: Array) -> bool:
    """So that no product which is exact in float32 can make the sum saturate."""
    return bool(start.min() > _INT32.min // 2 and start.max() < _INT32.max // 2)


def product_tags(a: Factor, b: Factor, m: int, n: int, always_finite: bool) -> Array | None:
    """Tags in the shape of `multiply`'s result. Beyond row m and column n, whatever is undefined is only padding."""
    if a.tags is None and b.tags is None:
        return None
    rows, columns = _line_tags(a, b, m, n, always_finite), _line_tags(b, a, n, m, always_finite)
    if not (rows.any() or columns.any()):
        return None
    tags: Array = np.maximum(rows[:, None], columns.reshape(-1, 1, ROWS))
    return tags


def _line_tags(own: Factor, other: Factor, live: int, other_live: int, always_finite: bool) -> Array:
    if own.tags is None:
        return np.zeros(len(own.values), np.uint8)
    tags = own.tags
    if always_finite:  # then anything times zero is zero, so K may be padded with zeros on one side only
        matters = other.values[:other_live].any(axis=0)
        tags = tags * (matters if other.tags is None else matters | other.tags[:other_live].any(axis=0))
    lines: Array = tags.max(axis=1)
    surplus = lines[live:]
    surplus[surplus >= FIRST_GARBAGE] = FIRST_PADDING
    return lines


def worst(first: Array | None, second: Array | None) -> Array | None:
    if first is None or second is None:
        return second if first is None else first
    tags: Array = np.maximum(first, second)
    return tags
