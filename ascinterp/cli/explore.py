"""`ascinterp explore`."""

import sys
from contextlib import redirect_stdout
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from ascinterp.cli.launch_options import pair_option
from ascinterp.cli.options import CommonOptions, common_options
from ascinterp.cli.progress import Progress
from ascinterp.cli.run import OUTPUT_FILE, show
from ascinterp.explore import ExploreOptions, explore
from ascinterp.session import Hooks, Request

_USUAL = ExploreOptions()
_COUNT = click.IntRange(1)


@click.command("explore")
@click.argument("file", type=Path, metavar="OPERATOR|FILE")
@click.option(
    "--launches",
    type=click.IntRange(1, 2000),
    default=_USUAL.launches,
    metavar="N",
    help=f"Make at most N launches, and a few more to shrink a fault.  [default: {_USUAL.launches}]",
)
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Seeds the choices and the arrays.  [default: 0]")
@click.option("--write", type=OUTPUT_FILE, metavar="CASE.toml", help="Write a case file that repeats the first fault.")
@click.option("--coverage", type=Path, metavar="OUT.info", help="Write the lines that were reached, as LCOV.")
@click.option(
    "--max-elements",
    "most_elements",
    type=_COUNT,
    default=_USUAL.most_elements,
    metavar="N",
    help=f"The most in all the tensors of a launch.  [default: {_USUAL.most_elements:,}]",
)
@click.option("--case", type=Path, metavar="CASE.toml", help="Vary the sizes of this case alone.")
@click.option("--kernel", metavar="NAME", help="The kernel to launch.")
@pair_option("--size", "sizes", "NAME=N[,N...]", "Hold a size of the case to these values.")
@click.option("--max-steps", type=_COUNT, metavar="N", help="Stop a core after N loop iterations.")
@click.option("--baseline", type=Path, metavar="FILE", help="Run past the faults that FILE lists, and accept them.")
@common_options
@click.pass_context
def command(
    ctx: click.Context, /, common: CommonOptions, launches: int, most_elements: int, write: Path | None, **given: Any
) -> None:
    """Choose shapes, types and attributes, and look for a launch that fails.

    An operator's own host code says which launches it takes. Those made aim at every tiling key, ragged tails, one
    element, long rows and idle cores. For a FILE, the sizes of its case are varied. A failing launch is shrunk.

    \b
    Exit status: 0 nothing wrong, 1 the kernel is at fault, 2 the call is at fault, 3 no verdict.
    """
    given |= vars(common)
    request = Request(**{field.name: given[field.name] for field in fields(Request) if field.name in given})
    progress = Progress()
    hooks = Hooks(lambda text: None, lambda: [progress], progress.on_point)  # dozens of launches would each print
    with redirect_stdout(sys.stderr), progress.shown():
        exploration = explore(request, ExploreOptions(launches, most_elements, write), hooks)
    ctx.exit(show(exploration.report, common.format, **exploration.record))
