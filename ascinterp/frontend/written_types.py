"""Finds types in text that clang could not parse: where one starts and ends, and what it is written for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ascinterp.lexer import regex, tokens

_SPECIFIER = regex(rb"const|volatile|static|mutable|inline|constexpr|typename|__\w+__|__restrict")
_ACCESS = (b"public", b"protected", b"private")
_BREAKS = (b"", b";", b"{", b"}")
_AFTER_A_NAME = (b";", b",", b")", b"=", b"[", b"{", b"(")
_KEYWORDS = (b"return", b"else", b"case", b"using", b"typedef", b"struct", b"class", b"namespace", b"operator")


class WrittenType(NamedTuple):
    """By the numbers of its first and last tokens."""

    first: int
    last: int


class Holder(NamedTuple):
    """A type that has another among its template arguments."""

    type: WrittenType
    template: bytes
    position: int  # of the argument


class TypeText:
    def __init__(self, text: bytes) -> None:
        self.tokens = [token for token in tokens(text) if token.kind != "directive"]
        self.mentions: dict[bytes, list[int]] = defaultdict(list)
        for index, token in enumerate(self.tokens):
            if token.kind == "name":
                self.mentions[token.text].append(index)

    def word(self, index: int) -> bytes:
        return self.tokens[index].text if 0 <= index < len(self.tokens) else b""

    def type_at(self, name: int) -> WrittenType:
        """With its scopes and its template arguments."""
        first = last = name
        while self.word(first - 1) == b"::":
            first -= 2 if self._is_name(first - 2) else 1
        while True:
            if self.word(last + 1) == b"<":
                last = self._closing(last + 1) or last
            following = last + 2 + (self.word(last + 2) == b"template")
            if self.word(last + 1) != b"::" or not self._is_name(following):
                return WrittenType(first - (self.word(first - 1) == b"typename"), last)
            last = following

    def plain_name(self, type: WrittenType) -> bytes:
        """Without its namespaces and its template arguments."""
        index = type.first
        while index < type.last and self.word(index + 1) != b"<":
            index += 1
        return self.word(index)

    def holders(self, type: WrittenType) -> Iterator[Holder]:
        """From the innermost."""
        index, depth, position = type.first - 1, 0, 0
        while (word := self.word(index)) not in _BREAKS:
            if word in (b">", b")"):
                depth += 1
            elif word in (b"<", b"(") and depth:
                depth -= 1
            elif word == b"," and not depth:
                position += 1
            elif word == b"<" and self._is_name(index - 1) and self._closing(index):
                yield Holder(self.type_at(index - 1), self.word(index - 1), position)
                position = 0
            index -= 1

    def is_whole_argument(self, type: WrittenType) -> bool:
        return self.word(type.first - 1) in (b"<", b",") and self.word(type.last + 1) in (b">", b",")

    def declared_name(self, type: WrittenType) -> bytes:
        """Of the variable, field, parameter, function or typedef that has this type."""
        name = self._after(type)
        is_at_start = self.word(self._before(type)) in (*_BREAKS, b":", b"(", b",", b">", b"typedef")
        is_declared = is_at_start and self._is_name(name) and self.word(name + 1) in _AFTER_A_NAME
        return self.word(name) if is_declared and not self._may_be_arithmetic(type) else b""

    def plain_initialiser(self, type: WrittenType) -> WrittenType | None:
        """The tokens that give a declared name its value, if they call nothing and declare nothing more."""
        first = index = self._after(type) + 1
        depth = 0
        while (word := self.word(index)) not in (b"", b";", b"(") and (depth or word != b","):
            depth += (word == b"{") - (word == b"}")
            index += 1
        return WrittenType(first, index - 1) if word == b";" and self.word(first) in (b"=", b"{") else None

    def alias_name(self, type: WrittenType) -> bytes:
        before = self._before(type)
        if self.word(before) == b"typedef":
            return self.declared_name(type)
        is_alias = self.word(before) == b"=" and self.word(before - 2) == b"using"
        return self.word(before - 1) if is_alias and self.word(self._after(type)) == b";" else b""

    def is_base(self, type: WrittenType) -> bool:
        before, after = self.word(type.first - 1), self.word(type.last + 1)
        is_only_base = before == b":" and self.word(type.first - 3) in (b"class", b"struct")
        return (before in _ACCESS or is_only_base) and after in (b"{", b",")

    def is_only_pointed_to(self, type: WrittenType) -> bool:
        """In a cast, or as a parameter with no name."""
        before, after = self._before(type), self._after(type)
        if not any(self.word(index) in (b"*", b"&") for index in range(type.last + 1, after)):
            return False
        if self.word(before) == b"<":
            return self.word(before - 1).endswith(b"_cast")
        return self.word(before) in (b"(", b",") and self.word(after) in (b")", b",")

    def is_tiling_type(self, type: WrittenType) -> bool:
        return self.word(type.first - 1) == b"(" and self.word(type.first - 2).startswith(b"GET_TILING_DATA_")

    def is_being_declared(self, name: int) -> bool:
        """As an alias or a template parameter is, where it gets its meaning; or a member of that name."""
        before = self.word(name - 1)
        if before == b"typename":
            return self.word(name + 1) in (b",", b">", b"=")
        if before in (b"using", b"class", b"struct", b".", b"->"):
            return True
        return self.word(name + 1) == b";" and before not in (b"=", b"::")

    def _may_be_arithmetic(self, type: WrittenType) -> bool:
        """`f(a * b)` reads like a parameter. Names in lower case are mostly those of variables."""
        star = type.last + 1
        if self.word(self._before(type)) not in (b"(", b",", b">") or self.word(star) not in (b"*", b"&", b"&&"):
            return False
        return self.word(type.last)[:1].islower() and not self.word(type.last).endswith(b"_t")

    def _is_name(self, index: int) -> bool:
        word = self.word(index)
        is_keyword = word in _KEYWORDS or word in _ACCESS or _SPECIFIER.fullmatch(word)
        return bool(word) and self.tokens[index].kind == "name" and not is_keyword

    def _before(self, type: WrittenType) -> int:
        index = type.first - 1
        while _SPECIFIER.fullmatch(self.word(index)):
            index -= 1
        return index

    def _after(self, type: WrittenType) -> int:
        index = type.last + 1
        while self.word(index) in (b"*", b"&", b"&&") or _SPECIFIER.fullmatch(self.word(index)):
            index += 1
        return index

    def _closing(self, opening: int) -> int | None:
        index, angles, brackets = opening, 0, 0
        while (word := self.word(index)) not in _BREAKS and brackets >= 0:
            brackets += (word == b"(") - (word == b")")
            if not brackets:
                angles += (word == b"<") - (word == b">")
            if not angles:
                return index
            index += 1
        return None
