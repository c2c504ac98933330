"""Lets a source without SIMT keep its own `blockDim` or `float2`, which SIMT also declares."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ascinterp.lexer import only_code, regex

if TYPE_CHECKING:
    from ascinterp.frontend.parsing import Diagnostic

WITHOUT_SIMT = "-DASC_WITHOUT_SIMT"
_CLASH = regex(r"(?:\w+ )*redefinition |reference to '\w+' is ambiguous|definition of type ")
_USES_SIMT = regex(rb"\b(?:__simt_\w+|threadIdx|Simt)\b")


def are_in_the_way(errors: Iterable[Diagnostic], headers: str, texts: Iterable[bytes]) -> bool:
    """`headers` is the folder of ours, and `texts` are the user's files."""
    others = (note.location.file for error in errors if _CLASH.match(error.message) for note in error.notes)
    if not any(file.startswith(f"{headers}ascendc/simt/") for file in others):
        return False
    return not any(_USES_SIMT.search(only_code(text)) for text in texts)
