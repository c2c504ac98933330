"""Whole objects: making, zeroing and copying them, their bit-fields, and those with static storage."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any

from ascinterp import ir
from ascinterp.interpreter import layout
from ascinterp.interpreter.context import here
from ascinterp.interpreter.pointers import MEMORIES, NULL, BufferView, PointerValue, decode, retype, window
from ascinterp.machine.core import SLICE, Core, Fault
from ascinterp.machine.maps import memory_map
from ascinterp.machine.numbers import UninitValue
from ascinterp.machine.stack import RunSite
from ascinterp.spec.chips import whole_blocks


def undefined(type: ir.Type, name: str) -> Any:
    """What a number, pointer or handle holds before anything is written to it."""
    origin = f"the variable `{name}`" if name else "a temporary"
    return None if isinstance(type, ir.Handle) else UninitValue(0.0 if zero(type) is _FLOAT_ZERO else 0, origin)


_FLOAT_ZERO = 0.0


def zero(type: ir.Type) -> Any:
    if isinstance(type, ir.Scalar):
        return _FLOAT_ZERO if type.kind == "float" else 0
    return NULL if isinstance(type, ir.Pointer) else None


def fresh_cells(type: ir.Type, name: str) -> list[Any]:
    cells = [undefined(ir.UINT8, name)] * type.size
    if _has_handles(type):
        for offset, leaf in layout.leaves(type):
            if isinstance(leaf, ir.Handle):
                cells[offset] = None
    return [*cells, type]


def _has_handles(type: ir.Type) -> bool:
    type = ir.innermost(type)
    return isinstance(type, ir.Handle) or isinstance(type, ir.Struct) and any(_has_handles(f.type) for f in type.fields)


@cache
def zero_cells(type: ir.Type) -> list[Any]:
    """Shared: copy it before changing it."""
    if isinstance(type, ir.ArrayType):
        return [*zero_cells(type.element)[:-1] * type.count, type]
    cells: list[Any] = [0] * type.size
    for offset, leaf in layout.leaves(type):
        cells[offset] = zero(leaf)
    return [*cells, type]


def cells_from(type: ir.Type, data: bytes) -> list[Any]:
    cells: list[Any] = [*data[: type.size].ljust(type.size, b"\0"), type]
    for offset, leaf in layout.leaves(type):
        cells[offset] = decode(leaf, data[offset : offset + leaf.size])
    return cells


def copy(target: Any, to: int, source: Any, start: int, type: ir.Type) -> None:
    _copy_fields(target, to, source, start, type)
    if isinstance(source, BufferView) and isinstance(target, BufferView):
        for offset in layout.padding_of(type):
            target.write(to + offset, source.read(start + offset, 1)[0], 0)


def _copy_fields(target: Any, to: int, source: Any, start: int, type: ir.Type) -> None:
    size = layout.data_size(type)
    if size and isinstance(source, BufferView):  # one access for the whole, unless some of it is undefined
        data, origin = source.read(start, size)
        if not origin:
            source, start = cells_from(type, data), 0
    if isinstance(target, list) and isinstance(source, list):
        target[to : to + size] = source[start : start + size]
        return
    (target, to), (source, start) = retype((target, to), type), retype((source, start), type)
    for offset, _ in layout.leaves(type):
        target[to + offset] = source[start + offset]


def checked(index: Any, count: int, name: str) -> int:
    """An array index that is not known to be in range."""
    index = int(index)
    if not 0 <= index < count:
        raise outside_array(here(), index, count, name)
    return int(index)


def outside_array(core: Core, index: int, count: int, name: str) -> Fault:
    return core.fault("out-of-bounds", f"index {index} is outside `{name or 'the array'}`, which has {count} elements")


def read_bits(pointer: PointerValue, field: ir.Field) -> Any:
    assert field.bits and isinstance(field.type, ir.Scalar)
    shift, width = field.bits
    parts = enumerate(_bytes_of(pointer, field))
    value = sum(_bits_of(byte, (1 << width) - 1 << shift >> 8 * index & 0xFF) << 8 * index for index, byte in parts)
    value = value >> shift & (1 << width) - 1
    sign = 1 << width - 1
    return (value ^ sign) - sign if field.type.kind == "int" else value


def write_bits(pointer: PointerValue, field: ir.Field, value: Any) -> None:
    assert field.bits
    shift, width = field.bits
    mask = (1 << width) - 1 << shift
    old = sum(byte << 8 * index for index, byte in enumerate(_bytes_of(pointer, field)))
    new = (old.value if isinstance(old, UninitValue) else old) & ~mask | value << shift & mask
    block, offset = retype(pointer, ir.UINT8)
    for index in range((shift + width + 7) // 8):
        block[offset + index] = new >> 8 * index & 0xFF


def _bytes_of(pointer: PointerValue, field: ir.Field) -> list[Any]:
    block, offset = retype(pointer, ir.UINT8)
    return [block[offset + index] for index in range((sum(field.bits or ()) + 7) // 8)]


def _bits_of(byte: Any, wanted: int) -> Any:
    """The byte, which is undefined only if one of the wanted bits is."""
    if not wanted:
        return 0
    if not isinstance(byte, UninitValue) or not isinstance(byte.origin, int):
        return byte
    tag = here().machine.origins.of_bits(byte.origin, wanted)
    return UninitValue(byte.value, tag) if tag else byte.value


def statics(core: Core) -> dict[object, PointerValue]:
    return {}


def on_chip(core: Core, variable: ir.Var | ir.Global) -> PointerValue:
    """A `__ubuf__` array or the like. It has one place for the whole launch, however often it is declared."""
    placed = core.state(statics)
    if variable not in placed:
        memory = core.memory(MEMORIES[variable.space])
        capacity = core.chip.memories[memory.kind]
        origin = variable if isinstance(variable, ir.Var) else variable.initializer
        stack = (RunSite(origin.location, ""), None) if origin and origin.location else core.stack
        size = variable.type.size or capacity - memory.top  # an array without a bound takes what is left
        buffer = memory.place(variable.name, memory.top, size, stack)
        memory.top += whole_blocks(variable.type.size)
        if buffer.end > capacity:
            message = f"`{variable.name}` ends at byte {buffer.end:,}, but {memory.kind} holds {capacity:,}"
            help = "make the arrays smaller, or reuse one"
            raise core.fault("ub-overflow", message, stack=stack, help=help, detail=memory_map(memory, buffer))
        placed[variable] = window(buffer, buffer.start, variable.type)
    return placed[variable]


@contextmanager
def _unnoticed(core: Core) -> Iterator[None]:
    """A constant is made only in the first run, and a replay must take the same steps as that did."""
    events = core.machine.events
    before = events.statement, events.statement_done, core.steps, core.fuel
    events.statement, events.statement_done = [], []
    core.steps, core.fuel = 0, SLICE
    try:
        yield
    finally:
        events.statement, events.statement_done, core.steps, core.fuel = before


def static_cells(core: Core, variable: ir.Global, initialize: Callable[..., None]) -> list[Any]:
    """A variable of static storage, made on first use. A constant is made once; any other, once on each core."""
    assert variable.initializer
    known: dict[object, Any] = variable.initializer.derived if variable.is_constant else core.state(statics)
    if variable not in known:
        known[variable] = cells = zero_cells(variable.type).copy()
        try:
            with _unnoticed(core) if variable.is_constant and core.machine.settings.is_stepped else nullcontext():
                initialize(core, here().stack, (cells, 0))
        except BaseException:
            del known[variable]
            raise
    made: list[Any] = known[variable]
    return made
