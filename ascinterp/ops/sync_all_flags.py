"""The hardware SyncAll waits on cross-core flags 11 to 14, and takes any count that the user's code has left there."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ascinterp.machine.core import Core
from ascinterp.machine.junction import Junction
from ascinterp.machine.machine import Machine
from ascinterp.machine.pipe import Channel
from ascinterp.machine.stack import Stack
from ascinterp.spec.chips import CROSS_CORE_IDS

CUBES_MEET, VECTORS_ARRIVE, VECTORS_LEAVE, ONE_KIND_MEETS = TAKEN_IDS = range(11, 15)


class IssuedSet(NamedTuple):
    rounds: int  # the sender's SyncAll calls so far, of the form that uses this id
    stack: Stack


class SyncAllFlags:
    """Finds a set and its wait with a SyncAll between them that waits on the same counter."""

    def __init__(self, machine: Machine) -> None:
        self._rounds: Counter[tuple[Core, bool]] = Counter()  # by core, and whether only its own kind takes part
        self._taken_at: dict[Channel, Stack] = {}
        self._sets: dict[tuple[Junction, Core], list[IssuedSet]] = defaultdict(list)
        self._waits: Counter[Channel] = Counter()

    def note_sync_all(self, core: Core, is_one_kind: bool, counters: Iterable[Channel]) -> None:
        self._rounds[core, is_one_kind] += 1
        self._taken_at.update(dict.fromkeys(counters, core.stack))

    def note_set(self, core: Core, junction: Junction, id: int) -> None:
        if id % CROSS_CORE_IDS in TAKEN_IDS:
            self._sets[junction, core].append(IssuedSet(self._rounds_for(core, id), core.stack))

    def note_wait(self, core: Core, counter: Channel) -> None:
        number = self._waits[counter]
        self._waits[counter] += 1
        if counter not in self._taken_at:
            return
        for junction in counter.junctions:
            for sender in junction.arrivals:
                sets = self._sets[junction, sender]
                if number < len(sets) and sets[number].rounds < self._rounds_for(core, counter.id):
                    takes_part = counter.id != ONE_KIND_MEETS or sender.kind == core.kind
                    self._report(core, counter, sender, sets[number].stack, takes_part)
                    return

    def _rounds_for(self, core: Core, id: int) -> int:
        return self._rounds[core, id == ONE_KIND_MEETS]

    def _report(self, core: Core, counter: Channel, sender: Core, set_at: Stack, takes_part: bool) -> None:
        """A sender outside the barrier may or may not be held back by some other flag."""
        core.report(
            "event-id-range",
            f"SyncAll waits on {counter.name} itself, so a set that is still pending lets it through early",
            stack=self._taken_at[counter],
            related=[
                sender.related(set_at, "the flag is set here"),
                core.related(core.stack, "and waited for only here"),
            ],
            help=f"give the flag an id below {CUBES_MEET}: SyncAll uses {CUBES_MEET} to {ONE_KIND_MEETS}",
            exemption="" if takes_part else "only-the-manual",
        )
