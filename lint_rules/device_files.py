"""Tells from its text whether a file may hold device code. That only chooses what to parse."""

import os
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ascinterp.frontend import Options
from ascinterp.lexer import regex
from ascinterp.lint_rules.files import contents, included_names, is_header

_QUALIFIER = regex(rb"__(?:aicore|sim[dt]_vf|sim[dt]_callee|vector|cube|mix|VEC_SCOPE)__")
_DEFINE = regex(rb"#[ \t]*define[ \t]+(\w+)((?:[^\n\\]+|\\\r?\n|\\)*+)")
# These give a source away even if the header that spells its qualifiers is missing.
_DEVICE_TYPE = regex(rb"(?:Local|Global)Tensor<|HardEvent::")
_WORD = regex(rb"\w+")
_SDK_HEADER = "kernel_operator.h"


def may_hold_kernel(text: bytes) -> bool:
    return b"__global__" in text or b"<<<" in text or bool(_DEVICE_TYPE.search(text))


class _Header(NamedTuple):
    includes: list[str]
    has_qualifier: bool
    has_kernel: bool  # or a launch


class DeviceFiles:
    """Reads each header once, unless one of those that a file includes has a qualifier."""

    def __init__(self) -> None:
        self._header = cache(_skim)
        self._find = cache(_find)

    def holds_device_code(self, file: str, options: Options) -> bool:
        """By a qualifier, by a macro that spells one, or as the source that compiles a header's."""
        text = _text_of(file, options)
        if file.endswith(".asc") or _QUALIFIER.search(text):
            return True
        includes = included_names(text)
        uses_sdk = not is_header(file) and any(name.endswith(_SDK_HEADER) for name in includes)
        is_kernel = b"__global__" in text and (uses_sdk or b"__gm__" in text or b"GM_ADDR" in text)
        if is_kernel or (not is_header(file) and _DEVICE_TYPE.search(text)):
            return True
        headers = list(self._included(file, includes, tuple(options.include_dirs)))
        has_qualifier = any(self._header(header).has_qualifier for header in headers)
        if has_qualifier and (b"<<<" in text or uses_sdk):
            return True
        macros = [(os.fsencode(name.partition("(")[0]), os.fsencode(value)) for name, value in options.defines.items()]
        if not (has_qualifier or any(_QUALIFIER.search(expansion) for _, expansion in macros)):
            return False
        macros += [macro for header in headers for macro in _DEFINE.findall(contents(header))]
        spelling = _spelling_qualifiers(macros)
        return bool(spelling) and not spelling.isdisjoint(_WORD.findall(text))

    def includes_a_kernel(self, file: str, options: Options) -> bool:
        """Of a source that shows no device code itself: whether its headers define or launch a kernel."""
        names = [] if is_header(file) else included_names(_text_of(file, options))
        headers = [self._header(header) for header in self._included(file, names, tuple(options.include_dirs))]
        return any(each.has_kernel for each in headers) and any(each.has_qualifier for each in headers)

    def _included(self, file: str, includes: list[str], include_dirs: tuple[str, ...]) -> Iterator[str]:
        pending, seen = [(file, includes)], set()
        for includer, names in pending:
            folders = (os.path.dirname(includer), *include_dirs)
            for header in (self._find(name, folders) for name in names):
                if header and header not in seen:
                    seen.add(header)
                    pending.append((header, self._header(header).includes))
                    yield header


def _text_of(file: str, options: Options) -> bytes:
    unsaved = options.files.get(os.path.abspath(file))
    return contents(file) if unsaved is None else unsaved


def _find(name: str, folders: tuple[str, ...]) -> str | None:
    places = (os.path.join(folder, name) for folder in folders)
    place = next(filter(os.path.isfile, places), None)
    return os.path.realpath(place) if place and os.access(place, os.R_OK) else None


def _skim(header: str) -> _Header:
    text = contents(header)
    has_kernel = b"<<<" in text or (b"__global__" in text and b"__global__" in _DEFINE.sub(b"", text))
    return _Header(included_names(text), bool(_QUALIFIER.search(text)), has_kernel)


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
