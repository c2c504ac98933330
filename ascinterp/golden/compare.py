"""Compares an output with its golden, and measures the error."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ascinterp.golden.elements import as_real, cast, is_integer, spacing
from ascinterp.golden.tally import Errors, Tally
from ascinterp.golden.terms import Terms
from ascinterp.golden.tolerance import Tolerance, default_atol, guessed_terms
from ascinterp.machine.dtypes import Array, DType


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
    terms: Callable[[], Terms] | None = None  # asked only if `rtol` alone does not pass every element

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
    def atol(self) -> Array:
        """One for all elements, or one for each."""
        if self.tolerance.atol is not None or not self._beyond_rtol.any():
            return np.asarray(self.tolerance.atol or self.tolerance.least_atol)
        want = np.where(self.covered, as_real(self.want), 0.0)
        with np.errstate(all="ignore"):
            usual = default_atol(want, self.dtype, self.terms() if self.terms else guessed_terms(want, ()))
        return np.asarray(np.fmax(usual, self.tolerance.least_atol))

    @property
    def allowed(self) -> Array:
        """The error that each element may have."""
        with np.errstate(all="ignore"):
            return np.asarray(self.atol + self.tolerance.rtol * np.abs(as_real(self.want)))

    @cached_property
    def _beyond_rtol(self) -> Array:
        got, want = as_real(self.got), as_real(self.want)
        with np.errstate(all="ignore"):
            differs = np.asarray(~((np.abs(self.distance) <= self.tolerance.rtol * np.abs(want)) & np.isfinite(want)))
        if self.dtype.kind == "float" and differs.any():
            # The nearest value that the type has is always right: NaN for NaN, and infinity for an overflow.
            nearest = cast(want[differs], self.dtype)
            both_nan = np.isnan(want[differs]) & np.isnan(got[differs])
            reachable = np.isfinite(want[differs]) | (nearest == want[differs])
            differs[differs] = ~(((got[differs] == nearest) & reachable) | both_nan)
        return np.asarray(differs & self.covered & ~self.unwritten)

    @cached_property
    def _beyond_tolerance(self) -> Array:
        if not self._beyond_rtol.any():
            return self._beyond_rtol
        is_within = (np.abs(self.distance) <= self.allowed) & np.isfinite(self.distance)
        return np.asarray(self._beyond_rtol & ~is_within)

    @cached_property
    def one_step_off(self) -> Array:
        """Those beyond the tolerance that hold a neighbour of the right value."""
        off = self._beyond_tolerance.copy()
        if self.dtype.kind != "float":
            return np.asarray(off & (np.abs(self.distance) <= 1))
        got, nearest = as_real(self.got)[off], cast(as_real(self.want)[off], self.dtype)
        with np.errstate(all="ignore"):
            off[off] = np.abs(got - nearest) <= spacing(np.minimum(np.abs(got), np.abs(nearest)), self.dtype)
        return off

    @cached_property
    def _excusable(self) -> Array:
        if not self.tolerance.near_miss:
            return self.one_step_off
        with np.errstate(all="ignore"):
            is_near = (np.abs(self.distance) <= self.tolerance.near_miss * self.allowed) & np.isfinite(self.distance)
        return np.asarray(self.one_step_off | (self._beyond_tolerance & is_near))

    @cached_property
    def excused(self) -> int:
        """How many elements `allow_differing` lets pass: all that it could, or none if they are too many."""
        count = int(np.count_nonzero(self._excusable)) if self.tolerance.allow_differing else 0
        return count if count and count / self.compared <= self.tolerance.allow_differing else 0

    @cached_property
    def wrong(self) -> Array:
        differs = self._beyond_tolerance & ~self._excusable if self.excused else self._beyond_tolerance
        return np.asarray(differs | (self.unwritten & self.covered))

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

    @cached_property
    def tally(self) -> Tally:
        counts = self.compared, self.differing, self.excused
        atols = float(np.max(self.atol, where=np.isfinite(self.atol), initial=0.0)), bool(self.atol.ndim)
        return Tally(self.name, self.dtype, self.got.shape, *counts, self.tolerance, *atols, self.errors)
