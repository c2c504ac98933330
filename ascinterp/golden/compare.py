"""Compares an output with its golden, and measures the error."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ascinterp.golden.elements import as_real, cast, is_integer, spacing
from ascinterp.machine.dtypes import Array, DType

# Types without an entry allow one step of their own precision, or nothing if they are integers.
_TOLERANCES = {"float64": 1e-12, "float32": 1e-5, "float16": 1e-3, "bfloat16": 8e-3, "float8_e8m0": 0.0}


class Tolerance(NamedTuple):
    """An element passes if |got - want| <= atol + rtol * |want|."""

    rtol: float
    atol: float

    def __str__(self) -> str:
        return f"rtol {self.rtol:g}, atol {self.atol:g}" if any(self) else "exact"


def tolerance_for(dtype: DType, rtol: float | None = None, atol: float | None = None) -> Tolerance:
    if dtype.kind != "float" or dtype.name in _TOLERANCES:
        default = Tolerance(*[_TOLERANCES.get(dtype.name, 0.0)] * 2)
    else:
        default = Tolerance(*spacing(np.array([1.0, 0.0]), dtype).tolist())
    return Tolerance(default.rtol if rtol is None else rtol, default.atol if atol is None else atol)


class Errors(NamedTuple):
    """Over the written elements where both values are finite."""

    absolute: float  # each is the largest among the elements that differ, or among all if none does
    relative: float
    ulps: float
    bias: float  # the mean signed error in ULPs, of all that are not gross: positive means too large


@dataclass(frozen=True)
class Comparison:
    """One output and its golden. Every array has the output's shape."""

    name: str
    dtype: DType
    got: Array
    want: Array
    unwritten: Array
    covered: Array  # which elements the golden gives
    tolerance: Tolerance

    @cached_property
    def distance(self) -> Array:
        """`got - want`. Integers are subtracted before they are rounded to float64."""
        with np.errstate(all="ignore"):
            distance = np.asarray(as_real(self.got) - as_real(self.want))
        if is_integer(self.got) and is_integer(self.want):
            lost = (np.abs(as_real(self.want)) >= 2.0**53) & (self.got != self.want)
            distance[lost] = self.got[lost].astype(object) - self.want[lost].astype(object)
        return distance

    @cached_property
    def wrong(self) -> Array:
        got, want = as_real(self.got), as_real(self.want)
        with np.errstate(all="ignore"):
            allowed = self.tolerance.atol + self.tolerance.rtol * np.abs(want)
            differs = np.asarray(~((np.abs(self.distance) <= allowed) & np.isfinite(want)))
        if self.dtype.kind == "float" and differs.any():
            # The nearest value that the type has is always right: NaN for NaN, and infinity for an overflow.
            nearest = cast(want[differs], self.dtype)
            both_nan = np.isnan(want[differs]) & np.isnan(got[differs])
            reachable = np.isfinite(want[differs]) | (nearest == want[differs])
            differs[differs] = ~(((got[differs] == nearest) & reachable) | both_nan)
        return np.asarray((differs | self.unwritten) & self.covered)

    @cached_property
    def ulps(self) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(self.distance / spacing(as_real(self.want), self.dtype))

    @cached_property
    def errors(self) -> Errors | None:
        measured = self.covered & ~self.unwritten & np.isfinite(self.distance)
        if not measured.any():
            return None
        worst = measured & self.wrong if (measured & self.wrong).any() else measured
        size, want, ulps = np.abs(self.distance[worst]), np.abs(as_real(self.want)[worst]), self.ulps[measured]
        with np.errstate(all="ignore"):
            relative = np.max(size / want, where=want != 0, initial=0)
            # Near zero an ULP is tiny, so one cancellation would drown the mean.
            sample = np.sort(np.abs(ulps[:: 1 + ulps.size // 4096]))
            bias = ulps[np.abs(ulps) <= 16 * max(1, sample[sample.size // 2])].mean()
        return Errors(float(size.max()), float(relative), float(np.abs(self.ulps[worst]).max()), float(bias))

    @property
    def compared(self) -> int:
        return int(np.count_nonzero(self.covered))

    @property
    def differing(self) -> int:
        return int(np.count_nonzero(self.wrong))

    def as_record(self) -> dict[str, Any]:
        errors = self.errors._asdict() if self.errors else {}
        return {
            "name": self.name,
            "dtype": self.dtype.name,
            "shape": list(self.got.shape),
            "compared": self.compared,
            "differing": self.differing,
            **self.tolerance._asdict(),
            "error": {name: value if np.isfinite(value) else None for name, value in errors.items()} or None,
        }
