"""The little that is read from source text, because libclang rejects or hides it."""

import re

# Comments and literals come first in each pattern, so that nothing inside them matches.
_SKIPPED = rb"""//(?:\\\r?\n|[^\r\n])*|/\*.*?(?:\*/|\Z)|R"(?P<tag>\w{0,16})\(.*?(?:\)(?P=tag)"|\Z)"""
_SKIPPED += rb"""|"(?:\\.|[^"\\\n])*"|(?<![0-9a-fA-F])'(?:\\.|[^'\\\n]){1,12}'"""
_LAUNCH = re.compile(_SKIPPED + rb"|operator\s*<<<|(?P<launch><<<(?!<)[^;]{0,4000}?>>>(?=[\s\\]*\())", re.DOTALL)
_PUNCTUATION = re.compile(_SKIPPED + rb"|(?P<token>[^\s\\])", re.DOTALL)
_COMMENT_OR_LITERAL = re.compile(rb"""(?=[/R"'])(?:%s)""" % _SKIPPED, re.DOTALL)  # the lookahead is only for speed
_ESCAPE = re.compile(rb"\\([0-7]{1,3}|x[0-9A-Fa-f]+|.)", re.DOTALL)
_ESCAPED = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))


def blank_launches(source: bytes) -> bytes:
    """Turn each `kernel<<<...>>>(...)` into a plain call, moving no other byte."""
    if b"<<<" not in source:
        return source
    return _LAUNCH.sub(lambda found: re.sub(rb"[^\r\n\\]", b" ", found[0]) if found["launch"] else found[0], source)


def without_comments(source: bytes) -> bytes:
    return _COMMENT_OR_LITERAL.sub(lambda found: b" " if found[0].startswith(b"/") else found[0], source)


def header_parts(source: bytes, keyword: int) -> list[bool]:
    """For the `for`, `if` or `switch` at offset `keyword`: whether each part between semicolons holds anything."""
    parts: list[bool] = []
    depth = 0
    for found in _PUNCTUATION.finditer(source, keyword):
        token = found["token"]
        if token is None:
            continue
        if token in b")]}":
            depth -= 1
            if depth <= 0:
                break
        elif depth == 0 and token in b";{":
            break
        elif token == b";" and depth == 1 or token == b"(" and depth == 0:
            parts.append(False)
        elif parts:
            parts[-1] = True
        depth += token in b"([{"
    return parts


def unescape(literal: bytes) -> bytes:
    """The characters of a string literal, from clang's spelling of it."""

    def character(found: re.Match[bytes]) -> bytes:
        escape = found[1]
        if escape[:1] in b"01234567":
            return bytes([int(escape, 8) & 0xFF])
        return bytes([int(escape[1:], 16) & 0xFF if len(escape) > 1 else _ESCAPED.get(escape[0], escape[0])])

    return _ESCAPE.sub(character, literal[literal.index(b'"') + 1 : -1])
