"""Printing and assertions."""

from ascinterp.spec.element_types import FLOAT8, FLOATS, INTEGERS
from ascinterp.spec.limits import Aligned, In, Types
from ascinterp.spec.table import Op, plain

_PRINTED = f"bool {INTEGERS} {FLOATS}"
_TENSOR = [
    Types("tensor", f"{_PRINTED} {FLOAT8} float8_e8m0", on="dav-3510", by="manual"),
    Types("tensor", _PRINTED, on="dav-2201", by="manual"),
    In("tensor", "GM UB L1 L0C BIAS FIXBUF", on="dav-3510", by="manual"),
    In("tensor", "GM UB L1 L0C", on="dav-2201", by="manual"),
    Aligned("tensor", when="is_local(tensor)", by="manual"),
]

ROWS = [
    Op("debug.DumpTensor", reads=["tensor"], limits=_TENSOR),
    *plain("debug", "DumpPointer DumpRegister Fail Trap printf"),
]
