"""Synchronisation through a workspace in GM.

The SDK polls the workspace. The model waits on channels instead, and checks what the polling relies on.
"""

from collections import Counter
from collections.abc import Hashable
from operator import index as defined

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.machine import Machine
from ascinterp.machine.memory import Address, Tensor
from ascinterp.machine.pipe import Channel, Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.tags import is_defined
from ascinterp.ops.cross_core import meet
from ascinterp.ops.registry import NotModelled, op
from ascinterp.ops.system import block_index
from ascinterp.ops.validate import in_range
from ascinterp.spec.chips import BLOCK_BYTES


class Workspaces:
    def __init__(self, machine: Machine) -> None:
        self.channels: dict[Hashable, Channel] = {}
        self.counts: Counter[Hashable] = Counter()

    def channel(self, key: Hashable, name: str) -> Channel:
        if key not in self.channels:
            self.channels[key] = Channel(name, "deadlock")
        return self.channels[key]

    def is_first(self, key: Hashable) -> bool:
        self.counts[key] += 1
        return self.counts[key] == 1


def _use(core: Core, gm: Tensor, first: int, blocks: int, ub: Tensor, ub_blocks: int, needs_zero: bool) -> Hashable:
    """Wait for the core's pipes, and check both workspaces. Returns the place in GM that carries the signals."""
    scratch = Region(ub.buffer, ub.offset, ub_blocks * BLOCK_BYTES)
    core.barrier_all()
    core.pipes["S"].issue(Pipe.write, scratch, np.zeros(scratch.length, np.uint8))
    core.barrier_all()
    memory, name = gm.buffer.memory, gm.buffer.name
    start = gm.offset + first * BLOCK_BYTES
    end = start + blocks * BLOCK_BYTES
    if start < 0 or end > memory.data.size:
        message = f"the workspace needs bytes {start}..{end} of `{name}`, which has {memory.data.size}"
        raise core.fault(
            "out-of-bounds", message, help="allow 32 bytes for each core, and for each event id", buffers=[name]
        )
    if needs_zero and core.machine.state(Workspaces).is_first((memory, start)):
        help = "fill it with zeros before the launch"
        if not is_defined(memory, start, end):
            core.report("uninitialized", f"the cores wait on `{name}`, which nothing wrote", help=help, buffers=[name])
        elif memory.data[start:end].view(np.int32)[:: BLOCK_BYTES // 4].any():
            core.report("bad-argument", f"the workspace `{name}` does not start as zeros", help=help, buffers=[name])
    return memory, start


@op("soft_sync.SyncAll")
def sync_all(core: Core, gm: Tensor, ub: Tensor, usedCores: int, isAIVOnly: bool) -> None:
    if core.kind != "vector":
        return
    grid, scalar = core.machine.grid, core.pipes["S"]
    in_range(core, "usedCores", usedCores, 0, grid.blocks * grid.vectors)
    count = defined(usedCores) or grid.blocks * (1 if isAIVOnly else grid.vectors)

    def takes_part(other: Core) -> bool:
        return other.kind == "vector" and (other.block if isAIVOnly else block_index(other)) < count

    if not takes_part(core):
        raise NotModelled("a SyncAll on a core that `usedCores` leaves out")
    place = _use(core, gm, 0, count, ub, count, needs_zero=True)
    meet(core, (place, count, isAIVOnly), lambda: list(filter(takes_part, core.machine.cores)), scalar, scalar)


@op("soft_sync.IBSet", "soft_sync.IBWait")
def signal(core: Core, op: str, gm: Tensor, ub: Tensor, block: int, id: int, isAIVOnly: bool) -> None:
    if core.kind != "vector":
        return
    cores = core.machine.grid.blocks * (1 if isAIVOnly else 2)
    in_range(core, "blockIdx", block, 0, max(cores, core.machine.grid.blocks * core.machine.grid.vectors) - 1)
    place = _use(core, gm, cores * defined(id) + defined(block), 1, ub, 1, needs_zero=True)
    workspaces, scalar = core.machine.state(Workspaces), core.pipes["S"]
    full = workspaces.channel((place, "full"), f"IBSet with block {block} and event {id}")
    empty = workspaces.channel((place, "empty"), f"IBWait to take the last signal of block {block} and event {id}")
    if op == "IBWait":
        scalar.wait(full)
        scalar.signal(empty)
    else:
        if not workspaces.is_first((place, "set")):
            scalar.wait(empty)
        scalar.signal(full)


@op("soft_sync.InitDetermineComputeWorkspace", "soft_sync.WaitPreBlock", "soft_sync.NotifyNextBlock")
def take_turns(core: Core, op: str, gm: Tensor, ub: Tensor) -> None:
    """A token goes round the cores in order of index, starting at the first."""
    if core.kind != "vector":
        return
    count, index = core.machine.grid.blocks, block_index(core)
    if index >= count:
        raise NotModelled(f"{op} with two vector cores in a block")
    place = _use(core, gm, 0, count, ub, count + 1, needs_zero=False)
    workspaces, scalar = core.machine.state(Workspaces), core.pipes["S"]

    def token(holder: int) -> Channel:
        return workspaces.channel((place, holder), f"NotifyNextBlock on block {(holder - 1) % count}")

    counts, passed, taken = workspaces.counts, (place, index, "passed"), (place, index, "taken")
    if op == "NotifyNextBlock":
        counts[passed] += 1
        scalar.signal(token((index + 1) % count))
    elif op == "WaitPreBlock":
        while counts[taken] < counts[passed] + (index > 0):
            counts[taken] += 1
            scalar.wait(token(index))


class GroupBarrier:
    """One group of cores arrives and another waits. Each tells every core of the other, after its copies out."""

    LINE_BYTES = 512

    def __init__(self, workspace: int, arrivers: int, waiters: int) -> None:
        self.workspace = workspace
        self.sizes = {"Arrive": arrivers, "Wait": waiters}
        self.has_arrived = False


@op("soft_sync.NewGroupBarrier")
def new_group_barrier(core: Core, workspace: Address | None, arrivers: int, waiters: int) -> GroupBarrier:
    if core.kind == "vector":
        if not isinstance(workspace, Address):
            raise core.fault("out-of-bounds", "the barrier's workspace points into no GM allocation")
        grid = core.machine.grid
        in_range(core, "arriveSizeIn", arrivers, 1, grid.blocks * grid.vectors)
        in_range(core, "waitSizeIn", waiters, 1, grid.blocks * grid.vectors)
    return GroupBarrier(int(workspace or 0), arrivers, waiters)


@op("soft_sync.Arrive", "soft_sync.Wait")
def pass_group_barrier(core: Core, op: str, self: GroupBarrier, index: int) -> None:
    if core.kind != "vector":
        return
    other = "Wait" if op == "Arrive" else "Arrive"
    in_range(core, "index", index, 0, self.sizes[op] - 1)
    workspaces, scalar, out = core.machine.state(Workspaces), core.pipes["S"], core.pipes["MTE3"]
    if op == "Wait" or self.has_arrived:  # arriving again waits until the last round was seen
        inbox = workspaces.channel((self.workspace, op, index), f"{other} on the GroupBarrier")
        for _ in range(self.sizes[other]):
            scalar.wait(inbox)
    self.has_arrived |= op == "Arrive"
    core.order(scalar, out)
    for receiver in range(self.sizes[other]):
        out.signal(workspaces.channel((self.workspace, other, receiver), f"{op} on the GroupBarrier"))


@op("soft_sync.GetWorkspaceLen")
def get_workspace_length(core: Core, self: GroupBarrier) -> int:
    return max(self.sizes.values()) * GroupBarrier.LINE_BYTES
