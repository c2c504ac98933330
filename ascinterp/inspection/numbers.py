"""Numbers as people read them."""

from typing import Any

import numpy as np

from ascinterp import ir
from ascinterp.machine.dtypes import DTYPES, Array, DType, dtype_of
from ascinterp.machine.numbers import UninitValue
from ascinterp.ops.numerics import formats

PlainNumber = bool | int | float | complex


def decode(data: bytes | Array, dtype: DType) -> Array:
    """The values in some bytes. A user's struct stays bytes."""
    raw = np.frombuffer(bytes(data), np.uint8)
    if dtype.kind == "other":
        return raw
    with np.errstate(invalid="ignore"):  # signalling NaNs
        return formats.decode(formats.unpack_nibbles(raw) if dtype.bits == 4 else raw.view(dtype.numpy), dtype)


def number_in(data: bytes, dtype: DType, bits: int = 0) -> PlainNumber:
    """One element. `bits` are its own among those of its byte, if it shares one."""
    if dtype.kind == "other":
        return int.from_bytes(data, "little")
    number: PlainNumber = decode(data, dtype)[int(dtype.bits == 4 and bits == 0xF0)].item()
    return bool(number) if dtype.kind == "bool" else number


def number_text(number: Any, dtype: DType) -> str:
    """With as many digits as tell it from its neighbours in float32."""
    if isinstance(number, bool):
        return str(number).lower()
    if isinstance(number, float) and dtype is not DTYPES["float64"]:
        return str(np.float32(number)).removesuffix(".0")
    return str(number)


def scalar_text(value: Any, type: ir.Scalar) -> str:
    if isinstance(value, UninitValue):
        return "?"
    if isinstance(type, ir.Enum) and value in type.names:
        return type.names[value]
    dtype = dtype_of(type)
    if type.kind == "packed":
        return number_text(number_in(int(value).to_bytes(type.size, "little"), dtype), dtype)
    return number_text({"bool": bool, "float": float}.get(type.kind, int)(value), dtype)
