"""Puts a mismatch in the terms of tiles: which tiles, which AIV, which stage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ascinterp.golden.patterns import Mismatch
from ascinterp.machine.dtypes import Array

FAIR_SHARE = 0.25  # of a class of rows, this many must have a wrong element for the class to explain a mismatch


@dataclass(frozen=True)
class Tiling:
    group_rows: Sequence[int]
    n: int
    base_m: int
    base_n: int
    blocks: int

    def describe(self, mismatch: Mismatch) -> str | None:
        """For an output with a row for each row of the product. Its rows may be narrower, as SwiGLU's are."""
        wrong, m = mismatch.comparison.wrong, sum(self.group_rows)
        if wrong.size % m or wrong.ndim > 1 and m not in np.cumprod(wrong.shape):
            return None
        wrong = wrong.reshape(m, -1)
        candidate = mismatch.comparison.covered.reshape(wrong.shape)
        phrases = []
        for phrase, chosen in self._classes(wrong):
            narrower = candidate & chosen
            if not (wrong & ~chosen).any() and (candidate & ~chosen).any() and _explains(narrower, wrong):
                phrases.append(phrase)
                candidate = narrower
        return ", ".join(phrases) or None

    def _classes(self, wrong: Array) -> Iterator[tuple[str, Array]]:
        """Sets of elements, the most telling first. Each is a column or a row of flags, or a whole grid."""
        group = np.repeat(np.arange(len(self.group_rows)), self.group_rows)[:, None]
        sizes = np.array(self.group_rows)
        row = np.arange(len(group))[:, None] - (np.cumsum(sizes) - sizes)[group]  # within its group
        cur_m = np.minimum(self.base_m, sizes[group] - row // self.base_m * self.base_m)
        half = -(-cur_m // 2)
        aiv, local = np.divmod(row % self.base_m, half)
        column = np.arange(wrong.shape[1])[None] * self.n // wrong.shape[1]
        is_short, is_narrow = cur_m < self.base_m, column >= self.n // self.base_n * self.base_n

        yield "only rows of the second AIV", aiv == 1
        yield "only rows of the first AIV", aiv == 0
        yield "only groups after the first", group > group[0]
        yield "only tail tiles along N", is_narrow
        yield "only tail tiles along M", is_short
        yield "only tiles with an odd number of rows", cur_m % 2 == 1
        yield "only tail tiles", is_short | is_narrow
        yield "only whole tiles", ~(is_short | is_narrow)
        yield "only tiles below the first row of tiles", row >= self.base_m
        yield "only tiles right of the first column of tiles", column >= self.base_n
        across = -(-self.n // self.base_n)
        band = np.cumsum(row % self.base_m == 0)[:, None] - 1
        yield "only tiles after each block's first", band * across + column // self.base_n >= self.blocks
        first = int(local[wrong.any(axis=1)].min())
        if first == 1:
            yield "never an AIV's first row of a tile, as if a row pitch were wrong", local >= 1
        elif first:
            yield f"only from row {first} of an AIV's share, as if in its later stages", local >= first


def _explains(chosen: Array, wrong: Array) -> bool:
    return bool(np.count_nonzero(wrong.any(axis=1)) >= FAIR_SHARE * np.count_nonzero(chosen.any(axis=1)))
