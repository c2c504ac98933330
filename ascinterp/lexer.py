"""What C++ text is made of. Whatever reads source text without clang builds on these patterns.

Each fits both `str` and `bytes`, and needs re.DOTALL. One that is left open matches too, so no text is scanned twice.
"""

import codecs
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, AnyStr, NamedTuple, cast

COMMENT = r"//(?:\\\r?\n|[^\r\n])*+|/\*.*?(?:\*/|\Z)"
RAW_STRING = r'(?:u8|[uUL])?R"(?P<tag>[^\s()\\]{0,16})\(.*?(?:\)(?P=tag)"|\Z)'
QUOTED = r""""(?:[^"\\\r\n]|\\\r?.)*+"?|'(?:[^'\\\r\n]|\\\r?.)*+'?"""
NAME = r"(?:[A-Za-z_$]|[^\x00-\x7f])(?:[\w$]++|[^\x00-\x7f])*+"
NUMBER = r"\.?\d(?:[eEpP][+-]|'?[\w.])*+"
# `>` is always alone, since it closes templates.
OPERATOR = r"<<<|<<|::|->|\.\.\.|&&|[-+*/%^&|<>=!]=|[^\s\\]"


class _Uncompiled:
    def __init__(self, pattern: Any, flags: int) -> None:
        self._written = pattern, flags

    def __getattr__(self, name: str) -> Any:
        member = getattr(re.compile(*self._written), name)
        setattr(self, name, member)
        return member


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`, but on first use. Most commands need few of a module's patterns, and each costs start-up."""
    return cast("re.Pattern[AnyStr]", _Uncompiled(pattern, flags))


class Token(NamedTuple):
    kind: str  # "comment", "directive", "literal", "name" or "operator"
    text: bytes
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@cache
def _token(whole_directives: bool) -> re.Pattern[bytes]:
    parts = {
        "comment": COMMENT,
        "directive": rf"\#(?:{COMMENT}|{QUOTED}|\\\r?\n|[^\r\n])*+" if whole_directives else "(?!)",
        "literal": f"{RAW_STRING}|{QUOTED}|{NUMBER}",
        "name": NAME,
        "operator": OPERATOR,
    }
    return re.compile("|".join(f"(?P<{kind}>{part})" for kind, part in parts.items()).encode(), re.DOTALL)


@cache
def _comment_or_literal() -> re.Pattern[bytes]:
    # A quote after a digit only separates digits. The lookahead is for speed.
    pattern = rf"""(?=[/R"'])(?:(?P<comment>{COMMENT})|{RAW_STRING}|(?!(?<=[0-9a-fA-F])'\w(?!'))(?:{QUOTED}))"""
    return re.compile(pattern.encode(), re.DOTALL)


def tokens(text: bytes, start: int = 0, end: int | None = None, whole_directives: bool = True) -> Iterator[Token]:
    """Without comments."""
    if start == 0 and text.startswith(codecs.BOM_UTF8):
        start = len(codecs.BOM_UTF8)
    for found in _token(whole_directives).finditer(text, start, len(text) if end is None else end):
        if found.lastgroup != "comment":
            yield Token(found.lastgroup or "", found[0], found.start())


def comments(text: bytes) -> Iterator[Token]:
    for found in _comment_or_literal().finditer(text):
        if found["comment"]:
            yield Token("comment", found[0], found.start())


def without_comments(text: bytes) -> bytes:
    return _comment_or_literal().sub(lambda found: b" " if found["comment"] else found[0], text)


def only_code(text: bytes) -> bytes:
    """With spaces in place of comments and literals, so that a pattern can search it. No byte moves."""
    return _comment_or_literal().sub(lambda found: blanked(found[0]), text)


def blanked(text: bytes) -> bytes:
    """Spaces, but for what ends or continues a line."""
    return text.translate(_BLANKS)


_BLANKS = bytes(byte if byte in b"\r\n\\" else ord(" ") for byte in range(256))
