"""Matrices in fractal layouts.

A fractal is 16 rows of 32 bytes. In memory a matrix is cut into strips, each 32 bytes wide with its rows one after
another, so its bytes have the shape (strips, rows, 32). L0C differs only in that a strip is 16 elements wide.
"""

from collections.abc import Callable

import numpy as np

from ascinterp.machine.dtypes import Array, DType
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.tags import read_tags
from ascinterp.ops.numerics.formats import decode, pack_nibbles, unpack_nibbles
from ascinterp.spec.chips import BLOCK_BYTES

ROWS = 16
FRACTAL = ROWS * BLOCK_BYTES
L0C_ROW = ROWS * 4
L0C_FRACTAL = ROWS * L0C_ROW

Tagged = tuple[Array, Array | None]  # bytes, and their tags if any is undefined


def ceil_div(number: int, unit: int) -> int:
    return -(-number // unit)


def round_up(number: int, unit: int) -> int:
    return ceil_div(number, unit) * unit


def strip_width(dtype: DType) -> int:
    """Elements in 32 bytes: the C0 of the manuals."""
    return 8 * BLOCK_BYTES // dtype.bits


def rearranged(tagged: Tagged, arrange: Callable[[Array], Array]) -> Tagged:
    data, tags = tagged
    return arrange(data), None if tags is None else arrange(tags)


def check_bounds_first(pipe: Pipe, target: Region) -> None:
    """Report a wild destination before any data of its size is built."""
    if target.high > min(target.buffer.end, target.buffer.memory.size):
        pipe.touch(target, "write")


def move(pipe: Pipe, target: Region, source: Region, arrange: Callable[[Array], Array] | None = None) -> None:
    check_bounds_first(pipe, target)
    tagged = _read_past_end(pipe, source) if source.high > source.buffer.end else pipe.read(source)
    pipe.write(target, *(rearranged(tagged, arrange) if arrange else tagged))


def _read_past_end(pipe: Pipe, source: Region) -> Tagged:
    """A library may load whole fractals from a buffer of its own that holds only the one row which it will use."""
    buffer, memory = source.buffer, source.buffer.memory
    is_its_own = memory.kind == "L1" and buffer.stack and buffer.stack[0].is_in_library
    if not is_its_own or source.high > memory.size or not buffer.start <= source.low < buffer.end:
        return pipe.read(source)
    pipe.touch(Region(buffer, source.low, buffer.end - source.low), "read")
    return source.get(memory.data), read_tags(pipe.core, source)


def join_strips(strips: Array) -> Array:
    """(..., strips, rows, width) as (..., rows, columns)."""
    *batch, count, rows, width = strips.shape
    return _swap_pieces(strips).reshape(*batch, rows, count * width)


def split_strips(matrix: Array, width: int) -> Array:
    """The inverse of `join_strips`."""
    return _swap_pieces(matrix.reshape(*matrix.shape[:-1], -1, width))


def _swap_pieces(array: Array) -> Array:
    """Swap the two axes before the last. NumPy copies short pieces much faster as single items."""
    if array.strides[-1] != array.itemsize:
        array = np.ascontiguousarray(array)
    pieces = array.view(f"V{array.shape[-1] * array.itemsize}")
    return np.ascontiguousarray(pieces.swapaxes(-2, -3)).view(array.dtype)


def values_of(strips: Array, dtype: DType) -> Array:
    """The exact numbers in (strips, rows, 32) bytes, as a matrix."""
    rows = join_strips(strips)
    return decode(unpack_nibbles(rows) if dtype.bits == 4 else rows.view(dtype.numpy), dtype)


def element_tags(tags: Array, dtype: DType) -> Array:
    """One tag per element along the last axis, from one per byte."""
    if dtype.bits == 4:
        return tags.repeat(2, axis=-1)
    worst: Array = np.maximum.reduce([tags[..., byte :: dtype.size] for byte in range(dtype.size)])
    return worst


def transposed(tagged: Tagged, dtype: DType) -> Tagged:
    """The strips of the transpose. The matrix, (..., strips, rows, 32), must consist of whole squares."""

    def flip(elements: Array) -> Array:
        *batch, count, rows, width = elements.shape
        squares = elements.reshape(*batch, count, rows // width, width, width)
        flipped = np.ascontiguousarray(squares.swapaxes(-3, -4).swapaxes(-1, -2))
        return flipped.reshape(*batch, rows // width, count * width, width)

    if dtype.bits > 4:
        return rearranged(tagged, lambda strips: flip(strips.view(f"u{dtype.size}")).view(np.uint8))
    data, tags = tagged
    if tags is not None:
        halves = flip(element_tags(tags, dtype))
        tags = np.maximum(halves[..., 0::2], halves[..., 1::2])
    return pack_nibbles(flip(unpack_nibbles(data))), tags
