"""Which execution made the value that each variable, and each byte of a local object, now holds."""

import sys
from typing import Any

from ascinterp import ir
from ascinterp.inspection.variables import Spot, cells_of
from ascinterp.why.reads import Execution

FEWEST_SWEPT = 256
_OUR_REFERENCES = 2  # to an object's cells: the table's, and the argument of `getrefcount`


class ObjectMakers:
    def __init__(self) -> None:
        self._table: dict[int, tuple[list[Any], list[Execution | None]]] = {}
        self._sweep_at = FEWEST_SWEPT

    def of(self, cells: list[Any]) -> list[Execution | None]:
        """One for each byte."""
        if id(cells) not in self._table:
            if len(self._table) > self._sweep_at:
                self._sweep()
            self._table[id(cells)] = cells, [None] * len(cells)
        return self._table[id(cells)][1]

    def _sweep(self) -> None:
        """Forget the objects whose life is over. A list can have no weak reference."""
        entries = self._table.items()
        self._table = {key: entry for key, entry in entries if sys.getrefcount(entry[0]) > _OUR_REFERENCES}
        self._sweep_at = max(2 * len(self._table), FEWEST_SWEPT)


class Makers:
    """As one call sees them."""

    def __init__(self, objects: ObjectMakers) -> None:
        self._objects = objects
        self._variables: dict[ir.Var, Execution | None] = {}

    def get(self, spot: Spot) -> Execution | None:
        if isinstance(spot, ir.Var):
            return self._variables.get(spot)
        return self._objects.of(cells_of(*spot, 1))[spot[1]]

    def set(self, spot: Spot, size: int, maker: Execution | None) -> None:
        if isinstance(spot, ir.Var):
            self._variables[spot] = maker
        else:
            self._objects.of(cells_of(*spot, size))[spot[1] : spot[1] + size] = [maker] * size

    def copy(self, target: Spot, source: Spot, size: int) -> None:
        assert not isinstance(target, ir.Var) and not isinstance(source, ir.Var)
        makers = self._objects.of(cells_of(*source, size))[source[1] : source[1] + size]
        self._objects.of(cells_of(*target, size))[target[1] : target[1] + size] = makers
