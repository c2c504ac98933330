"""Parses a formula. It is first rewritten, token by token, into C that pycparser accepts."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from pycparser import c_ast
from pycparser.c_parser import CParser, ParseError

from ascinterp.errors import UsageError
from ascinterp.golden.elements import TYPE_NAMES

LONGEST = 20_000  # characters
DEEPEST = 40  # brackets

# Every name gets this prefix, so that an argument may be called `in`, `half` or `register`.
NAME = "v_"
# The rewritten forms of what C lacks.
CAST, SLICE, OMITTED = "cast_", "slice", "omitted"

_TOKEN = re.compile(
    r"""(?P<blank>[^\S\n]+|//[^\n]*|\#[^\n]*|/\*.*?\*/|\\\r?\n)
      | (?P<end>\n)
      | (?P<number>(?:0[xX][0-9a-fA-F]+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)[uUlLfF]*)
      | (?P<name>[A-Za-z_][A-Za-z_0-9]*)
      | (?P<symbol>\*\*|&&|\|\||[=!]=|(?:<<|>>|[-+*/%&|^<>])=?|[=!~?:;,.()\[\]])""",
    re.VERBOSE | re.DOTALL,
)
_CONTROL = ("if", "else", "for", "while", "do", "return")
_COMPARISONS = {"<", "<=", ">", ">=", "==", "!="}
_LOOSER = {",", "?", ":", "&&", "||", "=", "&=", "|=", "^="}  # than a comparison and a bitwise operator
# What follows `//` where it may be a divisor: an operand, and then no further word.
_DIVISOR = re.compile(r"//=?\s*([-+(]|[0-9.][\w.]*+(?!\s+\w)|[A-Za-z_]\w*+(?!\s+\w))", re.ASCII)
_OPENERS = {")": "(", "]": "["}


class FormulaToken(NamedTuple):
    kind: str
    text: str
    line: int


class Statement(NamedTuple):
    tree: Any  # a pycparser expression
    text: str  # as the user wrote it, for messages


class FormulaError(Exception):
    """What is wrong with a statement. Whoever knows which statement it is makes a UsageError of it."""


def quote(text: str) -> str:
    text = " ".join(text.split())
    return f"`{text[:77]}...`" if len(text) > 80 else f"`{text}`"


@lru_cache(maxsize=256)
def parse(text: str) -> list[Statement]:
    if len(text) > LONGEST:
        raise UsageError(f"a formula may have {LONGEST:,} characters, and this has {len(text):,}")
    statements = []
    for tokens, written in _statements(text):
        try:
            _check_unambiguous(tokens)
            code = " ".join(_slices(_declaration(tokens)))
            tree = _parser().parse(f"void f() {{ {code}; }}").ext[0].body.block_items[0]
        except FormulaError as error:
            raise UsageError(f"{quote(written)}: {error}") from None
        except ParseError:
            raise UsageError(f"{quote(written)}: this is not a C expression") from None
        except RecursionError:
            raise UsageError(f"{quote(written)}: too deeply nested; split it into statements") from None
        if isinstance(tree, c_ast.Label):
            raise UsageError(f"{quote(written)}: this is not a C expression")
        statements.append(Statement(tree, written))
    return statements


@lru_cache(maxsize=256)
def possible_divisions(text: str) -> list[tuple[str, str]]:
    """Each `//` between two operands, as its line and the first word after it. That may yet be an unknown name."""
    found = []
    follows_operand = False
    for match in _TOKEN.finditer(text[:LONGEST]):
        if follows_operand and (divisor := _DIVISOR.match(match[0])):
            found.append((text[text.rfind("\n", 0, match.start()) + 1 : match.end()], divisor[1]))
        if match.lastgroup != "blank":
            follows_operand = match.lastgroup in ("name", "number") or match[0] in _OPENERS
    return found


def _check_unambiguous(tokens: list[FormulaToken]) -> None:
    """Refuse what is valid both in C and in Python or on paper, with different meanings."""
    operators: list[list[str]] = [[]]  # within each open bracket, those that compete for the same operands
    for _, text, _ in tokens:
        if text in ("(", "["):
            operators.append([])
        elif text in _OPENERS:
            operators.pop()
        elif text in _LOOSER:
            operators[-1].clear()
        elif text in _COMPARISONS or text in ("&", "|", "^"):
            for earlier in operators[-1][:1]:
                if earlier in _COMPARISONS and text in _COMPARISONS:
                    raise FormulaError(f"C does not chain comparisons; write a {earlier} b && b {text} c")
                if earlier in _COMPARISONS or text in _COMPARISONS:
                    raise FormulaError(f"C and Python group `{earlier}` and `{text}` differently; add brackets")
            operators[-1].append(text)
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token.text == "^" and (before.text in ("2", "10") or after.text in ("2", "3", "4")):
            raise FormulaError("`^` is not a power; write pow(x, y), or for exclusive or a hexadecimal number")


@lru_cache(maxsize=1)
def _parser() -> Any:
    return CParser()


def _statements(text: str) -> Iterator[tuple[list[FormulaToken], str]]:
    """Split at `;`, and at each line end that has no open bracket before it and no operator on either side."""
    tokens: list[FormulaToken] = []
    brackets: list[str] = []
    position = start = end = line = 0
    while position < len(text):
        match = _TOKEN.match(text, position)
        if not match:
            written = text.split("\n")[text.count("\n", 0, position)]
            raise UsageError(f"{quote(written)}: a formula cannot hold the character {text[position]!r}")
        position = match.end()
        token = FormulaToken(match.lastgroup or "", match[0], line)
        line += token.kind == "end"
        if token.kind in ("blank", "end"):
            continue
        if tokens and not brackets and (token.text == ";" or _starts_anew(tokens[-1], token)):
            yield tokens, text[start:end]
            tokens = []
        if token.text == ";" and not brackets:
            continue
        if not tokens:
            start = match.start()
        end = position
        tokens.append(token)
        if token.text in ("(", "["):
            brackets.append(token.text)
        if len(brackets) > DEEPEST:
            raise UsageError(f"{quote(text[start:end])}: brackets may nest {DEEPEST} deep")
        if token.text in _OPENERS and not (brackets and brackets.pop() == _OPENERS[token.text]):
            raise UsageError(f"{quote(text[start:end])}: nothing opens this `{token.text}`")
        if token.text == ";":
            break
    if brackets:
        raise UsageError(f"{quote(text[start:end])}: a `{brackets[-1]}` is never closed")
    if tokens:
        yield tokens, text[start:end]


def _starts_anew(last: FormulaToken, token: FormulaToken) -> bool:
    complete = last.kind != "symbol" or last.text in _OPENERS
    return token.line > last.line and complete and token.kind == "name"


def _declaration(tokens: list[FormulaToken]) -> list[str]:
    """`float u = e` rounds as C does: it becomes `u = (float)(e)`."""
    if tokens[0].text in _CONTROL:
        raise FormulaError(f"a formula has no `{tokens[0].text}`: it works on whole arrays, and chooses with `?:`")
    while len(tokens) > 1 and tokens[0].text in ("const", "constexpr", "auto") and tokens[1].kind == "name":
        tokens = tokens[1:]
    if len(tokens) > 3 and tokens[0].text in TYPE_NAMES and tokens[1].kind == "name" and tokens[2].text == "=":
        return [NAME + tokens[1].text, "=", CAST + tokens[0].text, "(", *_words(tokens[3:]), ")"]
    return _words(tokens)


def _words(tokens: list[FormulaToken]) -> list[str]:
    words = []
    padded = [FormulaToken("symbol", "", 0), *tokens, *[FormulaToken("symbol", "", 0)] * 2]
    for place, token in enumerate(tokens):
        before, _, after, operand = padded[place : place + 4]
        is_type = token.text in TYPE_NAMES
        if token.text == "**":
            raise FormulaError("C has no `**`; write pow(x, y)")
        if token.kind != "name":
            words.append(token.text)
        elif is_type and after.text == "(":
            words.append(CAST + token.text)
        elif is_type and (before.text, after.text) == ("(", ")") and _is_cast(padded[place - 1], operand):
            words.append(f"struct {NAME}{token.text}")  # a type that needs no typedef
        else:
            words.append(NAME + token.text)
    return words


def _is_cast(before_bracket: FormulaToken, operand: FormulaToken) -> bool:
    return before_bracket.kind != "name" and (operand.kind != "symbol" or operand.text in ("(", "-", "+", "~", "!"))


def _slices(words: list[str]) -> list[str]:
    """Within `[...]`, an item `a:b` becomes `slice(a, b)`."""
    done: list[str] = []
    frames = [_Item("", 0)]
    for word in words:
        item = frames[-1]
        if item.bracket == "[" and word in (",", "]", ":") and not item.questions:
            if (word == ":" or item.is_slice) and done[-1] in ("[", ","):
                done.append(OMITTED)
            if word == ":":
                item.is_slice, word = True, ","
            else:
                if item.is_slice:
                    done[item.start :] = [SLICE, "(", *done[item.start :], ")"]
                frames[-1] = _Item("[", len(done) + 1)
        elif word in ("?", ":"):
            item.questions += 1 if word == "?" else -1
        done.append(word)
        if word in ("(", "["):
            frames.append(_Item(word, len(done)))
        elif word in _OPENERS:
            frames.pop()
    return done


class _Item:
    """What is being read inside one pair of brackets."""

    def __init__(self, bracket: str, start: int) -> None:
        self.bracket = bracket
        self.start = start
        self.is_slice = False
        self.questions = 0  # each `?` that still awaits its `:`
