"""Makes address spaces part of types, for a source whose templates or overloads tell pointers apart by them.

Elsewhere a space is only an annotation, since clang's real ones reject code that the vendor's compiler takes.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import ClangType, Cursor
from ascinterp.frontend.text import as_plain_cpp, launches
from ascinterp.lexer import blanked, only_code, regex, tokens, without_comments

if TYPE_CHECKING:
    from ascinterp.frontend.parsing import Diagnostic, Parse

MACRO = "-DASC_TYPED_SPACES"
# On this target a pointer into GM or UB converts to a plain one, and may be `this`. The rest keeps our own types.
FLAGS = ("--target=nvptx64", "-funsigned-char", MACRO)
_ON_CHIP = rb"__(?:ubuf|local_mem|cbuf|ca|cb|cc|fbuf|biasbuf|ssbuf)__"
_SPACE = rb"__gm__|GM_ADDR|" + _ON_CHIP
_TENSOR_API = regex(rb"#\s*include\s*[\"<](?:[^\n\">]*/)?(?:tensor_api|blaze)/")
_ALIAS = regex(
    rb"\busing\s+(\w+)\s*=[^;<(]*\b(?:%s)\b|\btypedef\b[^;<(]*\b(?:%s)\b[^;(]*?(\w+)\s*;" % (_SPACE, _SPACE)
    + rb"|#\s*define\s+(\w+)[ \t][\w \t]*\b(?:%s)\b" % _SPACE
)
_COMPARISON = regex(rb"(?:is_same|IsSame)\w*\s*<(?P<of_value>[^;{}<>]*decltype\(\w+\))?")
# Behind the name of a template: the arguments before, which may nest once.
_EARLIER_ARGUMENTS = regex(rb"\b(\w++)\s*<(?:[^<>(){};]|<[^<>{};]*>|\([^(){};]*\))*\Z")
_REST_OF_TYPE = regex(rb"[\w\s:]*(?:<[^<>(){};]*>[\w\s:]*)?(?:(?:\*|&|\[\w*\])\s*(?:const\s*)?)*(?:[>,]|\.\.\.)")
_PLAIN_CALL = regex(rb"__\w+__[\w\s:]*>\s*\(")  # as in GetDataPtr<__gm__ T>(0), where nothing is compared
_LONGEST_HEAD = 400
# Around the space in the declaration of an array or another object, as against a pointer or a parameter.
_OBJECT_START = regex(rb"(?:[;{})]|(?<!:):(?!:)|#[^\n]*\n|\A)(?:[\w\s\\]|::)*+\Z")
_OBJECT_REST = regex(rb"[\w\s:]*+(?:<[^;{}=*]*>[\w\s:]*+)?[\[;]")
_HAS_STORAGE = regex(rb"\b(?:static|extern|typedef)\b")
_CAST = regex(rb"(?:reinterpret|static|const)_cast\b")
_SPACE_OF_STRING = regex(rb"\b__(?:gm|ubuf)__(?=\s+(?:const\s+)?char\b)")
_NUMBERED = regex(r"__attribute__\(\(address_space\((\d+)\)\)\)")
_DEFINITION = regex(r"#define (\w+) .* ASC_SPACE\((\d+)\)")
_SPACE_IN_MESSAGE = regex(rf"address[ _]space|\b(?:{_SPACE.decode()})\b")


def includes_tensor_api(text: bytes) -> bool:
    """It finds a tensor's memory from the type of a pointer."""
    return bool(_TENSOR_API.search(text) and _TENSOR_API.search(without_comments(text)))


def are_told_apart(texts: list[bytes], functions: Iterable[Cursor]) -> bool:
    """Whether the user's own code may mean something else if its pointers have one type."""
    functions = list(functions)
    return _in_template_arguments(texts) or _in_overloads(functions) or _in_comparisons(texts, functions)


def _in_template_arguments(texts: list[bytes]) -> bool:
    aliases = {name for text in texts for found in _ALIAS.findall(text) for name in found if name}
    spaces = re.compile(rb"\b(?:%s)\b" % b"|".join([_SPACE, *sorted(aliases)]))
    # Comments are blanked only where there is a candidate, as that is slow.
    return any(_has_argument(text, spaces) and _has_argument(only_code(text), spaces) for text in texts)


def _has_argument(text: bytes, spaces: re.Pattern[bytes]) -> bool:
    for space in spaces.finditer(text):
        if not _REST_OF_TYPE.match(text, space.end()):
            continue
        head = _head(text, space.start())
        is_plain_call = head.endswith(b"<") and _PLAIN_CALL.match(text, space.start())
        template = None if is_plain_call else _EARLIER_ARGUMENTS.search(head)
        if template and not template[1].endswith(b"_cast"):
            return True
    return False


def _head(text: bytes, end: int) -> bytes:
    """The statement so far, from the character that closed the last one."""
    start = max(end - _LONGEST_HEAD, 0)
    return text[max(start, *(text.rfind(closer, start, end) for closer in b";{}")) : end]


def _in_comparisons(texts: list[bytes], functions: list[Cursor]) -> bool:
    """Whether `is_same` may be asked about two pointers whose types the code does not spell."""
    comparisons = [(text, found) for text in texts for found in _COMPARISON.finditer(text)]
    for text, found in comparisons:
        name = found["of_value"] and found["of_value"].rpartition(b"(")[2][:-1]
        if name and re.search(rb"\b(?:%s)\b[^;,()=]*\b%s\b" % (_SPACE, name), text):
            return True
    return bool(comparisons) and any(map(_deduces_two_pointers, functions))


def _deduces_two_pointers(function: Cursor) -> bool:
    written = function.template.arguments if function.template else []
    pairs = zip(written, function.arguments, strict=False)
    deduced = {
        as_written.type.spelling
        for as_written, parameter in pairs
        if _referred(parameter).kind == kinds.POINTER_TYPE and _is_template_parameter(as_written)
    }
    return len(deduced) > 1


def _in_overloads(functions: Iterable[Cursor]) -> bool:
    by_name: dict[str, list[Cursor]] = defaultdict(list)
    for function in functions:
        by_name[function.name].append(function)
    for alike in by_name.values():
        written = [each for each in alike if not each.template] if len(alike) > 1 else []
        if any(map(_has_space, written)) and any(_differ_by_space(*pair) for pair in combinations(written, 2)):
            return True
    return False


def _has_space(function: Cursor) -> bool:
    return any(parameter.mark("space:") for parameter in function.arguments)


def _differ_by_space(first: Cursor, second: Cursor) -> bool:
    """Whether one call may fit both but for the spaces."""
    if len(first.arguments) != len(second.arguments) or _class_of(first) != _class_of(second):
        return False
    pairs = list(zip(first.arguments, second.arguments, strict=True))
    return any(
        _spaces(one) != _spaces(other) and _may_be_pointer(one) and _may_be_pointer(other) for one, other in pairs
    )


def _class_of(function: Cursor) -> int:
    scope = function.parent
    return scope.key if scope and scope.kind in kinds.CLASSES else 0


def _spaces(parameter: Cursor) -> set[str]:
    """What clang takes for a second declaration has the first one's mark too."""
    return {mark for mark in parameter.marks if mark.startswith("space:")}


def _may_be_pointer(parameter: Cursor) -> bool:
    is_pointer = bool(_spaces(parameter)) or _referred(parameter).kind == kinds.POINTER_TYPE
    return is_pointer or _is_template_parameter(parameter)


def _is_template_parameter(parameter: Cursor) -> bool:
    type = _referred(parameter)
    return type.kind != kinds.POINTER_TYPE and type.spelling.startswith("type-parameter")


def _referred(parameter: Cursor) -> ClangType:
    return parameter.type.pointee if parameter.type.is_reference else parameter.type


def as_typed_cpp(source: bytes) -> bytes:
    """As `as_plain_cpp`, and in the spellings of fake_headers/typed_spaces.h. Only the arguments of launches move."""
    return as_plain_cpp(_with_launches_from_gm(_with_objects_static(source)))


def _with_objects_static(source: bytes) -> bytes:
    """Clang lets no automatic variable lie in a space."""
    if not re.search(_ON_CHIP, source):
        return source
    changed, code = bytearray(source), only_code(source)
    for space in re.finditer(rb"\b%s\b" % _ON_CHIP, code):
        rest = _OBJECT_REST.match(code, space.end())
        start = rest and _OBJECT_START.search(_head(code, space.start()))
        if rest and start and not _HAS_STORAGE.search(start[0] + rest[0]):
            changed[space.start()] = ord("$")
    return bytes(changed)


def _with_launches_from_gm(source: bytes) -> bytes:
    """The host's pointers have no space, and a template kernel is instantiated only by a call that fits."""
    starts = [start for launch in launches(source) for start in _arguments(source, launch.end())]
    for start in reversed(starts):
        source = source[:start] + b"$launched() = " + source[start:]
    return source


def _arguments(source: bytes, opening: int) -> Iterator[int]:
    """Where those begin that may be pointers."""
    brackets, angles, last = 0, 0, b""
    for token in tokens(source, opening, whole_directives=False):
        is_first = brackets == 1 and not angles and last in (b"(", b",")
        if is_first and (token.kind == "name" or token.text in (b"(", b"&", b"*")):
            yield token.start
        brackets += (token.text in (b"(", b"[", b"{")) - (token.text in (b")", b"]", b"}"))
        if brackets <= 0:
            return
        if brackets == 1:
            angles = max(angles + (token.text == b"<") - (token.text == b">"), 0)
        last = token.text


def with_conversions_allowed(parse: Parse) -> dict[str, bytes]:
    """The files to change, so that a named cast may change a space and a string literal fits any. No byte moves."""
    changed: dict[str, bytes] = {}
    for error in (error for error in parse.errors() if may_cause(error, parse)):
        is_about_a_literal = any("const char[" in each.message for each in (error, *error.notes))
        for place in (error, *error.notes) if is_about_a_literal else (error,):
            if (file := place.location.file) in parse.user_files():
                text = changed.get(file) or parse.contents(file)
                mended = (_with_plain_strings if is_about_a_literal else _with_c_cast)(text, place.offset)
                changed |= {file: mended} if mended != text else {}
    return changed


def _with_c_cast(text: bytes, offset: int) -> bytes:
    cast = _CAST.match(text, offset)
    return text[:offset] + b"$cast".ljust(len(cast[0])) + text[cast.end() :] if cast else text


def _with_plain_strings(text: bytes, offset: int) -> bytes:
    """In the declaration around `offset`."""
    start = offset - len(_head(text, offset))
    end = offset + len(re.split(rb"[;{]", text[offset : offset + _LONGEST_HEAD])[0])
    return text[:start] + _SPACE_OF_STRING.sub(lambda found: blanked(found[0]), text[start:end]) + text[end:]


def may_cause(error: Diagnostic, parse: Parse) -> bool:
    """Whether it may come of clang's rules for address spaces, which are not known to be the vendor's."""
    return parse.has_typed_spaces and any(_SPACE_IN_MESSAGE.search(each.message) for each in (error, *error.notes))


def with_spaces_named(message: str, qualifiers_header: str) -> str:
    """As the user writes them."""
    if "address_space(" not in message:
        return message
    names = {number: name for name, number in _DEFINITION.findall(Path(qualifiers_header).read_text())}
    return _NUMBERED.sub(lambda found: names.get(found[1], found[0]), message)
