"""Which core this is, the clock, and workspaces."""

from collections.abc import Callable

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.machine import Machine
from ascinterp.machine.memory import Address
from ascinterp.ops.registry import op

SYSTEM_WORKSPACE_BYTES = 16 << 20


def cores_per_block(core: Core) -> int:
    """Of this core's kind."""
    return core.machine.grid.vectors if core.kind == "vector" else 1


def block_index(core: Core) -> int:
    return core.block * cores_per_block(core) + core.sub_block


_VARIABLES: dict[str, Callable[[Core], int]] = {
    "GetBlockIdx": block_index,
    "GetBlockNum": lambda core: core.machine.grid.blocks,
    "GetSubBlockIdx": lambda core: core.sub_block,
    "GetSubBlockNum": cores_per_block,
    "get_block_idx": lambda core: core.block,
}
for _name, _read in _VARIABLES.items():
    op(f"system.{_name}")(_read)


class Clock:
    def __init__(self, core: Core) -> None:
        self.readings = 0


@op("system.GetSystemCycle")
def read_clock(core: Core) -> int:
    """Counts operations, not time. It grows with each reading, so that a loop which waits on it ends."""
    clock = core.state(Clock)
    clock.readings += 1
    return clock.readings + sum(pipe.count for pipe in core.pipes.values())


class Workspace:
    def __init__(self, machine: Machine) -> None:
        self.address: Address | None = None
        self.is_fixed = False  # an operator's build sets it before the kernel starts, and later calls do nothing


@op("system.SetSysWorkspace")
def set_system_workspace(core: Core, address: Address | None) -> None:
    workspace = core.machine.state(Workspace)
    if not workspace.is_fixed:
        workspace.address = address
        if isinstance(address, Address):
            address.buffer.memory.is_workspace = True


@op("system.GetSysWorkSpacePtr")
def get_system_workspace(core: Core) -> Address:
    workspace = core.machine.state(Workspace)
    if workspace.address is None:
        memory = core.machine.allocate("the system workspace", np.zeros(SYSTEM_WORKSPACE_BYTES, np.uint8))
        memory.is_workspace = True
        workspace.address = Address.of(memory.whole, 0)
    return workspace.address


class TaskMarks(set[str]):
    def __init__(self, core: Core) -> None:
        super().__init__()


@op("system.SetNextTaskStart", "system.WaitPreTaskEnd")
def mark_task(core: Core, op: str) -> None:
    """These order a kernel against its neighbours in a SuperKernel, and do nothing in a launch of its own."""
    marks = core.state(TaskMarks)
    if op in marks:
        message = f"this core calls {op} a second time, which can hang a SuperKernel"
        core.report("bad-argument", message, exemption="only-the-manual", help="call it once on every core")
    marks.add(op)
