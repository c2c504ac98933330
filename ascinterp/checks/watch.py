"""Prints the operands of watched lines as they run."""

import sys
from collections import Counter
from collections.abc import Sequence
from os.path import basename

import numpy as np

from ascinterp.checks.wording import ordinal
from ascinterp.findings import Location
from ascinterp.findings.text import printable
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.machine.events import Observer, WatchedOperand
from ascinterp.machine.listings import elements_text, mask_text
from ascinterp.machine.machine import Machine, is_at
from ascinterp.machine.memory import Address, Buffer, Tensor
from ascinterp.machine.numbers import UninitValue
from ascinterp.spec.chips import REGISTER_BYTES

MOST_TIMES = 16  # for each call; the rest are only counted
ADDRESSING = ("tensor.Index", "tensor.GetPhyAddr", "tensor.GetPointer")  # the call that takes the result shows it


class Watch(Observer):
    def __init__(self) -> None:
        self._times: Counter[Location] = Counter()

    def on_watch(self, core: Core, operands: Sequence[WatchedOperand]) -> None:
        if core.stack[0].operation in ADDRESSING:
            return
        location = core.stack[0].location
        self._times[location] += 1
        if self._times[location] > MOST_TIMES:
            return
        heading = f"watch {basename(location.file)}:{location.line} {core.stack[0].callee}".rstrip()
        heading += f"   {', '.join(filter(None, (str(core), core.thread)))}, {ordinal(self._times[location])} time"
        for pipe in core.pipes.values():
            if pipe.pending and pipe.pending[-1].stack is core.stack:  # show the memory once the operation has run
                pipe.in_turn(_show, core, heading, operands)
                return
        _show(core, heading, operands)

    def on_finish(self, machine: Machine) -> None:
        for file, line in sorted(machine.settings.watch):
            times = [count for location, count in self._times.items() if is_at(location, file, line)]
            if not times:
                machine.settings.print(f"watch {file}:{line}: no call or assignment on this line ran\n")
            elif max(times) > MOST_TIMES:
                machine.settings.print(f"watch {file}:{line}: ran {max(times):,} times; {MOST_TIMES} are shown\n")


def _show(core: Core, heading: str, operands: Sequence[WatchedOperand]) -> None:
    width = max((len(operand.name) for operand in operands), default=0)
    lines = [heading, *(f"  {operand.name:{width}} = {_describe(operand)}" for operand in operands)]
    core.machine.settings.print(printable("\n".join(lines)) + "\n")


def _describe(operand: WatchedOperand) -> str:
    _, value, dtype, tags = operand
    if hasattr(value, "watched"):  # a register
        value, tags = value.watched(dtype)
    if isinstance(value, np.ndarray):
        if value.dtype == np.bool_:
            return mask_text(value)
        return f"{value.dtype}[{value.size}] {_elements(value, tags)}"
    if isinstance(value, Tensor):
        count = 0 if isinstance(value.count, UninitValue) else value.count
        return _memory(value.buffer, value.offset, value.dtype, count * value.dtype.bits // 8 or sys.maxsize)
    if isinstance(value, Address):
        return _memory(value.buffer, value.offset, dtype or DTYPES["uint8"], REGISTER_BYTES)
    if isinstance(value, UninitValue):
        return "?"
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        fields = (
            f"{name}: {_describe(WatchedOperand(name, part))}" for name, part in zip(value._fields, value, strict=True)
        )
        return "{" + ", ".join(fields) + "}"
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float | str | tuple | list) else "(not shown)"


def _memory(buffer: Buffer, offset: int, dtype: DType, size: int) -> str:
    memory = buffer.memory
    where = f"`{buffer.name}` + {offset:,}" if memory.kind == "GM" else f"{memory.kind} {offset:#06x}"
    size = min(size, min(buffer.end, memory.size) - offset)
    if offset < max(buffer.start, 0) or size < dtype.size:
        return f"{where}, outside `{buffer.name}`"
    part = slice(offset, offset + size - size % dtype.size)
    values = memory.data[part].view(dtype.numpy)
    tags = None if memory.uninit_tags is None else memory.uninit_tags[part]
    return f"{where} {dtype}[{values.size}] {_elements(values, tags)}"


def _elements(values: Array, tags: Array | None) -> str:
    values = values.reshape(-1)
    undefined = np.zeros(values.size, bool)
    if tags is not None and values.size:
        undefined[:] = tags.reshape(values.size, -1).any(axis=1)
    return elements_text(lambda indices: [_number(values[index]) for index in indices], undefined)


def _number(value: np.generic) -> str:
    item = value.item()
    return f"{item:.6g}" if isinstance(item, float) else str(item)
