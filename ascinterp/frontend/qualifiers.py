"""Where a function may run, and how long a variable lives, by how each is declared."""

from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor, api
from ascinterp.lexer import regex

DEVICE = frozenset({"global", "aicore", "simd_vf", "simd_callee", "simt_vf", "simt_callee", "callee"})
_TEMPLATES = (kinds.FUNCTION_TEMPLATE, kinds.CLASS_TEMPLATE, kinds.PARTIAL_SPECIALIZATION)
_CONSTEXPR = regex(r"(?<!\w)constexpr ")


def is_constexpr(function: Cursor) -> bool:
    return bool(_CONSTEXPR.search(function.signature()))


def is_device_code(function: Cursor) -> bool:
    """An AI CPU kernel is compiled as host code is."""
    return not DEVICE.isdisjoint(function.marks) and "aicpu" not in function.marks


def runs_on_device(function: Cursor) -> bool:
    """A constexpr function needs no qualifier."""
    return is_device_code(function) or is_constexpr(function)


def is_template(function: Cursor) -> bool:
    """As written, so not an instantiation. A member of a class template is one too."""
    scope: Cursor | None = function
    while scope and scope.kind not in _TEMPLATES:
        scope = scope.parent
    return scope is not None


def is_static(variable: Cursor) -> bool:
    """As the user wrote it: address_spaces.py tells clang that a local in an address space is static."""
    if api.Cursor_hasVarDeclGlobalStorage(variable) != 1:
        return False
    scope = variable.parent if "automatic" in variable.marks else None
    return not (scope and scope.kind in kinds.FUNCTIONS)
