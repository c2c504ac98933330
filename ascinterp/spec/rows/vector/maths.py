"""High-level calls that work element by element."""

from collections.abc import Sequence

from ascinterp.spec.effort import MULTIPLY, ORDINARY, SPECIAL, Effort
from ascinterp.spec.element_types import B8, B16, B32, FLOATS, INTEGERS, REALS
from ascinterp.spec.limits import Apart, Limit, Never, Range, Types
from ascinterp.spec.rows.vector.high_level import IN_REGISTERS, IN_STEPS, ScratchUse, call, element_types
from ascinterp.spec.table import Destroys, Op

# The values for which the manual promises a result.
DOMAINS = {
    **dict.fromkeys(("Sin", "Cos", "Tan", "Asinh"), (-65504, 65504)),
    **dict.fromkeys(("Asin", "Acos"), (-1, 1)),
    "Acosh": (1, 65504),
    "Atanh": (-0.99, 0.99),
}

_LONG = Effort(is_long=True)
_SIGMOID = ("Muls", "Exp", "Adds", "Div")
_GELU = ("Mul", "Mul", "Muls", "Add", *_SIGMOID)
_FLOAT = "size(dst) == 4"
_SPLIT_BY_BLOCKS = ("Sigmoid", "SwiGLU", "GeGLU", "Fmod", "SeriesExp")  # their scratch space; others by 32 elements
# When the code that works in registers still uses scratch space, and the least that it does.
_SPILLS = {
    **dict.fromkeys(("Sin", "Cos"), ("algo == 'RADIAN_REDUCTION'", "32")),
    "Power": ("algo == 'DOUBLE_FLOAT_TECH'", "32"),
    "Lgamma": ("True", "4 * count"),
    "Digamma": ("size(dst) == 2", "8 * count"),
}
_TWO = "src0 src1"
_NUMBERS = f"{INTEGERS} {FLOATS}"
_REALS = element_types("dst", REALS)


def _only(operands: str, allowed: str, when: str = "") -> Limit:
    return Types(operands, allowed, when=when, by="compiler")


def _maths(
    name: str,
    copies: tuple[int, int] | None = (0, 0),
    effort: Effort = _LONG,
    sources: str = "src0",
    limits: Sequence[Limit] = _REALS,
    rereads: str = "",
    rereads_when: str = "True",
    in_place: bool = False,
    reuses: str = "",
) -> Op:
    """`copies` is the scratch space of the code that works in steps, in sources' worth, for 16 and for 32 bits.

    It is None if no form takes scratch space. That code `rereads` some sources after its first write to `dst`, and
    `reuses` says when it takes up the offer of isReuseSource. `in_place` is what the manual allows.
    """
    span = "count * size(dst)"
    reads = {source: f"count * size({source})" for source in sources.split()}
    overlap: list[Limit] = []
    for source, extent in reads.items():
        overlap.append(Apart("dst", span, source, extent, in_place=True))
        is_spoilt = f"{IN_STEPS} and {rereads_when}" if source in rereads.split() else "False"
        if is_spoilt != "False":
            says = f"on {{chip.name}}, {{callee}} overwrites {{name({source})}} before it has finished reading it"
            overlap.append(Apart("dst", "1", source, "1", when=is_spoilt, says=says))
        if not in_place:
            overlap.append(Apart("dst", "1", source, "1", when=f"not ({is_spoilt})", by="manual"))
    destroys = [Destroys("src0", span, when=f"isReuseSource and {IN_STEPS} and {reuses}")] if reuses else []
    scratch = None if copies is None else _scratch(name, *copies, saves=bool(reuses))
    return call(name, reads, {"dst": span}, [*limits, *overlap], scratch, "count == 0", destroys, effort)


def _scratch(name: str, of_halves: int, of_floats: int, saves: bool) -> ScratchUse:
    """The code splits it into equal parts, and divides the count by their length, which must not be 0."""
    if not (of_halves or of_floats):
        return ScratchUse("False")
    parts = f"({of_floats}{' - isReuseSource' * saves} if {_FLOAT} else {of_halves})"
    first_part = f"min(count * size(dst), room(scratch) // max({parts}, 1) // 128 * 128)"
    least = "32" if name in _SPLIT_BY_BLOCKS else f"32 * size(dst) * {parts}"
    least += " + 256" * (name == "Power")  # it keeps constants in front of the parts
    is_used = f"{IN_STEPS} and {parts} > 0" + " and terms > 0" * (name == "SeriesExp")
    stated, written = f"256 * {parts}" + " + 256" * (name == "Power"), f"max({first_part}, 1)"
    stated = "768" if "Gelu" in name else stated  # room for the most parts that any of their options needs
    if name not in _SPILLS:
        return ScratchUse(is_used, least, stated, written)
    spills, spilt = _SPILLS[name]
    sizes = (f"({spilt} if {IN_REGISTERS} else {each})" for each in (least, stated, written))
    return ScratchUse("True" if spills == "True" else f"({is_used} or {IN_REGISTERS} and {spills})", *sizes)


def _test(name: str, types: str) -> Op:
    pairs = " ".join(f"{each},{each} bool,{each}" for each in types.split())
    return _maths(name, None if name == "IsFinite" else (0, 0), ORDINARY, limits=[_only("dst src0", pairs)])


_POWER_TYPES = [
    _only("dst", f"{B8} {B16} {B32} {REALS}", f"{IN_REGISTERS} and algo == 'INTRINSIC'"),
    _only("dst", FLOATS, f"{IN_REGISTERS} and algo != 'INTRINSIC'"),
    Types("dst", f"int32 {REALS}", when=IN_STEPS, by="manual"),
]
_COMPENSATES = f"{IN_REGISTERS} and algo == 'ITERATION_COMPENSATION'"
_FMOD = [*_REALS, _only("dst", "float32", _COMPENSATES), Range("iterationNum", 1, 11, when=_COMPENSATES, by="compiler")]
_ATAN = [*_REALS, _only("dst", "float32", f"{IN_REGISTERS} and algo == 'POLYNOMIAL_APPROXIMATION'")]
_LOGICAL = [_only("dst", "bool"), _only("src0", f"bool {_NUMBERS}")]
_REUSES_FLOATS = "{callee} takes isReuseSource only for float32"
_DIGAMMA = [*_REALS, Never(f"isReuseSource and size(dst) == 2 and {IN_REGISTERS}", _REUSES_FLOATS, by="compiler")]

ROWS = [
    _maths("Sin", (8, 3), reuses=_FLOAT),
    _maths("Cos", (8, 3), reuses=_FLOAT),
    _maths("Tan", (10, 4)),
    _maths("Asin", (6, 2), rereads="src0"),
    _maths("Acos", (6, 2), rereads="src0"),
    _maths("Atan", (12, 5), limits=_ATAN),
    _maths("Sinh", (4, 1)),
    _maths("Cosh", (6, 2)),
    _maths("Tanh", (4, 1)),
    _maths("Asinh", (3, 3)),
    _maths("Acosh", (2, 1)),
    _maths("Atanh", (4, 1)),
    _maths("Erf", (8, 3)),
    _maths("Erfc", (16, 7)),
    _maths("Lgamma", (13, 8), reuses=_FLOAT),
    _maths("Digamma", (16, 7), limits=_DIGAMMA, reuses=_FLOAT),
    _maths("SeriesExp", (8, 3), reuses=f"{_FLOAT} and terms > 0"),
    _maths("Log", effort=SPECIAL),
    _maths("Log2", (2, 0), SPECIAL),
    _maths("Log10", effort=SPECIAL),
    _maths("Power", (14, 4), sources=_TWO, limits=_POWER_TYPES, rereads=_TWO, rereads_when="type(dst) == 'float32'"),
    _maths("Fmod", (6, 0), sources=_TWO, limits=_FMOD, rereads=_TWO, rereads_when=_FLOAT),
    _maths("Hypot", sources=_TWO, limits=[_only("dst", FLOATS)]),
    _maths("Fma", effort=MULTIPLY, sources="src0 src1 src2", limits=[_only("dst", REALS)]),
    _maths("Floor", (2, 0), ORDINARY),
    _maths("Ceil", (2, 0), ORDINARY),
    _maths("Round", (1, 0), ORDINARY, in_place=True),
    _maths("Trunc", (2, 0), ORDINARY, in_place=True),
    _maths("Rint", effort=ORDINARY, limits=[_only("dst", REALS)]),
    _maths("Frac", (4, 0), ORDINARY, rereads="src0", rereads_when=_FLOAT),
    _maths("Sign", (3, 3), ORDINARY, limits=element_types("dst", f"int64 {REALS}", REALS), rereads="src0"),
    _maths("ClampMax", effort=ORDINARY),
    _maths("ClampMin", effort=ORDINARY),
    _maths("Clamp", None, ORDINARY, "src0 src1 src2", [_only("dst", _NUMBERS)]),
    _maths("Xor", (1, 0), ORDINARY, _TWO, element_types("dst", B16), rereads=_TWO),
    _maths("BitwiseNot", effort=ORDINARY, limits=[_only("dst", INTEGERS)]),
    *(_maths(f"Bitwise{each}", (0, 0), ORDINARY, _TWO, [_only("dst", INTEGERS)]) for each in ("And", "Or", "Xor")),
    _maths("LogicalNot", effort=ORDINARY, limits=_LOGICAL),
    *(_maths(f"Logical{each}", (0, 0), ORDINARY, _TWO, _LOGICAL) for each in ("And", "Or", "Xor")),
    _test("IsNan", REALS),
    _test("IsInf", REALS),
    _test("IsFinite", FLOATS),
    _maths("Sigmoid", (1, 1), Effort(outline=_SIGMOID)),
    _maths("Silu", effort=Effort(outline=_SIGMOID), rereads="src0"),
    _maths("Swish", None, Effort(outline=_SIGMOID), rereads="src0"),
    _maths("Gelu", (2, 2), Effort(outline=_GELU), in_place=True),
    _maths("FasterGelu", (1, 1), Effort(outline=_SIGMOID), in_place=True),
    _maths("FasterGeluV2", (2, 2), in_place=True),
    _maths("SwiGLU", (6, 0), Effort(outline=(*_SIGMOID, "Mul")), _TWO, rereads=_TWO, rereads_when=_FLOAT),
    _maths("GeGLU", (4, 0), Effort(outline=(*_GELU, "Mul")), _TWO, rereads=_TWO, rereads_when=_FLOAT),
    _maths("ReGlu", (6, 0), Effort(outline=("Maxs", "Mul")), _TWO, element_types("dst", FLOATS), "src0", _FLOAT),
]
