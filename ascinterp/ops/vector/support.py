"""The element types and rounding modes that each chip's vector calls accept."""

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DType

_FLOATS = ("float16", "float32")
_FLOATS_ONLY = ("Exp", "ExpSub", "Ln", "Sqrt", "Rsqrt")
_ANY_TYPE = ("Move", "Not", "And", "Or", "ShiftLeft", "ShiftRight", "Cast", "Truncate")

# On dav-2201, beside floats.
_INTEGERS = {
    **dict.fromkeys(("Add", "Sub", "Mul", "Max", "Min", "Relu"), ("int16", "int32")),
    "Abs": ("int16",),
    "EQ": ("int32",),  # in any other mode, the SDK still tests for equality
}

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


def check_cast(core: Core, source: DType, target: DType, rounding: str) -> None:
    casts = CASTS[core.chip.name]
    modes = casts.get((source.name, target.name))
    if modes is None:
        steps = [via for start, via in casts if start == source.name and (via, target.name) in casts]
        widest = max(steps, key=lambda via: via == "float32", default=None)
        message = f"{core.chip.name} has no Cast from {source} to {target}"
        raise core.fault("bad-argument", message, help=f"cast to {widest} first" if widest else "")
    if rounding not in modes:
        message = f"Cast from {source} to {target} does not take {rounding}"
        raise core.fault("bad-argument", message, help=f"use {' or '.join(modes)}")


def check_type(core: Core, instruction: str, dtype: DType) -> None:
    """Only what is certain: the manual's lists are narrower in places than what the vendor's code accepts."""
    if instruction in _ANY_TYPE or dtype.name in _FLOATS:
        return
    help = "Cast to float first, and the result back"
    if instruction == "Duplicate":
        allowed = core.chip.has_registers or dtype.bits in (16, 32)
        help = "ReinterpretCast the tensor to a 16-bit or 32-bit type, and fill that"
    elif core.chip.has_registers:
        allowed = instruction not in _FLOATS_ONLY and (instruction, dtype.name) != ("Div", "bfloat16")
    else:
        allowed = dtype.name in _INTEGERS.get(instruction, ())
    if not allowed:
        mode = f" with CMPMODE::{instruction}" if instruction in ("LT", "GT", "LE", "GE", "NE") else ""
        message = f"{core.at[0].callee}{mode} does not take {dtype} on {core.chip.name}"
        raise core.fault("bad-argument", message, help=help)
