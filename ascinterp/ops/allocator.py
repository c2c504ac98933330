"""LocalMemAllocator. Its value is the next free address."""

from operator import index as defined

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DType
from ascinterp.machine.memory import Tensor
from ascinterp.ops.placement import Placement, check_budget, memory_at
from ascinterp.ops.registry import op
from ascinterp.spec.chips import whole_blocks
from ascinterp.spec.positions import canonical

_POSITIONS = {"UB": "VECCALC", "L1": "A1", "L0A": "A2", "L0B": "B2", "L0C": "CO1", "BIAS": "C2", "FIXBUF": "C2PIPE2GM"}


@op("allocator.New")
def new(core: Core, hardware: str) -> int:
    return whole_blocks(memory_at(core, _POSITIONS.get(hardware, "GM")).top)


@op("allocator.GetCurAddr")
def get_current_address(core: Core, self: int) -> int:
    return self


@op("allocator.Alloc")
def alloc(core: Core, self: int, hardware: str, T: DType, count: int, position: str = "") -> tuple[Tensor, int]:
    position = canonical(position or _POSITIONS[hardware])
    memory = core.memory(hardware)
    size = defined(count) * T.bits // 8  # not rounded: an odd size leaves the next tensor misaligned
    buffer = memory.place(core.stack[0].target or "LocalTensor", self, whole_blocks(size), core.stack)
    buffer.owner = Placement(position)
    check_budget(core, memory, self + size, buffer, may_use_reserve=True)
    return Tensor(buffer, self, defined(count), T), self + size
