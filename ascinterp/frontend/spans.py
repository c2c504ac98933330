"""Stretches of source text, and the declarations that stand at a place."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import ClangRange, Cursor
from ascinterp.frontend.parsing import Parse, is_ours
from ascinterp.lexer import tokens


class TextSpan(NamedTuple):
    """Inside a macro, that of the macro's use."""

    file: str
    start: int
    end: int

    @staticmethod
    def of(cursor: Cursor) -> TextSpan:
        return TextSpan.of_range(cursor.extent)

    @staticmethod
    def of_range(extent: ClangRange) -> TextSpan:
        file, _, _, start = extent.start.expanded()
        end = extent.end
        # An end in a macro's argument is given as where that macro starts.
        return TextSpan(file, start, end.expanded()[3] + end.is_in_macro)

    def holds(self, file: str, offset: int) -> bool:
        return self.start <= offset < self.end and file == self.file


class Declarations:
    """The user's declarations as they are written, so without instantiations."""

    def __init__(self, parse: Parse) -> None:
        self._parse = parse
        self._members: dict[int, dict[str, list[tuple[TextSpan, Cursor]]]] = {}

    def around(self, file: str, offset: int) -> list[Cursor]:
        """From the outermost class to the member, variable or function. Namespaces are left out."""
        return list(self._around(self._outermost, file, offset))

    def function_at(self, file: str, offset: int) -> Cursor | None:
        return next((cursor for cursor in self.around(file, offset) if cursor.kind in kinds.FUNCTIONS), None)

    def _around(self, scope: dict[str, list[tuple[TextSpan, Cursor]]], file: str, offset: int) -> Iterator[Cursor]:
        entries = scope.get(file, [])
        found = [cursor for span, cursor in entries if span.start <= offset < span.end]
        for cursor in found or self._cut_short(entries, file, offset):
            yield cursor
            if cursor.kind in (*kinds.CLASSES, kinds.ENUM):
                if cursor.first not in self._members:
                    self._members[cursor.first] = _by_file(_flattened(cursor.children))
                yield from self._around(self._members[cursor.first], file, offset)

    def _cut_short(self, entries: list[tuple[TextSpan, Cursor]], file: str, offset: int) -> list[Cursor]:
        """A declaration seems to end early where clang has dropped its initialiser, its bounds or an attribute."""
        before = [entry for entry in entries if entry[0].end <= offset]
        if not before:
            return []
        span, cursor = max(before, key=lambda entry: entry[0].end)
        if cursor.body:
            return []
        text = self._parse.contents(file)
        if cursor.kind in (*kinds.CLASSES, kinds.ENUM):
            following = next(tokens(text, span.end), None)
            if not following or not (following.text.startswith(b"__attribute") or following.text.isupper()):
                return []
        between = tokens(text, span.end, offset)
        return [] if any(token.text == b";" for token in between) else [cursor]

    @cached_property
    def _outermost(self) -> dict[str, list[tuple[TextSpan, Cursor]]]:
        return _by_file(_flattened(self._parse.declarations))


def _flattened(cursors: Iterable[Cursor]) -> Iterator[Cursor]:
    for cursor in cursors:
        if cursor.kind in (kinds.NAMESPACE, kinds.LINKAGE, kinds.FRIEND):
            yield from _flattened(cursor.children)
        elif cursor.kind in kinds.DECLARATIONS_OF_NAMES and cursor.kind not in kinds.TEMPLATE_PARAMETERS:
            yield cursor


def _by_file(cursors: Iterable[Cursor]) -> dict[str, list[tuple[TextSpan, Cursor]]]:
    entries = [(TextSpan.of(cursor), cursor) for cursor in cursors]
    entries.sort(key=lambda entry: (entry[0].start, -entry[0].end))
    by_file: dict[str, list[tuple[TextSpan, Cursor]]] = defaultdict(list)
    reach: dict[str, int] = defaultdict(int)
    for span, cursor in entries:
        is_instance = cursor.kind in kinds.FUNCTIONS and span.end <= reach[span.file] and cursor.template
        if span.file and not is_ours(span.file) and not is_instance:
            by_file[span.file].append((span, cursor))
            reach[span.file] = max(reach[span.file], span.end)
    return by_file
