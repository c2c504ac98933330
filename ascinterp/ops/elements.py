"""One element of a tensor, as scalar code holds it and as memory does."""

from typing import Any

from ascinterp import ir
from ascinterp.machine.dtypes import DType
from ascinterp.machine.numbers import UninitValue, from_bytes, to_bytes
from ascinterp.machine.undefined import FIRST_GARBAGE
from ascinterp.ops.registry import NotModelled

_INTEGERS = (ir.INT8, ir.INT16, ir.INT32, ir.INT64, ir.UINT8, ir.UINT16, ir.UINT32, ir.UINT64)
_SCALARS = {type.name: type for type in (ir.BOOL, *_INTEGERS, ir.FLOAT16, ir.BFLOAT16, ir.FLOAT32, ir.FLOAT64)}
_PARTS = {"complex32": ir.FLOAT16, "complex64": ir.FLOAT32}


def _scalar(dtype: DType) -> ir.Scalar:
    if dtype.kind == "other":
        raise NotModelled(f"a whole `{dtype.name}` as one element: use operator() and its fields")
    return _SCALARS.get(dtype.name, ir.UINT8)  # the 8- and 4-bit floats are held as their bits


def whole_scalar(dtype: DType) -> ir.Scalar | None:
    """The type of an element that is one number of whole bytes."""
    return None if dtype.bits < 8 or dtype.kind in ("complex", "other") else _scalar(dtype)


def pack(dtype: DType, value: Any) -> tuple[bytes, int]:
    """The element's bytes, and its tag."""
    if part := _PARTS.get(dtype.name):
        (real, real_tag), (imag, imag_tag) = (_pack(part, number) for number in value)
        return real + imag, max(real_tag, imag_tag)
    return _pack(_scalar(dtype), value)


def _pack(type: ir.Scalar, value: Any) -> tuple[bytes, int]:
    if isinstance(value, UninitValue):
        return to_bytes(type, value.value), value.origin if isinstance(value.origin, int) else FIRST_GARBAGE
    return to_bytes(type, value), 0


def unpack(dtype: DType, data: bytes, tag: int = 0) -> Any:
    if part := _PARTS.get(dtype.name):
        return _unpack(part, data[: part.size], tag), _unpack(part, data[part.size :], tag)
    return _unpack(_scalar(dtype), data, tag)


def _unpack(type: ir.Scalar, data: bytes, tag: int) -> Any:
    value = from_bytes(type, data)
    return UninitValue(value, tag) if tag else value
