"""A LocalTensor call, written out as the small vector function that it is on the chip."""

from collections.abc import Sequence

from ascinterp.machine.dtypes import DType
from ascinterp.machine.instructions import Instruction, Opcode
from ascinterp.machine.stack import Stack
from ascinterp.spec.chips import REGISTER_BYTES
from ascinterp.spec.table import effort_of
from ascinterp.timing.units import LIBRARY

_UNITS = {"Load": "load", "Gather": "load", "Store": "store", "Scatter": "store", "UpdateMask": "mask"}
_MASK, _TOTAL, _FIRST_FREE = 1, 2, 3


def written_out(names: Sequence[str], dtype: DType, repeats: int, stack: Stack) -> list[list[Instruction]]:
    """What comes before the loop, each of its iterations, and what comes after."""

    def make(name: str, reads: Sequence[int], write: int = 0, size: str = "", variant: str = "") -> Instruction:
        unit = _UNITS.get(name, "compute")
        opcode = Opcode(name, unit, dtype, LIBRARY if effort_of(name).is_long else variant)
        moved = int(size or REGISTER_BYTES) if unit in ("load", "store") else 0
        return Instruction(opcode, stack, tuple(reads), (write,) if write else (), moved, 0, 0)

    names = [step for name in names for step in effort_of(name).outline or (name,)]
    # A loop without a store folds into one register, which is reduced at the end.
    folds = not any(name.startswith(("Store", "Scatter")) for name in names)
    fills = names[0] == "Store"  # from one register
    body = [make("UpdateMask", (), _MASK)]
    values = [_TOTAL] if fills else []
    for register, text in enumerate(names, _FIRST_FREE):
        name, _, size = text.partition(" ")
        if name == "Load":
            body.append(make(name, (), register, size))
            values.append(register)
        elif _UNITS.get(name) == "store":
            body.append(make(name, (*values, _MASK), size=size))
        elif (folds or fills) and register - _FIRST_FREE == len(names) - 1:
            # The lanes beyond a fold's mask must keep their totals.
            body.append(make(name, (*values, _TOTAL, _MASK), _TOTAL, variant="MERGING" if folds else ""))
        else:
            body.append(make(name, (*values, _MASK), register))
            values = [register]
    before = [make("Duplicate", (), _TOTAL)] if folds or fills else []
    after = [make("Reduce", (_TOTAL,), _TOTAL), make("Store", (_TOTAL,))] if folds else []
    return [before, *[body] * repeats, after]
