"""Which parts of the SDK's libraries a source needs. One that needs none is parsed once, and never sees a checkout."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ascinterp.frontend.checkouts import DEVKIT, TILING_STRUCTS, is_library_file
from ascinterp.frontend.options import Options
from ascinterp.frontend.sdk_names import high_level_names, sdk_names
from ascinterp.lexer import only_code, regex

if TYPE_CHECKING:
    from ascinterp.frontend.devkit import Devkit
    from ascinterp.frontend.parsing import Parse

_LIBRARY_INCLUDE = regex(rb'#\s*include\s*["<](?:[\w./]*/)?(?:lib|adv_api|tensor_api|blaze)/')
# Not in capitals: host code misses many macros, and they are no library's.
_NAME_IN_ERROR = regex(
    r"(?:use of undeclared identifier|unknown (?:type|template) name|no \w+ named|no matching function for call to)"
    r" '([A-Z]\w*[a-z]\w*)'"
)
_NAME = regex(rb"\b(?:[A-Z]|default)\w+")
_GLOBAL_TILINGS = "kernel_tiling/global_names.h"  # made here


class LibraryNeeds:
    """`kernel_operator.h` brings the whole high-level API, which is slow. Clang's errors say which of it is missed."""

    def __init__(self, options: Options, source: bytes, our_folder: str) -> None:
        self._checkout = options.checkout(DEVKIT)
        self._our_folder = our_folder
        self._sees_checkout = bool(self._checkout and _LIBRARY_INCLUDE.search(source))
        self._headers: set[str] = set()  # of the checkout
        self._searched: set[bytes] = set()  # the names that no public header has
        self._tilings: set[bytes] = set()  # of our own, without one

    @property
    def include_dirs(self) -> list[str]:
        return self._devkit.include_dirs if self._sees_checkout else []

    @property
    def headers(self) -> list[str]:
        """To be read before the source."""
        if self._sees_checkout:
            return self._devkit.in_order(self._headers)
        return list(self.overlay)

    @property
    def always_read(self) -> list[str]:
        """Those of `headers` that any library needs."""
        return self._devkit.in_order(set())

    @property
    def overlay(self) -> dict[str, bytes]:
        if self._sees_checkout:
            return self._devkit.overlay(self._our_folder)
        declarations = b"".join(b"using AscendC::tiling::%b;\n" % name for name in sorted(self._tilings))
        return {self._our_folder + _GLOBAL_TILINGS: declarations} if declarations else {}

    def grow(self, parse: Parse) -> bool:
        """Adds what this parse lacked. False if it lacked nothing."""
        before = self._sees_checkout, len(self._headers), len(self._tilings)
        missed = {found[1].encode() for error in parse.errors() if (found := _NAME_IN_ERROR.match(error.message))}
        if self._checkout:
            files = (file for file in parse.user_files() if not is_library_file(file, [self._checkout]))
            self._add_headers(missed | _calls_that_failed(parse, self._our_folder), list(map(parse.contents, files)))
        elif missed:
            ours = Path(self._our_folder, TILING_STRUCTS).read_bytes()
            self._tilings |= {name for name in missed if b"struct %b " % name in ours}
        return before != (self._sees_checkout, len(self._headers), len(self._tilings))

    def _add_headers(self, missed: set[bytes], texts: list[bytes]) -> None:
        lacking = self._devkit.headers_for(missed) if missed else set()
        if inner := {name for name in missed - self._searched if not self._devkit.headers_for([name])}:
            self._searched |= inner
            lacking |= self._devkit.headers_reaching(name for name in inner if name.decode() in sdk_names())
        if lacking - self._headers:
            # One error hides others, so every name that the source spells counts.
            spelt = {name for text in texts for name in _NAME.findall(only_code(text))}
            self._headers |= lacking | self._devkit.headers_for(spelt)
        self._sees_checkout = self._sees_checkout or bool(self._headers) or any(map(_LIBRARY_INCLUDE.search, texts))

    @property
    def _devkit(self) -> Devkit:
        from ascinterp.frontend.devkit import devkit_at  # few sources need it

        assert self._checkout
        return devkit_at(self._checkout.root)


def _calls_that_failed(parse: Parse, our_folder: str) -> set[bytes]:
    """The basic API has namesakes of some, such as `Ceil`. Clang's words for a call that fits none of those vary."""
    places = (each for error in parse.errors() for each in (error, *error.notes))
    spelt = set()
    for place in (each for each in places if each.location.file and not each.location.file.startswith(our_folder)):
        start = place.offset - place.location.column + 1
        spelt.update(_NAME.findall(parse.contents(place.location.file)[start : start + 400].partition(b"\n")[0]))
    return {name for name in spelt if name.decode() in high_level_names()}
