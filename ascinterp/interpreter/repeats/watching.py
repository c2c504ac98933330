"""Watches a running loop until its turns repeat, and then does the turns that are sure to follow in bulk."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ascinterp.interpreter.repeats.batches import Batches
from ascinterp.interpreter.repeats.core_state import CorePicture, Headway, UnsteadyClocks
from ascinterp.interpreter.repeats.dry_run import DryRun
from ascinterp.interpreter.repeats.loops import TileLoop
from ascinterp.interpreter.repeats.streams import find_streams, record_streams
from ascinterp.interpreter.repeats.variables import CarriedCells, Induction
from ascinterp.interpreter.repeats.varying import Horizon, NoRepeat
from ascinterp.machine.core import Core
from ascinterp.machine.history.access import MemoryAccess
from ascinterp.machine.history.on_chip import shape_of
from ascinterp.machine.machine import NEVER
from ascinterp.machine.tape import Tape

LONGEST_PERIOD = 12  # turns
MOST_PERIODS = 2048  # in one go
MOST_TRIES = 4  # of a period, before the watch pauses
FEWEST_WORTH_IT = 100  # calls that bulk spares
FEWEST_TO_GO_FIRST = 1000  # calls that bulk spares, for which a loop takes the tape from the one around it
EARLIEST_LOOK, LATEST_LOOK, SHORTEST_PAUSE = 2, 1024, 12  # turns


@dataclass
class _Experience:
    """What one run of a loop tells the next, on any core. It decides only when to look, and so only the speed."""

    period: int = 0
    spared: int = 0  # calls
    periods: int = MOST_PERIODS  # done in one go


def _experience(machine: object) -> dict[TileLoop, _Experience]:
    return defaultdict(_Experience)


class _Head(NamedTuple):
    """The start of a turn."""

    calls: int  # on the tape
    operations: int
    headway: Headway
    fuel: int
    steps: int


class _Picture(NamedTuple):
    variables: CarriedCells
    core: CorePicture


class LoopWatch:
    """One run of a loop on one core."""

    def __init__(self, loop: TileLoop, core: Core) -> None:
        self._loop, self._core = loop, core
        self._experience = core.machine.state(_experience)[loop]
        self._turn = core.first_looks[loop]
        self._turns_in_bulk = self._spared = 0
        self._tape: Tape | None = None
        self._heads: list[_Head] = []
        self._turns: list[object] = []  # what each did, but for its places in GM
        self._picture: _Picture | None = None
        self._period = self._due = self._tries = 0
        self._is_doubled = False

    def look(self, core: Core, variables: Mapping[str, Any]) -> tuple[Any, ...]:
        """At the start of a turn. Gives the turns until the next look, itself, and the loop's settable variables."""
        values = dict(variables)
        if self._tape is None:
            pause = self._start()
        elif core.tape is not self._tape or not core.is_idle():
            pause = self._give_up()
        else:
            pause = self._follow(values)
        self._turn += pause + 1
        return pause, self, *map(values.get, self._loop.settable)

    def leave(self, core: Core) -> None:
        if self._tape is core.tape:
            self._give_up()

    def _start(self) -> int:
        core = self._core
        if core.vf:
            return NEVER
        if core.tape and self._experience.spared < FEWEST_TO_GO_FIRST:  # the loop around this one is watched
            return SHORTEST_PAUSE
        if not core.is_idle():
            return self._give_up()
        core.close_windows()
        core.tape = self._tape = Tape(core)
        self._heads, self._turns, self._picture, self._tries = [self._head()], [], None, 0
        self._is_doubled = False
        return 0

    def _stop(self) -> None:
        if self._core.tape is self._tape:
            self._core.tape = None
        self._tape = None

    def _give_up(self) -> int:
        """Each failure makes this run of the loop, and its next, wait longer. So failing costs little in all."""
        self._stop()
        if self._spared < FEWEST_WORTH_IT:
            first_looks = self._core.first_looks
            first_looks[self._loop] = min(max(2 * first_looks[self._loop], SHORTEST_PAUSE), LATEST_LOOK)
            self._experience.period = self._experience.spared = 0
        return max(2 * (self._turn - self._turns_in_bulk), SHORTEST_PAUSE)

    def _head(self) -> _Head:
        core, tape = self._core, self._tape
        assert tape
        return _Head(len(tape.calls), len(tape.operations), Headway.of(core), core.fuel, core.steps)

    def _follow(self, variables: dict[str, Any]) -> int:
        assert self._tape
        operations = self._tape.operations[self._heads[-1].operations :]
        self._turns.append([(operation.stack, *map(_outline, operation.accesses)) for operation in operations])
        self._heads.append(self._head())
        if not self._picture:
            return self._choose_period(variables)
        return self._try_period(self._picture, variables) if len(self._turns) == self._due else 0

    def _choose_period(self, variables: Mapping[str, Any]) -> int:
        turns, known = self._turns, self._experience.period
        if known and not self._tries:
            periods = [known] if len(turns) >= known else []
        else:
            periods = [period for period in range(1, len(turns)) if turns[period:] == turns[:-period]]
        if periods:
            self._period, self._picture = periods[0], self._take_picture(variables)
            self._due = len(turns) + self._period
        return 0 if periods or len(turns) <= LONGEST_PERIOD else self._give_up()

    def _take_picture(self, variables: Mapping[str, Any]) -> _Picture:
        carried = CarriedCells(self._core, self._loop, variables)
        return _Picture(carried, CorePicture(self._core, carried.handles))

    def _try_period(self, before: _Picture, variables: dict[str, Any]) -> int:
        turns, period = self._turns, self._period
        self._tries += 1
        if turns[-period:] != turns[-2 * period : -period]:
            self._picture = None
            return self._choose_period(variables) if self._tries < MOST_TRIES else self._give_up()
        after = self._take_picture(variables)
        try:
            periods = self._repeat(before, after, variables["frame"])
        except NoRepeat as error:
            if self._tries >= MOST_TRIES:
                return self._give_up()
            if not isinstance(error, UnsteadyClocks) and not self._is_doubled and 2 * period <= LONGEST_PERIOD:
                self._period *= 2  # a variable may go round more slowly than the buffers
                self._is_doubled = True
            self._picture, self._due = after, len(turns) + self._period
            return 0
        variables.update(zip(self._loop.carried, after.variables.objects[0], strict=True))
        return self._note_gain(periods)

    def _note_gain(self, periods: int) -> int:
        turns = periods * self._period
        spared = periods * (self._heads[-1].calls - self._heads[-1 - self._period].calls)
        self._core.machine.turns_in_bulk += turns
        self._turn += turns
        self._turns_in_bulk += turns
        self._spared += spared
        if spared < FEWEST_WORTH_IT:
            return self._give_up()
        self._stop()
        experience = self._experience
        was_known = experience.period > 0
        experience.period, experience.spared, experience.periods = self._period, self._spared, periods
        if self._turns_in_bulk == turns:  # the next run starts just in time, if it settles as this one did
            settled = min(self._turn - turns - 2 * self._period, LATEST_LOOK)
            self._core.first_looks[self._loop] = settled if self._tries > 1 or was_known else EARLIEST_LOOK
        return self._period  # what has ended the repeats is in the next period

    def _repeat(self, before: _Picture, after: _Picture, frame: Any) -> int:
        """Does as many periods as are sure to go like the last, and gives their number. Or it changes nothing."""
        core, tape = self._core, self._tape
        first, start, end = self._heads[-1 - 2 * self._period :: self._period]
        operations = dict(enumerate(tape.operations[start.operations :], start.operations)) if tape else {}
        if not tape or not operations or core.poller or start.steps != end.steps:
            raise NoRepeat
        if not before.variables.has_objects_of(after.variables):
            raise NoRepeat
        period, fuel = end.headway.since(start.headway), start.fuel - end.fuel
        if sum(period.operations.values()) != len(operations):
            raise NoRepeat
        numbers = after.core.moving_numbers(before.core, period, first.headway)
        batches = Batches(core, list(operations.values()))

        horizon = Horizon(min(4 * self._experience.periods + 16, MOST_PERIODS))  # each one costs until it is given up
        horizon.limit(1 + core.fuel // fuel)  # the other cores get their turn when they always would
        induction = Induction(horizon, before.variables, after.variables)
        dry_run = DryRun(core, tape.calls[start.calls :], start.operations)
        try:
            dry_run.run(self._loop, frame, self._period, before.variables, induction)
        finally:
            after.variables.put_back()
        streams = find_streams(core, horizon, operations, dry_run.tensors)

        count, stack = horizon.periods - 1, core.stack
        batches.run(streams, count)
        record_streams(core, streams, period)
        numbers.advance(count)
        induction.advance(count)
        core.passes.update({passed: count * times for passed, times in dry_run.passes.items()})
        core.stack, core.fuel = stack, core.fuel - count * fuel
        return count


def _outline(access: MemoryAccess) -> Hashable:
    region, memory = access.region, access.buffer.memory
    return access.pipe, access.mode, memory, shape_of(region) if memory.owner else (region.length, region.steps)
