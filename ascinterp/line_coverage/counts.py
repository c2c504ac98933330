"""Adds up how often each line and function ran, over launches, sources and processes."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from ascinterp import ir
from ascinterp.findings import Location
from ascinterp.frontend import Source
from ascinterp.interpreter.counting import counted_statements
from ascinterp.line_coverage.written import WrittenBlock, plain_name, written_functions
from ascinterp.machine.machine import Machine

_OURS = os.path.dirname(os.path.dirname(__file__))  # such as the kernel that drives an epilogue


@dataclass
class FileCounts:
    """All by line."""

    compiled: Counter[int] = field(default_factory=Counter)  # the lines of the functions that were entered
    entries: Counter[int] = field(default_factory=Counter)
    names: dict[int, str] = field(default_factory=dict)
    blocks: set[WrittenBlock] = field(default_factory=set)

    def lines(self) -> dict[int, int]:
        """In a block that was compiled, a line with no code is left out. In any other, each statement is unreached."""
        compiled = sorted(self.compiled)
        counts = dict.fromkeys(self.names, 0)
        for first, last, lines in self.blocks:
            if bisect_left(compiled, first) == bisect_left(compiled, last + 1):
                counts |= dict.fromkeys(lines, 0)
        return dict(sorted({**counts, **self.compiled}.items()))

    def merge(self, other: FileCounts) -> None:
        self.compiled.update(other.compiled)
        self.entries.update(other.entries)
        self.names = other.names | self.names
        self.blocks |= other.blocks


class LineCoverage:
    """Give it each launch that ran with `Settings.counts_lines`. Files go by their real paths."""

    def __init__(self) -> None:
        self.files: defaultdict[str, FileCounts] = defaultdict(FileCounts)
        self._sources: set[Source] = set()
        self._users_files: dict[str, tuple[str, int]] = {}  # the real path and the last line, by the parse's name

    def add_source(self, source: Source) -> None:
        if source in self._sources:
            return
        self._sources.add(source)
        for other in source.linked:
            self.add_source(other)
        functions = written_functions(source)
        folders = [_OURS, *(folder for sdk in source.options.sdk for folder in sdk.include_dirs)]
        libraries = tuple(os.path.realpath(folder) + os.sep for folder in folders)
        for file in {source.path, *source.unit("vector").includes, *source.unit("cube").includes}:
            path = os.path.realpath(file)
            if os.path.isfile(path) and (file == source.path or not path.startswith(libraries)):
                self._users_files[file] = path, len(source.files.lines(file))
        for place, function in functions.items():
            if counts := self._counts_at(place):
                counts.names.setdefault(place.line, function.name)
                counts.blocks.update(function.blocks)

    def add_launch(self, machine: Machine) -> None:
        if machine.source:
            self.add_source(machine.source)
        for function, entries in machine.passes.items():
            if not isinstance(function, ir.Function) or not (counts := self._counts_at(function.location)):
                continue
            lines = {each.location[:2]: machine.passes.get(each, 0) for each in counted_statements(function)}
            if "vec_scope" in function.qualifiers:
                lines.pop(function.location[:2], None)  # the function around it counts that line
            else:
                lines[function.location[:2]] = entries
                counts.entries[function.location.line] += entries
                counts.names.setdefault(function.location.line, plain_name(function))
            for (file, line), passes in lines.items():
                if file == function.location.file:
                    counts.compiled[line] += passes

    def _counts_at(self, place: Location) -> FileCounts | None:
        """None in a library, and in code that we generated or appended."""
        path, last_line = self._users_files.get(place.file, ("", 0))
        return self.files[path] if 0 < place.line <= last_line else None

    def merge(self, other: LineCoverage) -> None:
        for path, counts in other.files.items():
            self.files[path].merge(counts)

    def reached(self) -> set[tuple[str, int]]:
        return {(path, line) for path, counts in self.files.items() for line in +counts.compiled}

    def unreached(self) -> dict[str, list[int]]:
        """The lines that nothing reached, by file."""
        missed = {path: [n for n, passes in file.lines().items() if not passes] for path, file in self.files.items()}
        return {path: lines for path, lines in sorted(missed.items()) if lines}

    def summary(self) -> str:
        reached = len(self.reached())
        return f"{reached:,} of {reached + sum(map(len, self.unreached().values())):,} lines were reached"

    def as_record(self) -> dict[str, Any]:
        """Plain data, which can be sent to another process."""
        return {
            path: [[*file.compiled.items()], [*file.entries.items()], [*file.names.items()], [*map(tuple, file.blocks)]]
            for path, file in self.files.items()
        }

    def add_record(self, record: dict[str, Any]) -> None:
        for path, (compiled, entries, names, blocks) in record.items():
            written = {WrittenBlock(first, last, tuple(lines)) for first, last, lines in blocks}
            self.files[path].merge(FileCounts(Counter(dict(compiled)), Counter(dict(entries)), dict(names), written))
