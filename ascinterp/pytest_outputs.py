"""Writes the coverage and the baseline of all tests at once. Each test's share reaches us in its report."""

from __future__ import annotations

from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from ascinterp.errors import UsageError
from ascinterp.files import Files
from ascinterp.findings import run_baseline
from ascinterp.findings.baseline import Baseline, KnownRunFinding
from ascinterp.line_coverage import LineCoverage, lcov
from ascinterp.outputs import OutputFile, check_outputs, holds_something_else
from ascinterp.pytest_totals import SHARE, Totals
from ascinterp.session import RunReport


def share_of(report: RunReport, is_whole: bool) -> dict[str, Any]:
    """As plain data. With `is_whole`, the launch ran as its case file describes it."""
    share: dict[str, Any] = {"coverage": report.coverage.as_record()} if report.coverage else {}
    if update := report.baseline_update:
        sightings = [(tuple(entry), line) for entry, line in update.sightings]
        share["baseline"] = (str(update.path.absolute()), update.case, is_whole and report.completed, sightings)
    return share


class SharedOutputs:
    def __init__(self, totals: Totals, coverage_path: Path | None) -> None:
        self._totals, self._coverage_path = totals, coverage_path
        self._coverage = LineCoverage()
        self._sightings: dict[str, set[run_baseline.Sighting]] = {}  # by baseline
        self._is_whole: dict[tuple[str, str], bool] = {}  # by baseline and case
        self._shares = 0  # the tests that got as far as a report
        self._remarks: list[str] = []

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Not among the test's properties, which the JUnit report would list."""
        report = yield
        if SHARE in item.stash:
            vars(report)["ascinterp_share"] = item.stash[SHARE]
            del item.stash[SHARE]
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        share = getattr(report, "ascinterp_share", None)
        if share is None:
            return
        self._shares += 1
        self._coverage.add_record(share.get("coverage", {}))
        if "baseline" in share:
            path, case, is_whole, sightings = share["baseline"]
            self._sightings.setdefault(path, set()).update((KnownRunFinding(*entry), line) for entry, line in sightings)
            self._is_whole[path, case] = self._is_whole.get((path, case), True) and is_whole

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        totals = self._totals
        broke_off = exitstatus not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) and not session.shouldstop
        if hasattr(session.config, "workerinput") or broke_off or totals.refusal or not totals.statuses:
            return
        option = session.config.option
        is_selective = (
            option.keyword or option.deselect or getattr(option, "lf", False) or "::" in str(session.config.args)
        )
        tests = session.testscollected - len(totals.passed_over)
        try:
            self._write_coverage(session.config, has_read_all=totals.completed == tests and not is_selective)
            self._write_baselines(has_run_all=self._shares == tests and not is_selective)
        except UsageError as error:
            totals.refusal = str(error)
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def _write_coverage(self, config: pytest.Config, has_read_all: bool) -> None:
        if not (path := self._coverage_path):
            return
        if not has_read_all and holds_something_else(path, lcov.STARTS):
            raise UsageError(f"--coverage: {path} is no tracefile, and may be an input of a case that did not run")
        check_outputs([OutputFile("--coverage", path)], [*self._sightings, *filter(None, [config.inipath])])
        self._remarks.append(lcov.write(self._coverage, path))

    def _write_baselines(self, has_run_all: bool) -> None:
        for path, sightings in self._sightings.items():
            cases = [case for (owner, case), is_whole in self._is_whole.items() if owner == path and is_whole]
            baseline = Baseline.read(Path(path), Files(), to_update=True)
            self._remarks.append(run_baseline.update(baseline, sightings, cases if has_run_all else ()))

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
        refusals = [] if config.getoption("ascinterp_only") else [self._totals.refusal]  # else the command prints it
        for line in filter(None, [*self._remarks, *refusals]):
            terminalreporter.line(line)
