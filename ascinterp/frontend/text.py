"""The little that is read from source text, because libclang rejects or hides it."""

import re
from collections.abc import Mapping

from ascinterp.lexer import blanked, only_code, regex, tokens

_LAUNCH = regex(rb"operator\s*<<<|(?P<launch><<<(?!<)[^;]{0,4000}?>>>(?=[\s\\]*\())")
# What follows tells it from a subscript.
_PLACES = regex(rb"\[ *(?:host *, *aicore|aicore *, *host|aicore) *\](?=\s*(?:[\w~#{]|/[/*]|\Z))")
_ESCAPE = regex(rb"\\([0-7]{1,3}|x[0-9A-Fa-f]+|.)", re.DOTALL)
_ESCAPED = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))


def as_plain_cpp(source: bytes) -> bytes:
    """Without the vendor's syntax, which clang lacks. No other byte moves."""
    return with_places_as(blank_launches(source), {b"host": b" $host", b"aicore": b" $core"})  # our own macros


def with_places_as(source: bytes, spellings: Mapping[bytes, bytes]) -> bytes:
    """Respells each `[aicore]` and `[host, aicore]`, padded to its old length."""
    if not _PLACES.search(source):
        return source
    plain = bytearray(source)
    for found in reversed(list(_PLACES.finditer(only_code(source)))):
        spelt = b"".join(spellings[place] for place in re.findall(rb"\w+", found[0]))
        plain[found.start() : found.end()] = spelt.ljust(len(found[0]))
    return bytes(plain)


def blank_launches(source: bytes) -> bytes:
    """Turn each `kernel<<<...>>>(...)` into a plain call, moving no other byte."""
    if b"<<<" not in source:
        return source
    plain = bytearray(source)
    for found in launches(source):
        plain[found.start() : found.end()] = blanked(found[0])
    return bytes(plain)


def launches(source: bytes) -> list[re.Match[bytes]]:
    """Each `<<<...>>>`."""
    return [found for found in _LAUNCH.finditer(only_code(source)) if found["launch"]] if b"<<<" in source else []


def header_parts(source: bytes, keyword: int) -> list[bool]:
    """For the `for`, `if` or `switch` at offset `keyword`: whether each part between semicolons holds anything."""
    parts: list[bool] = []
    depth = 0
    for _, token, _ in tokens(source, keyword):
        if token in (b")", b"]", b"}"):
            depth -= 1
            if depth <= 0:
                break
        elif depth == 0 and token in (b";", b"{"):
            break
        elif token == b";" and depth == 1 or token == b"(" and depth == 0:
            parts.append(False)
        elif parts:
            parts[-1] = True
        depth += token in (b"(", b"[", b"{")
    return parts


def unescape(literal: bytes) -> bytes:
    """The characters of a string literal, from clang's spelling of it."""

    def character(found: re.Match[bytes]) -> bytes:
        escape = found[1]
        if escape[:1] in b"01234567":
            return bytes([int(escape, 8) & 0xFF])
        return bytes([int(escape[1:], 16) & 0xFF if len(escape) > 1 else _ESCAPED.get(escape[0], escape[0])])

    return _ESCAPE.sub(character, literal[literal.index(b'"') + 1 : -1])
