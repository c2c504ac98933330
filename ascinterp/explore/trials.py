"""Makes one launch, through the same path as `run`."""

from dataclasses import dataclass, replace
from pathlib import Path

from ascinterp.cases.case import Case
from ascinterp.cases.job import Job
from ascinterp.errors import KernelError, UsageError
from ascinterp.explore.space import Candidate
from ascinterp.findings import Finding, exit_status
from ascinterp.machine.core import SLICE
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine
from ascinterp.session import Hooks, Request, RunReport, SourceCache
from ascinterp.session.jobs import job_for
from ascinterp.session.runner import run_job
from ascinterp.verdicts import FAILED

FaultPlace = tuple[str, str, int]  # a rule, a file and a line


def fault_of(finding: Finding) -> FaultPlace:
    return finding.rule, finding.file, finding.line


@dataclass
class Trial:
    candidate: Candidate
    report: RunReport
    steps: int  # loop iterations, on all cores

    @property
    def faults(self) -> list[Finding]:
        return [each for each in self.report.findings if exit_status([each], self.report.strict) == FAILED]

    @property
    def gaps(self) -> list[Finding]:
        """The warnings of outputs that were not filled."""
        return [each for each in self.report.findings if each.exemption == "partly-written-output"]


class TrialRunner(Observer):
    def __init__(self, request: Request, hooks: Hooks, sources: SourceCache) -> None:
        self._request, self._sources = request, sources
        self._hooks = replace(hooks, observers=lambda: [self, *hooks.observers()], on_point=Hooks.on_point)
        self._steps = 0
        self.refusal = ""  # the latest

    def on_finish(self, machine: Machine) -> None:
        self._steps = sum(core.steps + SLICE - core.fuel for core in machine.cores)

    def job(self, candidate: Candidate) -> Job:
        return candidate.space.job(candidate.lengths, self._hooks, self._sources)

    def launch(self, candidate: Candidate) -> Trial | None:
        """None if the golden or the case refuses it."""
        self._sources = SourceCache() if self._sources.is_full else self._sources
        self._steps = 0
        try:
            report = run_job(self._request, lambda: self.job(candidate), self._hooks, self._sources)
        except UsageError as error:
            self.refusal = candidate.space.refusal = str(error)
            return None
        if report.interrupted:
            raise KeyboardInterrupt
        return Trial(candidate, report, self._steps)

    def reproduces(self, case: Case, source: Path, fault: FaultPlace) -> bool:
        request = replace(self._request, sizes={})
        try:
            job = job_for(request, source, case, self._hooks, self._sources)
            report = run_job(request, lambda: job, self._hooks, self._sources)
        except (UsageError, KernelError):
            return False
        return fault in (fault_of(each) for each in report.findings if exit_status([each], request.strict) == FAILED)
