"""Vector calls that change the element type, with the pairs of types and the rounding modes that each chip has."""

from collections import defaultdict

from ascinterp.spec.element_types import FLOATS
from ascinterp.spec.limits import Limit, Never, OneOf, Types
from ascinterp.spec.rows.vector.arithmetic import FORMS, binary, unary
from ascinterp.spec.rows.vector.forms import COUNT, COUNTED, MASKED, SCRATCH_UB, older_types, types
from ascinterp.spec.table import Destroys

_EXACT = "NONE"
_FIVE = "RINT FLOOR CEIL ROUND TRUNC"
_SIX = f"NONE {_FIVE}"

# Sources, targets and modes.
_BOTH_CHIPS = [
    ("int4 int8 uint8", "float16", _EXACT),
    ("int16 float16 bfloat16", "float32", _EXACT),
    ("int32", "int16 int64", _EXACT),
    ("int64", "int32", _EXACT),
    ("float16", "int4 int8 uint8", _SIX),
    ("int16", "float16", _SIX),
    ("int32", "float32", _SIX),
    ("int32", "float16", f"{_SIX} ODD HYBRID"),
    ("float32", "float16", f"{_SIX} ODD"),
    ("float16", "int16 int32", _FIVE),
    ("bfloat16", "int32", _FIVE),
    ("float32", "int16 int32 int64 bfloat16 float32", _FIVE),
    ("int64", "float32", _FIVE),
]
_DAV_3510 = [
    ("int4", "int16 bfloat16", _EXACT),
    ("int8", "int16 int32", _EXACT),
    ("uint8", "uint16 uint32", _EXACT),
    ("int16", "int4 uint8 int32 uint32", _EXACT),
    ("uint16", "uint8 uint32", _EXACT),
    ("int32", "uint8 uint16", _EXACT),
    ("uint32", "uint8 int16 uint16", _EXACT),
    ("float4_e2m1 float4_e1m2", "bfloat16", _EXACT),
    ("hifloat8", "float16 float32", _EXACT),
    ("float8_e5m2 float8_e4m3fn", "float32", _EXACT),
    ("complex32", "complex64", _EXACT),
    ("float16 float32", "hifloat8", "ROUND HYBRID"),
    ("float32", "float8_e5m2 float8_e4m3fn", "RINT"),
    ("float16", "bfloat16", _FIVE),
    ("bfloat16", "float4_e2m1 float4_e1m2 float16", _FIVE),
    ("int64", "float64", _FIVE),
    ("float64", "bfloat16 float32", _FIVE),
    ("float64", "int32 int64", "TRUNC"),
    ("complex64", "complex32", f"{_SIX} ODD"),
    ("complex64", "complex64", _FIVE),
]


def _modes_by_pair(rows: list[tuple[str, str, str]]) -> dict[tuple[str, str], list[str]]:
    return {
        (source, target): [f"CAST_{mode}" for mode in modes.split()]
        for sources, targets, modes in rows
        for source in sources.split()
        for target in targets.split()
    }


CASTS = {"dav-2201": _modes_by_pair(_BOTH_CHIPS), "dav-3510": _modes_by_pair(_BOTH_CHIPS + _DAV_3510)}
_PAIR = "(type(src0), type(dst))"


def _cast_limits(chip: str) -> list[Limit]:
    pairs_by_modes = defaultdict(list)
    for pair, modes in CASTS[chip].items():
        pairs_by_modes[tuple(modes)].append(pair)
    limits = [
        Limit(
            f"{_PAIR} in {tuple(CASTS[chip])}",
            "{chip.name} has no Cast from {type(src0)} to {type(dst)}",
            on=chip,
            help="cast in two steps, through float or half",
        )
    ]
    for allowed, pairs in pairs_by_modes.items():
        limits.append(
            Limit(
                f"rounding in {allowed}",
                "Cast from {type(src0)} to {type(dst)} does not take {rounding}",
                on=chip,
                when=f"{_PAIR} in {tuple(pairs)}",
                help=f"use {' or '.join(allowed)}",
            )
        )
    return limits


_COUNT_ONLY = ("float64", "complex32", "complex64")
_CAST = [
    *(limit for chip in CASTS for limit in _cast_limits(chip)),
    Never(
        f"{MASKED} and (type(src0) in {_COUNT_ONLY} or type(dst) in {_COUNT_ONLY})",
        "Cast from {type(src0)} to {type(dst)} takes a count, not a mask",
    ),
]
_TO_WHOLE = OneOf("rounding", " ".join(f"CAST_{mode}" for mode in _FIVE.split()), by="compiler")


def _narrowing(pairs: str) -> list[Limit]:
    longs = "float32,int64 int32,int64"
    return [*types(pairs, longs, of="dst src0", help=""), older_types(pairs, of="dst src0", help=""), *FORMS]


_RELU_CAST = _narrowing("float16,float32 int8,float16 int8,int16")
_SUMS = Destroys(
    "UB", f"min(4 * count if {COUNTED} else 256 * repeats, chip.scratch_ub)", SCRATCH_UB, "chip.scratch_ub > 0"
)

ROWS = [
    unary("Cast", [*_CAST, *FORMS]),
    unary("Truncate", [*types(FLOATS, help=""), _TO_WHOLE, COUNT]),
    binary("MulCast", _narrowing("int8,float16 uint8,float16"), "Mul Cast"),
    binary("MulsCast", [Types("dst src0", "float16,float32"), COUNT], "Mul Cast"),
    binary("AddReluCast", _RELU_CAST, "Add Relu Cast"),
    binary("SubReluCast", _RELU_CAST, "Sub Relu Cast"),
    binary("AddDeqRelu", [Types("dst src0", "float16,int32"), *FORMS], "Add Cast Relu")._replace(destroys=[_SUMS]),
]
