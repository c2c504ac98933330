"""Where a variable lives."""

from ascinterp.ir.expressions import Global, Var
from ascinterp.ir.types import Pointer, innermost


def is_on_chip(variable: Var | Global) -> bool:
    """Whether it lies in UB, L1 or the like. On a pointer, `__ubuf__` speaks of the target."""
    return variable.space not in ("", "gm") and not isinstance(innermost(variable.type), Pointer)
