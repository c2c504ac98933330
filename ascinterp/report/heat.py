"""An output's errors against its golden, shrunk to a grid that a page can draw."""

from math import isqrt
from typing import Any

import numpy as np

from ascinterp.golden.compare import Comparison
from ascinterp.machine.dtypes import Array

MOST_ROWS, MOST_COLUMNS = 96, 192
NOT_COMPARED, UNWRITTEN = -1.0, 1e30
_WORST = 1e9


def heat_map(comparison: Comparison, label: str) -> dict[str, Any]:
    """Each cell holds its worst element's error, as a multiple of the tolerance. Above 1 is wrong."""
    wrong = comparison.wrong
    with np.errstate(all="ignore"):
        ratio = np.abs(comparison.distance) / (0.5 if comparison.tally.is_exact else comparison.allowed)
    # The comparison has the last word: the nearest value that a type can hold is right, however far off.
    ratio = np.where(wrong, np.clip(np.nan_to_num(ratio, nan=_WORST), 1.01, _WORST), np.fmin(ratio, 1))
    ratio = np.where(~wrong & np.isnan(comparison.distance), 0, ratio)
    ratio = np.where(comparison.covered, np.where(comparison.unwritten, UNWRITTEN, ratio), NOT_COMPARED)
    is_flat = ratio.ndim < 2 or 1 in (ratio.shape[-1], ratio.size // ratio.shape[-1])
    # A flat array is wrapped at a power of two, so that a fault in each tile or register lines up.
    width = min(ratio.size, max(64, 2 << isqrt(ratio.size).bit_length() - 1)) if is_flat else ratio.shape[-1]
    grid = np.pad(ratio.reshape(-1), (0, -ratio.size % width), constant_values=NOT_COMPARED).reshape(-1, width)
    steps = -(-len(grid) // MOST_ROWS), -(-width // MOST_COLUMNS)
    return {
        "name": comparison.name,
        "label": label,
        "shape": list(ratio.shape),
        "dtype": comparison.dtype.name,
        "tolerance": comparison.tally.tolerance_text,
        "differing": comparison.differing,
        "compared": comparison.compared,
        "flat": is_flat,
        "grid": list(grid.shape),
        "steps": steps,
        "cells": [[float(f"{cell:.3g}") for cell in row] for row in _shrunk(grid, steps).tolist()],
    }


def _shrunk(grid: Array, steps: tuple[int, int]) -> Array:
    for axis, step in enumerate(steps):
        grid = np.maximum.reduceat(grid, np.arange(0, grid.shape[axis], step), axis=axis)
    return grid
