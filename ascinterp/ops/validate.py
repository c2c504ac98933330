"""The checks on arguments that every family of operations makes."""

from ascinterp.machine.core import Core
from ascinterp.machine.memory import Tensor
from ascinterp.spec.chips import BLOCK_BYTES

_ROLES = {"dst": "destination", "src": "source"}


def in_range(core: Core, name: str, value: int, low: int, high: int, help: str = "") -> None:
    if not low <= value <= high:
        raise core.fault("bad-argument", f"`{name}` is {int(value)}, but must be from {low} to {high}", help=help)


def aligned(core: Core, tensor: Tensor, role: str, alignment: int = BLOCK_BYTES) -> None:
    """`role` is the name of the parameter that takes the tensor, such as "dst"."""
    memory = tensor.buffer.memory
    if excess := (memory.base + tensor.offset) % alignment:
        name = core.at[0].names.get(role) or tensor.buffer.name
        inside = tensor.offset - tensor.buffer.start
        where = f"{inside} bytes into `{tensor.buffer.name}`" if inside else f"at {memory.kind} {tensor.offset:#06x}"
        subject = f"the {_ROLES.get(role, 'operand')}" if inside and name == tensor.buffer.name else f"`{name}`"
        message = f"{subject} starts {where}, which is {excess} past a multiple of {alignment}"
        if inside % alignment and alignment >= tensor.dtype.size * 2:
            help = f"index it by a multiple of {alignment * 8 // tensor.dtype.bits} elements"
        else:
            help = f"round its address, and the size of each buffer before it, up to a multiple of {alignment} bytes"
        raise core.fault("misaligned", message, label=f"needs {alignment}-byte alignment", help=help)
