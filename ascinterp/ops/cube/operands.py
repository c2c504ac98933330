"""The bytes of a cube instruction's operand, in this core's memory or another's."""

import math

from ascinterp.machine.core import Core
from ascinterp.machine.memory import Buffer, Tensor
from ascinterp.machine.region import Region
from ascinterp.ops.placement import Placement


def memory_of(tensor: Tensor) -> str:
    return tensor.buffer.memory.kind


def require(core: Core, condition: object, message: str, help: str = "") -> None:
    if not condition:
        raise core.fault("bad-argument", message, help=help)


def require_disjoint(core: Core, target: Region, help: str) -> None:
    """Hardware writes the pieces of one move in any order. They must overlap if they outweigh their span."""
    size = target.length * math.prod(count for count, _ in target.steps)
    if size > target.high - target.low:
        message = f"parts of the result overwrite each other: {size:,} bytes go into {target.high - target.low:,}"
        raise core.fault("bad-argument", message, help=help)


def region(tensor: Tensor, length: int, *steps: tuple[int, int], skip: int = 0) -> Region:
    """Pieces of `length` bytes from `skip` bytes into a tensor; each step is a count and a stride in bytes."""
    covered = Region(tensor.buffer, tensor.offset + skip, length, steps)
    if covered.high > tensor.buffer.end and tensor.buffer.memory.kind not in ("GM", "UB"):
        _allow_overrun(covered)
    return covered


def _allow_overrun(covered: Region) -> None:
    """Whole fractals often outgrow the size that a tensor was declared with. Into unused memory, that does no harm."""
    buffer, memory, core = covered.buffer, covered.buffer.memory, covered.buffer.memory.owner
    if core is None or type(buffer.owner) is not Placement or covered.high > memory.size:
        return
    if any(buffer.end <= other.start < covered.high for other in memory.buffers.values()):
        return
    core.report(
        "out-of-bounds",
        f"this reaches {covered.high - buffer.end:,} bytes past the end of `{buffer.name}`, into unused {memory.kind}",
        exemption="fractals-into-unused-memory",
        help=f"size `{buffer.name}` in whole fractals; a tensor placed after it would be overrun",
    )
    covered.buffer = Buffer(memory, buffer.name, buffer.start, covered.high, buffer.stack)


def on_sibling(core: Core, tensor: Tensor, kind: str, index: int = 0) -> Tensor:
    """The same bytes in another core of the block: a cube core names its vector cores' UB by its own tensors."""
    siblings = [other for other in core.group if other.kind == kind]
    if index >= len(siblings):
        name = f"vector core {index}" if kind == "vector" else "the cube core"
        message = f"this writes to {memory_of(tensor)} of {name}, which the kernel does not have"
        raise core.fault("bad-argument", message, help="declare the kernel __mix__(1, 2)")
    own = tensor.buffer
    buffer = Buffer(siblings[index].memory(own.memory.kind), own.name, own.start, own.end, own.stack)
    return Tensor(buffer, tensor.offset, tensor.count, tensor.dtype)
