"""Tells from its text what a host source registers, so that only those which bear on a launch are compiled."""

import re
from collections.abc import Collection
from typing import Literal

from ascinterp.lexer import without_comments

Part = Literal["launch", "shapes"]  # the definition and the tiling; or InferShape and InferDataType alone

_DEFINES = re.compile(rb"\bOP_ADD\s*\(\s*(\w+)")
_STATEMENT = re.compile(rb"\b(?:\w*OP_ADD|\w*IMPL_OP\w*)\s*\(\s*(\w*)([^;]*)")
_OTHER_MACRO = re.compile(rb"REGISTER_(?!TILING_DATA_CLASS\b)")  # a repository's own, such as a tiling template's
_CALL = re.compile(rb"\.\s*(\w+)")
_FOR_SHAPES = {b"InferShape", b"InferDataType", b"InferOutDataTypeSameWithFirstInput"}
_FOR_GRAPHS = {
    *(b"OpExecuteFunc", b"Op2StageExecuteFuncs", b"HostInputs", b"CalcOpParam", b"GenerateTask", b"CheckSupport"),
    *(b"OpSelectFormat", b"InferFormat", b"InferShapeRange", b"OutputShapeDependOnCompute", b"ExceptionDumpParseFunc"),
}


def defined_operators(text: bytes) -> list[bytes]:
    return _DEFINES.findall(text)


def part_of(text: bytes, neighbours: Collection[bytes]) -> Part | None:
    """What a source gives its operator, if anything. `neighbours` are the other operators of its folder."""
    code = without_comments(text)
    if _OTHER_MACRO.search(code):
        return "launch"
    parts = {_part(rest) for operator, rest in _STATEMENT.findall(code) if operator not in neighbours}
    return "launch" if "launch" in parts else "shapes" if "shapes" in parts else None


def _part(rest: bytes) -> Part | None:
    calls = set(_CALL.findall(rest))
    if not calls or calls - _FOR_SHAPES - _FOR_GRAPHS:
        return "launch"
    return "shapes" if calls & _FOR_SHAPES else None
