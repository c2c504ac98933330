"""Matmul's source is most of the text of any program that uses it, so it is precompiled and kept on disk.

What it means depends on the macros that stand before it. They are guessed from the source, and checked after the parse.
"""

from __future__ import annotations

import os
import re
import zlib
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ascinterp.frontend import kinds
from ascinterp.frontend.checkouts import DEVKIT, is_library_file
from ascinterp.frontend.options import Options
from ascinterp.lexer import only_code, regex

if TYPE_CHECKING:
    from ascinterp.frontend.parsing import Diagnostic, Parse

_HEADER = rb"(?:lib|adv_api)/(?:matmul/)?matmul(?:_intf)?\.h"
_INCLUDE = regex(rb'#\s*include\s*["<](%b)' % _HEADER)
_DEFINE = regex(rb"#\s*define\s+(.*)")
_UNDEFINE = regex(rb"#\s*undef\s+(\w+)")
_NAME_AND_VALUE = regex(rb"(\w+)(.*)", re.DOTALL)
_PLAIN_VALUE = regex(rb"(?:\s+(?:\d\w*|true|false))?\s*")
_FOLDERS = ("include/adv_api/matmul", "impl/adv_api/detail/matmul", "impl/adv_api/detail/kfc", "impl/basic_api/*/kfc")
_ONLY_WORDS = bytes(byte if chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
_OUR_PART = "under_libraries/matmul.h"


class Inclusion(NamedTuple):
    header: str
    macros: tuple[tuple[bytes, bytes], ...]  # the user's, of the names that the library spells

    @property
    def text(self) -> bytes:
        """It leaves the macros to the source again, which may test them before it defines them."""
        defined = (b"#define %b %b\n" % macro for macro in self.macros)
        undefined = (b"#undef %b\n" % name for name, _ in self.macros)
        return b"".join((*defined, b"#include <%b>\n" % self.header.encode(), *undefined))


class MatmulHeader:
    """How one source includes it."""

    def __init__(self, path: str, source: bytes, options: Options, our_folder: str) -> None:
        checkout = options.checkout(DEVKIT)
        self._root = checkout.root if checkout else ""
        self._folders = [os.path.dirname(path), *options.search_dirs]
        self._our_folder = our_folder
        self._is_ruled_out = not checkout or any(is_library_file(file, [checkout]) for file in options.files)
        self._header = ""
        self._before: list[bytes] = []  # each macro that the source defines first, with its value
        if found := not self._is_ruled_out and _INCLUDE.search(source):
            self._header, self._before = found[1].decode(), _DEFINE.findall(only_code(source[: found.start()]))

    @property
    def checksum(self) -> int:
        return zlib.crc32(self._library)

    def inclusion(self, options: Options) -> Inclusion | None:
        """None if it does not, or if the library must be read as text."""
        if self._is_ruled_out or not self._header:
            return None
        if any(os.path.exists(os.path.join(folder, self._header)) for folder in self._folders):
            return None
        given = {os.fsencode(name): os.fsencode(f" {value}") for name, value in options.defines.items()}
        macros = given | {found[1]: found[2] for found in map(_NAME_AND_VALUE.match, self._before) if found}
        spelt = {name: value for name, value in macros.items() if self._spells(name)}
        if not all(map(_PLAIN_VALUE.fullmatch, spelt.values())):
            return None
        return Inclusion(self._header, tuple(sorted((name, value.strip()) for name, value in spelt.items())))

    def rule_out(self) -> None:
        self._is_ruled_out = True

    def learn(self, parse: Parse, options: Options) -> bool:
        """Gives whether this parse must be made again, since it was on a wrong guess."""
        used = parse.matmul
        if self._is_ruled_out or not (used or any("matmul" in file for file in parse.user_files())):
            return False
        self._header, self._before = _as_included(parse, options)
        own = (file for file in parse.user_files() if not is_library_file(file, options.sdk))
        undefined = (name for file in own for name in _UNDEFINE.findall(parse.contents(file)))
        # To tell what an error has spoilt takes the declarations around it, which only a parse of the text lists.
        has_errors = used and any(self._is_inside(error, options) for error in parse.errors())
        self._is_ruled_out = bool(has_errors) or any(map(self._spells, undefined))
        return used is not None and used != self.inclusion(options)

    def _is_inside(self, error: Diagnostic, options: Options) -> bool:
        files = [each.location.file for each in (error, *error.notes) if not each.message.startswith("candidate")]
        is_ours = files[0].startswith(self._our_folder)
        return any(is_library_file(file, options.sdk) for file in (files if is_ours else files[:1]))

    def _spells(self, name: bytes) -> bool:
        name = name.partition(b"(")[0]
        return name in self._library and name in _words(self._library)

    @cached_property
    def _library(self) -> bytes:
        return _text_of(self._root, self._our_folder)


def _as_included(parse: Parse, options: Options) -> tuple[str, list[bytes]]:
    """The first header of Matmul that the preprocessor met, and the user's macros before it."""
    before: list[bytes] = []
    for cursor in parse.root.children:
        if cursor.kind == kinds.INCLUDE and re.fullmatch(_HEADER, os.fsencode(cursor.name)):
            return cursor.name, before
        if cursor.kind == kinds.MACRO:
            file, _, _, start = cursor.extent.start.expanded()
            if file and not is_library_file(file, options.sdk):
                before.append(parse.contents(file)[start : cursor.extent.end.expanded()[3]])
    return "", []


def _text_of(root: str, our_folder: str) -> bytes:
    files = sorted(file for pattern in _FOLDERS for folder in Path(root).glob(pattern) for file in folder.rglob("*.h"))
    return b"".join(file.read_bytes() for file in (*files, Path(our_folder, _OUR_PART)))


@lru_cache(1)
def _words(text: bytes) -> frozenset[bytes]:
    return frozenset(text.translate(_ONLY_WORDS).split())
