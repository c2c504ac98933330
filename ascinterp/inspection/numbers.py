"""Numbers, lanes and masks as people read them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ascinterp import ir
from ascinterp.machine.dtypes import DTYPES, Array, DType, dtype_of
from ascinterp.machine.numbers import UninitValue
from ascinterp.ops.numerics import formats

EDGE = 4  # elements shown at each end of a long list
MOST_RANGES = 8
Number = bool | int | float | complex


def decode(data: bytes | Array, dtype: DType) -> Array:
    """The values in some bytes. A user's struct stays bytes."""
    raw = np.frombuffer(bytes(data), np.uint8)
    if dtype.kind == "other":
        return raw
    with np.errstate(invalid="ignore"):  # signalling NaNs
        return formats.decode(formats.unpack_nibbles(raw) if dtype.bits == 4 else raw.view(dtype.numpy), dtype)


def number_in(data: bytes, dtype: DType, bits: int = 0) -> Number:
    """One element. `bits` are its own among those of its byte, if it shares one."""
    if dtype.kind == "other":
        return int.from_bytes(data, "little")
    number: Number = decode(data, dtype)[int(dtype.bits == 4 and bits == 0xF0)].item()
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


def elements_text(texts: Callable[[range], list[str]], undefined: Array, most: int = 2 * EDGE) -> str:
    """Of more than `most`, both ends. A ? stands for each that nothing wrote."""

    def show(indices: range) -> str:
        return " ".join("?" if undefined[index] else text for index, text in zip(indices, texts(indices), strict=True))

    if undefined.size <= most:
        return f"[{show(range(undefined.size))}]"
    text = f"[{show(range(EDGE))} ... {show(range(undefined.size - EDGE, undefined.size))}]"
    return text + (f", unwritten: {ranges_text(undefined)}" if undefined.any() else "")


def mask_text(lanes: Array) -> str:
    active = np.count_nonzero(lanes)
    return f"mask, {active} of {lanes.size} lanes" + (f": {ranges_text(lanes)}" if 0 < active < lanes.size else "")


def ranges_text(chosen: Array) -> str:
    edges = np.flatnonzero(np.diff((chosen != 0).astype(np.int8), prepend=0, append=0)).reshape(-1, 2)
    runs = [str(start) if end == start + 1 else f"{start}-{end - 1}" for start, end in edges[:MOST_RANGES].tolist()]
    return ", ".join(runs + ["..."] * (len(edges) > len(runs)))
