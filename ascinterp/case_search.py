"""Tells case files from the other TOML files of a project."""

import re
import tomllib
from pathlib import Path
from typing import Any, Literal

from ascinterp.cases.case import KEYS, LARGEST_FILE, SOURCE_SUFFIXES, is_operator, source_beside
from ascinterp.lexer import regex

CONFIGURATIONS = ("pyproject.toml", "ascinterp.toml")
_LAUNCH_KEYS = {"args", "sizes", "kernel", "epilogue", "golden", "expect"}
_LAUNCH_TEXT = regex(rf"^\W*?({'|'.join(sorted(_LAUNCH_KEYS))})\s*[=\].]", re.MULTILINE)
_SOURCE_TEXT = regex(r"""^\W*?source\s*=\s*["'](.*?)["']""", re.MULTILINE)


def kind_of(path: Path) -> Literal["case", "doubtful", "other"]:
    """A doubtful file has something of a case, but may well be another tool's."""
    if path.name in CONFIGURATIONS:
        return "other"
    text = _text(path)
    beside = source_beside(path)
    has_source = bool(beside) or any(map(_is_source, _named_sources(path, text)))
    table = _table(text)
    if table is None:
        launches = bool(_LAUNCH_TEXT.search(text))
        return "case" if (has_source and launches) or (beside and beside.suffix == ".asc") else "doubtful"
    launches = not _LAUNCH_KEYS.isdisjoint(table)
    has_only_our_keys = bool(table) and table.keys() <= set(KEYS)
    if (has_source and (launches or has_only_our_keys)) or (beside and beside.suffix == ".asc"):
        return "case"
    if has_only_our_keys and "args" in table and table.keys() & _LAUNCH_KEYS - {"args"}:  # its source is gone
        return "case"
    return "doubtful" if launches or (beside and beside.is_file()) else "other"


def cases_of(source: Path) -> list[Path]:
    """The case files in a source's folder that launch it."""

    def launches_it(case: Path) -> bool:
        own = next(iter(_named_sources(case, _text(case))), None) or source_beside(case)
        return own is not None and own.resolve() == source.resolve()

    return [case for case in sorted(source.parent.glob("*.toml")) if launches_it(case) and kind_of(case) != "other"]


def _text(path: Path) -> str:
    """One that cannot be read is taken for broken, and its run says why."""
    try:
        with path.open("rb") as file:
            return file.read(LARGEST_FILE).decode("utf-8-sig", "replace")
    except OSError:
        return "?"


def _table(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return None


def _named_sources(path: Path, text: str) -> list[Path]:
    """From the text above the first table, so that a broken file still tells."""
    return [path.parent / name for name in _SOURCE_TEXT.findall(text.partition("\n[")[0]) if "\0" not in name]


def _is_source(file: Path) -> bool:
    return file.suffix in SOURCE_SUFFIXES or is_operator(file) or is_operator(file.parent)
