"""The flags that every command shares, and the output that `--format` chooses."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import wraps
from importlib import import_module
from typing import Any

import click

from ascinterp.errors import UsageError
from ascinterp.files import Files
from ascinterp.findings import Finding
from ascinterp.findings.records import as_record
from ascinterp.findings.text import render
from ascinterp.spec.chips import CHIPS, DEFAULT_ARCH
from ascinterp.suggest import suggest


@dataclass(frozen=True)
class CommonOptions:
    """None means "not given", so that a case file or the configuration may decide."""

    include_dirs: Sequence[str] = ()
    sdk: Sequence[str] = ()
    defines: Mapping[str, str] = field(default_factory=dict)
    arch: str | None = None
    auto_sync: bool | None = None
    format: str = "text"
    strict: bool = False


class Choices(click.Choice[str]):
    def get_invalid_choice_message(self, value: Any, ctx: click.Context | None) -> str:
        return f"`{value}` is not known{suggest(str(value), self.choices)}"


def _defines(ctx: click.Context, param: click.Parameter, texts: Sequence[str]) -> dict[str, str]:
    defines = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not re.fullmatch(r"[A-Za-z_]\w*(\([\w\s,.]*\))?", name):
            raise UsageError(f"-D {text}: expected NAME or NAME=VALUE")
        defines[name] = value if equals else "1"
    return defines


_BUILD_FLAGS = (
    click.option("-I", "include_dirs", metavar="DIR", multiple=True, help="Search DIR for includes."),
    click.option(
        "--sdk", metavar="DIR", multiple=True, help="A checkout of asc-devkit, opbase or ops-tensor, read as source."
    ),
    click.option("-D", "defines", metavar="NAME[=VALUE]", multiple=True, callback=_defines, help="Define a macro."),
    click.option("--arch", type=Choices(list(CHIPS)), help=f"The chip to model.  [default: {DEFAULT_ARCH}]"),
    click.option(
        "--auto-sync",
        type=Choices(["on", "off"]),
        callback=lambda ctx, param, value: value and value == "on",
        help="Whether the compiler's automatic synchronisation is on.  [default: as the operator's build, or on]",
    ),
)
_OUTPUT_FLAGS = (
    click.option("--format", type=Choices(["text", "json", "sarif", "github"]), default="text", help="Output format."),
    click.option("--strict", is_flag=True, help="Warnings fail too."),
)


def build_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags that say how a source is compiled."""
    for flag in reversed(_BUILD_FLAGS):
        function = flag(function)
    return function


def common_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the common flags to a command, which receives them as one argument, `common`."""

    @wraps(function)
    def command(*args: Any, **flags: Any) -> Any:
        common = CommonOptions(**{flag.name: flags.pop(flag.name) for flag in fields(CommonOptions)})
        try:
            return function(*args, common=common, **flags)
        except UsageError as error:
            if common.format == "json":
                emit([], "json", error=str(error))
            raise

    for flag in reversed(_OUTPUT_FLAGS):
        command = flag(command)
    return build_options(command)


def emit(
    findings: Sequence[Finding], format: str, summary: str = "", sources: Files | None = None, **extra: Any
) -> None:
    """Write a command's result to standard output. `summary` is its last line; `extra` joins the JSON object."""
    if format == "json":
        click.echo(json.dumps({"findings": [as_record(finding) for finding in findings], **extra}, indent=2))
        return
    sources = sources or Files()
    if format == "text":
        for finding in findings:
            click.echo(render(finding, sources) + "\n")
    elif text := import_module(f"ascinterp.findings.{format}").render(findings, sources):
        click.echo(text)
    if summary:
        click.echo(summary, err=format == "sarif")
