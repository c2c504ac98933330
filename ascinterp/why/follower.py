"""Watches a run, and keeps one window of it in a journal.

Time counts statements, operations and the bytes that they move. So it is the same in each replay, and a window of it
bounds the memory that the journal takes.
"""

from collections import defaultdict
from collections.abc import Mapping
from types import FrameType

import numpy as np

from ascinterp import ir
from ascinterp.inspection.replay import Abandoned
from ascinterp.inspection.threads import PerThread, who
from ascinterp.inspection.variables import FrameVariables, Spot
from ascinterp.interpreter.pointers import encode
from ascinterp.interpreter.vf.program import VfPlan
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, Array
from ascinterp.machine.events import HostWrite
from ascinterp.machine.machine import Machine
from ascinterp.machine.memory import Memory
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.stack import RunSite, Stack
from ascinterp.machine.tags import has_tags
from ascinterp.machine.threads.stepping import JointResult, ThreadObserver
from ascinterp.machine.work import IssuedWork
from ascinterp.ops.reg.forms import RegAccess
from ascinterp.why.executions import TrackedCall, Tracker
from ascinterp.why.journal import Carriers, Journal, KeptOperation, KeptRead, KeptWrite
from ascinterp.why.reads import Execution, MemoryKey, MemoryRead, WarpShare, operand_for
from ascinterp.why.special import KeptRegisters
from ascinterp.why.vf_calls import VfCall, extents
from ascinterp.why.write_times import WriteTimes

WINDOW = 100_000  # ticks
BYTES_IN_A_TICK = 256


class Follower(ThreadObserver):
    def __init__(self, stop: int | None = None, ends: Mapping[tuple[int, str], int] = {}, tracks_all: bool = False):
        """A replay keeps the window before `stop`, and is then abandoned. `ends` is what the first run found.

        The first run keeps all of itself if that fits in a window, and else nothing.
        """
        self.time = 0
        self.journal = Journal(range(WINDOW) if stop is None else range(max(stop - WINDOW, 0), stop))
        self.writes = WriteTimes()
        self.ends: dict[tuple[int, str], int] = {}  # when each core of each launch last did anything
        self.launch = self.run = 0
        self._is_replay, self._known_ends, self._tracks_all = stop is not None, ends, tracks_all
        self._tracker = Tracker(self.key_of, WINDOW)
        self._calls: PerThread[list[TrackedCall]] = PerThread(lambda core: [])
        self._tracked: set[Core] = set()
        self._busy_at: dict[Core, int] = {}
        self._vf_calls: dict[Core, VfCall] = {}  # that scalar code is in
        self._latest: dict[Pipe, KeptOperation] = {}
        self._carriers: dict[int, Carriers] = defaultdict(Carriers)  # by block
        self._operation: KeptOperation | None = None  # that is running, if it is being kept
        self._started = -1  # when the operation that is running did
        self._unfilled: list[KeptWrite] = []  # announced, but not yet made

    def key_of(self, memory: Memory) -> MemoryKey:
        """GM lasts for a `run`: one launch of a case, or all those of a program."""
        return (self.launch, str(memory.owner), memory.kind) if memory.owner else (self.run, memory.base)

    def maker_of(self, variables: FrameVariables, spot: Spot) -> Execution | None:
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
            self._carriers.clear()
            if not self._tracks_all:
                self._tracked.clear()

    def on_start(self, machine: Machine) -> None:
        self.launch += 1
        for memory in machine.allocations:
            self.writes.add_allocation(self.key_of(memory), memory)
        window = self.journal.window
        if window or self._tracks_all:
            ends = self._known_ends
            cores = (core for core in machine.cores if ends.get((self.launch, str(core)), window.start) >= window.start)
            self._tracked = set(cores)

    def on_finish(self, machine: Machine) -> None:
        self.fill()
        self.ends.update(((self.launch, str(core)), time) for core, time in self._busy_at.items())
        self._busy_at, self._latest = {}, {}
        self._carriers.clear()

    def on_core_end(self, core: Core) -> None:
        self.fill()
        self._calls.by_core.pop(core, None)

    # Scalar code.

    def on_statement(self, core: Core, statement: ir.Stmt, stack: Stack, frame: FrameType) -> None:
        self._tick(core)
        if core in self._tracked and not self._is_long_past(statement):
            calls = self._calls.current(core)
            self._claim_nodes(core, calls)
            self._tracker.start(calls, core, statement, stack, frame)

    def on_statement_done(self, core: Core, statement: ir.Stmt, frame: FrameType) -> None:
        if core in self._tracked and not self._is_long_past(statement):
            calls = self._calls.current(core)
            self._claim_nodes(core, calls)
            execution = calls[-1].execution
            self._tracker.end(calls, core, statement, frame)
            if execution and execution.name and not execution.sources:
                self._note_register_read(core, execution, frame)
            if execution and execution.results and core in self._vf_calls:
                for node in execution.results:
                    self._vf_calls[core].makers.setdefault(node, execution)

    def _note_register_read(self, core: Core, execution: Execution, frame: FrameType) -> None:
        """A call of the vector unit that is given nothing, and gives scalar code a number, has it from a register."""
        call = execution.statement
        if not isinstance(call, ir.Intrinsic) or not call.op.startswith("vector.") or execution.operands:
            return
        place = call.result or call.arguments[call.outputs[0]]
        data = encode(place.type, FrameVariables(core, frame).value(place))[0]
        for register in core.state(KeptRegisters).holding(data):
            memory, dtype = register.memory, register.dtype
            execution.sources.append(MemoryRead(self.key_of(memory), memory.whole, 0, dtype, self.time + 1, data))

    def _is_long_past(self, statement: ir.Stmt) -> bool:
        """Registers do not outlive their vector function, so those of an early one are not worth the time."""
        is_early = self.time < self.journal.window.start - WINDOW
        return is_early and isinstance(statement, ir.Intrinsic) and statement.op.startswith("reg.")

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
            for read in reads:
                read.may_be_index = call.is_users
            execution.sources += reads
        return reads

    def _scalar_access(self, core: Core, region: Region, mode: str, polled: Array | None = None) -> None:
        memory = region.buffer.memory
        self.fill()
        self.time += 1
        if mode != "read":
            self.writes.add(self.key_of(memory), region, self.time)
        call = _running(self._calls.current(core)) if core in self._tracked else None
        if call is None or call.execution is None:
            return
        self._note_type(call.execution, region, mode)
        if mode != "write":
            self._note_load(call, region, memory.data[region.low : region.high] if polled is None else polled)
        if mode != "read":
            self._keep_write(region, call.stores.get(region.low, call.execution), None, self.time)

    def _note_load(self, call: TrackedCall, region: Region, data: Array | bytes) -> None:
        for read in self._loads(call, region):
            read.time, read.data = self.time, bytes(data)[read.offset - region.low :][: read.dtype.size]

    # Threads. They are scalar code, though they run inside an operation of pipe V.

    def _run_threads(self, pipe: Pipe, work: IssuedWork, arguments: list[Execution | None] | None) -> None:
        if arguments is not None:
            self._tracker.thread_arguments[pipe.core] = arguments
        work.run(pipe)
        self._tracker.thread_arguments.pop(pipe.core, None)

    def on_thread_access(self, core: Core, region: Region, mode: str) -> None:
        self._scalar_access(core, region, mode)

    def on_joint_call(self, core: Core, joint: JointResult) -> None:
        threads = self._calls.by_core.get(core, {}) if core in self._tracked else {}
        calls = [_running(threads[name][1]) if name in threads else None for name in joint.names]
        if joint.node.op.startswith("simt.Atomic"):
            self._note_atomics(joint, calls)
        elif joint.results and joint.rows[0] and not isinstance(joint.rows[0][0], tuple):
            executions = [call.execution if call else None for call in calls]
            for lane, execution in enumerate(executions):
                if execution:
                    execution.warp = WarpShare(joint, executions, lane)

    def _note_atomics(self, joint: JointResult, calls: list[TrackedCall | None]) -> None:
        """They have all been made, in the order of their threads. So each left what the next one found."""
        assert joint.node.result and joint.results
        type, latest = joint.node.result.type, dict[tuple[Memory, int], KeptWrite]()
        for call, ((view, offset), *_), old in zip(calls, joint.rows, joint.results, strict=True):
            region, found = Region(view.buffer, offset, type.size), encode(type, old)[0]
            self.time += 1
            self.writes.add(self.key_of(view.buffer.memory), region, self.time)
            if earlier := latest.pop((view.buffer.memory, offset), None):
                earlier.data = np.frombuffer(found, np.uint8)
            if call and call.execution:
                self._note_type(call.execution, region, "atomic")
                self._note_load(call, region, found)
                latest[view.buffer.memory, offset] = write = KeptWrite(region, call.execution, None, self.time)
                if self.time in self.journal.window:
                    self.journal.add(self.key_of(view.buffer.memory), write)
        self._unfilled += latest.values()

    # Pipes.

    def on_issue(self, pipe: Pipe, work: IssuedWork) -> IssuedWork:
        if pipe.index == 0:
            return work
        core = pipe.core
        call = _running(self._calls.current(core))
        execution = call and call.execution
        if core.machine.settings.threads or getattr(core.stack[0].statement, "threads", None):
            return IssuedWork(self._run_threads, (work, call and call.arguments))
        if core not in self._tracked or execution is None:
            execution = Execution(core.stack[0].statement, core.stack, who(core))
        if isinstance(plan := getattr(work.operation, "__self__", None), VfPlan):
            vf_call = self._vf_calls.pop(core, None) or VfCall(core, self.key_of(core.memory("UB")))
            return IssuedWork(self._run_vf, (work, plan, vf_call))
        return IssuedWork(self._run, (work, execution))

    def _run(self, pipe: Pipe, work: IssuedWork, execution: Execution) -> None:
        self._tick(pipe.core)
        started, operation, registers = self.time, self._latest.get(pipe), pipe.core.state(KeptRegisters)
        if started not in self.journal.window:
            operation = None
        elif operation is None or operation.execution is not execution:
            operation = self._latest[pipe] = KeptOperation(started, pipe, execution)
        is_vector = pipe.name == "V"
        if is_vector:
            registers.replaced()  # by scalar code, which has just made one
        if operation:
            operation.works.append(work)
            for register in registers.known.values() if is_vector else ():
                self._keep_read(operation, register.region, register.region.get(register.memory.data))
        self._perform(pipe, work, operation)
        for register in registers.replaced() if is_vector else ():
            self.writes.add(self.key_of(register.memory), register.region, started)
            if operation:
                self._keep_write(register.region, execution, operation, started)
        if operation:
            self._carriers[pipe.core.block].add(operation)
            operation.states = dict(pipe.core.states)
            operation.registers = list(registers.known.values()) if is_vector else []
        self.fill()

    def _keep_read(self, operation: KeptOperation, region: Region, data: Array) -> None:
        operation.reads.append(KeptRead(self.key_of(region.buffer.memory), region, data.copy(), operation))

    def _run_vf(self, pipe: Pipe, work: IssuedWork, plan: VfPlan, call: VfCall) -> None:
        self._tick(pipe.core)
        buffers, scalars, _ = work.arguments
        if self.time in self.journal.window:
            call.capture(self.time, plan.trace, buffers, scalars)
            if written := extents(plan.trace, buffers, only_writes=True):
                self.journal.add_call(call, min(written)[0], max(high for _, high in written))
        self._perform(pipe, work, None)
        self.time += sum(high - low for low, high in extents(plan.trace, buffers)) // BYTES_IN_A_TICK

    def _perform(self, pipe: Pipe, work: IssuedWork, operation: KeptOperation | None) -> None:
        self._operation, self._started = operation, self.time
        try:
            work.run(pipe)
            self.fill()
        finally:
            self._operation, self._started = None, -1

    def on_access(self, pipe: Pipe, region: Region, mode: str) -> None:
        if self._started < 0:
            if pipe.index == 0:  # and not all that some threads have touched
                is_only_a_look = mode == "atomic" and pipe.incoming is None
                self._scalar_access(pipe.core, region, "read" if is_only_a_look else mode, pipe.polled)
            return
        size = region.length * (region.starts().size if region.steps or not region.dense else 1)
        self.time += size // BYTES_IN_A_TICK
        memory, operation = region.buffer.memory, self._operation
        if mode != "read":
            self.writes.add(self.key_of(memory), region, self._started)
        if operation:
            operation.size += size
            operation.has_read |= mode == "read"
            operation.has_written |= mode != "read"
            self._note_type(operation.execution, region, mode)
            if mode != "write":
                self._keep_read(operation, region, region.get(memory.data) if pipe.polled is None else pipe.polled)
            if mode != "read":
                self._keep_write(region, operation.execution, operation, self._started)

    # Writes.

    def on_host_write(self, write: HostWrite) -> None:
        self.time += 1
        key = self.run, write.base
        buffer = (
            self.writes.allocations.get(key) or Memory("GM", np.zeros(0, np.uint8), "", write.base, False, None).whole
        )
        region = Region(buffer, write.start, write.end - write.start)
        if write.source or key in self.writes.first:  # until then, what the host has put there is an input
            self.writes.add(key, region, self.time)
            if self.time in self.journal.window:
                stack = RunSite(write.location, "", write.call), None
                self.journal.add(key, KeptWrite(region, Execution(None, stack, "host code"), write, self.time))

    def _note_type(self, execution: Execution, region: Region, mode: str) -> None:
        operand = operand_for(execution.operands, region, is_written=mode != "read")
        if operand and not region.buffer.memory.owner:
            self.writes.types.setdefault(self.key_of(region.buffer.memory), operand.dtype)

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


def _running(calls: list[TrackedCall]) -> TrackedCall | None:
    """The innermost that is in the middle of a statement."""
    return next((call for call in reversed(calls) if call.execution), None)
