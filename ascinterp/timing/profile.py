"""Sums what the launches of a run did: for each vector function, each line and each pipe."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ascinterp.findings import Location
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine
from ascinterp.machine.stack import Stack
from ascinterp.spec.chips import Chip
from ascinterp.timing.estimates import Counts, Estimate, line_of
from ascinterp.timing.parameters import PARAMETERS, TIMED_CHIP, Parameters
from ascinterp.timing.threads import ThreadCounts
from ascinterp.timing.timeline import Arrow, Lane, Timeline
from ascinterp.timing.tracks import Placed, TrackRecorder, Work

CORE_NAMES = {"cube": "AIC", "vector": "AIV"}
_ID = re.compile(r"( id)? \d+")


@dataclass
class FunctionProfile:
    """All calls of one vector function, or all LocalTensor calls of one name."""

    name: str
    is_tensor_call: bool
    total: Counts = field(default_factory=Counts)
    estimates: Counter[Estimate] = field(default_factory=Counter)  # how often each distinct call was made

    @property
    def calls(self) -> int:
        return self.estimates.total()

    @property
    def typical(self) -> Estimate:
        """The kind of call that takes most of the time."""
        return max(self.estimates, key=lambda estimate: estimate.total.cycles * self.estimates[estimate])


class Stall(NamedTuple):
    location: Location
    name: str  # completes "waits for ..."
    sender: str  # the pipe that it waits for
    share: float  # of its cores' time
    times: int

    @property
    def awaited(self) -> str:
        return self.name if self.name == f"pipe {self.sender}" else f"{self.name}, from {self.sender}"


@dataclass
class PipeUse:
    """One pipe, over every core of its kind."""

    kind: str
    pipe: str
    label: str  # such as "MTE2", or in a mixed kernel "AIC MTE2"
    share: float = 0.0  # of the time that it is busy
    latency: float = 0.0  # the part of that in which it only waits for GM to answer
    bytes: int = 0
    operations: int = 0
    stalls: list[Stall] = field(default_factory=list)  # the longest first


@dataclass
class LaunchProfile:
    kernel: str
    number: int  # its place in the history
    chip: Chip
    completed: bool
    timeline: Timeline
    buffers: dict[str, list[Placed]]
    scalar_bytes: Counter[tuple[str, Stack]]
    has_plain_matmul: bool

    @cached_property
    def pipes(self) -> list[PipeUse]:
        timeline = self.timeline
        lanes = [lane for block in timeline.blocks.values() for lane in block]
        is_mixed = len({lane.track.kind for lane in lanes}) > 1
        uses = []
        for kind, pipe in dict.fromkeys((lane.track.kind, lane.track.pipe) for lane in lanes):
            own = [lane for lane in lanes if (lane.track.kind, lane.track.pipe) == (kind, pipe)]
            own = [lane for lane in own if lane.spans] or own  # a core that never uses the pipe says nothing of it
            time = sum(timeline.ends[lane.track.block] - lane.origin for lane in own) or 1
            use = PipeUse(kind, pipe, f"{CORE_NAMES[kind]} {pipe}" if is_mixed else pipe)
            use.share = sum(lane.busy for lane in own) / time
            use.latency = use.share - sum(lane.transferring for lane in own) / time
            works = [span.work for lane in own for span in lane.spans if span.work]
            use.operations, use.bytes = len(works), sum(moved(work, pipe) for work in works)
            if pipe == "S":
                use.operations = sum(lane.track.issued for lane in own)
                use.bytes = sum(size for (on, _), size in self.scalar_bytes.items() if on == kind)
            use.stalls = _stalls(own, time)
            uses.append(use)
        return uses

    @property
    def bound(self) -> PipeUse:
        """Where reads and writes fill the path to GM together, both are always busy, and the reads are named."""
        return max(self.pipes, key=lambda use: use.share - 0.02 * (use.pipe == "MTE3"))


def _stalls(lanes: Sequence[Lane], time: float) -> list[Stall]:
    """Waits on one line are summed, whichever flag id they use."""
    idle: defaultdict[tuple[Location, str, str], list[Arrow]] = defaultdict(list)
    for lane in lanes:
        for arrow in lane.arrows:
            if arrow.end > arrow.start:
                other = arrow.sender.track
                sender = other.pipe if other.scalar is lane.track.scalar else f"{CORE_NAMES[other.kind]} {other.pipe}"
                idle[arrow.stack[0].location, _ID.sub("", arrow.name), sender].append(arrow)
    stalls = []
    for (location, name, sender), arrows in idle.items():
        names, cycles = {arrow.name for arrow in arrows}, sum(arrow.end - arrow.start for arrow in arrows)
        stalls.append(Stall(location, name if len(names) > 1 else names.pop(), sender, cycles / time, len(arrows)))
    return sorted(stalls, key=lambda stall: -stall.share)


def moved(work: Work, pipe: str) -> int:
    """The bytes that an operation counts for: on pipe V between UB and registers, and elsewhere those it delivers."""
    if pipe == "V":
        return work.estimate.total.register_bytes if work.estimate else 0
    return work.read if work.source == "GM" else work.written


class Profile:
    """Give `observers` to each launch, then call `add`."""

    def __init__(self, model: Parameters = PARAMETERS) -> None:
        self.model = model
        self.cycles = 0  # of all launches, end to end
        self.history: list[tuple[str, str, int]] = []  # each launch's kernel, label and cycles
        self.longest: dict[str, LaunchProfile] = {}  # of each kernel; the others' timelines are not kept
        self.lines: dict[Location, Counts] = defaultdict(Counts)
        self.threads: dict[str, ThreadCounts] = defaultdict(ThreadCounts)  # by SIMT function
        self._functions: dict[tuple[str, bool], FunctionProfile] = {}
        self._recorder = TrackRecorder(model)

    def observers(self) -> Sequence[Observer]:
        self._recorder = TrackRecorder(self.model)
        return [self._recorder]

    @property
    def is_timed(self) -> bool:
        """Whether the model is of this chip and this work. If not, nothing that comes from its cycles may be shown."""
        return not self.threads and all(launch.chip.name == TIMED_CHIP for launch in self.longest.values())

    @property
    def functions(self) -> list[FunctionProfile]:
        return sorted(self._functions.values(), key=lambda function: -self.weight(function.total))

    def weight(self, counts: Counts) -> int:
        """What to rank by."""
        return counts.cycles if self.is_timed else counts.register_bytes + counts.copied_bytes

    def add(self, kernel: str, machine: Machine) -> None:
        recorder = self._recorder
        timeline = Timeline(list(recorder.tracks.values()), machine.chip, self.model)
        self.cycles += timeline.cycles
        self.history.append((kernel, "", timeline.cycles))
        if kernel not in self.longest or timeline.cycles > self.longest[kernel].timeline.cycles:
            self.longest[kernel] = LaunchProfile(
                kernel,
                len(self.history) - 1,
                machine.chip,
                machine.completed,
                timeline,
                recorder.buffers,
                recorder.scalar_bytes,
                recorder.has_plain_matmul,
            )
        self._count(timeline)
        for name, counts in recorder.threads.items():
            self.threads[name].add(counts)
        for (_, at), size in recorder.scalar_bytes.items():
            self.lines[line_of(at)].copied_bytes += size

    def label(self, text: str) -> None:
        """Say which point of a sweep the last launch was."""
        kernel, _, cycles = self.history[-1]
        self.history[-1] = kernel, text, cycles

    def _count(self, timeline: Timeline) -> None:
        calls: Counter[Estimate] = Counter()
        hidden: Counter[tuple[Estimate, Location]] = Counter()  # cycles in which a call overlapped the one before
        sums: defaultdict[Location, list[float]] = defaultdict(lambda: [0, 0, 0])
        for lane in (lane for block in timeline.blocks.values() for lane in block):
            for start, end, work in lane.spans:
                if work and work.estimate:
                    calls[work.estimate] += 1
                    if overlap := work.estimate.total.cycles - round(end - start):
                        hidden[work.estimate, work.stack[0].location] += overlap
                elif work:
                    line = sums[work.stack[0].location]
                    line[0] += moved(work, lane.track.pipe)
                    line[1] += end - start
            for arrow in lane.arrows:
                if arrow.end > arrow.start:
                    sums[arrow.stack[0].location][2] += arrow.end - arrow.start
        for location, (size, busy, idle) in sums.items():
            counts = Counts(copied_bytes=int(size), cycles=round(busy), stalled=round(idle))
            self.lines[location._replace(column=0)].add(counts)
        for estimate, times in calls.items():
            key = estimate.name, estimate.is_tensor_call
            function = self._functions.setdefault(key, FunctionProfile(*key))
            function.total.add(estimate.total, times)
            function.estimates[estimate] += times
            for location, counts in estimate.lines.items():
                self.lines[location].add(counts, times)
        for (estimate, location), cycles in hidden.items():
            self._functions[estimate.name, estimate.is_tensor_call].total.cycles -= cycles
            self.lines[location._replace(column=0)].cycles -= cycles
