"""What outlasts a run, however many sources and tests it had: the coverage, and what the baseline gains."""

from pathlib import Path

from ascinterp.files import Files
from ascinterp.findings import Location, run_baseline
from ascinterp.findings.baseline import Baseline
from ascinterp.findings.ledger import Ledger
from ascinterp.findings.run_baseline import KnownFaults
from ascinterp.findings.text import plural
from ascinterp.frontend import Source
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine, Settings
from ascinterp.session.baselines import runs_case_as_written
from ascinterp.session.report import BaselineUpdate, RunReport
from ascinterp.session.request import Request
from ascinterp.session.saving import is_kept, kept_words


class RunRecords(Observer):
    """Watches each launch of a run."""

    def __init__(self, settings: Settings) -> None:
        self.known = settings.is_known if isinstance(settings.is_known, KnownFaults) else None
        self._coverage = None
        if settings.counts_lines:
            from ascinterp.line_coverage import LineCoverage

            self._coverage = LineCoverage()
        self._baselined = Ledger()
        self._went_past: set[tuple[str, Location]] = set()

    def add_source(self, source: Source) -> None:
        """Its lines count even if nothing is launched."""
        if self._coverage:
            self._coverage.add_source(source)

    def on_finish(self, machine: Machine) -> None:
        if self._coverage:
            self._coverage.add_launch(machine)
        self._went_past |= machine.went_past
        for finding in machine.known_findings:
            self._baselined.add(finding)

    def accept_known(self, ledger: Ledger) -> None:
        """For findings that are no launch's: those of lint and of host code."""
        if self.known:
            ledger.silence("baseline", self.known)
            for finding, _ in ledger.silenced:
                self._baselined.add(finding)

    def fill(self, report: RunReport, case: Path) -> None:
        report.coverage, report.baselined = self._coverage, self._baselined.findings
        if self._went_past:
            faults = plural(len({(rule, place[:2]) for rule, place in self._went_past}), "fault")
            report.remarks.append(f"ran past {faults}; from there on, a chip need not give the same values")
        if self.known and self.known.is_updating:
            baseline = self.known.baseline
            name = baseline.name_of(case)
            report.baseline_update = BaselineUpdate(baseline.path, name, self.known.sightings(report.baselined, name))


def write_records(request: Request, report: RunReport) -> None:
    if report.starter:
        return
    if request.coverage and report.coverage:
        from ascinterp.line_coverage import lcov

        path = request.coverage
        report.remarks.append(kept_words(path) if is_kept(path, report) else lcov.write(report.coverage, path))
    if (update := report.baseline_update) and not (report.interrupted or request.caller_writes_baseline):
        whole = [update.case] if report.completed and runs_case_as_written(request) and not request.own_test else []
        baseline = Baseline.read(update.path, Files(), to_update=True)
        report.remarks.append(run_baseline.update(baseline, update.sightings, whole))
