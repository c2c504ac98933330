"""`ascinterp run`."""

import shlex
from pathlib import Path
from typing import Any

import click

from ascinterp.cli import BAD_CALL
from ascinterp.cli.launch_options import RunFlags, make_job, run_options
from ascinterp.cli.options import Shared, emit, shared_options
from ascinterp.cli.session import Report, execute
from ascinterp.findings.text import printable, tally

VERDICTS = {0: ("ok", "green"), 1: ("FAILED", "red"), 3: ("no verdict", "yellow"), 130: ("no verdict", "yellow")}
MOST_LISTED = 40  # in a longer sweep, launches that pass are only counted
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
html_option = click.option(
    "--html", type=OUTPUT_FILE, metavar="OUT.html", help="Write a page with the findings, timeline, memory and source."
)


@click.command("run")
@run_options
@html_option
@shared_options
@click.pass_context
def command(ctx: click.Context, flags: RunFlags, shared: Shared, html: Path | None) -> None:
    """Run a kernel, check it, and compare its outputs with a golden.

    What is launched is the first of: what the flags or --case describe; the case file beside FILE; the file's own
    main(); a lone kernel without parameters. With none of these, a starter case file is printed.

    \b
    Exit status: 0 nothing wrong, 1 the kernel is at fault, 2 the call is at fault, 3 no verdict.
    """
    if html:
        from ascinterp.cli.profiling import profiled

        report = profiled(flags, shared, html)[0]
    else:
        report = execute(make_job(flags, shared), flags, shared)
    ctx.exit(show(report, flags, shared))


def show(report: Report, flags: RunFlags, shared: Shared, **extra: Any) -> int:
    """Print a report in the chosen format, and give the exit status. `extra` joins the JSON object."""
    if report.starter:
        if shared.format == "json":
            emit(report.findings, "json", starter=report.starter)
        else:
            click.echo(report.starter)
        case = shlex.quote(str(report.starter_file))
        advice = f"save the starter case as {case} and edit it, or pass --arg NAME=SPEC"
        click.echo(f"{click.style('error', fg='red', bold=True)}: nothing says how to launch: {advice}", err=True)
        return BAD_CALL
    launches = [launch.record for launch in report.launches]
    emit(report.findings, shared.format, summary(report), launches=launches, **report.extra, **extra)
    return report.status


def summary(report: Report) -> str:
    launches = report.launches
    listed = [launch for launch in launches if launch.status or len(launches) <= MOST_LISTED]
    width = max((len(launch.point.label) for launch in listed), default=0)
    verdict_width = max((len(VERDICTS[launch.status][0]) for launch in listed), default=0)
    parts = [report.stopped, tally(report.findings) or "no findings"]
    lines = []
    if len(launches) == 1:
        lines.append(launches[0].words)
    elif launches:
        for launch in listed:
            lines.append(f"{_verdict(launch.status, verdict_width)}  {launch.point.label:{width}}  {launch.words}")
        passed = sum(not launch.status for launch in launches)
        parts.insert(0, f"{passed:,} of {len(launches):,} launches passed")
        if not any(output["compared"] for launch in launches for output in launch.record["outputs"]):
            parts.append("nothing was compared")
    lines += map(printable, report.remarks)
    return "\n".join([*lines, f"{_verdict(report.status)}: {'; '.join(filter(None, parts))}"])


def _verdict(status: int, width: int = 0) -> str:
    word, colour = VERDICTS[status]
    return click.style(word.ljust(width), fg=colour, bold=True)
