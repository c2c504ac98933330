"""What the rows of cube calls share."""

from collections.abc import Sequence

from ascinterp.spec.limits import Aligned, In, Limit, OneOf
from ascinterp.spec.positions import ALIGNMENTS
from ascinterp.spec.table import Op

UNIT_FLAG = OneOf("params.unitFlag", (0, 2, 3), says="unitFlag is {params.unitFlag}, but must be 0, 2 or 3")


def cube(name: str, pipe: str, reads: str, limits: Sequence[Limit], idle: str) -> Op:
    """A call that writes `dst`, and that a vector core skips."""
    return Op(f"cube.{name}", pipe, reads.split(), ["dst"], limits, f"core == 'vector' or {idle}")


def placed(operand: str, memories: str, unit: int | str = 0) -> list[Limit]:
    """In one of the memories, and aligned as that memory asks unless `unit` says otherwise."""
    *others, last = memories.split()
    by_memory = "".join(f"{ALIGNMENTS[each]} if memory({operand}) == '{each}' else " for each in others)
    return [In(operand, memories), Aligned(operand, unit or f"{by_memory}{ALIGNMENTS[last]}")]
