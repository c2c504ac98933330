"""How deeply code may nest, and room on the stack for it. Clang and lowering both recurse as the source does."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from ascinterp.findings import Finding, Location
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor
from ascinterp.lexer import only_code, regex, tokens

MAX_NESTING = 2000  # levels of statements and expressions; each `else if`, and each operator of a chain, is one
_FRAMES_PER_LEVEL = 12
_PARSER_STACK = 512 << 20  # only reserved. Clang's own 8 MB end in a crash after some thousand levels
_MOST_OPERATORS = 50_000  # in one chain; the stack holds this many
_CHAIN = regex(rb"[^;,{}]+")
_BRANCHES = (b"if", b"for", b"while", b"switch")
_LABELS = (kinds.CASE, kinds.DEFAULT)
_LEAVES = frozenset({*range(kinds.TYPE_REF, kinds.VARIABLE_REF + 1), kinds.NAME, kinds.ANNOTATION, *kinds.LITERALS})

T = TypeVar("T")


def too_deep(location: Location) -> Finding:
    message = f"this code nests deeper than the limit of {MAX_NESTING:,} levels"
    help = "each `else if` and each operator of a chain is a level; use a `switch`, a loop or several statements"
    return Finding("limit", "note", message, location, help=help)


def is_too_deep(code: Cursor) -> bool:
    level = code.children
    for _ in range(MAX_NESTING):
        level = [child for cursor in level if cursor.kind not in _LEAVES for child in _parts(cursor)]
        if not level:
            return False
    return True


def _parts(cursor: Cursor) -> list[Cursor]:
    """Clang puts each of a row of labels inside the one before."""
    while cursor.kind in _LABELS and cursor.children[-1].kind in _LABELS:
        cursor = cursor.children[-1]
    return cursor.children


def written_too_deep(text: bytes) -> int | None:
    """Where text must not even be parsed: clang's time grows with the square of the depth, and its stack has an end."""
    if text.count(b"if") > MAX_NESTING and (offset := _too_many_branches(text)) is not None:
        return offset
    for chain in _CHAIN.finditer(only_code(text)) if len(text) > _MOST_OPERATORS else ():
        if len(chain[0]) - len(chain[0].translate(None, b"!~+-*&(=?")) > _MOST_OPERATORS:
            return chain.start()
    return None


def _too_many_branches(text: bytes) -> int | None:
    outer, depth, has_ended, parentheses = [0], 0, False, 0
    for _, word, offset in tokens(text):
        if has_ended and word != b"else":
            depth = outer[-1]
        parentheses += (word == b"(") - (word == b")")
        has_ended = word in (b";", b"}") and not parentheses
        if word == b"{":
            outer.append(depth)
        elif word == b"}" and outer[1:]:
            depth = outer.pop()
        elif word in _BRANCHES and (depth := depth + 1) > 2 * MAX_NESTING:
            return offset
    return None


@contextmanager
def room_to_lower() -> Iterator[None]:
    """However deep the caller is. A RecursionError inside a callback of libclang would be lost, with some children."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + MAX_NESTING * _FRAMES_PER_LEVEL)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def on_a_deep_stack(parse: Callable[[], T]) -> T:
    os.environ["LIBCLANG_NOTHREADS"] = "1"  # or it would move to a thread of its own
    results: list[T] = []
    thread = threading.Thread(target=lambda: results.append(parse()))
    usual = threading.stack_size(_PARSER_STACK)
    try:
        thread.start()
    except RuntimeError:  # address space is rationed
        return parse()
    finally:
        threading.stack_size(usual)
    thread.join()
    return results[0]
