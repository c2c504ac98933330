"""Names the parts of UB that an object has cut out of one large tensor, such as `scale_ = all_[4096]`."""

from collections.abc import Iterator
from typing import Any

from ascinterp.machine.core import Core
from ascinterp.machine.memory import Buffer, Tensor
from ascinterp.ops.placement import Placement
from ascinterp.ops.registry import op


@op("members.NameTensors")
def name_tensors(core: Core, object: Any) -> None:
    """Bounds stay as they were, since parts may overlap on purpose. In maps, each part reaches up to the next."""
    memory = core.memory("UB")
    members = {tensor: name for name, tensor in reversed([*_tensors("", object)]) if tensor.buffer.memory is memory}
    placed = {tensor: name for tensor, name in members.items() if isinstance(tensor.buffer.owner, Placement)}
    starts = sorted({tensor.offset for tensor in placed})
    everything = core.chip.memories["UB"]
    memory.buffers = {key: buffer for key, buffer in memory.buffers.items() if buffer.size < everything}
    for tensor, name in placed.items():
        old = tensor.buffer
        if tensor.offset == old.start and old.size < everything:
            continue
        end = min(next((start for start in starts if start > tensor.offset), everything), old.end)
        memory.buffers[tensor.offset, end - tensor.offset] = Buffer(memory, name, tensor.offset, end)
        # Every copy of the tensor shares this object, and so takes the name too.
        tensor.buffer = Buffer(memory, name, old.start, old.end, old.at)
        tensor.buffer.owner = old.owner


def _tensors(name: str, value: Any) -> Iterator[tuple[str, Tensor]]:
    if isinstance(value, Tensor):
        yield name, value
    elif isinstance(value, tuple):
        names = getattr(value, "_fields", None) or [f"{name}[{index}]" for index in range(len(value))]
        for inner, part in zip(names, value, strict=True):
            yield from _tensors(inner, part)
