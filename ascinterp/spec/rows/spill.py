"""TPipe's spill buffer."""

from ascinterp.spec.limits import Aligned, AtMost, In, Multiple
from ascinterp.spec.rows.copy import MOST_ROWS, NO_ROWS
from ascinterp.spec.table import Op, OwnOrder

_LIMITS = [
    In("tensor", "UB L1"),
    Aligned("tensor"),
    AtMost("params.blockCount", MOST_ROWS),
    Multiple("count * size(tensor)", 32, "the number of bytes", exemption="dropped-tail"),
]
_IDLE = f"core == 'cube' or {NO_ROWS}"
_OUT = OwnOrder(before=[("V", "MTE3"), ("MTE2", "MTE3")], after=[("MTE3", "V"), ("MTE3", "MTE2")])
_IN = OwnOrder(before=[("V", "MTE2")], after=[("MTE2", "V"), ("MTE2", "MTE3")])

ROWS = [
    Op("spill.InitSpmBuffer"),
    Op("spill.WriteSpmBuffer", "MTE3", reads=["tensor"], limits=_LIMITS, idle=_IDLE, orders=_OUT),
    Op("spill.ReadSpmBuffer", "MTE2", writes=["tensor"], limits=_LIMITS, idle=_IDLE, orders=_IN),
]
