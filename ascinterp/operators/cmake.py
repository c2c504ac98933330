"""Reads the commands of CMakeLists.txt files, without running CMake."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ascinterp.lexer import regex

_WORD = regex(
    r"""\#\[(?P<level>=*)\[.*?(?:\](?P=level)\]|\Z) | \#[^\r\n]*
    | "(?P<quoted>(?:\\.|[^"\\])*+)"? | (?P<plain>[()]|(?:\\.|[^\s()\#"\\])++)""",
    re.VERBOSE | re.DOTALL,
)
_VARIABLE = regex(r"\$\{(\w+)\}")
_LONGEST_VALUE = 1 << 16
_TRUTHS = dict.fromkeys(("1", "ON", "YES", "TRUE", "Y"), True) | dict.fromkeys(("0", "OFF", "NO", "FALSE", "N"), False)

ConditionTest = Callable[[list[str]], bool | None]  # for what the files alone do not decide; None if it cannot either


class CMakeCommand(NamedTuple):
    name: str  # in lower case
    arguments: list[str]  # with the variables that are known put in, and lists spread

    def after(self, keyword: str, keywords: Iterable[str]) -> list[str]:
        """The values of a keyword, which run up to the next of `keywords`."""
        rest = self.arguments[self.arguments.index(keyword) + 1 :] if keyword in self.arguments else []
        return rest[: next((place for place, word in enumerate(rest) if word in keywords), len(rest))]


class CMakeReader:
    """Give it a project's files from the top down, since each inherits the variables of those above."""

    def __init__(self, test: ConditionTest) -> None:
        self.variables: dict[str, str] = {}
        self._test = test

    def commands(self, text: str) -> Iterator[CMakeCommand]:
        """Those that may run. Under a condition that cannot be decided, every branch may."""
        blocks: list[tuple[bool, bool]] = []  # whether each is skipped, and whether a branch of it is certainly taken
        for name, words in _commands(text):
            command = CMakeCommand(name, [part for word in words for part in self._expanded(word).split(";")])
            if name in ("if", "function", "macro"):
                truth = self._truth(command.arguments) if name == "if" else False
                blocks.append((truth is False, truth is True))
            elif name in ("elseif", "else") and blocks:
                _, was_taken = blocks.pop()
                truth = self._truth(command.arguments) if name == "elseif" else True
                blocks.append((was_taken or truth is False, was_taken or truth is True))
            elif name in ("endif", "endfunction", "endmacro"):
                del blocks[-1:]
            elif command.arguments and not any(is_skipped for is_skipped, _ in blocks):
                self._assign(command)
                yield command

    def _expanded(self, word: str) -> str:
        return _VARIABLE.sub(lambda found: self.variables.get(found[1], found[0]), word)[:_LONGEST_VALUE]

    def _assign(self, command: CMakeCommand) -> None:
        first, *rest = command.arguments
        if command.name == "set":
            self.variables[first] = ";".join(command.after(first, ("CACHE", "PARENT_SCOPE")))[:_LONGEST_VALUE]
        elif command.name == "option":
            self.variables.setdefault(first, rest[1] if len(rest) > 1 else "OFF")
        elif command.name in ("list", "string") and first == "APPEND" and rest:
            self.variables[rest[0]] = ";".join([self.variables.get(rest[0], ""), *rest[1:]])[:_LONGEST_VALUE]

    def _truth(self, words: list[str]) -> bool | None:
        is_negated = words[:1] == ["NOT"] and "AND" not in words and "OR" not in words
        words = words[is_negated:]
        truth = _TRUTHS.get(self.variables.get(words[0], words[0]).upper()) if len(words) == 1 else self._test(words)
        return None if truth is None else truth != is_negated


def text_of_build_file(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig", "replace") if file.is_file() else ""
    except OSError:
        return ""


def _commands(text: str) -> Iterator[tuple[str, list[str]]]:
    name, depth = "", 0
    words: list[str] = []
    for found in _WORD.finditer(text):
        plain, quoted = found["plain"], found["quoted"]
        depth += (plain == "(") - (plain == ")" and depth > 0)
        if plain == ")" and depth == 0:
            yield name, words
            words = []
        elif plain and depth == 0:
            name = plain.lower()
        elif depth and plain not in ("(", ")") and (plain or quoted):
            words.append(plain or quoted)
