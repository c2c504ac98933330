"""Collects tests: each launch of a case file, and each of an operator's own CSV rows and unit tests.

pytest loads this in every project that has ascinterp installed, so the rest is imported only when a case is found.
"""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from ascinterp.colours import unstyle
from ascinterp.pytest_totals import (
    BASELINED,
    COMPARED,
    COMPLETED,
    PASSED_OVER,
    REFUSAL,
    SHARE,
    SKIPPED,
    STATUS,
    TOO_LARGE,
    WARNING,
    Totals,
)
from ascinterp.verdicts import BAD_CALL, UNDECIDED

if TYPE_CHECKING:
    from ascinterp.cases.case import SweepPoint
    from ascinterp.operator_tests.search import OwnTest
    from ascinterp.session import Request, RunReport, SourceCache

TOTALS = pytest.StashKey[Totals]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ascinterp")
    group.addoption(
        "--ascinterp-flags", default="", metavar="FLAGS", help="more flags of `ascinterp run` for each case"
    )
    group.addoption("--ascinterp-coverage", type=Path, metavar="OUT.info", help="write the lines reached, as LCOV")
    group.addoption("--ascinterp-only", action="store_true", help="collect case files and operators' own tests only")


def pytest_configure(config: pytest.Config) -> None:
    config.stash[TOTALS] = Totals()
    config.pluginmanager.register(config.stash[TOTALS])
    if _has_shared_outputs(config):
        from ascinterp.pytest_outputs import SharedOutputs

        config.pluginmanager.register(SharedOutputs(config.stash[TOTALS], config.getoption("ascinterp_coverage")))
    if config.getoption("ascinterp_only") and hasattr(config, "workerinput"):
        from ascinterp.children import end_with_parent

        end_with_parent()


def _has_shared_outputs(config: pytest.Config) -> bool:
    return bool(config.getoption("ascinterp_coverage")) or "--update-baseline" in config.getoption("ascinterp_flags")


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Any:
    others = yield
    only = parent.config.getoption("ascinterp_only")
    if only:
        others = []
    if file_path.suffix == ".toml":
        from ascinterp.case_search import kind_of

        kind = kind_of(file_path)
        if kind == "case" or (only and parent.session.isinitpath(file_path)):
            return [*others, CaseFile.from_parent(_above_packages(parent), path=file_path)]
        if kind == "doubtful" and only:
            return [DoubtfulFile.from_parent(_above_packages(parent), path=file_path)]
    elif _has_own_tests(file_path):
        return [*others, OwnTestFile.from_parent(_above_packages(parent), path=file_path)]
    elif parent.session.isinitpath(file_path) and (only or file_path.suffix == ".asc"):
        return [*others, CaseFile.from_parent(_above_packages(parent), path=file_path)]
    return others


def _has_own_tests(path: Path) -> bool:
    """Only below an operator is it worth an import to find out."""
    parts = (folder / part for folder in path.parents for part in ("op_kernel", "op_host"))
    if path.suffix.lower() not in (".csv", ".cpp", ".cc") or not any(map(os.path.isdir, parts)):
        return False
    from ascinterp.operator_tests.search import has_tests

    return has_tests(path)


def _flags(config: pytest.Config) -> list[str]:
    return shlex.split(config.getoption("ascinterp_flags"))


def _above_packages(folder: pytest.Collector) -> Any:
    """pytest imports the `__init__.py` of every package above a test, and a case has no need of that."""
    packages = [node for node in folder.listchain() if isinstance(node, pytest.Package)]
    return packages[0].parent if packages else folder


class SharingFile(pytest.File):
    """Its tests share their parses and builds."""

    _sources: SourceCache | None = None

    def source_cache(self) -> SourceCache:
        from ascinterp.session import SourceCache

        if self._sources is None or self._sources.is_full:
            self._sources = SourceCache()
        return self._sources

    def teardown(self) -> None:
        self._sources = None


class OwnTestFile(SharingFile):
    """An operator's CSV file, or a source of its unit tests."""

    def collect(self) -> Iterator[pytest.Item]:
        from ascinterp.errors import UsageError
        from ascinterp.operator_tests.search import chosen, tests_in

        try:
            tests = chosen(tests_in(self.path), (), self._smallest())
        except UsageError:
            tests = []
        for test in tests:
            yield OwnTestItem.from_parent(self, name=test.name.replace("::", ":"), file=self.path, test=test)
        if not tests:  # its run says what is wrong, and the other files still run
            yield RunItem.from_parent(self, name=self.path.stem, file=self.path)

    def _smallest(self) -> int | None:
        if not any(flag.startswith("--smallest") for flag in _flags(self.config)):
            return None
        from ascinterp.cli.launch_options import parse_flags

        return parse_flags(self.path, _flags(self.config)).smallest


class CaseFile(SharingFile):
    """A case file, or a source that stands for all of its case files."""

    def collect(self) -> Iterator[pytest.Item]:
        from ascinterp.case_search import cases_of
        from ascinterp.cases.case import read_case
        from ascinterp.errors import UsageError

        cases = [self.path] if self.path.suffix == ".toml" else cases_of(self.path)
        for case in cases or [self.path.with_suffix(".toml")]:
            try:
                points: list[SweepPoint | None] = [*read_case(case).points()]
            except UsageError:
                points = [None]  # it fails when it is run, and the other cases still run
            for point in points:
                label = f"[{point.label.replace(', ', '-')}]" if point and point.label else ""
                yield CaseItem.from_parent(self, name=case.stem + label, file=case, point=point)


class DoubtfulFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield PassedOver.from_parent(self, name=self.path.stem)


class PassedOver(pytest.Item):
    def runtest(self) -> None:
        from ascinterp.findings.text import short_path

        file = short_path(str(self.path))
        reason = f"{file} was not run, since it may not be a case file; `ascinterp run {shlex.quote(file)}` says why"
        self.user_properties.append((PASSED_OVER, reason))
        pytest.skip(reason)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class RunItem(pytest.Item):
    """A test that is one call of `ascinterp run`."""

    parent: SharingFile

    def __init__(self, *, file: Path, choice: Sequence[str] = (), **node: Any) -> None:
        """`choice` is the flags that pick this launch among those of `file`."""
        super().__init__(**node)
        self.file, self.choice = file, choice
        self.flags = _flags(self.config)
        self._is_as_written = False  # no flag changes what the case launches
        self.extra_keyword_matches.add(self.name.replace("=", ":"))  # `-k` has no way to write "="

    def narrowed(self, request: Request) -> Request:
        return request

    def runtest(self) -> None:
        from ascinterp.errors import UsageError
        from ascinterp.findings.text import short_path
        from ascinterp.outputs import OverwriteError

        file = short_path(str(self.file))
        status: int | None = UNDECIDED  # if ascinterp itself fails
        try:
            report = self._run(Path(file))
            if report.skipped or report.is_too_large:
                status = None if report.skipped else UNDECIDED
                self.user_properties.append((SKIPPED if report.skipped else TOO_LARGE, True))
                pytest.skip(report.skipped or f"no verdict: {report.findings[0].message}; see --max-elements")
            status, text = self._judge(report)
        except UsageError as error:
            status, text = BAD_CALL, f"error: {error}"
            if isinstance(error, OverwriteError):
                self.user_properties.append((REFUSAL, str(error)))
        finally:
            if status is not None:
                self.user_properties.append((STATUS, status))
        if status:
            command = ["ascinterp", "run", file, *self.choice, *self.flags]
            pytest.fail(f"{unstyle(text)}\n\nto reproduce: {shlex.join(command)}", pytrace=False)

    def _run(self, file: Path) -> RunReport:
        from ascinterp import session
        from ascinterp.errors import UsageError

        report = session.run(self._request(file), sources=self.parent.source_cache())
        if report.interrupted:
            raise KeyboardInterrupt
        if report.starter:
            raise UsageError(f"{file} does not say how to launch: it needs `kernel` and [args]")
        return report

    def _request(self, file: Path) -> Request:
        from ascinterp.errors import UsageError
        from ascinterp.outputs import OutputFile
        from ascinterp.session import Request
        from ascinterp.session.baselines import runs_case_as_written

        request = Request(file=file)
        if self.flags:
            from ascinterp.cli.launch_options import parse_flags

            request = parse_flags(file, self.flags)
        if request.saves:
            raise UsageError("--save is for `ascinterp run`: here each test would replace the file of the last")
        if request.coverage:
            raise UsageError("--coverage would be replaced by each test; pass --ascinterp-coverage=OUT.info to pytest")
        outputs = []
        if coverage := self.config.getoption("ascinterp_coverage"):
            outputs.append(OutputFile("--coverage", coverage))
        junit = self.config.getoption("xmlpath", None)
        if junit and self.config.getoption("ascinterp_only") and (coverage or Path(junit).is_file()):
            outputs.append(OutputFile("--junitxml", Path(junit)))
        request = replace(request, callers_outputs=outputs, counts_lines=bool(coverage), caller_writes_baseline=True)
        self._is_as_written = runs_case_as_written(request)
        return self.narrowed(request)

    def _judge(self, report: RunReport) -> tuple[int, str]:
        from ascinterp.findings.text import render
        from ascinterp.session.expectations import status_as_test

        status = status_as_test(report)
        if _has_shared_outputs(self.config):
            from ascinterp.pytest_outputs import share_of

            self.stash[SHARE] = share_of(report, self._is_as_written)
        self.user_properties += [(BASELINED, f"{finding.rule} {finding.location}") for finding in report.baselined]
        self.user_properties.append((COMPLETED, report.completed))
        if not report.expect:
            self.user_properties.append((COMPARED, any(launch.compared for launch in report.launches)))
        for finding in () if status else report.findings:  # a failure prints them all
            if finding.severity == "warning" and finding.rule not in report.expect:
                self.user_properties.append(
                    (f"{WARNING} {finding.rule} {finding.location}", unstyle(render(finding, report.files)))
                )
        expected = [f"expected {', '.join(report.expect)} and no other error"] if report.expect else []
        findings = (render(finding, report.files) for finding in report.findings)
        return status, "\n\n".join([*expected, *findings, report.summary()])

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class CaseItem(RunItem):
    def __init__(self, *, point: SweepPoint | None, **node: Any) -> None:
        super().__init__(choice=point.flags if point else (), **node)
        self.point = point

    def narrowed(self, request: Request) -> Request:
        request = replace(request, smallest=None)
        return request.narrowed(self.point) if self.point else request


class OwnTestItem(RunItem):
    def __init__(self, *, test: OwnTest, **node: Any) -> None:
        super().__init__(choice=("--test", test.name), **node)
        self.test = test

    def narrowed(self, request: Request) -> Request:
        return replace(request, own_test=self.test._replace(path=request.file))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.test.line - 1, self.name
