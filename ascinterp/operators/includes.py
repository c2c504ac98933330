"""Finds the headers that a build would have put within reach.

The build installs each operator's `op_kernel/` as a folder named after the operator, beside the repository's shared
headers, and includes are written for that layout.
"""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import PurePath

from ascinterp.files import Files
from ascinterp.frontend.parsing import HEADERS, read_source
from ascinterp.frontend.sdk_names import is_toolkit_header
from ascinterp.lexer import regex
from ascinterp.operators.reading import SUFFIXES, words_of

_INCLUDE = regex(rb'#[ \t]*include[ \t]*"([^"\r\n]+)"')
_SKIPPED = {"tests", "docs", "build", "op_api", "op_graph", "framework", "third_party"}
_MOST_LEVELS = 4  # that a repository's root may lie above an operator
_MOST_FOLDERS = 50_000


def included_names(text: bytes) -> list[str]:
    return [os.fsdecode(name) for name in _INCLUDE.findall(text)]


class Includes:
    """Follows quoted includes through a source's headers."""

    def __init__(self, operator: str, source: str, include_dirs: Sequence[str], files: Files) -> None:
        self._operator = operator
        self._folders = [*include_dirs, os.path.dirname(source)]
        self.files = [source]
        self.rewritten: dict[str, bytes] = {}  # the files that name a header which lies elsewhere
        for file in self.files:
            text = read_source(file, files)
            changed = _INCLUDE.sub(partial(self._follow, file), text)
            if changed != text:
                self.rewritten[file] = changed

    def find(self, includer: str, name: str) -> str | None:
        nearby = (os.path.join(folder, name) for folder in (os.path.dirname(includer), *self._folders))
        return next(filter(os.path.isfile, nearby), None) or self._search(includer, name)

    def _follow(self, includer: str, directive: re.Match[bytes]) -> bytes:
        if f'"{directive[1].decode("latin-1")}"' not in words_of(directive.string):  # it is in a comment
            return directive[0]
        name = os.fsdecode(directive[1])
        found, beside = self.find(includer, name), os.path.join(os.path.dirname(includer), name)
        if not found or not os.access(found, os.R_OK):
            return directive[0]
        if (path := os.path.abspath(found)) not in self.files:
            self.files.append(path)
        is_plain = found == beside or '"' in path or "\n" in path
        return directive[0] if is_plain else b'#include "%s"' % os.fsencode(path)

    def _search(self, includer: str, name: str) -> str | None:
        if is_toolkit_header(name) or os.path.isfile(HEADERS + name):
            return None
        wanted = _installed(name)
        candidates = repository_headers(repository_root(self._operator)).get(os.path.basename(name), ())
        fitting = [path for path in candidates if _installed(path)[-len(wanted) :] == wanted]
        if len(wanted) == 1:  # a bare name may be anyone's, so it must be the operator's own or a shared one
            fitting = [path for path in fitting if path.startswith(self._operator + os.sep) or "common" in path]
        return max(fitting, key=lambda path: len(os.path.commonpath((path, includer))), default=None)


def _installed(path: str) -> tuple[str, ...]:
    return tuple(part for part in PurePath(path).parts if part not in ("..", "op_kernel"))


def repository_root(operator: str) -> str:
    """The folder that holds `.git`; else the highest that has a CMakeLists.txt; else the operator's parent."""
    above = [str(folder) for folder in PurePath(operator).parents[:_MOST_LEVELS]]
    checkouts = [folder for folder in (operator, *above) if os.path.exists(os.path.join(folder, ".git"))]
    builds = [folder for folder in above if os.path.exists(os.path.join(folder, "CMakeLists.txt"))]
    return [*checkouts, *reversed(builds), *above, operator][0]


def forget_headers() -> None:
    """A repository is searched once for all its operators, and a long-lived process may see it change."""
    repository_headers.cache_clear()


@lru_cache(4)
def repository_headers(root: str) -> dict[str, list[str]]:
    by_name = defaultdict(list)
    for _, (parent, folders, names) in zip(range(_MOST_FOLDERS), os.walk(root), strict=False):
        folders[:] = sorted(folder for folder in folders if folder not in _SKIPPED and folder[0] != ".")
        for name in names:
            if name.endswith(SUFFIXES):
                by_name[name].append(os.path.join(parent, name))
    return by_name
