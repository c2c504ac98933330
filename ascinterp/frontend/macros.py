"""What the preprocessor did to the user's files: the macros, their uses, and the parts that it left out."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import skipped_ranges
from ascinterp.frontend.parsing import Parse, is_ours
from ascinterp.frontend.spans import TextSpan
from ascinterp.lexer import Token, regex, tokens

_REST_OF_LINE = regex(rb"(?:\\\r?\n|[^\r\n/]|/(?!\*))*")
_OPENERS = (b"if", b"ifdef", b"ifndef")
_NO_MACROS = (b"defined", b"true", b"false", b"and", b"or", b"not")


class _Directive(NamedTuple):
    start: int
    keyword: bytes
    rest: list[Token]


class Macros:
    def __init__(self, parse: Parse) -> None:
        self._parse = parse

    @cached_property
    def uses(self) -> dict[str, dict[int, int]]:
        """For each file, where each use ends by where it starts. `#ifdef` uses a macro too."""
        uses: dict[str, dict[int, int]] = defaultdict(dict)
        for span in self._spans(kinds.MACRO_USE):
            uses[span.file][span.start] = span.end
        return uses

    @cached_property
    def skipped(self) -> dict[str, list[TextSpan]]:
        skipped: dict[str, list[TextSpan]] = defaultdict(list)
        for span in map(TextSpan.of_range, skipped_ranges(self._parse.handle)):
            if span.file and not is_ours(span.file):
                rest = _REST_OF_LINE.match(self._parse.contents(span.file), span.end)  # such as an `#elif`'s condition
                skipped[span.file].append(span._replace(end=rest.end()) if rest else span)
        return skipped

    def is_skipped(self, file: str, offset: int) -> bool:
        return any(span.start < offset < span.end for span in self.skipped[file])

    def bringing_in(self, name: bytes) -> list[bytes]:
        """The macros that may expand to this name."""
        found = list(self._users.get(name, ()))
        for macro in found:
            found += [outer for outer in self._users.get(macro, ()) if outer not in found]
        return found

    def undefined_in(self, file: str, start: int = 0) -> list[str]:
        """The macros that conditions from `start` on ask for, and that nothing defines."""
        directives = self._directives(file)
        return [
            name
            for index, directive in enumerate(directives)
            if directive.start >= start and not _is_guard(directives, index)
            for name in self._undefined(file, directive)
        ]

    def undefined_around(self, file: str, offset: int) -> list[str]:
        """The same, for the conditions that led to this place."""
        directives = self._directives(file)
        groups: list[list[str]] = [[]]
        for index, directive in enumerate(directives):
            if directive.start >= offset:
                break
            if directive.keyword in _OPENERS:
                groups.append([])
            if directive.keyword == b"endif" and groups[1:]:
                groups.pop()
            elif not _is_guard(directives, index):
                groups[-1] += self._undefined(file, directive)
        return [name for group in groups for name in group]

    def _undefined(self, file: str, directive: _Directive) -> list[str]:
        if directive.keyword != b"elif" and (
            directive.keyword not in _OPENERS or self.is_skipped(file, directive.start)
        ):
            return []
        names = (token for token in directive.rest if token.kind == "name" and token.text not in _NO_MACROS)
        return [os.fsdecode(name.text) for name in names if name.start not in self.uses[file]]

    def _directives(self, file: str) -> list[_Directive]:
        text, found = self._parse.contents(file), []
        for token in tokens(text):
            if token.kind == "directive" and (parts := list(tokens(text, token.start + 1, token.end, False))):
                found.append(_Directive(token.start, parts[0].text, parts[1:]))
        return found

    @cached_property
    def _users(self) -> dict[bytes, list[bytes]]:
        users: dict[bytes, list[bytes]] = defaultdict(list)
        for span in self._spans(kinds.MACRO):
            parts = tokens(self._parse.contents(span.file), span.start, span.end, whole_directives=False)
            macro, *body = (token.text for token in parts if token.kind == "name")
            for name in dict.fromkeys(body):
                users[name].append(macro)
        return users

    def _spans(self, kind: int) -> Iterator[TextSpan]:
        spans = (TextSpan.of(cursor) for cursor in self._parse.root.children if cursor.kind == kind)
        return (span for span in spans if span.file and not is_ours(span.file))


def _is_guard(directives: list[_Directive], index: int) -> bool:
    """`#ifndef NAME` and then a bare `#define NAME`."""
    test, following = directives[index], directives[index + 1 : index + 2]
    if test.keyword != b"ifndef" or not following or following[0].keyword != b"define":
        return False
    return [token.text for token in following[0].rest] == [token.text for token in test.rest]
