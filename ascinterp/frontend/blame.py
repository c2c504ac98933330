"""Tells the user's compile errors from the gaps in our headers. An error is blamed on the user only when certain."""

from __future__ import annotations

import codecs
import difflib
import re
from collections import Counter
from dataclasses import replace
from functools import cached_property

from ascinterp.findings import Finding, Location
from ascinterp.frontend import address_spaces, older_clang
from ascinterp.frontend.checkouts import DEVKIT, checkout_advice, is_library_file
from ascinterp.frontend.includes import MissingIncludes
from ascinterp.frontend.libclang import Cursor
from ascinterp.frontend.macros import Macros
from ascinterp.frontend.options import Options
from ascinterp.frontend.overloads import advice_for_misuse
from ascinterp.frontend.parsing import ENDLESS_INCLUDE, Diagnostic, Parse, is_ours
from ascinterp.frontend.qualifiers import is_constexpr, is_device_code, is_template, runs_on_device
from ascinterp.frontend.sdk_names import SIMT_NAMES, high_level_names, sdk_names
from ascinterp.frontend.spans import TextSpan
from ascinterp.lexer import regex
from ascinterp.spec.chips import CHIPS

_UNKNOWN_NAME = regex(
    r"(?:undeclared identifier|unknown type name|no (?:member|template|type|struct|class|enum) named"
    r"|unknown template name|field designator) '(\w+)'"
)
_NO_OVERLOAD = regex(r"no matching function for call to '(\w+)'")
_FOREIGN_NAME = regex(r"__\w+|_[A-Z]\w*|acl[A-Za-z]\w+|ACL_\w+|asc_\w+|ASCRT_\w+|\w+(?:Impl|Tiling|LayoutPtn|_t)")
# The compiler has many more instructions than the SDK's source calls.
_INTRINSIC = regex(
    r"v[a-z]{2,}\w*|p[a-z]+_b\d+|(?:[gs]et|copy|load|wait|ffts|mad|ld|st|conv|scatter|create)_[a-z0-9_]+"
)
# Our stand-ins for these types accept less than the vendor compiler's do.
_STAND_IN = regex(r"'std'|std::|operator new|AscendC|__bf16|_Float16|namespace name|float8_|float4_|hifloat8| in asm")
_SYNTAX_ERROR = regex(r"expected|extraneous|unterminated|missing|UTF-\d+|invalid preprocessing|static assertion")
_DEVICE_WORDS = regex(rb"constexpr|__aicore__|__global__|__simd_|AscendC|Tensor<|TQue|TBuf")
_TYPE_NAME = regex(rb"\b[A-Z]\w*[a-z]\w*")
_OWN_TYPE = regex(rb"\b(?:struct|class)\s+(\w+)\s*[:{]")
_ALIAS = regex(rb"\b(?:using\s+\w+\s*=|typedef\b)[^;{]*")
_MACRO_CALL = regex(rb"([A-Z][A-Z0-9_]+|__\w+)\s*\(")
_QUALIFIER = regex(rb"__(?:aicore|global|sim[dt]_\w+)__")
_ERROR_DIRECTIVE = regex(rb"\s*#\s*error")
_CONDITIONAL = regex(rb"#\s*(?:if|ifdef|elif|else)\b[^#]*")
_BROKEN_TEXT = regex(
    r"version control conflict marker|#\w+ (?:without #if|after #else)"
    r"|unterminated (?:conditional directive|/\* comment)|invalid preprocessing directive"
    r"|macro name (?:missing|must be)|expected \"FILENAME\""
)
_CONDITION = regex(rb"\s*#\s*(?:if|elif)\b")
_TOO_DEEP = regex(r"bracket nesting level exceeded maximum of (\d+)")
_NEEDS_A_CONSTANT = regex(r"constant|variable[- ](?:sized|length)|variably modified|explicitly-specified")
_DEFINED_TWICE = regex(r"redefinition|redeclared|duplicate member")
# An assertion on these may tell our stand-ins from the real types.
_LAYOUT_TEST = regex(r"sizeof|alignof|\bis_(?!same)\w+")
_OUR_TYPES = regex(r"AscendC|Tensor<|__bf16|_Float16|float8_|float4_|hifloat8")
_BUILT_IN_VALUES = ("warpSize", "inc", "dec")  # of the vendor's compiler; the last two are address modes
_HOST_ONLY = regex(r"aclrt[A-Z]\w+|aclInit|aclFinalize|[mc]alloc|realloc|s?rand|fopen|fprintf|cout|cerr")
_REG_API = regex(r"'(?:AscendC::)?(?:Reg|MicroAPI|RegTensor|MaskReg)'")
_UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_SPACES = regex(rb"__(?:gm|ubuf|cbuf|ca|cb|cc|local_mem)__|GM_ADDR")


def unsupported(message: str, location: Location, help: str = "") -> Finding:
    return Finding("unsupported", "note", message, location, help=help)


def _compile_error(message: str, location: Location, help: str = "") -> Finding:
    return Finding("compile-error", "error", message, location, help=help)


def _host_call(error: Diagnostic, location: Location) -> Finding | None:
    found = _UNKNOWN_NAME.search(error.message)
    if not found or not _HOST_ONLY.fullmatch(found[1]):
        return None
    help = "print with AscendC::printf" if found[1] in ("cout", "cerr", "fprintf") else "do this before the launch"
    return Finding("host-call", "error", f"device code uses `{found[1]}`, which only the host has", location, help=help)


class Blame:
    """Judges the errors of one parse, in their order."""

    def __init__(
        self, parse: Parse, options: Options, errors: list[Diagnostic], includes: MissingIncludes, macros: Macros
    ) -> None:
        self._parse, self._errors, self._includes, self._macros = parse, errors, includes, macros
        self._lacks_registers = not CHIPS[options.arch].has_registers
        self._sdk = options.sdk
        self._has_devkit = options.checkout(DEVKIT) is not None
        self._no_registers: dict[str, Finding] = {}  # one for all the uses in a file
        # Where errors may follow from an earlier one: in a function, or with None everywhere.
        self._shaken: set[TextSpan | None] = set()
        self._first_everywhere: Finding | None = None
        self._lost_a_constant = False  # clang cannot evaluate a constexpr function that has an error

    @property
    def is_shaken(self) -> bool:
        return bool(self._shaken)

    def judge(self, error: Diagnostic, place: Diagnostic, function: Cursor | None) -> Finding:
        """`place` is the user's line that led to the error, and `function` holds it."""
        span = TextSpan.of(function) if function else None
        body = function.body if function else None
        in_body = bool(body and TextSpan.of(body).holds(place.location.file, place.offset))
        finding = self._judge_text(error, place.location)
        finding = finding or self._judge_reg_api(error, place.location, function)
        finding = finding or self._judge_code(error, place.location, self._follows_another(error, span), in_body)
        in_library = is_library_file(place.location.file, self._sdk)
        if finding.severity == "error" and in_library:
            finding = unsupported(f"the library does not compile with our headers: {error.message}", place.location)
        elif finding.severity == "error" and older_clang.may_accept(error, self._parse):
            finding = unsupported(f"the vendor's older clang may accept this: {error.message}", place.location)
        elif finding.severity == "error" and address_spaces.may_cause(error, self._parse):
            finding = unsupported(f"these address spaces do not fit for clang: {error.message}", place.location)
        lacks_advice = finding.rule == "unsupported" and "--sdk" not in finding.help
        if lacks_advice and not self._has_devkit and self._may_be_in_devkit(error):
            advice = f"{checkout_advice(DEVKIT)}, to run the library's own code"
            finding = replace(finding, help=f"{finding.help}; or {advice}" if finding.help else advice)
        is_unexplained = finding.severity == "error" and not finding.help
        if is_unexplained and (function is None or runs_on_device(function)):  # slow, and a host error is not shown
            meant = self._meant(error)
            finding = replace(finding, help=meant and f"did you mean `{meant}`?", meant_name=meant)
        self._lost_a_constant |= bool(function and is_constexpr(function))
        # A device function's signature matters to its callers.
        self._shaken.add(None if function and function.marks and not in_body else span)
        if None in self._shaken:
            self._first_everywhere = self._first_everywhere or finding
        if function and is_device_code(function) and not in_library and not any("simt" in m for m in function.marks):
            return _host_call(error, place.location) or finding
        return finding

    def is_beyond_headers(self, error: Diagnostic) -> bool:
        """Whether no declaration could mend it."""
        is_broken = error.message == ENDLESS_INCLUDE or _BROKEN_TEXT.match(error.message)
        return bool(is_broken or _ERROR_DIRECTIVE.match(self._line(error)))

    def spoils_the_file(self, error: Diagnostic) -> bool:
        """Whether it stops the compiler, or leaves in doubt which text is compiled."""
        line = self._line(error)
        return bool(_ERROR_DIRECTIVE.match(line) or _CONDITION.match(line) or _TOO_DEEP.match(error.message))

    def breaks_device_code(self, error: Diagnostic, place: Diagnostic) -> bool:
        """Of an error outside every function, where host declarations stand too."""
        if _SYNTAX_ERROR.search(error.message) or _DEFINED_TWICE.search(error.message):
            return True
        return not place.location.file or bool(_DEVICE_WORDS.search(self._line(place)))

    def lacks_a_name(self, error: Diagnostic) -> bool:
        found = _UNKNOWN_NAME.search(error.message)
        return bool(found and "'std'" not in error.message and found[1] not in sdk_names())

    def unknown_name(self, error: Diagnostic) -> str:
        found = _UNKNOWN_NAME.search(error.message)
        return found[1] if found else self._unknown_base(error)

    def attribute_macro(self, error: Diagnostic) -> str:
        """An undefined macro between a qualifier and its function."""
        macro = self._unknown_attribute(error)
        return macro if macro and _QUALIFIER.search(self._line(error), 0, error.location.column) else ""

    @cached_property
    def _words(self) -> Counter[str]:
        text = b"\n".join(map(self._parse.contents, self._parse.user_files()))
        return Counter(re.findall(r"\w+", text.decode("latin-1")))

    @cached_property
    def _declared_words(self) -> list[str]:
        unknown = {found[1] for error in self._errors if (found := _UNKNOWN_NAME.search(error.message))}
        return [word for word in self._words if word not in unknown]

    def _may_be_in_devkit(self, error: Diagnostic) -> bool:
        found = _UNKNOWN_NAME.search(error.message) or _NO_OVERLOAD.match(error.message)
        return self._includes.lacks_a_library or bool(found and found[1] in high_level_names())

    def _follows_another(self, error: Diagnostic, function: TextSpan | None) -> bool:
        """Clang also drops a template from overload resolution once its body has failed to compile."""
        if self._lost_a_constant and any(_NEEDS_A_CONSTANT.search(each.message) for each in (error, *error.notes)):
            return True
        candidates = [note for note in error.notes if "substitution failure" in note.message]
        return bool(self._shaken & {None, function}) or any(
            span and span.holds(note.location.file, note.offset) for note in candidates for span in self._shaken
        )

    def _judge_text(self, error: Diagnostic, location: Location) -> Finding | None:
        """The errors that come before any name has a meaning."""
        if "UTF-8" in error.message and self._parse.contents(error.location.file).startswith(_UTF16):
            return _compile_error("this file is UTF-16", location, "save it as UTF-8")
        if depth := _TOO_DEEP.match(error.message):
            return Finding("limit", "note", f"brackets nest more than {int(depth[1]):,} deep", location)
        if error.message == ENDLESS_INCLUDE:
            endless = _compile_error("this file ends up including itself", location, "start it with `#pragma once`")
            return self._after_missing_include(error, location) or endless
        if _BROKEN_TEXT.match(error.message):
            help = "finish the merge: keep one side, and delete the markers" if "conflict" in error.message else ""
            return _compile_error(error.message, location, help)
        if not _ERROR_DIRECTIVE.match(self._line(error)):
            return None
        undefined = self._macros.undefined_around(location.file, error.offset)
        if undefined:
            return unsupported(error.message, location, f"if your build defines `{undefined[0]}`, pass it with -D")
        return self._after_missing_include(error, location) or _compile_error(error.message, location)

    def _after_missing_include(self, error: Diagnostic, location: Location) -> Finding | None:
        first = next(iter(self._includes.findings), None)
        return unsupported(f"{error.message}; {first.message}", location, first.help) if first else None

    def _judge_reg_api(self, error: Diagnostic, location: Location, function: Cursor | None) -> Finding | None:
        """A chip without registers still declares `Reg`, so constants and unused templates may name it."""
        if not (self._lacks_registers and _REG_API.search(error.message) and _UNKNOWN_NAME.search(error.message)):
            return None
        message, help = "this architecture has no Reg API", "if this code is for Ascend 950, pass --arch dav-3510"
        if "'MicroAPI'" in error.message or (function and not is_template(function)):
            return self._no_registers.setdefault(location.file, _compile_error(message, location, help))
        return self._no_registers.get(location.file) or unsupported(message, location, help)

    def _judge_code(self, error: Diagnostic, location: Location, is_shaken: bool, in_body: bool) -> Finding:
        found = _UNKNOWN_NAME.search(error.message)
        name = found[1] if found else self._unknown_attribute(error) or self._unknown_base(error)
        if not in_body:
            name = self._undefined_macro_before(error) or name
        if is_shaken and location.file in self._no_registers:
            return self._no_registers[location.file]
        if name and self._is_foreign(name, error):
            is_bare = name.isupper() and "identifier" in error.message
            help = f"if you do not mean the SDK's, define it or pass -D {name}=..." if is_bare else ""
            if name in SIMT_NAMES:
                help = "SIMT needs --arch dav-3510"
            return unsupported(f"`{name}` is not modelled", location, help)
        if error.message == "expected namespace name" and not self._includes.findings:
            word = re.split(rb"\W", self._line(error)[error.location.column - 1 :])[0].decode()
            return unsupported(f"the namespace `{word}` is not modelled", location)
        if (excuse := self._after_missing_include(error, location)) and not self._is_misspelt_variable(name, error):
            return excuse
        if name.isupper() and "member" not in error.message and not self._is_misspelt(name):
            return unsupported(f"`{name}` is not defined", location, f"if your build defines it, pass -D {name}=...")
        if (
            name
            and self._is_conditional(name)
            or "function-like macro" in error.message
            and "not defined" in error.message
        ):
            return unsupported(error.message, location, "if your build defines macros, pass them with -D")
        if name and "'std" not in error.message:
            # A name that stands only here is in no declaration that clang dropped, unless that is this statement.
            is_certain = not is_shaken or (self._words[name] == 1 and not self._is_second_in_statement(error))
        else:
            is_certain = not is_shaken and self._is_independent_of_us(error, in_body)
        message = error.message.replace("_Float16", "half")
        if is_certain:
            return _compile_error(message, location)
        if not is_shaken and (help := advice_for_misuse(error)):
            return _compile_error(message, location, help)
        if not is_shaken:
            return unsupported(f"our headers do not accept this: {error.message}", location)
        first = self._first_everywhere
        help = f"the first problem outside a body is: {first.message} ({first.location})" if first else ""
        return unsupported(f"after an earlier problem, clang says: {error.message}", location, help)

    def _is_second_in_statement(self, error: Diagnostic) -> bool:
        file = error.location.file
        start = self._parse.contents(file).rfind(b";", 0, error.offset)
        return any(each.location.file == file and start < each.offset < error.offset for each in self._errors)

    def _unknown_attribute(self, error: Diagnostic) -> str:
        """A macro such as `BOUND(256)` before a function, which clang takes for a declaration with no type."""
        found = _MACRO_CALL.match(self._line(error), error.location.column - 1)
        return found[1].decode() if found and "type specifier is required" in error.message else ""

    def _undefined_macro_before(self, error: Diagnostic) -> str:
        """One that starts the line, as `FIELD(int, rows);` does. Clang takes its arguments for parameters."""
        line = self._line(error)
        indent = len(line) - len(line.lstrip())
        found = _MACRO_CALL.match(line, indent)
        start = error.offset - error.location.column + 1 + indent
        is_undefined = found and found[1].isupper() and start not in self._macros.uses[error.location.file]
        return found[1].decode() if found and is_undefined else ""

    def _unknown_base(self, error: Diagnostic) -> str:
        if error.message != "expected class name":
            return ""
        return re.split(rb"\W", self._line(error)[error.location.column - 1 :])[0].decode()

    def _is_foreign(self, name: str, error: Diagnostic) -> bool:
        if self._includes.brings_more_of_the_sdk and not self._is_misspelt(name):
            return True
        if error.message.endswith("'AscendC::Reg'"):
            return f"Reg::{name}" in sdk_names()
        # The SDK's fields are called `count` or `offset`, as the user's variables are.
        if self._is_variable(name, error):
            return name.startswith(("acl", "g_")) or name in _BUILT_IN_VALUES or f"::{name}" in sdk_names()
        is_intrinsic = name.islower() and _INTRINSIC.fullmatch(name) and "member" not in error.message
        if is_intrinsic and not self._is_misspelt(name):
            return True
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

    def _meant(self, error: Diagnostic) -> str:
        if not (found := _UNKNOWN_NAME.search(error.message)):
            return ""
        name = found[1]
        if error.message.endswith("'AscendC::Reg'"):
            known = {each.removeprefix("Reg::") for each in sdk_names() if each.startswith("Reg::")}
        else:
            known = {*sdk_names(), *self._words}
        alike = sorted(each for each in known if each[:2].lower() == name[:2].lower() and each != name)
        return "".join(difflib.get_close_matches(name, alike, 1, 0.8))

    def _is_misspelt(self, name: str) -> bool:
        others = (word for word in self._declared_words if word != name)
        return self._words[name] == 1 and bool(difflib.get_close_matches(name, others, 1, 0.8))

    def _is_misspelt_variable(self, name: str, error: Diagnostic) -> bool:
        """A library that is missing would hardly declare it."""
        if not self._includes.are_all_angled or not name[:1].islower():
            return False
        return self._is_variable(name, error) and self._is_misspelt(name)

    def _is_variable(self, name: str, error: Diagnostic) -> bool:
        if not name[0].islower() or "identifier" not in error.message or name.endswith("_t"):
            return False
        return not re.search(rb"%s\s*(?:[(<{]|::|\.[xyz]\b)" % name.encode(), self._line(error))

    def _is_independent_of_us(self, error: Diagnostic, in_body: bool) -> bool:
        if error.message.startswith("static assertion failed") and not is_ours(error.location.file):
            return not (_LAYOUT_TEST.search(error.message) and _OUR_TYPES.search(error.message))
        ours = [d.location.file for d in (error, *error.notes) if is_ours(d.location.file)]
        if _STAND_IN.search(error.message) or any(not file.endswith("qualifiers.h") for file in ours):
            return False
        if any("explicitly-specified" in note.message for note in error.notes) and self._passes_an_sdk_call(error):
            return False
        if error.message.startswith("excess elements in struct") and self._names_an_sdk_type(error):
            return False  # ours may have only the fields that are modelled
        if "redefinition" in error.message and in_body:
            return True
        # Overloads and specialisations that differ only by address space or by qualifier are one to us.
        is_twice = re.search("redefinition|redeclared|ambiguous", error.message)
        return not (is_twice and self._differ_by_annotation(error))

    def _names_an_sdk_type(self, error: Diagnostic) -> bool:
        """In the statement so far, be that by an alias. Clang does not say which struct it is filling."""
        texts = [self._parse.contents(file) for file in self._parse.user_files()]
        before = self._parse.contents(error.location.file)[: error.offset]
        names = set(_TYPE_NAME.findall(before[before.rfind(b";") + 1 :]))
        aliases = [each for text in texts for each in _ALIAS.findall(text) if names & set(_TYPE_NAME.findall(each))]
        own = {name for text in texts for name in _OWN_TYPE.findall(text)}
        return any(name.decode() in sdk_names() for name in {*names, *_TYPE_NAME.findall(b" ".join(aliases))} - own)

    def _passes_an_sdk_call(self, error: Diagnostic) -> bool:
        """As a template argument, where our declaration of it may not fit."""
        call = self._parse.contents(error.location.file)[error.offset : error.offset + 400].partition(b"(")[0]
        names = re.findall(r"[A-Z][a-z]\w+", call.partition(b"<")[2].decode("latin-1"))
        return not sdk_names().isdisjoint(names)

    def _differ_by_annotation(self, error: Diagnostic) -> bool:
        places = [d for d in (error, *error.notes) if d.location.file and not d.message.startswith("in ")]
        if "ambiguous" in error.message:
            texts = (self._parse.contents(d.location.file)[d.offset : d.offset + 300] for d in places)
            return any(_SPACES.search(re.split(rb"[{;]", text)[0]) for text in texts)
        return len({self._annotations(place) for place in places}) > 1

    def _annotations(self, declared: Diagnostic) -> tuple[bytes, ...]:
        """Those in the head of a declaration, and the macros that may hide one."""
        text = self._parse.contents(declared.location.file)
        start = max(text.rfind(end, 0, declared.offset) for end in (b";", b"}", b"\n")) + 1
        head = re.split(rb"[{;=]", text[start : declared.offset + 300])[0]
        return tuple(re.findall(rb"__\w+__|\b[A-Z][A-Z_]+\b", head))
