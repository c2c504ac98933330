"""Filling GM with one value."""

from operator import index as defined
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.machine import Machine
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.ops.atomics import Store, gm_store
from ascinterp.ops.elements import pack
from ascinterp.ops.own_order import order_before
from ascinterp.ops.registry import op
from ascinterp.ops.tpipe import stack_buffer
from ascinterp.spec.chips import BLOCK_BYTES, REGISTER_BYTES

MOST_STAGED_BYTES = {"InitOutput": 255 * BLOCK_BYTES, "InitGlobalMemory": 255 * REGISTER_BYTES}


class Fills:
    def __init__(self, machine: Machine) -> None:
        self.first_by: dict[object, Core] = {}  # by place and value
        self.staged: dict[Core, tuple[int, bytes]] = {}  # where in UB each core's last fill put which bytes


@op("fill.InitOutput", "fill.InitGlobalMemory")
def fill_gm(core: Core, op: str, dst: Tensor, count: int, value: Any) -> None:
    """The SDK fills the UB that the TPipe has not handed out on V, and copies that out."""
    if core.kind != "vector" or not count:
        return
    element, tag = pack(dst.dtype, value)
    stack = stack_buffer(core, f"the UB that {core.stack[0].callee} fills")
    staged = Region(stack, stack.start, min(stack.size, MOST_STAGED_BYTES[op]))
    if not staged.length:
        help = "call it before InitBuffer"
        core.report(
            "bad-argument", f"{core.stack[0].callee} has no UB left to fill", exemption="only-the-manual", help=help
        )
    target, pipe = Region(dst.buffer, dst.offset, defined(count) * len(element)), core.pipes["MTE3"]
    if staged.length:
        core.pipes["V"].issue(_stage, staged, element)
    order_before(core, f"fill.{op}")
    if staged.length:
        pipe.issue(Pipe.touch, Region(stack, stack.start, min(staged.length, target.length)), "read")
    pipe.issue(_fill, target, element, tag, gm_store(core))
    if op == "InitGlobalMemory":
        pipe.barrier()


def _stage(pipe: Pipe, region: Region, element: bytes) -> None:
    core, data = pipe.core, element * (region.length // len(element))
    staged = core.machine.state(Fills).staged
    start, earlier = staged.get(core, (-1, b""))
    # The same value again changes nothing under a copy that is still running.
    is_repeat = start == region.start and earlier.startswith(data)
    if not is_repeat or region.get(region.buffer.memory.data).tobytes() != data:
        staged[core] = region.start, data
        tag = core.machine.origins.tag(f"the scratch space of {core.stack[0].callee}", core.stack, is_padding=False)
        pipe.write(region, np.frombuffer(data, np.uint8), np.full(region.length, tag, np.uint8))


def _fill(pipe: Pipe, target: Region, element: bytes, tag: int, store: Store) -> None:
    core, memory = pipe.core, target.buffer.memory
    if target.low < 0 or target.high > target.buffer.end:
        pipe.touch(target, "write")  # reports it before a wild count is allocated
    data = np.frombuffer(element * (target.length // len(element)), np.uint8)
    # Kernels often have every core clear the same range before a barrier, which is harmless in any order.
    first = core.machine.state(Fills).first_by.setdefault((memory, target.start, target.length, element), core)
    if first is not core and store is Pipe.write and np.array_equal(target.get(memory.data), data):
        return
    store(pipe, target, data, np.full(data.size, tag, np.uint8) if tag else None)
