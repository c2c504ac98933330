"""Names the parts of UB that an object has cut out of one large tensor, such as `scale_ = all_[4096]`."""

from collections.abc import Iterator
from typing import Any

from ascinterp.machine.core import Core
from ascinterp.machine.machine import Machine
from ascinterp.machine.memory import Buffer, Tensor
from ascinterp.ops.placement import Placement
from ascinterp.ops.registry import op


class Members:
    """The object's tensors in UB, for reports after the launch. Each reaches up to the next."""

    def __init__(self, machine: Machine) -> None:
        self.parts: list[Buffer] = []


@op("members.NameTensors")
def name_tensors(core: Core, object: Any) -> None:
    """Bounds stay as they were: parts may overlap on purpose, and a pointer may reach from one into another."""
    memory = core.memory("UB")
    named = {tensor: name for name, tensor in reversed([*_tensors("", object)]) if tensor.buffer.memory is memory}
    placed = {tensor: name for tensor, name in named.items() if isinstance(tensor.buffer.owner, Placement)}
    starts = sorted({tensor.offset for tensor in placed})
    parts = core.machine.state(Members).parts = memory.parts = []
    for tensor, name in reversed(placed.items()):
        old = tensor.buffer
        end = next((start for start in starts if start > tensor.offset), core.chip.memories["UB"])
        parts.append(Buffer(memory, name, tensor.offset, min(end, old.end)))
        # Every C++ copy of the tensor shares this object, and so takes the name too.
        tensor.buffer = Buffer(memory, name, old.start, old.end, old.stack)
        tensor.buffer.owner, tensor.buffer.part = old.owner, parts[-1]


def _tensors(name: str, value: Any) -> Iterator[tuple[str, Tensor]]:
    if isinstance(value, Tensor):
        yield name, value
    elif isinstance(value, tuple):
        names = getattr(value, "_fields", None) or [f"{name}[{index}]" for index in range(len(value))]
        for inner, part in zip(names, value, strict=True):
            yield from _tensors(inner, part)
