"""Tells the user's compile errors from the gaps in our headers. An error is blamed on the user only when certain."""

from __future__ import annotations

import codecs
import difflib
import re
from collections import Counter, defaultdict
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ascinterp.findings import Finding, Location
from ascinterp.frontend.libclang import Cursor
from ascinterp.frontend.overloads import advice_for_misuse
from ascinterp.frontend.parsing import Diagnostic, Parse, is_ours
from ascinterp.spec.chips import CHIPS

_MISSING_FILE = re.compile(r"'(.*)' file not found")
_UNKNOWN_NAME = re.compile(
    r"(?:undeclared identifier|unknown type name|no (?:member|template|type|struct|class|enum) named"
    r"|unknown template name) '(\w+)'"
)
_FOREIGN_NAME = re.compile(r"__\w+|_[A-Z]\w*|acl[A-Za-z]\w+|ACL_\w+|asc_\w+|ASCRT_\w+|\w+(?:Impl|Tiling|LayoutPtn|_t)")
# Our stand-ins for these types accept less than the vendor compiler's do.
_STAND_IN = re.compile(r"'std'|std::|operator new|AscendC|__bf16|_Float16|namespace name|float8_|float4_|hifloat8")
_SYNTAX_ERROR = re.compile(r"expected|extraneous|unterminated|missing|UTF-\d+|invalid preprocessing|static assertion")
_DEVICE_WORDS = re.compile(rb"constexpr|__aicore__|__global__|__simd_|AscendC|Tensor<|TQue|TBuf")
_MACRO_CALL = re.compile(rb"([A-Z][A-Z0-9_]+|__\w+)\s*\(")
_QUALIFIER = re.compile(rb"__(?:aicore|global|sim[dt]_\w+)__")
_ERROR_DIRECTIVE = re.compile(rb"\s*#\s*error")
_CONDITIONAL = re.compile(rb"#\s*(?:if|ifdef|elif|else)\b[^#]*")
_UNMODELLED_HEADER = re.compile(r"(?:lib|adv_api|c_api|simt_api|tensor_api|aicpu_api|highlevel_api)/")
_BUILT_IN_VALUES = ("warpSize", "inc", "dec")  # of the vendor's compiler; the last two are address modes
_HOST_ONLY = re.compile(r"aclrt[A-Z]\w+|aclInit|aclFinalize|[mc]alloc|realloc|s?rand|fopen|fprintf|cout|cerr")
_DEVICE_MARKS = re.compile(r"aicore|simd_|vector|cube|mix")
_UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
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


def is_toolkit_header(name: str) -> bool:
    folders = PurePosixPath(name).parts[:-1]
    return PurePosixPath(name).name in sdk_names() and (not folders or f"{folders[0]}/" in sdk_names())


def unsupported(message: str, location: Location, help: str = "") -> Finding:
    return Finding("unsupported", "note", message, location, help=help)


def _host_call(error: Diagnostic, location: Location) -> Finding | None:
    found = _UNKNOWN_NAME.search(error.message)
    if not found or not _HOST_ONLY.fullmatch(found[1]):
        return None
    help = "print with AscendC::printf" if found[1] in ("cout", "cerr", "fprintf") else "do this before the launch"
    return Finding("host-call", "error", f"device code uses `{found[1]}`, which only the host has", location, help=help)


class _Extent(NamedTuple):
    file: str
    start: int
    end: int

    @staticmethod
    def of(cursor: Cursor) -> _Extent:
        extent = cursor.extent
        file, _, _, start = extent.start.expanded()
        return _Extent(file, start, extent.end.expanded()[3])

    def holds(self, file: str, offset: int) -> bool:
        return self.start <= offset <= self.end and file == self.file


class Problems:
    def __init__(self, parse: Parse, arch: str) -> None:
        self._parse = parse
        self._is_old = not CHIPS[arch].has_registers
        self.missing_includes: list[Finding] = []
        self.loose: list[Finding] = []  # outside every function
        self.attribute_macros: dict[str, Finding] = {}  # undefined, and between a qualifier and its function
        self._uses_more_of_the_sdk = False  # so any unknown name may be the SDK's
        self._no_registers: dict[str, Finding] = {}  # one for all the uses in a file
        self._by_file: dict[str, list[Problem]] = defaultdict(list)
        # Where errors may follow from an earlier one: in a function, or with None everywhere.
        self._shaken: set[_Extent | None] = set()
        for error in parse.errors():
            if missing := _MISSING_FILE.match(error.message):
                self._missing(missing[1], error)
            elif error.location.file or not self._shaken:  # one with no place comes of clang's recovery from another
                self._add(error)

    def within(self, cursor: Cursor) -> list[Problem]:
        if not self._by_file:
            return []
        extent = _Extent.of(cursor)
        return [problem for problem in self._by_file.get(extent.file, ()) if extent.holds(extent.file, problem.offset)]

    def rejected(self, declaration: Cursor) -> Unsupported:
        """For code that uses a declaration which clang gave up on."""
        causes = self.within(declaration) or self.within(declaration.template or declaration)
        cause = f": {causes[0].finding.message} ({causes[0].finding.location})" if causes else ""
        return Unsupported(f"`{declaration.name}` could not be compiled{cause}")

    @cached_property
    def _functions(self) -> dict[_Extent, Cursor]:
        return {_Extent.of(cursor): cursor for cursor in self._parse.definitions}

    @cached_property
    def _words(self) -> Counter[str]:
        text = b"\n".join(map(self._parse.contents, self._parse.user_files()))
        return Counter(re.findall(r"\w+", text.decode("latin-1")))

    def _add(self, error: Diagnostic) -> None:
        # An error inside our headers belongs to the user's line that led there.
        trail = (d for d in (error, *error.notes) if not d.message.startswith("in file included from"))
        place = next((d for d in trail if not is_ours(d.location.file)), error)
        file, offset = place.location.file, place.offset
        function = next((extent for extent in self._functions if extent.holds(file, offset)), None)
        finding = self._judge(error, place.location, is_shaken=self._follows_another(error, function))
        if function and any(map(_DEVICE_MARKS.match, self._functions[function].marks)):
            finding = _host_call(error, place.location) or finding
        self._by_file[file].append(Problem(offset, finding))
        is_serious = finding.severity == "error" and self._breaks_device_code(place, error.message)
        is_serious |= bool(_ERROR_DIRECTIVE.match(self._line(error)))
        if (macro := self._unknown_attribute(error)) and _QUALIFIER.search(self._line(error), 0, error.location.column):
            self.attribute_macros.setdefault(macro, finding)
        if function is None and finding not in self.loose and is_serious:
            self.loose.append(finding)
        # A device function's signature matters to its callers.
        cursor = self._functions[function] if function else None
        is_signature = cursor and cursor.marks and not (cursor.body and _Extent.of(cursor.body).holds(file, offset))
        self._shaken.add(None if is_signature else function)

    def _follows_another(self, error: Diagnostic, function: _Extent | None) -> bool:
        """Clang also drops a template from overload resolution once its body has failed to compile."""
        candidates = [note for note in error.notes if "substitution failure" in note.message]
        return bool(self._shaken & {None, function}) or any(
            extent and extent.holds(note.location.file, note.offset) for note in candidates for extent in self._shaken
        )

    def _breaks_device_code(self, place: Diagnostic, message: str) -> bool:
        """Host declarations need not compile here, so outside functions only some errors count."""
        return bool(_SYNTAX_ERROR.search(message) or not place.location.file or _DEVICE_WORDS.search(self._line(place)))

    def _missing(self, name: str, error: Diagnostic) -> None:
        is_angled = self._parse.contents(error.location.file)[error.offset : error.offset + 1] == b"<"
        is_system = is_angled and ("." not in name or name.startswith("sys/"))
        self._uses_more_of_the_sdk |= bool(_UNMODELLED_HEADER.match(name))
        if not is_system and not is_toolkit_header(name):
            help = "if device code needs it, add its folder with -I"
            self.missing_includes.append(unsupported(f"include file '{name}' was not found", error.location, help))

    def _judge(self, error: Diagnostic, location: Location, is_shaken: bool) -> Finding:
        if "UTF-8" in error.message and self._parse.contents(error.location.file).startswith(_UTF16):
            return Finding("compile-error", "error", "this file is UTF-16", location, help="save it as UTF-8")
        found = _UNKNOWN_NAME.search(error.message)
        name = found[1] if found else self._unknown_attribute(error)
        if self._is_old and re.search(r"'(?:Reg|MicroAPI)'", error.message) and name:
            help = "if this code is for Ascend 950, pass --arch dav-3510"
            finding = Finding("compile-error", "error", "this architecture has no Reg API", location, help=help)
            return self._no_registers.setdefault(location.file, finding)
        if is_shaken and location.file in self._no_registers:
            return self._no_registers[location.file]
        if name and self._is_foreign(name, error):
            return unsupported(f"`{name}` is not modelled", location)
        if error.message == "expected namespace name" and not self.missing_includes:
            word = re.split(rb"\W", self._line(error)[error.location.column - 1 :])[0].decode()
            return unsupported(f"the namespace `{word}` is not modelled", location)
        if self.missing_includes:
            first = self.missing_includes[0]
            return unsupported(f"{error.message}; {first.message}", location, first.help)
        if name.isupper() and "member" not in error.message and not self._is_misspelt(name):
            return unsupported(f"`{name}` is not defined", location, f"if your build defines it, pass -D {name}=...")
        if _ERROR_DIRECTIVE.match(self._line(error)) or name and self._is_conditional(name):
            return unsupported(error.message, location, "if your build defines macros, pass them with -D")
        if name and "'std" not in error.message:
            # A name that stands only here is in no declaration that clang dropped.
            is_certain = not is_shaken or self._words[name] == 1
        else:
            is_certain = not is_shaken and self._is_independent_of_us(error)
        if is_certain:
            return Finding("compile-error", "error", error.message, location, help=self._meant(name, error))
        if not is_shaken and (help := advice_for_misuse(error)):
            return Finding("compile-error", "error", error.message.replace("_Float16", "half"), location, help=help)
        cause = "after an earlier problem, clang says" if is_shaken else "our headers do not accept this"
        return unsupported(f"{cause}: {error.message}", location)

    def _unknown_attribute(self, error: Diagnostic) -> str:
        """A macro such as `BOUND(256)` before a function, which clang takes for a declaration with no type."""
        found = _MACRO_CALL.match(self._line(error), error.location.column - 1)
        return found[1].decode() if found and "type specifier is required" in error.message else ""

    def _is_foreign(self, name: str, error: Diagnostic) -> bool:
        if self._uses_more_of_the_sdk and not self._is_misspelt(name):
            return True
        if error.message.endswith("'AscendC::Reg'"):
            return f"Reg::{name}" in sdk_names()
        # The SDK's fields are called `count` or `offset`, as the user's variables are.
        is_variable = name[0].islower() and "identifier" in error.message and not name.endswith("_t")
        if is_variable and not re.search(rb"%s\s*(?:[(<{]|::|\.[xyz]\b)" % name.encode(), self._line(error)):
            return name.startswith(("acl", "g_")) or name in _BUILT_IN_VALUES
        return name in sdk_names() or bool(_FOREIGN_NAME.fullmatch(name))

    def _line(self, error: Diagnostic) -> bytes:
        file, _, column = error.location
        start = error.offset - column + 1
        return self._parse.contents(file)[start : start + 400].partition(b"\n")[0] if file else b""

    def _is_conditional(self, name: str) -> bool:
        """Whether its declaration may stand in a part that the preprocessor left out."""
        texts = map(self._parse.contents, self._parse.user_files())
        return self._words[name] > 1 and any(
            name.encode() in part for text in texts for part in _CONDITIONAL.findall(text)
        )

    def _meant(self, name: str, error: Diagnostic) -> str:
        if error.message.endswith("'AscendC::Reg'"):
            known = {each.removeprefix("Reg::") for each in sdk_names() if each.startswith("Reg::")}
        else:
            known = {*sdk_names(), *self._words} if name else set()
        alike = sorted(each for each in known if each[:2].lower() == name[:2].lower() and each != name)
        return "".join(f"did you mean `{each}`?" for each in difflib.get_close_matches(name, alike, 1, 0.8))

    def _is_misspelt(self, name: str) -> bool:
        return self._words[name] == 1 and len(difflib.get_close_matches(name, self._words, 2, 0.8)) > 1

    def _is_independent_of_us(self, error: Diagnostic) -> bool:
        ours = [d.location.file for d in (error, *error.notes) if is_ours(d.location.file)]
        if _STAND_IN.search(error.message) or any(not file.endswith("qualifiers.h") for file in ours):
            return False
        bodies = (cursor.body for cursor in self._functions.values() if cursor.body)
        if "redefinition" in error.message and any(
            _Extent.of(body).holds(error.location.file, error.offset) for body in bodies
        ):
            return True
        # Overloads and specialisations that differ only by address space are one to us.
        return not (re.search("redefinition|redeclared|ambiguous", error.message) and self._mentions_space(error))

    def _mentions_space(self, error: Diagnostic) -> bool:
        places = [d for d in (error, *error.notes) if d.location.file]
        return any(_SPACES.search(self._parse.contents(d.location.file), d.offset, d.offset + 300) for d in places)
