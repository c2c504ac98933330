"""`ascinterp profile`."""

import click

from ascinterp.cli.launch_options import RunFlags, make_job, run_options
from ascinterp.cli.options import Shared, shared_options
from ascinterp.cli.run import show
from ascinterp.cli.session import Hooks, execute
from ascinterp.report import terminal
from ascinterp.report.records import as_records
from ascinterp.timing.profile import Profile


@click.command("profile")
@run_options
@shared_options
@click.pass_context
def command(ctx: click.Context, flags: RunFlags, shared: Shared) -> None:
    """Run a kernel, count what it does, estimate its cycles, and say what limits it."""
    profile = Profile()
    report = execute(make_job(flags, shared), flags, shared, Hooks(profile.observers, profile.add))
    if shared.format == "text":
        click.echo(terminal.render(profile))
    ctx.exit(show(report, flags, shared, **as_records(profile)))
