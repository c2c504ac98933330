"""Makes an executable of a file's host code, and keeps it for the next run."""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ascinterp import fake_headers
from ascinterp.cache import cache_dir
from ascinterp.chips import CHIPS
from ascinterp.errors import UsageError
from ascinterp.frontend import Options
from ascinterp.frontend.problems import sdk_names
from ascinterp.host.compiler import Compiler
from ascinterp.host.diagnostics import explain_failure, missing_header
from ascinterp.host.rewrite import Site, extract_host_code

HEADERS = Path(fake_headers.__file__).resolve().parent / "host"
MAX_CACHED = 500

_HEADER_NAME = re.compile(r"(?:\w+/)*(\w+\.h)")
# The SDK's host libraries bring these in, and programs count on it.
_CONTAINERS = "".join(f"#include <{name}>\n" for name in ("algorithm", "map", "memory", "string", "vector"))


class Build(NamedTuple):
    executable: Path
    sites: list[Site]


def build(path: str, options: Options) -> Build:
    """Preprocessing is quick and sees every include and define, so only the compilation is cached."""
    compiler = Compiler(path)
    code = extract_host_code(_preprocess(compiler, os.path.abspath(path), options), path)
    if not code.sites:
        raise UsageError(f"{path} has no main() with these defines; is it behind an #if that needs -D?")
    link = _link_object(compiler)

    def compile_program(made: Path) -> None:
        source = made.with_suffix(".ii")
        source.write_bytes(os.fsencode(code.text))
        result = compiler.run(source, link, "-pie", "-ldl", "-o", made)
        if result.returncode != 0:
            raise explain_failure(result.stderr, code.sites[0].location, code.device_functions)

    return Build(_cached("programs", [link.name, _essence(code.text)], compile_program), code.sites)


def install(executable: Path, folder: Path, source: Path) -> Path:
    """Copy the executable to where the user wants it, under the source's stem."""
    target = folder.absolute() / source.stem
    if target.resolve() == source.resolve():
        raise UsageError(f"building in {folder} would overwrite {source}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)  # an earlier copy may still be running
        shutil.copy(executable, target)
    except OSError as error:
        raise UsageError(f"cannot write {target}: {error.strerror}") from None
    return target


def _preprocess(compiler: Compiler, path: str, options: Options) -> str:
    stand_ins = cache_dir("host/include")
    flags = [
        *("-E", "-x", "c++", "-include", str(HEADERS / "prelude.h")),
        f"-DASC_NPU_ARCH={CHIPS[options.arch].npu_arch}",
        *_define(options.defines),
        *(f"-I{os.path.abspath(folder)}" for folder in options.include_dirs),
        *(word for header in options.forced_includes for word in ("-include", header)),
        *("-idirafter", str(stand_ins)),
    ]
    tried = set()
    while (result := compiler.run(*flags, path)).returncode != 0:
        # The prelude has declared what we know of the SDK, so its headers only need to exist.
        name = missing_header(result.stderr)
        header = _HEADER_NAME.fullmatch(name)
        if name in tried or header is None or header[1] not in sdk_names():
            if "error" not in result.stderr or path not in result.stderr:
                raise compiler.unusable(f"failed: {result.stderr.strip()[:300] or 'it gave no reason'}")
            raise explain_failure(result.stderr, Site(path, 1, "").location, set())
        tried.add(name)
        (stand_ins / name).parent.mkdir(parents=True, exist_ok=True)
        (stand_ins / name).write_text(_CONTAINERS if name.startswith(("tiling/", "register/", "graph/")) else "")
    if "namespace ascinterp" not in result.stdout:
        raise compiler.unusable("does not preprocess as g++ and clang++ do")
    return result.stdout


def _define(defines: Mapping[str, str]) -> list[str]:
    """Defines come after the prelude, as they do for device code, so that `-DT=half` cannot break it.

    Those that configure the standard library must come first.
    """
    early = [name for name in defines if name.startswith("_") or name == "NDEBUG"]
    # The line that follows each one is blank, in case its value ends in a backslash.
    lines = [f"#define {name} {value}".splitlines()[0] + "\n\n" for name, value in defines.items() if name not in early]
    header = _cached("defines", lines, lambda made: made.write_bytes(os.fsencode("".join(lines))), suffix=".h")
    return [*(f"-D{name}={defines[name]}" for name in early), "-include", str(header)]


def _essence(text: str) -> str:
    """Host code without the layout of our own headers, of which pruning leaves little but blank lines."""
    ours = re.compile(rf'^# \d+ "{re.escape(str(HEADERS.parent))}.*\n((?:(?!# \d).*\n)*)', re.MULTILINE)
    return ours.sub(lambda section: " ".join(section[1].split()), text)


def _link_object(compiler: Compiler) -> Path:
    def compile_link(made: Path) -> None:
        result = compiler.run("-c", HEADERS / "link.cpp", "-o", made)
        if result.returncode != 0:
            raise compiler.unusable(f"cannot compile the stand-in runtime: {result.stderr.strip()[:300]}")

    sources = [(HEADERS / name).read_bytes() for name in ("link.cpp", "link.h")]
    # Debug information names our folder, and that is how a crash report tells our frames from the user's.
    return _cached("objects", [compiler.identity, str(HEADERS), *sources], compile_link, suffix=".o")


def _cached(kind: str, inputs: Sequence[str | bytes], make: Callable[[Path], object], suffix: str = "") -> Path:
    """The file that `make` writes for these inputs. It appears whole or not at all, so runs may share a cache."""
    folder = cache_dir(f"host/{kind}")
    digest = hashlib.sha256(b"\0".join(map(os.fsencode, inputs))).hexdigest()
    entry = folder / (digest[:32] + suffix)
    if entry.exists():
        os.utime(entry)
        return entry
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        made = Path(scratch) / "program"
        make(made)
        made.replace(entry)
    entries = list(os.scandir(folder))
    if len(entries) > MAX_CACHED:
        min(map(Path, entries), key=os.path.getmtime).unlink(missing_ok=True)
    return entry
