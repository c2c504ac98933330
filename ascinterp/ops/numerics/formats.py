"""How each floating-point type encodes its values."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ascinterp.machine.dtypes import Array, DType


class Format(NamedTuple):
    fraction_bits: int
    min_exponent: int  # of the smallest normal number
    largest: float


FORMATS = {
    "float64": Format(52, -1022, float(np.finfo(np.float64).max)),
    "float32": Format(23, -126, (2 - 2**-23) * 2.0**127),
    "bfloat16": Format(7, -126, (2 - 2**-7) * 2.0**127),
    "float16": Format(10, -14, 65504.0),
    "float8_e5m2": Format(2, -14, 57344.0),
    "float8_e4m3fn": Format(3, -6, 448.0),
    "float4_e2m1": Format(1, 0, 6.0),
    "float4_e1m2": Format(2, 0, 1.75),
    "hifloat8": Format(3, -22, 32768.0),  # fewer fraction bits away from 1: see hifloat8_fraction_bits
}
_SIGN = 1 << 31
_INT32, _UINT32 = np.dtype(np.int32), np.dtype(np.uint32)
_NAN = np.array(0x7FFF_FFFF, _UINT32).view(np.float32)
HIFLOAT8_NAN, HIFLOAT8_INFINITY = 0x80, 0x6F


def bits_of(values: Array) -> Array:
    return values.view(f"u{values.itemsize}")


def pack_nibbles(codes: Array) -> Array:
    """Two 4-bit codes to a byte along the last axis, the first in the low half."""
    packed: Array = (codes[..., 0::2] & 15) | (codes[..., 1::2] << 4)
    return packed


def unpack_nibbles(data: Array) -> Array:
    return np.stack([data & 15, data >> 4], axis=-1).reshape(*data.shape[:-1], -1)


def hifloat8_fraction_bits(exponent: Array) -> Array:
    size = np.abs(exponent)
    return np.select([size <= 3, size <= 7, size <= 15], [3, 2, 1], 0)


def _hifloat8_magnitude(code: int) -> float:
    if code == HIFLOAT8_INFINITY:
        return np.inf
    if code < 8:
        return 2.0 ** (code - 23) if code else 0.0
    if code < 16:
        return 1 + (code & 7) / 8
    # A prefix gives the width of the exponent, which is a sign and a magnitude with a hidden leading one.
    width = 1 + (code >> 5)
    fraction_bits = min(3, 5 - width)
    field = (code >> fraction_bits) % (1 << width)
    top = 1 << (width - 1)
    exponent = -field if field & top else field | top
    return float(2.0**exponent * (1 + code % (1 << fraction_bits) / (1 << fraction_bits)))


@cache
def value_table(dtype: DType) -> Array:
    """The float32 value of every code of a type of at most 16 bits."""
    if dtype.name == "hifloat8":
        magnitudes = [_hifloat8_magnitude(code) for code in range(128)]
        return np.array([*magnitudes, np.nan, *(-value for value in magnitudes[1:])], np.float32)
    if dtype.bits == 4:
        magnitudes = [0, 0.5, 1, 1.5, 2, 3, 4, 6] if dtype.name == "float4_e2m1" else [n / 4 for n in range(8)]
        positive = np.array(magnitudes, np.float32)
        return np.concatenate([positive, -positive])
    values = np.arange(1 << dtype.bits, dtype=f"u{dtype.size}").view(dtype.numpy).astype(np.float32)
    return without_payloads(values) if dtype.name == "float16" else values


def without_payloads(values: Array) -> Array:
    """Float32 `values`, with one NaN for all. The SDK promises no payload, so bits cannot be moved by arithmetic."""
    largest = values.item(values.argmax())  # the search stops at a NaN
    return values if largest == largest else np.where(np.isnan(values), _NAN, values)


def decode(values: Array, dtype: DType) -> Array:
    """Exact values in a type that NumPy computes with quickly: narrow floats become float32."""
    if dtype.name == "int4":
        return (values << 4).view(np.int8) >> 4
    if dtype.name == "complex32":
        return np.ascontiguousarray(values).view(np.float16).astype(np.float32).view(np.complex64)
    if dtype.kind != "float" or dtype.bits >= 32:
        return values
    if dtype.name == "bfloat16":
        return values.astype(np.float32)
    return np.asarray(value_table(dtype).take(bits_of(values), mode="wrap"))


def encode(values: Array, dtype: DType) -> Array:
    """The inverse of `decode`, for values that the type holds exactly."""
    if dtype.name == "int4":
        return values.astype(np.uint8) & 15
    if dtype.kind != "float" or dtype.numpy != np.uint8:
        return values.astype(dtype.numpy)
    sign = 1 << (dtype.bits - 1)
    magnitudes = value_table(dtype)[:sign]
    order = np.argsort(magnitudes).astype(np.uint8)
    codes = order.take(np.searchsorted(magnitudes[order], np.abs(values)), mode="clip")
    if dtype.name == "hifloat8":  # it has one zero
        return np.where(np.isnan(values), HIFLOAT8_NAN, np.where(values < 0, codes | sign, codes))
    return np.where(np.signbit(values), codes | sign, codes)


def integer_range(dtype: DType) -> tuple[int, int]:
    if dtype.kind == "int":
        return -(1 << (dtype.bits - 1)), (1 << (dtype.bits - 1)) - 1
    return 0, (1 << dtype.bits) - 1


def smallest(values: Array) -> int:
    """The least of some integers. For a tile, argmin is several times quicker than min."""
    return int(values.item(values.argmin()))


def least_magnitude(values: Array) -> int:
    """The bits, without the sign, of the float32 nearest zero."""
    # As integers, the least unsigned is the positive number nearest zero, and the least signed the negative one.
    signed = values.view(_INT32)
    least: int = signed.item(signed.argmin())
    if least >= 0:
        return least
    unsigned = values.view(_UINT32)
    return min(least + _SIGN, int(unsigned.item(unsigned.argmin())))


def flush_subnormals(values: Array, dtype: DType) -> Array:
    """Float32 `values` with zero, of the same sign, for each that is subnormal in `dtype`."""
    exponent = FORMATS[dtype.name].min_exponent
    limit = (exponent + 127) << 23
    if least_magnitude(values) >= limit:
        return values
    doubled = values.view(_UINT32) << 1
    doubled -= 1  # zeroes, which are far more common, become the largest
    if smallest(doubled) >= 2 * limit - 1:
        return values
    flushed: Array = values * ~(np.abs(values) < np.float32(2.0**exponent))
    return flushed
