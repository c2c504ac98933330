"""Tells from its text whether a file may hold device code. That only chooses what to parse."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from ascinterp.frontend import Options
from ascinterp.lint_rules.files import INCLUDE, contents

_QUALIFIER = re.compile(rb"__(?:aicore|sim[dt]_vf|sim[dt]_callee|vector|cube|mix|VEC_SCOPE)__")
_DEFINE = re.compile(rb"#[ \t]*define[ \t]+(\w+)((?:\\\r?\n|[^\n])*)")
_WORD = re.compile(rb"\w+")
_SDK_HEADER = "kernel_operator.h"


class _Skimmed(NamedTuple):
    includes: list[str]
    macros: list[tuple[bytes, bytes]]  # name and expansion
    has_qualifier: bool


class DeviceFiles:
    """Reads each header once."""

    def __init__(self) -> None:
        self._headers: dict[str, _Skimmed] = {}

    def holds_device_code(self, file: str, options: Options) -> bool:
        """By a qualifier, by a macro that spells one, or by a launch of a header's kernel."""
        text = contents(file)
        if file.endswith(".asc") or _QUALIFIER.search(text):
            return True
        own = _skim(text)
        if b"__global__" in text and any(name.endswith(_SDK_HEADER) for name in own.includes):
            return True
        headers = list(self._included(file, own, options))
        if b"<<<" in text and any(header.has_qualifier for header in headers):
            return True
        macros = [(os.fsencode(name.partition("(")[0]), os.fsencode(value)) for name, value in options.defines.items()]
        if not any(header.has_qualifier for header in headers) and not any(_QUALIFIER.search(v) for _, v in macros):
            return False
        macros += [macro for header in headers for macro in header.macros]
        return not _spelling_qualifiers(macros).isdisjoint(_WORD.findall(text))

    def _included(self, file: str, skimmed: _Skimmed, options: Options) -> Iterator[_Skimmed]:
        pending, seen = [(file, skimmed)], {os.path.realpath(file)}
        for includer, found in pending:
            for name in found.includes:
                places = (os.path.join(folder, name) for folder in (os.path.dirname(includer), *options.include_dirs))
                place = next(filter(os.path.isfile, places), None)
                if place and os.access(place, os.R_OK) and (header := os.path.realpath(place)) not in seen:
                    seen.add(header)
                    if header not in self._headers:
                        self._headers[header] = _skim(contents(header))
                    pending.append((place, self._headers[header]))
                    yield self._headers[header]


def _skim(text: bytes) -> _Skimmed:
    includes = [os.fsdecode(name) for name in INCLUDE.findall(text)]
    return _Skimmed(includes, _DEFINE.findall(text), bool(_QUALIFIER.search(text)))


def _spelling_qualifiers(macros: list[tuple[bytes, bytes]]) -> set[bytes]:
    """The macros that expand to a qualifier, at once or through others."""
    users: dict[bytes, list[bytes]] = {}
    for name, expansion in macros:
        for word in _WORD.findall(expansion):
            users.setdefault(word, []).append(name)
    found: set[bytes] = set()
    pending = [word for word in users if _QUALIFIER.fullmatch(word)]
    for word in pending:
        new = [name for name in users.get(word, ()) if name not in found]
        found.update(new)
        pending += new
    return found
