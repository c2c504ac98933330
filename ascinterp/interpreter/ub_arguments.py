"""Gives a vector function that is launched alone its arrays in UB, and brings back what it wrote."""

from typing import Any

import numpy as np

from ascinterp.errors import UsageError
from ascinterp.machine.core import Core
from ascinterp.machine.memory import Address, Buffer, Memory
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.undefined import UNWRITTEN
from ascinterp.spec.chips import whole_blocks


class UbArguments:
    def __init__(self, core: Core) -> None:
        if core.machine.grid.blocks > 1:
            raise UsageError("a vector function runs on one core: leave out `blocks`")
        self._core, self._ub = core, core.memory("UB")
        self._copies: dict[Memory, Buffer] = {}

    def placed(self, value: Any) -> Any:
        """Arrays that share memory do so in UB too."""
        if not isinstance(value, Address) or not value.buffer.memory.size:
            return value
        array = value.buffer
        copy = self._copies.get(array.memory) or self._copy_in(array.memory)
        if array is not array.memory.whole:
            copy = Buffer(self._ub, array.name, copy.start + array.start, copy.start + array.end)
        return Address.of(copy, copy.start)

    def _copy_in(self, memory: Memory) -> Buffer:
        core, ub, size = self._core, self._ub, whole_blocks(memory.size)
        if ub.top + size > (room := core.chip.memories["UB"]):
            raise UsageError(
                f"a vector function's arrays lie in UB, whose {room:,} bytes end within `{memory.whole.name}`"
            )
        copy = self._copies[memory] = ub.place(memory.whole.name, ub.top, size, core.stack)
        ub.top += size
        if memory.uninit_tags is None or not memory.uninit_tags.all():
            core.pipes["MTE2"].issue(
                Pipe.copy, Region(copy, copy.start, memory.size), Region(memory.whole, 0, memory.size)
            )
            core.barrier_all()
        return copy

    def copy_out(self) -> None:
        """Only what has changed, so that an element which nothing wrote is still seen as that."""
        core, ub = self._core, self._ub
        core.barrier_all()
        assert ub.uninit_tags is not None
        for memory, copy in self._copies.items():
            place = slice(copy.start, copy.start + memory.size)
            tags = ub.uninit_tags[place]
            if memory.uninit_tags is None and not tags.any() and np.array_equal(memory.data, ub.data[place]):
                continue
            is_written = tags != UNWRITTEN if memory.uninit_tags is not None else np.ones(memory.size, bool)
            edges = np.flatnonzero(np.diff(is_written, prepend=False, append=False))
            for start, end in edges.reshape(-1, 2).tolist():
                source = Region(copy, copy.start + start, end - start)
                core.pipes["MTE3"].issue(Pipe.copy, Region(memory.whole, start, end - start), source)
