"""The bits of a thread's integers."""

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.ops.numerics.formats import bits_of
from ascinterp.ops.registry import lanewise

_LOW_HALF = 0xFFFF_FFFF
_REVERSED_BYTES = np.packbits(np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little"))


@lanewise("simt.MulHi")
def multiply_high(x: Array, y: Array) -> Array:
    if x.itemsize == 4:
        product: Array = x.astype(f"{x.dtype.kind}8") * y
        return (product >> 32).astype(x.dtype)
    first, second = bits_of(x), bits_of(y)
    high = _unsigned_high(first, second)
    if x.dtype.kind == "i":  # a negative factor counted as itself plus 2**64
        high = high - second * (x < 0) - first * (y < 0)
    return high.view(x.dtype)


def _unsigned_high(x: Array, y: Array) -> Array:
    x_low, x_high, y_low, y_high = x & _LOW_HALF, x >> 32, y & _LOW_HALF, y >> 32
    middle = x_high * y_low + (x_low * y_low >> 32)
    other_middle = x_low * y_high + (middle & _LOW_HALF)
    high: Array = x_high * y_high + (middle >> 32) + (other_middle >> 32)
    return high


@lanewise("simt.Brev")
def reverse_bits(x: Array) -> Array:
    reversed_bytes: Array = _REVERSED_BYTES[x.byteswap().view(np.uint8)]
    return reversed_bytes.view(f"u{x.itemsize}")


@lanewise("simt.Popc")
def count_ones(x: Array) -> Array:
    return np.asarray(np.bitwise_count(bits_of(x)))


@lanewise("simt.Ffs")
def first_one(x: Array) -> Array:
    """Counted from 1, with 0 for none."""
    bits = bits_of(x)
    return np.where(bits == 0, 0, np.bitwise_count(bits ^ (bits - 1)))


@lanewise("simt.Clz")
def leading_zeros(x: Array) -> Array:
    bits = reverse_bits(x)
    return np.asarray(np.bitwise_count(~bits & (bits - 1)))


@lanewise("simt.BytePerm")
def permute_bytes(x: Array, y: Array, selector: Array) -> Array:
    both = y.astype(np.uint64) << 32 | x
    result: Array = np.zeros_like(both)
    for place in range(4):
        chosen = selector >> 4 * place & 7
        result |= (both >> 8 * chosen & 0xFF) << 8 * place
    return result
