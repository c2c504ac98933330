"""Follows the includes of host sources, and finds the source that defines what the linker misses."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath

from ascinterp.files import Files
from ascinterp.frontend import Options
from ascinterp.frontend.checkouts import DEVKIT
from ascinterp.frontend.parsing import read_source
from ascinterp.host.stand_ins import HEADERS, stand_in
from ascinterp.host.tiling_library import LIBRARY_FOLDERS, TilingLibrary
from ascinterp.lexer import without_comments
from ascinterp.operators.reading import files_below

_NOT_HOST_CODE = {"op_api", "op_graph", "op_kernel", "op_kernel_aicpu", "framework", "tests", "stub", "build"}
# A macro that holds a header's name may be included by another line.
_INCLUDE = re.compile(rb'#[ \t]*(?:include[ \t]*([<"])([^">\r\n]+)|define[ \t]+\w+[ \t]+([<"])([^">\r\n]+\.h\w*)[">])')
_SYMBOL = re.compile(r"(?:(\w+)(?:<.*>)?::)?(operator\b.*|~?\w+)(?:\[abi:\w+\])?(?:<.*>)?$")


@dataclass
class HostUnit:
    """A source, with all that compiling it reads."""

    files: list[str]  # the source comes first
    stand_ins: dict[str, list[Path]] = field(default_factory=dict)  # for each include that is not on the search path


class HostUnits:
    """It knows the sources of the SDK's host helpers. A subclass adds an operator's."""

    def __init__(self, options: Options, files: Files) -> None:
        self._options = options
        self._files = files
        devkit = options.checkout(DEVKIT)
        self.library = TilingLibrary(devkit) if devkit else None
        self.search_dirs: list[str] = []
        self._codes: dict[str, bytes] = {}
        self._includes: dict[str, list[tuple[str, str | list[Path]]]] = {}

    def text(self, file: str) -> bytes:
        return read_source(file, self._files)

    def flags(self, unit: HostUnit) -> list[str]:
        """The macros that it needs. A user's that it never names must not make it be built again."""
        texts = [self.text(file) for file in unit.files]
        defines = self._options.defines.items()
        named = [(name, value) for name, value in defines if any(name.partition("(")[0].encode() in t for t in texts)]
        uses_library = self.library and any(map(self.library.holds, unit.files))
        return [f"-D{name}={value}" for name, value in named] + (
            self.library.flags if self.library and uses_library else []
        )

    def unit(self, source: str) -> HostUnit:
        unit = HostUnit([source])
        for file in unit.files:
            for name, found in self._includes_of(file):
                if not isinstance(found, str):
                    unit.stand_ins[name] = found
                paths = [found] if isinstance(found, str) else [str(p) for p in found if HEADERS not in p.parents]
                unit.files += [path for path in paths if path not in unit.files]
        return unit

    def defining(self, symbols: Iterable[str], used: list[HostUnit]) -> list[str]:
        """For each symbol that the linker misses, the likeliest source that is not yet used."""
        taken = {unit.files[0] for unit in used}
        candidates = [file for file in self._candidates(used) if file not in taken]
        found = (next(self._definers(symbol, candidates), None) for symbol in symbols)
        return sorted(set(filter(None, found)))

    def _candidates(self, used: list[HostUnit]) -> list[str]:
        return self._library_sources

    @cached_property
    def _library_sources(self) -> list[str]:
        folders = self.library.source_folders if self.library else []
        return [file for folder in folders for file in sources_below(folder)]

    def _code(self, file: str) -> bytes:
        if file not in self._codes:
            self._codes[file] = without_comments(self.text(file))
        return self._codes[file]

    def _definers(self, symbol: str, candidates: list[str]) -> Iterator[str]:
        """Those that spell out its class or namespace come first."""
        parts = _SYMBOL.search(symbol.partition("(")[0])
        if not parts:
            return
        owner, name = (os.fsencode(part or "") for part in parts.groups())
        word = name  # a quick test, before the pattern
        if symbol.startswith(("vtable for", "typeinfo for", "VTT for")):
            owner, name = name, rb"~?\w+"
        elif re.match(rb"operator\b", name):
            word, name = b"operator", rb"operator\b[^(;]*"
        start = rb"(?m)^[ \t]*(?!return\b|else\b)[\w:<>*&, \t]*?"
        rest = (
            rb"(?:<[^;{}()]*>)?\s*\([^;{}]*\)[\w\s]*(?:\{|:[^:]|=\s*default)"
            if "(" in symbol or " for " in symbol
            else rb"\s*[=({\[;]"
        )
        for spelling in (rb"\b%b(?:<[^;{}()]*>)?::\s*%b" % (owner, name), rb"\b%b" % name):
            definition = re.compile(start + spelling + rest)
            spelling_it = (file for file in candidates if word in self.text(file))
            yield from (file for file in spelling_it if _is_on_a_line(definition, word, self._code(file)))

    def _includes_of(self, file: str) -> list[tuple[str, str | list[Path]]]:
        """Those under any `#if`. Each is a file on the search path, or else the headers to use in its place."""
        if file not in self._includes:
            self._includes[file] = []
            for groups in _INCLUDE.findall(self.text(file)):
                opener, name = map(os.fsdecode, groups[:2] if groups[1] else groups[2:])
                if (found := self._find(file, name, opener == '"')) is not None:
                    self._includes[file].append((name, found))
        return self._includes[file]

    def _find(self, includer: str, name: str, is_quoted: bool) -> str | list[Path] | None:
        folders = [os.path.dirname(includer)] * is_quoted + self.search_dirs
        if found := next(filter(os.path.isfile, (os.path.join(folder, name) for folder in folders)), None):
            return os.path.realpath(found)
        if os.path.isabs(name) or ".." in PurePath(name).parts or not name.endswith((".h", ".hpp", ".inc")):
            return None
        if self.library and (header := self.library.header(name)):
            return [header]
        if (ours := stand_in(name)) is not None:
            return ours
        if is_quoted and (guessed := self._guess(includer, name)):
            return [guessed]
        return [] if name.startswith(LIBRARY_FOLDERS) else None

    def _guess(self, includer: str, name: str) -> Path | None:
        return None


def _is_on_a_line(definition: re.Pattern[bytes], word: bytes, code: bytes) -> bool:
    """The pattern is slow, so it is tried only on the lines that hold the word, and on the one before each."""
    for found in re.finditer(re.escape(word), code):
        start = code.rfind(b"\n", 0, found.start()) + 1
        before = code.rfind(b"\n", 0, max(start - 1, 0)) + 1
        if definition.match(code, start) or definition.match(code, before):
            return True
    return False


def sources_below(folder: str) -> Iterator[str]:
    for file in files_below(folder):
        *folders, name = file.removeprefix(folder).split(os.sep)
        if name.endswith((".cpp", ".cc")) and not name.startswith("aclnn_") and _NOT_HOST_CODE.isdisjoint(folders):
            yield file
