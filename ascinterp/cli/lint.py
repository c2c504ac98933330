"""`ascinterp lint`: check files and directories without running anything."""

from pathlib import Path

import click

from ascinterp.cli.options import CommonOptions, common_options, emit
from ascinterp.errors import UsageError
from ascinterp.findings.text import plural, tally
from ascinterp.lint_rules import Report, lint_paths
from ascinterp.lint_rules.config import load_config
from ascinterp.lint_rules.coverage import CHECKED, REASONS


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--baseline", metavar="FILE", type=Path, help="Report only the findings that FILE does not list.")
@click.option("--update-baseline", is_flag=True, help="Write the present findings to the baseline file.")
@click.option("-j", "--jobs", metavar="N", type=click.IntRange(1), help="Processes to use.  [default: one per CPU]")
@common_options
def command(
    paths: tuple[str, ...], baseline: Path | None, update_baseline: bool, jobs: int | None, common: CommonOptions
) -> None:
    """Check files and directories without running anything.

    PATH is the current directory by default. Files with no device code are passed over.
    """
    paths = paths or (".",)
    if update_baseline and not (baseline or any(load_config(path).baseline for path in paths)):
        raise UsageError("--update-baseline needs --baseline FILE, or `baseline` in ascinterp.toml")
    report = lint_paths(
        paths,
        include_dirs=common.include_dirs,
        defines=common.defines,
        arch=common.arch,
        auto_sync=common.auto_sync,
        baseline=baseline,
        update_baseline=update_baseline,
        jobs=jobs,
    )
    counts = report.functions
    unchecked = {reason: counts[reason] for reason in REASONS if reason != CHECKED and counts[reason]}
    coverage = {"files": len(report.files), "functions": counts.total(), "checked": counts[CHECKED]}
    coverage |= {"baselined": report.baselined}
    text = "\n".join([*map(str, report.operators), summary(report)])
    operators = [choice._asdict() for choice in report.operators]
    emit(report.findings, common.format, text, coverage={**coverage, "unchecked": unchecked}, operators=operators)
    failing = ("error", "warning") if common.strict else ("error",)
    raise SystemExit(int(any(finding.severity in failing for finding in report.findings)))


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
