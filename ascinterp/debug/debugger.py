"""One debugging session. The run is a greenlet, which an observer suspends wherever it is to stop."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from io import StringIO

from greenlet import getcurrent, greenlet

from ascinterp import session
from ascinterp.cases.job import Job
from ascinterp.debug.breakpoints import Breakpoint, Breakpoints
from ascinterp.debug.chronicle import CallFrame, Chronicle, RunMoment, Strand
from ascinterp.debug.evaluation import is_true
from ascinterp.debug.scope import NameScope, Previews
from ascinterp.errors import UsageError
from ascinterp.findings import Finding, exit_status
from ascinterp.inspection.replay import Abandoned
from ascinterp.inspection.variables import Unreadable
from ascinterp.machine.core import Core
from ascinterp.session import Hooks, Request, RunReport, SourceCache

Goal = Callable[[RunMoment], bool]


class BadLaunch(Exception):
    """The run itself refused the call. Unlike a wrong command, that ends the session."""


@dataclass
class Halt:
    """Why the run stands still."""

    reason: str  # "breakpoint", "step", "pause", "error" or "end"
    breakpoints: Sequence[Breakpoint] = ()
    findings: Sequence[Finding] = ()
    remark: str = ""


class _Outlet(StringIO):
    def __init__(self, write: Callable[[str], None]) -> None:
        super().__init__()
        self._write = write

    def write(self, text: str) -> int:
        self._write(text)
        return len(text)


class Debugger:
    def __init__(
        self,
        request: Request,
        output: Callable[[str, bool], None],
        poll: Callable[[], None] = lambda: None,
        breakpoints: Breakpoints | None = None,
    ) -> None:
        """`output` gets what the run prints, and whether that is to standard error. `poll` is called as it runs."""
        self.request, self.sources = replace(request, is_stepped=True), SourceCache()
        self.breakpoints = breakpoints or Breakpoints()
        self.breakpoints.source = str(request.file) if request.file.suffix != ".toml" else ""
        self.chronicle = Chronicle(self._on_moment)
        self.halt: Halt | None = None
        self.report: RunReport | None = None  # once the run is over
        self.errors: dict[tuple[str, str, int], Finding] = {}  # so far
        self.stops_at_errors = True
        self.is_pause_asked = False
        # What is being looked at:
        self.core: Core | None = None
        self.strand: Strand | None = None
        self.frame = 0
        self._output, self._poll = output, poll
        self._reworded: Callable[[Finding], Finding] = lambda finding: finding
        self._previews = Previews()
        self._controller = getcurrent()
        self._suspended: greenlet | None = None
        self._goal: Goal | None = None
        self._target = 0  # a replay passes over the moments before this
        self._last_hit: int | None = None  # of a breakpoint in a replay, if those are looked for

    # Going forwards.

    def start(self, stops_at_entry: bool = False) -> Halt:
        self._restart()
        return self._go((lambda moment: moment.is_new_line) if stops_at_entry else None)

    def proceed(self) -> Halt:
        return self._go(None) if self.halt else self.start()

    def step(self) -> Halt:
        """To the next line, in whatever it calls or starts."""
        core, strand = self.core, self.strand

        def is_ours(other: Strand) -> bool:
            return other is strand or (other.core is core and not (strand and strand.thread))

        return self._step(lambda moment, other: moment.is_new_line and is_ours(other))

    def step_over(self) -> Halt:
        if not self.strand:
            return self.step()
        outer = self._outer_calls(self.frame)

        def is_there(moment: RunMoment, other: Strand) -> bool:
            call = other.innermost
            return moment.is_new_line and call is not None and (call in outer or call.is_scope and call.caller in outer)

        return self._step(is_there)

    def step_out(self) -> Halt:
        calls = self.calls()
        if self.frame + 1 >= len(calls) and self.halt:
            return self._step(lambda moment, other: False)
        outer = self._outer_calls(self.frame + 1)
        return self._step(lambda moment, other: other.innermost in outer)

    def _outer_calls(self, frame: int) -> set[CallFrame]:
        """One of those in the backtrace, and all that it is inside."""
        found = set()
        for _, start in self.calls()[frame:]:
            call: CallFrame | None = start
            while call and call not in found:
                found.add(call)
                call = call.caller
        return found

    def _step(self, is_there: Callable[[RunMoment, Strand], bool]) -> Halt:
        """Past the end of a core, it stops wherever the run goes on."""
        if not self.halt:
            return self.start(stops_at_entry=True)
        core = self.core
        own = self.chronicle.strands(core).get("") if core else None
        thread = self.strand if self.strand and self.strand.thread else None

        def goal(moment: RunMoment) -> bool:
            assert moment.strand
            if core is None or core.returned and (not thread or thread.task.dead):
                return moment.is_new_line
            if thread and thread.task.dead and own is None:
                return moment.is_new_line
            return is_there(moment, moment.strand) or bool(thread and thread.task.dead and moment.strand is own)

        return self._go(goal)

    # Going backwards.

    def step_back(self) -> Halt:
        """To the line before in this function, or else to the line that called it."""
        self._need_start()
        now, strand = self.chronicle.count, self.strand or self.chronicle.latest
        calls = [call for _, call in self.calls(strand)[self.frame if self.strand else 0 :]]
        moments = (moment for call in calls for moment in _arrivals(call) if 0 < moment < now)
        target = next(moments, 0)
        return self._replay_to(target) if target else Halt("step", remark="there is no earlier line on this core")

    def reverse(self) -> Halt:
        """To the last breakpoint that was passed, or else to the start."""
        self._need_start()
        self._last_hit = 0
        self._replay_to(self.chronicle.count)
        target, self._last_hit = self._last_hit, None
        return replace(self._replay_to(target), reason="breakpoint") if target else self.start(stops_at_entry=True)

    def _replay_to(self, moment: int) -> Halt:
        self._restart()
        self._target = moment
        return self._go(None)

    def _need_start(self) -> None:
        if not self.halt:
            raise UsageError("the run has not started; try `run`")

    # The run.

    def forget_sources(self) -> None:
        """So that the next start sees what the user has edited. A replay must not."""
        self.sources = SourceCache()

    def close(self) -> None:
        if self._suspended:
            self._suspended.throw(Abandoned)
        self.chronicle.close()
        self._suspended = None

    def _restart(self) -> None:
        self.close()
        self.chronicle, self.report, self.errors = Chronicle(self._on_moment), None, {}
        self._target, self._suspended = 0, greenlet(self._run)

    def _run(self) -> Halt | None:
        chronicle = self.chronicle
        hooks = Hooks(
            observers=lambda: [chronicle],
            on_job=self._on_job,
            on_inputs=chronicle.on_inputs,
            on_outcome=chronicle.on_outcome,
        )
        try:
            self.report = session.run(self.request, hooks, self.sources)
        except UsageError as error:
            raise BadLaunch(error) from None
        except Abandoned:
            return None
        finally:
            self._suspended = None
        self.core = self.strand = None
        return Halt("end")

    def _on_job(self, job: Job) -> None:
        self.breakpoints.source, self.breakpoints.files = getattr(job, "header", job.source.path), job.source.files
        self._reworded = job.reworded

    def _go(self, goal: Goal | None) -> Halt:
        if self._suspended is None:
            raise UsageError("the run is over; try `run`, or `back`")
        self._goal, self.halt = goal, None
        out, err = _Outlet(lambda text: self._print(text, False)), _Outlet(lambda text: self._print(text, True))
        with redirect_stdout(out), redirect_stderr(err):
            halt: Halt = self._suspended.switch()
        self.halt, self.frame, self.is_pause_asked = halt, 0, False
        return halt

    def _print(self, text: str, is_error: bool) -> None:
        if text and self.chronicle.count >= self._target:
            self._output(text, is_error)

    def _on_moment(self, moment: RunMoment) -> None:
        errors = self._new_errors(moment.findings) if moment.findings else []
        count, strand = self.chronicle.count, moment.strand
        if count < self._target:
            if self._last_hit is not None and moment.is_new_line and self._at_breakpoint(moment):
                self._last_hit = count
            return
        if errors and self.stops_at_errors:
            halt: Halt | None = Halt("error", findings=errors)
            strand = strand and self._strand_at(errors[0], strand)
        elif count == self._target:
            halt = Halt("step")
        elif moment.findings is None:
            halt = self._halt_at_statement(moment)
        else:
            return
        if halt:
            for each in halt.breakpoints:
                each.hits += 1
            self.core, self.strand, self._suspended = strand.core if strand else None, strand, getcurrent()
            self._controller.switch(halt)

    def _halt_at_statement(self, moment: RunMoment) -> Halt | None:
        if moment.is_new_line:
            self._poll()
            if halt := self._at_breakpoint(moment):
                return halt
            if self.is_pause_asked:
                return Halt("pause")
        return Halt("step") if self._goal and self._goal(moment) else None

    def _at_breakpoint(self, moment: RunMoment) -> Halt | None:
        call = moment.strand and moment.strand.innermost
        assert call and call.location
        hit, remarks = [], []
        for each in self.breakpoints.at(call.function, call.location.line, is_entry=not call.arrived_before):
            try:
                if each.condition and not is_true(each.condition, self._scope_of(moment.strand, call)):
                    continue
            except Unreadable as error:
                if not _is_just_early(each, call):
                    remarks.append(f"its condition cannot be tested: {error}")
                else:
                    continue
            hit.append(each)
        return Halt("breakpoint", hit, remark="; ".join(remarks)) if hit else None

    def _new_errors(self, findings: Sequence[Finding]) -> list[Finding]:
        failing = (self._reworded(each) for each in findings if exit_status([each], self.request.strict))
        new = {key: each for each in failing if (key := _line_of(each)) not in self.errors}
        self.errors |= new
        return list(new.values())

    def _strand_at(self, finding: Finding, latest: Strand) -> Strand:
        """A hang, or the fault of a queued operation, need not be on the core that ran last."""
        if any(call.location and call.location[:2] == finding.location[:2] for call in latest.calls()[:1]):
            return latest
        for core in latest.core.machine.cores:
            waits = (pipe.pending[0].stack[0].location for pipe in core.pipes.values() if pipe.pending)
            if finding.location in waits:
                return self.chronicle.strands(core).get("", latest)
        return latest

    # Looking.

    def select(self, core: Core, thread: str | None = None) -> None:
        """Without a thread: the one that the core is at, if it is running any."""
        strands, latest = self.chronicle.strands(core), self.chronicle.latest
        is_latest = thread is None and latest is not None and latest.core is core
        strand = latest if is_latest else strands.get(thread or "")
        self.core, self.strand, self.frame = core, None if core.ended else strand, 0

    def calls(self, strand: Strand | None = None) -> list[tuple[Strand, CallFrame]]:
        """The backtrace. That of a thread goes on into the scalar code that started it."""
        strand = strand or self.strand
        own = self.chronicle.strands(strand.core).get("") if strand and strand.thread else None
        return [(each, call) for each in (strand, own) if each for call in each.calls()]

    def unseen_findings(self) -> list[Finding]:
        """Of the report, those at which the run did not stop."""
        findings = self.report.findings if self.report else []
        return [each for each in findings if not self.stops_at_errors or _line_of(each) not in self.errors]

    def scope(self) -> NameScope:
        self._need_start()
        calls = self.calls()
        return self._scope_of(*calls[self.frame]) if calls else self._scope_of(None, None)

    def _scope_of(self, strand: Strand | None, call: CallFrame | None) -> NameScope:
        if not self.chronicle.machine:
            raise UsageError("nothing was launched")
        return NameScope(self.chronicle.machine, self.chronicle.arrays, self._previews, strand, call)


def _line_of(finding: Finding) -> tuple[str, str, int]:
    return finding.rule, finding.file, finding.line


def _arrivals(call: CallFrame) -> list[int]:
    """The latest first."""
    around = _arrivals(call.caller) if call.is_scope and call.caller else []
    return [call.arrived, call.arrived_before, *around]


def _is_just_early(breakpoint: Breakpoint, call: CallFrame) -> bool:
    """As on the line of a `for`, before its variable exists."""
    declared = (each for each in call.frame.f_globals["VARIABLES"] if each.last_line and each.location)
    line = call.location.line if call.location else 0
    return any(each.location.line == line and each.name in breakpoint.condition for each in declared)
