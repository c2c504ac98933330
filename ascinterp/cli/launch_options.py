"""The flags of `run`, and the request that they make."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import wraps
from itertools import takewhile
from pathlib import Path
from typing import Any

import click

from ascinterp.cases.case import SOURCE_SUFFIXES
from ascinterp.cli.fault_options import fault_options
from ascinterp.cli.options import CommonOptions, common_options
from ascinterp.cli.own_test_options import own_test_options, test_option
from ascinterp.errors import UsageError
from ascinterp.golden.syntax import quote
from ascinterp.machine.machine import Settings
from ascinterp.session import Request


def _pairs(ctx: click.Context, param: click.Parameter, texts: Sequence[str]) -> list[tuple[str, str]]:
    pairs = []
    for text in texts:
        name, _, value = (part.strip() for part in text.partition("="))
        if not name or not value:
            raise UsageError(f"{param.opts[0]} takes {param.metavar}, not {quote(text)}")
        pairs.append((name, value))
    return pairs


def _by_name(ctx: click.Context, param: click.Parameter, texts: Sequence[str]) -> dict[str, str]:
    return dict(_pairs(ctx, param, texts))


def _lines(ctx: click.Context, param: click.Parameter, texts: Sequence[str]) -> frozenset[tuple[str, int]]:
    lines = set()
    for text in texts:
        file, _, line = text.rpartition(":")
        if not (line.isdecimal() and len(line) < 10 and int(line)):
            raise UsageError(f"--watch takes FILE:LINE, not {quote(text)}")
        lines.add((file, int(line)))
    return frozenset(lines)


def _tolerance(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 <= value < math.inf:
        raise UsageError(f"{param.opts[0]} must be a number, at least 0, not {value}")
    return value


def pair_option(flag: str, name: str, metavar: str, help: str) -> Callable[..., Any]:
    return click.option(flag, name, metavar=metavar, multiple=True, callback=_by_name, help=help)


class RunCommand(click.Command):
    """A command with `run_options`. The sources that follow FILE come before any `--`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        for_main = len(args) - args.index("--") - 1 if "--" in args else 0
        rest = super().parse_args(ctx, args)
        words = tuple(ctx.params.get("program_arguments") or ())
        sources = tuple(takewhile(_is_source, words[: max(len(words) - for_main, 0)]))
        ctx.params.update(more_files=tuple(map(Path, sources)), program_arguments=words[len(sources) :])
        return rest


def _is_source(word: str) -> bool:
    return word.endswith((*SOURCE_SUFFIXES, ".c"))


_PATH = click.Path(path_type=Path)
_FLAGS = (
    click.argument("file", type=_PATH),
    click.argument("program_arguments", nargs=-1, metavar="[FILE]... [-- PROGRAM ARGUMENTS]"),
    click.option("--case", type=_PATH, metavar="CASE.toml", help="The case file.  [default: the one beside FILE]"),
    click.option("--kernel", metavar="NAME", help="The kernel to launch, such as 'gelu<float>'."),
    click.option("--epilogue", metavar="CLASS", help="Test this epilogue class alone, under our own matmul kernel."),
    click.option("--blocks", metavar="N", help="How many blocks to launch.  [default: 1]"),
    click.option("--threads", metavar="X[,Y[,Z]]", help="The threads in each block of a pure SIMT kernel."),
    click.option("--grid", metavar="X[,Y[,Z]]", help="Its blocks along each axis, in place of --blocks."),
    click.option("--dynamic-ub", metavar="BYTES", help="The size of `extern __ubuf__` arrays."),
    pair_option("--arg", "args", "NAME=SPEC", "An argument, such as 'x=float32[n] normal' or n=1000."),
    pair_option("--size", "sizes", "NAME=N[,N...]", "A size for shapes and scalars. Several values are swept."),
    click.option("--golden", metavar="TEXT", help="A formula, FILE.py:FUNCTION, or a .npy or .bin file."),
    click.option("--rtol", type=float, callback=_tolerance, metavar="X", help="Relative tolerance."),
    click.option("--atol", type=float, callback=_tolerance, metavar="X", help="Absolute tolerance."),
    click.option("--tiling-key", metavar="N", help="A number, or template keys as in '{ mode = 1 }'."),
    click.option(
        "--save",
        "saves",
        metavar="NAME=PATH",
        multiple=True,
        callback=_pairs,
        help="Write an array after the launch, as .npy or as raw bytes.",
    ),
    click.option("--seed", type=click.IntRange(0), metavar="N", help="Seeds the random arrays.  [default: 0]"),
    click.option("--watch", metavar="FILE:LINE", multiple=True, callback=_lines, help="Print a line's operands."),
    click.option(
        "--max-steps",
        type=click.IntRange(1),
        metavar="N",
        help=f"Stop a core after N loop iterations.  [default: {Settings.max_steps:,}]",
    ),
    click.option("--reference", is_flag=True, help="Take no short cut: slower, with the same result."),
    click.option("--coverage", type=_PATH, metavar="OUT.info", help="Write the lines that were reached, as LCOV."),
    fault_options,
    test_option,
    own_test_options,
    click.option("--build-dir", type=_PATH, metavar="DIR", help="Where to put the program of a file's own main()."),
)


def run_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add FILE, the flags of `run` and the common ones to a command, which receives a `request` and a `format`.

    A flag goes to the field of Request that has its name. So does any flag that the command adds.
    """

    @common_options
    @wraps(function)
    def command(*args: Any, common: CommonOptions, **given: Any) -> Any:
        given |= vars(common)
        request = Request(**{field.name: given.pop(field.name) for field in fields(Request) if field.name in given})
        return function(*args, request=request, **given)

    for flag in reversed(_FLAGS):
        command = flag(command)
    return command


def parse_flags(file: Path, words: Sequence[str]) -> Request:
    """The request that `ascinterp run FILE WORDS...` would make."""

    @click.command(add_help_option=False)
    @run_options
    def parse(request: Request, format: str) -> Request:
        return request

    try:
        request: Request = parse.main([os.path.join(".", file), *words], standalone_mode=False)
    except click.UsageError as error:
        raise UsageError(error.format_message()) from None
    return request
