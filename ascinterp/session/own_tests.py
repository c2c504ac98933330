"""Carries out a request for an operator's own tests: the rows of its CSV files, and its kernel's unit tests."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ascinterp.errors import UsageError
from ascinterp.findings.ledger import Ledger
from ascinterp.findings.text import plural
from ascinterp.operator_tests.search import SUFFIXES, OwnTest, chosen, files_of, has_tests, tests_in
from ascinterp.session.jobs import has_case_beside
from ascinterp.session.report import RunReport
from ascinterp.session.request import Hooks, Request
from ascinterp.session.sources import SourceCache
from ascinterp.suggest import suggest


def run_own_tests(request: Request, hooks: Hooks, sources: SourceCache) -> RunReport | None:
    """None if the request is not for any."""
    tests = [request.own_test] if request.own_test else _asked_for(request)
    if not tests:
        return None
    from ascinterp.session.own_test import run_own_test  # a plain source comes this far, and has no need of it

    if len(tests) == 1:
        return run_own_test(request, tests[0], hooks, sources)
    if request.saves or request.html or request.trace or request.profile:
        raise UsageError(f"{request.file} has {len(tests):,} tests; choose one, as with --test {tests[0].name}")
    reports = []
    for done, test in enumerate(tests):
        hooks.on_point(test.name, done, len(tests))
        sources = SourceCache() if sources.is_full else sources
        reports.append(run_own_test(request, test, replace(hooks, on_point=Hooks.on_point), sources))
        if reports[-1].interrupted:
            break
    return _merged(request, tests, reports)


def _asked_for(request: Request) -> list[OwnTest]:
    path, is_choosing = request.file, bool(request.tests or request.smallest)
    if replace(request, saves=()).describes_launch or request.program_arguments:
        files = []
    elif path.is_dir():
        files = [file for file in files_of(path, SUFFIXES) if has_tests(file)] if _is_one_operator(path) else []
        files = files if files and (is_choosing or not has_case_beside(request)) else []
    else:
        files = [path] if has_tests(path) else []
    if is_choosing and not files:
        raise UsageError("--test and --smallest choose among an operator's own tests, and this call launches none")
    by_file = [tests_in(file) for file in files]
    names = [test.name for tests in by_file for test in tests]
    for pattern in request.tests:
        if not any(chosen(tests, [pattern], None) for tests in by_file):
            raise UsageError(f"--test: {path} has no test `{pattern}`{suggest(pattern, names)}")
    if files and not names:
        raise UsageError(f"{files[0]} has no rows")
    return [test for tests in by_file for test in chosen(tests, request.tests, request.smallest)]


def _is_one_operator(folder: Path) -> bool:
    return (folder / "op_kernel").is_dir() or (folder / "op_host").is_dir()


def _merged(request: Request, tests: Sequence[OwnTest], reports: Sequence[RunReport]) -> RunReport:
    """A fault is shown for the first test that has it."""
    merged, ledger = RunReport(request.strict), Ledger()
    is_budget_shown = False
    for test, report in zip(tests, reports, strict=False):
        if report.skipped:
            continue
        for finding in () if report.is_too_large and is_budget_shown else report.findings:
            ledger.add(replace(finding, context=", ".join(filter(None, (test.name, finding.context)))))
        is_budget_shown |= report.is_too_large
        merged.launches += report.launches
        merged.add_records(report)
        merged.faults += report.faults
    merged.findings = ledger.findings
    merged.completed = all(report.completed or report.skipped for report in reports)
    merged.interrupted = reports[-1].interrupted
    merged.stopped = "interrupted" * merged.interrupted
    for reason in dict.fromkeys(report.skipped for report in reports if report.skipped):
        count = sum(report.skipped == reason for report in reports)
        merged.remarks.append(f"skipped {plural(count, 'test')}: {reason}")
    merged.skipped = "" if merged.launches else "every test was skipped"
    return merged
