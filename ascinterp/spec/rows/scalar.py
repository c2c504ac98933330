"""Scalar utilities."""

from ascinterp.spec.element_types import INTEGERS
from ascinterp.spec.limits import Aligned, Limit, OneOf, Types
from ascinterp.spec.table import Op, plain

WHOLE_ELEMENT = Aligned("address", "size(address)", help="point to the start of an element")

_TO = "{callee} with a RoundMode converts to float16 or int32, not to {U}"
_GIVES_ZERO = "any other mode gives 0"
_CAST = [
    Limit("size(U) in (2, 4)", _TO, when="given(rounding)", by="compiler"),
    Limit("U in ('float16', 'int32')", _TO, when="given(rounding)"),
    OneOf("rounding", "CAST_ODD", "the RoundMode", when="U == 'float16'", help=_GIVES_ZERO),
    OneOf(
        "rounding", "CAST_ROUND CAST_CEIL CAST_FLOOR CAST_RINT", "the RoundMode", when="U == 'int32'", help=_GIVES_ZERO
    ),
    Types("value", "float32", when="given(rounding)", by="manual"),
]
_PAST_THE_CACHE = [Types("address", INTEGERS, by="compiler"), WHOLE_ELEMENT]

ROWS = [
    Op("scalar.Cast", limits=_CAST),
    Op("scalar.ReadGmByPassDCache", reads=["address"], limits=_PAST_THE_CACHE),
    Op("scalar.WriteGmByPassDCache", writes=["address"], limits=_PAST_THE_CACHE),
    Op(
        "scalar.GetUintDivMagicAndShift",
        limits=[Types("divisor", "uint32 uint64", by="compiler"), Limit("divisor != 0", "the divisor is zero")],
    ),
    *(Op(f"scalar.{name}", limits=[OneOf("bit", (0, 1), by="compiler")]) for name in ("GetBitCount", "GetSFFValue")),
    *plain("scalar", "Bits DataCacheCleanAndInvalid dcci sqrt bcnt0 bcnt1 clz sff0 sff1 sflbits"),
]
