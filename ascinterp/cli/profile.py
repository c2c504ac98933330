"""`ascinterp profile`."""

from dataclasses import replace
from pathlib import Path

import click

from ascinterp.cli.launch_options import RunCommand, run_options
from ascinterp.cli.run import OUTPUT_FILE, html_option, run_in_terminal, show
from ascinterp.report import changes, terminal
from ascinterp.report.records import as_records
from ascinterp.session import Request
from ascinterp.session.against import earlier_profile, profile_record
from ascinterp.timing.profile import Profile


@click.command("profile", cls=RunCommand)
@click.option("--trace", type=OUTPUT_FILE, metavar="OUT.json", help="Write the timeline for Perfetto.")
@click.option(
    "--against",
    type=Path,
    metavar="OTHER",
    help="Show what changed since OTHER: an earlier source or case, or a profile saved with --format json.",
)
@html_option
@run_options
@click.pass_context
def command(ctx: click.Context, request: Request, format: str, against: Path | None) -> None:
    """Run a kernel, estimate its cycles, and say what limits it.

    It launches, checks and exits as `run` does. Cycles are estimates from a model. Counts are exact, except those
    marked ~.
    """
    request = replace(request, profile=True)
    earlier = earlier_profile(against, request) if against else None
    report = run_in_terminal(replace(request, callers_inputs=earlier.files if earlier else ()), format)
    profile = report.profile or Profile()
    records = as_records(profile, report.files)
    if earlier and report.completed and report.profile:
        found = changes.compare(earlier.record, profile_record(report))
        records["against"], text = found.as_record(), changes.render(found, str(against))
        report.remarks += filter(None, [earlier.remark])
    else:
        text = terminal.render(profile, report.files) if profile.history else ""
    if text and format != "json":
        click.echo(text, err=format == "sarif")
    ctx.exit(show(report, format, **records))
