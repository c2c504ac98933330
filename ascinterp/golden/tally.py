"""How an output compared with its golden, in a few figures."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ascinterp.golden.tolerance import Tolerance
from ascinterp.machine.dtypes import DType


class Errors(NamedTuple):
    """Over the written elements where both values are finite."""

    absolute: float  # each is the largest among the elements that differ, or among all if none does
    relative: float
    ulps: float
    bias: float  # the mean signed error in ULPs, of all that are not gross: positive means too large


class Tally(NamedTuple):
    name: str
    dtype: DType
    shape: tuple[int, ...]
    compared: int
    differing: int
    excused: int  # by `allow_differing`
    tolerance: Tolerance
    largest_atol: float
    atol_varies: bool
    errors: Errors | None

    @property
    def is_exact(self) -> bool:
        return not (self.tolerance.rtol or self.largest_atol)

    @property
    def tolerance_text(self) -> str:
        atol = f"up to {self.largest_atol:.2g}" if self.atol_varies else f"{self.largest_atol:g}"
        return "exact" if self.is_exact else f"rtol {self.tolerance.rtol:g}, atol {atol}"

    def as_record(self) -> dict[str, Any]:
        errors = self.errors._asdict() if self.errors else {}
        return {
            "name": self.name,
            "dtype": self.dtype.name,
            "shape": list(self.shape),
            "compared": self.compared,
            "differing": self.differing,
            "one_step_off": self.excused,
            "rtol": self.tolerance.rtol,
            "atol": self.largest_atol,
            "error": {name: value if np.isfinite(value) else None for name, value in errors.items()} or None,
        }


def total(parts: Sequence[Tally], shape: tuple[int, ...]) -> Tally:
    """Of the parts of one output, none of which differs."""
    errors = None
    if measured := [part for part in parts if part.errors]:
        table = np.array([part.errors for part in measured])
        bias = np.average(table[:, -1], weights=[part.compared for part in measured])
        errors = Errors._make(map(float, (*table[:, :-1].max(axis=0), bias)))
    return parts[0]._replace(
        shape=shape,
        compared=sum(part.compared for part in parts),
        excused=sum(part.excused for part in parts),
        largest_atol=max(part.largest_atol for part in parts),
        atol_varies=any(part.atol_varies for part in parts),
        errors=errors,
    )
