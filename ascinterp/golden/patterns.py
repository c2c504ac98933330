"""Puts the pattern of a mismatch into words. Each describer gives a phrase, or None if it sees nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ascinterp.golden.compare import Comparison
from ascinterp.golden.elements import as_real
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array
from ascinterp.machine.stack import Stack

ENOUGH = 4  # fewer elements than this fit any pattern by chance


@dataclass(frozen=True)
class Mismatch:
    comparison: Comparison
    writer: Array  # for each element, an index into `writers`, or -1
    writers: Sequence[tuple[Core, Stack]]


Describer = Callable[[Mismatch], str | None]


def unwritten(mismatch: Mismatch) -> str | None:
    comparison = mismatch.comparison
    count = np.count_nonzero(comparison.unwritten & comparison.wrong)
    if count == comparison.differing:
        return "left unwritten"
    return f"{count:,} of them left unwritten" if count else None


def place(mismatch: Mismatch) -> str | None:
    wrong = mismatch.comparison.wrong
    if wrong.ndim > 1 and wrong.shape[-1] > 1 and wrong.size > wrong.shape[-1]:
        grid = wrong.reshape(-1, wrong.shape[-1])
        rows, columns = _span(np.asarray(grid.any(axis=1)), "row"), _span(np.asarray(grid.any(axis=0)), "column")
        if rows or columns:
            return "only " + " and ".join(filter(None, (rows, columns)))
    span = _span(wrong.reshape(-1), "element")
    return span and f"only {span}"


def _span(wrong: Array, noun: str) -> str | None:
    """Where the wrong ones are along one axis. A few that pass by luck do not hide the pattern."""
    places = np.flatnonzero(wrong)
    first, last, size = int(places[0]), int(places[-1]), wrong.size
    length = last - first + 1
    if 0.7 * length <= places.size and (length <= 0.9 * size or places.size == length < size):
        span = f"{noun} {first}" if length == 1 else f"{noun}s {first}..{last}"
        return f"the tail, {span}" if size - 1 - last <= length // 8 else span
    if places.size < ENOUGH:
        return None
    for folded in _folds(wrong):
        period, phases = folded.size, np.flatnonzero(folded)
        low, high = int(phases[0]), int(phases[-1])
        if high - low < phases.size < period and places.size >= 0.7 * phases.size * size / period:
            span = f"{noun} {low}" if low == high else f"{noun}s {low}..{high}"
            return f"{span} of every {period}"
    return None


def _folds(wrong: Array) -> list[Array]:
    """For each period that is a power of two and occurs twice, shortest first, the phases that have a wrong one."""
    folds = [np.pad(wrong, (0, (1 << wrong.size.bit_length()) - wrong.size))]
    while folds[-1].size > 2:
        folds.append(np.logical_or(*np.split(folds[-1], 2)))
    return [folded for folded in reversed(folds) if 2 * folded.size <= wrong.size]


def cores(mismatch: Mismatch) -> str | None:
    def writers_of(ids: Array) -> list[str]:
        return list(
            dict.fromkeys(str(mismatch.writers[id][0]) for id in np.flatnonzero(np.bincount(ids[ids >= 0])).tolist())
        )

    guilty, everyone = writers_of(mismatch.writer[mismatch.comparison.wrong]), writers_of(mismatch.writer)
    if not 0 < len(guilty) < len(everyone):
        return None
    if len(guilty) == 1:
        return f"only one core, {guilty[0]}"
    if len(guilty) <= 3:
        return f"only {', '.join(guilty[:-1])} and {guilty[-1]}"
    if len(everyone) == len(guilty) + 1:
        return f"every core but {next(core for core in everyone if core not in guilty)}"
    return None


def values(mismatch: Mismatch) -> str | None:
    comparison = mismatch.comparison
    chosen = comparison.wrong & ~comparison.unwritten
    got, want = as_real(comparison.got[chosen]), as_real(comparison.want[chosen])
    if not got.size:
        return None
    for name, test in (("NaN", np.isnan), ("infinite", np.isinf)):
        if test(got).all() and not test(want).any():
            return f"each is {name}"
        if test(want).all() and not test(got).any():
            return f"the golden is {name} there"
    if got.size < ENOUGH or not np.isfinite(got - want).all():
        return None
    if (got == got[0]).all():
        return f"each is {got[0]:g}"
    if np.abs(comparison.ulps[chosen]).max() <= 2:
        return "each is off by rounding alone"
    slack = np.broadcast_to(comparison.atol, chosen.shape)[chosen] + comparison.tolerance.rtol * np.abs(got)
    # The fit must explain nearly all of each error: errors just past the tolerance are all within it of one another.
    slack = np.minimum(slack, np.abs(got - want) / 16)
    offset = np.median(got - want)
    if (np.abs(got - want - offset) <= slack).all():
        return f"each is {abs(offset):.4g} too {'large' if offset > 0 else 'small'}"
    ratio = np.median(got / want)
    if (np.abs(got - want * ratio) <= slack).all():
        return f"each is {ratio:.6g} times its golden"
    return None


def shifted(mismatch: Mismatch) -> str | None:
    """Right values in the wrong place: an offset or a stride is wrong."""
    comparison = mismatch.comparison
    got, want = as_real(comparison.got).reshape(-1), as_real(comparison.want).reshape(-1)
    places = np.flatnonzero(comparison.wrong & ~comparison.unwritten)
    sample = places[:: 1 + places.size // 64]
    if np.unique(got[sample]).size < 2 * ENOUGH:
        return None
    probe = sample[np.argmax(np.abs(got[sample]))]
    rtol, atol = comparison.tolerance.rtol, float(np.median(comparison.atol))
    shifts = np.flatnonzero(np.isclose(got[probe], want, rtol, atol)) - probe
    for shift in shifts[np.argsort(np.abs(shifts))][:256]:
        inside = sample[(sample + shift >= 0) & (sample + shift < want.size)]
        if np.isclose(got[inside], want[inside + shift], rtol, atol).sum() >= 0.9 * sample.size:
            return f"each holds the golden of the element {abs(shift)} {'later' if shift > 0 else 'earlier'}"
    return None


WHERE: tuple[Describer, ...] = (place, cores)
DESCRIBERS: tuple[Describer, ...] = (unwritten, *WHERE, values, shifted)
