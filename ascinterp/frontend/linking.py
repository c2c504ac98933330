"""Joins the device code of a program's sources. Each is parsed alone, and clang's name for a symbol ties them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from ascinterp import ir
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor, api, text
from ascinterp.frontend.parsing import is_ours

if TYPE_CHECKING:
    from ascinterp.frontend.unit import Unit

_EXTERNAL_LINKAGE = 4
_SCOPES = (kinds.NAMESPACE, kinds.LINKAGE, kinds.UNEXPOSED_DECL, *kinds.RECORDS)


class Linker:
    """For one kind of core."""

    def __init__(self, units: Callable[[], Sequence[Unit]]) -> None:
        self._units = units
        self._variables: dict[str, ir.Global] = {}
        self.lenders: list[Unit] = []  # those whose definitions another has used

    def function(self, declared: Cursor) -> ir.Function | None:
        """The definition of a function that one source only declares."""
        found = self._definition(declared)
        return found[0].declaration(found[1]).function if found else None

    def variable(self, unit: Unit, declared: Cursor) -> ir.Global:
        """The one object that every source means by this name."""
        symbol = _symbol(declared)
        if not symbol or (declared.type.is_const and declared.definition):
            return unit.define(declared)
        if symbol not in self._variables:
            owner, cursor = (None if declared.definition else self._definition(declared)) or (unit, declared)
            self._variables[symbol] = owner.define(cursor)
        return self._variables[symbol]

    def _definition(self, declared: Cursor) -> tuple[Unit, Cursor] | None:
        symbol = _symbol(declared)
        found = self._definitions.get(symbol) if symbol else None
        if found and found[0] not in self.lenders:
            self.lenders.append(found[0])
        return found

    @cached_property
    def _definitions(self) -> dict[str, tuple[Unit, Cursor]]:
        return {
            _symbol(cursor): (unit, cursor)
            for unit in reversed(self._units())
            for cursor in (*unit.parse.definitions, *_variables(unit.parse.declarations))
        }


def _symbol(cursor: Cursor) -> str:
    """Empty for what no other source can name. The static variable of an inline function is one in them all."""
    parent = cursor.parent
    owner = parent if parent and parent.kind in kinds.FUNCTIONS else cursor
    if api.getCursorLinkage(owner) != _EXTERNAL_LINKAGE or is_ours(cursor.position.expanded()[0]):
        return ""
    return text(api.getCursorUSR(cursor))


def _variables(cursors: list[Cursor]) -> Iterator[Cursor]:
    for cursor in cursors:
        if cursor.kind == kinds.VARIABLE and api.isCursorDefinition(cursor):
            yield cursor
        elif cursor.kind in _SCOPES:
            yield from _variables(cursor.children)
