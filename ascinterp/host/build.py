"""Makes an executable of a file's host code, and keeps it for the next run."""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ascinterp import fake_headers
from ascinterp.cache import cached
from ascinterp.errors import UsageError
from ascinterp.frontend import Options
from ascinterp.frontend.sdk_names import is_toolkit_header
from ascinterp.host.compiler import Compiler
from ascinterp.host.diagnostics import explain_failure, missing_header
from ascinterp.host.poison import POISON
from ascinterp.host.rewrite import HostSite, extract_host_code
from ascinterp.host.stop import Stop
from ascinterp.host.tokens import files_in
from ascinterp.outputs import writing
from ascinterp.spec.chips import CHIPS

HEADERS = Path(fake_headers.__file__).resolve().parent / "host"
MAX_CACHED = 500
_MOST_CLIMBED = 12

_HEADER_NAME = re.compile(r"(?:\w+/)*(\w+\.h)")
_PROFILER = "acl/acl_prof.h"  # not in the prelude, since programs that lack it declare its types themselves
# Any other of the SDK's is found by its absence, which costs one more run of the preprocessor.
_USUAL_HEADERS = ("kernel_operator.h", "acl/acl.h", _PROFILER, "tiling/platform/platform_ascendc.h")
# The SDK's host libraries bring these in, and programs count on it.
_CONTAINERS = "".join(f"#include <{name}>\n" for name in ("algorithm", "map", "memory", "string", "vector"))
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
    """Preprocessing is quick and sees every include and define, so only the compilation is cached."""
    compiler = _compiler(path)
    extras = extras or HostExtras()
    with tempfile.TemporaryDirectory() as scratch:
        if extras.headers:
            options = replace(options, include_dirs=(_written(extras.headers, Path(scratch)), *options.include_dirs))
        paths = map(os.path.abspath, (path, *options.linked))
        preprocessed = [_preprocess(compiler, each, options, Path(scratch)) for each in paths]
    # The scratch folder's name must not reach the cache's key.
    text, *others = (each.replace(scratch, "<scratch>") for each in preprocessed)
    code = extract_host_code(text, path, extras.kernels, dict(zip(options.linked, others, strict=True)))
    if not code.sites:
        raise UsageError(f"{path} has no main() with these defines; is it behind an #if that needs -D?")
    objects = [_link_object(compiler), *(_helper_object(compiler, helper) for helper in extras.helpers)]

    texts = [code.text, *code.other_texts]

    def compile_program(made: Path) -> None:
        sources = [made.with_suffix(f".{number}.ii") for number in range(len(texts))]
        for source, text in zip(sources, texts, strict=True):
            source.write_bytes(os.fsencode(text))
        result = compiler.run(*sources, *objects, "-pie", "-ldl", "-o", made)
        if result.returncode != 0:
            raise explain_failure(result.stderr, code.sites[0].location, code.device_functions)

    inputs = [*(each.name for each in objects), *map(_essence, texts)]
    return HostBuild(_cached("programs", inputs, compile_program), code.sites, code.literals)


def included_files(path: str, options: Options) -> set[str]:
    """What the host's compiler reads, which an #if may hide from the device's."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return files_in(_preprocess(_compiler(path), os.path.abspath(path), options, Path(scratch)))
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


def _preprocess(compiler: Compiler, path: str, options: Options, scratch: Path) -> str:
    stand_ins = scratch / "include"
    flags = [
        *("-E", "-x", "c++", "-include", str(HEADERS / "prelude.h")),
        f"-DASC_NPU_ARCH={CHIPS[options.arch].npu_arch}",
        *_define(options.defines, scratch / "defines.h"),
        *(f"-I{os.path.abspath(folder)}" for folder in options.include_dirs),
        *(word for header in options.forced_includes for word in ("-include", header)),
        *("-idirafter", str(stand_ins)),
    ]
    tried = set(_USUAL_HEADERS)
    for name in tried:
        _stand_in(stand_ins, name)
    while (result := compiler.run(*flags, path)).returncode != 0:
        name = missing_header(result.stderr)
        header = _HEADER_NAME.fullmatch(name)
        if name in tried or header is None or not is_toolkit_header(header[1]):
            if "error" not in result.stderr or path not in result.stderr:
                raise compiler.unusable(f"failed: {result.stderr.strip()[:300] or 'it gave no reason'}")
            raise explain_failure(result.stderr, HostSite(path, 1, "").location, set())
        tried.add(name)
        _stand_in(stand_ins, name)
    if "namespace ascinterp" not in result.stdout:
        raise compiler.unusable("does not preprocess as g++ and clang++ do")
    return result.stdout


def _written(headers: Mapping[str, bytes], scratch: Path) -> str:
    """Their folder. It lies deep in `scratch`, since a name may start with `../`."""
    folder = scratch.joinpath(*["given"] * _MOST_CLIMBED)
    folder.mkdir(parents=True)
    for name, text in headers.items():
        if (path := Path(os.path.normpath(folder / name))).is_relative_to(scratch / "given"):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text)
    return str(folder)


def _stand_in(folder: Path, name: str) -> None:
    """The prelude has declared what we know of the SDK, so its headers only need to exist."""
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    if name == _PROFILER:
        shutil.copyfile(HEADERS.parent / name, folder / name)
    else:
        (folder / name).write_text(_CONTAINERS if name.startswith(("tiling/", "register/", "graph/")) else "")


def _define(defines: Mapping[str, str], header: Path) -> list[str]:
    """Defines come after the prelude, as they do for device code, so that `-DT=half` cannot break it.

    Those that configure the standard library must come first.
    """
    early = [name for name in defines if name.startswith("_") or name == "NDEBUG"]
    # The line that follows each one is blank, in case its value ends in a backslash.
    lines = [f"#define {name} {value}".splitlines()[0] + "\n\n" for name, value in defines.items() if name not in early]
    header.write_bytes(os.fsencode("".join(lines)))
    return [*(f"-D{name}={defines[name]}" for name in early), "-include", str(header)]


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


def _cached(kind: str, inputs: Sequence[str | bytes], make: Callable[[Path], object], suffix: str = "") -> Path:
    digest = hashlib.sha256(b"\0".join(map(os.fsencode, inputs))).hexdigest()
    return cached(f"host/{kind}", digest[:32], make, MAX_CACHED, suffix)
