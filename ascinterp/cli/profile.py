"""`ascinterp profile`."""

from dataclasses import replace

import click

from ascinterp.cli.launch_options import RunCommand, run_options
from ascinterp.cli.run import OUTPUT_FILE, html_option, run_in_terminal, show
from ascinterp.report import terminal
from ascinterp.report.records import as_records
from ascinterp.session import Request
from ascinterp.timing.profile import Profile


@click.command("profile", cls=RunCommand)
@click.option("--trace", type=OUTPUT_FILE, metavar="OUT.json", help="Write the timeline for Perfetto.")
@html_option
@run_options
@click.pass_context
def command(ctx: click.Context, request: Request, format: str) -> None:
    """Run a kernel, estimate its cycles, and say what limits it.

    It launches, checks and exits as `run` does. Cycles are estimates from a model. Counts are exact, except those
    marked ~.
    """
    report = run_in_terminal(replace(request, profile=True), format)
    profile = report.profile or Profile()
    if profile.history and format != "json":
        click.echo(terminal.render(profile, report.files), err=format == "sarif")
    ctx.exit(show(report, format, **as_records(profile)))
