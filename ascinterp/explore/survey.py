"""Gathers candidates. Forecasts are cheap, so it asks for many, and bisects wherever their outline changes."""

import math
import random
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

from ascinterp.explore.aims import Aims, aims, outline, tiling_words
from ascinterp.explore.space import Candidate, Lengths, Space

_SMALL = (1, 1, 2, 3, 5, 8, 17, 33, 64, 67)
_ALIGNMENTS = (8, 16, 32, 64, 128, 256, 1024)
_THRESHOLDS_ON_A_LINE = 3
_DRAWS_TO_A_LINE = 24


class Survey:
    def __init__(self, spaces: Sequence[Space], most_elements: int, seed: int) -> None:
        self._spaces, self._most, self._chance = spaces, most_elements, random.Random(seed)
        self._known: dict[tuple[Space, Lengths], Candidate | None] = {}
        self._located: set[Hashable] = set()
        self.waiting: dict[Candidate, Aims] = {}
        self.too_large: dict[int | None, int] = {}  # by key, the fewest elements of such a launch

    @property
    def asked(self) -> int:
        return len(self._known)

    @property
    def candidates(self) -> list[Candidate]:
        return [each for each in self._known.values() if each and each.forecast.elements <= self._most]

    def ask(self, space: Space, lengths: Lengths) -> Candidate | None:
        """None if it is refused, or too large to launch."""
        is_own = lengths in space.own
        lengths = lengths if is_own else space.fitted(tuple(max(length, 1) for length in lengths))
        if (space, lengths) not in self._known:
            is_in_reach = is_own or space.least_elements(lengths) <= 2 * self._most
            forecast = space.forecast(lengths) if is_in_reach else None
            self._known[space, lengths] = new = forecast and Candidate(space, lengths, forecast)
            if new and new.forecast.elements <= self._most:
                self.waiting[new] = aims(new, False)
            elif new:
                key, elements = new.forecast.key, new.forecast.elements
                self.too_large[key] = min(elements, self.too_large.get(key, elements))
        found = self._known[space, lengths]
        return found if found and found.forecast.elements <= self._most else None

    def gather(self, forecasts: int) -> None:
        for space in self._spaces:
            for lengths in (*space.own, space.start, (1,) * len(space.start)):
                self.ask(space, lengths)
        goal, free = self.asked + forecasts, [space for space in self._spaces if space.start]
        for turn in range(forecasts if free else 0):
            # A host that hangs takes seconds to say so.
            if self.asked >= goal or sum(bool(each.forecast.crash) for each in self.waiting) > 2:
                break
            self._walk(free[0] if turn == 0 else self._chance.choice(free), turn)
            for space in self._chance.choices(free, k=_DRAWS_TO_A_LINE):
                self.ask(space, self._drawn(space))

    def around(self, candidate: Candidate) -> list[Candidate]:
        """Its neighbours, for when it has reached new lines."""
        space, lengths, _ = candidate
        places = self._chance.sample(range(len(lengths)), min(len(lengths), 2))
        others = (
            _with(lengths, at, n) for at in places for n in (lengths[at] + 1, 2 * lengths[at] + 1, lengths[at] // 2)
        )
        return list(filter(None, (self.ask(space, other) for other in others)))

    def control(self, space: Space) -> Candidate | None:
        """A launch with nothing awkward in it. If that passes, a fault of another lies in its shape."""
        plain = (*(2,) * (len(space.start) - 1), 64)[: len(space.start)]
        return self.ask(space, plain) or self.ask(space, space.start)

    def _drawn(self, space: Space) -> Lengths:
        """The total is even on a scale of powers, and some lengths take far more of it than others."""
        chance = self._chance
        bits = chance.uniform(0, math.log2(self._most))
        shares = [chance.random() ** 3 + 1e-9 for _ in space.start]
        lengths = []
        for old, share in zip(space.start, shares, strict=True):
            length, step = round(2 ** (bits * share / sum(shares))), chance.choice(_ALIGNMENTS)
            aligned = max(length // step, 1) * step if step <= 4 * length else length
            lengths.append(
                chance.choice((length, length, aligned, aligned, aligned + 1, aligned - 1, min(old, length)))
            )
        kept = chance.randrange(4 * len(lengths))  # a host may insist on one of them
        return _with(tuple(lengths), kept, space.start[kept]) if kept < len(lengths) > 1 else tuple(lengths)

    def _walk(self, space: Space, turn: int) -> None:
        """One length grows, from 1 to the largest launch, while the others stay."""
        axis = -1 - turn % 2 * self._chance.randrange(len(space.start))
        base = tuple(self._chance.choice(_SMALL) if turn else 1 for _ in space.start)
        step = 1
        if not self.ask(
            space, _with(base, axis, 67)
        ):  # the host may want the lengths that it has seen, or aligned ones
            base = base if self.ask(space, _with(base, axis, space.start[axis])) else space.start
            step = 1 if self.ask(space, _with(base, axis, 67)) else math.gcd(space.start[axis], 256)
        rungs = []
        for length in self._ladder():
            lengths = _with(base, axis, -(-length // step) * step)
            if space.least_elements(lengths) > self._most:
                break
            rungs.append(self.ask(space, lengths))
            if rungs[-1] and rungs[-1].forecast.crash:
                return
        line = list(filter(None, rungs))
        pairs = sorted(pairwise(line), key=lambda pair: pair[0].forecast.key == pair[1].forecast.key)
        searches = 0
        for low, high in pairs:
            while searches < _THRESHOLDS_ON_A_LINE and not _changes(low, high) <= self._located:
                searches += 1
                low = self._bisect(low, high, axis, step)
        for length in self._from_tiling(line[-1]) if line else ():
            self._mark(self.ask(space, _with(base, axis, length)))

    def _ladder(self) -> Iterator[int]:
        length = 1.0
        while length <= self._most:
            yield int(length) | 1
            length *= self._chance.uniform(2, 4) if length < self._most / 64 else 1.7

    def _bisect(self, low: Candidate, high: Candidate, axis: int, step: int) -> Candidate:
        """The first that differs from `low` in something whose threshold is not known yet."""
        while (gap := (high.lengths[axis] - low.lengths[axis]) // step) > 1:
            middle = self.ask(low.space, _with(low.lengths, axis, low.lengths[axis] + gap // 2 * step))
            if not middle or middle in (low, high) or middle.forecast.crash:
                break
            low, high = (middle, high) if _changes(low, middle) <= self._located else (low, middle)
        self._located |= _changes(low, high)
        self._mark(low)
        self._mark(high)
        return high

    def _from_tiling(self, candidate: Candidate) -> list[int]:
        """A number in the tiling may be the length of a tile."""
        numbers = sorted({word for word in tiling_words(candidate.forecast) if 8 <= word <= 1 << 17 and word % 8 == 0})
        chosen = self._chance.sample(numbers, min(len(numbers), 2))
        return [length for n in chosen for length in (n, n + 1, 3 * n - 1, n * candidate.forecast.blocks)]

    def _mark(self, candidate: Candidate | None) -> None:
        if candidate and candidate in self.waiting:
            self.waiting[candidate] = aims(candidate, True)


def _changes(low: Candidate, high: Candidate) -> set[Hashable]:
    return {(low.forecast.key, part) for part in outline(high.forecast) - outline(low.forecast)}


def _with(lengths: Lengths, place: int, length: int) -> Lengths:
    changed = list(lengths)
    changed[place] = length
    return tuple(changed)
