"""What the rows of vector calls share: their forms, and what they ask of each tensor."""

from collections.abc import Sequence

from ascinterp.spec.limits import Aligned, Limit, in_ub
from ascinterp.spec.table import Destroys, Op

COUNTED = "given(count)"
MASKED = "given(mask)"
IDLE = "core == 'cube' or count == 0 or repeats == 0 and not state.counter_mode"


def vector(
    name: str,
    reads: str,
    writes: str = "dst",
    limits: Sequence[Limit] = (),
    steps: str = "",
    destroys: Sequence[Destroys] = (),
    numbers: str = "",
) -> Op:
    """A call on pipe V, whose tensors each start on a block of UB. `numbers` are the inputs that never are tensors."""
    operands = [name for name in dict.fromkeys(f"{writes} {reads}".split()) if name not in numbers.split()]
    placement = [limit for operand in operands for limit in _placement(operand)]
    return Op(
        f"vector.{name}", "V", reads.split(), writes.split(), [*limits, *placement], IDLE, (*steps.split(),), destroys
    )


def _placement(operand: str) -> list[Limit]:
    position, start = in_ub(operand, even_if_idle=True)  # a cube core skips the call, and leaves L1 as it was
    if operand in ("src0", "src1"):  # the one that `scalarIndex` names gives only its first element
        start = Aligned(operand, f"size({operand}) if scalarIndex == {operand[-1]} else 32")
    return [position, start]
