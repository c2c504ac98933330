"""Vector calls that work lane by lane. One with `steps` needs no code of its own."""

from ascinterp.spec.effort import ORDINARY, SPECIAL, Effort
from ascinterp.spec.element_types import B8, B16, B32, B64, COMPLEX, FLOATS, REALS, SIGNED
from ascinterp.spec.limits import Apart, AtLeast, Limit, Never, Range, Types
from ascinterp.spec.rows.vector.forms import (
    COUNT,
    COUNTED,
    MASKED,
    TWO_TENSORS,
    extent,
    mask_form,
    older_types,
    scalar_apart,
    types,
    vector,
)
from ascinterp.spec.table import Op

_WITH_SCALAR = f"not ({TWO_TENSORS})"
_NUMBERS = f"int16 int32 {REALS}"
_WIDE = f"{B16} {B32}"
FORMS = [COUNT, *mask_form("max(size(dst), size(src0))")]


def unary(name: str, limits: list[Limit], effort: Effort = ORDINARY) -> Op:
    """`effort` is for a call that has no Reg instruction of its name."""
    return vector(name, "src0", limits=limits, steps=name)._replace(effort=effort)


def binary(name: str, limits: list[Limit], steps: str = "") -> Op:
    return vector(name, "src0 src1", limits=limits, steps=steps or name)


def _older(allowed: str, when: str = "True", of: str = "dst") -> list[Limit]:
    """Most count forms of dav-2201 have only a debug assertion."""
    return [
        older_types(allowed, "compiler", f"{MASKED} and {when}", of),
        older_types(allowed, "chip", f"{COUNTED} and {when}", of),
    ]


def _arithmetic(name: str, with_tensor: str, with_scalar: str) -> Op:
    """The types that the count forms add."""
    limits = [
        *types(f"{_WIDE} {FLOATS}", with_tensor, TWO_TENSORS),
        *types(f"int16 int32 {FLOATS}", with_scalar, _WITH_SCALAR),
        *_older(_NUMBERS, TWO_TENSORS),
    ]
    if name != "Sub":  # dav-2201 has no Subs
        limits.append(older_types(_NUMBERS, "compiler", _WITH_SCALAR))
    return binary(name, [*limits, *FORMS, *scalar_apart()])


def _logic(name: str) -> Op:
    help = "ReinterpretCast the tensors to uint16_t"
    limits = [
        *types(_WIDE, f"{B8} {B64}", TWO_TENSORS, help=help),
        *types(B16, B64, _WITH_SCALAR, help=help),
        older_types(B16, "compiler", MASKED, help=help),
        older_types(_WIDE, "chip", COUNTED, help=help),
    ]
    return binary(name, [*limits, *FORMS, *scalar_apart()])


def _shift(name: str, *more: Limit) -> Op:
    signed_counts = " ".join(f"{sign}int{bits},int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u"))
    limits = [
        *types(_WIDE, f"{B8} {B64}", help=""),
        *types(signed_counts, when="is_tensor(src1)", of="src0 src1", help=""),
        older_types(_WIDE, "compiler" if name == "ShiftLeft" else "chip", help=""),
        Range("src1", 0, "bits(dst)", "the shift", on="dav-2201"),
        AtLeast("src1", 0, "the shift", on="dav-3510"),
    ]
    return binary(name, [*limits, *more, *FORMS])


def _with_algorithm(algorithms: str, allowed: str) -> Limit:
    when = f"algo in {tuple(algorithms.split())}"
    return Types("dst", allowed, on="dav-3510", when=when, by="compiler", help="choose another algorithm in the config")


_REALS_ONLY = [*types(REALS), *_older(REALS), *FORMS]
_ROUNDING_SHIFT = Never(
    "rounds and src1 != 0 and type(dst) in ('int16', 'int32') and not chip.has_rounding_shift",
    "ShiftRight cannot round on {chip.name}",
    help="add half of the divisor first",
)
_ABS = [
    *types(_NUMBERS, f"int8 int64 {COMPLEX}", of="src0"),
    # The instruction also takes int16, and the compiler's own `vabs` reaches it without the SDK's assertion.
    older_types(REALS, "compiler", f"{MASKED} and isSetMask != 0"),
    older_types(f"int16 {REALS}"),
    older_types(REALS, "manual", COUNTED),
]
_SQRT = [
    _with_algorithm("PRECISION_0ULP_FTZ_FALSE", "float32"),
    Types("dst", "float32", when="algo == 'FAST_INVERSE'", by="manual"),
]
_DIV = [
    *types(f"{_WIDE} {REALS}", f"{B64} {COMPLEX}", TWO_TENSORS),
    *types(REALS, f"{B64} {COMPLEX}", _WITH_SCALAR),
    *_older(REALS),
    _with_algorithm("DIFF_COMPENSATION PRECISION_0ULP_FTZ_TRUE", "float32 complex64"),
    _with_algorithm("PRECISION_0ULP_FTZ_FALSE", "float32"),
    _with_algorithm("PRECISION_1ULP_FTZ_FALSE", REALS),
]
_THEN_RELU = [*types(f"int16 {REALS}", B64), *_older(f"int16 {REALS}"), *FORMS]

_FUSED = "float16,float16 float32,float32 float32,float16"
_LONG = "int64,int64 uint64,uint64"


def _widening_apart(source: str) -> Limit:
    return Apart("dst", extent("dst"), source, extent(source), when=f"size(dst) > size({source})")


_AXPY = [
    *types(f"{_FUSED} bfloat16,bfloat16", _LONG, of="dst src0"),
    older_types(_FUSED, of="dst src0"),
    *FORMS,
    _widening_apart("src0"),
]
_MUL_ADD_DST = [
    *types(_FUSED, _LONG, of="dst src0"),
    *_older(_FUSED, of="dst src0"),
    *FORMS,
    *map(_widening_apart, ("src0", "src1")),
]

ROWS = [
    unary("Exp", _REALS_ONLY),
    unary("Ln", _REALS_ONLY),
    unary("Sqrt", [*_REALS_ONLY, *_SQRT]),
    unary("Rsqrt", _REALS_ONLY, SPECIAL),
    unary("Reciprocal", [*types(REALS, B64), *_older(REALS), *FORMS], SPECIAL),
    unary("Abs", [*_ABS, *FORMS]),
    unary("Relu", [*types(f"int32 {REALS}", "int64"), *_older(f"int32 {REALS}"), *FORMS]),
    unary("Not", [*types(f"{_WIDE} {REALS}", f"{B8} {B64}"), *_older(B16), *FORMS]),
    unary("Neg", [*types(SIGNED), COUNT]),
    _arithmetic("Add", f"{B8} {B64} {COMPLEX}", f"{B8} {B64} {COMPLEX}"),
    _arithmetic("Sub", f"{B8} {B64} {COMPLEX}", f"{B64} {COMPLEX}"),
    _arithmetic("Mul", f"{B64} {COMPLEX}", f"{B64} {COMPLEX}"),
    *(_arithmetic(name, f"{B8} {B64}", f"{B8} {B64}") for name in ("Max", "Min")),
    binary("Div", [*_DIV, *FORMS, *scalar_apart()]),
    *map(_logic, ("And", "Or")),
    _shift("ShiftLeft"),
    _shift("ShiftRight", _ROUNDING_SHIFT),
    binary("Prelu", [*types(REALS), older_types(REALS, "compiler"), *FORMS]),
    binary("AbsSub", [*types(REALS), COUNT]),
    binary("ExpSub", [*types("float32,float16 float32,float32", of="dst src0"), COUNT]),
    binary("AddRelu", _THEN_RELU, "Add Relu"),
    binary("SubRelu", _THEN_RELU, "Sub Relu"),
    vector("Axpy", "src0 src1 dst", limits=_AXPY, steps="Fma", numbers="src1"),
    vector("MulAddDst", "src0 src1 dst", limits=_MUL_ADD_DST, steps="Fma"),
    vector("FusedMulAdd", "src0 dst src1", limits=[*types(FLOATS, B64), *_older(REALS), *FORMS], steps="Fma"),
    vector("MulAddRelu", "src0 dst src1", limits=[*types(REALS, B64), *_older(REALS), *FORMS], steps="Fma Relu"),
    vector("Mull", "src0 src1", "dst0 dst1", [*types(B32, of="dst0", help=""), COUNT]),
]
