"""Runs one of an operator's own tests. Its report has one launch, or says why the test was skipped."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ascinterp.cases.case import Case
from ascinterp.cases.hosted import NothingToLaunch
from ascinterp.cases.job import Job
from ascinterp.errors import KernelError, UsageError
from ascinterp.findings import Finding, exit_status
from ascinterp.findings.text import short_path
from ascinterp.host_code import host_code
from ascinterp.lint_rules.config import load_config
from ascinterp.operator_tests.chips import chips_of
from ascinterp.operator_tests.row_case import RowCase
from ascinterp.operator_tests.row_job import RowJob
from ascinterp.operator_tests.rows import element_count
from ascinterp.operator_tests.scripts import OperatorScripts
from ascinterp.operator_tests.search import OwnTest, UnitTest, operator_of
from ascinterp.operator_tests.sheets import SheetRow
from ascinterp.operators import OperatorSource, choose_entry
from ascinterp.operators.entry import KERNEL_FOLDER
from ascinterp.operators.socs import SOCS
from ascinterp.outputs import OverwriteError
from ascinterp.session.jobs import job_for, options_for
from ascinterp.session.launches import NO_GOLDEN
from ascinterp.session.records import RunRecords
from ascinterp.session.report import LaunchSummary, RunReport
from ascinterp.session.request import MOST_ELEMENTS_IN_A_ROW, Hooks, Request
from ascinterp.session.runner import run_job
from ascinterp.session.settings import settings_for
from ascinterp.session.sources import SourceCache


class _TestFault(Exception):
    """The other tests still run, which they do not after a bad call."""


@contextmanager
def _blaming_the_test() -> Iterator[None]:
    try:
        yield
    except (OverwriteError, NothingToLaunch):
        raise
    except UsageError as error:
        raise _TestFault(error) from None


def run_own_test(request: Request, test: OwnTest, hooks: Hooks, sources: SourceCache) -> RunReport:
    operator = operator_of(test.path)
    assert operator
    try:
        if not (operator / KERNEL_FOLDER).is_dir():
            message = f"{operator} has no {KERNEL_FOLDER}/, so there is no kernel to launch"
            raise KernelError([Finding("unsupported", "note", message, test.location._replace(line=1))])
        if isinstance(test, UnitTest):
            report = _run_unit_test(request, operator, test, hooks, sources)
        else:
            report = _run_row(request, operator, test, hooks, sources)
    except KernelError as error:
        report = RunReport(request.strict, error.findings, stopped="not run")
    except NothingToLaunch as nothing:
        report = RunReport(skipped=str(nothing))
    except _TestFault as error:
        report = RunReport(request.strict, faults=[str(error)], stopped="not run")
    except KeyboardInterrupt:
        report = RunReport(request.strict, interrupted=True, stopped="interrupted")
    if not report.skipped:
        report.launches = [_summary(test, report)]
    report.faults = [f"{short_path(str(test.path))}:{test.line}: `{test.name}`: {each}" for each in report.faults]
    return report


def _summary(test: OwnTest, report: RunReport) -> LaunchSummary:
    if report.launches:
        _, _, compared, words, record = report.launches[0]
    else:
        rules = dict.fromkeys(finding.rule for finding in report.findings if exit_status([finding], report.strict))
        compared, words = False, f"not run: {', '.join(rules) or 'the test is at fault'}"
        record = {"kernel": None, "sizes": {}, "blocks": None, "completed": False, "outputs": []}
    words = "not run: too large" if report.is_too_large else words
    about = {"test": test.name, "file": str(test.path), "line": test.line, "fault": "; ".join(report.faults) or None}
    return LaunchSummary(test.name, report.status, compared, words, {**record, **about, "status": report.status})


def _run_row(request: Request, operator: Path, row: SheetRow, hooks: Hooks, sources: SourceCache) -> RunReport:
    if not row.is_enabled:
        return RunReport(skipped="`is_enabled` is false")
    asked, chips = request.arch or load_config(operator / KERNEL_FOLDER).arch, chips_of(operator, row)
    if not chips or asked and asked not in chips:
        return RunReport(skipped=f"it is for {' or '.join(chips) or 'a chip that is not modelled'}")
    most = request.max_elements or MOST_ELEMENTS_IN_A_ROW
    if (count := element_count(row)) > most:
        message = f"this row's tensors have {count:,} elements, and a row may have {most:,}"
        finding = Finding("limit", "note", message, row.location, help="raise the limit with --max-elements")
        return RunReport(request.strict, [finding], stopped="not run", is_too_large=True)
    name = row.cells.get("op_name", os.path.basename(os.path.abspath(operator)))
    arch = asked or (chips[0] if len(chips) < len(SOCS) else None)
    file, base = sources.kept(choose_entry, operator, arch, name), Case(arch=arch)
    source = sources.open(str(file), options_for(request, base, load_config(file)))
    assert isinstance(source, OperatorSource)
    host_code(source)  # if there is no compiler, that is not the row's fault
    with _blaming_the_test():
        made = RowCase(row, source, sources.kept(OperatorScripts, operator, name), request.seed or 0)
    kernel = next((head.name for head in source.entry.text.kernels if head.name == name), None)

    def make_job() -> Job:
        case = made.case(replace(base, kernel=kernel))
        job = job_for(replace(request, rtol=None, atol=None), file, case, hooks, sources)
        stated = {key: value for key in ("rtol", "atol") if (value := getattr(request, key)) is not None}
        for output, tolerance in made.golden.tolerances.items():
            made.golden.tolerances[output] = tolerance._replace(**stated) if tolerance.rtol else tolerance
        return RowJob(job.source, job.case, job.settings, made.golden)

    with _blaming_the_test():
        report = run_job(request, make_job, hooks, sources, made.files_read)
    report.faults += filter(None, [made.golden.fault])
    if made.golden.fault or made.golden.gap:
        report.launches = [
            each._replace(words=each.words.replace(NO_GOLDEN, "the golden did not run")) for each in report.launches
        ]
    return report


def _run_unit_test(request: Request, operator: Path, test: UnitTest, hooks: Hooks, sources: SourceCache) -> RunReport:
    from ascinterp.operator_tests.unit_build import UnitBuild
    from ascinterp.operator_tests.unit_run import run_unit_test

    if any(part.startswith("DISABLED_") for part in test.name.split(".")):
        return RunReport(skipped="its name starts with DISABLED_")
    if request.saves or request.html or request.trace or request.profile:
        raise UsageError("a unit test has no arrays to save and no profile; choose a row, or write a case file")
    config = load_config(test.path)
    build = sources.kept(UnitBuild, operator, test.path, options_for(request, Case(), config))
    settings = settings_for(request, Case(), config, build.own, hooks)
    records = RunRecords(settings)
    result = run_unit_test(operator, test, build, settings, lambda: [records, *hooks.observers()])
    report = RunReport(request.strict, result.findings, completed=result.completed, skipped=result.skipped)
    report.faults += filter(None, [result.fault])
    records.fill(report, test.path)
    if result.launches and not result.skipped:
        words = "the test is at fault" if result.fault else "the test passed, and judges the values itself"
        rules = dict.fromkeys(finding.rule for finding in report.findings if exit_status([finding], report.strict))
        record: dict[str, object] = {
            "kernel": None,
            "sizes": {},
            "blocks": None,
            "completed": result.completed,
            "outputs": [],
            "launches": result.launches,
        }
        report.launches = [LaunchSummary(test.name, report.status, False, ", ".join(rules) or words, record)]
    return report
