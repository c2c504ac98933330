"""Follows, through a formula, how large the terms behind each value are.

Rounding errors are in proportion to those terms and not to the result: `a - b` may be tiny, and its error is not.
"""

import math
import weakref
from typing import Any, NamedTuple

import numpy as np

from ascinterp.golden.arithmetic import FormulaFunction, axes_of
from ascinterp.golden.elements import as_real, is_integer
from ascinterp.golden.formula import Formula
from ascinterp.golden.typical import SPREAD, typical_sizes
from ascinterp.machine.dtypes import Array

NUDGE = 2.0**-21
_STEPS = ("floor", "ceil", "trunc", "rint", "round", "sign")
_KEEP_FIRST = ("%", "fmod", "cast", "copysign")
_MOVE_FIRST = ("part", "reshape", "transpose", "repeat")
# Kernels build these from exponentials or series, whose terms are about 1 even where the result is near 0.
_COMPOSED = "tanh sinh sigmoid erf erfc expm1 log ln log2 log10 log1p sin cos tan asin acos atan asinh acosh atanh"


class Terms(NamedTuple):
    sizes: Array  # for each element, the largest term behind it, as it bears on the result
    growth: float = 1.0  # how far errors add up in the longest sum


def growth_of(count: float) -> float:
    """The roundings of a sum in order are independent, so they add up as a random walk does."""
    return max(1.0, math.sqrt(count) / 3)


class TermFormula(Formula):
    """An evaluation that also keeps the size of the terms behind each array that it makes."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.growth = 1.0
        self._sizes: dict[int, Array] = {}

    def sizes(self, value: Array) -> Array:
        known = self._sizes.get(id(value))
        return np.abs(as_real(value)) if known is None else known

    def set_sizes(self, value: Array, sizes: Array) -> None:
        known = self._sizes[id(value)] = np.asarray(np.abs(value))
        np.maximum(known, sizes, out=known, where=np.isfinite(sizes))
        weakref.finalize(value, self._sizes.pop, id(value), None)

    def apply(self, name: str, function: FormulaFunction, *values: Array, **keywords: Array) -> Array:
        result = super().apply(name, function, *values, **keywords)
        if is_integer(result) or name in _STEPS:
            return result
        if name in ("*", "/") and not any(id(value) in self._sizes for value in values):
            return result  # nothing has cancelled
        result = result.view()  # an object of its own, even if the function gave back its argument
        self.set_sizes(result, self._follow(name, function, result, values, keywords))
        return result

    def _follow(
        self, name: str, function: FormulaFunction, result: Array, values: tuple[Array, ...], keywords: dict[str, Array]
    ) -> Array:
        first, *others = values
        if name in ("+", "-") and others:
            return np.asarray(np.maximum(self.sizes(first), self.sizes(others[0])))
        if name == "*":
            a, b = map(as_real, values)
            return np.asarray(np.maximum(self.sizes(first) * np.abs(b), self.sizes(b) * np.abs(a)))
        if name in _KEEP_FIRST:
            return self.sizes(first)
        if name in _MOVE_FIRST:
            return function(self.sizes(first), *others, **keywords)
        if name in ("concat", "assign"):
            return function(*map(self.sizes, values), **keywords)
        if name == "?:":
            return function(first, *map(self.sizes, others))
        axis = others[0] if others else keywords.get("axis")
        if name in ("sum", "mean", "cumsum"):
            return self._sum(name, first, axes_of(first, axis, tuple(others[1:])))
        if name == "matmul":
            self.growth = max(self.growth, growth_of(first.shape[-1]))
            return np.asarray(np.sqrt(function(*(self.sizes(value) ** 2 for value in values))))
        if name == "sort" and first.ndim:
            (along,) = axes_of(first, axis)
            return np.take_along_axis(self.sizes(first), np.argsort(first, along), along)
        sizes = np.zeros(result.shape)
        for place, value in enumerate(values):
            if not is_integer(value):
                nudged = [*values[:place], np.asarray(value + NUDGE * self.sizes(value)), *values[place + 1 :]]
                sizes = np.fmax(sizes, np.abs(function(*nudged, **keywords) - result) / NUDGE)
        if name in _COMPOSED.split():
            sizes = np.fmax(sizes, np.minimum(1.0, SPREAD * typical_sizes(result)))
        return sizes

    def _sum(self, name: str, terms: Array, axes: tuple[int, ...]) -> Array:
        """Its errors are those of its terms, and those of its partial sums."""
        if not axes or not terms.size:
            return np.zeros(())
        count = math.prod(terms.shape[axis] for axis in axes)
        self.growth = max(self.growth, growth_of(count))
        if (terms.max(axes) == terms.min(axes)).all():  # equal terms round the same way each time
            self.growth = max(self.growth, count / 16)
        squares, partial = self.sizes(terms) ** 2, np.abs(np.cumsum(terms, axes[0]))
        if name == "cumsum":
            return np.asarray(np.maximum(np.sqrt(squares.cumsum(axes[0])), np.maximum.accumulate(partial, axes[0])))
        sizes = np.maximum(np.sqrt(squares.sum(axes, keepdims=True)), partial.max(axes, keepdims=True))
        return np.asarray(sizes / count if name == "mean" else sizes)
