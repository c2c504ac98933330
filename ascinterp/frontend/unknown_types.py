"""Chooses where a placeholder can stand for a type that nothing declares.

That is only where something is declared with the type. Elsewhere its name stays undeclared, so that no constant,
overload or specialisation is chosen by the placeholder. The same then holds for each alias of it, and for each
template parameter that it is given to.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor, api
from ascinterp.frontend.macros import Macros
from ascinterp.frontend.parsing import Parse
from ascinterp.frontend.placeholders import Placeholders, UnknownName
from ascinterp.frontend.qualifiers import runs_on_device
from ascinterp.frontend.sdk_names import sdk_names
from ascinterp.frontend.spans import Declarations, TextSpan
from ascinterp.frontend.written_types import Holder, TypeText, WrittenType
from ascinterp.lexer import blanked, regex

_DECLTYPE = regex(rb"\bdecltype\s*\(([^;()]*)")
_QUEUES = ("TQue", "TBuf", "TSCM")
_WORD = regex(rb"\w+")


class _Spelling(NamedTuple):
    """A name that means an unknown type."""

    word: bytes
    unknown: UnknownName
    is_declared: bool = False  # an alias or a template parameter
    scope: tuple[TextSpan, ...] = ()  # if empty, everywhere


class _Edit(NamedTuple):
    start: int
    end: int
    text: bytes


class UnknownTypes:
    def __init__(self, parse: Parse, names: list[UnknownName], lacks_headers: bool) -> None:
        self._parse, self._names, self._lacks_headers = parse, names, lacks_headers
        self._declarations = Declarations(parse)
        self._texts: dict[str, TypeText] = {}
        self._edits: dict[str, list[_Edit]] = defaultdict(list)
        self._spellings: list[_Spelling] = []
        self._objects: set[bytes] = set()
        self.placeholders = Placeholders({each.name for each in parse.functions})

    def rewritten(self) -> dict[str, bytes]:
        """The files that change. No line moves."""
        typos = {each.name for each in self._names if each.cause.severity == "error"}
        for unknown in self._names:
            is_macro = unknown.name.isupper() and unknown.name not in sdk_names()
            is_new = all(each.word != os.fsencode(unknown.name) for each in self._spellings)  # nor a dropped alias
            if is_new and unknown.name not in typos and not is_macro and self._matters_to_device(unknown):
                self._replace_all(unknown)
        for file in self._parse.user_files() if self._edits else ():
            self._hide_from_decltype(file)
        return {os.path.abspath(file): _edited(self._parse.contents(file), self._edits[file]) for file in self._edits}

    def _replace_all(self, unknown: UnknownName) -> None:
        done = len(self._spellings)
        self._spellings.append(_Spelling(os.fsencode(unknown.name), unknown))
        for spelling in islice(self._spellings, done, None):  # it grows
            for file, index in self._mentions(spelling):
                self._replace(spelling, file, index)

    def _matters_to_device(self, unknown: UnknownName) -> bool:
        around = self._declarations.around(unknown.file, unknown.offset)
        if function := next((each for each in around if each.kind in kinds.FUNCTIONS), None):
            return runs_on_device(function)
        if around and any(each.kind in kinds.FUNCTIONS and runs_on_device(each) for each in around[0].children):
            return True
        return not unknown.name.startswith("acl") and "std" not in unknown.cause.message

    def _text(self, file: str) -> TypeText:
        if file not in self._texts:
            self._texts[file] = TypeText(self._parse.contents(file))
        return self._texts[file]

    def _mentions(self, spelling: _Spelling) -> Iterator[tuple[str, int]]:
        for file in self._parse.user_files():
            if spelling.word not in self._parse.contents(file):
                continue
            text = self._text(file)
            for index in text.mentions.get(spelling.word, ()):
                offset = text.tokens[index].start
                is_in_scope = not spelling.scope or any(span.holds(file, offset) for span in spelling.scope)
                if is_in_scope and not text.is_being_declared(index):
                    yield file, index

    def _replace(self, spelling: _Spelling, file: str, index: int) -> None:
        """The smallest type around a mention that something is declared with."""
        text = self._text(file)
        type = text.type_at(index)
        holders = text.holders(type)
        while not self._declares(spelling.unknown, file, type):
            holder = next(holders, None)
            if holder is None:
                if spelling.is_declared:
                    self._edit(file, WrittenType(index, index), self.placeholders.undeclared(spelling.unknown))
                return
            if text.is_whole_argument(type) and self._pass_on(spelling.unknown, holder):
                if spelling.is_declared and type == (index, index):
                    return  # as in `Kernel<T>::Process`
                break
            type = holder.type
        self._edit(file, type, self.placeholders.type_for(spelling.unknown))

    def _declares(self, unknown: UnknownName, file: str, type: WrittenType) -> bool:
        text = self._text(file)
        offset = text.tokens[type.first].start
        if alias := text.alias_name(type):
            around = self._declarations.around(file, offset)
            is_inner = around and around[0].kind in (*kinds.CLASSES, *kinds.FUNCTIONS)
            self._follow(_Spelling(alias, unknown, True, self._spans_of(around[0]) if is_inner else ()))
        elif text.is_base(type):
            self.placeholders.has_base = True
        elif self._may_decide_an_overload(file, offset):
            return False
        elif name := text.declared_name(type):
            self._objects.add(name)
            if (value := text.plain_initialiser(type)) and not self._declarations.function_at(file, offset):
                self._drop_value_of_field(file, type, value)
            self.placeholders.note_object(name, self._is_of_a_library(text.plain_name(type)))
        else:
            return text.is_only_pointed_to(type) or text.is_tiling_type(type)
        return True

    def _drop_value_of_field(self, file: str, type: WrittenType, value: WrittenType) -> None:
        """It is most likely as unknown as its type, and an error there would cost the class."""
        text = self._text(file)
        around = self._declarations.around(file, text.tokens[type.first].start)
        is_field = any(each.kind in kinds.CLASSES for each in around) and around[-1].kind != kinds.VARIABLE
        if is_field and text.word(value.last) != b"nullptr":
            self._edit(file, value, b"")

    def _is_of_a_library(self, type: bytes) -> bool:
        """Of one of the SDK's. The same name in a header that is missing could be anything."""
        name = os.fsdecode(type)
        is_users = self._lacks_headers or any(each.name == name for each in self._classes)
        return name in sdk_names() and not is_users and not name.startswith(_QUEUES)

    def _may_decide_an_overload(self, file: str, offset: int) -> bool:
        """The real type may suit a call that goes to another function when it is a placeholder."""
        function = self._declarations.function_at(file, offset)
        if not function or not any(TextSpan.of(each).holds(file, offset) for each in function.arguments):
            return False
        rivals = (each for each in self._parse.functions if each.name == function.name and not each.template)
        return any(
            _home(each) == _home(function) and each.arguments and not _is_rejected(each) and each.key != function.key
            for each in rivals
        )

    def _pass_on(self, unknown: UnknownName, holder: Holder) -> bool:
        """Makes a parameter of one of the user's class templates unknown, unless that would spoil other instances."""
        alike = [each for each in self._classes if os.fsencode(each.name) == holder.template]
        if len(alike) != 1 or alike[0].kind != kinds.CLASS_TEMPLATE or alike[0].key in self._instantiated:
            return False
        parameters = [each for each in alike[0].children if each.kind in kinds.TEMPLATE_PARAMETERS]
        if holder.position >= len(parameters) or parameters[holder.position].kind != kinds.TYPE_PARAMETER:
            return False
        word, scope = os.fsencode(parameters[holder.position].name), self._spans_of(alike[0])
        texts = (self._parse.contents(span.file)[span.start : span.end] for span in scope)
        if self._macros.bringing_in(word) or not all(word in _WORD.findall(text) for text in texts):
            return False  # it is used where its name does not show
        self._follow(_Spelling(word, unknown, True, scope))
        return True

    def _follow(self, spelling: _Spelling) -> None:
        known = ((each.word, each.scope) for each in self._spellings if each.is_declared)
        if (spelling.word, spelling.scope) not in known:
            self._spellings.append(spelling)

    def _spans_of(self, owner: Cursor) -> tuple[TextSpan, ...]:
        """With those of a class's members that are defined outside it."""
        members = (each for each in self._parse.functions if _home(each) == owner.name)
        own = TextSpan.of(owner)
        outside = (span for span in map(TextSpan.of, members) if not own.holds(span.file, span.start))
        return own, *dict.fromkeys(outside)

    def _hide_from_decltype(self, file: str) -> None:
        for found in _DECLTYPE.finditer(self._parse.contents(file)):
            for word in _WORD.finditer(found.string, *found.span(1)):
                if word[0] in self._objects:
                    self._edits[file].append(_Edit(*word.span(), self.placeholders.undeclared(self._names[0])))

    def _edit(self, file: str, type: WrittenType, text: bytes) -> None:
        tokens = self._text(file).tokens
        self._edits[file].append(_Edit(tokens[type.first].start, tokens[type.last].end, text))

    @cached_property
    def _macros(self) -> Macros:
        return Macros(self._parse)

    @cached_property
    def _classes(self) -> list[Cursor]:
        return list(_defined_classes(self._parse.declarations))

    @cached_property
    def _instantiated(self) -> set[int]:
        homes = (each.parent for each in self._parse.definitions)
        return {home.template.key for home in homes if home and home.kind in kinds.RECORDS and home.template}


def _defined_classes(cursors: list[Cursor]) -> Iterator[Cursor]:
    for cursor in cursors:
        if cursor.kind in (kinds.NAMESPACE, kinds.LINKAGE):
            yield from _defined_classes(cursor.children)
        elif cursor.kind in kinds.CLASSES and api.isCursorDefinition(cursor):
            yield cursor


def _home(function: Cursor) -> str:
    scope = function.parent
    return scope.name if scope and scope.kind in kinds.CLASSES else ""


def _is_rejected(function: Cursor) -> bool:
    return any(map(api.isInvalidDeclaration, (function, *function.arguments)))


def _edited(text: bytes, edits: list[_Edit]) -> bytes:
    """Of two edits that overlap, the outer one holds."""
    parts, done = [], 0
    for start, end, new in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
        if start >= done:
            blank = blanked(text[start:end])
            room = len(blank) - len(blank.lstrip(b" "))
            parts += [text[done:start], new, blank[min(room, len(new)) :]]
            done = end
    return b"".join([*parts, text[done:]])
