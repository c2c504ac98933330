"""Finds the code that clang dropped from a function, often without a word: tokens that its tree does not cover."""

from __future__ import annotations

from collections.abc import Iterator

from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor
from ascinterp.frontend.macros import Macros
from ascinterp.frontend.spans import TextSpan
from ascinterp.lexer import regex, tokens

# Between their children these have only keywords and punctuation.
_FRAMES = (kinds.BLOCK, kinds.IF, kinds.CASE, kinds.DEFAULT, kinds.RETURN, *kinds.LOOPS)
# Of what comes before the last child of these, libclang shows only a part.
_PREFIXED = (kinds.SWITCH, kinds.ATTRIBUTED, kinds.LABEL)
_KEYWORDS = frozenset(b"if else constexpr for while do case default return noexcept void".split())
_ANNOTATIONS = (b"__attribute__", b"_Pragma")
_PACK_EXPANSION = regex(rb"[\w:<>\s]+(?:\([^;]*?\)|\{[^;]*?\})\s*\.\.\.\s*(?=[,{])")
_FOLD = regex(rb"[-+*/%^&|,(]\s*\.\.\.")
_INITIALISERS = (b"=", b"(", b"{")


class Gaps:
    def __init__(self, function: Cursor, body: Cursor, text: bytes, macros: Macros) -> None:
        self._span = TextSpan.of(body)
        self._text = text
        self._macros = macros
        self._covered: list[TextSpan] = []
        self._uninitialised: list[int] = []
        self.discarded: list[TextSpan] = []  # the arms of `if constexpr` that this instantiation leaves out
        self._cover(body)
        if function.kind == kinds.CONSTRUCTOR:
            self._cover_initialisers(function)

    def offsets(self) -> list[int]:
        """Where each stretch of dropped code starts."""
        file, position, end = self._span
        spans = (*self._covered, *self.discarded, *self._macros.skipped[file])
        covered = [(span.start, span.end) for span in spans if span.file == file]
        covered += [(low, high) for low, high in self._folds() if any(low <= start < high for start, _ in covered)]
        found = list(self._uninitialised)
        for start, stop in (*sorted(covered), (end, end)):
            if position < min(start, end):
                found += self._first_code(position, min(start, end))
            position = max(position, stop)
        return sorted(found)

    def _folds(self) -> Iterator[tuple[int, int]]:
        """Each `(pack + ... + 0)`. Of one over an empty pack, the tree keeps only the `0`."""
        _, start, end = self._span
        if not _FOLD.search(self._text, start, end):
            return
        opened: list[int] = []
        folds = set()
        for token in tokens(self._text, start, end):
            if token.text == b"(":
                opened.append(token.start)
            elif token.text == b")" and opened and (low := opened.pop()) in folds:
                yield low, token.end
            if opened and _FOLD.match(self._text, token.start):
                folds.add(opened[-1])

    def _first_code(self, start: int, end: int) -> Iterator[int]:
        """A macro may stand for nothing, or for what its neighbours cover."""
        uses = self._macros.uses[self._span.file]
        macro_end = uses.get(start - 1, 0)  # a span that ends inside a macro is cut off after its first letter
        for token in tokens(self._text, max(start, macro_end), end):
            macro_end = max(macro_end, uses.get(token.start, 0))
            if token.text in _ANNOTATIONS:
                return
            if token.start >= macro_end and token.kind in ("name", "literal") and token.text not in _KEYWORDS:
                yield token.start
                return

    def _cover(self, body: Cursor) -> None:
        pending = [body]
        while pending:
            cursor = pending.pop()
            if cursor.kind == kinds.IF:
                pending += self._kept_parts(cursor)
            elif cursor.kind in _FRAMES:
                pending += cursor.children
            elif cursor.kind in _PREFIXED and cursor.children:
                self._covered.append(TextSpan.of(cursor)._replace(end=TextSpan.of(cursor.children[-1]).start))
                pending.append(cursor.children[-1])
            elif cursor.kind != kinds.EMPTY:
                self._covered.append(TextSpan.of(cursor))
                for variable in cursor.children if cursor.kind == kinds.DECLARATIONS else [cursor]:
                    if variable.kind == kinds.VARIABLE and TextSpan.of(variable).file == self._span.file:
                        self._uninitialised += lost_initialiser(variable, self._text)

    def _kept_parts(self, branch: Cursor) -> Iterator[Cursor]:
        parts = branch.children
        for index, part in enumerate(parts):
            if part.kind == kinds.BLOCK and not part.children and _is_never_taken(parts[:index]):
                self.discarded.append(TextSpan.of(part))
            else:
                yield part

    def _cover_initialisers(self, constructor: Cursor) -> None:
        """They come after the parameters, of which an empty pack is not in the tree."""
        depth, body_start = 0, self._span.start
        for token in tokens(self._text, constructor.position.expanded()[3], self._span.start):
            depth += (token.text == b"(") - (token.text == b")")
            if depth == 0 and token.text == b")":
                self._span = self._span._replace(start=token.end)
                break
        self._covered += [TextSpan.of(child) for child in constructor.children if child.kind != kinds.BLOCK]
        if packs := _PACK_EXPANSION.match(self._text, self._span.start, body_start + 1):
            self._covered.append(self._span._replace(end=packs.end()))  # `Bases()...` may be none


def _is_never_taken(before: list[Cursor]) -> bool:
    """Of the arm of an `if` that follows these parts."""
    if before[-1].is_expression and before[-1].type.kind == kinds.BOOL_TYPE:
        return before[-1].evaluate() == 0
    return len(before) > 1 and before[-2].is_expression and bool(before[-2].evaluate())


def lost_initialiser(variable: Cursor, text: bytes) -> list[int]:
    """Where it is written, if the variable has one in the text and none in the tree."""
    if variable.initializer:
        return []
    following = next(tokens(text, TextSpan.of(variable).end), None)
    return [following.start] if following and following.text in _INITIALISERS else []
