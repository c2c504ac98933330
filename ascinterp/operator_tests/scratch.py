"""The folder that a unit test runs in. Tests copy, write and delete files, and none of that may reach the user's."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ascinterp.errors import UsageError
from ascinterp.operators.includes import repository_root

_WORKING_FOLDER = "build/tests/ut/op_kernel"  # where a repository's build starts its tests
_SPARE_LEVELS = 12  # above the copy, for a path that climbs as another repository's layout required


class Scratch(NamedTuple):
    folder: Path  # to work in
    environment: dict[str, str]


@contextmanager
def scratch_copy(operator: Path, test: Path) -> Iterator[Scratch]:
    """The operator's tests lie in it as they do in their repository."""
    operator, test = Path(os.path.abspath(operator)), Path(os.path.abspath(test))
    tests = operator / test.parent.relative_to(operator).joinpath(".").parts[0] if test.parent != operator else operator
    with TemporaryDirectory(prefix="ascinterp-", ignore_cleanup_errors=True) as top:
        root = Path(top, *["r"] * _SPARE_LEVELS)
        copy = root / tests.relative_to(repository_root(str(operator)))
        folder = root / _WORKING_FOLDER
        _copy(tests, copy)
        _copy(test.parent, folder)  # for a test whose own path to its scripts is stale
        environment = {
            "ASCINTERP_TESTS": f"{tests}{os.sep}",
            "ASCINTERP_TESTS_COPY": f"{copy}{os.sep}",
            "PATH": os.pathsep.join([_with_our_python(Path(top, "bin")), os.environ.get("PATH", os.defpath)]),
            "PWD": str(folder),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        if paths := os.environ.get("PYTHONPATH"):
            environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, paths.split(os.pathsep)))
        yield Scratch(folder, environment)


def _copy(source: Path, target: Path) -> None:
    """A link becomes what it points to, so that nothing is written through it. The copy is writable."""
    try:
        for parent, folders, names in os.walk(source, followlinks=True):
            real = Path(parent).resolve()
            folders[:] = [name for name in folders if not _is_passed_over(real, name)]
            made = target / os.path.relpath(parent, source)
            made.mkdir(parents=True, exist_ok=True)
            for file in filter(Path.is_file, (Path(parent, name) for name in names)):
                shutil.copyfile(file, made / file.name).chmod(0o755)
    except OSError as error:
        raise UsageError(f"cannot make a scratch copy of {source}: {error.strerror}") from None


def _is_passed_over(parent: Path, name: str) -> bool:
    return name.startswith(".") or name == "build" or parent.is_relative_to((parent / name).resolve())


def _with_our_python(folder: Path) -> str:
    """A test's scripts get the packages that a golden would."""
    folder.mkdir()
    for name in ("python", "python3"):
        (folder / name).write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n', "utf-8", "surrogateescape")
        (folder / name).chmod(0o755)
    return str(folder)
