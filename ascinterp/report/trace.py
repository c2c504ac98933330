"""A profile in Chrome's trace format, which Perfetto opens. A core is a process, and a pipe is a thread."""

import json
from collections.abc import Iterator
from itertools import count
from typing import Any

from ascinterp.report.marks import chosen_lanes, spans
from ascinterp.report.wording import ESTIMATES, setting
from ascinterp.spec.chips import PIPES
from ascinterp.timing.profile import LaunchProfile, Profile
from ascinterp.timing.reasons import place

MOST_MARKS = 200_000


def render(profile: Profile) -> tuple[str, list[str]]:
    """The trace, and what it leaves out. Each kernel's longest launch follows the one before."""
    events: list[dict[str, Any]] = []
    omissions: list[str] = []
    ids, origin = count(1), 0.0
    for launch in profile.longest.values():
        events += _events(launch, origin, MOST_MARKS // len(profile.longest), ids, omissions)
        origin += launch.timeline.cycles
    about = {launch.kernel: setting(launch, profile) for launch in profile.longest.values()}
    trace = {"traceEvents": events, "displayTimeUnit": "ns", "otherData": {"note": ESTIMATES, **about}}
    return json.dumps(trace, separators=(",", ":")), omissions


def _events(
    launch: LaunchProfile, origin: float, budget: int, ids: Iterator[int], omissions: list[str]
) -> Iterator[dict[str, Any]]:
    def time(cycles: float) -> float:
        """Whole nanoseconds, as Perfetto keeps them: otherwise rounding makes neighbours overlap."""
        return round((origin + cycles) / launch.timeline.model.megahertz, 3)

    def slice_of(start: float, end: float, name: str, kind: str, **details: str) -> dict[str, Any]:
        args = {"estimated cycles": round(end - start), **{key: value for key, value in details.items() if value}}
        return {
            "ph": "X",
            "name": name,
            "cat": kind,
            "ts": time(start),
            "dur": round(time(end) - time(start), 3),
            "args": args,
        }

    lanes, until, shown = chosen_lanes(launch, budget, budget)
    omissions += [f"{shown} of {launch.kernel}"] if shown else []
    cores = {core: next(ids) for core in dict.fromkeys(lane.track.core for lane in lanes)}
    threads = {lane.track: {"pid": cores[lane.track.core], "tid": next(ids)} for lane in lanes}
    for core, pid in cores.items():
        yield {"ph": "M", "name": "process_name", "pid": pid, "args": {"name": f"{launch.kernel}, {core} (estimated)"}}
    for lane in lanes:
        track, thread = lane.track, threads[lane.track]
        yield {"ph": "M", "name": "thread_name", **thread, "args": {"name": track.pipe}}
        yield {"ph": "M", "name": "thread_sort_index", **thread, "args": {"sort_index": PIPES.index(track.pipe)}}
        for start, end, name, location, detail in spans(lane, until):
            yield slice_of(start, end, name, "work", line=place(location) if location else "", detail=detail) | thread
        for start, end, name, at, sender in lane.arrows:
            if start < until and end > start:
                yield slice_of(start, end, f"wait for {name}", "wait", line=place(at[0].location)) | thread
                if sender.track in threads and sender.time is not None:
                    # A flow starts in the slice around its time, and ends at the next to begin: what the signal
                    # releases. Perfetto would turn round an arrow to the wait, which began before its sender.
                    flow = {"name": name, "cat": "signal", "id": next(ids)}
                    yield {"ph": "s", **flow, "ts": time(max(0, sender.time - 2)), **threads[sender.track]}
                    yield {"ph": "f", **flow, "ts": time(max(start, end - 2)), **thread}
