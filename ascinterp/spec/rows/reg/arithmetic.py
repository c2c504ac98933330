"""Reg instructions that work lane by lane. One with `steps` needs no code of its own."""

from ascinterp.spec.effort import HALF_RATE, INTEGER_HALF_RATE, MULTIPLY, ORDINARY, SPECIAL, Effort
from ascinterp.spec.element_types import B16, B32, B64, COMPLEX, FLOATS, INTEGERS, REALS, SIGNED
from ascinterp.spec.limits import AtLeast, Limit, OneOf
from ascinterp.spec.rows.reg.forms import (
    MERGES,
    ZEROING,
    as_declared,
    holdable,
    instruction,
    must,
    paired_if_wide,
    takes,
)
from ascinterp.spec.table import Op

_ORDERED = f"{INTEGERS} {FLOATS}"
_WIDE = f"{B16} {B32} {B64}"


def lanewise(name: str, reads: str, types: str, *more: Limit, step: str = "", effort: Effort = ORDINARY) -> Op:
    """`step` is the function of ops/numerics, if that has another name. It takes what `reads` lists, in order."""
    limits = [takes("a", types), MERGES if name in ("Add", "Max", "Min") else ZEROING, *more]
    limits += [as_declared("T", "dst"), paired_if_wide("a")]
    return instruction(name, limits, effort)._replace(reads=reads.split(), writes=["dst"], steps=(step or name,))


def _scalar(types: str, help: str = "cast it to the element type") -> Limit:
    return must(f"type(scalar) in {tuple(types.split())}", "does not take a scalar of type {type(scalar)}", help=help)


def _with_scalar(name: str, step: str, types: str, effort: Effort = ORDINARY) -> Op:
    return lanewise(name, "a scalar", types, _scalar(types), step=step, effort=effort)


_MODULUS = takes(
    "dst a", "float16,complex32 float32,complex64", "type(a) != type(dst) or type(a) in ('complex32', 'complex64')"
)
_DISTANCES = takes("b", "int8 int16 int32 int64")
_DISTANCE = [_scalar("int16", "cast it to int16_t"), AtLeast("scalar", 0, "the shift", by="manual")]
_FIVE_ROUNDINGS = "CAST_RINT CAST_ROUND CAST_FLOOR CAST_CEIL CAST_TRUNC"

ROWS = [
    lanewise("Abs", "a", f"{SIGNED} {COMPLEX}", _MODULUS, effort=INTEGER_HALF_RATE),
    lanewise("Neg", "a", SIGNED, effort=INTEGER_HALF_RATE),
    lanewise("Relu", "a", f"int32 int64 {REALS}"),
    lanewise("Not", "a", f"{INTEGERS} {REALS}"),
    *(lanewise(name, "a", REALS, effort=SPECIAL) for name in ("Exp", "Ln", "Log2", "Log10", "Sqrt")),
    *(lanewise(name, "a b", f"{_ORDERED} {COMPLEX}", effort=INTEGER_HALF_RATE) for name in ("Add", "Sub")),
    *(lanewise(name, "a b", _ORDERED) for name in ("Max", "Min")),
    *(lanewise(name, "a b", f"{INTEGERS} bool") for name in ("And", "Or", "Xor")),
    *(lanewise(name, "a b", INTEGERS, _DISTANCES) for name in ("ShiftLeft", "ShiftRight")),
    lanewise("Mul", "a b", f"{_WIDE} {FLOATS} {COMPLEX}", effort=MULTIPLY),
    lanewise("Div", "a b", f"{_WIDE} {REALS} {COMPLEX}", effort=Effort("special", emulation="Div")),
    lanewise("Prelu", "a b", REALS),
    lanewise("AbsSub", "a b", f"int64 {REALS}"),
    lanewise("MulAddDst", "a b dst", f"{_WIDE} {FLOATS}", step="Fma", effort=MULTIPLY),
    lanewise("MulDstAdd", "dst a b", FLOATS, step="Fma"),
    lanewise("Axpy", "a scalar dst", f"{B64} {REALS}", _scalar(f"{B64} {REALS}"), step="Fma", effort=MULTIPLY),
    _with_scalar("Adds", "Add", f"{_ORDERED} {COMPLEX}", INTEGER_HALF_RATE),
    _with_scalar("Muls", "Mul", f"{_WIDE} {REALS} {COMPLEX}", MULTIPLY),
    _with_scalar("Maxs", "Max", _ORDERED),
    _with_scalar("Mins", "Min", _ORDERED),
    _with_scalar("LeakyRelu", "Prelu", REALS),
    *(lanewise(f"{step}s", "a scalar", INTEGERS, *_DISTANCE, step=step) for step in ("ShiftLeft", "ShiftRight")),
    instruction("Mull", [takes("a", B32), paired_if_wide("a")], MULTIPLY),
    *(instruction(name, [takes("a", B32), paired_if_wide("a")], INTEGER_HALF_RATE) for name in ("AddC", "SubC")),
    instruction(
        "Truncate",
        [
            takes("a", FLOATS),
            ZEROING,
            paired_if_wide("a"),
            OneOf("rounding", f"CAST_NONE {_FIVE_ROUNDINGS}", "the RoundMode"),
        ],
        HALF_RATE,
    ),
    *(
        instruction(name, [takes("a", _ORDERED), as_declared("T", "a"), paired_if_wide("a")])
        for name in ("Compare", "Compares")
    ),
    instruction("Select", [holdable("a"), as_declared("T", "a"), paired_if_wide("a")]),
    instruction("Arange", [takes("dst", SIGNED), as_declared("T", "dst"), paired_if_wide("dst")], INTEGER_HALF_RATE),
]
