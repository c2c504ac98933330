"""Printing and assertions."""

from ascinterp.spec.chips import KB
from ascinterp.spec.element_types import FLOAT8, FLOATS, INTEGERS
from ascinterp.spec.limits import Aligned, AtMost, In, Types
from ascinterp.spec.table import Op, plain

_PRINTED = f"bool {INTEGERS} {FLOATS}"
_LONGER_QUEUE = "a device prints nothing of so long a dump, unless aclInit raises the limit"
_TENSOR = [
    Types("tensor", f"{_PRINTED} {FLOAT8} float8_e8m0", on="dav-3510", by="manual"),
    Types("tensor", _PRINTED, on="dav-2201", by="manual"),
    In("tensor", "GM UB L1 L0C BIAS FIXBUF", on="dav-3510", by="manual"),
    In("tensor", "GM UB L1 L0C", on="dav-2201", by="manual"),
    AtMost("count * size(tensor)", 30 * KB, "the number of bytes", by="manual", help=_LONGER_QUEUE),
    Aligned("tensor", when="is_local(tensor)", by="manual"),
]

ROWS = [
    Op("debug.DumpTensor", reads=["tensor"], limits=_TENSOR),
    *plain("debug", "DumpPointer DumpRegister Fail Trap printf"),
]
