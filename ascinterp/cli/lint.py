"""`ascinterp lint`: check files and directories without running anything."""

from collections.abc import Iterator
from pathlib import Path

import click

from ascinterp.cli.options import CommonOptions, common_options, emit
from ascinterp.errors import UsageError
from ascinterp.findings.text import plural, printable, short_path, tally
from ascinterp.lint_rules import Report, lint_paths
from ascinterp.lint_rules.config import load_config
from ascinterp.lint_rules.coverage import CHECKED, NOT_SAMPLED, REASONS, TEMPLATE, TOO_COMPLEX
from ascinterp.verdicts import UNDECIDED, VERDICTS

MOST_NAMED = 5
SHORTFALLS = {
    NOT_SAMPLED: "the splitm rules could not follow it",
    TOO_COMPLEX: "it has too many paths",
    "unsupported": "it needs something that is missing or not modelled",
    "compile-error": "it does not compile",
    TEMPLATE: "nothing instantiates it",
}
PASSED_OVER = {
    "excluded": "by `exclude`",
    "operator-tests": "as an operator's own unit tests",
    "no-device-code": "with no device code",
    "no-source": "as cases whose source is missing",
}


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--baseline", metavar="FILE", type=Path, help="Report only the findings that FILE does not list.")
@click.option("--update-baseline", is_flag=True, help="Write the present findings to the baseline file.")
@click.option("--force-exclude", is_flag=True, help="Apply `exclude` to the paths that are named, too.")
@click.option("-j", "--jobs", metavar="N", type=click.IntRange(1), help="Processes to use.  [default: one per CPU]")
@common_options
def command(
    paths: tuple[str, ...],
    baseline: Path | None,
    update_baseline: bool,
    force_exclude: bool,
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
    )
    counts = report.functions
    unchecked = {reason: counts[reason] for reason in REASONS if reason != CHECKED and counts[reason]}
    coverage = {"files": len(report.files), "functions": counts.total(), "checked": counts[CHECKED]}
    coverage |= {"baselined": report.baselined}
    coverage |= {"kernels": len(report.kernels), "checked_kernels": len(report.kernels) - len(report.unchecked_kernels)}
    skipped: list[dict[str, object]] = [{"file": path, "reason": reason} for path, reason in report.skipped]
    for place, (name, reason) in report.unchecked_kernels.items():
        skipped.append({"file": short_path(place.file), "line": place.line, "kernel": name, "reason": reason})
    status = report.status(common.strict)
    verdict = f"{VERDICTS[status].styled()}: " if status == UNDECIDED else ""
    emit(
        report.findings,
        common.format,
        "\n".join([*map(str, report.operators), *map(printable, _skipped(report)), verdict + summary(report)]),
        coverage={**coverage, "unchecked": unchecked},
        operators=[choice._asdict() for choice in report.operators],
        skipped=skipped,
    )
    raise SystemExit(status)


def _skipped(report: Report) -> Iterator[str]:
    for reason, words in PASSED_OVER.items():
        paths = [each.path for each in report.skipped if each.reason == reason]
        if paths and (report.files or reason != "no-device-code"):  # or else the summary says just that
            more = f" and {len(paths) - MOST_NAMED:,} more" if len(paths) > MOST_NAMED else ""
            yield f"skipped {words}: {', '.join(paths[:MOST_NAMED])}{more}"
    for place, (name, reason) in report.unchecked_kernels.items():
        subject = f"the kernel `{name}` was" if name else "this file was"
        yield f"{short_path(place.file)}:{place.line}: {subject} not checked in full: {SHORTFALLS[reason]}"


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
    return f"{found}; {checked}" + (f" ({gaps})" if gaps else "")
