"""The edits that may carry out a finding's help. A rule names the code; the places to try come from the text."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ascinterp.findings import Finding
from ascinterp.lexer import Token, only_code, tokens

MOST_TRIED = 6
_NAME = re.compile(rb"\w+")
_INDENT = re.compile(rb"[ \t]*")
_NOLINT_RULES = re.compile(rb"\bNOLINT\(")
_USES_NAMESPACE = re.compile(rb"using\s+namespace\s+AscendC\s*;")
_CONTINUES = (b"else", b"while")  # after a block, these may belong to the statement before


class Edit(NamedTuple):
    title: str
    start: int  # offsets in bytes
    end: int
    text: bytes

    def applied_to(self, source: bytes) -> bytes:
        return source[: self.start] + self.text + source[self.end :]


def edits_to_try(finding: Finding, source: bytes) -> Iterator[Edit]:
    offset = _line_start(source, finding.line) + finding.column - 1
    if finding.meant_name and (name := _NAME.match(source, offset)):
        yield Edit(f"Change to {finding.meant_name}", *name.span(), finding.meant_name.encode())
    if code := finding.missing_code:
        code = code.replace("AscendC::", "") if _USES_NAMESPACE.search(only_code(source)) else code
        for at, indent in islice(dict.fromkeys(_places(source, offset)), MOST_TRIED):
            text = _as_lines(source, at, indent, code.encode().splitlines())
            yield Edit(f"Add {' '.join(code.splitlines())}", at, at, text)


def silencing(finding: Finding, source: bytes) -> Edit | None:
    start = _line_start(source, finding.line)
    line = next(iter(source[start:].splitlines()), b"")
    title, rule = f"Silence {finding.rule} on this line", finding.rule.encode()
    if listed := _NOLINT_RULES.search(line):
        return Edit(title, start + listed.end(), start + listed.end(), rule + b", ")
    if line.endswith(b"\\"):  # a comment would swallow the next line
        return None
    return Edit(title, start + len(line), start + len(line), b"  // NOLINT(%b)" % rule)


def _line_start(source: bytes, line: int) -> int:
    return sum(map(len, source.splitlines(keepends=True)[: line - 1]))


def _indent_at(source: bytes, offset: int) -> bytes:
    found = _INDENT.match(source, source.rfind(b"\n", 0, offset) + 1)
    return found[0] if found else b""


def _as_lines(source: bytes, at: int, indent: bytes, statements: list[bytes]) -> bytes:
    """To go before the token at `at`. If that starts its line, they get lines of their own."""
    before = source[source.rfind(b"\n", 0, at) + 1 : at]
    if before.strip():
        return b" ".join(statements) + b" "
    newline = b"\r\n" if b"\r\n" in source else b"\n"
    return indent.removeprefix(before) + (newline + indent).join(statements) + newline + before


class _Block(NamedTuple):
    """A pair of braces, and the statement in it that holds the finding."""

    statement: Token  # its first token
    following: Token  # the first one after it
    closing: Token


def _places(source: bytes, offset: int) -> Iterator[tuple[int, bytes]]:
    """Before the statement, and after it; then before and after each statement around it; then at its block's end."""
    blocks = _blocks_around(list(tokens(source)), offset)
    indents = [_indent_at(source, block.statement.start) for block in blocks]
    for block, indent in zip(blocks, indents, strict=True):
        yield from ((token.start, indent) for token in (block.statement, block.following))
    for block, indent in zip(blocks, indents, strict=True):
        yield block.closing.start, indent


def _blocks_around(all_tokens: list[Token], offset: int) -> list[_Block]:
    """Innermost first, as far as the function's body."""
    blocks: list[_Block] = []
    opened: list[list[Token]] = [[]]  # for each open bracket, the first token of each statement in it
    brackets: list[Token] = []
    is_body: list[bool] = []
    previous, bodies = b";", 0  # how many of the open brackets are, or are in, a function's body
    for token in (each for each in all_tokens if each.kind != "directive"):
        in_braces = not brackets or brackets[-1].text == b"{"
        follows_block = previous == b"}" and token.text not in (*_CONTINUES, b";", b",", b")")
        if in_braces and (follows_block or previous in (b";", b"{") and token.text != b"else"):
            opened[-1].append(token)
        if token.text in (b"(", b"[", b"{"):
            is_body.append(token.text == b"{" and (bodies > 0 or previous in (b")", b"const")))
            bodies += is_body[-1]
            brackets.append(token)
            opened.append([])
        elif token.text in (b")", b"]", b"}") and brackets:
            starts, opening = opened.pop(), brackets.pop()
            before = [start for start in starts if start.start <= offset]
            bodies -= is_body[-1]
            if is_body.pop() and opening.start < offset < token.start and before:
                blocks.append(_Block(before[-1], next(iter(starts[len(before) :]), token), token))
        previous = token.text
    return blocks
