"""Walks back from one read to the inputs, the latest steps first, and keeps the answer short.

A line is shown only a few times. Further turns of a loop are passed through unseen, to the lines that started it.
"""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, groupby

import numpy as np

from ascinterp import ir
from ascinterp.cases.files import Data
from ascinterp.machine.dtypes import DTYPES
from ascinterp.machine.events import HostWrite
from ascinterp.machine.stack import users_call
from ascinterp.why.follower import Follower
from ascinterp.why.journal import KeptOperation, KeptWrite, VfStore, covers, positions
from ascinterp.why.lanes import LaneSources
from ascinterp.why.naming import data_of, named
from ascinterp.why.operations import OperationSources
from ascinterp.why.reads import (
    Execution,
    FanIn,
    LaneRead,
    MemoryKey,
    MemoryRead,
    Read,
    VariableRead,
    line_of,
    operand_for,
)
from ascinterp.why.story import Citation, NamedValue, Placing, WhyStep
from ascinterp.why.warps import warp_sources

MOST_STEPS = 200
MOST_TIMES = 4  # that one line is shown
MOST_TURNS = 2  # of those, in a chain through itself
MOST_EFFORT = 30_000  # in small operations that are run again; past it, no step is passed through unseen
EFFORT_OF_A_STEP = 5
MOST_STEPS_TO_AN_INDEX = 3
MOST_REPLAYS = 6
NOT_FOLLOWED = "not followed further"


@dataclass(eq=False)
class _Lead:
    """A read whose maker is yet to be found."""

    read: Read
    citation: Citation
    path: frozenset[Hashable]  # the lines that lead to it
    siblings: list[_Lead] | None = None  # if it comes from an unseen step, until one of them has gone on
    limit: int = -1  # nothing wrote its bytes from this time until the read


class BackwardSearch:
    def __init__(
        self,
        first: Follower,
        arrays: Mapping[MemoryKey, Data],
        replay: Callable[[int, Sequence[MemoryRead]], Follower],
    ) -> None:
        """`replay` runs again up to a time, and watches some reads."""
        self._first, self._journal, self._arrays, self._replay = first, first.journal, arrays, replay
        self._queue: list[tuple[int, int, _Lead]] = []
        self._order = count()
        self._waiting: list[_Lead] = []  # for another window
        self._steps: dict[Hashable, WhyStep] = {}
        self._shown: Counter[Hashable] = Counter()
        self._effort = 0

    def explain(self, read: Read, last_write: int | None = None) -> Citation:
        """`last_write` is the time of that, if the first run has watched for it."""
        subject = Citation(self._named(read))
        lead = _Lead(read, subject, frozenset())
        lead.limit = -1 if last_write is None or self._journal.window else last_write + 1
        self._push(lead)
        for replays in count():
            while self._queue:
                self._follow(heapq.heappop(self._queue)[2])
            if not self._waiting or replays == MOST_REPLAYS:
                break
            self._move_window()
        for lead in self._waiting:
            lead.citation.origin = NOT_FOLLOWED
        if not subject.value.text and subject.steps:
            subject.value = subject.value._replace(
                number=subject.steps[0].result.number, text=subject.steps[0].result.text
            )
        return subject

    def _named(self, read: Read) -> NamedValue:
        return named(read, self._arrays)

    def _push(self, lead: _Lead, time: int = 0) -> None:
        heapq.heappush(self._queue, (-time, next(self._order), lead))

    def _move_window(self) -> None:
        leads, self._waiting = self._waiting, []
        reads = [lead.read for lead in leads if isinstance(lead.read, MemoryRead)]
        follower = self._replay(max(lead.limit for lead in leads), reads)
        self._journal = follower.journal
        for lead, read in zip(leads, reads, strict=True):
            lead.limit = min(follower.writes.before.get(read, -1) + 1, lead.limit)
            self._push(lead)

    # Who made a value.

    def _follow(self, lead: _Lead) -> None:
        read = lead.read
        if isinstance(read, MemoryRead):
            self._follow_memory(lead, read)
        elif isinstance(read, LaneRead) and (maker := read.register.maker):
            register = read.register._replace(name=maker.results.get(read.register.node, read.register.name))
            self._visit(lead, maker, read._replace(register=register), None)
        elif isinstance(read, LaneRead):
            self._end(lead, NOT_FOLLOWED)
        elif isinstance(read, VariableRead) and read.maker and read.maker.statement:
            self._visit(lead, read.maker, read._replace(name=read.maker.name or read.name), None)
        elif read.maker:
            self._end(lead, "an argument")
        elif self._named(read).number is None:
            self._end(lead, "never set")

    def _end(self, lead: _Lead, origin: str) -> None:
        if lead.siblings is None:
            lead.citation.origin = origin

    def _follow_memory(self, lead: _Lead, read: MemoryRead) -> None:
        window, moment = self._journal.window, read.moment
        if moment < 0:
            self._end(lead, NOT_FOLLOWED)
            return
        limit = moment if lead.limit < 0 else lead.limit
        earliest = self._first.writes.first.get(read.key, moment)
        is_searchable = bool(window) and limit <= window.stop
        writers = self._writers(read if is_searchable else replace(read, key=()))
        for write, group in groupby(range(read.dtype.size), key=writers.__getitem__):
            part = _part(read, list(group))
            if write:
                self._follow_write(lead, part, write)
            elif earliest < (start := min(limit, window.start) if is_searchable else limit):
                self._waiting.append(replace(lead, read=part, limit=start))
            else:
                self._end(lead, self._origin(read))

    def _writers(self, read: MemoryRead) -> list[KeptWrite | None]:
        """Of each byte."""
        offsets = read.offset + np.arange(read.dtype.size)
        writers: list[KeptWrite | None] = [None] * read.dtype.size
        for write in self._journal.writes_before(read, read.offset, read.offset + read.dtype.size):
            for byte in np.flatnonzero(covers(write.region, offsets)):
                writers[byte] = writers[byte] or write
            if all(writers):
                break
        return writers

    def _origin(self, read: MemoryRead) -> str:
        memory = read.buffer.memory
        if memory.owner or not self._first.writes.was_given(read):
            return "never written"
        return "an input"

    def _follow_write(self, lead: _Lead, read: MemoryRead, write: KeptWrite) -> None:
        seen, written = data_of(read), write.bytes_at(read.offset, read.dtype.size)
        if None not in (seen, written) and seen != written:
            self._end(lead, f"not the last value stored there, on line {write.execution.stack[0].location.line}")
            return
        operand = operand_for(write.execution.operands, write.region, is_written=True)
        buffer = write.region.buffer if write.region.buffer.memory.owner else read.buffer
        own = replace(read, buffer=buffer, operand=operand, data=seen or written)
        self._visit(lead, write.execution, own, write)

    # Steps.

    def _visit(self, lead: _Lead, execution: Execution, read: Read, write: KeptWrite | None) -> None:
        citation, line, identity = lead.citation, line_of(execution), _identity(execution, read, write)
        is_new = not self._shown[line]
        if identity in self._steps:
            if lead.siblings is None:
                citation.steps.append(self._steps[identity])
        elif len(self._steps) >= MOST_STEPS:
            citation.origin = NOT_FOLLOWED
        elif is_new or lead.siblings is None and self._shown[line] < (MOST_TURNS if line in lead.path else MOST_TIMES):
            self._shown[line] += 1
            step = self._steps[identity] = self._step(execution, read, write, lead.path | {line})
            citation.steps.append(step)
        elif lead.siblings is None or (lead.siblings and line in lead.path):
            if lead.siblings:
                lead.siblings.clear()  # of a loop that feeds on several of its own results, one is enough
            self._pass_through(lead, execution, read, write, lead.path | {line})

    def _pass_through(
        self, lead: _Lead, execution: Execution, read: Read, write: KeptWrite | None, path: frozenset[Hashable]
    ) -> None:
        if self._effort > MOST_EFFORT or execution.is_cut:
            lead.citation.origin = NOT_FOLLOWED
            return
        lead.citation.skipped += 1
        siblings: list[_Lead] = []
        sources = self._sources(execution, read, write, lambda line: line in path or not self._shown[line])
        for source in _reads(sources):
            siblings.append(_Lead(source, lead.citation, path, siblings))
            self._push(siblings[-1], _time_of(source))

    def _step(self, execution: Execution, read: Read, write: KeptWrite | None, path: frozenset[Hashable]) -> WhyStep:
        step = WhyStep(users_call(execution.stack), execution.who, _operation(execution), self._named(read))
        if step.stack is not execution.stack:
            step.inside = execution.stack[0].location
        if isinstance(read, MemoryRead) and read.buffer.memory.owner:
            step.address = f"{read.buffer.memory.kind} {read.offset:#06x}"
        sources = self._sources(execution, read, write, None)
        for source in sources:
            among = self._among(source) if isinstance(source, FanIn) else ""
            if isinstance(source, FanIn) and not source.followed:
                step.sources.append(Citation(NamedValue(among, None, ""), origin="which of them is not known"))
            for each in _reads([source]):
                step.sources.append(Citation(self._named(each), among=among))
                self._push(_Lead(each, step.sources[-1], path), _time_of(each))
        for each in _reads(execution.placement):
            maker, citation = getattr(each, "maker", None), Citation(self._named(each))
            if _is_index(each):
                self._push(_Lead(each, citation, path), _time_of(each))
            elif citation.value.name.endswith("()") or step.inside and maker and maker.stack[0].is_in_library:
                continue
            step.placings.append(Placing(citation, maker.stack[0].location if maker and maker.statement else None))
        step.note = _note(execution, read, write, bool(sources))
        return step

    def _among(self, span: FanIn) -> str:
        ends = f"{self._named(span.first).name} to {self._named(span.last).name}"
        return f"some of {ends}" if span.size is None else f"{span.size:,} elements, {ends}"

    def _sources(
        self, execution: Execution, read: Read, write: KeptWrite | None, is_wanted: Callable[[Hashable], bool] | None
    ) -> list[Read | FanIn]:
        self._effort += EFFORT_OF_A_STEP
        if isinstance(read, LaneRead):
            lanes = LaneSources(read.call, execution, read.dtype or DTYPES[f"uint{8 * read.size}"], _lane_data(read))
            return lanes.of_register(read.register.node, read.live)
        if execution.warp:
            return warp_sources(execution.warp)
        if not isinstance(read, MemoryRead) or write is None or write.cause is None:
            return [*execution.sources]
        cause = write.cause
        if isinstance(cause, KeptOperation):
            operation = OperationSources(self._journal, write, read)
            found = operation.find(self._effort < MOST_EFFORT, is_wanted) if cause.reads else []
            self._effort += operation.probe.effort
            return [*found, *execution.sources]
        if isinstance(cause, VfStore):
            if cause.node in cause.call.trace.spoilers:
                return []
            lanes = LaneSources(cause.call, execution, read.dtype, read.data or b"")
            before = [replace(read, call=cause.call, node=cause.node)] * write.is_masked_off
            return [*lanes.of_store(cause.node, read.offset, write.is_masked_off), *before]
        return self._copied_by_host(cause, write.time, read)

    def _copied_by_host(self, copy: HostWrite, time: int, read: MemoryRead) -> list[Read | FanIn]:
        key = copy.source and (read.key[0], copy.source[0])
        if not copy.source or not key or key not in self._first.writes.allocations:
            return []
        offset = copy.source[1] + read.offset - copy.start
        return [replace(read, key=key, buffer=self._first.writes.allocations[key], offset=offset, time=time, call=None)]


def _part(read: MemoryRead, bytes_: list[int]) -> MemoryRead:
    """The bytes of an element that one line wrote."""
    if len(bytes_) == read.dtype.size:
        return read
    size = len(bytes_) if f"uint{8 * len(bytes_)}" in DTYPES else 1
    data = data_of(read)
    data = data and data[bytes_[0] :][:size]
    return replace(read, offset=read.offset + bytes_[0], dtype=DTYPES[f"uint{8 * size}"], data=data, bits=0)


def _reads(sources: Sequence[Read | FanIn]) -> Iterator[Read]:
    """Without a load that a statement names and never made, as after `&&`."""
    for source in sources:
        if isinstance(source, FanIn):
            yield from source.followed
        elif not isinstance(source, MemoryRead) or source.has_happened:
            yield source


def _time_of(read: Read) -> int:
    if isinstance(read, VariableRead):
        return 1 << 62  # it needs no journal
    return read.call.time if isinstance(read, LaneRead) else read.moment


def _identity(execution: Execution, read: Read, write: KeptWrite | None) -> Hashable:
    if isinstance(read, LaneRead):
        return execution, read.register.node, read.lane
    if isinstance(read, MemoryRead) and write:
        node = write.cause.node if isinstance(write.cause, VfStore) else 0
        return write.time, node, read.key, read.offset, read.dtype, read.bits
    return execution


def _lane_data(read: LaneRead) -> bytes:
    return (data_of(read) or b"") if read.dtype else b""


def _is_index(read: Read, depth: int = 0) -> bool:
    """Whether a number that places a step is itself data, as the index of a gather is."""
    if isinstance(read, MemoryRead):
        return read.may_be_index
    maker = read.maker if isinstance(read, VariableRead) and depth < MOST_STEPS_TO_AN_INDEX else None
    return maker is not None and any(_is_index(source, depth + 1) for source in maker.sources)


def _operation(execution: Execution) -> str:
    """Inside a function of our own headers, it is the user's call."""
    statement = execution.statement
    if callee := execution.stack[0].callee:
        return callee
    if isinstance(statement, ir.Intrinsic):
        family, _, name = statement.op.partition(".")
        return name if family == "tensor" else statement.name  # a tensor's methods go through private ones
    return "return" if isinstance(statement, ir.Return) else "="


def _note(execution: Execution, read: Read, write: KeptWrite | None, has_sources: bool) -> str:
    if write and write.is_masked_off:
        return "the mask turns this lane off, so nothing is stored"
    if execution.is_cut:
        return "some of its sources were not kept"
    if has_sources or not write or not isinstance(read, MemoryRead):
        return ""
    if write.undefined is not None and write.undefined.reshape(-1)[positions(write.region, read.offset, 1)].any():
        return "it leaves these bytes undefined"
    if isinstance(write.cause, KeptOperation) and write.cause.has_read:
        return "no element that it reads changes this one"
    if isinstance(write.cause, KeptOperation) and (write.cause.is_fed or write.cause.pipe.name == "FIX"):
        return "its sources were not found"
    return ""
