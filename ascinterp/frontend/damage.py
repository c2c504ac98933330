"""Follows each error from the declaration that holds it to everything that is made from that declaration.

After an error clang guesses: a constant loses its value, an enumerator gets the next number, an overload falls away.
It then drops or folds the code that uses them, and says nothing. So a name that may mean a damaged declaration is
trusted only where the tree shows that it means a sound one.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from ascinterp.findings import Finding
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor, api
from ascinterp.frontend.macros import Macros
from ascinterp.frontend.parsing import Parse
from ascinterp.frontend.qualifiers import is_constexpr, runs_on_device
from ascinterp.frontend.spans import Declarations, TextSpan
from ascinterp.lexer import only_code, regex

_WORD = regex(rb"\w+")
_ALIAS = regex(rb"\busing\s+(\w+)\s*=|\btypedef\b[^;]*?(\w+)\s*(?:\[[^;]*)?;")
_SPECIALISED = regex(rb"\s*template\s*<.*?(?:\b(?:struct|class)\s+(\w+)\s*<|(\w+)\s*<[^<>]*>\s*\()", re.DOTALL)
_SDK_TYPE = regex(rb"\w+_t\b")  # a specialisation for one that does not exist here could never be chosen
_NO_FIELD = regex(rb"\b(?:using|typedef|static|friend|template|static_assert|__aicore__|__simd_\w+)\b")
_SPECIALISABLE = (*kinds.CLASSES, *kinds.FUNCTIONS)
_TYPES = (kinds.TYPEDEF, kinds.TYPE_ALIAS, kinds.ENUM, *kinds.RECORDS)
_NAMING = (kinds.NAME, kinds.MEMBER, kinds.CALL, *kinds.REFERENCES)


class Problem(NamedTuple):
    """A place where the tree does not say what the text says."""

    offset: int
    finding: Finding


class Damaged(NamedTuple):
    name: str
    cause: Finding  # the error that it all comes from
    cursor: Cursor | None  # none if clang dropped the whole declaration
    rivals: tuple[int, ...] = ()  # then, the kinds of declaration that may be found in its place


class Use(NamedTuple):
    offset: int
    of: Damaged


class Damage:
    def __init__(self, parse: Parse, declarations: Declarations, macros: Macros) -> None:
        self._parse, self._declarations, self._macros = parse, declarations, macros
        self._by_name: dict[str, list[Damaged]] = defaultdict(list)
        self._by_place: dict[tuple[str, int, str], Damaged] = {}
        self._spellings: dict[bytes, list[Damaged]] = defaultdict(list)  # each name, and each macro that brings it in
        self._pending: list[Damaged] = []
        self._code: dict[str, bytes] = {}
        self._rivals: dict[str, list[Damaged]] = defaultdict(list)  # those for which clang may have chosen another

    def spread(self, problems: Iterable[tuple[str, Problem]]) -> None:
        for file, (offset, finding) in problems:
            around = self._declarations.around(file, offset)
            if not around or around[-1].kind in kinds.CLASSES:
                self._mark_dropped(file, offset, finding, around)
            else:
                self._mark(around, offset, finding)
        while self._pending:
            found, self._pending = self._pending, []
            self._follow(found)

    def of(self, declaration: Cursor) -> Damaged | None:
        name = _plain(declaration)
        if name not in self._by_name:
            return None
        for place in _places(declaration):
            if place in self._by_place:
                return self._by_place[place]
        return next((each for each in self._rivals.get(name, ()) if _may_stand_in(declaration, each)), None)

    def uses_in(self, cursor: Cursor, span: TextSpan) -> list[Use]:
        """The uses of damaged declarations in some code, be they in its tree or only in its text."""
        if not self._by_name:
            return []
        uses, sound = [], {_plain(scope) for scope in _own(cursor)}
        own = set(sound)
        if cursor.kind in (kinds.FIELD, kinds.VARIABLE):  # the text of `int a, b` is that of `b` too
            together = self._declarations.around(span.file, span.start)
            sound.update(each.name for each in together if each.kind == cursor.kind and not self.of(each))
        for node in cursor.walk():
            target = node.referenced if node.kind in _NAMING else node
            if not target or target.kind not in kinds.DECLARATIONS_OF_NAMES or _plain(target) not in self._by_name:
                continue
            damaged = (
                None if target is node or _plain(target) in own and target.kind in kinds.CLASSES else self.of(target)
            )
            if not damaged:
                sound.add(_plain(target))
            elif span.holds(*(place := _place_of(node))):
                uses.append(Use(place[1], damaged))
        code = self._code_of(span.file)
        for word in _WORD.finditer(code, span.start, span.end):
            suspects = [each for each in self._spellings.get(word[0], ()) if each.name not in sound]
            if suspects and self._is_compiled(span.file, word.start()):
                if cursor.kind not in kinds.FUNCTIONS:
                    suspects = list(self._in_reach(suspects, own, code[span.start : span.end]))
                uses += [Use(word.start(), each) for each in suspects[:1]]
        return sorted(uses, key=lambda use: use.offset)

    def mark_locals(self, function: Cursor, problems: list[Problem]) -> bool:
        """Marks the constants and types of a function that hold one of these problems. Whether any is new."""
        for node in function.walk():
            if node.kind == kinds.DECLARATIONS:
                span = TextSpan.of(node)
                causes = [finding for offset, finding in problems if span.start <= offset < span.end]
                for part in node.walk() if causes else ():
                    if part.kind in (*_TYPES, kinds.ENUMERATOR):
                        self._add(Damaged(_plain(part), causes[0], part))
                    elif part.kind == kinds.VARIABLE and (part.type.is_const or part.type.kind == kinds.ARRAY_TYPE):
                        self._add(Damaged(part.name, causes[0], part), is_local=True)
        found, self._pending = self._pending, []
        return bool(found)

    def _in_reach(self, suspects: list[Damaged], own: set[str], text: bytes) -> Iterator[Damaged]:
        """A template names members such as `T::value`, which few of its instantiations take from a damaged class.

        So unless it names that class too, it is the class that may no longer be used.
        """
        named = own.union(map(os.fsdecode, _WORD.findall(text))) if suspects else own
        for suspect in suspects:
            home = suspect.cursor.parent if suspect.cursor else None
            if home and home.kind in kinds.CLASSES and _plain(home) not in named:
                self._add(Damaged(_plain(home), suspect.cause, home))
            else:
                yield suspect

    def _follow(self, found: list[Damaged]) -> None:
        """Marks the declarations that are made from these."""
        names = (os.fsencode(each.name) for each in found)
        words = {word for name in names for word in (name, *self._macros.bringing_in(name))}
        seen = set()
        for file, mentions in self._mentions.items():
            for start, word in sorted((offset, each) for each in words for offset in mentions.get(each, ())):
                if not self._is_compiled(file, start):
                    continue
                around = self._declarations.around(file, start)
                if not around or around[-1].kind in kinds.CLASSES:
                    self._follow_into_head(file, start, around)
                elif around[-1].first not in seen and _matters_to_users(around[-1], start):
                    seen.add(around[-1].first)
                    span = TextSpan.of(around[-1])
                    for use in self.uses_in(around[-1], span._replace(end=max(span.end, start + len(word)))):
                        self._mark(around, use.offset, use.of.cause)

    @cached_property
    def _mentions(self) -> dict[str, dict[bytes, list[int]]]:
        """Where each word stands in each file."""
        found: dict[str, dict[bytes, list[int]]] = {}
        for file in self._parse.user_files():
            found[file] = defaultdict(list)
            for word in _WORD.finditer(self._code_of(file)):
                found[file][word[0]].append(word.start())
        return found

    def _follow_into_head(self, file: str, offset: int, around: list[Cursor]) -> None:
        """For a use among a class's bases or template parameters, or in a declaration that clang dropped."""
        word = _WORD.match(self._code_of(file), offset)
        own = {_plain(scope) for scope in around}
        suspects = [each for each in self._spellings[word[0]] if each.name not in own] if word else []
        parts = around[-1].children if around else []
        if part := next((part for part in parts if TextSpan.of(part).holds(file, offset)), None):
            suspects = [use.of for use in self.uses_in(part, TextSpan.of(part)) if use.of.name not in own]
        for suspect in suspects[:1]:
            self._mark_dropped(file, offset, suspect.cause, around)

    def _mark(self, around: list[Cursor], offset: int, cause: Finding) -> None:
        for index, cursor in enumerate(around):
            inner = around[index + 1] if index + 1 < len(around) else None
            if cursor.kind in kinds.CLASSES and inner and not _may_take_room(inner):
                continue  # other members are used by their own names
            if cursor.template and not inner and self._is_in_head(cursor, offset):  # so another is chosen in its place
                self._add(Damaged(_plain(cursor), cause, None, _SPECIALISABLE))
            if cursor.kind == kinds.ENUM:
                self._mark_enumerators(cursor, inner, cause)
            if not (cursor.kind == kinds.ENUM and inner) and _matters_to_users(cursor, offset):
                self._add(Damaged(_plain(cursor), cause, cursor))

    def _mark_enumerators(self, enum: Cursor, first: Cursor | None, cause: Finding) -> None:
        """Those that count on from `first`; without it, all."""
        members = [child for child in enum.children if child.kind == kinds.ENUMERATOR]
        if first:
            later = members[[member.first for member in members].index(first.first) + 1 :]
            members = list(takewhile(lambda member: not member.operands, later))
        for member in members:
            self._add(Damaged(member.name, cause, member))

    def _mark_dropped(self, file: str, offset: int, cause: Finding, around: list[Cursor]) -> None:
        """For a problem in no declaration that clang kept, so that only the text can tell what is lost."""
        code = self._code_of(file)
        start = max(code.rfind(end, 0, offset) for end in (b";", b"{", b"}")) + 1
        end = code.find(b";", offset) + 1 or len(code)
        text = re.sub(rb"#.*", b"", code[start:end])
        if around and (self._is_in_head(around[-1], offset) or not _NO_FIELD.search(text)):
            self._mark(around, offset, cause)
        elif alias := _ALIAS.search(text):
            self._add(Damaged((alias[1] or alias[2]).decode(), cause, None, _TYPES))
        elif (special := _SPECIALISED.match(text)) and not _SDK_TYPE.match(code, offset):
            self._add(Damaged((special[1] or special[2]).decode(), cause, None, _SPECIALISABLE))

    def _is_in_head(self, declaration: Cursor, offset: int) -> bool:
        file, start, _ = TextSpan.of(declaration)
        return b"{" not in self._code_of(file)[start:offset]

    def _add(self, damaged: Damaged, is_local: bool = False) -> None:
        places = _places(damaged.cursor) if damaged.cursor else [("", 0, damaged.name)]
        if not damaged.name or places[0] in self._by_place:
            return
        self._by_place.update(dict.fromkeys(places, damaged))
        self._by_name[damaged.name].append(damaged)
        self._pending.append(damaged)
        if _is_out_of_the_running(damaged.cursor):
            self._rivals[damaged.name].append(damaged)
        name = os.fsencode(damaged.name)
        for word in () if is_local else (name, *self._macros.bringing_in(name)):
            self._spellings[word].append(damaged)

    def _code_of(self, file: str) -> bytes:
        if file not in self._code:
            self._code[file] = only_code(self._parse.contents(file))
        return self._code[file]

    def _is_compiled(self, file: str, offset: int) -> bool:
        """Neither in a directive, nor in a part that the preprocessor left out."""
        code = self._code_of(file)
        start = code.rfind(b"\n", 0, offset) + 1
        while code[max(start - 3, 0) : start].rstrip(b"\r\n").endswith(b"\\"):
            start = code.rfind(b"\n", 0, start - 1) + 1
        return not code[start:offset].lstrip().startswith(b"#") and not self._macros.is_skipped(file, offset)


def _plain(declaration: Cursor) -> str:
    name = declaration.name
    return name if name.startswith("operator") else name.partition("<")[0]


def _place_of(cursor: Cursor) -> tuple[str, int]:
    file, _, _, offset = cursor.position.expanded()
    return file, offset


def _places(declaration: Cursor) -> list[tuple[str, int, str]]:
    """What a declaration shares with its other declarations, and a template with its instantiations."""
    twins = (declaration, api.getCanonicalCursor(declaration), declaration.definition)
    return [(*_place_of(twin), _plain(declaration)) for twin in twins if twin]


def _own(cursor: Cursor) -> Iterator[Cursor]:
    """The classes that a declaration is a member of."""
    scope = cursor.parent if cursor.kind in kinds.DECLARATIONS_OF_NAMES else None
    while scope and scope.kind in (*kinds.CLASSES, kinds.ENUM):
        yield scope
        scope = scope.parent


def _may_take_room(member: Cursor) -> bool:
    """A field, an anonymous union, or an undefined macro that clang takes for a function."""
    if member.kind in kinds.FUNCTIONS:
        return member.name.isupper() and not member.marks and member.kind == kinds.METHOD
    return member.kind == kinds.FIELD or member.kind in kinds.RECORDS and not member.name.isidentifier()


def _matters_to_users(declaration: Cursor, offset: int) -> bool:
    """A problem in a function's body stops whoever runs it. But clang itself runs a constexpr function."""
    if declaration.kind == kinds.STATIC_ASSERT:
        return False
    body = declaration.body if declaration.kind in kinds.FUNCTIONS else None
    if body is None:
        return True
    signature_end = TextSpan.of(body).start
    if declaration.kind == kinds.CONSTRUCTOR:  # its initialisers are part of what it runs
        signature_end = max((TextSpan.of(parameter).end for parameter in declaration.arguments), default=0)
    return offset < signature_end or is_constexpr(declaration)


def _is_out_of_the_running(lost: Cursor | None) -> bool:
    """Whether clang no longer considers a damaged declaration when it chooses among several."""
    if lost is None:
        return True
    is_invalid = lost.kind in kinds.FUNCTIONS and any(map(api.isInvalidDeclaration, (lost, *lost.arguments)))
    return is_invalid and runs_on_device(lost)


def _may_stand_in(chosen: Cursor, damaged: Damaged) -> bool:
    """Whether clang may have chosen a sound declaration only for want of the damaged one."""
    home, lost = chosen.parent, damaged.cursor
    if lost is None:
        return chosen.kind in damaged.rivals and bool(home and home.kind not in (*kinds.FUNCTIONS, *kinds.CLASSES))
    if chosen.kind not in kinds.FUNCTIONS:
        return False
    is_beside = bool(home and lost.parent and _plain(home) == _plain(lost.parent))
    return is_beside and _required(chosen) <= len(lost.arguments) and _required(lost) <= len(chosen.arguments)


def _required(function: Cursor) -> int:
    return sum(not parameter.initializer for parameter in function.arguments)
