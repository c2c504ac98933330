"""unitFlag: a bit for each 512 bytes of L0C, by which Mmad and Fixpipe wait for each other without events.

Mmad waits until its bits are clear, and Fixpipe until they are set. A unitFlag of 3 then flips them; 2 does not.
"""

import numpy as np

from ascinterp.machine.clocks import NO_CLOCKS, NOTHING, Signal
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array
from ascinterp.machine.pipe import Channel, Pipe
from ascinterp.machine.region import Region
from ascinterp.ops.cube.fractals import L0C_FRACTAL

UNIT = 512
KEEP, FLIP = 2, 3
_WAITS_FOR = {"M": "a Fixpipe with unitFlag 3 to free its L0C", "FIX": "an Mmad with unitFlag 3 to fill its L0C"}


class UnitFlags:
    def __init__(self, core: Core) -> None:
        self.core = core
        count = core.chip.memories["L0C"] // UNIT
        self.full = np.zeros(count, bool)
        # For each bit, the signal of the operation that last flipped it, and that signal's place in time.
        self.signals = np.full(count, None, object)
        self.times = np.zeros(count, np.int64)
        self.now = 0
        self.waiting: dict[Pipe, tuple[Array, Channel]] = {}
        core.at_end.append(self._report_leak)

    def _report_leak(self) -> None:
        if self.full.any():
            units = np.flatnonzero(self.full)
            self.core.report(
                "flag-leak",
                f"the unit flags of {units.size * UNIT:,} bytes of L0C are still set when the kernel ends",
                stack=self.signals[units[self.times[units].argmax()]].stack,
                label="the next Mmad that uses unitFlag there would wait for ever",
                help="give the Fixpipe that last reads all of this result unitFlag 3",
            )

    def wait(self, pipe: Pipe, region: Region) -> None:
        channel = Channel(_WAITS_FOR[pipe.name])
        pipe.in_turn(self._arrive, pipe, self._units(region, UNIT), channel)
        pipe.wait(channel)

    def flip(self, pipe: Pipe, region: Region) -> None:
        """Fixpipe passes over the unused rows of its last fractals too."""
        self._set_after(pipe, self._units(region, L0C_FRACTAL), pipe.name == "M")

    def clear(self) -> None:
        self._set_after(self.core.pipes["FIX"], np.arange(self.full.size), False)

    def _units(self, region: Region, rounding: int) -> Array:
        covered = np.zeros_like(self.full)
        for start, end in zip(*(bounds.tolist() for bounds in region.runs()), strict=True):
            covered[max(0, start) // UNIT : (end + -end % rounding) // UNIT] = True
        return np.flatnonzero(covered)

    def _set_after(self, pipe: Pipe, units: Array, full: bool) -> None:
        done = Channel("unitFlag")
        pipe.signal(done)
        pipe.in_turn(self._set, units, full, done)

    def _set(self, units: Array, full: bool, done: Channel) -> None:
        self.now += 1
        holder = np.empty((), object)  # NumPy would unpack the signal, which is a tuple
        holder[()] = done.last_post
        self.full[units], self.signals[units], self.times[units] = full, holder, self.now
        for pipe in list(self.waiting):
            self._admit(pipe)

    def _arrive(self, pipe: Pipe, units: Array, channel: Channel) -> None:
        self.waiting[pipe] = units, channel
        self._admit(pipe)

    def _admit(self, pipe: Pipe) -> None:
        if pipe not in self.waiting:
            return
        units, channel = self.waiting[pipe]
        if (self.full[units] != (pipe.name == "FIX")).any():
            return
        del self.waiting[pipe]
        latest = self.signals[units[self.times[units].argmax()]] if units.size else None
        channel.signals.append(latest or Signal(pipe, NOTHING, NO_CLOCKS, self.core.stack))
        if channel.waiters:
            self.core.machine.wake(channel)
