"""Chooses the sources of an operator's host code, and follows their includes."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath

from ascinterp.files import Files
from ascinterp.frontend import Options
from ascinterp.frontend.checkouts import DEVKIT, OPBASE
from ascinterp.frontend.parsing import read_source
from ascinterp.host_code.chip_folders import tiling_folders
from ascinterp.host_code.library import LIBRARY_FOLDERS, TilingLibrary
from ascinterp.host_code.registrations import Part, defined_operators, part_of
from ascinterp.host_code.stand_ins import HEADERS, stand_in
from ascinterp.lexer import without_comments
from ascinterp.operators.entry import HOST_FOLDER, KERNEL_FOLDER
from ascinterp.operators.includes import repository_headers, repository_root
from ascinterp.operators.reading import files_below
from ascinterp.operators.socs import PATH_MARKS

_HOST_FOLDERS = (HOST_FOLDER, "op_tiling")
_SHARED_FOLDERS = [f"common/{top}/{inner}" for top in ("inc", "include") for inner in ("", "op_host", "op_api")]
_NOT_HOST_CODE = {"op_api", "op_graph", "op_kernel", "op_kernel_aicpu", "framework", "tests", "stub", "build"}
_CHIP_FOLDER = re.compile(r"arch\d+")
# A macro that holds a header's name may be included by another line.
_INCLUDE = re.compile(rb'#[ \t]*(?:include[ \t]*([<"])([^">\r\n]+)|define[ \t]+\w+[ \t]+([<"])([^">\r\n]+\.h\w*)[">])')
_SETS_TILING = re.compile(rb"\b(?:Set)?Tiling\s*\(|IMPL_OP_OPTILING")
_SYMBOL = re.compile(r"(?:(\w+)(?:<.*>)?::)?(operator\b.*|~?\w+)(?:\[abi:\w+\])?(?:<.*>)?$")


@dataclass
class HostUnit:
    """A source, with all that compiling it reads."""

    files: list[str]  # the source comes first
    stand_ins: dict[str, list[Path]] = field(default_factory=dict)  # for each include that is not on the search path


class HostSources:
    def __init__(self, folder: str, name: str, options: Options, files: Files) -> None:
        """`name` is the operator's, as in OP_ADD."""
        self.folder = folder
        self._name = name
        self._options = options
        self._files = files
        self._root = repository_root(folder)
        own = [os.path.join(folder, inner) for inner in (*_HOST_FOLDERS, "", KERNEL_FOLDER)]
        above = [parent for parent in PurePath(folder).parents if parent.is_relative_to(self._root)]
        shared = [self._root, *(os.path.join(parent, inner) for parent in above for inner in _SHARED_FOLDERS)]
        self._opbase, devkit = options.checkout(OPBASE), options.checkout(DEVKIT)
        self._library = TilingLibrary(devkit) if devkit else None
        of_opbase = self._opbase.include_dirs if self._opbase else []
        folders = map(os.path.abspath, (*options.include_dirs, *own, *of_opbase, *shared))
        self.search_dirs = [folder for folder in dict.fromkeys(folders) if os.path.isdir(folder)]
        self._tiling_folders = tiling_folders(folder, options.arch)
        self._includes: dict[str, list[tuple[str, str | list[Path]]]] = {}

    def text(self, file: str) -> bytes:
        return read_source(file, self._files)

    def flags(self, unit: HostUnit) -> list[str]:
        """The macros that it needs. A user's that it never names must not make it be built again."""
        texts = [self.text(file) for file in unit.files]
        defines = self._options.defines.items()
        named = [(name, value) for name, value in defines if any(name.partition("(")[0].encode() in t for t in texts)]
        uses_library = self._library and any(PurePath(file).is_relative_to(self._library.root) for file in unit.files)
        return [f"-D{name}={value}" for name, value in named] + (
            self._library.flags if self._library and uses_library else []
        )

    @cached_property
    def parts(self) -> dict[str, Part]:
        """What each of the operator's own sources registers for it."""
        neighbours = {name for file in self._own for name in defined_operators(self.text(file))} - {self._name.encode()}
        return {file: part for file in self._own if (part := part_of(self.text(file), neighbours))}

    @cached_property
    def registering(self) -> list[str]:
        """The sources that run by themselves. The chip's own come last, so that what they register wins."""
        found = list(self.parts)
        has_own_folder = any(self._chip_rank(file) == 0 for file in found)
        has_tiling = any(self._chip_rank(file) == 1 and b"Tiling" in self.text(file) for file in found)
        # Newer chips may be given an older one's folder.
        chosen = [file for file in found if self._chip_rank(file) < 2 or not (has_own_folder or has_tiling)]
        if not any(_SETS_TILING.search(self.text(file)) for file in chosen):
            chosen += self._tilings_elsewhere()[:1]
        return sorted(chosen, key=self._chip_rank, reverse=True)

    def _tilings_elsewhere(self) -> list[str]:
        """Operators may share one folder's tiling. A folder with this one's name is another version of it."""
        named = repository_headers(self._root).items()
        files = (file for name, files in named if name.endswith(".cpp") and "tiling" in name for file in files)
        others = (
            file for file in files if os.path.basename(self.folder) not in Path(file).relative_to(self._root).parts
        )
        registration = f"IMPL_OP_OPTILING({self._name})".encode()
        found = (file for file in others if os.access(file, os.R_OK) and registration in Path(file).read_bytes())
        return sorted((file for file in found if self._chip_rank(file) < 2), key=self._chip_rank)

    def defining(self, symbols: Iterable[str], used: list[HostUnit]) -> list[str]:
        """For each symbol that the linker misses, the likeliest source that is not yet used."""
        taken = {unit.files[0] for unit in used}
        headers = dict.fromkeys(file for unit in used for file in unit.files[1:])
        folders = dict.fromkeys(folder for header in headers for folder in self._source_folders(header))
        nearby = dict.fromkeys([*self._own, *(file for folder in folders for file in _sources_below(folder))])
        candidates = sorted((file for file in nearby if file not in taken), key=lambda file: self._chip_rank(file) == 2)
        found = (next(self._definers(symbol, candidates), None) for symbol in symbols)
        return sorted(set(filter(None, found)))

    def unit(self, source: str) -> HostUnit:
        unit = HostUnit([source])
        for file in unit.files:
            for name, found in self._includes_of(file):
                if not isinstance(found, str):
                    unit.stand_ins[name] = found
                paths = [found] if isinstance(found, str) else [str(p) for p in found if HEADERS not in p.parents]
                unit.files += [path for path in paths if path not in unit.files]
        return unit

    @cached_property
    def _own(self) -> list[str]:
        return [file for inner in _HOST_FOLDERS for file in _sources_below(os.path.join(self.folder, inner))]

    def _chip_rank(self, file: str) -> int:
        """0 in this chip's folder, 2 in another chip's, and else 1."""
        inner = os.path.relpath(file, os.path.join(self.folder, HOST_FOLDER)).partition(os.sep)[0]
        if inner in self._tiling_folders or (self._tiling_folders and _CHIP_FOLDER.fullmatch(inner)):
            return 0 if self._tiling_folders.get(inner) else 2
        chips = list(filter(_CHIP_FOLDER.fullmatch, PurePath(os.path.relpath(file, self._root)).parts))
        return 1 if not chips else 0 if chips[-1] in PATH_MARKS[self._options.arch] else 2

    def _source_folders(self, header: str) -> Iterator[str]:
        """Where the functions of a header may be defined."""
        if self._opbase and PurePath(header).is_relative_to(self._opbase.root):
            yield os.path.join(self._opbase.root, "src", "op_common")
        elif self._library and PurePath(header).is_relative_to(self._library.root):
            yield from self._library.source_folders
        elif KERNEL_FOLDER not in PurePath(header).parts:
            above = [folder for folder in PurePath(header).parents if folder.is_relative_to(self._root)]
            yield from (str(folder) for folder in above if folder.name in _HOST_FOLDERS)
            yield from (str(folder.with_name("src")) for folder in above if folder.name in ("inc", "include"))
            if len(above) > 1:
                yield os.path.dirname(header)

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
            texts = ((file, self.text(file)) for file in candidates)
            yield from (file for file, text in texts if word in text and definition.search(without_comments(text)))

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
        if self._library and (header := self._library.header(name)):
            return [header]
        if (ours := stand_in(name)) is not None:
            return ours
        # The build has include paths that we do not know.
        named = repository_headers(self._root).get(os.path.basename(name), ()) if is_quoted else ()
        fitting = [path for path in named if path.endswith(os.sep + name) and "stub" not in PurePath(path).parts]
        if fitting:
            return [Path(max(fitting, key=lambda path: len(os.path.commonpath((path, includer)))))]
        return [] if name.startswith(LIBRARY_FOLDERS) else None


def _sources_below(folder: str) -> Iterator[str]:
    for file in files_below(folder):
        *folders, name = PurePath(os.path.relpath(file, folder)).parts
        if name.endswith((".cpp", ".cc")) and not name.startswith("aclnn_") and _NOT_HOST_CODE.isdisjoint(folders):
            yield file
