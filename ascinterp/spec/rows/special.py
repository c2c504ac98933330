"""Special registers."""

from ascinterp.spec.limits import Limit, Range
from ascinterp.spec.table import AWAITS_VECTOR, Op, plain

_SINGLE_BITS = (45, 48, 50, 53, 59, 60)
_BITS = "{callee} cannot reach bits {first} to {last} of CTRL on {chip.name}"
_READABLE = [
    Limit(
        "0 <= first <= last < 64", _BITS, on="dav-3510", by="compiler", help="give the lower bit first, from 0 to 63"
    ),
    Limit("first == last == 48", _BITS, on="dav-2201", by="compiler", help="this chip offers only bit 48"),
]
_WRITABLE = Limit(
    f"6 <= first and last <= 10 or first == last and first in {_SINGLE_BITS}",
    _BITS,
    on="dav-3510",
    by="compiler",
    help=f"a kernel may write bits 6 to 10, and each of {', '.join(map(str, _SINGLE_BITS))}",
)

ROWS = [
    Op("special.SetCtrlSpr", limits=[*_READABLE, _WRITABLE, Range("value", 0, "(2 << last - first) - 1")]),
    Op("special.ResetCtrlSpr", limits=[*_READABLE, _WRITABLE]),
    Op("special.GetCtrlSpr", limits=_READABLE),
    Op("special.GetSpr", orders=AWAITS_VECTOR),
    *plain("special", "InitSocState SetCtrlBit set_ctrl ClearSpr"),
]
