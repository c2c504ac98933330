"""SetDeqScale, and CastDequant from int16 to half-blocks of 8-bit integers."""

from ascinterp.spec.limits import Range, Room, Types
from ascinterp.spec.rows.vector.forms import COUNT, mask_form, vector
from ascinterp.spec.rows.vector.high_level import call
from ascinterp.spec.table import Op

_NINE_BITS = Range("offset", -256, 511, help="only its low nine bits count", by="manual")

ROWS = [
    vector(
        "CastDequant",
        "src0",
        limits=[Types("dst src0", "float16,int32 int8,int16 uint8,int16"), COUNT, *mask_form("size(src0)")],
    ),
    Op("vector.SetDeqScale", limits=[_NINE_BITS]),
    call("SetDeqTable", {}, {"dst": "128"}, [Types("dst", "uint64", by="manual"), Room("dst", 128)]),
]
