"""Element types of tensors and registers."""

from functools import cache
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from ascinterp import ir
from ascinterp.spec.element_types import name_of_type

Array = NDArray[Any]


class DType:
    """There is one object for each type, so they compare by identity."""

    __slots__ = ("bits", "kind", "name", "numpy", "size")

    def __init__(self, name: str, bits: int, numpy: np.dtype[Any], kind: str) -> None:
        self.name = name
        self.bits = bits  # per element
        self.size = (bits + 7) // 8  # bytes per element; 1 for the types that share a byte
        self.numpy = numpy  # where NumPy has no such type, or packs it otherwise, the unsigned type that stores it
        self.kind = kind  # "bool", "int", "uint", "float", "complex", or "other" for a user's struct

    def __repr__(self) -> str:
        return self.name


def _table() -> dict[str, DType]:
    rows: list[tuple[str, int, Any, str]] = [
        ("bool", 8, np.uint8, "bool"),
        *((f"{kind}{bits}", bits, f"{kind}{bits}", kind) for kind in ("int", "uint") for bits in (8, 16, 32, 64)),
        *((f"float{bits}", bits, f"float{bits}", "float") for bits in (16, 32, 64)),
        ("bfloat16", 16, ml_dtypes.bfloat16, "float"),
        ("float8_e4m3fn", 8, ml_dtypes.float8_e4m3fn, "float"),
        ("float8_e5m2", 8, ml_dtypes.float8_e5m2, "float"),
        ("float8_e8m0", 8, ml_dtypes.float8_e8m0fnu, "float"),
        ("hifloat8", 8, np.uint8, "float"),
        ("float4_e2m1", 4, np.uint8, "float"),
        ("float4_e1m2", 4, np.uint8, "float"),
        ("int4", 4, np.uint8, "int"),
        ("complex32", 32, np.uint32, "complex"),
        ("complex64", 64, np.complex64, "complex"),
    ]
    return {name: DType(name, bits, np.dtype(numpy), kind) for name, bits, numpy, kind in rows}


DTYPES = _table()


def dtype_of(type: ir.Type) -> DType:
    name = name_of_type(type)
    return DTYPES.get(name) or _other(name, type.size)


@cache
def _other(name: str, size: int) -> DType:
    return DType(name, 8 * size, np.dtype((np.void, size)), "other")
