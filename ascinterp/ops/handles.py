"""A local tensor as the SDK's own code takes it apart and rebuilds it: a TBuffAddr, and the handle of its buffer."""

from operator import index as defined
from typing import Any

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, DType
from ascinterp.machine.memory import Address, Buffer, Tensor
from ascinterp.ops.placement import Placement, memory_at
from ascinterp.ops.queue import Queue, Slot
from ascinterp.ops.registry import op
from ascinterp.ops.tensor import get_length, place, unset_local
from ascinterp.spec.positions import MEMORIES

_POSITIONS = list(MEMORIES)


@op("handles.Describe")
def describe(core: Core, self: Tensor) -> tuple[int, int, Address | None, int]:
    """The fields of TBuffAddr."""
    buffer = self.buffer
    if not isinstance(buffer.owner, Placement):
        return 0, 0, None, 0
    handle = Address.of(buffer, buffer.end)
    return get_length(core, self), self.offset % (1 << 32), handle, _POSITIONS.index(buffer.owner.position)


@op("handles.Described")
def described(core: Core, where: Any, Element: DType) -> Tensor:
    """It stays in the buffer that it came from, unless it has been moved out of that."""
    position, start, handle = _POSITIONS[where.logicPos], int(defined(where.bufferAddr)), where.bufferHandle
    count = where.dataLen * 8 // Element.bits
    buffer = handle.buffer if isinstance(handle, Address) else None
    if buffer and buffer.owner and buffer.owner.position == position and buffer.start <= start <= buffer.end:
        return Tensor(buffer, start, count, Element)
    if position == "GM":
        return unset_local(core, Element)
    if count:
        return place(core, position, start, count, Element)
    return Tensor(_without_a_size(core, position, start), start, 0, Element)


def _without_a_size(core: Core, position: str, start: int) -> Buffer:
    """A core is sent just the address of another's tensor. It takes the name, and may reach to the memory's end."""
    memory = memory_at(core, position)
    theirs = (other.memories[memory.kind] for other in core.group if memory.kind in other.memories)
    around = [buffer for each in theirs for buffer in each.buffers.values() if buffer.start <= start < buffer.end]
    buffer = Buffer(memory, around[-1].name if around else memory.kind, start, memory.size, core.stack)
    buffer.owner = Placement(position)
    return buffer


@op("handles.PutBack")
def put_back(core: Core, self: Tensor, self_type: DType, taken: Any, used: Any) -> Tensor:
    before, after = (getattr(where.bufferHandle, "buffer", None) for where in (taken, used))
    return self if taken == used and before is after else described(core, used, self_type)


@op("handles.Whole")
def whole(core: Core, handle: Address | None) -> Tensor:
    """A queue's handle stands for the slot, whichever tensor that is lent as by now."""
    slot = handle.buffer.owner if isinstance(handle, Address) else None
    if not isinstance(slot, Slot):
        raise core.fault("queue-misuse", "this handle is not that of a queue's buffer", help="use GetBufferHandle")
    return Tensor(slot.lease, slot.lease.start, slot.lease.size, DTYPES["uint8"])


@op("handles.CrossCoreId")
def cross_core_id(core: Core, handle: Address | None) -> int:
    slot = handle.buffer.owner if isinstance(handle, Address) else None
    return slot.cross_core_id if isinstance(slot, Slot) else 0


@op("handles.FirstAddress")
def first_address(core: Core, queue: Queue) -> int:
    if not queue.slots:
        raise core.fault("queue-misuse", f"`{queue.name}` has no buffers", help="call InitBuffer on it first")
    return queue.slots[0].lease.start
