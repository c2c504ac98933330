"""Finds the files to lint, and the sources that include a header."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ascinterp.errors import UsageError

SOURCES = (".asc", ".cpp", ".cc", ".cxx", ".cce", ".c")
HEADERS = (".h", ".hpp", ".hh", ".hxx", ".inc", ".inl")
DEVICE_CODE = re.compile(rb"__(?:aicore|sim[dt]_vf|sim[dt]_callee|vector|cube|mix|VEC_SCOPE)__")
INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', re.MULTILINE)
# How far to look for a header's includers: folders above it, and files in all.
LEVELS_SEARCHED = 3
MOST_SEARCHED = 2000
MOST_INCLUDERS = 4


def is_header(file: str) -> bool:
    return file.endswith(HEADERS)


def expand(paths: Iterable[str], is_excluded: Callable[[str], bool]) -> list[str]:
    """The files at or below `paths` that hold device code."""
    files: dict[str, str] = {}
    for path in paths:
        if not os.path.exists(path):
            raise UsageError(f"{path}: no such file or directory")
        for file in _below(path, is_excluded) if os.path.isdir(path) else [path]:
            if not is_excluded(file) and (file.endswith(".asc") or DEVICE_CODE.search(_contents(file))):
                files.setdefault(os.path.realpath(file), os.path.normpath(file))
    return list(files.values())


def _below(folder: str, is_excluded: Callable[[str], bool]) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and not is_excluded(os.path.join(parent, name)))
        files = (os.path.join(parent, name) for name in sorted(names) if name.endswith(SOURCES + HEADERS))
        yield from filter(os.path.isfile, files)


def _contents(file: str) -> bytes:
    try:
        # Without its zero bytes UTF-16 matches too, and the front end then says how to save it.
        return Path(file).read_bytes().replace(b"\0", b"")
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from error


class Includers:
    """Guesses by file name who includes a header. The parse then shows whether the guess was right."""

    def __init__(self, is_excluded: Callable[[str], bool]) -> None:
        self._is_excluded = is_excluded
        self._by_folder: dict[Path, dict[str, list[str]]] = {}

    def of(self, header: str) -> list[str]:
        for folder in Path(os.path.abspath(header)).parents[:LEVELS_SEARCHED]:
            users = self._users_in(folder)
            reached = [os.path.abspath(header)]
            for file in reached:
                reached += [user for user in users.get(os.path.basename(file), ()) if user not in reached]
            sources = [file for file in reached if not is_header(file)]
            if sources or (folder / ".git").exists():
                return sources[:MOST_INCLUDERS]
        return []

    def _users_in(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._by_folder:
            users: dict[str, list[str]] = {}
            is_narrow = folder.parent != folder
            for _, file in zip(range(MOST_SEARCHED * is_narrow), _below(str(folder), self._is_excluded), strict=False):
                if os.access(file, os.R_OK) and not self._is_excluded(file):
                    for name in INCLUDE.findall(_contents(file)):
                        users.setdefault(os.path.basename(os.fsdecode(name)), []).append(file)
            self._by_folder[folder] = users
        return self._by_folder[folder]
