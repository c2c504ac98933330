"""Compiles and links code that is written for the toolkit's host headers. Each step is cached by all that it reads."""

import fcntl
import hashlib
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ascinterp.cache import cached
from ascinterp.host.compiler import Compiler
from ascinterp.host.diagnostics import undefined_symbols
from ascinterp.host.stand_ins import ALL_HEADERS, HEADERS, fingerprint
from ascinterp.host.units import HostUnit, HostUnits

MOST_OBJECTS, MOST_PROGRAMS, MOST_PRELUDES = 5000, 2500, 6  # enough for a repository

# Our folder's name stays out of objects, so that a cache may move between installations.
_FLAGS = ("-O0", f"-ffile-prefix-map={ALL_HEADERS}=<ascinterp>")
_CONVERSIONS, _CONVERTS = "conversions.cpp", re.compile("gert::TilingData::AppendConverted")  # few operators need it
_ALWAYS_READ = ("operator_host/*.h", "acl/platform.h")
_READ_BY_THE_RUNTIME = ("host/crash.h", "host/link.h", "operator_host/base/floats.h")
_INCOMPLETE = "undefined:\n"  # starts the entry of a link that lacked symbols


class Linked(NamedTuple):
    program: Path
    missing: list[str]  # the symbols that no source defines; with any, there is no program


class Objects:
    def __init__(self, units: HostUnits, compiler: Compiler, explain: Callable[[str, str], Exception]) -> None:
        """`explain` makes an error of the compiler's output and of the source that it was given, if any."""
        self._units, self._compiler, self._explain = units, compiler, explain

    def link(self, units: Sequence[HostUnit], runtime: Sequence[str], given: Sequence[Path] = ()) -> Linked:
        """`runtime` names sources of ours, and `given` are objects. The linker says which other sources are needed."""
        used = list(units)
        ours = [self._runtime_object(name) for name in runtime]
        objects = [*given, *map(self._object, used)]
        while True:
            program = self._link([*objects, *ours])
            missing = _missing_symbols(program)
            if any(map(_CONVERTS.match, missing)) and (rare := self._runtime_object(_CONVERSIONS)) not in ours:
                ours.append(rare)
                continue
            more = [self._units.unit(file) for file in self._units.defining(missing, used)] if missing else []
            if not more:
                return Linked(program, missing)
            used += more
            objects[:0] = map(self._object, more)  # first, so that an operator's own registrations win

    def _object(self, unit: HostUnit) -> Path:
        texts = [self._units.text(file) for file in unit.files]
        flags = self._units.flags(unit)

        def compile_unit(made: Path) -> None:
            stand_ins = made.parent / "include"
            write_stand_ins(stand_ins, unit.stand_ins)
            paths = [*(f"-I{folder}" for folder in self._units.search_dirs), "-idirafter", str(stand_ins)]
            result = self._compiler.run(*self._start(made), *flags, *paths, unit.files[0])
            if result.returncode != 0:
                raise self._explain(result.stderr, unit.files[0])

        is_without_opbase = any(HEADERS / "base" in path.parents for paths in unit.stand_ins.values() for path in paths)
        ours = fingerprint("operator_host/base/*.h") * is_without_opbase
        return self._cached("objects", [ours, *flags, *unit.files, *texts], compile_unit, MOST_OBJECTS, ".o")

    def _runtime_object(self, name: str) -> Path:
        def compile_runtime(made: Path) -> None:
            self._compile_ours(*self._start(made), HEADERS / name)

        with one_at_a_time(HEADERS / "base"):
            inputs = [fingerprint(f"operator_host/{name}"), *map(fingerprint, _READ_BY_THE_RUNTIME)]
            return self._cached("objects", inputs, compile_runtime, MOST_OBJECTS, ".o")

    def _start(self, made: Path) -> list[str]:
        """The flags that compile to `made`. A compiler that cannot use the precompiled prelude reads its text."""
        prelude = made.with_name("prelude.h")
        write_stand_ins(made.parent, {prelude.name: [HEADERS / "prelude.h"]})
        prelude.with_suffix(".h.gch").symlink_to(self._precompiled)
        return [*_FLAGS, "-c", "-include", str(prelude), "-o", str(made)]

    @cached_property
    def _precompiled(self) -> Path:
        def precompile(made: Path) -> None:
            self._compile_ours(*_FLAGS, "-x", "c++-header", HEADERS / "prelude.h", "-o", made)

        with one_at_a_time(HEADERS):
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
                    raise self._explain(result.stderr, "")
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


def write_stand_ins(folder: Path, stand_ins: Mapping[str, Sequence[Path]]) -> None:
    for name, headers in stand_ins.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"".join(b'#include "%b"\n' % os.fsencode(header) for header in headers))


@contextmanager
def one_at_a_time(folder: str | Path) -> Iterator[None]:
    """Workers that share a cache wait for one another's builds. It is safe without, so a lock may fail."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
