"""What an expression gives: a number, a pointer, an object, or the elements of a tensor or a register."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ascinterp import ir
from ascinterp.inspection.numbers import decode, number_text, scalar_text
from ascinterp.inspection.variables import FrameVariables, Spot, Unreadable, plain
from ascinterp.interpreter.pointers import NULL, PointerValue
from ascinterp.machine.dtypes import Array, DType, dtype_of
from ascinterp.machine.listings import EDGE, elements_text, mask_text
from ascinterp.machine.memory import Buffer
from ascinterp.machine.numbers import UninitValue

MOST_IN_A_SLICE = 4096
MOST_FIELDS = 16
DEEPEST_SHOWN = 3
_SCALARS = {each.name: each for each in vars(ir).values() if isinstance(each, ir.Scalar)}


def scalar_for(dtype: DType) -> ir.Scalar:
    """The C++ type in which its numbers are held."""
    return _SCALARS.get(dtype.name, ir.FLOAT32 if dtype.kind == "float" else ir.INT32)


class Inspected:
    """A value, with its named and its numbered parts."""

    type_name = ""
    length = 0  # how many numbered parts it has

    def text(self, depth: int = 0) -> str:
        raise NotImplementedError

    def fields(self) -> Iterator[tuple[str, Inspected]]:
        return iter(())

    def element(self, index: int) -> Inspected:
        raise Unreadable(f"a `{self.type_name}` has no elements")


@dataclass
class Described(Inspected):
    words: str
    type_name: str = ""

    def text(self, depth: int = 0) -> str:
        return self.words


@dataclass
class Fields(Inspected):
    members: dict[str, Inspected]
    type_name: str = ""

    def fields(self) -> Iterator[tuple[str, Inspected]]:
        return iter(self.members.items())

    def text(self, depth: int = 0) -> str:
        return "{" + ", ".join(f"{name} = {value.text(depth + 1)}" for name, value in self.fields()) + "}"


class InVariable(NamedTuple):
    variables: FrameVariables
    spot: Spot


class InMemory(NamedTuple):
    buffer: Buffer
    offset: int
    data: Array  # of the whole memory
    tags: Array | None


class InRegister(NamedTuple):
    variables: FrameVariables
    spot: Spot
    node: int
    offset: int
    data: Array
    tags: Array | None


class ElementAt(NamedTuple):
    elements: Elements
    position: int


@dataclass
class NumberValue(Inspected):
    type: ir.Scalar
    number: Any
    home: InVariable | ElementAt | None = None

    def __post_init__(self) -> None:
        self.type_name = self.type.name

    @property
    def is_undefined(self) -> bool:
        return isinstance(self.number, UninitValue)

    def text(self, depth: int = 0) -> str:
        return scalar_text(self.number, self.type)


@dataclass
class Elements(Inspected):
    """In a memory or a register, in the order of a row-major array."""

    home: InMemory | InRegister
    dtype: DType
    shape: tuple[int, ...]
    first: int = 0  # elements from `home.offset`
    lane_bits: int = 0  # of a mask
    is_slice: bool = False
    is_open: bool = False  # an index may go past its end, as a pointer's does

    def __post_init__(self) -> None:
        self.length = self.shape[0]
        self.type_name = "mask" if self.lane_bits else f"{self.dtype}{list(self.shape)}"

    def offset_of(self, index: int) -> int:
        return self.home.offset + (self.first + index) * (8 * self.lane_bits or self.dtype.bits) // 8

    def _read(self, indices: range) -> Array:
        start, end = self.offset_of(indices.start), self.offset_of(indices.stop - 1) + self.dtype.size
        if self.lane_bits:
            return np.asarray(self.home.data[start : end : self.lane_bits] != 0)
        skipped = (self.first + indices.start) % 2 if self.dtype.bits == 4 else 0
        return decode(self.home.data[start:end], self.dtype)[skipped : skipped + len(indices)]

    def _undefined(self, indices: range) -> Array:
        if self.home.tags is None or not indices:
            return np.zeros(len(indices), bool)
        if self.dtype.bits == 4 or self.lane_bits:
            return np.asarray(self.home.tags[[self.offset_of(index) for index in indices]] != 0)
        tags = self.home.tags[self.offset_of(indices.start) : self.offset_of(indices.stop)]
        return np.asarray(tags.reshape(len(indices), -1).any(axis=1))

    def text(self, depth: int = 0) -> str:
        every = range(math.prod(self.shape))
        if self.lane_bits and not self.is_slice:
            return mask_text(self._read(every))
        place = ""
        if isinstance(self.home, InMemory):
            buffer, start = self.home.buffer, self.offset_of(0)
            memory = buffer.memory
            place = f"{memory.kind} {start:#06x} " if memory.owner else f"`{buffer.name}` + {start - buffer.start:,} "
        if depth > 1 or not every:
            return place + self.type_name
        most = MOST_IN_A_SLICE if self.is_slice else 2 * EDGE
        listed = elements_text(self._texts, self._undefined(every), most)
        return listed if self.is_slice else f"{place}{self.type_name} {listed}"

    def _texts(self, indices: range) -> list[str]:
        return [number_text(number, self.dtype) for number in self._read(indices).tolist()]

    def _check(self, start: int, end: int) -> None:
        low, high = 0, self.length
        if self.is_open and isinstance(self.home, InMemory):
            buffer, here = self.home.buffer, self.offset_of(0)
            low = -((here - max(buffer.start, 0)) * 8 // self.dtype.bits)
            high = (min(buffer.end, self.home.data.size) - here) * 8 // self.dtype.bits
        if not low <= start <= end <= high:
            wanted = f"index {start:,}" if end == start + 1 else f"{start:,}:{end:,}"
            raise Unreadable(f"{wanted} is outside {low:,}:{high:,}")

    def element(self, index: int) -> Inspected:
        self._check(index, index + 1)
        if len(self.shape) > 1:
            return replace(self, shape=self.shape[1:], first=self.first + index * math.prod(self.shape[1:]))
        number = self._read(range(index, index + 1))[0].item()
        if isinstance(number, complex):
            return Described(str(number), self.dtype.name)
        is_undefined = self._undefined(range(index, index + 1))[0]
        type = ir.BOOL if self.lane_bits else scalar_for(self.dtype)
        return NumberValue(type, UninitValue(number, 0) if is_undefined else number, ElementAt(self, index))

    def flat(self) -> Elements:
        return replace(self, shape=(math.prod(self.shape),))

    def sliced(self, start: int, end: int) -> Elements:
        self._check(start, end)
        first = self.first + start * math.prod(self.shape[1:])
        return replace(self, shape=(end - start, *self.shape[1:]), first=first, is_slice=True, is_open=False)


class PlaceReader:
    """Makes values of what lies at places. The scope that a frame gives is one."""

    def at(self, variables: FrameVariables, spot: Spot, type: ir.Type) -> Inspected:
        raise NotImplementedError

    def in_memory(self, buffer: Buffer, offset: int, dtype: DType, count: int | None = None) -> Elements:
        raise NotImplementedError


@dataclass
class PointerTo(Inspected):
    reader: PlaceReader
    variables: FrameVariables
    pointer: PointerValue
    pointee: ir.Type

    def __post_init__(self) -> None:
        self.type_name = f"{self.pointee.name}*"
        elements = self.elements()
        self.length = elements.length if elements else 0

    def elements(self) -> Elements | None:
        """If it leads to numbers in a memory: those up to the end of their buffer."""
        block, offset = self.pointer
        buffer = None if block is NULL[0] else self.variables.buffer_of(block)
        if buffer is None or not isinstance(self.pointee, ir.Scalar):
            return None
        return self.reader.in_memory(buffer, offset, dtype_of(self.pointee))

    def text(self, depth: int = 0) -> str:
        if self.pointer[0] is NULL[0]:
            return "nullptr"
        if isinstance(self.pointer[0], ir.Function):
            return f"&{self.pointer[0].qualified_name}"
        if elements := self.elements():
            return elements.text(depth)
        is_shown = depth < 2 and self.pointee.size
        return f"&{safe_text(lambda: self.element(0).text(depth + 1))}" if is_shown else f"{plain(self.pointer):#x}"

    def moved(self, count: int) -> PointerTo:
        return replace(self, pointer=(self.pointer[0], self.pointer[1] + count * self.pointee.size))

    def element(self, index: int) -> Inspected:
        if elements := self.elements():
            return elements.element(index)
        return self.reader.at(self.variables, self.moved(index).pointer, self.pointee)

    def fields(self) -> Iterator[tuple[str, Inspected]]:
        is_object = isinstance(self.pointee, ir.Struct) and self.pointer[0] is not NULL[0]
        return self.element(0).fields() if is_object else iter(())


@dataclass
class ObjectValue(Inspected):
    """A struct or an array."""

    reader: PlaceReader
    variables: FrameVariables
    spot: PointerValue
    type: ir.Struct | ir.ArrayType
    is_slice: bool = False

    def __post_init__(self) -> None:
        self.type_name = self.type.name
        self.length = self.type.count if isinstance(self.type, ir.ArrayType) else 0

    def field(self, name: str) -> Inspected | None:
        fields = self.type.named_fields() if isinstance(self.type, ir.Struct) else ()
        field = {each.name: each for each in fields}.get(name)  # a class's own hides that of its base
        if field is None:
            return None
        spot = self.spot[0], self.spot[1] + field.offset
        if field.bits and isinstance(field.type, ir.Scalar):
            return NumberValue(field.type, self.variables.load_bits(spot, field))
        return self.reader.at(self.variables, spot, field.type)

    def names(self) -> list[str]:
        return [*{each.name: None for each in self.type.named_fields()}] if isinstance(self.type, ir.Struct) else []

    def fields(self) -> Iterator[tuple[str, Inspected]]:
        for name in self.names():
            try:
                yield name, self.field(name) or Described("")
            except Unreadable as error:
                yield name, Described(f"({error})")

    def element(self, index: int) -> Inspected:
        if not isinstance(self.type, ir.ArrayType):
            return super().element(index)
        if not 0 <= index < self.length:
            raise Unreadable(f"index {index:,} is outside 0:{self.length:,}")
        element = self.type.element
        return self.reader.at(self.variables, (self.spot[0], self.spot[1] + index * element.size), element)

    def text(self, depth: int = 0) -> str:
        if depth >= DEEPEST_SHOWN:
            return "{...}"
        most = MOST_IN_A_SLICE if self.is_slice else MOST_FIELDS
        if isinstance(self.type, ir.ArrayType):
            texts = [safe_text(lambda i=i: self.element(i).text(depth + 1)) for i in range(min(self.length, most))]
            return f"[{' '.join(texts + ['...'] * (self.length > most))}]"
        texts = [f"{name} = {value.text(depth + 1)}" for name, value in self.fields()]
        return "{" + ", ".join(texts[: most if depth else None] + ["..."] * (bool(depth) and len(texts) > most)) + "}"


def safe_text(make: Any) -> str:
    try:
        return str(make())
    except Unreadable as error:
        return f"({error})"
