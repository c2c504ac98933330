"""What each thread works out by itself: maths, conversions and the bits of integers."""

from ascinterp.spec.element_types import B32, B64
from ascinterp.spec.limits import AtMost, Limit, Types
from ascinterp.spec.table import Op, plain

HIGHEST_BESSEL_ORDER = 128

_OF_FLOATS = """
    Sqrt Rsqrt Cbrt Rcbrt Exp Exp2 Exp10 Expm1 Log Log2 Log10 Log1p Logb Sin Cos Tan Sinpi Cospi Tanpi Asin Acos Atan
    Sinh Cosh Tanh Asinh Acosh Atanh Erf Erfc Erfcx Erfinv Erfcinv Normcdf Normcdfinv Tgamma Lgamma CylBesselI0
    CylBesselI1 J0 J1 Y0 Y1 Abs Fraction Exponent Ilogb Ldexp Pow Atan2 Hypot Rhypot Fdim Mod Remainder Quotient
    NextAfter Max Min Divide Fma Norm Rnorm
"""
_ORDER = AtMost("n", HIGHEST_BESSEL_ORDER, "the order", by="manual")
_TO_ODD = Limit(
    "T == 'float32' and U == 'float16'",
    "CAST_ODD converts only float32 to float16, not {T} to {U}",
    when="rounding == 'CAST_ODD'",
    by="compiler",
)

ROWS = [
    *plain("simt", _OF_FLOATS),
    *(Op(f"simt.{name}", limits=[_ORDER]) for name in ("Jn", "Yn")),
    Op("simt.Convert", limits=[_TO_ODD]),
    *plain("simt", "Narrow Whole Reinterpret"),
    *(
        Op(f"simt.{name}", limits=[Types("x", f"{B32} {B64}", by="compiler")])
        for name in ("MulHi", "Brev", "Clz", "Ffs", "Popc")
    ),
    Op("simt.BytePerm", limits=[Types("x", "uint32", by="compiler")]),
]
