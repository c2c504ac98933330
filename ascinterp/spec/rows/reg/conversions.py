"""Reg::Cast, and the fused instructions that change an element's width on the way."""

from ascinterp.spec.effort import Effort
from ascinterp.spec.element_types import REALS
from ascinterp.spec.limits import Limit, OneOf
from ascinterp.spec.rows.reg.forms import ZEROING, as_declared, instruction, must, paired_if_wide, takes

_TARGETS = {
    "int4": "int16 float16 bfloat16",
    "int8": "int16 int32 float16",
    "uint8": "uint16 uint32 float16",
    "float4_e2m1": "bfloat16",
    "float4_e1m2": "bfloat16",
    "float8_e8m0": "bfloat16",
    "float8_e5m2": "float32",
    "float8_e4m3fn": "float32",
    "hifloat8": "float16 float32",
    "int16": "int4 uint8 int32 uint32 float16 float32",
    "uint16": "uint8 uint32",
    "float16": "int4 int8 uint8 int16 int32 hifloat8 bfloat16 float32",
    "bfloat16": "int32 float4_e2m1 float4_e1m2 float8_e8m0 float16 float32",
    "int32": "uint8 int16 uint16 int64 float32",
    "uint32": "uint8 int16 uint16",
    "float32": "int16 int32 int64 hifloat8 float8_e5m2 float8_e4m3fn float16 bfloat16",
    "int64": "int32 float32",
}
_FIVE = "CAST_RINT CAST_ROUND CAST_FLOOR CAST_CEIL CAST_TRUNC"
# The casts that round, as "source,target", by their modes. For a few, the SDK reads CAST_NONE as CAST_RINT.
_ROUNDINGS = {
    f"CAST_NONE {_FIVE}": "float16,int4 float16,int8 float16,uint8 int16,float16 int32,float32",
    f"CAST_NONE {_FIVE} CAST_ODD": "float32,float16",
    _FIVE: "float16,int16 float16,int32 float16,bfloat16 bfloat16,int32 bfloat16,float16 bfloat16,float4_e2m1 "
    "bfloat16,float4_e1m2 float32,int16 float32,int32 float32,int64 float32,bfloat16 int64,float32",
    "CAST_ROUND CAST_HYBRID": "float16,hifloat8 float32,hifloat8",
    "CAST_RINT": "float32,float8_e5m2 float32,float8_e4m3fn",
}
_FROM_TO = "from {type(a)} to {type(dst)}"
_SINGLES = "a.registers == 1 and dst.registers == 1"
_BY_TWO = f"{_SINGLES} and (bits(a) == 2 * bits(dst) or bits(dst) == 2 * bits(a))"
_BY_FOUR = "bits(a) == 4 * bits(dst) or bits(dst) == 4 * bits(a)"


def _halves(when: str = _BY_TWO) -> Limit:
    return must("layout in ('ZERO', 'ONE')", f"{_FROM_TO} needs the RegLayout ZERO or ONE", when)


def _among(pairs: str) -> str:
    return f"(type(a), type(dst)) in {tuple(tuple(pair.split(',')) for pair in pairs.split())}"


def _targets(source: str, targets: str) -> Limit:
    """For any other pair the SDK compiles the call to nothing."""
    says = f"Reg::Cast cannot convert {source} to {{type(dst)}}, only to {', '.join(targets.split())}"
    return Limit(f"type(dst) in {tuple(targets.split())}", says, when=f"type(a) == '{source}'")


def _rounding(modes: str, pairs: str) -> Limit:
    """The SDK passes any other mode on to the instruction, whose own limits we cannot see."""
    return OneOf("rounding", modes, f"the RoundMode {_FROM_TO}", when=_among(pairs), by="manual")


# The SDK's assertions on layouts and modes are in its code for each pair that it converts.
_CONVERTS = _among(" ".join(f"{source},{each}" for source, targets in _TARGETS.items() for each in targets.split()))
_CAST = [
    Limit(f"type(a) in {tuple(_TARGETS)}", "Reg::Cast cannot convert {type(a)} to anything"),
    *(_targets(source, targets) for source, targets in _TARGETS.items()),
    paired_if_wide("a"),
    paired_if_wide("dst"),
    OneOf("mode", "ZEROING MERGING", "the MaskMergeMode", when=_CONVERTS, by="compiler"),
    _halves(f"{_CONVERTS} and {_BY_TWO}"),
    must(
        "layout != 'UNKNOWN'",
        f"{_FROM_TO} needs the RegLayout ZERO, ONE, TWO or THREE",
        f"{_CONVERTS} and ({_BY_FOUR})",
    ),
    must("layout in ('UNKNOWN', 'ZERO')", "merges only with the RegLayout ZERO", "mode == 'MERGING'"),
    must("bits(a) != 4 and bits(dst) != 4", "cannot merge 4-bit elements", "mode == 'MERGING'"),
    must("rounding != 'CAST_NONE'", f"{_FROM_TO} must round", _among("float32,bfloat16"), help="use CAST_RINT"),
    as_declared("T", "dst"),
    as_declared("T1", "a"),
    *(_rounding(modes, pairs) for modes, pairs in _ROUNDINGS.items()),
]
_MULTIPLY_AND_CAST = [
    takes("dst a scalar", "float16,float32,float32"),
    paired_if_wide("a"),
    paired_if_wide("dst"),
    _halves(),
]
_EXP_OF_DIFFERENCE = [
    takes("a", REALS),
    takes("dst", "float32"),
    paired_if_wide("a"),
    paired_if_wide("dst"),
    ZEROING,
    _halves(),
]

ROWS = [
    instruction("Cast", _CAST),
    instruction("MulsCast", _MULTIPLY_AND_CAST),
    instruction("ExpSub", _EXP_OF_DIFFERENCE, Effort("special", lane_bytes=4)),
]
