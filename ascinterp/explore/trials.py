"""Makes one launch, through the same path as `run`."""

import os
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
    unmet: list[Finding]  # lint's errors on lines that it did not reach, and that no tiling may lead to

    @property
    def faults(self) -> list[Finding]:
        failing = (each for each in self.report.findings if exit_status([each], self.report.strict) == FAILED)
        return [each for each in failing if each not in self.unmet]

    @property
    def gaps(self) -> list[Finding]:
        """The warnings of outputs that were not filled."""
        return [each for each in self.report.findings if each.exemption == "partly-written-output"]


class TrialRunner(Observer):
    def __init__(self, request: Request, hooks: Hooks, sources: SourceCache) -> None:
        self._request, self._sources = request, sources
        self._hooks = replace(hooks, observers=lambda: [self, *hooks.observers()], on_point=Hooks.on_point)
        self._machine: Machine | None = None
        self.refusal = ""  # the latest

    def on_finish(self, machine: Machine) -> None:
        self._machine = machine

    def job(self, candidate: Candidate) -> Job:
        return candidate.space.job(candidate.lengths, self._hooks, self._sources)

    def launch(self, candidate: Candidate) -> Trial | None:
        """None if the golden or the case refuses it."""
        self._sources = SourceCache() if self._sources.is_full else self._sources
        self._machine = None
        try:
            report = run_job(self._request, lambda: self.job(candidate), self._hooks, self._sources)
        except UsageError as error:
            self.refusal = candidate.space.refusal = str(error)
            return None
        if report.interrupted:
            raise KeyboardInterrupt
        return self._trial(candidate, report)

    def _trial(self, candidate: Candidate, report: RunReport) -> Trial:
        if not (machine := self._machine):
            return Trial(candidate, report, 0, [])
        met = set(map(fault_of, machine.findings))
        missed = report.coverage.unreached() if report.coverage else {}
        unmet = [
            each
            for each in report.findings
            if each.severity == "error" and fault_of(each) not in met
            if each.line in missed.get(os.path.realpath(each.file), ())
        ]
        return Trial(candidate, report, sum(core.steps + SLICE - core.fuel for core in machine.cores), unmet)

    def reproduces(self, case: Case, source: Path, fault: FaultPlace) -> bool:
        request = replace(self._request, sizes={})
        try:
            job = job_for(request, source, case, self._hooks, self._sources)
            report = run_job(request, lambda: job, self._hooks, self._sources)
        except (UsageError, KernelError):
            return False
        return fault in (fault_of(each) for each in report.findings if exit_status([each], request.strict) == FAILED)
