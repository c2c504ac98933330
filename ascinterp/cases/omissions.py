"""Finds the fields of a struct that were not given. Their bytes are zero, but a kernel must not rely on that."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ascinterp import ir
from ascinterp.interpreter.arguments import OmittedField
from ascinterp.machine.dtypes import Array

_LIBRARY_TILINGS = "AscendC::tiling::"  # the host's helpers too set only some of their fields, and leave the rest 0


def omitted_fields(name: str, type: ir.Type, *values: Any) -> tuple[OmittedField, ...]:
    """`values` have been packed already, so they fit. A union's member counts as given where another one is."""
    given = np.zeros(type.size, np.uint8)  # a mask of each byte's bits
    for value in values:
        _mark(given, 0, type, value)
    return tuple(_omitted(given, name, 0, type))


def without_omitted(name: str, value: Any, omitted: Sequence[OmittedField]) -> Any:
    """An unpacked struct, so that a formula or a function cannot read them either."""
    if not omitted:
        return value
    if isinstance(value, list):
        return [without_omitted(f"{name}[{index}]", item, omitted) for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    names = {field.name for field in omitted}
    kept = (key for key in value if f"{name}.{key}" not in names)
    return {key: without_omitted(f"{name}.{key}", value[key], omitted) for key in kept}


def _mark(given: Array, offset: int, type: ir.Type, value: Any) -> None:
    if isinstance(type, ir.Struct) and isinstance(value, Mapping) and not type.name.startswith(_LIBRARY_TILINGS):
        for field in type.named_fields():
            if field.name in value and field.bits:
                for place, mask in _masks(offset, field):
                    given[place] |= mask
            elif field.name in value:
                _mark(given, offset + field.offset, field.type, value[field.name])
    elif isinstance(type, ir.ArrayType) and isinstance(value, Sequence | np.ndarray):
        for index, element in enumerate(value):
            _mark(given, offset + index * type.element.size, type.element, element)
    else:
        given[offset : offset + type.size] = 0xFF


def _masks(offset: int, field: ir.Field) -> list[tuple[int, int]]:
    """The bytes that a bit-field lies in, each with its bits there."""
    shift, width = field.bits or (0, 0)
    masks = ((1 << width) - 1 << shift).to_bytes((shift + width + 7) // 8, "little")
    return [(place, mask) for place, mask in enumerate(masks, offset + field.offset) if mask]


def _omitted(given: Array, name: str, offset: int, type: ir.Type) -> Iterator[OmittedField]:
    own = given[offset : offset + type.size]
    is_root = "." not in name
    if not is_root and own.size and not own.any():
        yield OmittedField(name, offset, offset + own.size)
    elif isinstance(type, ir.Struct):
        for field in type.named_fields():
            if not field.bits:
                yield from _omitted(given, f"{name}.{field.name}", offset + field.offset, field.type)
            for place, mask in _masks(offset, field):
                if not given[place] & mask:
                    yield OmittedField(f"{name}.{field.name}", place, place + 1, mask)
    elif isinstance(type, ir.ArrayType) and (own != 0xFF).any():
        step = type.element.size
        count = int(np.flatnonzero(own)[-1]) // step + 1
        for index in range(count):
            yield from _omitted(given, f"{name}[{index}]", offset + index * step, type.element)
        if count < type.count:
            yield OmittedField(f"{name}[{count}:]", offset + count * step, offset + type.size)
