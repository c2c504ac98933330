"""`ascinterp test`: pytest, collecting only case files and operators' own tests."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from ascinterp.cli.fault_options import fault_options
from ascinterp.cli.options import CommonOptions, common_options
from ascinterp.cli.own_test_options import own_test_options
from ascinterp.errors import UsageError


@click.command("test", context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[PATH]... [PYTEST OPTIONS]")
@click.option(
    "-k", "keywords", metavar="EXPRESSION", help="Only the launches whose names match, as in 'gelu and n=63'."
)
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Seeds the random arrays.")
@click.option("--reference", is_flag=True, help="Take no short cut: slower, with the same result.")
@own_test_options
@click.option("--coverage", metavar="OUT.info", help="Write the lines that any case reached, as LCOV.")
@fault_options
@common_options
@click.pass_context
def command(
    ctx: click.Context,
    arguments: Sequence[str],
    keywords: str | None,
    seed: int | None,
    reference: bool,
    smallest: int | None,
    max_elements: int | None,
    coverage: str | None,
    keep_going: bool,
    baseline: Path | None,
    update_baseline: bool,
    common: CommonOptions,
) -> None:
    """Run every case file under PATH, one test for each swept size, and each operator's own tests.

    Other options go to pytest: --junitxml=FILE, -x, -v, and -n CORES with pytest-xdist.
    """
    from ascinterp.cli.pytest_run import run_cases
    from ascinterp.frontend.checkouts import checkouts

    if common.format != "text":
        raise UsageError("`test` prints text; for a report in a file, pass --junitxml=FILE")
    flags = [word for folder in common.include_dirs for word in ("-I", folder)]
    flags += [word for checkout in checkouts(common.sdk) for word in ("--sdk", checkout.root)]
    flags += [f"-D{name}={value}" for name, value in common.defines.items()]
    auto_sync = {True: "on", False: "off", None: None}[common.auto_sync]
    valued: dict[str, object] = {"--arch": common.arch, "--seed": seed, "--auto-sync": auto_sync}
    valued |= {"--smallest": smallest, "--max-elements": max_elements, "--baseline": baseline}
    flags += [word for flag, value in valued.items() if value is not None for word in (flag, str(value))]
    flags += ["--strict"] * common.strict + ["--reference"] * reference
    flags += ["--keep-going"] * keep_going + ["--update-baseline"] * update_baseline
    arguments = [f"--ascinterp-coverage={coverage}", *arguments] if coverage else arguments
    selection = ["-k", keywords.replace("=", ":")] if keywords else []
    status, last_line = run_cases([f"--ascinterp-flags={shlex.join(flags)}", *selection, *arguments])
    if last_line:
        click.echo(last_line)
    ctx.exit(status)
