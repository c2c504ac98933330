"""Between the device's element types and the exact numbers that goldens are computed in."""

from typing import Any

import numpy as np

from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.ops.numerics import casts, formats
from ascinterp.spec.element_names import C_NAMES

MOST_ELEMENTS = 1 << 28

_REAL = {name: dtype for name, dtype in DTYPES.items() if dtype.kind != "complex"}
# Element types by NumPy's name and by Ascend C's.
TYPE_NAMES = _REAL | {f"{name}_t": dtype for name, dtype in _REAL.items()} | {c: _REAL[n] for c, n in C_NAMES.items()}


def dtype_of_array(array: Array) -> DType | None:
    """A .npy file cannot name bfloat16, and holds it as two anonymous bytes."""
    if array.dtype.kind == "V" and array.dtype.name == "void16" and not array.dtype.names:
        return DTYPES["bfloat16"]
    return _REAL.get(array.dtype.name.removesuffix("fnu"))


def is_integer(values: Array) -> bool:
    return values.dtype.kind != "f"


def as_real(values: Array) -> Array:
    return values.astype(np.float64, copy=False)


def magnitude(integers: Array) -> int:
    return max(int(integers.max()), -int(integers.min())) if integers.size else 0


def tidy(value: Any) -> Array:
    """Numbers as float64, as int64, or as Python's integers where int64 is too small."""
    values = np.asarray(value)
    if values.dtype.kind not in "biuO":
        return as_real(values)
    is_wide = values.dtype in (np.uint64, object) and magnitude(values) >= 1 << 63
    return values.astype(object if is_wide else np.int64, copy=False)


def decode(data: Array, dtype: DType, count: int) -> Array:
    """The values of the first `count` elements in some bytes."""
    codes = formats.unpack_nibbles(data)[:count] if dtype.bits == 4 and count else data.view(dtype.numpy)[:count]
    with np.errstate(invalid="ignore"):  # signalling NaNs
        return tidy(formats.decode(codes, dtype))


def encode(values: Array, dtype: DType) -> Array:
    """The bytes of `values`, cast to `dtype`."""
    codes = _codes(values.reshape(-1), dtype)
    if dtype.bits == 4:
        return formats.pack_nibbles(np.append(codes, codes[: codes.size % 2] * 0))
    return codes.view(np.uint8)


def cast(values: Array, dtype: DType) -> Array:
    """As a C cast does on the device: floats round to nearest even, or truncate and saturate; integers wrap."""
    return decode(encode(values, dtype), dtype, values.size).reshape(values.shape)


def _codes(values: Array, dtype: DType) -> Array:
    if dtype.kind == "bool" or not values.size:
        return np.asarray(values != 0).astype(dtype.numpy)
    if dtype.kind != "float" and is_integer(values):
        low = values if values.dtype != object else (values % (1 << 64)).astype(np.uint64)
        return formats.encode(low, dtype)
    if values.dtype == object:
        values = as_real(values)
    with np.errstate(all="ignore"):
        if dtype.name in ("float32", "float64"):
            return values.astype(dtype.numpy)
        source = DTYPES[values.dtype.name]
        if dtype.kind == "float":
            return casts.convert(values, source, dtype, "CAST_RINT", saturate=False)
        return casts.convert(values, source, dtype, "CAST_TRUNC", saturate=True)


def spacing(values: Array, dtype: DType) -> Array:
    """The unit in the last place of each value, in `dtype`."""
    if dtype.kind != "float":
        return np.ones(values.shape)
    fraction_bits, min_exponent, _ = formats.FORMATS.get(dtype.name, (0, -127, 0))
    exponent = np.where(values == 0, min_exponent, np.maximum(np.frexp(values)[1] - 1, min_exponent))
    bits = formats.hifloat8_fraction_bits(exponent) if dtype.name == "hifloat8" else fraction_bits
    return np.asarray(np.ldexp(1.0, exponent - bits))
