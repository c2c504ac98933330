"""Finds macros and calls in C++ that is not parsed: host code, and a kernel whose options are yet to be chosen."""

import codecs
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple

from ascinterp.files import Files
from ascinterp.lexer import COMMENT, NAME, NUMBER, OPERATOR, QUOTED, RAW_STRING

SUFFIXES = (".h", ".hpp", ".cpp", ".cc", ".inc")
DIRECTIVE_END = "\n"

Words = Sequence[str]  # the spellings of tokens. A directive runs from "#" to DIRECTIVE_END


class MacroCall(NamedTuple):
    """A use of a macro or a function."""

    name: str
    start: int
    inside: Words  # between its brackets

    @property
    def arguments(self) -> list[Words]:
        """Split at the commas that no bracket encloses, without empty parts."""
        parts: list[list[str]] = [[]]
        depth = 0
        for word in self.inside:
            depth += (word in ("(", "{")) - (word in (")", "}"))
            if word == "," and depth == 0:
                parts.append([])
            else:
                parts[-1].append(word)
        return [part for part in parts if part]

    @property
    def texts(self) -> list[str]:
        return [spelled(argument) for argument in self.arguments]


def text_of(path: str, files: Files) -> bytes:
    """A file that cannot be read is empty here; the parse reports it if it matters."""
    try:
        return files.read(path)
    except OSError:
        return b""


@lru_cache(256)
def words_of(text: bytes) -> Words:
    words = []
    for directive, word, _ in _word().findall(text.removeprefix(codecs.BOM_UTF8).decode("latin-1")):
        if word:
            words.append(word)
        elif directive:
            inside = _word().findall(directive.replace("#", " "))
            words += ["#", *(word for _, word, _ in inside if word), DIRECTIVE_END]
    return words


@cache
def _word() -> re.Pattern[str]:
    directive = rf"\#(?:{COMMENT}|{QUOTED}|\\\r?\n|[^\r\n])*+"
    word = f"{RAW_STRING}|{NAME}|{QUOTED}|{NUMBER}|{OPERATOR}"
    return re.compile(rf"\s*+(?:{COMMENT}|({directive})|({word})|\\|\Z)", re.DOTALL | re.ASCII)


def files_below(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders.sort()
        yield from (os.path.join(parent, name) for name in sorted(names) if name.endswith(SUFFIXES))


def spelled(words: Words) -> str:
    """As C++ text, with spaces only where they are needed or usual."""
    text = ""
    for word in words:
        last, first = text[-1:], word[0]
        would_join = (last + first).replace("_", "a").isalnum() or last + first in ("++", "--", "&&")
        text += " " * bool(last and (would_join or last == ",")) + word
    return text


def number_of(word: str) -> int | None:
    """The value of a decimal literal such as `10UL`."""
    digits = word.rstrip("uUlL")
    return int(digits) if digits.isascii() and digits.isdecimal() and len(digits) <= 20 else None


def at(words: Words, place: int) -> str:
    return words[place] if 0 <= place < len(words) else ""


def places(words: Words, *names: str) -> list[int]:
    """Where these words stand, in order."""
    found = []
    for name in names:
        place = -1
        with suppress(ValueError):
            while True:
                place = words.index(name, place + 1)
                found.append(place)
    return sorted(found)


def up_to(words: Words, start: int, *ends: str) -> Words:
    """From `start` to just before the first of `ends`."""
    end = next((place for place in range(start, len(words)) if words[place] in ends), len(words))
    return words[start:end]


def enclosed(words: Words, opener: int) -> Words:
    """What lies between a bracket and its partner."""
    closer = {"(": ")", "{": "}"}[words[opener]]
    depth = 0
    for place in range(opener, len(words)):
        depth += (words[place] == words[opener]) - (words[place] == closer)
        if depth == 0:
            return words[opener + 1 : place]
    return words[opener + 1 :]


def calls(words: Words, *names: str) -> Iterator[MacroCall]:
    """Those that lie inside another are left out."""
    end = 0
    for place in places(words, *names):
        if place >= end and at(words, place + 1) == "(":
            call = MacroCall(words[place], place, enclosed(words, place + 1))
            end = place + len(call.inside)
            yield call


def starting_with(prefix: str, words: Iterable[str]) -> list[str]:
    return [word for word in words if word.startswith(prefix)]


def directives(words: Words) -> Iterator[tuple[int, Words]]:
    """Where each starts, and its words after the `#`."""
    for place in places(words, "#"):
        if directive := up_to(words, place + 1, DIRECTIVE_END):
            yield place, directive


def branches_around(words: Words, place: int) -> set[int]:
    """Where each branch of an `#if` starts that holds this word."""
    starts: list[int] = []
    for start, (kind, *_) in directives(words[:place]):
        if kind.startswith(("el", "endif")):
            del starts[-1:]
        if kind.startswith(("if", "el")):
            starts.append(start)
    return set(starts)


def without_branches(words: Words, is_undefined: Callable[[str], bool]) -> Words:
    """Without what lies under `#ifdef` of a macro that is certain not to be defined."""
    kept: list[str] = []
    start = depth = 0
    for place, (kind, *rest) in directives(words):
        if not depth:
            match [kind, *(word for word in rest if word not in ("(", ")"))]:
                case ["ifdef", macro] | ["if", "defined", macro] if is_undefined(macro):
                    kept += words[start:place]
                    depth = 1
        elif kind.startswith("if"):
            depth += 1
        elif kind == "endif" or (kind in ("else", "elif") and depth == 1):
            depth -= 1
            start = place
    return kept if depth else [*kept, *words[start:]]
