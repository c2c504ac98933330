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
from ascinterp.ops.registry import op


class Fills:
    def __init__(self, machine: Machine) -> None:
        self.first_by: dict[object, Core] = {}  # by place and value


@op("fill.InitOutput", "fill.InitGlobalMemory")
def fill_gm(core: Core, op: str, dst: Tensor, count: int, value: Any) -> None:
    """The SDK fills spare UB on V and copies it out."""
    if core.kind != "vector" or not count:
        return
    element, tag = pack(dst.dtype, value)
    pipe = core.pipes["MTE3"]
    core.order(core.pipes["V"], pipe)
    pipe.issue(_fill, Region(dst.buffer, dst.offset, defined(count) * len(element)), element, tag, gm_store(core))
    if op == "InitGlobalMemory":
        pipe.barrier()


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
