"""`ascinterp profile`."""

from pathlib import Path

import click

from ascinterp.cli.launch_options import RunFlags, run_options
from ascinterp.cli.options import Shared, shared_options
from ascinterp.cli.profiling import profiled
from ascinterp.cli.run import OUTPUT_FILE, html_option, show
from ascinterp.report import terminal
from ascinterp.report.records import as_records


@click.command("profile")
@run_options
@click.option("--trace", type=OUTPUT_FILE, metavar="OUT.json", help="Write the timeline for Perfetto.")
@html_option
@shared_options
@click.pass_context
def command(ctx: click.Context, flags: RunFlags, shared: Shared, trace: Path | None, html: Path | None) -> None:
    """Run a kernel, estimate its cycles, and say what limits it.

    It launches, checks and exits as `run` does. Cycles are estimates from a model. Counts are exact, except those
    marked ~.
    """
    report, profile = profiled(flags, shared, html, trace)
    if profile.history and shared.format != "json":
        click.echo(terminal.render(profile), err=shared.format == "sarif")
    ctx.exit(show(report, flags, shared, **as_records(profile)))
