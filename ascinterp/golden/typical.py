"""The size of the values around each element of an array, such that outliers and rows of other sizes do not count."""

import numpy as np

from ascinterp.machine.dtypes import Array

BLOCK = 32  # neighbours in a row that share an estimate
SHORTEST_AXIS = 8  # rows or columns with fewer elements get no estimate of their own
FEWEST_VALUES = 4
ROWS_SAMPLED = 64
SPREAD = 8  # values of one distribution, and estimates from a few of them, stay within this factor


def typical_sizes(values: Array) -> Array:
    """For each element, the magnitude of the larger ordinary values in its part of its row and in its column."""
    sizes = np.where(np.isfinite(values), np.abs(values), 0.0)
    width = next((length for length in reversed(sizes.shape) if length > 1), 1)
    grid = sizes.reshape(-1, width) if width >= SHORTEST_AXIS else sizes.reshape(1, -1)
    if not grid.any():
        return sizes
    overall = _overall(grid)
    local = _along_rows(grid) * _column_factors(grid)
    local = np.where((overall / SPREAD <= local) & (local < overall), overall, local)
    # No estimate comes from a few distinct values. Among zeros they are likely ordinary; else they are constants.
    is_sparse = _spread(np.count_nonzero(_blocks(grid), axis=-1) < FEWEST_VALUES, grid.shape[1])
    fallback = np.where(is_sparse & np.isfinite(overall), overall, grid)
    return np.where(np.isnan(local), fallback, local).reshape(values.shape)


def _overall(grid: Array) -> float:
    estimates = _estimates(_blocks(grid[grid > 0].reshape(1, -1)))
    known = np.sort(estimates[~np.isnan(estimates)])
    return float(known[(known.size - 1) // 2]) if known.size else np.nan


def _along_rows(grid: Array) -> Array:
    return _spread(_estimates(_blocks(grid)), grid.shape[1])


def _column_factors(grid: Array) -> Array:
    """How each column compares with those beside it, where that is beyond chance."""
    if len(grid) < SHORTEST_AXIS:
        return np.ones(1)
    columns = _estimates(grid[:: -(-len(grid) // ROWS_SAMPLED)].T)
    factors = columns / _along_rows(np.nan_to_num(columns)[None])[0]
    least = 1 / SPREAD * min(1.0, len(grid) / ROWS_SAMPLED)  # chance goes further in a short column
    return np.where((factors < least) | (factors > 2), factors, 1.0)


def _blocks(grid: Array) -> Array:
    """Each row in blocks. The last one overlaps the one before, so that it is full."""
    width = grid.shape[1]
    length = min(BLOCK, width)
    starts = np.minimum(np.arange(0, width, length), width - length)
    return np.asarray(grid[:, starts[:, None] + np.arange(length)])


def _spread(by_block: Array, width: int) -> Array:
    return np.repeat(by_block, min(BLOCK, width), axis=1)[:, :width]


def _estimates(groups: Array) -> Array:
    """Along the last axis: the ninth decile, but at most SPREAD times the median. NaN where there are too few values.

    Zeros are left out and a repeated value counts once, so that a mask's fill of -1e30 is one outlier.
    """
    ordered = np.sort(groups, axis=-1)
    ordered[..., 1:][ordered[..., 1:] == ordered[..., :-1]] = 0
    ordered.sort(axis=-1)
    count = np.count_nonzero(ordered, axis=-1, keepdims=True)

    def quantile(share: float) -> Array:
        place = ordered.shape[-1] - count + np.floor(share * (count - 1)).astype(int)
        return np.take_along_axis(ordered, place, axis=-1)

    return np.where(count >= FEWEST_VALUES, np.minimum(quantile(0.9), SPREAD * quantile(0.5)), np.nan)[..., 0]
