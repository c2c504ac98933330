"""Makes a job of a request. The request overrides the case file, which overrides the configuration."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ascinterp.cases.binding import parameters
from ascinterp.cases.case import Case, Spec, Value, read_case, source_beside
from ascinterp.cases.job import Job
from ascinterp.cases.tile_shapes import EPILOGUE_SIZES
from ascinterp.cases.variants import built_for
from ascinterp.errors import KernelError, UsageError
from ascinterp.files import Files
from ascinterp.frontend import Options
from ascinterp.frontend.checkouts import checkouts
from ascinterp.frontend.parsing import read_source
from ascinterp.golden.syntax import quote
from ascinterp.lexer import only_code
from ascinterp.lint_rules.config import Config, load_config
from ascinterp.operators import choose_entry
from ascinterp.session.request import Hooks, Request
from ascinterp.session.settings import settings_for
from ascinterp.session.sources import SourceCache
from ascinterp.suggest import suggest


def make_job(request: Request, hooks: Hooks, sources: SourceCache) -> Job:
    request = _with_kernel_first(request)
    named = request.file if request.file.suffix == ".toml" else request.case
    if request.case and named != request.case:
        raise UsageError(f"{named} is a case file, and so is --case {request.case}; give one of them")
    case = read_case(named) if named else Case()
    file = _source_file(request, case)
    if not named and file.with_suffix(".toml").is_file():
        beside = read_case(file.with_suffix(".toml"))
        if _may_serve(beside, request):
            job = job_for(request, file, beside, hooks, sources)
            if not _is_replaced(job, request):
                return job
    return job_for(request, file, case, hooks, sources)


def _with_kernel_first(request: Request) -> Request:
    """Of several sources, the one that holds the kernel gives the case file and the configuration."""
    if not request.more_files:
        return request
    files = list({os.path.realpath(file): file for file in (request.file, *request.more_files)}.values())
    if request.file.is_dir():
        raise UsageError(f"{request.file} is a folder, so it takes no more sources")
    if request.file.suffix == ".toml":
        return request
    texts = {file: only_code(read_source(str(file), Files())) for file in files}
    name = os.fsencode((request.kernel or "").partition("<")[0].rpartition("::")[2])

    def rank(file: Path) -> tuple[bool, ...]:
        is_named = bool(re.search(rb"\b%s\s*\([^;]*\{" % re.escape(name), texts[file])) if name else False
        return is_named, file.with_suffix(".toml").is_file(), b"__global__" in texts[file]

    first = max(files, key=rank)
    return replace(request, file=first, more_files=[file for file in files if file != first])


def _source_file(request: Request, case: Case) -> Path:
    file = (case.source or source_beside(request.file)) if request.file.suffix == ".toml" else request.file
    if not file:
        raise UsageError(f'{case.path} has no source file of the same name beside it; add `source = "FILE"` to it')
    if file.is_dir():
        file = choose_entry(file, request.arch or case.arch or load_config(file).arch, request.kernel or case.kernel)
    if file.is_file():
        return file
    if file.exists():
        raise UsageError(f"{file} is not a file")
    beside = sorted(other.name for other in file.parent.glob("*"))
    raise UsageError(f"there is no file {file}{suggest(file.name, beside)}")


def has_case_beside(request: Request) -> bool:
    """Whether one lies beside the entry point of the operator that the request names."""
    try:
        return _source_file(request, Case()).with_suffix(".toml").is_file()
    except UsageError:
        return False


def options_for(request: Request, case: Case, config: Config) -> Options:
    return Options(
        include_dirs=(*request.include_dirs, *case.include_dirs, *config.include_dirs),
        defines={**config.defines, **case.defines, **request.defines},
        arch=request.arch or case.arch or config.arch or "",
        sdk=checkouts([*request.sdk, *config.sdk]),
    )


def job_for(request: Request, file: Path, case: Case, hooks: Hooks, sources: SourceCache) -> Job:
    config = load_config(file)
    others = tuple(str(other) for other in request.more_files if other.resolve() != file.resolve())
    options = replace(options_for(request, case, config), linked=others)
    request = replace(request, watch=frozenset((name or str(file), line) for name, line in request.watch))
    case = _overridden(case, request)
    if case.epilogue is not None:
        from ascinterp.epilogues import epilogue_job

        settings = settings_for(request, case, config, sources.open(str(file), options), hooks)
        return epilogue_job(str(file), options, case, settings)
    if case.driver or case.n_multiple != 1:
        raise UsageError(f'{case.path} is the case of an epilogue: add `epilogue = "CLASS"`, or pass --epilogue')
    source = built_for(sources.open(str(file), options), case)
    return Job(source, case, settings_for(request, case, config, source, hooks))


def _may_serve(beside: Case, request: Request) -> bool:
    """The case beside a source is no help in launching another of its kernels or epilogues."""
    wanted, served = request.kernel or request.epilogue, beside.kernel or beside.epilogue
    names = [name.partition("<")[0].rpartition("::")[2] for name in (wanted, served) if name]
    return len(names) < 2 or names[0] == names[1]


def _is_replaced(job: Job, request: Request) -> bool:
    """Whether the request gives every argument, and so is a launch of their own."""
    if job.case.epilogue is not None:
        return False
    given = {*request.args, *request.sizes}
    try:
        return bool(request.args) and all(parameter.name in given for parameter in parameters(job.kernel))
    except KernelError:  # the run will report it
        return False


def _overridden(case: Case, request: Request) -> Case:
    sizes, args, replaced = dict(case.sizes), dict(case.args), dict(case.replaced)
    known = [*case.sizes, *(EPILOGUE_SIZES if request.epilogue or case.epilogue else ())]
    for name, text in request.sizes.items():
        if known and name not in known and not request.args:
            raise UsageError(f"--size: {case.path or 'the driver'} has no size `{name}`{suggest(name, known)}")
        sizes[name] = _values(text)
    for name, text in request.args.items():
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
        "kernel": request.kernel,
        "epilogue": request.epilogue,
        "blocks": None if request.blocks is None else _values(request.blocks),
        "grid": None if request.grid is None else _values(request.grid),
        "threads": None if request.threads is None else _values(request.threads),
        "dynamic_ub": request.dynamic_ub,
        "golden": None if request.golden is None else Spec(request.golden, Path()),
        "tiling_key": _spec(request.tiling_key) if request.tiling_key else None,
        **{name: getattr(request, name) for name in ("rtol", "atol", "seed")},
    }
    given = {key: value for key, value in given.items() if value is not None}
    is_overridden = bool(given or request.args or request.sizes)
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
