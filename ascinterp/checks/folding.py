"""Lets one record stand for many old accesses to GM, so that history does not grow with the number of copies.

Accesses by one call fold together if every pipe has heard of all of them or of none, and so has every signal on its
way between cores. Should some other signal come to tell them apart, they count as ordered once the first is: a race
may then be missed, but none is invented.
"""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterable
from copy import copy

from ascinterp.checks.access import DIRTY, Access
from ascinterp.machine.clocks import Clock, Signal
from ascinterp.machine.core import Core
from ascinterp.machine.pipe import Pipe

RECENT = 256  # a pipe's latest operations stay apart, since flags and queues still carry signals from among them
MOST_SENT = 256  # more than a core's cross-core counters can hold


class Folder:
    def __init__(self) -> None:
        self._sent: dict[Core, deque[Clock]] = defaultdict(lambda: deque(maxlen=MOST_SENT))

    def note_sent(self, signal: Signal) -> None:
        self._sent[signal.pipe.core].append(signal.known)

    def fold(self, accesses: Iterable[Access]) -> dict[Access, Access]:
        """What stands for each access from now on, if not itself."""
        fences: dict[Pipe, list[int]] = {}
        groups: dict[object, list[Access]] = defaultdict(list)
        for access in filter(_is_old, accesses):
            pipe = access.pipe
            if pipe not in fences:
                fences[pipe] = self._fences(pipe)
            period = access.number == DIRTY, bisect_left(fences[pipe], access.number)
            kind = access.mode, access.via, access.polls, access.knew is None
            groups[pipe, access.at, access.buffer, kind, period].append(access)
        stand_ins: dict[Access, Access] = {}
        for group in groups.values():
            if len(group) > 1:
                stand_ins.update(dict.fromkeys(group, _as_one(group)))
        return stand_ins

    def _fences(self, pipe: Pipe) -> list[int]:
        """The numbers up to which somebody knows, or may come to know, that the pipe's operations are complete."""
        heard = {other.heard_of(pipe) for core in pipe.core.machine.cores for other in core.pipes.values()}
        return sorted(heard.union(clock[pipe.index] for clock in self._sent[pipe.core]))


def _is_old(access: Access) -> bool:
    pipe = access.pipe
    return (pipe.serial - access.serial if access.number == DIRTY else pipe.count - access.number) > RECENT


def _as_one(group: list[Access]) -> Access:
    one = copy(min(group, key=lambda access: (access.number, access.serial)))
    one.visit = 0
    if one.knew:  # whoever polls for any of them learns what the last one knew
        last = max((access.signal() for access in group), key=lambda signal: signal.known[one.pipe.index])
        one.knew = list(last.known), last.remote
    return one
