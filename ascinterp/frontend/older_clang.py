"""The vendor's compiler is clang 15, and ours is newer. Where the two differ, the vendor's meaning holds."""

from __future__ import annotations

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations
from typing import TYPE_CHECKING, NamedTuple

from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor
from ascinterp.lexer import Token, regex, tokens

if TYPE_CHECKING:
    from ascinterp.frontend.parsing import Diagnostic, Parse

FLAGS = (
    "-fclang-abi-compat=15",
    *("-Wno-missing-template-arg-list-after-template-kw", "-Wno-extraneous-template-head"),
    *("-Wno-invalid-specialization", "-Wno-invalid-constexpr"),
)
_AMBIGUOUS = "ambiguous partial specializations"
_ENUM_RANGE = regex(r"outside the valid range of values .* enumeration")
_TEMPLATE_PARAMETER = regex(rb"template\s*<[^;{}]*\btemplate\s*<")
_SCOPES = (kinds.NAMESPACE, kinds.LINKAGE, *kinds.CLASSES)
_OPENING, _CLOSING = (b"<", b"(", b"[", b"{"), (b">", b")", b"]", b"}")


def may_accept(error: Diagnostic, parse: Parse) -> bool:
    """Whether a rule that has changed since may be the cause."""
    if any(_ENUM_RANGE.search(each.message) for each in (error, *error.notes)):
        return True
    candidates = [note for note in error.notes if note.location.file and not note.message.startswith("in ")]
    return "ambiguous" in error.message and any(_takes_a_template(note, parse) for note in candidates)


def _takes_a_template(declared: Diagnostic, parse: Parse) -> bool:
    before = parse.contents(declared.location.file)[: declared.offset]
    return bool(_TEMPLATE_PARAMETER.search(before, max(map(before.rfind, (b";", b"}"))) + 1))


class _Partial(NamedTuple):
    """A partial specialisation, as it is written."""

    cursor: Cursor
    primary: Cursor
    file: str
    start: int
    parameters: list[list[Token]]
    arguments: list[Token]

    @property
    def as_type(self) -> bytes:
        """A type that stands for its arguments."""
        if self.cursor.kind == kinds.PARTIAL_SPECIALIZATION:
            return b"%s<%s>" % (self.cursor.name.encode(), _joined(self.arguments))
        return b"void(%s)" % _joined(self.arguments)


def with_ties_broken(parse: Parse) -> dict[str, bytes]:
    """The files to change, so that `X<Named<T>>` wins over `X<Any<T>>` where `Any` is a parameter. No line moves.

    The general one is made to fail, by substitution, for exactly the arguments that the narrow one takes.
    """
    insertions: dict[str, dict[int, list[bytes]]] = defaultdict(lambda: defaultdict(list))
    for narrow, general in _ties(parse):
        applied = _applied_parameter(general)
        if not applied:
            continue
        trait = b"__asc_taken_%x" % zlib.crc32(os.fsencode(repr([(p.file, p.start) for p in (narrow, general)])))
        file, _, _, start = general.primary.extent.start.expanded()
        insertions[file][start].append(b"template <typename> struct %s { using none = void; }; " % trait)
        parameters = b", ".join(map(_joined, narrow.parameters))
        taken = b"template <%s> struct %s<%s> {}; " % (parameters, trait, narrow.as_type)
        insertions[narrow.file][narrow.start].append(taken)
        insertions[general.file][applied[0].start].append(
            b"__asc_if<typename %s<%s>::none, " % (trait, general.as_type)
        )
        insertions[general.file][applied[-1].end].append(b">")
    changed = {}
    for file, by_offset in insertions.items():
        text = parse.contents(file)
        for offset in sorted(by_offset, reverse=True):
            text = text[:offset] + b"".join(by_offset[offset]) + text[offset:]
        changed[file] = text
    return changed


def _ties(parse: Parse) -> Iterator[tuple[_Partial, _Partial]]:
    """Each pair that clang could not order, and of which the first is a special case of the second."""
    pairs: dict[tuple[tuple[str, int], ...], None] = {}
    for error in parse.errors():
        if error.message.startswith(_AMBIGUOUS):
            matches = [note for note in error.notes if note.message.startswith("partial specialization matches")]
            pairs.update(dict.fromkeys(permutations([(note.location.file, note.offset) for note in matches], 2)))
    declarations = list(_declarations(parse.declarations)) if pairs else []
    for pair in pairs:
        narrow, general = (_read(parse, declarations, *place) for place in pair)
        if not narrow or not general:
            continue
        if _covers(general, narrow) and not _covers(narrow, general):
            yield narrow, general


def _declarations(cursors: list[Cursor]) -> Iterator[Cursor]:
    for cursor in cursors:
        yield cursor
        if cursor.kind in _SCOPES:
            yield from _declarations(cursor.children)


def _read(parse: Parse, declarations: list[Cursor], file: str, offset: int) -> _Partial | None:
    """None if a macro writes it, or if it stands apart from its template."""
    text = parse.contents(file)
    name = next(tokens(text, offset)).text.decode("latin-1")
    alike = [each for each in declarations if each.kind not in kinds.FUNCTIONS and each.name == name]
    cursor = next((each for each in alike if each.position.expanded()[::3] == (file, offset)), None)
    if cursor is None or not cursor.parent:
        return None
    primary = next(each for each in alike if each.parent and each.parent.key == cursor.parent.key)
    start = cursor.extent.start.expanded()[3]
    if primary is cursor or not text.startswith(b"template", start) or text[:offset].rstrip().endswith(b"::"):
        return None
    parameters = _split(_bracketed(tokens(text, start))[2:-1])
    return _Partial(cursor, primary, file, start, parameters, _as_written(_bracketed(tokens(text, offset))[2:-1]))


def _covers(general: _Partial, narrow: _Partial) -> bool:
    """Whether some choice of its parameters turns the first one's arguments into the second's."""
    names = {parameter[-1].text: index for index, parameter in enumerate(general.parameters)}
    packs = {parameter[-1].text for parameter in general.parameters if parameter[-2].text == b"..."}
    pattern, bound = b"", set()
    for token in general.arguments:
        if token.text in bound:
            pattern += b"(?P=p%d)" % names[token.text]
        elif token.text in names:
            pattern += b"(?P<p%d>.+? )" % names[token.text]
            bound.add(token.text)
        elif token.text != b"..." or not packs:
            pattern += re.escape(token.text + b" ")
    pattern = re.sub(rb",\\ (\(\?P<p(\d+)>\.\+\? \))", lambda found: _optional(found, general), pattern)
    return bool(re.fullmatch(pattern, _joined(narrow.arguments) + b" "))


def _as_written(arguments: list[Token]) -> list[Token]:
    """Without what an earlier repair put around one of them."""
    start = next((index for index, token in enumerate(arguments) if token.text == b"__asc_if"), None)
    if start is None:
        return arguments
    wrapped = _bracketed(iter(arguments[start:]))
    return _as_written([*arguments[:start], *_split(wrapped[2:-1])[1], *arguments[start + len(wrapped) :]])


def _optional(argument: re.Match[bytes], general: _Partial) -> bytes:
    """A pack may be empty, and then has no comma before it."""
    is_pack = general.parameters[int(argument[2])][-2].text == b"..."
    return b"(?:%s)?" % argument[0] if is_pack else argument[0]


def _applied_parameter(partial: _Partial) -> list[Token]:
    """The first `Any<...>` among its arguments."""
    names = [parameter[-1].text for parameter in partial.parameters if parameter[0].text == b"template"]
    for index, token in enumerate(partial.arguments[:-1]):
        if token.text in names and partial.arguments[index + 1].text == b"<":
            return _bracketed(iter(partial.arguments[index:]))
    return []


def _bracketed(stream: Iterator[Token]) -> list[Token]:
    """Up to where the first bracket closes."""
    found, depth = [], 0
    for token in stream:
        found.append(token)
        depth += (token.text in _OPENING) - (token.text in _CLOSING)
        if depth == 0 and token.text in _CLOSING:
            break
    return found


def _split(listed: list[Token]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in listed:
        depth += (token.text in _OPENING) - (token.text in _CLOSING)
        if depth == 0 and token.text == b",":
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if len(part) > 1]


def _joined(run: list[Token]) -> bytes:
    return b" ".join(token.text for token in run)
