"""Cores may synchronise through a flag in GM, which looks like a race: one writes it while another reads.

A read counts as polling if it is in a `while` or `do` loop and gets fresh data to scalar code: past the cache, after
cleaning the cache, or by a small copy that the loop then loads from. It comes after the writes that it sees.
"""

from ascinterp.checks.access import Access, Conflict
from ascinterp.checks.global_history import GlobalHistory
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region

LARGEST_FLAG = 64
LARGEST_COPY = 4096  # a 32-byte flag for each core


def hear(pipe: Pipe, history: GlobalHistory, region: Region, only_atomics: bool = False) -> None:
    """Order scalar code after the other cores' flag writes that are now in the region."""
    for write in history.writes(region.low, region.high):
        is_message = write.knew and write.pipe.core is not pipe.core and (write.mode == "atomic" or not only_atomics)
        if is_message and not pipe.is_after(write.pipe, (signal := write.signal()).known[write.pipe.index]):
            pipe.follow(signal)


class Copy:
    """A copy from GM that is polling if scalar code loads from its target next. Its races wait until that is known."""

    def __init__(self, access: Access, history: GlobalHistory, source: Region, conflicts: list[Conflict]) -> None:
        self.access = access
        self.conflicts = conflicts
        self._history = history
        self._source = source
        self._target: Region | None = None

    def is_polling(self, pipe: Pipe, region: Region) -> bool | None:
        """The verdict, given the core's next on-chip access. None while it is open."""
        if pipe is self.access.pipe and pipe.count == self.access.number:
            self._target = region
            return None
        target = self._target
        if pipe.name != "S" or not pipe.core.at[0].in_while or not target:
            return False
        if target.buffer.memory is not region.buffer.memory or not target.overlap(region):
            return False
        self.access.polls = True
        hear(pipe, self._history, self._source)
        pipe.core.end_slice()  # let the others write it
        return True
