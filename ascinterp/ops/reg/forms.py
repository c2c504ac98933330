"""The few kinds of step that every Reg instruction is made of.

A value is an array of bytes with one row per instruction, so the same function serves one instruction or a whole
loop's worth. A mask has a byte, 0 or 1, for each of its bits. A set of a row's bytes is an int with a bit for each.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.spec.chips import REGISTER_BYTES

BYTE = np.dtype(np.uint8)
EVERY_BIT = (1 << REGISTER_BYTES) - 1

RowFunction = Callable[..., Any]
LaneSlots = tuple[int, int, int]


def to_bits(flags: Array) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def from_bits(bits: int, width: int) -> Array:
    packed = np.frombuffer(bits.to_bytes((width + 7) // 8, "little"), BYTE)
    return np.unpackbits(packed, count=width, bitorder="little")


@cache
def unit(size: int) -> np.dtype[Any]:
    """A type that moves `size` bytes as one."""
    return np.dtype(f"u{size}" if size <= 8 else f"V{size}")


def as_bytes(lanes: Array) -> Array:
    return np.ascontiguousarray(lanes).view(BYTE)


def worst(tags: Array, groups: int) -> Array:
    """The largest tag in each of so many equal parts of a row."""
    parts = tags.reshape(len(tags), groups, -1)
    if parts.shape[2] > 8:
        return np.asarray(parts.max(axis=2))
    result = parts[:, :, 0]
    for byte in range(1, parts.shape[2]):  # several times quicker than a reduction over so short an axis
        result = np.maximum(result, parts[:, :, byte])
    return result


class LaneMask(NamedTuple):
    """How a mask governs `lanes` lanes of `size` bytes: lane i by bit `first + i * step`."""

    lanes: int
    size: int
    step: int
    first: int = 0

    def active(self, mask: Array) -> Array:
        return mask[:, self.first : self.first + self.lanes * self.step : self.step]


@lru_cache(4096)
def bytes_under(gate: LaneMask, mask: int) -> int:
    """The bytes that a mask lets through."""
    return to_bits(gate.active(from_bits(mask, REGISTER_BYTES)[None]).repeat(gate.size))


@lru_cache(4096)
def lanes_of(live: int, lanes: int, size: int) -> Array:
    """Which lanes hold one of these bytes."""
    return np.asarray(from_bits(live, lanes * size).reshape(lanes, size).any(axis=1))


@lru_cache(4096)
def bits_over(gate: LaneMask, live: int) -> int:
    """The bits of a mask that govern these bytes."""
    mask = np.zeros((1, REGISTER_BYTES), BYTE)
    gate.active(mask)[0] = lanes_of(live, gate.lanes, gate.size)
    return to_bits(mask)


class NodeKind:
    """What a node of a trace does. Forms are made once and compare by identity."""

    def __init__(self, width: int) -> None:
        self.width = width  # bytes in a row of the result


class ConstantNode(NodeKind):
    """`what` describes the value if nothing initialised it."""

    def __init__(self, row: Array, what: str = "") -> None:
        super().__init__(row.size)
        self.value = row.reshape(1, -1)
        self.what = what


class ScalarNode(NodeKind):
    """A number from scalar code. It is kept beside the trace, so that one plan serves for any value."""


class Counter(NodeKind):
    """Leaves its input in the AR register."""


class RegAccess(NodeKind):
    """A load or a store of `gate.lanes` lanes. Inputs are: the data of a store, the mask, each lane's byte offset.

    Only an indexed access has offsets, and a load that is not indexed has no mask.
    """

    def __init__(self, writes: bool, gate: LaneMask, is_indexed: bool, is_scalar: bool) -> None:
        super().__init__(gate.lanes * gate.size)
        self.writes = writes
        self.gate = gate
        self.is_indexed = is_indexed
        self.is_scalar = is_scalar


class ComputeNode(NodeKind):
    """A pure function of its inputs.

    `spread` takes the tags of the inputs to those of the result. Which input bytes matter is derived from it too.
    Where that depends on the data, `spread` assumes the worst and `steer(tags, values)` is exact.
    """

    def __init__(self, width: int, compute: RowFunction, spread: RowFunction, steer: RowFunction | None = None) -> None:
        super().__init__(width)
        self.compute = compute
        self.spread = spread
        self.steer = steer
        self.broadcasts = False  # an input of one row may stand for every row
        self.with_tags: RowFunction | None = None  # from values and tags to both, where that is finer than `spread`
        self.fold: RowFunction | None = None  # combines values of shape (k, rows, width) in order along the first axis
        self.typed: tuple[RowFunction, Sequence[np.dtype[Any]]] | None = None  # `compute` on lanes of these types
        # What lets a plan skip a shuffle. A layout is the size of a lane, the first lane and the step.
        self.places: LaneSlots | None = None  # the lanes of the first input go there, unchanged
        self.takes: LaneSlots | None = None  # the result is those lanes of the input
        self.extent = 1 << 30  # no later byte of the input matters, or need be there
        self._reach: dict[tuple[int, ...], list[Array]] = {}  # by the widths of the inputs

    def tags(self, tags: Sequence[Array], values: Sequence[Array]) -> Array:
        result: Array = self.steer(tags, values) if self.steer else self.spread(*tags)
        return result

    def needs(self, live: int, widths: tuple[int, ...]) -> tuple[int, ...]:
        """The bytes of each input, of these widths, that can affect the `live` bytes of the result."""
        if widths not in self._reach:
            self._reach[widths] = _probe(lambda tags: self.spread(*tags), widths)
        return self._reaching(self._reach[widths], live)

    def needs_exactly(self, live: int, values: Sequence[Array]) -> tuple[int, ...]:
        def steered(tags: Sequence[Array]) -> Array:
            return self.tags(tags, [value.repeat(len(tags[0]), axis=0) for value in values])

        return self._reaching(_probe(steered, [value.shape[1] for value in values]), live)

    def _reaching(self, reach: Sequence[Array], live: int) -> tuple[int, ...]:
        wanted = from_bits(live, self.width)
        return tuple(to_bits((matrix & wanted).max(axis=1)) for matrix in reach)


def _probe(spread: RowFunction, widths: Sequence[int]) -> list[Array]:
    """For each input, a matrix of which result bytes each of its bytes reaches."""
    return [
        spread([np.eye(width, other, dtype=BYTE) * np.uint8(which == index) for index, other in enumerate(widths)])
        for which, width in enumerate(widths)
    ]


class Blend(ComputeNode):
    """Inputs (mask, chosen, other): the lanes of `chosen` where the mask is set, and of `other` elsewhere."""

    def __init__(self, gate: LaneMask) -> None:
        lane = unit(gate.size)

        def compute(mask: Array, chosen: Array, other: Array) -> Array:
            return as_bytes(np.where(gate.active(mask), chosen.view(lane), other.view(lane)))

        def doubt(mask: Array) -> Array:
            return gate.active(mask).repeat(gate.size, axis=1)

        super().__init__(
            gate.lanes * gate.size,
            compute,
            lambda mask, chosen, other: np.maximum(doubt(mask), np.maximum(chosen, other)),
            lambda tags, values: np.maximum(doubt(tags[0]), compute(values[0], tags[1], tags[2])),
        )
        self.gate = gate
        self.broadcasts = True


blend = cache(Blend)
scalar = cache(ScalarNode)
COUNTER = Counter(0)


@cache
def access(writes: bool, gate: LaneMask, is_indexed: bool = False, is_scalar: bool = False) -> RegAccess:
    return RegAccess(writes, gate, is_indexed, is_scalar)


@lru_cache(4096)
def constant(data: bytes, what: str = "") -> ConstantNode:
    return ConstantNode(np.frombuffer(data, BYTE), what)


@lru_cache(4096)
def constant_mask(bits: int) -> ConstantNode:
    return constant(from_bits(bits, REGISTER_BYTES).tobytes())


def shuffle(width: int, size: int, move: RowFunction) -> ComputeNode:
    """`move` rearranges lanes of `size` bytes, and may add zeroes. Tags take the same path as the data."""
    lane = unit(size)

    def compute(*values: Array) -> Array:
        return as_bytes(move(*[value.view(lane) for value in values]))

    return ComputeNode(width, compute, compute)


def lanewise(lanes: int, size: int, function: RowFunction, *types: np.dtype[Any]) -> ComputeNode:
    """`function` on inputs of these types, to lanes of `size` bytes. An input of one lane stands for all."""

    def spread(*tags: Array) -> Array:
        result = np.zeros((1, lanes), BYTE)
        for each, type in zip(tags, types, strict=True):
            result = np.maximum(result, worst(each, each.shape[1] // type.itemsize))
        return result.repeat(size, axis=1)

    form = ComputeNode(lanes * size, _typed(function, types), spread)
    form.broadcasts = True
    return form


def _typed(function: RowFunction, types: Sequence[np.dtype[Any]]) -> RowFunction:
    """`function` on bytes. This runs for every step of a plan, so the usual cases are spelt out."""
    if len(types) == 1:
        return lambda a: as_bytes(function(a.view(types[0])))
    if len(types) == 2:
        return lambda a, b: as_bytes(function(a.view(types[0]), b.view(types[1])))
    return lambda *values: as_bytes(function(*map(np.ndarray.view, values, types)))


def mixing(width: int, compute: RowFunction, steer: RowFunction | None = None) -> ComputeNode:
    """A function in which any input byte may reach any byte of the result."""

    def spread(*tags: Array) -> Array:
        return worst(np.concatenate(tags, axis=1), 1).repeat(width, axis=1)

    return ComputeNode(width, compute, spread, steer)


def chain(first: ComputeNode, second: ComputeNode) -> ComputeNode:
    """Two forms as one. The second takes one input."""
    form = ComputeNode(
        second.width,
        lambda *values: second.compute(first.compute(*values)),
        lambda *tags: second.spread(first.spread(*tags)),
    )
    form.broadcasts = first.broadcasts
    return form


def widened(lanes: Array, count: int, first: int = 0, step: int = 1) -> Array:
    """Rows of `count` lanes that hold `lanes` at `first`, `first + step` and so on, and zero elsewhere."""
    result = np.zeros((len(lanes), count), lanes.dtype)
    result[:, first : first + lanes.shape[1] * step : step] = lanes
    return result


@cache
def take(lanes: int, size: int, first: int = 0, step: int = 1) -> ComputeNode:
    form = shuffle(lanes * size, size, lambda a: a[:, first : first + lanes * step : step])
    form.takes, form.extent = (size, first, step), (first + lanes * step) * size
    return form


@cache
def place(width: int, size: int, first: int = 0, step: int = 1) -> ComputeNode:
    if first == 0 and step > 1 and size * step <= 8:
        form = shuffle(width, size, lambda a: a.astype(unit(size * step)))
    else:
        form = shuffle(width, size, lambda a: widened(a, width // size, first, step))
    form.places = size, first, step
    return form


@cache
def place_both(width: int, size: int) -> ComputeNode:
    """The lanes of one input, then those of another, then zeroes."""
    form = shuffle(width, size, lambda a, b: widened(np.concatenate([a, b], axis=1), width // size))
    form.places = size, 0, 1
    return form


@cache
def repeat(width: int, size: int, times: int) -> ComputeNode:
    lanes = width // size // times

    def fill(a: Array) -> Array:
        result = np.empty((len(a), times), a.dtype)
        result[...] = a[:, :1]
        return result

    form = shuffle(width, size, fill if lanes == 1 else lambda a: a[:, :lanes].repeat(times, axis=1))
    form.extent = lanes * size
    return form


@cache
def join(width: int) -> ComputeNode:
    return shuffle(width, 1, lambda *parts: np.concatenate(parts, axis=1))


@cache
def zip_lanes(width: int, size: int, first: int = 0) -> ComputeNode:
    """Lanes of two inputs in turn, from lane `first` of each."""
    last = first + width // size // 2

    def move(a: Array, b: Array) -> Array:
        result = np.empty((len(a), width // size), a.dtype)
        result[:, 0::2], result[:, 1::2] = a[:, first:last], b[:, first:last]
        return result

    return shuffle(width, size, move)


@cache
def unzip_lanes(width: int, size: int, first: int) -> ComputeNode:
    """Every other lane of two inputs laid end to end."""
    return shuffle(width, size, lambda a, b: np.concatenate([a[:, first::2], b[:, first::2]], axis=1))
