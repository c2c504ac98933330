"""`--why 'y[17]'`: finds the element among a run's launches, and tells its story."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ascinterp import session
from ascinterp.cases.files import Data
from ascinterp.cases.inputs import Inputs
from ascinterp.cases.job import LaunchResult
from ascinterp.errors import UsageError
from ascinterp.golden.syntax import quote
from ascinterp.inspection.replay import replaying, without_outputs
from ascinterp.machine.dtypes import DTYPES, DType
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine
from ascinterp.machine.memory import Buffer
from ascinterp.session import Hooks, Request, RunReport, SourceCache
from ascinterp.suggest import suggest
from ascinterp.why.follower import Follower
from ascinterp.why.reads import MemoryKey, MemoryRead
from ascinterp.why.search import BackwardSearch
from ascinterp.why.story import Story

_ELEMENT = re.compile(r"\s*([^\s\[\]]+)\s*((?:\[\s*\d{1,18}\s*(?:,\s*\d{1,18}\s*)*\]\s*)+)")
_LONGEST = 300  # characters
_NEVER = 1 << 62


def follower_hooks(follower: Follower, hooks: Hooks, later: Sequence[Observer] = ()) -> Hooks:
    """The observers of `hooks` see each event before the follower does."""

    def on_inputs(inputs: Inputs) -> None:
        follower.run += 1
        hooks.on_inputs(inputs)

    return replace(hooks, observers=lambda: [*hooks.observers(), follower, *later], on_inputs=on_inputs)


def replayer(
    request: Request, sources: SourceCache, first: Follower, hooks: Callable[[], Hooks] = Hooks
) -> Callable[[int, Sequence[MemoryRead]], Follower]:
    def replay(stop: int, watched: Sequence[MemoryRead]) -> Follower:
        follower = Follower(stop, first.ends)
        follower.writes.watch(watched)
        with replaying():
            session.run(without_outputs(request), follower_hooks(follower, hooks()), sources)
        return follower

    return replay


@dataclass
class _Candidate:
    """The array of that name in one launch."""

    key: MemoryKey
    buffer: Buffer
    array: Data | None  # None in a program, which says nothing of types and shapes
    label: str
    read: MemoryRead | None = None
    complaint: str = ""  # why it has no such element
    end: int = _NEVER
    rank: int = 0


class Question(Observer):
    def __init__(self, text: str) -> None:
        if len(text) > _LONGEST or not (match := _ELEMENT.fullmatch(text)):
            raise UsageError(f"--why takes an element, such as 'y[17]' or 'y[2, 5]', not {quote(text)}")
        self._name, self._indices = match[1], [int(index) for index in re.findall(r"\d+", match[2])]
        self._follower = Follower()
        self._inputs: Inputs | None = None
        self._arrays: dict[MemoryKey, Data] = {}
        self._names: dict[str, None] = {}
        self._label = ""
        self._current: _Candidate | None = None
        self._best: _Candidate | None = None

    def run(self, request: Request, hooks: Hooks) -> RunReport:
        def on_point(label: str, done: int, total: int) -> None:
            self._label = label
            hooks.on_point(label, done, total)

        self._request, self._sources = replace(request, is_stepped=True), SourceCache()
        ours = replace(hooks, on_point=on_point, on_inputs=self._on_inputs, on_outcome=self._on_outcome)
        return session.run(self._request, follower_hooks(self._follower, ours, [self]), self._sources)

    def answer_by_replay(self, request: Request) -> Story | None:
        """For a run that the user has already seen."""
        with replaying():
            self.run(without_outputs(request), Hooks())
        return self.answer()

    def _on_inputs(self, inputs: Inputs) -> None:
        self._inputs = inputs
        if self._name in inputs.lists and len(self._indices) > 1:
            self._name = f"{self._name}[{self._indices.pop(0)}]"

    def on_start(self, machine: Machine) -> None:
        follower, inputs, self._current = self._follower, self._inputs, None
        arrays = inputs.arrays if inputs else {}
        self._names |= dict.fromkeys(arrays or (memory.whole.name for memory in machine.allocations))
        for memory in machine.allocations:
            key, name = follower.key_of(memory), memory.whole.name
            if name in arrays:  # only their types and shapes are needed
                self._arrays[key] = arrays[name]._replace(raw=np.zeros(0, np.uint8))
            if name == (inputs.aliases.get(self._name, self._name) if inputs else self._name):
                label = self._label if inputs else f"after launch {follower.launch}" * (follower.launch > 1)
                self._current = candidate = _Candidate(key, memory.whole, arrays.get(self._name), label)
                if candidate.array:
                    self._locate(candidate, candidate.array.dtype, candidate.array.shape)
                    follower.writes.watch([candidate.read] if candidate.read else [])

    def _locate(self, candidate: _Candidate, dtype: DType, shape: tuple[int, ...]) -> None:
        """One index counts through all the axes."""
        indices = self._indices
        axes = shape if len(indices) > 1 else (math.prod(shape),)
        if len(indices) != len(axes) or any(index >= size for index, size in zip(indices, axes, strict=True)):
            candidate.complaint = f"`{self._name}` is {dtype}{list(shape)}, and has no element {indices}"
            return
        offset, bit = divmod(int(np.ravel_multi_index(indices, axes)) * dtype.bits, 8)
        bits = 0xF << bit if dtype.bits == 4 else 0
        candidate.read = MemoryRead(candidate.key, candidate.buffer, offset, dtype, candidate.end, bits=bits)

    def _locate_in_program(self, candidate: _Candidate, dtype: DType) -> None:
        self._locate(candidate, dtype, (candidate.buffer.size * 8 // dtype.bits,))

    def on_finish(self, machine: Machine) -> None:
        if not (candidate := self._current):
            return
        candidate.end = self._follower.time + 1
        if not candidate.array and (dtype := self._follower.writes.types.get(candidate.key)):
            self._locate_in_program(candidate, dtype)
        if read := candidate.read:
            read.time, read.data = candidate.end, read.buffer.memory.data[read.offset :][: read.dtype.size].tobytes()
        if not self._inputs:
            self._best = candidate

    def _on_outcome(self, outcome: LaunchResult) -> None:
        """Of a sweep, the first launch in which the element is wrong; or else that has a finding, or the element."""
        if not (candidate := self._current):
            return
        if read := candidate.read:
            index = (8 * read.offset + 4 * (read.bits == 0xF0)) // read.dtype.bits
            is_wrong = any(each.name == self._name and each.wrong.flat[index] for each in outcome.comparisons)
            candidate.rank = 3 if is_wrong else 2 if outcome.findings else 1
        if not self._best or candidate.rank > self._best.rank:
            self._best = candidate

    def answer(self) -> Story | None:
        """None if nothing was launched."""
        first, candidate = self._follower, self._best
        if not first.launch:
            return None
        if not candidate:
            raise UsageError(f"--why: the kernel has no array `{self._name}`{suggest(self._name, self._names)}")
        replay = replayer(self._request, self._sources, first)
        if not candidate.read and not candidate.complaint:  # its last write will tell its type
            last = first.writes.last.get(candidate.key)
            types = first.writes.types if last is None else replay(last + 1, []).writes.types
            self._locate_in_program(candidate, types.get(candidate.key, DTYPES["uint8"]))
        if not (read := candidate.read):
            raise UsageError(f"--why: {candidate.complaint}")
        last_write = first.writes.before.get(read, -1) if candidate.array else None
        return Story(BackwardSearch(first, self._arrays, replay).explain(read, last_write), candidate.label)
