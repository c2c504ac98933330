"""Recent accesses to one on-chip memory.

Each pipe keeps a list of its reads and one of its writes. A search goes from the newest entry back and stops at
the first that is ordered, which in a correct kernel is a tile or two away.
"""

from ascinterp.checks.access import Access, Conflict
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region, Scattered
from ascinterp.machine.stack import Site

FIRST_LIMIT = 32  # small, so that entries die before Python's collector has to look at them
MOST_KEPT = 1 << 16  # distinct regions in one list; older ones are forgotten


class Run:
    """Accesses by one line with no signal between them, so that they are ordered all or none."""

    __slots__ = ("high", "low", "number", "pieces")

    def __init__(self, region: Region, access: Access) -> None:
        self.number = access.number
        self.low, self.high = region.low, region.high
        self.pieces = [(region, access)]


class Log:
    __slots__ = ("index", "limit", "open", "pipe", "runs", "size")

    def __init__(self, pipe: Pipe) -> None:
        self.pipe = pipe
        self.index = pipe.index
        self.runs: list[Run] = []
        self.open: dict[Site, Run] = {}
        self.size = 0
        self.limit = FIRST_LIMIT

    def add(self, region: Region, access: Access) -> None:
        site = access.at[0]
        run = self.open.get(site)
        if run and run.number > self.pipe.published:
            run.pieces.append((region, access))
            if region.low < run.low:
                run.low = region.low
            if region.high > run.high:
                run.high = region.high
        else:
            run = self.open[site] = Run(region, access)
            self.runs.append(run)
        self.size += 1
        if self.size > self.limit:
            self._shrink()

    def _shrink(self) -> None:
        """Keep the newest access to each region: whatever races with an older one races with that too."""
        seen: set[object] = set()
        runs = []
        for run in reversed(self.runs):
            kept = []
            for piece in reversed(run.pieces):
                region = piece[0]
                shape = (region.low, region.high) if region.dense else _shape(region)
                if shape not in seen and len(seen) < MOST_KEPT:
                    seen.add(shape)
                    kept.append(piece)
            run.pieces = kept
            if kept:
                kept.reverse()
                runs.append(run)
        self.runs = runs[::-1]
        self.open = {site: run for site, run in self.open.items() if run.pieces}
        self.size = len(seen)
        self.limit = 2 * self.size + FIRST_LIMIT


def _shape(region: Region) -> object:
    if isinstance(region, Scattered):
        return region.length, region.offsets.tobytes()
    return region.start, region.length, region.steps


class LocalHistory:
    def __init__(self) -> None:
        self._reads: dict[Pipe, Log] = {}
        self._writes: dict[Pipe, Log] = {}
        self._before_read: list[Log] = []
        self._before_write: list[Log] = []

    def record(self, pipe: Pipe, region: Region, mode: str) -> list[Conflict]:
        """Add an access, and give those that it races with."""
        conflicts = []
        is_read = mode == "read"
        low, high, core = region.low, region.high, pipe.core
        for log in self._before_read if is_read else self._before_write:
            known = pipe.known[log.index] if log.pipe.core is core else pipe.heard_of(log.pipe)
            if log.runs[-1].number <= known:
                continue
            for run in reversed(log.runs):
                if run.number <= known:
                    break
                if run.low < high and low < run.high and (conflict := _search(run, pipe, region)):
                    conflicts.append(conflict)
                    break
        log = (self._reads if is_read else self._writes).get(pipe) or self._add_log(pipe, is_read)
        log.add(region, Access(pipe, region.buffer, mode))
        return conflicts

    def unread_copies(self) -> set[Site]:
        """The copies from GM whose target nothing has read, at any time."""
        reads = [run for log in self._reads.values() for run in log.runs]
        copies = [run for pipe, log in self._writes.items() if pipe.name == "MTE2" for run in log.runs]
        spans: dict[Site, tuple[int, int]] = {}
        for run in copies:
            site = run.pieces[0][1].at[0]
            low, high = spans.get(site, (run.low, run.high))
            spans[site] = min(low, run.low), max(high, run.high)
        return {site for site, (low, high) in spans.items() if not any(r.low < high and low < r.high for r in reads)}

    def _add_log(self, pipe: Pipe, is_read: bool) -> Log:
        log = (self._reads if is_read else self._writes)[pipe] = Log(pipe)
        self._before_write.append(log)
        if not is_read:
            self._before_read.append(log)
        return log


def _search(run: Run, pipe: Pipe, region: Region) -> Conflict | None:
    low, high = region.low, region.high
    for other, access in reversed(run.pieces):
        if other.low < high and low < other.high and not access.is_before(pipe) and (shared := region.overlap(other)):
            return Conflict(access, *shared)
    return None
