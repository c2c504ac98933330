"""Lays Python values out as the device holds them, and reads them back."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ascinterp import ir
from ascinterp.errors import UsageError
from ascinterp.machine.dtypes import dtype_of
from ascinterp.suggest import suggest


def number(name: str, type: ir.Scalar, value: Any) -> int | float:
    """`value` as a number of `type`. An integer must fit; a float is rounded."""
    if isinstance(type, ir.Enum) and isinstance(value, str):
        numbers = {label: number for number, label in type.names.items()}
        if value not in numbers:
            raise UsageError(f"`{name}`: {type.name} has no enumerator `{value}`{suggest(value, numbers)}")
        return numbers[value]
    if getattr(value, "shape", None) == ():
        value = value.item()
    if not isinstance(value, int | float):
        raise UsageError(f"`{name}` is a {type.name}: pass a number, not {value.__class__.__name__}")
    if type.kind == "float":
        with np.errstate(all="ignore"):
            return float(np.array(value if abs(value) < 1 << 1023 else np.inf * np.sign(value), dtype_of(type).numpy))
    if isinstance(value, float) and not value.is_integer():
        raise UsageError(f"`{name}` is a {type.name}, and {value} is not a whole number")
    if type.wrap(int(value)) != value:
        raise UsageError(f"`{name}` is a {type.name}, which cannot hold {value}")
    return int(value)


def pack(name: str, type: ir.Type, value: Any, over: bytes = b"") -> bytes:
    """The bytes of an object. Fields that `value` leaves out are as in `over`, or else zero."""
    data = bytearray(over.ljust(type.size, b"\0"))
    _put(data, 0, name, type, value)
    return bytes(data)


def _put(data: bytearray, offset: int, name: str, type: ir.Type, value: Any) -> None:
    if isinstance(type, ir.Pointer):
        type = ir.UINT64
    if isinstance(type, ir.Scalar):
        raw = _scalar_bytes(type, number(name, type, value))
    elif isinstance(type, ir.ArrayType) and isinstance(value, Sequence | np.ndarray) and not isinstance(value, str):
        if len(value) > type.count:
            raise UsageError(f"`{name}` holds {type.count} elements, not {len(value)}")
        data[offset : offset + type.size] = bytes(type.size)
        for index, element in enumerate(value):
            _put(data, offset + index * type.element.size, f"{name}[{index}]", type.element, element)
        return
    elif isinstance(type, ir.Struct) and isinstance(value, Mapping):
        _put_fields(data, offset, name, type, value)
        return
    elif isinstance(value, bytes | bytearray | np.ndarray | np.void):
        raw = bytes(value) if isinstance(value, bytes | bytearray) else value.tobytes()
        if len(raw) != type.size:
            raise UsageError(f"`{name}` is a {type.name} of {type.size} bytes, but {len(raw)} were given")
    else:
        wanted = "a list" if isinstance(type, ir.ArrayType) else "its fields by name, or its bytes"
        raise UsageError(f"`{name}` is a {type.name}: give {wanted}")
    data[offset : offset + type.size] = raw


def _put_fields(data: bytearray, offset: int, name: str, struct: ir.Struct, values: Mapping[Any, Any]) -> None:
    fields = {field.name: field for field in struct.named_fields()}
    for key, value in values.items():
        if key not in fields:
            raise UsageError(f"`{name}`: {struct.name} has no field `{key}`{suggest(str(key), fields)}")
        field = fields[key]
        start = offset + field.offset
        if field.bits and isinstance(field.type, ir.Scalar):
            shift, width = field.bits
            bits = int(number(f"{name}.{key}", field.type, value))
            if not -(1 << width - 1) <= bits < 1 << width:
                raise UsageError(f"`{name}.{key}` has {width} bits, which cannot hold {value}")
            unit = slice(start, min(start + field.type.size, len(data)))
            word = int.from_bytes(data[unit], "little") & ~((1 << width) - 1 << shift) | bits % (1 << width) << shift
            data[unit] = word.to_bytes(unit.stop - start, "little")
        else:
            _put(data, start, f"{name}.{key}", field.type, value)


def _scalar_bytes(type: ir.Scalar, value: int | float) -> bytes:
    if type.kind == "float":
        return np.array(value, dtype_of(type).numpy).tobytes()
    return int(value).to_bytes(type.size, "little", signed=type.kind == "int")


def unpack(type: ir.Type, data: bytes, offset: int = 0) -> Any:
    """An object as a number, a list, or a dict of its fields."""
    if isinstance(type, ir.ArrayType):
        return [unpack(type.element, data, offset + index * type.element.size) for index in range(type.count)]
    if isinstance(type, ir.Struct):
        return {field.name: _unpack_field(field, data, offset) for field in type.named_fields()}
    raw = data[offset : offset + type.size]
    if isinstance(type, ir.Scalar) and type.kind == "float":
        return float(np.frombuffer(raw, dtype_of(type).numpy)[0])
    return int.from_bytes(raw, "little", signed=isinstance(type, ir.Scalar) and type.kind == "int")


def _unpack_field(field: ir.Field, data: bytes, offset: int) -> Any:
    value = unpack(field.type, data, offset + field.offset)
    if not field.bits:
        return value
    shift, width = field.bits
    sign = 1 << width - 1 if isinstance(field.type, ir.Scalar) and field.type.kind == "int" else 0
    return ((value >> shift) % (1 << width) ^ sign) - sign
