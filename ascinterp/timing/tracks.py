"""Notes what each pipe does and waits for, in its own order. Times come later, from timeline.py."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Sequence
from math import prod
from typing import NamedTuple

from ascinterp.findings import Location
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, DType
from ascinterp.machine.events import Observer, ThreadWork
from ascinterp.machine.instructions import Instruction, Outline
from ascinterp.machine.machine import Machine
from ascinterp.machine.pipe import Channel, Pipe, Signal
from ascinterp.machine.region import Region, Scattered
from ascinterp.machine.stack import Stack
from ascinterp.machine.threads.region import ThreadRegion
from ascinterp.spec.chips import REGISTER_BYTES
from ascinterp.timing import estimates
from ascinterp.timing.estimates import Estimate
from ascinterp.timing.parameters import PARAMETERS, Parameters
from ascinterp.timing.threads import ThreadCounts

MOST_STEPS = 5_000_000  # about 2 GB
MOST_KEPT = 1_000_000  # instructions whose estimates are remembered; past it the memory starts again


class Moment:
    """A time that something waits for."""

    __slots__ = ("time", "track", "waiters")

    def __init__(self, track: Track, time: float | None = None) -> None:
        self.track = track
        self.time = time
        self.waiters: tuple[Track, ...] = ()


class Work:
    """One operation."""

    __slots__ = (
        "after",
        "stack",
        "bursts",
        "estimate",
        "fractals",
        "key",
        "read",
        "program_order",
        "source",
        "target",
        "written",
    )

    def __init__(self, stack: Stack, after: Moment, program_order: int) -> None:
        self.stack = stack
        self.after = after  # scalar code's last wait before it issued this
        self.program_order = program_order  # how many operations the core had issued
        self.estimate: Estimate | None = None  # on pipe V
        self.fractals = 0  # on pipe M, in cycles
        self.source = self.target = ""  # the kinds of memory
        self.read = self.written = 0
        self.bursts = 0  # the GM bytes, each short row rounded up
        self.key: Hashable = None  # the GM range


class TimedPost(NamedTuple):
    after: Moment
    program_order: int
    moment: Moment
    is_early: bool = False  # as the operation before starts, rather than when it ends


class TimedWait(NamedTuple):
    after: Moment
    program_order: int
    moments: tuple[Moment, ...]  # none for a barrier
    name: str
    stack: Stack
    resumed: Moment | None  # on pipe S: its time is how long scalar code has waited so far


class Track:
    """One pipe of one core."""

    def __init__(self, pipe: Pipe) -> None:
        core = pipe.core
        self.pipe, self.kind, self.block, self.core = pipe.name, core.kind, core.block, str(core)
        self.steps: list[Work | TimedPost | TimedWait] = []
        self.work: Work | None = None
        self.scalar = self  # pipe S of its core, which alone uses the rest
        self.resumes = [Moment(self, 0)]
        self.serials: list[int] = []  # of each of its waits
        self.issued = 0


class Placed(NamedTuple):
    name: str
    start: int
    size: int
    location: Location | None


class TrackRecorder(Observer):
    """Watches one launch."""

    def __init__(self, model: Parameters = PARAMETERS) -> None:
        self.model = model
        self.tracks: dict[Pipe, Track] = {}
        self.scalar_bytes: Counter[tuple[str, Stack]] = Counter()  # by kind of core and call
        self.buffers: dict[str, list[Placed]] = {}  # by kind of memory, on the core that has most there
        self.threads: defaultdict[str, ThreadCounts] = defaultdict(ThreadCounts)  # by function
        self.has_plain_matmul = False  # whose model only outlines the library's work on the cube
        self._posted: dict[Channel, deque[tuple[Moment, ...]]] = {}
        self._arrived: dict[int, Moment] = {}
        self._shared: dict[int, tuple[Signal, tuple[Moment, ...]]] = {}  # signals that several waits may take
        self._functions: dict[int, tuple[Sequence[Instruction], Estimate]] = {}
        self._kept = self._steps = 0
        self._calls: dict[Hashable, Estimate] = {}

    def on_start(self, machine: Machine) -> None:
        for core in machine.cores:
            for pipe in core.pipes.values():
                self.tracks[pipe] = track = Track(pipe)
                track.scalar = self.tracks[core.pipes["S"]]

    # Work.

    def on_operation(self, pipe: Pipe) -> None:
        if pipe.index:  # scalar accesses may be millions, and only their number matters
            track = self.tracks[pipe]
            track.work = Work(pipe.core.stack, *self._issue(pipe, track))
            track.steps.append(track.work)

    def on_access(self, pipe: Pipe, region: Region, mode: str) -> None:
        if not pipe.index:
            self.scalar_bytes[pipe.core.kind, pipe.stack] += region.length
            return
        work, memory = self.tracks[pipe].work, region.buffer.memory
        if work is None or work.estimate or isinstance(region, ThreadRegion):
            return
        rows = region.offsets.size if type(region) is Scattered else prod([count for count, _ in region.steps])
        size = rows * region.length
        if mode == "read":
            work.source, work.read = work.source or memory.kind, work.read + size
        else:
            work.target, work.written = memory.kind, work.written + size
        if not memory.owner:
            work.bursts += size if region.dense else rows * max(region.length, self.model.burst)
            work.key = memory.base + region.low, region.high

    def on_instructions(self, pipe: Pipe, names: Sequence[str], dtype: DType, repeats: int) -> None:
        work = self.tracks[pipe].work
        assert work
        if pipe.name == "M":
            work.fractals = repeats * (self.model.float_mmad if (*names, dtype.name) == ("Mmad", "float32") else 1)
            self.has_plain_matmul |= isinstance(names, Outline)
        else:
            work.estimate = self._tensor_call(names, dtype, repeats, work.stack)

    def on_vector_function(self, pipe: Pipe, name: str, instructions: Sequence[Instruction]) -> None:
        work = self.tracks[pipe].work
        assert work
        if not instructions:  # every empty sequence may be one object
            work.estimate = estimates.of_function(name, instructions, work.stack, self.model)
            return
        if id(instructions) not in self._functions:
            if self._kept > MOST_KEPT:
                self._functions.clear()
                self._kept = 0
            self._kept += len(instructions)
            estimate = estimates.of_function(name, instructions, work.stack, self.model)
            self._functions[id(instructions)] = instructions, estimate
        work.estimate = self._functions[id(instructions)][1]

    def on_threads(self, pipe: Pipe, work: ThreadWork) -> None:
        self.threads[work.name].add(ThreadCounts.of(work))

    def _tensor_call(self, names: Sequence[str], dtype: DType, repeats: int, stack: Stack) -> Estimate:
        key = stack[0], dtype.name, repeats, *names
        if key not in self._calls:
            self._calls[key] = estimates.of_tensor_call(names, dtype, repeats, stack, self.model)
        return self._calls[key]

    # Order.

    def _issue(self, pipe: Pipe, track: Track) -> tuple[Moment, int]:
        """Where scalar code was when it issued the step that the pipe is now taking."""
        self._steps += 1
        if self._steps > MOST_STEPS:
            message = f"a launch of more than {MOST_STEPS:,} operations, sets and waits is too long to profile"
            raise pipe.core.fault("limit", message, help="profile a smaller size")
        scalar = track.scalar
        if pipe.index and pipe.pending:
            program_order = pipe.pending[0].program_order
            return scalar.resumes[bisect_left(scalar.serials, program_order)], program_order
        return scalar.resumes[-1], pipe.core.issued

    def _post(self, pipe: Pipe, is_early: bool = False) -> Moment:
        track = self.tracks[pipe]
        moment = Moment(track)
        track.steps.append(TimedPost(*self._issue(pipe, track), moment, is_early))
        return moment

    def _wait(self, pipe: Pipe, moments: tuple[Moment, ...], name: str) -> None:
        track = self.tracks[pipe]
        after, program_order = self._issue(pipe, track)
        resumed = None if pipe.index else Moment(track)
        if resumed:
            track.resumes.append(resumed)
            track.serials.append(program_order)
        track.steps.append(TimedWait(after, program_order, moments, name, pipe.core.stack, resumed))

    def on_post(self, pipe: Pipe, channel: Channel, signal: Signal) -> None:
        if channel.name == "unitFlag":  # which follows the operation block by block
            self._shared[id(signal)] = signal, (self._post(pipe, is_early=True),)
        elif id(signal) not in self._shared:
            self._posted.setdefault(channel, deque()).append((self._post(pipe),))

    def on_arrive(self, pipe: Pipe, signal: Signal) -> None:
        self._arrived[id(signal)] = self._post(pipe)

    def on_meet(self, signal: Signal, arrivals: Sequence[Signal]) -> None:
        self._shared[id(signal)] = signal, tuple(self._arrived.pop(id(arrival)) for arrival in arrivals)

    def on_take(self, pipe: Pipe, channel: Channel, signal: Signal) -> None:
        if shared := self._shared.get(id(signal)):
            moments = shared[1]
        elif posted := self._posted.get(channel):
            moments = posted.popleft()
            if not posted:
                del self._posted[channel]
        else:  # a unit flag that has been clear from the start
            return
        self._wait(pipe, moments, channel.name)

    def on_order_after(self, pipe: Pipe, signal: Signal) -> None:
        """Only scalar code really waits so. On another pipe this is a race, which takes no time."""
        if not pipe.index and signal.pipe is not pipe:
            other = self.tracks[signal.pipe]
            moment = Moment(other)
            other.steps.append(TimedPost(other.scalar.resumes[0], 0, moment))
            name = "data (auto-sync)" if signal.pipe.core is pipe.core else "data in GM"
            self._wait(pipe, (moment,), name)

    def on_barrier(self, pipe: Pipe) -> None:
        if pipe.index and not pipe.in_order:
            self._wait(pipe, (), "PipeBarrier")

    # The end.

    def on_core_end(self, core: Core) -> None:
        for kind, memory in core.memories.items():
            if len(memory.buffers) > len(self.buffers.get(kind, ())):
                self.buffers[kind] = sorted(
                    (
                        Placed(b.name, b.start, b.size, b.stack[0].location if b.stack else None)
                        for b in memory.buffers.values()
                    ),
                    key=lambda placed: placed[1:3],
                )

    def on_finish(self, machine: Machine) -> None:
        for core in machine.cores:
            self.on_core_end(core)
            self.tracks[core.pipes["S"]].issued = core.issued
        for track in self.tracks.values():
            for work in track.steps if track.pipe == "V" else ():
                if type(work) is Work and not work.estimate and work.read and work.written:  # a copy within UB
                    repeats = -(-work.written // REGISTER_BYTES)
                    work.estimate = self._tensor_call(("Load", "Store"), DTYPES["uint8"], repeats, work.stack)
