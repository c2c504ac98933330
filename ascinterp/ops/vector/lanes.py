"""Which lanes of which repeats a call works on, and where an operand keeps them.

Operands are read as flat arrays of their live lanes, repeat by repeat, so all of a call's operands line up.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.spec.chips import BLOCK_BYTES

BLOCK_BITS = 8 * BLOCK_BYTES


class Lanes(NamedTuple):
    width: int  # lanes in a repeat
    repeats: int
    mask: int  # a bit for each lane of a repeat
    end: int  # lanes from here on are dead, counting through all repeats

    @property
    def is_dense(self) -> bool:
        return self.mask + 1 == 1 << self.width

    @property
    def live(self) -> int:
        whole, rest = divmod(self.end, self.width)
        return whole * self.mask.bit_count() + (self.mask % (1 << rest)).bit_count()

    def positions(self) -> Array:
        """The number of each live lane, counting through all repeats."""
        bits = np.frombuffer(self.mask.to_bytes(self.width // 8 + 1, "little"), np.uint8)
        live = np.flatnonzero(np.unpackbits(bits, bitorder="little"))
        positions: Array = (np.arange(self.repeats)[:, None] * self.width + live).reshape(-1)
        return positions[: self.live]

    def spread(self, values: Array, filler: Array | int = 0) -> Array:
        """The values of the live lanes, as whole repeats."""
        if values.size == self.repeats * self.width:
            return values.reshape(self.repeats, self.width)
        grid = np.full((self.repeats, self.width), filler, values.dtype)
        grid.reshape(-1)[slice(self.end) if self.is_dense else self.positions()] = values
        return grid

    def pick(self, grid: Array) -> Array:
        """The inverse of `spread`."""
        return grid.reshape(-1)[slice(self.end) if self.is_dense else self.positions()]

    def only(self, repeat: int) -> "Lanes":
        return Lanes(self.width, 1, self.mask, min(self.width, self.end - repeat * self.width))


@lru_cache(maxsize=1024)
def first_lanes(count: int, width: int) -> Lanes:
    return Lanes(width, -(-count // width), (1 << width) - 1, count)


def whole_repeats(repeats: int, width: int) -> Lanes:
    return first_lanes(repeats * width, width)


class LaneLayout(NamedTuple):
    lanes: Lanes
    bits: int  # in an element
    block_stride: int  # in bytes
    repeat_stride: int

    def addresses(self) -> tuple[Array, Array]:
        """For each live lane, the offset of its first byte, and its repeat."""
        repeat, lane = np.divmod(self.lanes.positions(), self.lanes.width)
        block, bit = np.divmod(lane * self.bits, BLOCK_BITS)
        return repeat * self.repeat_stride + block * self.block_stride + bit // 8, repeat


class Footprint(NamedTuple):
    """A layout's bytes: pieces of `length`, at regular `steps` or else at `offsets`."""

    layout: LaneLayout
    length: int
    steps: tuple[tuple[int, int], ...] = ()
    offsets: Array | None = None


@lru_cache(maxsize=512)
def footprint(lanes: Lanes, bits: int, strides: tuple[int, int] | None) -> Footprint:
    """`strides` are in bytes, between blocks and between repeats. None means no gaps."""
    repeat_bytes = lanes.width * bits // 8
    layout = LaneLayout(lanes, bits, *(strides or (BLOCK_BYTES, repeat_bytes)))
    _, _, block_stride, repeat_stride = layout
    if lanes.is_dense and block_stride == BLOCK_BYTES and repeat_stride == repeat_bytes:
        return Footprint(layout, lanes.end * bits // 8)
    is_prefix = lanes.mask & (lanes.mask + 1) == 0
    if is_prefix and (lanes.repeats == 1 or lanes.end % lanes.width == 0):
        length = lanes.live // lanes.repeats * bits // 8
        steps = ((lanes.repeats, repeat_stride),) if lanes.repeats > 1 else ()
        if block_stride == BLOCK_BYTES or length <= BLOCK_BYTES:
            return Footprint(layout, length, steps)
        if length % BLOCK_BYTES == 0:
            return Footprint(layout, BLOCK_BYTES, (*steps, (length // BLOCK_BYTES, block_stride)))
    offsets = layout.addresses()[0]
    return Footprint(layout, max(bits // 8, 1), offsets=offsets[:: 2 if bits == 4 else 1])
