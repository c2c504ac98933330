"""LocalTensor and GlobalTensor."""

from functools import lru_cache
from operator import index as defined
from typing import Any

import numpy as np

from ascinterp.machine import scalar
from ascinterp.machine.changed import ChangedInt
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DType
from ascinterp.machine.memory import Address, Buffer, Memory, Tensor
from ascinterp.machine.numbers import UninitValue
from ascinterp.machine.windows import offer_window
from ascinterp.ops.elements import pack, unpack, whole_scalar
from ascinterp.ops.placement import Placement, memory_at
from ascinterp.ops.registry import op
from ascinterp.ops.views import sized
from ascinterp.spec.chips import whole_blocks
from ascinterp.spec.positions import MEMORIES, canonical

_FORMATS = ("ND", "NZ", "NCHW", "NC1HWC0", "NHWC", "NCDHW", "NDC1HWC0", "FRACTAL_Z_3D")
# The manual says 0, but only the SDK's CPU build stores that.
_NO_SIZE: Any = UninitValue(0, "the size of a GlobalTensor that SetGlobalBuffer was given no size for")


class Shaped(Tensor):
    """A tensor that was given a ShapeInfo."""

    __slots__ = ("info",)

    def __init__(self, tensor: Tensor, info: Any) -> None:
        super().__init__(tensor.buffer, tensor.offset, tensor.count, tensor.dtype)
        self.info = info


def _like(old: Tensor, new: Tensor) -> Tensor:
    return Shaped(new, old.info) if type(old) is Shaped else new


def _nowhere(kind: str, name: str, dtype: DType, count: int = 0) -> Tensor:
    """A tensor without memory, so that any access through it is out of bounds."""
    return Tensor(_no_bytes(kind, name), 0, count, dtype)


@lru_cache(1024)
def _no_bytes(kind: str, name: str) -> Buffer:
    return Memory(kind, np.zeros(0, np.uint8), name, 0, unwritten=False, owner=None).whole


@op("tensor.UnsetLocal")
def unset_local(core: Core, T: DType) -> Tensor:
    return _nowhere("UB", f"{core.stack[0].target or 'a LocalTensor'} (never given memory)", T)


@op("tensor.UnsetGlobal")
def unset_global(core: Core, T: DType) -> Tensor:
    return _nowhere("GM", f"{core.stack[0].target or 'a GlobalTensor'} (before SetGlobalBuffer)", T, _NO_SIZE)


@op("tensor.Place")
def place(core: Core, position: str, address: int, count: int, T: DType, Element: DType | None = None) -> Tensor:
    dtype, position = Element or T, canonical(position)
    memory = memory_at(core, position)
    start, count = int(defined(address)), defined(count)
    size = whole_blocks(count * dtype.bits // 8)
    buffer = memory.buffers.get((start, size))
    # A tensor made again in each turn of a loop keeps its buffer, and with it what is cached about it.
    if (
        buffer is None
        or buffer.stack is None
        or buffer.stack[0] is not core.stack[0]
        or buffer.owner.position != position
    ):
        buffer = memory.place(core.stack[0].target or "LocalTensor", start, size, core.stack)
        buffer.owner = Placement(position)
    return Tensor(buffer, start, count, dtype)


@op("tensor.SetGlobalBuffer")
def set_global_buffer(
    core: Core, self: Tensor, pointer: Address | None, pointer_type: DType, count: int | None = None
) -> Tensor:
    count = self.count if count is None else count
    if not isinstance(pointer, Address):
        name = f"{core.stack[0].names.get('self', 'a GlobalTensor')} (set to no allocation)"
        return _nowhere("GM", name, pointer_type, count)
    return _like(self, Tensor(pointer.buffer, pointer.offset, count, pointer_type))


@op("tensor.At")
def at_pointer(core: Core, pointer: Address | None, T: DType) -> Tensor:
    if not isinstance(pointer, Address):
        raise core.fault("out-of-bounds", "the pointer points into no memory")
    return Tensor(pointer.buffer, pointer.offset, 0, T)


@op("tensor.AtAddress")
def at_address(core: Core, position: str, address: int, T: DType) -> Tensor:
    """For a memory that the C API reaches by number."""
    return Tensor(memory_at(core, position).whole, defined(address), 0, T)


@op("tensor.Index")
def index(core: Core, self: Tensor, offset: int) -> Tensor:
    if offset.__class__ is not int:
        offset = _plain_index(core, self, offset)
    buffer, start = self.buffer, self.offset + offset * self.dtype.bits // 8
    if buffer.memory.kind == "GM":
        part = Tensor(buffer, _wrap(start, 64), self.count, self.dtype)
    else:
        part = Tensor(buffer, _wrap(start, 32), self.count - offset, self.dtype)
    return part if self.__class__ is Tensor else _like(self, part)


def _wrap(offset: int, bits: int) -> int:
    """Indices are unsigned, so a negative one goes backwards by overflowing the address."""
    return offset if offset < 1 << 31 else (offset + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def _plain_index(core: Core, tensor: Tensor, element: int) -> int:
    """Reports an index that nothing wrote, or that C++ has silently changed."""
    plain = int(defined(element))
    if isinstance(element, ChangedInt):
        element.becomes_offset(tensor.buffer, _byte_of(core, tensor, plain), core.stack)
    return plain


def _byte_of(core: Core, tensor: Tensor, element: int) -> int:
    if element.__class__ is not int:
        element = _plain_index(core, tensor, element)
    offset = tensor.offset + element * tensor.dtype.bits // 8
    return offset if offset < 1 << 31 else _wrap(offset, 64 if tensor.buffer.memory.kind == "GM" else 32)


@op("tensor.ReinterpretCast")
def reinterpret_cast(core: Core, self: Tensor, Element: DType) -> Tensor:
    return Tensor(self.buffer, self.offset, self.count * self.dtype.bits // Element.bits, Element)


@op("tensor.GetPhyAddr", "tensor.GetPointer")
def get_address(core: Core, self: Tensor, offset: int = 0) -> Address | None:
    memory = self.buffer.memory
    if memory.kind == "GM" and not memory.base:  # an optional input that is absent stays null
        return None
    return Address.of(self.buffer, _byte_of(core, self, offset))


@op("tensor.Element")
def element(core: Core, self: Tensor, index: int) -> Address:
    offset = _byte_of(core, self, index)
    scalar.lend(core, self.buffer, offset)
    return Address.of(self.buffer, offset)


def _is_absent(core: Core, tensor: Tensor) -> bool:
    """A cube core has no UB: there, reading one gives 0 and writing one does nothing."""
    return core.kind == "cube" and tensor.buffer.memory.kind == "UB"


@op("tensor.GetValue")
def get_value(core: Core, self: Tensor, index: int) -> Any:
    dtype = self.dtype
    key = core.stack, self.buffer, dtype, "GetValue"
    window = core.windows.get(key)
    if window and index.__class__ is int and (value := window.load(self.offset + index * dtype.size)) is not None:
        return value
    if _is_absent(core, self):
        return unpack(dtype, bytes(dtype.size))
    data, tag = scalar.load(core, self.buffer, _byte_of(core, self, index), dtype.size, access_path="tensor")
    offer_window(core, key, self.buffer, whole_scalar(dtype), "read", "tensor")
    if dtype.bits == 4:
        data = bytes([data[0] >> 4 * (index % 2) & 15])
    return unpack(dtype, data, tag)


@op("tensor.SetValue")
def set_value(core: Core, self: Tensor, index: int, value: Any) -> None:
    key = core.stack, self.buffer, self.dtype, "SetValue"
    window = core.windows.get(key)
    if window and index.__class__ is int and window.store(self.offset + index * window.size, value):
        return
    if _is_absent(core, self):
        return
    offset = _byte_of(core, self, index)
    data, tag = pack(self.dtype, value)
    if self.dtype.bits == 4:
        shift = 4 * (index % 2)
        old, _ = scalar.load(core, self.buffer, offset, 1, access_path="tensor")
        data = bytes([old[0] & (0xF0 >> shift) | (data[0] & 15) << shift])
    scalar.store(core, self.buffer, offset, data, tag, access_path="tensor")
    offer_window(core, key, self.buffer, whole_scalar(self.dtype), "write", "tensor")


@op("tensor.GetSize")
def get_size(core: Core, self: Tensor) -> int:
    if self.buffer.memory.kind == "GM":
        return self.count
    return get_length(core, self) * 8 // self.dtype.bits


@op("tensor.GetLength")
def get_length(core: Core, self: Tensor) -> int:
    return self.count * self.dtype.bits // 8 % (1 << 32)


@op("tensor.SetSize")
def set_size(core: Core, self: Tensor, count: int) -> Tensor:
    resized = Tensor(self.buffer, self.offset, count, self.dtype)
    return _like(self, sized(core, resized, core.stack[0].names.get("self", "")))


@op("tensor.SetBufferLen")
def set_buffer_length(core: Core, self: Tensor, bytes: int) -> Tensor:
    return set_size(core, self, bytes * 8 // self.dtype.bits)


def _placement(core: Core, tensor: Tensor) -> Placement:
    owner = tensor.buffer.owner
    if not isinstance(owner, Placement):
        raise core.fault("uninitialized", "this tensor was never given memory", help="assign it before it is used")
    return owner


@op("tensor.GetPosition")
def get_position(core: Core, self: Tensor) -> int:
    return list(MEMORIES).index(_placement(core, self).position)


@op("tensor.GetUserTag")
def get_user_tag(core: Core, self: Tensor) -> int:
    return _placement(core, self).tag


@op("tensor.SetUserTag")
def set_user_tag(core: Core, self: Tensor, tag: int) -> None:
    _placement(core, self).tag = tag


@op("tensor.SetShapeInfo")
def set_shape_info(core: Core, self: Tensor, info: Any) -> Tensor:
    return Shaped(self, info)


@op("tensor.ShapeField")
def shape_field(core: Core, tensor: Tensor, field: str, axis: int) -> int:
    value = getattr(tensor.info, field) if isinstance(tensor, Shaped) else 0
    if isinstance(value, str):
        return _FORMATS.index(value)
    return int(value[axis] if isinstance(value, tuple) else value)
