"""What the trace and the page draw: each pipe's spans, and an arrow for each signal that it takes."""

from collections.abc import Iterator
from typing import NamedTuple

from ascinterp.findings import Location
from ascinterp.report.wording import figures, ipc, size
from ascinterp.timing.profile import LaunchProfile, moved
from ascinterp.timing.timeline import Lane
from ascinterp.timing.tracks import Work


class DrawnSpan(NamedTuple):
    start: float
    end: float
    name: str
    location: Location | None
    detail: str


def chosen_lanes(launch: LaunchProfile, budget: int, most_blocks: int) -> tuple[list[Lane], float, str]:
    """The lanes that fit a budget of marks, the time up to which they do, and what that leaves out.

    The block that ends last comes first, since it decides the total.
    """
    timeline = launch.timeline
    last = max(timeline.ends, key=lambda block: timeline.ends[block])
    blocks: list[int] = []
    until = float("inf")
    for block in dict.fromkeys([last, *timeline.blocks]):
        starts = [span.start for lane in timeline.blocks[block] for span in lane.spans]
        starts += [arrow.start for lane in timeline.blocks[block] for arrow in lane.arrows]
        if len(starts) > budget and not blocks:
            blocks, until = [block], sorted(starts)[budget]
        if len(starts) > budget or len(blocks) == most_blocks:
            break
        blocks.append(block)
        budget -= len(starts)
    notes = [f"{len(blocks)} of {len(timeline.blocks):,} blocks"] * (len(blocks) < len(timeline.blocks))
    notes += [f"the first {until:,.0f} cycles"] if until < timeline.cycles else []
    lanes = [lane for block in sorted(blocks) for lane in timeline.blocks[block] if lane.spans or lane.arrows]
    return lanes, until, " and ".join(notes)


def spans(lane: Lane, until: float) -> Iterator[DrawnSpan]:
    for start, end, work in lane.spans:
        if start < until and end > start:
            if work:
                name = work.estimate.name if work.estimate else work.stack[0].callee or work.stack[0].function
                yield DrawnSpan(start, end, name, work.stack[0].location, _detail(work, lane.track.pipe))
            else:
                yield DrawnSpan(start, end, "scalar code", None, "")


def _detail(work: Work, pipe: str) -> str:
    if work.estimate:
        total = work.estimate.total
        return "exec {}, loads {}, stores {}, IPC {}".format(*figures(total, "0")[:3], ipc(total))
    route = " to ".join(filter(None, (work.source, work.target)))
    return "" if pipe == "M" else f"{size(moved(work, pipe))}, {route}"
