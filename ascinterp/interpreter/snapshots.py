"""The variables of a core's running functions as one value, by which the machine tells that a loop stands still."""

import sys
from collections.abc import Hashable, Iterator, Set
from types import FrameType
from typing import Any

from ascinterp import ir
from ascinterp.interpreter import layout
from ascinterp.interpreter.context import GENERATED
from ascinterp.interpreter.objects import statics
from ascinterp.interpreter.pointers import BufferView, Recast, View
from ascinterp.machine.core import Core
from ascinterp.machine.memory import Tensor
from ascinterp.machine.numbers import UninitValue


def snapshot(core: Core, names: Set[object]) -> Hashable:
    """The values of these variables and fields, and of what they point to in local objects."""
    freezer = _Freezer(names)
    values = [freezer.freeze(value) for variable, value in _variables(core) if variable in names]
    return tuple(values)


def _variables(core: Core) -> Iterator[tuple[object, Any]]:
    yield from core.state(statics).items()
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_code.co_filename == GENERATED:
            held = frame.f_locals
            for variable, name in frame.f_globals["VARIABLES"].items():
                yield variable, held.get(name)
        frame = frame.f_back


class _Freezer:
    def __init__(self, names: Set[object]) -> None:
        self._names = names
        self._seen: set[int] = set()

    def freeze(self, value: Any) -> Hashable:
        match value:
            case float():
                return value.hex()  # a NaN must equal itself
            case int():
                return value
            case UninitValue():
                return None
            case tuple():
                return tuple(map(self.freeze, value))
            case Tensor():
                return value.buffer.memory, value.offset
            case BufferView():
                return value.buffer.memory
            case Recast():
                return self.freeze(value.cells)
            case View():
                return None
            case [*_, ir.Type() as type] if id(value) not in self._seen:
                self._seen.add(id(value))
                return tuple(self._parts(value, type, 0))
        return None

    def _parts(self, cells: list[Any], type: ir.Type, start: int) -> Iterator[Hashable]:
        if isinstance(type, ir.ArrayType):
            for index in range(type.count):
                yield from self._parts(cells, type.element, start + index * type.element.size)
        elif not isinstance(type, ir.Struct):
            yield self.freeze(cells[start])
        elif type.is_union or any(field.bits for field in type.fields):
            yield from map(self.freeze, cells[start : start + layout.data_size(type)])
        else:
            for field in type.fields:
                if field in self._names or not field.name:
                    yield from self._parts(cells, field.type, start + field.offset)
