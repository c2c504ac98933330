"""Finds constants with which a call breaks one limit of its row, and none that would be reported in its place."""

import pkgutil
import random
from functools import cache
from importlib import import_module

from overloads import overloads

from ascinterp.spec import rows
from ascinterp.spec.chips import CHIPS
from ascinterp.spec.conditions import ABSENT, Compound, Unsettled, parse, settle, terms_of
from ascinterp.spec.limits import in_order, with_chip
from ascinterp.spec.table import STATES

MOST_TRIES = 20_000
BURSTS, TRIES_IN_A_BURST = 30, 150
_ROUND_NUMBERS = (2, 3, 4, 8, 16, 32, 64, 256, 0x0101, 1024, 8192, -1)
MODULES = {
    module.name.removeprefix(rows.__name__ + "."): getattr(import_module(module.name), "ROWS", ())
    for module in pkgutil.walk_packages(rows.__path__, rows.__name__ + ".")
    if not module.ispkg
}


def searches_of(row):
    return [Search(row, each, chip) for arch, chip in CHIPS.items() for each in overloads(arch)[row.name]]


class Search:
    """Backtracks over an overload's knobs. Conditions are settled as far as each choice allows."""

    def __init__(self, row, overload, chip):
        self.overload, self.chip = overload, chip
        self.meanings = {}
        # Backtracking meets the same goals and choices again and again.
        self._knobs, self._after = cache(self._knobs), cache(self._after)
        fixed = with_chip(chip, self._fixed)
        self.limits = in_order(row.limits)
        self.broken = cache(lambda limit: limit.broken(chip, fixed))
        self.idle = settle(parse(row.idle or "False"), fixed)

    def _fixed(self, asked):
        if asked.root == "state":
            return STATES[asked.path[0]].initial
        if asked not in self.meanings:
            self.meanings[asked] = self.overload.meaning(asked)
        knob, value = self.meanings[asked]
        return None if knob else value

    def witness(self, limit):
        """A value for each knob that matters, or None."""
        if self.broken(limit) is False:
            return None
        earlier = self.limits[: self.limits.index(limit)]
        rivals = [self.broken(each) for each in earlier if not each.exemption or each.rule == limit.rule]
        goals = [self.broken(limit), *map(_negated, (self.idle, *rivals))]
        # Operands that coincide overlap whatever their sizes, which the search would take long to find.
        starts = [asked for asked in terms_of(self.broken(limit)) if asked.query == "address"]
        places = {asked: self.overload.choices[starts[1]][0] for asked in starts if len(starts) > 1}
        if len(places) == 2 and (found := self._in_bursts(places, [settle(goal, places.get) for goal in goals])):
            return found
        return self._solve(goals)

    def correct(self):
        """Values with which the call does something, and breaks no limit that is an error."""
        errors = [self.broken(limit) for limit in self.limits if not limit.exemption]
        return self._solve([*map(_negated, (self.idle, *errors))])

    def _solve(self, goals):
        if (found := self._in_bursts({}, goals)) is not None or self.tries_left >= 0:
            return found
        self.tries_left, self.shuffle = MOST_TRIES, None
        return self._extend({}, goals)

    def _in_bursts(self, chosen, goals):
        """A bad early number can hide behind many later ones, so start afresh with the numbers in other orders."""
        for seed in range(BURSTS):
            self.tries_left, self.shuffle = TRIES_IN_A_BURST, random.Random(seed).shuffle if seed else None
            if (found := self._extend(chosen, goals)) is not None or self.tries_left >= 0:
                return found
        return None

    def _extend(self, chosen, goals):
        if any(goal is False or goal is ABSENT for goal in goals):
            return None
        goals = [goal for goal in goals if isinstance(goal, Unsettled)]
        if not goals:
            return chosen
        knobs = [self._knobs(goal) for goal in goals]
        if not all(knobs):
            return None
        # What has one choice left comes first, so that a dead end shows at once.
        knob = next((each[0] for each in knobs if len(each) == 1), knobs[0][0])
        for value in self._values(knob, [goal for goal, each in zip(goals, knobs, strict=True) if knob in each]):
            self.tries_left -= 1
            if self.tries_left < 0:
                return None
            left = []
            for goal, each in zip(goals, knobs, strict=True):
                left.append(self._after(goal, knob, value) if knob in each else goal)
                if left[-1] is False:
                    break
            if (found := self._extend({**chosen, knob: value}, left)) is not None:
                return found
        return None

    def _after(self, goal, knob, value):
        def value_of(asked):
            its_knob, meaning = self.meanings[asked]
            return meaning(value) if its_knob is knob else None

        return settle(goal, value_of)

    def _knobs(self, goal):
        """Numbers come last, since the other choices decide their bounds."""
        knobs = dict.fromkeys(self.meanings[asked][0] for asked in terms_of(goal))
        return sorted(knobs, key=lambda knob: knob in self.overload.bounds)

    def _values(self, knob, goals):
        values = self.overload.choices[knob]
        if knob not in self.overload.bounds:
            return values
        low, high = self.overload.bounds[knob]
        near = [number + step for goal in goals for number in _numbers_in(goal) for step in (0, 1, -1)]
        values = [value for value in dict.fromkeys([*values, *near, *_ROUND_NUMBERS, high]) if low <= value <= high]
        if self.shuffle:
            self.shuffle(values)
        return values


@cache
def _negated(condition):
    return settle(Compound("not", condition), lambda asked: None)


@cache
def _numbers_in(goal):
    return tuple(dict.fromkeys(_numbers(goal)))


def _numbers(condition):
    if isinstance(condition, Compound | tuple):
        for part in getattr(condition, "parts", condition):
            yield from _numbers(part)
    elif isinstance(condition, int):
        yield int(condition)
