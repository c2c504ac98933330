"""What SIMT threads did. The cycle model does not cover them, so there are only counts."""

from dataclasses import dataclass, fields

from ascinterp.machine.events import ThreadWork


@dataclass
class ThreadCounts:
    """Of one function, over all its calls. A block of a pure SIMT kernel is a call."""

    calls: int = 0
    threads: int = 0
    gm_read: int = 0  # bytes, counted for each thread
    gm_written: int = 0
    ub_read: int = 0
    ub_written: int = 0
    atomics: int = 0  # counted for each thread, as fences and warp calls are
    barriers: int = 0  # counted for each block
    fences: int = 0
    warp_calls: int = 0

    @staticmethod
    def of(work: ThreadWork) -> "ThreadCounts":
        moved = (work.moved.get((kind, mode), 0) for kind in ("GM", "UB") for mode in ("read", "write"))
        counts = (work.counts.get(name, 0) for name in ("atomics", "barriers", "fences", "warp calls"))
        return ThreadCounts(1, work.threads, *moved, *counts)

    def add(self, other: "ThreadCounts") -> None:
        for each in fields(self):
            setattr(self, each.name, getattr(self, each.name) + getattr(other, each.name))
