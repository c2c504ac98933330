"""Finds an operator's own tests and chooses among them. It runs nothing, and imports no NumPy."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from ascinterp.files import Files
from ascinterp.findings import Location
from ascinterp.lexer import only_code
from ascinterp.operator_tests.rows import element_count
from ascinterp.operator_tests.sheets import SheetRow, is_sheet, read_sheet
from ascinterp.operators.entry import HOST_FOLDER, KERNEL_FOLDER
from ascinterp.operators.reading import text_of

UNIT_SUFFIXES = (".cpp", ".cc")
SUFFIXES = (".csv", *UNIT_SUFFIXES)
MOST_LEVELS = 5  # that a test may lie below its operator, as in tests/ut/op_kernel/arch35/
_TEST_FOLDERS = ("test", "tests", "ut", "st")
_SKIPPED = ("build", "node_modules", "site-packages", "third_party", "__pycache__")
TEST_HEAD = re.compile(rb"^[ \t]*TEST(?:_[FP])?\s*\(\s*(\w+)\s*,\s*(\w+)\s*\)", re.MULTILINE)


class UnitTest(NamedTuple):
    path: Path
    line: int
    name: str  # as gtest has it: Suite.name

    @property
    def location(self) -> Location:
        return Location(str(self.path), self.line, 1)


OwnTest = SheetRow | UnitTest


def operator_of(file: Path) -> Path | None:
    """The nearest folder above that has kernels or host code. A folder of tests may name its parts after these."""
    for level in range(MOST_LEVELS):
        folder = Path(os.path.normpath(file.parent / ("../" * level)))
        if _is_operator(folder):
            return folder
    return None


def _is_operator(folder: Path) -> bool:
    has_parts = os.path.isdir(folder / KERNEL_FOLDER) or os.path.isdir(folder / HOST_FOLDER)
    return has_parts and os.path.basename(os.path.abspath(folder)) not in _TEST_FOLDERS


def files_of(operator: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """Without those of an operator that lies inside it."""
    for parent, folders, names in os.walk(operator):
        kept = (name for name in folders if name not in _SKIPPED and not name.startswith("."))
        is_deepest = len(Path(parent).relative_to(operator).parts) + 1 >= MOST_LEVELS
        folders[:] = sorted(name for name in kept if not is_deepest and not _is_operator(Path(parent, name)))
        paths = (Path(parent, name) for name in sorted(names) if name.lower().endswith(suffixes))
        yield from filter(Path.is_file, paths)


def has_tests(file: Path) -> bool:
    if file.suffix.lower() == ".csv":
        return operator_of(file) is not None and is_sheet(file)
    text = text_of(str(file), Files()) if file.suffix in UNIT_SUFFIXES else b""
    if b"TEST" not in text or not (b"ICPU_RUN_KF" in text or b"tikicpulib.h" in text):
        return False
    return operator_of(file) is not None and TEST_HEAD.search(only_code(text)) is not None


def tests_in(file: Path) -> Sequence[OwnTest]:
    """Raises UsageError for a CSV file that cannot be read."""
    if file.suffix.lower() == ".csv":
        return read_sheet(file)
    code = only_code(text_of(str(file), Files()))
    tests: dict[str, UnitTest] = {}  # the branches of an #if may each have one of a name
    line, counted = 1, 0
    for head in TEST_HEAD.finditer(code):
        line, counted = line + code.count(b"\n", counted, head.start()), head.start()
        name = f"{head[1].decode()}.{head[2].decode()}"
        tests.setdefault(name, UnitTest(file, line, name))
    return list(tests.values())


def chosen(tests: Sequence[OwnTest], patterns: Sequence[str], smallest: int | None) -> list[OwnTest]:
    """Of one file's tests. Rows that are switched off, or have nothing to compute, are never among the smallest."""
    named = [test for test in tests if not patterns or any(_matches(test.name, each) for each in patterns)]
    rows = [test for test in named if isinstance(test, SheetRow)]
    if smallest is None or not rows:
        return named
    by_size = sorted(rows, key=lambda row: (not row.is_enabled, not (count := element_count(row)), count))
    return sorted(by_size[:smallest], key=lambda row: row.line)


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)
