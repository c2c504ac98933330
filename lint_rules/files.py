"""Walks folders, and finds the sources that include a header."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from ascinterp.errors import UsageError
from ascinterp.lexer import regex

SOURCES = (".asc", ".cpp", ".cc", ".cxx", ".cce", ".c")
HEADERS = (".h", ".hpp", ".hh", ".hxx", ".inc", ".inl")
_INCLUDE = regex(rb'#[ \t]*include[ \t]*["<]([^">\n\0]+)')
# How far to look for a header's includers: folders above it, and files in all.
LEVELS_SEARCHED = 3
MOST_SEARCHED = 2000


def is_header(file: str) -> bool:
    return file.endswith(HEADERS)


def below(
    folder: str, is_excluded: Callable[[str], bool], on_error: Callable[[OSError], None] | None = None
) -> Iterator[str]:
    """Sources, headers and TOML files, in a fixed order. Hidden folders are left out."""
    for parent, folders, names in os.walk(folder, onerror=on_error):
        folders[:] = [
            name for name in sorted(folders) if name[0] != "." and not is_excluded(os.path.join(parent, name))
        ]
        files = (os.path.join(parent, name) for name in sorted(names) if name.endswith((*SOURCES, *HEADERS, ".toml")))
        yield from (file for file in files if os.path.isfile(file) and not is_excluded(file))


def contents(file: str) -> bytes:
    try:
        # Without its zero bytes UTF-16 matches too, and the front end then says how to save it.
        return Path(file).read_bytes().replace(b"\0", b"")
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from error


def included_names(text: bytes) -> list[str]:
    return [os.fsdecode(name) for name in _INCLUDE.findall(text)]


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
                return sources
        return []

    def _users_in(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._by_folder:
            users: dict[str, list[str]] = {}
            is_narrow = folder.parent != folder
            for _, file in zip(range(MOST_SEARCHED * is_narrow), below(str(folder), self._is_excluded), strict=False):
                if os.access(file, os.R_OK) and not file.endswith(".toml"):
                    for name in included_names(contents(file)):
                        users.setdefault(os.path.basename(name), []).append(file)
            self._by_folder[folder] = users
        return self._by_folder[folder]
