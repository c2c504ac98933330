"""The tolerance for one output of a row. docs/operator-tests.md gives the reasons."""

import math
from collections.abc import Mapping
from typing import Any

from ascinterp.errors import UsageError
from ascinterp.golden.tolerance import Tolerance, tolerance_for
from ascinterp.machine.dtypes import DType
from ascinterp.operator_tests.cells import number_or_literal
from ascinterp.operator_tests.sheets import SheetRow

NEAR_MISS = 10  # times the tolerance: no share excuses an element that is further off
_EXACT = ("binary_equal", "binary", "bin")
# What the vendor's test kit allows where a row says nothing: an rtol, and the share that may miss it.
_USUAL = {"float32": (2.0**-13, 1e-4), "float16": (0.0, 1e-3), "bfloat16": (0.0, 1e-3)}


def unstated(dtype: DType) -> Tolerance:
    ours = tolerance_for(dtype)
    rtol, share = _USUAL.get(dtype.name, (0.0, 0.0))
    return Tolerance(max(ours.rtol, rtol), ours.atol, share, NEAR_MISS * bool(share))


def stated(row: SheetRow, place: int, dtype: DType, by_type: Any) -> Tolerance:
    """`place` counts the outputs' tensors. `by_type` is the `tolerance` of the golden's class, which wins."""
    standard = by_type.get(dtype.name, {}) if isinstance(by_type, Mapping) else {}
    if not isinstance(standard, Mapping):
        raise UsageError(f"the golden's `tolerance` must give a dict for {dtype.name}")
    if dtype.kind != "float":
        return Tolerance(0.0, 0.0, 1.0 if standard.get("standard") == "quant" else 0.0)
    if standard.get("standard") in _EXACT:
        return Tolerance(0.0, 0.0)
    usual = unstated(dtype)
    rtol, share = _pair(row, place)
    atol = _item(row.value("absolute_precision", read=number_or_literal), place)
    rtol = _number("rtol", standard.get("rtol", standard.get("threshold", rtol)), usual.rtol)
    atol = _number("`absolute_precision`", standard.get("atol", atol), 0.0)
    share = _number("the share that may differ", share, usual.allow_differing)
    if "required_matched_ratio" in standard:
        share = max(1 - _number("required_matched_ratio", standard["required_matched_ratio"], 1.0), 0.0)
    if rtol < tolerance_for(dtype).rtol / 4:  # it asks for more than rounding allows, and means it
        return Tolerance(rtol, atol, share, NEAR_MISS)
    return Tolerance(rtol, usual.atol, share, NEAR_MISS, atol)


def _pair(row: SheetRow, place: int) -> tuple[Any, Any]:
    value = row.value("precision_tolerances", (), number_or_literal)
    pairs = _pairs(value if isinstance(value, tuple) else (value,))
    pair: tuple[Any, ...] = _item(pairs, place) or ()
    rtol, share, *_ = *pair, None, None
    return rtol, share


def _pairs(value: tuple[Any, ...]) -> tuple[Any, ...]:
    """One for each tensor, however they are nested."""
    if not any(isinstance(item, tuple) for item in value):
        return (value,)
    return tuple(pair for item in value for pair in (_pairs(item) if isinstance(item, tuple) else [()]))


def _item(value: Any, place: int) -> Any:
    if not isinstance(value, tuple):
        return value
    return value[min(place, len(value) - 1)] if value else None


def _number(what: str, value: Any, default: float) -> float:
    if value is None:
        return default
    if not isinstance(value, int | float) or not 0 <= value < 1 << 128 or math.isnan(value):
        raise UsageError(f"{what} must be a number, at least 0, not {value!r:.60}")
    return float(value)
