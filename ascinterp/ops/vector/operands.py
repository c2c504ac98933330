"""The operands of a vector call: moving their lanes and tags to and from UB."""

from collections.abc import Callable, Sequence
from operator import index
from typing import Any, NamedTuple

import numpy as np

from ascinterp.machine.core import Core, Fault
from ascinterp.machine.dtypes import Array, DType
from ascinterp.machine.memory import Tensor
from ascinterp.machine.numbers import UninitValue
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region, Scattered
from ascinterp.machine.tags import read_tags
from ascinterp.machine.tape import repeatable
from ascinterp.machine.undefined import FIRST_GARBAGE, as_live
from ascinterp.ops.numerics.bits import Bitwise
from ascinterp.ops.numerics.elementwise import scalar
from ascinterp.ops.numerics.formats import pack_nibbles, unpack_nibbles
from ascinterp.ops.validate import aligned
from ascinterp.ops.vector.lanes import Lanes, first_lanes, footprint
from ascinterp.spec.chips import BLOCK_BYTES, REGISTER_BYTES

Strides = tuple[int, int] | None
Tags = Array | None  # one for each lane, or None if all are defined


def width_of(dtype: DType, other: DType | None = None) -> int:
    """Lanes in a repeat, which the widest operand decides."""
    return REGISTER_BYTES // (dtype.size if other is None else max(dtype.size, other.size))


def blocks(block_stride: int, repeat_stride: int) -> tuple[int, int]:
    """Strides given in blocks, in bytes."""
    return index(block_stride) * BLOCK_BYTES, index(repeat_stride) * BLOCK_BYTES


def strides_of(params: Any, role: str) -> Strides:
    """The strides that a Unary- or BinaryRepeatParams gives to "dst", "src0" or "src1"."""
    if params is None:
        return None
    if not hasattr(params, role + "BlkStride"):
        role = "src"
    return blocks(getattr(params, role + "BlkStride"), getattr(params, role + "RepStride"))


def too_many(core: Core, count: int) -> Fault:
    message = f"{core.stack[0].callee} is asked to work on {count:,} elements, far more than UB holds"
    return core.fault("out-of-bounds", message, help="check for an unsigned subtraction that went below zero")


def name_of(core: Core, role: str, tensor: Tensor) -> str:
    return f"`{core.stack[0].names.get(role) or tensor.buffer.name}`"


def check_tensor(core: Core, tensor: Tensor, role: str, alignment: int = BLOCK_BYTES) -> None:
    """For a tensor in an array or a struct, where a row cannot see it."""
    if tensor.buffer.memory.kind != "UB":
        where = f"{name_of(core, role, tensor)} is in {tensor.buffer.memory.kind}"
        message = f"{core.stack[0].callee} works on UB, but {where}"
        raise core.fault("bad-argument", message, help="use VECIN, VECOUT or VECCALC")
    if tensor.offset % alignment:
        aligned(core, tensor, role, alignment)


class Operand:
    """The live lanes of a tensor."""

    __slots__ = ("dtype", "layout", "region", "role", "tensor")

    def __init__(
        self,
        core: Core,
        tensor: Tensor,
        role: str,
        lanes: Lanes,
        strides: Strides = None,
        dtype: DType | None = None,
    ) -> None:
        """`role` is the parameter's name in our header. `dtype` stands in for the tensor's own."""
        self.tensor = tensor
        self.role = role
        self.dtype = dtype or tensor.dtype
        self.layout, length, steps, offsets = footprint(lanes, self.dtype.bits, strides)
        if offsets is None:
            self.region = Region(tensor.buffer, tensor.offset, length, steps)
        else:
            self.region = Scattered(tensor.buffer, offsets + tensor.offset, length)

    @property
    def is_one_piece(self) -> bool:
        return type(self.region) is Region and not self.region.steps

    def only(self, core: Core, repeat: int) -> "Operand":
        lanes, _, block_stride, repeat_stride = self.layout
        tensor = Tensor(self.tensor.buffer, self.tensor.offset + repeat * repeat_stride, 0, self.dtype)
        return Operand(core, tensor, self.role, lanes.only(repeat), (block_stride, 0))

    def load(self, pipe: Pipe) -> tuple[Array, Tags]:
        return load(pipe, self.region, self.dtype)

    def store(self, pipe: Pipe, values: Array, tags: Tags = None) -> None:
        store(pipe, self.region, self.dtype, values, tags)


def leading(core: Core, tensor: Tensor, role: str, count: int, dtype: DType | None = None) -> Operand:
    """A tensor's first `count` elements."""
    return Operand(core, tensor, role, first_lanes(count, width_of(dtype or tensor.dtype)), dtype=dtype)


class Constant(NamedTuple):
    """A scalar operand. It loads as one lane, which broadcasts."""

    values: Array
    tags: Tags

    def load(self, pipe: Pipe) -> tuple[Array, Tags]:
        return self


def constant(value: Any, dtype: DType) -> Constant:
    if isinstance(value, UninitValue):
        tag = as_live(value.origin) if isinstance(value.origin, int) else FIRST_GARBAGE
        return Constant(scalar(value.value, dtype), np.array([tag], np.uint8))
    return Constant(scalar(value, dtype), None)


def source(
    core: Core, given: Any, role: str, dtype: DType, lanes: Lanes, strides: Strides, is_scalar: bool = False
) -> Operand | Constant:
    """A tensor, a number, or, if `is_scalar`, a tensor's first element."""
    if not isinstance(given, Tensor):
        return constant(given, dtype)
    if is_scalar:
        return leading(core, given, role, 8 // min(8, dtype.bits))
    return Operand(core, given, role, lanes, strides)


def load(pipe: Pipe, region: Region, dtype: DType) -> tuple[Array, Tags]:
    """Flat lanes, perhaps as a view of UB."""
    data, tags = pipe.read(region)
    if data.ndim > 1:
        data = np.ascontiguousarray(data).reshape(-1)
    if dtype.bits == 4:
        return unpack_nibbles(data), None if tags is None else tags.reshape(-1).repeat(2)
    return data.view(dtype.numpy), None if tags is None else merge_tags(tags.reshape(-1, dtype.size))


def store(pipe: Pipe, region: Region, dtype: DType, values: Array, tags: Tags = None) -> None:
    if tags is not None:
        tags = np.broadcast_to(tags, values.shape).reshape(-1)
        tags = merge_tags(tags.reshape(-1, 2)) if dtype.bits == 4 else tags.repeat(dtype.size)
    pipe.write(region, pack_nibbles(values) if dtype.bits == 4 else values, tags)


def store_bits(
    pipe: Pipe, region: Region, compute: Bitwise, inputs: Sequence[Array], sources: Sequence[Region | Constant]
) -> None:
    """Store a bitwise result with a tag for each byte, where other results have one for each lane."""
    tags = []
    for values, each in zip(inputs, sources, strict=True):
        found = each.tags if isinstance(each, Constant) else read_tags(pipe.core, each)
        tags.append(np.resize(np.uint8(0) if found is None else found, values.nbytes))
    pipe.write(region, *compute.with_tags(inputs, tags))


def merge_tags(tags: Array) -> Array:
    """The worst along the last axis, which is short: NumPy reduces such an axis slowly."""
    worst: Array = np.ascontiguousarray(np.moveaxis(tags, -1, 0)).max(axis=0)
    return worst


def worst(*all_tags: Tags) -> Tags:
    result = None
    for tags in all_tags:
        if tags is not None:
            result = tags if result is None else np.maximum(result, tags)
    return result


def access_of(name: str, bits: int) -> str:
    """The narrow side of a cast moves less than a register."""
    return name if bits == 8 * REGISTER_BYTES else f"{name} {bits // 8}"


def issue(
    core: Core, instructions: Sequence[str], dtype: DType, repeats: int, operation: Callable[..., None], *arguments: Any
) -> None:
    """Give pipe V an operation, which on the chip is a loop of `repeats` times these register instructions."""
    listeners = core.machine.events.instructions
    if not listeners:
        core.pipes["V"].issue(operation, *arguments)
        return

    def announced(pipe: Pipe) -> None:
        for notify in listeners:
            notify(pipe, instructions, dtype, repeats)
        operation(pipe, *arguments)

    core.pipes["V"].issue(announced)


@repeatable
def move(pipe: Pipe, target: Operand, origin: Operand, arrange: Callable[[Array], Array]) -> None:
    """An operation that only rearranges lanes, and so their tags."""
    values, tags = origin.load(pipe)
    target.store(pipe, arrange(values), None if tags is None else arrange(tags))
