"""An output's errors against its golden, shrunk to a grid that a page can draw."""

from math import isqrt
from typing import Any

import numpy as np

from ascinterp.golden.compare import Comparison
from ascinterp.golden.slabs import SlabPlace
from ascinterp.golden.tally import Tally
from ascinterp.machine.dtypes import Array

MOST_ROWS, MOST_COLUMNS = 96, 192
NOT_COMPARED, UNWRITTEN = -1.0, 1e30
_WORST = 1e9


class ErrorRatios(dict[str, Array]):
    """Of one launch's outputs, by name. They are kept as it is judged, since comparing again would take as long."""

    def add(self, comparison: Comparison, shape: tuple[int, ...], place: SlabPlace) -> None:
        if comparison.name not in self:
            self[comparison.name] = np.empty(shape, np.float32)
        self[comparison.name][place] = _ratios(comparison)


def _ratios(comparison: Comparison) -> Array:
    """Each element's error, as a multiple of the tolerance. Above 1 is wrong."""
    wrong, size = comparison.wrong, np.abs(comparison.distance)
    with np.errstate(all="ignore"):
        quotient = np.asarray(size / (0.5 if comparison.tally.is_exact else comparison.allowed))
    # The comparison has the last word: the nearest value that a type can hold is right, however far off.
    ratio = np.where(size > 0, np.fmin(quotient, 1), 0)
    ratio[wrong] = np.clip(np.nan_to_num(quotient[wrong], nan=_WORST), 1.01, _WORST)
    ratio[comparison.unwritten] = UNWRITTEN
    ratio[~comparison.covered] = NOT_COMPARED
    return ratio


def heat_map(tally: Tally, ratio: Array, label: str) -> dict[str, Any]:
    """Each cell holds the ratio of its worst element."""
    is_flat = ratio.ndim < 2 or 1 in (ratio.shape[-1], ratio.size // ratio.shape[-1])
    # A flat array is wrapped at a power of two, so that a fault in each tile or register lines up.
    width = min(ratio.size, max(64, 2 << isqrt(ratio.size).bit_length() - 1)) if is_flat else ratio.shape[-1]
    grid = np.pad(ratio.reshape(-1), (0, -ratio.size % width), constant_values=NOT_COMPARED).reshape(-1, width)
    steps = -(-len(grid) // MOST_ROWS), -(-width // MOST_COLUMNS)
    return {
        "name": tally.name,
        "label": label,
        "shape": list(ratio.shape),
        "dtype": tally.dtype.name,
        "tolerance": tally.tolerance_text,
        "differing": tally.differing,
        "compared": tally.compared,
        "flat": is_flat,
        "grid": list(grid.shape),
        "steps": steps,
        "cells": [[float(f"{cell:.3g}") for cell in row] for row in _shrunk(grid, steps).tolist()],
    }


def _shrunk(grid: Array, steps: tuple[int, int]) -> Array:
    for axis, step in enumerate(steps):
        grid = np.maximum.reduceat(grid, np.arange(0, grid.shape[axis], step), axis=axis)
    return grid
