"""Tells the user's compile errors from the gaps in our headers. An error is blamed on the user only when certain."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ascinterp.findings import Finding, Location
from ascinterp.frontend.libclang import Cursor
from ascinterp.frontend.parsing import Diagnostic, Parse, is_ours

_MISSING_FILE = re.compile(r"'(.*)' file not found")
_UNKNOWN_NAME = re.compile(
    r"(?:undeclared identifier|unknown type name|no (?:member|template|type|struct|class|enum) named"
    r"|unknown template name) '(\w+)'"
)
_FOREIGN_NAME = re.compile(r"__\w+|_[A-Z]\w*|acl[A-Za-z]\w+|ACL_\w+|asc_\w+|ASCRT_\w+")
# Our stand-ins for these types accept less than the vendor compiler's do.
_STAND_IN = re.compile(r"'std'|std::|AscendC|__bf16|_Float16|namespace name|float8_|float4_|hifloat8")
_SPACES = re.compile(rb"__(?:gm|ubuf|cbuf|ca|cb|cc|local_mem)__|GM_ADDR")


class Unsupported(Exception):
    """Raised while lowering, for valid code that we do not model. The statement becomes opaque."""


class Problem(NamedTuple):
    offset: int
    finding: Finding


@cache
def sdk_names() -> frozenset[str]:
    """Names and header files that the vendor toolkit and the C library define, whether we model them or not."""
    lines = Path(__file__).with_name("sdk_names.txt").read_text(encoding="ascii").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def unsupported(message: str, location: Location, help: str = "") -> Finding:
    return Finding("unsupported", "note", message, location, help=help)


class Problems:
    def __init__(self, parse: Parse) -> None:
        self._parse = parse
        self.missing_includes: list[Finding] = []
        self.by_file: dict[str, list[Problem]] = defaultdict(list)
        self._after_gap = False
        for error in parse.errors():
            if missing := _MISSING_FILE.match(error.message):
                self._missing(missing[1], error)
            else:
                # An error inside our headers belongs to the user's line that led there.
                place = next((d for d in (error, *error.notes) if not is_ours(d.location.file)), error)
                self.by_file[place.location.file].append(Problem(place.offset, self._judge(error, place.location)))

    def within(self, cursor: Cursor) -> list[Problem]:
        if not self.by_file:
            return []
        extent = cursor.extent
        file, _, _, start = extent.start.expanded()
        end = extent.end.expanded()[3]
        return [problem for problem in self.by_file.get(file, ()) if start <= problem.offset <= end]

    def rejected(self, declaration: Cursor) -> Unsupported:
        """For code that uses a declaration which clang gave up on."""
        causes = self.within(declaration) or self.within(declaration.template or declaration)
        cause = f": {causes[0].finding.message} ({causes[0].finding.location})" if causes else ""
        return Unsupported(f"`{declaration.name}` could not be compiled{cause}")

    def _missing(self, name: str, error: Diagnostic) -> None:
        header = PurePosixPath(name).name
        is_angled = self._parse.contents(error.location.file)[error.offset : error.offset + 1] == b"<"
        is_system = is_angled and ("." not in header or name.startswith("sys/"))
        if not is_system and header not in sdk_names():
            help = "if device code needs it, add its folder with -I"
            self.missing_includes.append(unsupported(f"include file '{name}' was not found", error.location, help))

    def _judge(self, error: Diagnostic, location: Location) -> Finding:
        unknown = _UNKNOWN_NAME.search(error.message)
        if unknown and (unknown[1] in sdk_names() or _FOREIGN_NAME.fullmatch(unknown[1])):
            self._after_gap = True
            return unsupported(f"`{unknown[1]}` is not modelled", location)
        if self.missing_includes:
            first = self.missing_includes[0]
            return unsupported(f"{error.message}; {first.message}", location, first.help)
        if self._is_certain(error, is_unknown_name=bool(unknown)):
            return Finding("compile-error", "error", error.message, location)
        self._after_gap = True
        return unsupported(f"our headers do not accept this: {error.message}", location)

    def _is_certain(self, error: Diagnostic, is_unknown_name: bool) -> bool:
        if is_unknown_name and "std" not in re.findall(r"'(\w+)", error.message):
            return not self._after_gap or self._is_lone_name(error)
        if self._after_gap or _STAND_IN.search(error.message):
            return False
        ours = [d.location.file for d in (error, *error.notes) if is_ours(d.location.file)]
        if any(not file.endswith("qualifiers.h") for file in ours):
            return False
        # Overloads and specialisations that differ only by address space are one to us.
        return not (re.search("redefinition|redeclared|ambiguous", error.message) and self._mentions_space(error))

    def _is_lone_name(self, error: Diagnostic) -> bool:
        """Whether no declaration that clang dropped can explain the unknown name."""
        name = re.compile(rb"\b%s\b" % re.findall(r"'(\w+)'", error.message)[0].encode())
        return sum(len(name.findall(self._parse.contents(file))) for file in self._parse.user_files()) == 1

    def _mentions_space(self, error: Diagnostic) -> bool:
        places = [d for d in (error, *error.notes) if d.location.file]
        return any(_SPACES.search(self._parse.contents(d.location.file), d.offset, d.offset + 300) for d in places)
