"""Cuts large arrays into slabs, and tells whether a formula can be worked out one slab at a time."""

import math
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from ascinterp.golden.arithmetic import FormulaFunction
from ascinterp.golden.compare import Comparison
from ascinterp.golden.formula import Formula
from ascinterp.golden.syntax import FormulaError
from ascinterp.machine.dtypes import Array

SLAB = 1 << 17  # elements, roughly
FEWEST_SLABS = 16
_FEWEST_ROWS = 11  # so that the default tolerance can still compare columns
# These move elements along an axis, or take one in without changing its length.
_REARRANGING = {"assign", "part", "cumsum", "sort", "matmul", "transpose", "reshape", "concat", "repeat"}

SlabPlace = tuple[slice, ...]  # the index of a slab in its array; empty for all of it
# Is told of each comparison, with its output's shape and its place there. A later one replaces an earlier.
OnCompared = Callable[[Comparison, tuple[int, ...], SlabPlace], None]


class Slabs(NamedTuple):
    axis: int  # counted from the last, as broadcasting does
    length: int  # of that axis
    rows: int  # of it in a slab. It is a prime that no array has as a length, so it marks the axis wherever that goes

    def each(self) -> Iterator[slice]:
        """The last one takes the rest too, as a few rows would say little about a tolerance."""
        starts = range(0, self.length - self.rows + 1, self.rows)
        return map(slice, starts, (*starts[1:], self.length))


def slabs_for(shapes: list[tuple[int, ...]]) -> Slabs | None:
    """Along the first axis of the largest array that is long enough. None if the arrays are small."""
    shape = max(shapes, key=math.prod, default=())
    size, lengths = math.prod(shape), {length for each in shapes for length in each}
    for axis, length in enumerate(shape if size > FEWEST_SLABS * SLAB else (), -len(shape)):
        candidates = count(max(SLAB * length // size, _FEWEST_ROWS))
        rows = next(n for n in candidates if n not in lengths and all(n % d for d in range(2, math.isqrt(n) + 1)))
        if length >= FEWEST_SLABS // 2 * rows:
            return Slabs(axis, length, rows)
    return None


class SlabFormula(Formula):
    """An evaluation on one slab, which fails where a result would depend on another."""

    slabs: Slabs

    def apply(self, name: str, function: FormulaFunction, *values: Array, **keywords: Array) -> Array:
        result = super().apply(name, function, *values, **keywords)
        if any(map(self._is_cut, (*values, *keywords.values()))):
            places = [axis for axis, length in enumerate(result.shape, -result.ndim) if length == self.slabs.rows]
            if name in _REARRANGING or places != [self.slabs.axis]:
                raise FormulaError("it needs whole arrays")
        return result

    def _element(self, base: Any, subscript: Any) -> Any:
        if isinstance(base, np.ndarray) and self._is_cut(base):
            raise FormulaError("it needs whole arrays")
        return super()._element(base, subscript)

    def _is_cut(self, value: Array) -> bool:
        return self.slabs.rows in value.shape
