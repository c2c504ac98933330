"""Parses the expressions that `print` and conditions take: C++ without side effects, and slices."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from ascinterp.golden.elements import TYPE_NAMES
from ascinterp.golden.syntax import quote
from ascinterp.inspection.variables import Unreadable

LONGEST = 1000  # characters
DEEPEST = 60

_TOKEN = re.compile(
    r"""\s*(?:(?P<number>0[xX][0-9a-fA-F']+[uUlL]*|0[bB][01']+[uUlL]*|(?:\d[\d']*\.?\d*|\.\d+)(?:[eE][+-]?\d+)?[uUlLfF]*)
      | (?P<name>[^\W\d]\w*)
      | (?P<symbol>->|::|<<|>>|[<>=!]=|&&|\|\||\+\+|--|[-+*/%&|^~!<>?:.,()\[\]=]))""",
    re.VERBOSE,
)
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {op: level for level, ops in enumerate(_LEVELS) for op in ops.split()}
_QUALIFIERS = ("const", "volatile", "__gm__", "__ubuf__", "__local_mem__")
_CASTS = ("static_cast", "reinterpret_cast")


class Phrase(NamedTuple):
    """A kind, such as "number", "name", "member", "index" or an operator; its text; and its operands."""

    kind: str
    text: str = ""
    operands: tuple[Phrase, ...] = ()


OMITTED = Phrase("omitted")


@lru_cache(maxsize=256)
def parse(text: str) -> Phrase:
    if len(text) > LONGEST:
        raise Unreadable(f"an expression may have {LONGEST:,} characters")
    parser = _Parser(text)
    term = parser.expression()
    parser.expect("")
    return term


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._depth = text, 0
        self._tokens: list[tuple[str, str]] = []
        position, end = 0, len(text.rstrip())
        while position < end:
            if not (match := _TOKEN.match(text, position)) or not match.lastgroup:
                raise Unreadable(f"{quote(text)}: an expression cannot hold {text[position:].lstrip()[0]!r}")
            position = match.end()
            if match[match.lastgroup] not in _QUALIFIERS:
                self._tokens.append((match.lastgroup, match[match.lastgroup]))
        self._tokens.reverse()

    def _peek(self, ahead: int = 0) -> str:
        return self._tokens[-1 - ahead][1] if ahead < len(self._tokens) else ""

    def _take(self, *wanted: str) -> str:
        return self._tokens.pop()[1] if self._tokens and self._peek() in wanted else ""

    def _refuse(self, wanted: str) -> Unreadable:
        if self._peek() in ("=", "++", "--"):
            return Unreadable(f"{quote(self._text)}: an expression cannot change anything; to compare, write `==`")
        found = f"`{self._peek()}`" if self._tokens else "its end"
        return Unreadable(f"{quote(self._text)}: expected {wanted} at {found}")

    def expect(self, wanted: str) -> None:
        if self._peek() != wanted:
            raise self._refuse(f"`{wanted}`" if wanted else "an operator")
        self._take(wanted)

    def _name(self) -> str:
        if not self._tokens or self._tokens[-1][0] != "name":
            raise self._refuse("a name or a number")
        return self._tokens.pop()[1]

    def expression(self) -> Phrase:
        condition = self._binary(0)
        if not self._take("?"):
            return condition
        then = self.expression()
        self.expect(":")
        return Phrase("?", "", (condition, then, self.expression()))

    def _binary(self, level: int) -> Phrase:
        left = self._unary()
        while _PRECEDENCE.get(self._peek(), -1) >= level:
            op = self._tokens.pop()[1]
            left = Phrase("binary", op, (left, self._binary(_PRECEDENCE[op] + 1)))
        return left

    def _unary(self) -> Phrase:
        self._depth += 1
        if self._depth > DEEPEST:
            raise Unreadable(f"an expression may nest {DEEPEST} deep")
        if op := self._take("-", "+", "!", "~", "*", "&"):
            term = Phrase("unary", op, (self._unary(),))
        elif self._peek() == "(" and self._peek(1) in TYPE_NAMES and self._is_cast():
            self.expect("(")
            type = self._type(")")
            term = Phrase("cast", type, (self._unary(),))
        else:
            term = self._postfix(self._primary())
        self._depth -= 1
        return term

    def _is_cast(self) -> bool:
        """A variable may be called `half`."""
        if self._peek(2) == "*":
            return self._peek(3) == ")"
        return self._peek(2) == ")" and self._peek(3) not in ("", ")", "]")

    def _type(self, closer: str) -> str:
        if self._peek() not in TYPE_NAMES:
            raise self._refuse("a type")
        type = self._name() + self._take("*")
        self.expect(closer)
        return type

    def _primary(self) -> Phrase:
        if self._take("("):
            inner = self.expression()
            self.expect(")")
            return inner
        if self._tokens and self._tokens[-1][0] == "number":
            return Phrase("number", self._tokens.pop()[1].replace("'", ""))
        if self._take(*_CASTS):
            self.expect("<")
            return Phrase("cast", self._type(">"), (self._primary(),))
        if self._take("::"):
            return Phrase("array", self._name())
        name = self._name()
        while self._take("::"):
            name = self._name()
        return (
            Phrase("cast", name, (self._primary(),))
            if name in TYPE_NAMES and self._peek() == "("
            else Phrase("name", name)
        )

    def _postfix(self, term: Phrase) -> Phrase:
        while op := self._take(".", "->", "[", "("):
            if op == "[":
                for index in self._list("]"):
                    term = Phrase("index", "", (term, index))
            elif op == "(":
                term = Phrase("call", "", (term, *([] if self._take(")") else self._list(")"))))
            else:
                term = Phrase("member", self._name(), (term,))
        return term

    def _list(self, closer: str) -> list[Phrase]:
        items = [self._item()]
        while self._take(","):
            items.append(self._item())
        self.expect(closer)
        if any(item.kind == "slice" for item in items[:-1]):
            raise Unreadable(f"{quote(self._text)}: only the last index may be a slice")
        return items

    def _item(self) -> Phrase:
        start = OMITTED if self._peek() == ":" else self.expression()
        if not self._take(":"):
            return start
        return Phrase("slice", "", (start, OMITTED if self._peek() in ("]", ",") else self.expression()))
