"""Gives a time to every step of every pipe.

Each pipe goes as far as it can. Cores meet only at signals and at GM, whose bandwidth they share: so a copy to or
from GM waits until every other pipe has stopped, and the earliest such copy goes first.
"""

from collections import Counter, deque
from collections.abc import Hashable, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from ascinterp.machine.stack import Stack
from ascinterp.spec.chips import Chip
from ascinterp.timing.parameters import Parameters
from ascinterp.timing.tracks import Moment, TimedPost, TimedWait, Track, Work


class Span(NamedTuple):
    start: float
    end: float
    work: Work | None  # None for scalar code


class Arrow(NamedTuple):
    """A wait. If the pipe stood idle for it, `end` is after `start`."""

    start: float
    end: float
    name: str
    stack: Stack
    sender: Moment


class Lane:
    """A track, with times."""

    def __init__(self, track: Track) -> None:
        self.track = track
        self.spans: list[Span] = []
        self.arrows: list[Arrow] = []
        self.position = 0
        self.origin = 0.0  # when its block started
        self.free = 0.0  # its next operation can start
        self.done = 0.0  # all its operations so far are complete
        self.started = 0.0  # its last operation
        self.released = 0.0  # its last wait was over
        self.transferring = 0.0  # the part of its busy time that is not latency

    @property
    def busy(self) -> float:
        return sum(span.end - span.start for span in self.spans)


class Timeline:
    def __init__(self, tracks: Sequence[Track], chip: Chip, model: Parameters) -> None:
        self.model = model
        self._lanes = {track: Lane(track) for track in tracks}
        self.blocks: dict[int, list[Lane]] = {}
        for lane in self._lanes.values():
            self.blocks.setdefault(lane.track.block, []).append(lane)
        self.places = chip.cube_cores if any(track.kind == "cube" for track in tracks) else chip.vector_cores
        self.ends: dict[int, float] = {}  # of each block
        self.gm_busy = 0.0  # cycles for which the path to GM was in use
        self.short_rows: Counter[Stack] = Counter()  # bytes of that path that they wasted
        self._gm_free = 0.0
        self._filled = 0  # bytes that have entered L2
        self._cached: dict[Hashable, int] = {}  # that count, when each range was last used
        self._runnable: list[Lane] = []
        self._copies: list[tuple[float, int, Lane | None]] = []  # without a lane, a block has ended then
        self._ticket = count()
        self._left = {block: len(lanes) for block, lanes in self.blocks.items()}
        self._run()
        self.cycles = round(max(self.ends.values(), default=0))

    def _run(self) -> None:
        unstarted = deque(self.blocks)
        for _ in range(min(self.places, len(unstarted))):
            self._start(unstarted.popleft(), 0)
        now = 0.0
        while self._runnable or self._copies or unstarted:
            if self._runnable:
                self._advance(self._runnable.pop())
            elif self._copies:
                now, _, lane = heappop(self._copies)
                if lane:
                    self._copy(lane, now)
                elif unstarted:
                    self._start(unstarted.popleft(), now)
            else:  # those that run wait for a block that has no core: on a chip, for ever
                self._start(unstarted.popleft(), now)

    def _start(self, block: int, time: float) -> None:
        for lane in self.blocks[block]:
            lane.origin = lane.free = lane.done = time
            self._runnable.append(lane)

    def _advance(self, lane: Lane) -> None:
        track, scalar = lane.track, self.model.scalar
        steps = track.steps
        while lane.position < len(steps):
            step = steps[lane.position]
            if step.after.time is None:
                step.after.waiters += (track,)
                return
            issued = lane.origin + step.after.time + step.program_order * scalar
            if isinstance(step, Work):
                start = max(issued, lane.free)
                if step.bursts:
                    heappush(self._copies, (start, next(self._ticket), lane))
                    return
                end = start + self._duration(step, track) - self._head_start(lane, step, issued)
                self._occupy(lane, step, start, end, end)
            elif isinstance(step, TimedPost):
                self._reach(
                    step.moment,
                    max(issued, lane.started + self.model.start if step.is_early else max(lane.done, lane.free)),
                )
            elif not self._wait(lane, step, issued):
                return
            lane.position += 1
        if track.pipe == "S":
            self._scalar_until(lane, lane.origin + (track.resumes[-1].time or 0) + track.issued * scalar)
        self._left[track.block] -= 1
        if not self._left[track.block]:
            self.ends[track.block] = end = max(max(each.done, each.free) for each in self.blocks[track.block])
            heappush(self._copies, (end, next(self._ticket), None))

    def _reach(self, moment: Moment, time: float) -> None:
        moment.time = time
        if moment.waiters:
            self._runnable += [self._lanes[track] for track in moment.waiters]
            moment.waiters = ()

    def _wait(self, lane: Lane, wait: TimedWait, issued: float) -> bool:
        """Whether its signals have their times yet."""
        if not wait.moments:
            lane.free = max(lane.free, lane.done)
            return True
        time, sender = -1.0, wait.moments[0]
        for moment in wait.moments:
            if moment.time is None:
                moment.waiters += (lane.track,)
                return False
            arrival = moment.time + (moment.track.scalar is not lane.track.scalar) * self.model.cross_core
            if arrival > time:
                time, sender = arrival, moment
        if wait.resumed:
            self._scalar_until(lane, issued)
        idle_from = max(issued, lane.done, lane.free)
        lane.arrows.append(Arrow(min(idle_from, time), time, wait.name, wait.stack, sender))
        lane.released = max(lane.released, time)
        lane.free = max(lane.free, time, issued)
        if wait.resumed:
            self._reach(wait.resumed, lane.free - lane.origin - wait.program_order * self.model.scalar)
        return True

    def _scalar_until(self, lane: Lane, time: float) -> None:
        if time > lane.free:
            self._occupy(lane, None, lane.free, time, time)

    def _occupy(self, lane: Lane, work: Work | None, start: float, free: float, done: float) -> None:
        """Copies overlap their latencies. A span shows only the time that its operation adds."""
        done = max(done, lane.done)
        lane.spans.append(Span(max(start, lane.done), done, work))
        lane.transferring += free - start
        lane.started, lane.free, lane.done = start, free, done

    def _head_start(self, lane: Lane, work: Work, issued: float) -> int:
        """A call that is next in line on pipe V begins to start while the one before is ending."""
        waited = lane.done - max(issued, lane.released)
        return min(int(waited), self.model.call_overlap) if work.estimate and waited > 0 else 0

    def _duration(self, work: Work, track: Track) -> float:
        model = self.model
        if track.pipe == "V":
            return work.estimate.total.cycles if work.estimate else 0
        if track.pipe == "M":
            return model.start + work.fractals
        if work.target in ("BIAS", "FIXBUF"):
            return model.start + work.written / model.table_bandwidth
        bandwidth = model.load_bandwidth if track.kind == "cube" else model.copy_bandwidth
        return model.start + max(work.read, work.written) / bandwidth

    def _copy(self, lane: Lane, start: float) -> None:
        model, work = self.model, lane.track.steps[lane.position]
        assert isinstance(work, Work)
        reads = work.source == "GM"
        is_cached = reads and self._filled - self._cached.get(work.key, -model.l2_bytes) < model.l2_bytes
        self._filled += 0 if is_cached else work.bursts
        self._cached[work.key] = self._filled
        shared = work.bursts / (model.l2_bandwidth if is_cached else model.gm_bandwidth)
        self._gm_free = max(self._gm_free, start) + shared
        self.gm_busy += shared
        if wasted := work.bursts - (work.read if reads else work.written):
            self.short_rows[work.stack] += wasted
        own = max(work.bursts, work.read) / (model.copy_bandwidth * (2 if lane.track.kind == "cube" else 1))
        free = max(start + own, start + model.copy_interval, self._gm_free)
        # Time in the queue for GM hides the latency.
        latency = model.read_latency if reads else model.write_latency
        self._occupy(lane, work, start, free, max(free, start + own + latency))
        lane.position += 1
        self._runnable.append(lane)
