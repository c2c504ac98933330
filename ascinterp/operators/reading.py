"""Reads C++ that only the host compiles, as text."""

import os
import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from ascinterp.frontend.text import without_comments

SUFFIXES = (".h", ".hpp", ".cpp", ".cc", ".inc")
_CONDITIONAL = re.compile(r"^[ \t]*#[ \t]*(if\w*|elif|else|endif)\b.*", re.MULTILINE)
_IF_DEFINED = re.compile(r"#\s*(?:ifdef|if\s+defined)[\s(]+(\w+)[\s)]*")


def code_of(path: str) -> str:
    """Without comments. A file that cannot be read is empty here; the parse reports it if it matters."""
    try:
        return _read(path, os.stat(path).st_mtime_ns)
    except OSError:
        return ""


@lru_cache(256)
def _read(path: str, _version: int) -> str:
    with open(path, "rb") as file:
        return without_comments(file.read()).decode("latin-1")


def files_below(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders.sort()
        yield from (os.path.join(parent, name) for name in sorted(names) if name.endswith(SUFFIXES))


def without_branches(text: str, is_undefined: Callable[[str], bool]) -> str:
    """Without what lies under `#ifdef` of a macro that is certain not to be defined."""
    kept, start, depth = [], 0, 0
    for found in _CONDITIONAL.finditer(text):
        if not depth:
            tested = _IF_DEFINED.fullmatch(found[0].strip())
            if tested and is_undefined(tested[1]):
                kept.append(text[start : found.start()])
                depth = 1
        elif found[1].startswith("if"):
            depth += 1
        elif found[1] == "endif" or depth == 1:
            depth -= 1
            start = found.end()
    return "".join(kept) + ("" if depth else text[start:])


def split(text: str) -> list[str]:
    """At the commas that no bracket encloses, without empty parts."""
    parts, depth, start = [], 0, 0
    for found in re.finditer(r"[(){},]", text):
        depth += (found[0] in "({") - (found[0] in ")}")
        if found[0] == "," and depth == 0:
            parts.append(text[start : found.start()])
            start = found.end()
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def calls(text: str, name: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each use of a macro or function whose name matches, and the text between its brackets."""
    end = 0
    for found in re.finditer(rf"\b(?:{name})\s*\(", text):
        depth = 1
        for bracket in _BRACKET.finditer(text, found.end()) if found.start() >= end else ():
            depth += 1 if bracket[0] == "(" else -1
            end = bracket.end()
            if depth == 0:
                yield found, text[found.end() : bracket.start()]
                break


_BRACKET = re.compile(r"[()]")
