"""The flags of `run`, and the job that they make together with a case file and the configuration."""

import math
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ascinterp.cases.binding import parameters
from ascinterp.cases.case import Case, Spec, Value, read_case, source_beside
from ascinterp.cases.job import Job
from ascinterp.cases.tile_shapes import EPILOGUE_SIZES
from ascinterp.cases.variants import built_for
from ascinterp.cli.options import Shared
from ascinterp.errors import KernelError, UsageError
from ascinterp.frontend import Options, Source
from ascinterp.frontend.op_dirs.entries import entry_point
from ascinterp.golden.syntax import quote
from ascinterp.lint_rules.config import load_config
from ascinterp.machine.machine import Settings
from ascinterp.suggest import suggest


@dataclass(frozen=True)
class RunFlags:
    file: Path
    program_arguments: Sequence[str]
    case: Path | None
    kernel: str | None
    epilogue: str | None
    blocks: str | None
    args: Mapping[str, str]
    sizes: Mapping[str, str]
    golden: str | None
    rtol: float | None
    atol: float | None
    tiling_key: str | None
    saves: Mapping[str, str]
    seed: int | None
    watch: frozenset[tuple[str, int]]
    max_steps: int | None
    reference: bool
    build_dir: Path | None

    @property
    def describe_launch(self) -> bool:
        named = (self.case, self.kernel, self.epilogue, self.blocks, self.golden, self.tiling_key)
        return bool(self.args or self.sizes or self.saves) or any(flag is not None for flag in named)


def _pairs(ctx: click.Context, param: click.Parameter, texts: Sequence[str]) -> dict[str, str]:
    pairs = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.partition("="))
        if not name or not value:
            raise UsageError(f"{param.opts[0]} takes {param.metavar}, not {quote(text)}")
        pairs[name] = value
    return pairs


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


def _pair_option(flag: str, name: str, metavar: str, help: str) -> Callable[..., Any]:
    return click.option(flag, name, metavar=metavar, multiple=True, callback=_pairs, help=help)


_PATH = click.Path(path_type=Path)
_FLAGS = (
    click.argument("file", type=_PATH),
    click.argument("program_arguments", nargs=-1, metavar="[-- PROGRAM ARGUMENTS]"),
    click.option("--case", type=_PATH, metavar="CASE.toml", help="The case file.  [default: the one beside FILE]"),
    click.option("--kernel", metavar="NAME", help="The kernel to launch, such as 'gelu<float>'."),
    click.option("--epilogue", metavar="CLASS", help="Test this epilogue class alone, under our own matmul kernel."),
    click.option("--blocks", metavar="N", help="How many blocks to launch.  [default: 1]"),
    _pair_option("--arg", "args", "NAME=SPEC", "An argument, such as 'x=float32[n] normal' or n=1000."),
    _pair_option("--size", "sizes", "NAME=N[,N...]", "A size for shapes and scalars. Several values are swept."),
    click.option("--golden", metavar="TEXT", help="A formula, FILE.py:FUNCTION, or a .npy or .bin file."),
    click.option("--rtol", type=float, callback=_tolerance, metavar="X", help="Relative tolerance."),
    click.option("--atol", type=float, callback=_tolerance, metavar="X", help="Absolute tolerance."),
    click.option("--tiling-key", metavar="N", help="A number, or template keys as in '{ mode = 1 }'."),
    _pair_option("--save", "saves", "NAME=PATH", "Write an array after the launch, as .npy or as raw bytes."),
    click.option("--seed", type=click.IntRange(0), metavar="N", help="Seeds the random arrays.  [default: 0]"),
    click.option("--watch", metavar="FILE:LINE", multiple=True, callback=_lines, help="Print a line's operands."),
    click.option(
        "--max-steps",
        type=click.IntRange(1),
        metavar="N",
        help=f"Stop a core after N loop iterations.  [default: {Settings.max_steps:,}]",
    ),
    click.option("--reference", is_flag=True, help="Run vector functions one instruction at a time."),
    click.option("--build-dir", type=_PATH, metavar="DIR", help="Where to put the program of a file's own main()."),
)


def run_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add FILE and the flags of `run` to a command, which receives them as one argument, `flags`."""

    @wraps(function)
    def command(*args: Any, **given: Any) -> Any:
        flags = RunFlags(**{flag.name: given.pop(flag.name) for flag in fields(RunFlags)})
        return function(*args, flags=flags, **given)

    for flag in reversed(_FLAGS):
        command = flag(command)
    return command


def make_job(flags: RunFlags, shared: Shared, open_source: Callable[[str, Options], Source] = Source) -> Job:
    """Flags override the case file, which overrides the configuration."""
    file, named = (flags.file, flags.case) if flags.file.suffix != ".toml" else (None, flags.file)
    case = read_case(named) if named else Case()
    file = file or case.source or source_beside(flags.file)
    if not file:
        raise UsageError(f'{named} has no source file of the same name beside it; add `source = "FILE"` to it')
    if file.is_dir():
        file = entry_point(file, shared.arch or case.arch or load_config(file).arch, flags.kernel or case.kernel)
    if not file.is_file():
        beside = [other.name for other in file.parent.glob("*")]
        raise UsageError(
            f"{file} is not a file" if file.exists() else f"there is no file {file}{suggest(file.name, beside)}"
        )

    def job(case: Case) -> Job:
        config = load_config(file)
        options = Options(
            include_dirs=(*shared.include_dirs, *case.include_dirs, *config.include_dirs),
            defines={**config.defines, **case.defines, **shared.defines},
            arch=shared.arch or case.arch or config.arch or "",
        )
        settings = Settings(
            auto_sync=next(on for on in (shared.auto_sync, case.auto_sync, config.auto_sync, True) if on is not None),
            max_steps=flags.max_steps or case.max_steps or Settings.max_steps,
            reference=flags.reference,
            watch=frozenset((name or str(file), line) for name, line in flags.watch),
        )
        case = _overridden(case, flags)
        if case.epilogue is not None:
            from ascinterp.epilogues import epilogue_job

            return epilogue_job(str(file), options, case, settings)
        if case.driver or case.n_multiple != 1:
            raise UsageError(f'{case.path} is the case of an epilogue: add `epilogue = "CLASS"`, or pass --epilogue')
        return Job(built_for(open_source(str(file), options), case), case, settings)

    if not named and file.with_suffix(".toml").is_file():
        case = read_case(file.with_suffix(".toml"))
        if _may_serve(case, flags) and not _is_replaced(beside_job := job(case), flags):
            return beside_job
        case = Case()
    return job(case)


def _may_serve(beside: Case, flags: RunFlags) -> bool:
    """The case beside a source is no help in launching another of its kernels or epilogues."""
    wanted, served = flags.kernel or flags.epilogue, beside.kernel or beside.epilogue
    names = [name.partition("<")[0].rpartition("::")[2] for name in (wanted, served) if name]
    return len(names) < 2 or names[0] == names[1]


def _is_replaced(job: Job, flags: RunFlags) -> bool:
    """Whether the flags give every argument, and so are a launch of their own."""
    if job.case.epilogue is not None:
        return False
    given = {*flags.args, *flags.sizes}
    try:
        return bool(flags.args) and all(parameter.name in given for parameter in parameters(job.kernel))
    except KernelError:  # the run will report it
        return False


def _overridden(case: Case, flags: RunFlags) -> Case:
    sizes, args, replaced = dict(case.sizes), dict(case.args), dict(case.replaced)
    known = [*case.sizes, *(EPILOGUE_SIZES if flags.epilogue or case.epilogue else ())]
    for name, text in flags.sizes.items():
        if known and name not in known and not flags.args:
            raise UsageError(f"--size: {case.path or 'the driver'} has no size `{name}`{suggest(name, known)}")
        sizes[name] = _values(text)
    for name, text in flags.args.items():
        root, *path = name.split(".")
        if name in sizes and name not in args:  # the arrays follow a scalar that is a size
            sizes[name] = _values(text)
        elif path and root in args and isinstance(args[root].value, str):
            replaced[root] = _with_field(replaced.get(root, {}), path, _spec(text), name)
        elif path:
            table, folder = args.get(root, Spec({}, Path()))
            args[root] = Spec(_with_field(table, path, _spec(text), name), folder)
        else:
            args[name] = Spec(_spec(text), Path())
    given = {
        "kernel": flags.kernel,
        "epilogue": flags.epilogue,
        "blocks": None if flags.blocks is None else _values(flags.blocks),
        "golden": None if flags.golden is None else Spec(flags.golden, Path()),
        "tiling_key": _spec(flags.tiling_key) if flags.tiling_key else None,
        **{name: getattr(flags, name) for name in ("rtol", "atol", "seed")},
    }
    given = {key: value for key, value in given.items() if value is not None}
    is_overridden = bool(given or flags.args or flags.sizes)
    return replace(case, sizes=sizes, args=args, replaced=replaced, is_overridden=is_overridden, **given)


def _values(text: str) -> tuple[Value, ...]:
    """A list of numbers, or one expression."""
    return (text,) if "(" in text else tuple(part.strip() for part in text.strip("[]").split(","))


def _spec(text: str) -> Any:
    if text[0] not in "{[":
        return text
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        raise UsageError(f'{quote(text)} is not a TOML table or list, such as {{ total = "n" }}') from None


def _with_field(table: Any, path: list[str], value: Any, name: str) -> Any:
    if not path:
        return value
    if not isinstance(table, Mapping) or len(path) > 16:
        raise UsageError(f"--arg {name:.60}: only a struct has fields to replace")
    return {**table, path[0]: _with_field(table.get(path[0], {}), path[1:], value, name)}
