"""Finds the fields of a struct that were not given. Their bytes are zero, but a kernel must not rely on that."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ascinterp import ir
from ascinterp.interpreter.arguments import OmittedField
from ascinterp.machine.dtypes import Array


def omitted_fields(name: str, type: ir.Type, *values: Any) -> tuple[OmittedField, ...]:
    """`values` have been packed already, so they fit. A field that shares bytes with a given one counts as given."""
    given = np.zeros(type.size, bool)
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
    if isinstance(type, ir.Struct) and isinstance(value, Mapping):
        for field in type.named_fields():
            if field.name in value:
                _mark(given, offset + field.offset, field.type, value[field.name])
    elif isinstance(type, ir.Array) and isinstance(value, Sequence | np.ndarray):
        for index, element in enumerate(value):
            _mark(given, offset + index * type.element.size, type.element, element)
    else:
        given[offset : offset + type.size] = True


def _omitted(given: Array, name: str, offset: int, type: ir.Type) -> Iterator[OmittedField]:
    own = given[offset : offset + type.size]
    is_root = "." not in name
    if not is_root and own.size and not own.any():
        yield OmittedField(name, offset, offset + own.size)
    elif isinstance(type, ir.Struct):
        for field in type.named_fields():
            yield from _omitted(given, f"{name}.{field.name}", offset + field.offset, field.type)
    elif isinstance(type, ir.Array) and not own.all():
        step = type.element.size
        count = int(np.flatnonzero(own)[-1]) // step + 1
        for index in range(count):
            yield from _omitted(given, f"{name}[{index}]", offset + index * step, type.element)
        if count < type.count:
            yield OmittedField(f"{name}[{count}:]", offset + count * step, offset + type.size)
