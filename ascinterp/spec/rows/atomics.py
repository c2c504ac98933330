"""Copies that combine with what GM holds, and scalar atomics."""

from ascinterp.spec.element_types import B32, B64, FLOATS
from ascinterp.spec.limits import Types
from ascinterp.spec.rows.scalar import WHOLE_ELEMENT
from ascinterp.spec.table import ANY_ORDER, Op

_OF_COPIES = f"int8 int16 int32 {FLOATS}"
_COPY_TYPES = [Types("T", _OF_COPIES, on="dav-3510", by="compiler"), Types("T", _OF_COPIES, on="dav-2201")]


def _scalar(name: str, types: str) -> Op:
    limits = [Types("T", types, by="compiler"), WHOLE_ELEMENT]
    return Op(f"atomics.Atomic{name}", "", ["address"], ["address"], limits, orders=ANY_ORDER)


ROWS = [
    *(Op(f"atomics.SetAtomic{name}", limits=_COPY_TYPES) for name in ("Type", "Add", "Max", "Min")),
    Op("atomics.DisableDmaAtomic"),
    *(_scalar(name, f"{B32} {B64} float32") for name in ("Add", "Max", "Min")),
    *(_scalar(name, "uint32 uint64") for name in ("Exch", "Cas")),
]
