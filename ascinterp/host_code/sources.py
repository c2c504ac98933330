"""Chooses the sources of an operator's host code."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePath

from ascinterp.files import Files
from ascinterp.frontend import Options
from ascinterp.frontend.checkouts import OPBASE
from ascinterp.host.units import HostUnit, HostUnits, sources_below
from ascinterp.host_code.chip_folders import tiling_folders
from ascinterp.host_code.registrations import Part, defined_operators, part_of
from ascinterp.operators.entry import HOST_FOLDER, KERNEL_FOLDER
from ascinterp.operators.includes import repository_headers, repository_root
from ascinterp.operators.socs import PATH_MARKS

_HOST_FOLDERS = (HOST_FOLDER, "op_tiling")
_SHARED_FOLDERS = [f"common/{top}/{inner}" for top in ("inc", "include") for inner in ("", "op_host", "op_api")]
_CHIP_FOLDER = re.compile(r"arch\d+")
_SETS_TILING = re.compile(rb"\b(?:Set)?Tiling\s*\(|IMPL_OP_OPTILING")


class HostSources(HostUnits):
    def __init__(self, folder: str, name: str, options: Options, files: Files) -> None:
        """`name` is the operator's, as in OP_ADD."""
        super().__init__(options, files)
        self.folder = folder
        self._name = name
        self._root = repository_root(folder)
        own = [os.path.join(folder, inner) for inner in (*_HOST_FOLDERS, "", KERNEL_FOLDER)]
        above = [parent for parent in PurePath(folder).parents if parent.is_relative_to(self._root)]
        shared = [self._root, *(os.path.join(parent, inner) for parent in above for inner in _SHARED_FOLDERS)]
        self._opbase = options.checkout(OPBASE)
        of_opbase = self._opbase.include_dirs if self._opbase else []
        folders = map(os.path.abspath, (*options.include_dirs, *own, *of_opbase, *shared))
        self.search_dirs = [folder for folder in dict.fromkeys(folders) if os.path.isdir(folder)]
        self._tiling_folders = tiling_folders(folder, options.arch)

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

    def _candidates(self, used: list[HostUnit]) -> list[str]:
        headers = dict.fromkeys(file for unit in used for file in unit.files[1:])
        folders = dict.fromkeys(folder for header in headers for folder in self._source_folders(header))
        nearby = dict.fromkeys([*self._own, *(file for folder in folders for file in sources_below(folder))])
        return sorted(nearby, key=lambda file: self._chip_rank(file) == 2)

    @cached_property
    def _own(self) -> list[str]:
        return [file for inner in _HOST_FOLDERS for file in sources_below(os.path.join(self.folder, inner))]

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
        elif self.library and self.library.holds(header):
            yield from self.library.source_folders
        elif KERNEL_FOLDER not in PurePath(header).parts:
            above = [folder for folder in PurePath(header).parents if folder.is_relative_to(self._root)]
            yield from (str(folder) for folder in above if folder.name in _HOST_FOLDERS)
            yield from (str(folder.with_name("src")) for folder in above if folder.name in ("inc", "include"))
            if len(above) > 1:
                yield os.path.dirname(header)

    def _guess(self, includer: str, name: str) -> Path | None:
        """The build has include paths that we do not know."""
        named = repository_headers(self._root).get(os.path.basename(name), ())
        fitting = [path for path in named if path.endswith(os.sep + name) and "stub" not in PurePath(path).parts]
        return Path(max(fitting, key=lambda path: len(os.path.commonpath((path, includer))))) if fitting else None
