"""Reads a CSV cell that holds a Python literal. Nothing in it is evaluated."""

import ast
import math
import re
import warnings
from typing import Any

from ascinterp.errors import UsageError

_WORDS = {"true": True, "false": False, "none": None, "inf": math.inf, "infinity": math.inf, "nan": math.nan}
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")


def literal(text: str) -> Any:
    """Lists become tuples. A bare word such as `ND` is text, unless it is `inf`, `nan` or a truth value."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of escapes in a Windows path
            return _value(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise UsageError(f"{text.strip()!r:.80} is not a Python literal") from None


def number_or_literal(text: str) -> Any:
    """For a column of single numbers, which a spreadsheet may write as `0,0001`."""
    return literal(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text.strip()) else text)


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=None | int() | float() | complex() | str() as value):
            return value
        case ast.Name(id=word):
            return _WORDS.get(word.lower(), word)
        case ast.Tuple(elts=items) | ast.List(elts=items):
            return tuple(map(_value, items))
        case ast.Dict(keys=keys, values=values):
            return {_value(key): with_lists(_value(value)) for key, value in zip(keys, values, strict=True)}
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand)
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return +_value(operand)
        case ast.Call(func=ast.Name(id="float"), args=[ast.Constant(value=str() | int() | float() as text)]):
            return float(text)
    raise ValueError


def with_lists(value: Any) -> Any:
    """As a golden expects an attribute's value."""
    return list(map(with_lists, value)) if isinstance(value, tuple) else value
