"""The mask register, and how it and a call's own arguments choose the live lanes."""

from ascinterp.spec.limits import AtLeast, Limit
from ascinterp.spec.table import Op, plain

_LENGTH = [
    AtLeast("length", 0, "the mask"),
    Limit(
        "length <= 256 // size(T) or mode == 'COUNTER' or state.counter_mode",
        "the mask is {length}, but a repeat has only {256 // size(T)} lanes of {T}",
        by="manual",
        help="for a number of elements, call SetMaskCount and pass MaskMode::COUNTER",
    ),
]

ROWS = [
    *plain("vector", "ResetMask SetMaskBits SetMaskCount SetMaskNorm"),
    Op("vector.SetMaskLength", limits=_LENGTH, idle="core == 'cube'"),
]
