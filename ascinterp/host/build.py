"""Makes an executable of a file's host code, and keeps it for the next run."""

import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ascinterp.cache import cached
from ascinterp.errors import UsageError
from ascinterp.frontend import Options
from ascinterp.host.compiler import Compiler
from ascinterp.host.diagnostics import explain_failure, undeclared_names, undefined_failure
from ascinterp.host.objects import Objects
from ascinterp.host.poison import POISON
from ascinterp.host.preprocessing import HEADERS, Preprocessor
from ascinterp.host.rewrite import HostSite, RewrittenHost, extract_host_code
from ascinterp.host.stop import Stop
from ascinterp.host.tokens import files_in
from ascinterp.outputs import writing

MAX_CACHED = 500
MOST_TEXTS = 60  # of about 2 MB each
_MOST_CLIMBED = 12

_TILING_RUNTIME = ("library.cpp", "beside_main.cpp")
_WITHOUT_COMPILER = (
    "To launch a kernel without one, give its arguments: "
    "`ascinterp run FILE --kernel NAME --arg NAME=SPEC ...`, or `--case CASE.toml`"
)


class HostBuild(NamedTuple):
    executable: Path
    sites: list[HostSite]
    literals: list[HostSite]


class HostExtras(NamedTuple):
    """What a build around the file adds to it."""

    headers: Mapping[str, bytes] = {}  # by the name that includes them; they hide any others of that name
    kernels: Collection[str] = ()  # those that it may only declare
    helpers: Sequence[Path] = ()  # sources of our own to link


def build(path: str, options: Options, extras: HostExtras | None = None) -> HostBuild:
    """Preprocessing is quick and sees every include and define, so only the steps after it are cached."""
    compiler = _compiler(path)
    extras = extras or HostExtras()
    with tempfile.TemporaryDirectory() as scratch:
        if extras.headers:
            options = replace(options, include_dirs=(_written(extras.headers, Path(scratch)), *options.include_dirs))
        preprocessor = Preprocessor(compiler, options, Path(scratch))
        while True:
            preprocessed = [preprocessor.run(os.path.abspath(each)) for each in (path, *options.linked)]
            # The scratch folder's name must not reach the cache's key.
            text, *others = (each.replace(scratch, "<scratch>") for each in preprocessed)
            code = _host_code(text, path, extras.kernels, dict(zip(options.linked, others, strict=True)))
            if not code.sites:
                raise UsageError(f"{path} has no main() with these defines; is it behind an #if that needs -D?")
            try:
                program = _program(compiler, preprocessor, code, extras.helpers)
                return HostBuild(program, code.sites, code.literals)
            except _Rejected as rejected:
                if not preprocessor.declare(undeclared_names(rejected.output)):
                    main = code.sites[0].location
                    raise explain_failure(rejected.output, main, code.device_functions, options) from None


def _host_code(text: str, path: str, kernels: Collection[str], others: Mapping[str, str]) -> RewrittenHost:
    """As `extract_host_code`, which takes a while, and gives the same for the same text."""

    def extract(made: Path) -> None:
        code = extract_host_code(text, path, kernels, others)
        made.write_text(json.dumps(code, default=sorted))

    ourselves = [(file.name, file.stat().st_mtime_ns) for file in sorted(Path(__file__).parent.glob("*.py"))]
    entry = _cached("code", [text, repr([path, sorted(kernels), others, ourselves])], extract, most=MOST_TEXTS)
    code, sites, functions, literals, other_texts = json.loads(entry.read_bytes())
    sites, literals = ([HostSite(*site) for site in each] for each in (sites, literals))
    return RewrittenHost(code, sites, set(functions), literals, other_texts)


class _Rejected(Exception):
    """By the compiler or the linker."""

    def __init__(self, output: str, _source: str = "") -> None:
        super().__init__()
        self.output = output


def _program(compiler: Compiler, preprocessor: Preprocessor, code: RewrittenHost, helpers: Sequence[Path]) -> Path:
    objects = [_link_object(compiler), *(_helper_object(compiler, helper) for helper in helpers)]
    texts = [code.text, *code.other_texts]

    def compile_to(made: Path, texts: list[str], *rest: str | Path) -> None:
        sources = [made.with_suffix(f".{number}.ii") for number in range(len(texts))]
        for source, text in zip(sources, texts, strict=True):
            source.write_bytes(os.fsencode(text))
        if (result := compiler.run(*sources, *rest, "-o", made)).returncode != 0:
            raise _Rejected(result.stderr)

    def object_of(text: str) -> Path:
        inputs = [compiler.identity, _essence(text)]
        return _cached("objects", inputs, lambda made: compile_to(made, [text], "-c"), ".o")

    if not preprocessor.makes_tiling:
        inputs = [*(each.name for each in objects), *map(_essence, texts)]
        return _cached("programs", inputs, lambda made: compile_to(made, texts, *objects, "-pie", "-ldl"))
    # Which of the SDK's sources it needs is found by linking, more than once.
    linker = Objects(preprocessor.units, compiler, _Rejected)
    program, missing = linker.link([], _TILING_RUNTIME, [*map(object_of, texts), *objects])
    if missing:
        raise undefined_failure(missing, code.sites[0].location)
    return program


def included_files(path: str, options: Options) -> set[str]:
    """What the host's compiler reads, which an #if may hide from the device's."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return files_in(Preprocessor(_compiler(path), options, Path(scratch)).run(os.path.abspath(path)))
        except Stop:  # the build will say why
            return set()


def installed_path(folder: Path, source: Path) -> Path:
    """Where `--build-dir` puts the executable."""
    return folder.absolute() / source.stem


def install(executable: Path, folder: Path, source: Path) -> Path:
    """Copy the executable to where the user wants it."""
    target = installed_path(folder, source)
    if target.resolve() == source.resolve():
        raise UsageError(f"building in {folder} would overwrite {source}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with writing(target) as file:
            file.write(executable.read_bytes())
        shutil.copymode(executable, target)
    except OSError as error:
        raise UsageError(f"cannot write {target}: {error.strerror}") from None
    return target


def _compiler(path: str) -> Compiler:
    return Compiler(path, f"main() of {path}", _WITHOUT_COMPILER)


def _written(headers: Mapping[str, bytes], scratch: Path) -> str:
    """Their folder. It lies deep in `scratch`, since a name may start with `../`."""
    folder = scratch.joinpath(*["given"] * _MOST_CLIMBED)
    folder.mkdir(parents=True)
    for name, text in headers.items():
        if (path := Path(os.path.normpath(folder / name))).is_relative_to(scratch / "given"):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text)
    return str(folder)


def _essence(text: str) -> str:
    """Host code without the layout of our own headers, of which pruning leaves little but blank lines."""
    ours = re.compile(rf'^# \d+ "{re.escape(str(HEADERS.parent))}.*\n((?:(?!# \d).*\n)*)', re.MULTILINE)
    return ours.sub(lambda section: " ".join(section[1].split()), text)


def _link_object(compiler: Compiler) -> Path:
    def compile_link(made: Path) -> None:
        result = compiler.run("-c", f"-DASC_POISON={POISON}u", HEADERS / "link.cpp", "-o", made)
        if result.returncode != 0:
            raise compiler.unusable(f"cannot compile the stand-in runtime: {result.stderr.strip()[:300]}")

    sources = [(HEADERS / name).read_bytes() for name in ("link.cpp", "link.h", "crash.h")]
    # Debug information names our folder, and that is how a crash report tells our frames from the user's.
    return _cached("objects", [compiler.identity, str(HEADERS), str(POISON), *sources], compile_link, suffix=".o")


def _helper_object(compiler: Compiler, source: Path) -> Path:
    def compile_helper(made: Path) -> None:
        if (result := compiler.run("-c", source, "-o", made)).returncode != 0:
            raise compiler.unusable(f"cannot compile {source.name}: {result.stderr.strip()[:300]}")

    return _cached("objects", [compiler.identity, str(source), source.read_bytes()], compile_helper, suffix=".o")


def _cached(
    kind: str, inputs: Sequence[str | bytes], make: Callable[[Path], object], suffix: str = "", most: int | None = None
) -> Path:
    digest = hashlib.sha256(b"\0".join(map(os.fsencode, inputs))).hexdigest()
    return cached(f"host/{kind}", digest[:32], make, most or MAX_CACHED, suffix)
