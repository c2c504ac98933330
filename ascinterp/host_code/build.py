"""Makes a program of an operator's host code. Each object and each link is cached by all that it reads."""

import fcntl
import hashlib
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from ascinterp.cache import cached
from ascinterp.findings import Location
from ascinterp.frontend import Options
from ascinterp.host.compiler import Compiler
from ascinterp.host.diagnostics import undefined_symbols
from ascinterp.host_code.failures import compile_failure, link_failure
from ascinterp.host_code.sources import HostSources, HostUnit
from ascinterp.host_code.stand_ins import ALL_HEADERS, HEADERS, fingerprint

MOST_OBJECTS, MOST_PROGRAMS, MOST_PRELUDES = 5000, 2500, 6  # enough for a repository

# Our folder's name stays out of objects, so that a cache may move between installations.
_FLAGS = ("-O0", f"-ffile-prefix-map={ALL_HEADERS}=<ascinterp>")
_RUNTIME = ("driver.cpp", "definitions.cpp", "library.cpp")
_CONVERSIONS, _CONVERTS = "conversions.cpp", re.compile("gert::TilingData::AppendConverted")  # few operators need it
_ALWAYS_READ = ("operator_host/*.h", "acl/platform_types.h")
_READ_BY_THE_RUNTIME = ("host/crash.h", "operator_host/base/floats.h")
_INCOMPLETE = "undefined:\n"  # starts the entry of a link that lacked symbols
_WITHOUT_COMPILER = "To launch the kernel without one, give `tiling`, `blocks` and the outputs' shapes in a case file"


class HostBuilder:
    def __init__(self, sources: HostSources, options: Options, place: Location) -> None:
        """`place` is where to report what has no line of its own."""
        self._sources, self._options, self._place = sources, options, place
        self._compiler = Compiler(place.file, f"the host code of {sources.folder}", _WITHOUT_COMPILER)

    def build(self, files: Sequence[str]) -> Path:
        """`files` are compiled for certain. The linker says which others are needed."""
        units = [self._sources.unit(file) for file in files]
        runtime = [self._runtime_object(name) for name in _RUNTIME]
        with _one_at_a_time(self._sources.folder):
            objects = [self._object(unit) for unit in units]
            while True:
                program = self._link([*objects, *runtime])
                missing = _missing_symbols(program)
                if not missing:
                    return program
                if any(map(_CONVERTS.match, missing)) and (rare := self._runtime_object(_CONVERSIONS)) not in runtime:
                    runtime.append(rare)
                    continue
                more = [self._sources.unit(file) for file in self._sources.defining(missing, units)]
                if not more:
                    raise link_failure(missing, self._place, self._options)
                units += more
                objects[:0] = map(self._object, more)  # first, so that the operator's own registrations win

    def _object(self, unit: HostUnit) -> Path:
        texts = [self._sources.text(file) for file in unit.files]
        flags = self._sources.flags(unit)

        def compile_unit(made: Path) -> None:
            stand_ins = made.parent / "include"
            _write_stand_ins(stand_ins, unit.stand_ins)
            paths = [*(f"-I{folder}" for folder in self._sources.search_dirs), "-idirafter", str(stand_ins)]
            result = self._compiler.run(*self._start(made), *flags, *paths, unit.files[0])
            if result.returncode != 0:
                raise compile_failure(result.stderr, Location(unit.files[0], 1, 1), self._options)

        is_without_opbase = any(HEADERS / "base" in path.parents for paths in unit.stand_ins.values() for path in paths)
        ours = fingerprint("operator_host/base/*.h") * is_without_opbase
        return self._cached("objects", [ours, *flags, *unit.files, *texts], compile_unit, MOST_OBJECTS, ".o")

    def _runtime_object(self, name: str) -> Path:
        def compile_runtime(made: Path) -> None:
            self._compile_ours(*self._start(made), HEADERS / name)

        with _one_at_a_time(HEADERS / "base"):
            inputs = [fingerprint(f"operator_host/{name}"), *map(fingerprint, _READ_BY_THE_RUNTIME)]
            return self._cached("objects", inputs, compile_runtime, MOST_OBJECTS, ".o")

    def _start(self, made: Path) -> list[str]:
        """The flags that compile to `made`. A compiler that cannot use the precompiled prelude reads its text."""
        prelude = made.with_name("prelude.h")
        _write_stand_ins(made.parent, {prelude.name: [HEADERS / "prelude.h"]})
        prelude.with_suffix(".h.gch").symlink_to(self._precompiled)
        return [*_FLAGS, "-c", "-include", str(prelude), "-o", str(made)]

    @cached_property
    def _precompiled(self) -> Path:
        def precompile(made: Path) -> None:
            self._compile_ours(*_FLAGS, "-x", "c++-header", HEADERS / "prelude.h", "-o", made)

        with _one_at_a_time(HEADERS):
            return self._cached("preludes", [str(HEADERS)], precompile, MOST_PRELUDES, ".gch")

    def _compile_ours(self, *arguments: str | Path) -> None:
        result = self._compiler.run(*arguments)
        if result.returncode != 0:
            raise self._compiler.unusable(f"cannot compile our stand-in headers: {result.stderr.strip()[:1000]}")

    def _link(self, objects: list[Path]) -> Path:
        def link(made: Path) -> None:
            # asc-devkit finds the log's functions with dlsym.
            result = self._compiler.run(*objects, "-pie", "-rdynamic", "-ldl", "-o", made)
            if result.returncode != 0:
                if not (missing := undefined_symbols(result.stderr)):
                    raise compile_failure(result.stderr, self._place, self._options)
                made.write_text(_INCOMPLETE + "\n".join(missing), "utf-8")

        return self._cached("programs", [file.name for file in objects], link, MOST_PROGRAMS)

    def _cached(
        self, kind: str, inputs: Sequence[str | bytes], make: Callable[[Path], None], most: int, suffix: str = ""
    ) -> Path:
        parts = map(os.fsencode, (self._compiler.identity, *map(fingerprint, _ALWAYS_READ), *inputs))
        return cached(f"operators/{kind}", hashlib.sha256(b"\0".join(parts)).hexdigest()[:32], make, most, suffix)


def _missing_symbols(program: Path) -> list[str]:
    with program.open("rb") as file:
        return file.read().decode().splitlines() if file.read(len(_INCOMPLETE)) == _INCOMPLETE.encode() else []


def _write_stand_ins(folder: Path, stand_ins: Mapping[str, Sequence[Path]]) -> None:
    for name, headers in stand_ins.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"".join(b'#include "%b"\n' % os.fsencode(header) for header in headers))


@contextmanager
def _one_at_a_time(folder: str | Path) -> Iterator[None]:
    """Workers that share a cache wait for one another's builds. It is safe without, so a lock may fail."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
