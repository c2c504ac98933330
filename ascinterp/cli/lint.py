"""`ascinterp lint`: check files and directories without running anything."""

from collections.abc import Iterator
from pathlib import Path

import click

from ascinterp.cli.options import CommonOptions, common_options, emit
from ascinterp.errors import UsageError
from ascinterp.findings import Location
from ascinterp.findings.text import plural, printable, short_path, tally
from ascinterp.lint_rules import Report, lint_paths
from ascinterp.lint_rules.config import load_config
from ascinterp.lint_rules.coverage import CAUSES, CHECKED, REASONS, KernelCoverage, Shortfall
from ascinterp.verdicts import UNDECIDED, VERDICTS

MOST_NAMED = 5
PASSED_OVER = {
    "excluded": "by `exclude`",
    "operator-tests": "as an operator's own unit tests",
    "not-built": "as copies outside op_kernel/, which no build takes",
    "kernel-in-header": "as sources whose kernels are all in headers (name one to have it checked)",
    "no-device-code": "with no device code",
    "no-source": "as cases whose source is missing",
}


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--baseline", metavar="FILE", type=Path, help="Report only the findings that FILE does not list.")
@click.option("--update-baseline", is_flag=True, help="Write the present findings to the baseline file.")
@click.option("--force-exclude", is_flag=True, help="Apply `exclude` to the paths that are named, too.")
@click.option("--no-cache", is_flag=True, help="Check every file afresh, and keep no results.")
@click.option("-j", "--jobs", metavar="N", type=click.IntRange(1), help="Processes to use.  [default: one per CPU]")
@common_options
def command(
    paths: tuple[str, ...],
    baseline: Path | None,
    update_baseline: bool,
    force_exclude: bool,
    no_cache: bool,
    jobs: int | None,
    common: CommonOptions,
) -> None:
    """Check files and directories without running anything.

    PATH is the current directory by default. Each source is checked as its case files launch it.
    """
    paths = paths or (".",)
    if update_baseline and not (baseline or any(load_config(path).baseline for path in paths)):
        raise UsageError("--update-baseline needs --baseline FILE, or `baseline` in ascinterp.toml")
    report = lint_paths(
        paths,
        include_dirs=common.include_dirs,
        sdk=common.sdk,
        defines=common.defines,
        arch=common.arch,
        auto_sync=common.auto_sync,
        baseline=baseline,
        update_baseline=update_baseline,
        jobs=jobs,
        force_exclude=force_exclude,
        uses_cache=not no_cache,
    )
    counts = report.functions
    unchecked = {reason: counts[reason] for reason in REASONS if reason != CHECKED and counts[reason]}
    coverage = {"files": len(report.files), "functions": counts.total(), "checked": counts[CHECKED]}
    coverage |= {"baselined": report.baselined}
    coverage |= {"kernels": len(report.kernels), "checked_kernels": len(report.kernels) - len(report.unchecked_kernels)}
    skipped: list[dict[str, object]] = [{"file": path, "reason": reason} for path, reason in report.skipped]
    skipped += [_kernel_record(place, kernel) for place, kernel in report.unchecked_kernels.items()]
    status = report.status(common.strict)
    verdict = f"{VERDICTS[status].styled()}: " if status == UNDECIDED else ""
    emit(
        report.findings,
        common.format,
        "\n".join([*map(str, report.operators), *map(printable, _skipped(report)), verdict + summary(report)]),
        coverage={**coverage, "unchecked": unchecked},
        operators=[choice._asdict() for choice in report.operators],
        skipped=skipped,
        unchecked_functions=[_function_record(place, each) for place, each in report.unchecked_functions.items()],
    )
    raise SystemExit(status)


def _function_record(place: Location, shortfall: Shortfall) -> dict[str, object]:
    function, reason, cause, at = shortfall
    record = {"file": short_path(place.file), "line": place.line, "function": function, "reason": reason}
    return record | {"cause": cause, "cause_file": short_path(at.file), "cause_line": at.line}


def _kernel_record(place: Location, kernel: KernelCoverage) -> dict[str, object]:
    return _function_record(place, _shortfall_of(place, kernel)) | {"kernel": kernel.name}


def _shortfall_of(place: Location, kernel: KernelCoverage) -> Shortfall:
    return kernel.shortfall or Shortfall(kernel.name, kernel.reason, CAUSES[kernel.reason], place)


def _skipped(report: Report) -> Iterator[str]:
    for reason, words in PASSED_OVER.items():
        paths = [each.path for each in report.skipped if each.reason == reason]
        if paths and (report.files or reason != "no-device-code"):  # or else the summary says just that
            yield f"skipped {words}: {_first_few(paths)}"
    told = set()
    for place, kernel in report.unchecked_kernels.items():
        function, _, cause, at = _shortfall_of(place, kernel)
        told.add((function, _where(at)))
        subject = f"the kernel `{kernel.name}` was" if kernel.name else "this file was"
        inside = "" if function.rpartition("::")[2] == kernel.name else f"in `{function}`, "
        where = "" if _where(at) == _where(place) else f" ({_where(at)})"
        yield f"{_where(place)}: {subject} not checked in full: {inside}{cause}{where}"
    by_cause: dict[str, list[str]] = {}
    for function, _, cause, at in report.unchecked_functions.values():
        if (function, _where(at)) not in told:
            by_cause.setdefault(cause, []).append(f"`{function}` ({_where(at)})")
    for cause, functions in by_cause.items():
        yield f"not checked in full, since {cause}: {_first_few(functions)}"


def _first_few(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def _where(place: Location) -> str:
    return f"{short_path(place.file)}:{place.line}"


def summary(report: Report) -> str:
    """Such as "1 error; checked 9 of 10 device functions in 2 files (1 with unsupported code)"."""
    counts = report.functions
    if not (counts or report.findings or report.baselined):
        return "no device code to check"
    found = tally(report.findings) or ("no new findings" if report.baselined else "no findings")
    if report.baselined:
        found += f" ({report.baselined:,} in the baseline)"
    share = "" if counts[CHECKED] == counts.total() else f"{counts[CHECKED]:,} of "
    checked = f"checked {share}{plural(counts.total(), 'device function')} in {plural(len(report.files), 'file')}"
    gaps = ", ".join(f"{counts[reason]:,} {text}" for reason, text in REASONS.items() if text and counts[reason])
    calls = 0 if counts[CHECKED] else len(report.checked_calls)
    around = f"; checked the {plural(calls, 'SDK call')} around that code" if calls else ""
    return f"{found}; {checked}" + (f" ({gaps})" if gaps else "") + around
