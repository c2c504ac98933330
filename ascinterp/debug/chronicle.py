"""Where each core and thread is, and how far the run has come.

A moment is a statement, a finding or the end of a launch. Moments are counted, so that a replay can stop at any one.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from types import FrameType
from typing import TYPE_CHECKING

from greenlet import getcurrent, greenlet

from ascinterp import ir
from ascinterp.cases.files import Data
from ascinterp.cases.inputs import Inputs
from ascinterp.cases.job import LaunchResult
from ascinterp.findings import Finding, Location
from ascinterp.inspection.threads import PerThread
from ascinterp.interpreter.vf.recording import Recording
from ascinterp.machine.core import Core
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.stack import Stack
from ascinterp.machine.work import IssuedWork

if TYPE_CHECKING:
    from ascinterp.interpreter.simt.block import ThreadBlock


@dataclass(eq=False)
class CallFrame:
    frame: FrameType
    function: ir.Function
    caller: CallFrame | None
    recording: Recording | None  # of the vector function that it is in
    location: Location | None = None  # None in a function of our own headers
    arrived: int = 0  # the moment at which it came to its line
    arrived_before: int = 0  # and to the line before, or 0
    passed: set[ir.Stmt] = field(default_factory=set)  # since it arrived

    @property
    def is_scope(self) -> bool:
        """A __VEC_SCOPE__ runs as a call, but to the user it is a block."""
        return "vec_scope" in self.function.qualifiers


@dataclass(eq=False)
class Strand:
    """A core's scalar code, or one of its threads."""

    core: Core
    thread: str
    task: greenlet
    place: tuple[ThreadBlock, int] | None  # a thread's block, and its number there
    innermost: CallFrame | None = None

    def __str__(self) -> str:
        return ", ".join(filter(None, (str(self.core), self.thread)))

    def calls(self) -> list[CallFrame]:
        """Of the user's functions, the innermost first. A scope stands for the function that it is in."""
        found: list[CallFrame] = []
        call, is_covered = self.innermost, False
        while call:
            if call.location and not is_covered:
                found.append(call)
            is_covered = call.is_scope
            call = call.caller
        return found


@dataclass(slots=True)
class RunMoment:
    strand: Strand | None = None  # None once the launch is over
    is_new_line: bool = False
    findings: list[Finding] | None = None  # all so far, if the moment is not a statement


def _new_strand(core: Core) -> Strand:
    return Strand(core, core.thread, getcurrent(), (core.vf.block, core.vf.thread) if core.thread else None)


class Chronicle(Observer):
    def __init__(self, on_moment: Callable[[RunMoment], None]) -> None:
        self.count = 0
        self.machine: Machine | None = None
        self.arrays: dict[str, Data] = {}  # of the launch, if a case made it
        self.latest: Strand | None = None
        self._on_moment = on_moment
        self._strands = PerThread(_new_strand)

    def strands(self, core: Core) -> dict[str, Strand]:
        """Those that have started, by the thread's name."""
        return {name: strand for name, (_, strand) in self._strands.by_core.get(core, {}).items()}

    def close(self) -> None:
        """For a run that was abandoned. A suspended greenlet would otherwise keep all of it alive."""
        for threads in self._strands.by_core.values():
            for task, _ in reversed(threads.values()):
                if task and task is not getcurrent():
                    task.parent = getcurrent()
                    task.throw()

    def on_inputs(self, inputs: Inputs) -> None:
        self.arrays = inputs.arrays

    def on_start(self, machine: Machine) -> None:
        self.machine, self.latest, self._strands = machine, None, PerThread(_new_strand)

    def on_statement(self, core: Core, statement: ir.Stmt, stack: Stack, frame: FrameType) -> None:
        strand = self._strands.current(core)
        call = strand.innermost
        if call is None or call.frame is not frame:
            call = self._enter(strand, frame)
        self.count += 1
        if "library" in call.function.qualifiers:
            return
        location = statement.location
        is_new_line = call.location is None or location[:2] != call.location[:2] or statement in call.passed
        if is_new_line:
            call.location, call.arrived_before, call.arrived = location, call.arrived, self.count
            call.passed.clear()
        call.passed.add(statement)
        self.latest = strand
        self._on_moment(RunMoment(strand, is_new_line))

    def _enter(self, strand: Strand, frame: FrameType) -> CallFrame:
        call, core = strand.innermost, strand.core
        while call and call.frame is not frame:
            call = call.caller
        if call is None:
            caller, recording = strand.innermost, core.vf if isinstance(core.vf, Recording) else None
            if recording and not (caller and caller.recording):
                core.settle()  # registers are worked out from UB, so V must have done what came before
            call = CallFrame(frame, frame.f_globals["FUNCTION"], caller, recording)
        strand.innermost = call
        return call

    def on_statement_done(self, core: Core, statement: ir.Stmt, frame: FrameType) -> None:
        if isinstance(statement, ir.Call):
            self._enter(self._strands.current(core), frame)

    def on_issue(self, pipe: Pipe, work: IssuedWork) -> IssuedWork:
        """A vector function has returned by the time that V runs it, and finds its faults."""
        strand = self.latest
        if strand and strand.task is getcurrent() and not pipe.core.vf:
            while strand.innermost and strand.innermost.recording:
                strand.innermost = strand.innermost.caller
        return work

    def on_report(self, machine: Machine) -> None:
        self.count += 1
        self._on_moment(RunMoment(None if machine.completed else self.latest, findings=machine.findings))

    def on_core_end(self, core: Core) -> None:
        if self.latest and self.latest.core is not core:
            self._strands.by_core.pop(core, None)

    def on_finish(self, machine: Machine) -> None:
        self.count += 1
        self._on_moment(RunMoment(findings=machine.findings))

    def on_outcome(self, outcome: LaunchResult) -> None:
        self.count += 1
        self._on_moment(RunMoment(findings=outcome.findings))
