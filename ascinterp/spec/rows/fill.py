"""Filling GM with one value."""

from ascinterp.spec.element_types import B16, B32, FLOATS, INTEGERS, REALS
from ascinterp.spec.limits import Types
from ascinterp.spec.table import Op, OwnOrder

_TYPES = [
    Types("dst", f"{INTEGERS} {FLOATS}", on="dav-3510", by="manual"),
    # The value is spread by Duplicate, which this chip has only for these sizes.
    Types("dst", f"{B16} {B32} {FLOATS}", on="dav-2201", by="compiler", help="fill it as a 16-bit or 32-bit type"),
]
_NO_BFLOAT16 = Types("dst", f"{B16} {B32} {REALS}", on="dav-2201", by="manual")
_FILL = Op("", "MTE3", writes=["dst"], idle="core == 'cube'", orders=OwnOrder(before=[("V", "MTE3")]))

ROWS = [
    _FILL._replace(name="fill.InitOutput", limits=_TYPES),
    _FILL._replace(name="fill.InitGlobalMemory", limits=[*_TYPES, _NO_BFLOAT16]),
]
