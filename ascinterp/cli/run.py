"""`ascinterp run`."""

import shlex
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from ascinterp import session
from ascinterp.cli.launch_options import RunCommand, run_options
from ascinterp.cli.options import emit
from ascinterp.cli.progress import Progress
from ascinterp.session import Hooks, Request, RunReport
from ascinterp.verdicts import BAD_CALL, VERDICTS

OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
html_option = click.option(
    "--html", type=OUTPUT_FILE, metavar="OUT.html", help="Write a page with the findings, timeline, memory and source."
)
why_option = click.option("--why", metavar="ELEMENT", help="Follow an element, such as 'y[17]', back to the inputs.")


@click.command("run", cls=RunCommand)
@why_option
@html_option
@run_options
@click.pass_context
def command(ctx: click.Context, request: Request, format: str, why: str | None) -> None:
    """Run a kernel, check it, and compare its outputs with a golden.

    What is launched is the first of: what the flags or --case describe; the case file beside FILE; an operator's
    own tests; the file's own main(); a lone kernel without parameters. With none of these, a starter case file
    is printed. Several FILEs are the sources of one program.

    \b
    Exit status: 0 nothing wrong, 1 the kernel is at fault, 2 the call is at fault, 3 no verdict.
    """
    ctx.exit(show(run_in_terminal(request, format), format) if why is None else _run_and_tell(request, format, why))


def _run_and_tell(request: Request, format: str, element: str) -> int:
    from ascinterp.why.question import Question
    from ascinterp.why.text import render

    question = Question(element)
    report = run_in_terminal(request, format, question.run)
    story = question.answer()
    preface = f"{render(story, report.files)}\n\n" if story else ""
    return show(report, format, preface, why=story.as_records() if story else [])


def run_in_terminal(
    request: Request, format: str, run: Callable[[Request, Hooks], RunReport] = session.run
) -> RunReport:
    """Under a progress bar. If a program is to read standard output, the kernel prints to standard error."""
    output = sys.stderr if format in ("json", "sarif") else sys.stdout
    progress = Progress()
    latest = "\n"

    def write(text: str) -> None:
        nonlocal latest
        latest = text or latest
        sys.stdout.write(text)

    try:
        with redirect_stdout(output), progress.shown():
            return run(request, Hooks(write, lambda: [progress], progress.on_point))
    finally:
        print("" if latest.endswith("\n") else "\n", end="", file=output, flush=True)


def show(report: RunReport, format: str, preface: str = "", **extra: Any) -> int:
    """Print a report, and give the exit status. `preface` comes before the summary, and `extra` joins the JSON."""
    if report.starter:
        if format == "json":
            emit(report.findings, "json", starter=report.starter.text)
        else:
            click.echo(report.starter.text)
        advice = (
            f"save the starter case as {shlex.quote(str(report.starter.path))} and edit it, or pass --arg NAME=SPEC"
        )
        click.echo(f"{VERDICTS[BAD_CALL].styled()}: nothing says how to launch: {advice}", err=True)
        return BAD_CALL
    launches = [launch.record for launch in report.launches]
    program = {"program": report.program} if report.program else {}
    extra |= {"baselined": len(report.baselined)} if report.baselined else {}
    emit(report.findings, format, preface + report.summary(), report.files, launches=launches, **program, **extra)
    return report.status
