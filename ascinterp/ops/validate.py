"""Checks that no row can make, because the bounds come from earlier calls or the address is computed."""

from ascinterp.machine.core import Core
from ascinterp.machine.memory import Tensor
from ascinterp.spec.chips import BLOCK_BYTES
from ascinterp.spec.limits import Aligned


def in_range(core: Core, name: str, value: int, low: int, high: int, help: str = "") -> None:
    if not low <= value <= high:
        raise core.fault("bad-argument", f"`{name}` is {int(value)}, but must be from {low} to {high}", help=help)


def aligned(core: Core, tensor: Tensor, role: str, alignment: int = BLOCK_BYTES) -> None:
    """`role` is the name of the parameter that takes the tensor, such as "dst"."""
    buffer = tensor.buffer
    address = buffer.memory.base + tensor.offset
    if address % alignment:
        facts = {
            "address": address,
            "memory": buffer.memory.kind,
            "inside": tensor.offset - buffer.start,
            "bits": tensor.dtype.bits,
            "buffer": f"`{buffer.name}`",
            "name": f"`{core.stack[0].names.get(role) or buffer.name}`",
        }
        found = Aligned(role, alignment).violation(lambda asked: facts[asked.query])
        raise core.fault(found.rule, found.message, label=found.label, help=found.help)
