"""Making and combining masks."""

from ascinterp.spec.effort import ACROSS_LANES, Effort
from ascinterp.spec.limits import Range
from ascinterp.spec.rows.reg.forms import instruction, must

_NARROW = must("size(T) <= 4", "takes a type of at most 32 bits, not {T}")
_FROM_REGISTER = [
    must("size(a) in (2, 4)", "takes a register of 16-bit or 32-bit elements"),
    Range("part", 0, "8 * size(a) - 1", "the offset", by="compiler"),
]

ROWS = [
    *map(instruction, ("CreateMask", "UpdateMask", "MaskMov", "MaskNot", "MaskAnd", "MaskOr", "MaskXor", "MaskSel")),
    instruction("MoveMask", [must("size(T) in (2, 4)", "takes a 16-bit or 32-bit type, not {T}")]),
    *(instruction(name, effort=ACROSS_LANES) for name in ("MaskPack", "MaskUnPack")),
    *(instruction(name, [_NARROW], ACROSS_LANES) for name in ("MaskInterleave", "MaskDeInterleave")),
    instruction("MaskGenWithRegTensor", _FROM_REGISTER, Effort("cross", cycles=4)),
]
