"""`ascinterp test`: pytest, collecting only case files."""

import shlex
from collections.abc import Sequence
from typing import Any

import click

from ascinterp.cli import BAD_CALL, INTERRUPTED
from ascinterp.cli.options import Shared, shared_options
from ascinterp.errors import UsageError


@click.command("test", context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[PATH]... [PYTEST OPTIONS]")
@click.option(
    "-k", "keywords", metavar="EXPRESSION", help="Only the launches whose names match, as in 'gelu and n=63'."
)
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Seeds the random arrays.")
@click.option("--reference", is_flag=True, help="Run vector functions one instruction at a time.")
@shared_options
@click.pass_context
def command(
    ctx: click.Context,
    arguments: Sequence[str],
    keywords: str | None,
    seed: int | None,
    reference: bool,
    shared: Shared,
) -> None:
    """Run every case file under PATH, one test for each swept size.

    Other options go to pytest: --junitxml=FILE, -x, -v, and -n CORES with pytest-xdist.
    """
    import pytest

    if shared.format != "text":
        raise UsageError("`test` prints text; for a report in a file, pass --junitxml=FILE")
    flags = [word for folder in shared.include_dirs for word in ("-I", folder)]
    flags += [f"-D{name}={value}" for name, value in shared.defines.items()]
    auto_sync = {True: "on", False: "off", None: None}[shared.auto_sync]
    valued = {"--arch": shared.arch, "--seed": seed, "--auto-sync": auto_sync}
    flags += [word for flag, value in valued.items() if value is not None for word in (flag, str(value))]
    flags += ["--strict"] * shared.strict + ["--reference"] * reference

    # The project's pytest settings are about its Python tests: `testpaths` would hide the cases.
    settings = ["-o", "testpaths=", "-o", "addopts=", "--noconftest", "-p", "ascinterp.pytest_plugin"]
    settings += ["--ascinterp-only", f"--ascinterp-flags={shlex.join(flags)}", "--no-header"]
    settings += ["-W", "ignore::pytest.PytestAssertRewriteWarning"]  # we are imported before pytest is
    statuses = _Statuses()
    code = pytest.main(
        [*settings, *(["-k", keywords.replace("=", ":")] if keywords else []), *arguments], plugins=[statuses]
    )
    if code == pytest.ExitCode.NO_TESTS_COLLECTED:
        raise UsageError("no case matched: a case file is NAME.toml beside NAME.asc, or one that has a `source`")
    if code == pytest.ExitCode.INTERRUPTED and not statuses.seen:
        ctx.exit(INTERRUPTED)
    ctx.exit(code and min(statuses.seen, default=BAD_CALL))


class _Statuses:
    """The exit status that `run` would have given for each failure. Reports carry it back from other processes."""

    def __init__(self) -> None:
        self.seen: set[int] = set()

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            self.seen.add(dict(report.user_properties).get("ascinterp_status", 1))
