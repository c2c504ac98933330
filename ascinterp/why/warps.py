"""The sources of what a thread gets from a call that it makes with the others of its warp, such as a shuffle."""

import math
from typing import Any

from ascinterp.inspection.variables import plain
from ascinterp.spec.rows.simt.threads import WARP_SIZE
from ascinterp.why.reads import MOST_LISTED, Execution, FanIn, Read, VariableRead, WarpShare


def warp_sources(share: WarpShare) -> list[Read | FanIn]:
    """As for a pipe's operation, a thread's value counts if changing it changes the result."""
    call, executions, own = share
    assert call.results
    warp = call.threads[own] // WARP_SIZE
    usual = repr(plain(call.results[own]))

    def matters(lane: int) -> bool:
        for other in _others(plain(call.rows[lane][0])):
            results = call.redo([(other, *row[1:]) if each == lane else row for each, row in enumerate(call.rows)])
            if results and repr(plain(results[own])) != usual:
                return True
        return False

    lanes = [lane for lane, thread in enumerate(call.threads) if thread // WARP_SIZE == warp and matters(lane)]
    by_lane = {lane: reads for lane in lanes if (reads := _of_thread(executions[lane], call.names[lane]))}
    if len(by_lane) <= MOST_LISTED:
        return [read for reads in by_lane.values() for read in reads]
    first, *_, last = by_lane.values()
    telling = (reads for lane, reads in by_lane.items() if repr(plain(call.rows[lane][0])) == usual)
    return [FanIn(first[0], last[0], len(lanes), next(telling, first))]


def _of_thread(execution: Execution | None, thread: str) -> list[Read]:
    reads = execution.sources if execution else []
    return [
        read._replace(name=f"{read.name} of {thread}") if isinstance(read, VariableRead) else read for read in reads
    ]


def _others(value: Any) -> tuple[Any, ...]:
    if isinstance(value, float):
        return math.inf, -math.inf, 0.0
    return (not value,) if isinstance(value, bool) else (value ^ 1, int(not value), 0x7FFF_FFFF)
