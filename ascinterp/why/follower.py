"""Watches a run, and keeps one window of it in a journal.

Time counts statements, operations and the bytes that they move. So it is the same in each replay, and a window of it
bounds the memory that the journal takes.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from types import FrameType

import numpy as np

from ascinterp import ir
from ascinterp.inspection.replay import Abandoned
from ascinterp.inspection.threads import PerThread, who
from ascinterp.inspection.variables import Spot, Variables
from ascinterp.interpreter.vf.program import VfPlan
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.machine.events import HostWrite, Observer
from ascinterp.machine.machine import Machine
from ascinterp.machine.memory import Buffer, Memory
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.stack import RunSite, Stack
from ascinterp.machine.tags import has_tags
from ascinterp.machine.work import Work
from ascinterp.ops.reg.forms import RegAccess
from ascinterp.why.executions import TrackedCall, Tracker
from ascinterp.why.journal import Journal, KeptOperation, KeptRead, KeptWrite, covers
from ascinterp.why.reads import Execution, MemoryKey, MemoryRead, operand_for
from ascinterp.why.vf_calls import VfCall, extents

WINDOW = 100_000  # ticks
BYTES_IN_A_TICK = 256


class Follower(Observer):
    def __init__(self, stop: int | None = None, ends: Mapping[tuple[int, str], int] = {}, tracks_all: bool = False):
        """A replay keeps the window before `stop`, and is then abandoned. `ends` is what the first run found.

        The first run keeps all of itself if that fits in a window, and else nothing.
        """
        self.time = 0
        self.journal = Journal(range(WINDOW) if stop is None else range(max(stop - WINDOW, 0), stop))
        self.first_writes: dict[MemoryKey, int] = {}
        self.last_writes: dict[MemoryKey, int] = {}
        self.ends: dict[tuple[int, str], int] = {}  # when each core of each launch last did anything
        self.types: dict[MemoryKey, DType] = {}  # as which the kernel uses each GM allocation
        self.names: dict[MemoryKey, Buffer] = {}  # of the GM allocations, in their latest launch
        self.found: dict[MemoryRead, int] = {}  # of the watched reads, the time of the last write before each
        self.launch = self.run = 0
        self._is_replay, self._known_ends, self._tracks_all = stop is not None, ends, tracks_all
        self._watched: dict[MemoryKey, list[MemoryRead]] = defaultdict(list)
        self._unwritten: dict[MemoryKey, bool | Array] = {}  # all, none, or a bit for each byte
        self._tracker = Tracker(self.key_of, WINDOW)
        self._calls: PerThread[list[TrackedCall]] = PerThread(lambda core: [])
        self._tracked: set[Core] = set()
        self._busy_at: dict[Core, int] = {}
        self._vf_calls: dict[Core, VfCall] = {}  # that scalar code is in
        self._latest: dict[Pipe, KeptOperation] = {}
        self._operation: KeptOperation | None = None  # that is running, if it is being kept
        self._started = -1  # when the operation that is running did
        self._unfilled: list[KeptWrite] = []  # announced, but not yet made

    def key_of(self, memory: Memory) -> MemoryKey:
        """GM lasts for a `run`: one launch of a case, or all those of a program."""
        return (self.launch, str(memory.owner), memory.kind) if memory.owner else (self.run, memory.base)

    def watch(self, reads: Sequence[MemoryRead]) -> None:
        for read in reads:
            self._watched[read.key].append(read)

    def was_given(self, read: MemoryRead) -> bool:
        """Whether these bytes of GM held a value before any kernel wrote to them."""
        unwritten = self._unwritten.get(read.key, True)
        return not (
            unwritten if isinstance(unwritten, bool) else int(unwritten[read.offset // 8]) << read.offset % 8 & 0x80
        )

    def maker_of(self, variables: Variables, spot: Spot) -> Execution | None:
        calls = (call for _, each in self._calls.by_core[variables.core].values() for call in each)
        return next(call for call in calls if call.frame is variables.frame).makers.get(spot)

    def vf_call(self, core: Core) -> VfCall | None:
        return self._vf_calls.get(core)

    def _tick(self, core: Core) -> None:
        self.fill()
        self.time = self._busy_at[core] = self.time + 1
        window = self.journal.window
        if window and self.time >= window.stop:
            if self._is_replay:
                raise Abandoned
            self.journal = Journal(range(0))
            self._latest.clear()
            if not self._tracks_all:
                self._tracked.clear()

    def on_start(self, machine: Machine) -> None:
        self.launch += 1
        for memory in machine.allocations:
            key, tags = self.key_of(memory), memory.uninit_tags
            self.names[key] = memory.whole
            if key not in self.first_writes:
                self._unwritten[key] = False if tags is None else bool(tags.all()) or np.packbits(tags != 0)
        window = self.journal.window
        if window or self._tracks_all:
            ends = self._known_ends
            cores = (core for core in machine.cores if ends.get((self.launch, str(core)), window.start) >= window.start)
            self._tracked = set(cores)

    def on_finish(self, machine: Machine) -> None:
        self.fill()
        self.ends.update(((self.launch, str(core)), time) for core, time in self._busy_at.items())
        self._busy_at, self._latest = {}, {}

    def on_core_end(self, core: Core) -> None:
        self.fill()
        self._calls.by_core.pop(core, None)

    # Scalar code.

    def on_statement(self, core: Core, statement: ir.Stmt, stack: Stack, frame: FrameType) -> None:
        self._tick(core)
        if core in self._tracked:
            calls = self._calls.current(core)
            self._claim_nodes(core, calls)
            self._tracker.start(calls, core, statement, stack, frame)

    def on_statement_done(self, core: Core, statement: ir.Stmt, frame: FrameType) -> None:
        if core in self._tracked:
            calls = self._calls.current(core)
            self._claim_nodes(core, calls)
            execution = calls[-1].execution
            self._tracker.end(calls, core, statement, frame)
            if execution and execution.results and core in self._vf_calls:
                for node in execution.results:
                    self._vf_calls[core].makers.setdefault(node, execution)

    def _claim_nodes(self, core: Core, calls: list[TrackedCall]) -> None:
        """Inside a vector function, even scalar code's loads from UB are nodes of the trace."""
        if not core.vf or core.thread:
            return
        if core not in self._vf_calls:
            self._vf_calls[core] = VfCall(core, self.key_of(core.memory("UB")))
        call, nodes = calls[-1], core.vf.nodes
        execution = call.execution or Execution(None, core.stack, who(core))
        for node in self._vf_calls[core].claim(len(nodes), execution):
            form, _, _, number, offset = nodes[node]
            if isinstance(form, RegAccess) and form.is_scalar and not form.writes and call.execution:
                for read in self._loads(call, Region(list(core.vf.buffers)[number], offset, form.width)):
                    read.call, read.node = self._vf_calls[core], node

    def _loads(self, call: TrackedCall, region: Region) -> list[MemoryRead]:
        """The reads that a load of scalar code serves. One that the statement did not foresee is an SDK call's."""
        memory, execution = region.buffer.memory, call.execution
        inside = (
            read for read in call.loads if read.buffer.memory is memory and region.low <= read.offset < region.high
        )
        reads = [read for read in inside if not read.has_happened]
        if not reads and execution and isinstance(execution.statement, ir.Intrinsic):
            operand = operand_for(execution.operands, region, is_written=False)
            dtype = operand.dtype if operand and operand.dtype.size == region.length else DTYPES["uint8"]
            offsets = range(region.low, region.high, dtype.size)
            reads = [MemoryRead(self.key_of(memory), region.buffer, at, dtype, operand=operand) for at in offsets]
            execution.sources += reads
        return reads

    def _scalar_access(self, pipe: Pipe, region: Region, mode: str) -> None:
        memory, calls = region.buffer.memory, self._calls.current(pipe.core)
        call = next((call for call in reversed(calls) if call.execution), None)
        if call is None or call.execution is None:
            return
        self._note_type(call.execution, region, mode)
        if mode != "write":
            data = memory.data[region.low : region.high] if pipe.polled is None else pipe.polled.reshape(-1)
            for read in self._loads(call, region):
                read.time, read.data = self.time, data[read.offset - region.low :][: read.dtype.size].tobytes()
        if mode == "write" or pipe.incoming is not None:
            self._keep_write(region, call.stores.get(region.low, call.execution), None, self.time)

    # Pipes.

    def on_issue(self, pipe: Pipe, work: Work) -> Work:
        if pipe.index == 0:
            return work
        core, calls = pipe.core, self._calls.current(pipe.core)
        execution = next((call.execution for call in reversed(calls) if call.execution), None)
        if core not in self._tracked or execution is None:
            execution = Execution(core.stack[0].statement, core.stack, who(core))
        if isinstance(plan := getattr(work.operation, "__self__", None), VfPlan):
            call = self._vf_calls.pop(core, None) or VfCall(core, self.key_of(core.memory("UB")))
            return Work(self._run_vf, (work, plan, call))
        return Work(self._run, (work, execution))

    def _run(self, pipe: Pipe, work: Work, execution: Execution) -> None:
        self._tick(pipe.core)
        operation = self._latest.get(pipe)
        if self.time not in self.journal.window:
            operation = None
        elif operation is None or operation.execution is not execution:
            operation = self._latest[pipe] = KeptOperation(self.time, pipe, execution)
        if operation:
            operation.works.append(work)
        self._perform(pipe, work, operation)

    def _run_vf(self, pipe: Pipe, work: Work, plan: VfPlan, call: VfCall) -> None:
        self._tick(pipe.core)
        buffers, scalars, _ = work.arguments
        if self.time in self.journal.window:
            call.capture(self.time, plan.trace, buffers, scalars)
            if written := extents(plan.trace, buffers, only_writes=True):
                self.journal.add_call(call, min(written)[0], max(high for _, high in written))
        self._perform(pipe, work, None)
        self.time += sum(high - low for low, high in extents(plan.trace, buffers)) // BYTES_IN_A_TICK

    def _perform(self, pipe: Pipe, work: Work, operation: KeptOperation | None) -> None:
        self._operation, self._started = operation, self.time
        try:
            work.run(pipe)
            self.fill()
        finally:
            self._operation, self._started = None, -1

    def on_access(self, pipe: Pipe, region: Region, mode: str) -> None:
        if self._started < 0:
            self.fill()
            self.time += 1
            if mode != "read":
                self._note_write(self.key_of(region.buffer.memory), region, self.time)
            if pipe.core in self._tracked:
                self._scalar_access(pipe, region, mode)
            return
        size = region.length * (region.starts().size if region.steps or not region.dense else 1)
        self.time += size // BYTES_IN_A_TICK
        memory, operation = region.buffer.memory, self._operation
        if mode != "read":
            self._note_write(self.key_of(memory), region, self._started)
        if operation:
            operation.size += size
            self._note_type(operation.execution, region, mode)
            if mode != "write":
                data = region.get(memory.data) if pipe.polled is None else pipe.polled
                operation.reads.append(KeptRead(self.key_of(memory), region, data.copy()))
            if mode != "read":
                self._keep_write(region, operation.execution, operation, self._started)

    # Writes.

    def on_host_write(self, write: HostWrite) -> None:
        self.time += 1
        key = self.run, write.base
        buffer = self.names.get(key) or Memory("GM", np.zeros(0, np.uint8), "", write.base, False, None).whole
        region = Region(buffer, write.start, write.end - write.start)
        if write.source or key in self.first_writes:  # until then, what the host has put there is an input
            self._note_write(key, region, self.time)
            if self.time in self.journal.window:
                stack = RunSite(write.location, "", write.call), None
                self.journal.add(key, KeptWrite(region, Execution(None, stack, "host code"), write, self.time))

    def _note_write(self, key: MemoryKey, region: Region, time: int) -> None:
        self.first_writes.setdefault(key, time)
        self.last_writes[key] = time
        for read in self._watched.get(key, ()):
            is_near = time < read.moment and region.low < read.offset + read.dtype.size and read.offset < region.high
            if is_near and covers(region, read.offset + np.arange(read.dtype.size)).any():
                self.found[read] = time

    def _note_type(self, execution: Execution, region: Region, mode: str) -> None:
        operand = operand_for(execution.operands, region, is_written=mode != "read")
        if operand and not region.buffer.memory.owner:
            self.types.setdefault(self.key_of(region.buffer.memory), operand.dtype)

    def _keep_write(self, region: Region, execution: Execution, cause: KeptOperation | None, time: int) -> None:
        if time in self.journal.window:
            self._unfilled.append(KeptWrite(region, execution, cause, time))
            self.journal.add(self.key_of(region.buffer.memory), self._unfilled[-1])

    def fill(self) -> None:
        """A write is announced before it is made, so its bytes are fetched at the next event."""
        while self._unfilled:
            write = self._unfilled.pop()
            memory = write.region.buffer.memory
            write.data = write.region.get(memory.data).copy()
            if memory.uninit_tags is not None and has_tags(write.region):
                write.undefined = write.region.get(memory.uninit_tags).copy()
