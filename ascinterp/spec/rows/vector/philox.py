"""The counter-based random numbers of Salmon, Moraes, Dror and Shaw (2011): Philox with four words of 32 bits."""

from ascinterp.spec.element_types import B32
from ascinterp.spec.limits import AtLeast, Multiple, OneOf, Range, Types
from ascinterp.spec.rows.vector.high_level import call

_LIMITS = [
    Types("dst", f"{B32} float32", by="compiler"),
    OneOf("Rounds", (7, 10), by="compiler"),
    Multiple("params.stride", 4),
    Multiple("params.column", 4),
    Range("params.column", 1, "params.stride"),
    AtLeast("params.row", 1),
]

ROWS = [call("PhiloxRandom", {}, {"dst": "4"}, _LIMITS)]
