"""Pointers. Each is a block and a byte offset, and `block[offset]` reads or writes the number that lies there.

A block is a local object's own list (see layout.py), or one of the views here.
"""

from __future__ import annotations

from functools import cache
from typing import Any

from ascinterp import ir
from ascinterp.interpreter import layout
from ascinterp.interpreter.context import here, running, unsupported
from ascinterp.machine import scalar
from ascinterp.machine.changed import ChangedInt
from ascinterp.machine.core import Core
from ascinterp.machine.mailboxes import ssbuf_of
from ascinterp.machine.memory import Address, Buffer
from ascinterp.machine.numbers import PartlyGiven, UninitValue, from_bytes, to_bytes
from ascinterp.machine.stack import Stack
from ascinterp.machine.windows import offer_window

PointerValue = tuple[Any, int]

MEMORIES = {"ubuf": "UB", "cbuf": "L1", "ca": "L0A", "cb": "L0B", "cc": "L0C", "fbuf": "FIXBUF", "biasbuf": "BIAS"}
_COMPOUND = ir.Struct, ir.ArrayType
_PLAIN = int, ChangedInt
_ON_CHIP = range(1 << 24)
_LOCALS = 1 << 62  # where local objects seem to lie, when a pointer to one becomes a number


class View:
    """Bytes seen as objects of one type, the first of which starts at `phase`."""

    def __init__(self, type: ir.Type, phase: int) -> None:
        self.type = type
        self.phase = phase

    def leaf(self, offset: int) -> ir.Type:
        type = self.type
        if layout.is_compound(type):
            type = layout.leaf_at(type, (offset - self.phase) % (type.size or 1 << 62))[0]
        return type

    def __getitem__(self, offset: int) -> Any:
        type = self.leaf(offset)
        data, origin = self.read(offset, type.size)
        value = decode(type, data)
        if not origin:
            return value
        origins = self.origins(offset, type.size) if type.size > 1 and isinstance(type, ir.Scalar) else []
        if 0 in origins or (len(set(origins)) > 1 and _is_omitted(origin)):
            return PartlyGiven(value, origin, origins)
        return UninitValue(value, origin)

    def __setitem__(self, offset: int, value: Any) -> None:
        data, origin = encode(self.leaf(offset), value)
        if origin and isinstance(value, PartlyGiven) and len(value.origins) == len(data):
            # The given bytes go first, so that a number which holds both kinds ends as undefined.
            for index in sorted(range(len(data)), key=lambda index: bool(value.origins[index])):
                self.write(offset + index, data[index : index + 1], value.origins[index])
        else:
            self.write(offset, data, origin)

    def origins(self, offset: int, size: int) -> list[int | str]:
        """Of each byte that was just read."""
        return [self.read(offset + index, 1)[1] for index in range(size)]

    def read(self, offset: int, size: int) -> tuple[bytes, int | str]:
        """Bytes, and the origin of any that nothing wrote."""
        raise NotImplementedError

    def write(self, offset: int, data: bytes, origin: int | str) -> None:
        raise NotImplementedError


def _is_omitted(origin: int | str) -> bool:
    return isinstance(origin, int) and running.get().origins.by_tag[origin].is_omitted


class BufferView(View):
    """A buffer in GM or on chip."""

    def __init__(self, buffer: Buffer, type: ir.Type, phase: int) -> None:
        self.type = type
        self.phase = phase
        self.buffer = buffer

    def __getitem__(self, offset: int) -> Any:
        core, key = self._window_key(offset, "read")
        window = core.windows.get(key)
        if window and offset.__class__ is int and (value := window.load(offset)) is not None:
            return value
        value = super().__getitem__(offset)
        offer_window(core, key, *key[1:])
        return value

    def __setitem__(self, offset: int, value: Any) -> None:
        core, key = self._window_key(offset, "write")
        window = core.windows.get(key)
        if not (window and offset.__class__ is int and window.store(offset, value)):
            super().__setitem__(offset, value)
            offer_window(core, key, *key[1:])

    def _window_key(self, offset: int, mode: str) -> tuple[Core, tuple[Stack, Buffer, ir.Type, str, str]]:
        core, type = here(), self.type
        path = scalar.path_of_pointer(core, self.buffer, offset) if core.recent_references else "pointer"
        return core, (core.stack, self.buffer, type if type.__class__ is ir.Scalar else self.leaf(offset), mode, path)

    def read(self, offset: int, size: int) -> tuple[bytes, int | str]:
        return scalar.load(here(), self.buffer, int(offset), size)

    def origins(self, offset: int, size: int) -> list[int | str]:
        return [*scalar.tags_of(here(), self.buffer, int(offset), size)]

    def write(self, offset: int, data: bytes, origin: int | str) -> None:
        core = here()
        scalar.store(core, self.buffer, int(offset), data, tag_of(core, origin))


class _FirstByte(int):
    """Lets a changed number pass through a union, as a copy's stride does."""

    number: ChangedInt


class Recast(View):
    """A local object, seen as a type that it is not."""

    def __init__(self, cells: list[Any], type: ir.Type, phase: int) -> None:
        super().__init__(type, phase)
        self.cells = cells

    def __getitem__(self, offset: int) -> Any:
        wanted, held = self._alike(offset)
        if held is not None:
            return _recast(self.cells[offset], held, wanted)
        value, first = super().__getitem__(offset), self.cells[offset]
        is_whole = first.__class__ is _FirstByte and value.__class__ is int and value == first.number
        return first.number if is_whole else value

    def __setitem__(self, offset: int, value: Any) -> None:
        given, held = self._alike(offset)
        if held is None:
            super().__setitem__(offset, value)
            if value.__class__ is ChangedInt and layout.leaf_at(self.cells[-1], offset)[0] is ir.UINT8:
                self.cells[offset] = first = _FirstByte(self.cells[offset])
                first.number = value
        else:
            self.cells[offset] = _recast(value, given, held)

    def _alike(self, offset: int) -> tuple[ir.Type, ir.Type | None]:
        """The type seen here; and the one held, if it can change hands whole and so keep its buffer."""
        seen = self.leaf(offset)
        self._check(offset, seen.size)
        held, start = layout.leaf_at(self.cells[-1], offset)
        is_whole = start == offset and held.size == seen.size == 8 and ir.FLOAT64 not in (held, seen)
        return seen, held if is_whole and isinstance(held, ir.Handle) == isinstance(seen, ir.Handle) else None

    def read(self, offset: int, size: int) -> tuple[bytes, int | str]:
        self._check(offset, size)
        data, first = b"", layout.leaf_at(self.cells[-1], offset)[1]
        origin: int | str = 0
        while first + len(data) < offset + size:
            type = layout.leaf_at(self.cells[-1], first + len(data))[0]
            cell = self.cells[first + len(data)]
            part, undefined = encode(type, cell)
            if isinstance(cell, PartlyGiven) and len(cell.origins) == len(part):
                start = offset - first - len(data)
                undefined = next(filter(None, cell.origins[max(start, 0) : start + size]), 0)
            data, origin = data + part, origin or (0 if type is layout.PADDING else undefined)
        return data[offset - first :][:size], origin

    def write(self, offset: int, data: bytes, origin: int | str) -> None:
        self._check(offset, len(data))
        position, end = offset, offset + len(data)
        while position < end:
            type, start = layout.leaf_at(self.cells[-1], position)
            stop = min(start + type.size, end)
            part = data[position - offset : stop - offset]
            if len(part) < type.size:  # the number counts as written once any of it is
                old = encode(type, self.cells[start])[0]
                part = old[: position - start] + part + old[stop - start :]
            value = decode(type, part)
            self.cells[start] = UninitValue(value, origin) if origin else value
            position = stop

    def _check(self, offset: int, size: int) -> None:
        whole = self.cells[-1]
        if not 0 <= offset <= whole.size - size:
            message = f"this touches bytes {offset}..{offset + size} of a local `{whole.name}`, which has {whole.size}"
            raise here().fault("out-of-bounds", message)


class Bare(View):
    """A plain number as a pointer: null, or an offset in whichever on-chip memory its use implies."""

    def read(self, offset: int, size: int) -> tuple[bytes, int | str]:
        return self._window(offset).read(offset, size)

    def write(self, offset: int, data: bytes, origin: int | str) -> None:
        self._window(offset).write(offset, data, origin)

    def _window(self, offset: int) -> BufferView:
        if self is NULL[0]:
            help = "check that whatever sets the pointer, such as Init, has run"
            raise here().fault("out-of-bounds", "this goes through a null pointer", help=help)
        return BufferView(bare_address(offset, "ubuf").buffer, self.type, self.phase)


NULL: PointerValue = (Bare(ir.UINT8, 0), 0)


class LocalAddress(int):
    """The number of a pointer to a local object or a function. It can become that pointer again."""

    pointer: PointerValue

    @staticmethod
    def of(block: Any, offset: int) -> LocalAddress:
        address = LocalAddress(_LOCALS + (id(block) << 12) + offset)
        address.pointer = block, offset
        return address

    def __add__(self, other: int) -> Any:
        if type(other) not in _PLAIN:
            return NotImplemented
        return LocalAddress.of(self.pointer[0], self.pointer[1] + int(other))

    __radd__ = __add__

    def __sub__(self, other: int) -> Any:
        return self + -other if type(other) in _PLAIN else int(self) - other

    def __and__(self, other: int) -> Any:
        return self if int(self) & other == self else int(self) & other


def window(buffer: Buffer, offset: int, type: ir.Type) -> PointerValue:
    return BufferView(buffer, type, _phase(type, offset)), offset


def _phase(type: ir.Type, offset: int) -> int:
    return offset % (type.size or 1 << 62) if isinstance(type, _COMPOUND) else 0


@cache
def _bare(type: ir.Type, phase: int) -> Bare:
    return Bare(type, phase)


def retype(pointer: PointerValue, type: ir.Type) -> PointerValue:
    """A pointer cast."""
    if isinstance(pointer, UninitValue):
        return pointer
    block, offset = pointer
    if isinstance(block, BufferView):
        return window(block.buffer, offset, type)
    if isinstance(block, Bare):
        return pointer if pointer is NULL else (_bare(type, _phase(type, offset)), offset)
    cells = block.cells if isinstance(block, Recast) else block
    if not isinstance(cells, list) or layout.is_inside(cells[-1], offset, type):
        return cells, offset
    return Recast(cells, type, _phase(type, offset)), offset


def move(pointer: PointerValue, distance: int, type: ir.Type) -> PointerValue:
    """Pointer arithmetic. A pointer that leaves a local object gets a view, which checks each access."""
    if pointer.__class__ is not tuple:  # undefined
        return pointer
    block, offset = pointer
    if distance.__class__ is not int:
        if isinstance(distance, ChangedInt) and isinstance(block, BufferView):
            distance.becomes_offset(block.buffer, offset + int(distance), here().stack)
        distance = int(distance)
    offset += distance
    if block.__class__ is BufferView or (block.__class__ is list and layout.is_inside(block[-1], offset, type)):
        return block, offset
    return to_pointer(offset, type) if isinstance(block, Bare) else retype((block, offset), type)


def to_number(pointer: PointerValue) -> Any:
    if isinstance(pointer, UninitValue):
        return UninitValue(0, pointer.origin)
    block, offset = pointer
    if isinstance(block, BufferView):
        if (core := block.buffer.memory.owner) and core.vf:
            core.vf.sees_addresses = True
        return Address.of(block.buffer, offset)
    if isinstance(block, Bare):
        return offset
    return LocalAddress.of(block.cells if isinstance(block, Recast) else block, offset)


def to_pointer(number: Any, type: ir.Type) -> Any:
    if isinstance(number, Address):
        buffer = number.buffer
        return window(buffer, int(number) - buffer.memory.base, type)
    if isinstance(number, LocalAddress):
        return retype(number.pointer, type)
    if isinstance(number, UninitValue):
        return number
    if not number:
        return NULL
    number = int(number)  # a range tests only a plain int quickly
    if number not in _ON_CHIP and (memory := running.get().allocation_at(number)):
        return window(memory.whole, number - memory.base, type)
    return _bare(type, _phase(type, number)), number


def in_space(number: Any, type: ir.Type, space: str) -> Any:
    """As `to_pointer`, for a number that is known to be an address on chip."""
    if isinstance(number, Address | LocalAddress | UninitValue):
        return to_pointer(number, type)
    core = here()
    memory = ssbuf_of(core) if space == "ssbuf" else core.memory(MEMORIES[space])
    return window(memory.whole, int(number) & ~memory.base, type)


def bare_address(number: int, space: str) -> Address:
    core = here()
    if number >= _LOCALS:
        raise unsupported("a pointer to a local object that was rebuilt from its bits")
    if number not in _ON_CHIP or space == "gm":
        raise core.fault("out-of-bounds", f"address {number:#x} is in no allocation")
    return Address.of(core.memory(MEMORIES.get(space, "UB")).whole, number)


def tag_of(core: Core, origin: int | str) -> int:
    if isinstance(origin, int):
        return origin
    return core.machine.origins.tag(origin, core.stack, False)


def use_undefined(core: Core, origin: int | str, how: str) -> None:
    if how == "a pointer":
        what = origin if isinstance(origin, str) else core.machine.origins.by_tag[origin].what
        raise core.fault("uninitialized", f"this pointer comes from {what}, which nothing wrote")
    core.use_undefined(tag_of(core, origin), how)


def encode(type: ir.Type, value: Any) -> tuple[bytes, int | str]:
    """A number's or pointer's bytes, and its origin if nothing wrote it."""
    origin: int | str = 0
    if isinstance(value, UninitValue):
        value, origin = value.value if isinstance(type, ir.Scalar) else NULL, value.origin
    if isinstance(type, ir.Pointer):
        type, value = ir.UINT64, to_number(value)
    if not isinstance(type, ir.Scalar):
        raise unsupported(f"using the bytes of a `{type.name}`")
    return to_bytes(type, value), origin


def decode(type: ir.Type, data: bytes) -> Any:
    if isinstance(type, ir.Pointer):
        return to_pointer(int.from_bytes(data, "little"), type.pointee)
    if not isinstance(type, ir.Scalar):
        raise unsupported(f"making a `{type.name}` from bytes")
    return from_bytes(type, data)


def _recast(value: Any, source: ir.Type, target: ir.Type) -> Any:
    """Between two types of eight bytes."""
    if isinstance(source, ir.Pointer):
        value = to_number(value)
    if isinstance(target, ir.Pointer):
        return to_pointer(value, target.pointee)
    is_in_range = not isinstance(target, ir.Scalar) or isinstance(value, UninitValue) or target.wrap(value) == value
    return value if is_in_range or not isinstance(target, ir.Scalar) else target.wrap(value)
