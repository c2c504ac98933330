"""Vector calls that work lane by lane. One with `steps` needs no code of its own."""

from ascinterp.spec.effort import ORDINARY, SPECIAL, Effort
from ascinterp.spec.element_types import B8, B16, B32, B64, COMPLEX, FLOATS, REALS, SIGNED
from ascinterp.spec.limits import Limit, Types
from ascinterp.spec.rows.vector.forms import COUNTED, MASKED, vector
from ascinterp.spec.table import Op, plain

_TWO_TENSORS = "is_tensor(src0) and is_tensor(src1) and not given(scalarIndex)"
_WITH_SCALAR = f"not ({_TWO_TENSORS})"
_NUMBERS = f"int16 int32 {REALS}"
_WIDE = f"{B16} {B32}"
_CAST_FIRST = "Cast to float first, and the result back"


def types(masked: str, counted: str = "", older: str = "", when: str = "True", of: str = "dst") -> list[Limit]:
    """On dav-3510: those of the mask forms, and those that the count form adds. `older` are those of dav-2201."""
    limits: list[Limit] = [
        Types(of, f"{masked} {counted}", on="dav-3510", when=f"{COUNTED} and {when}", by="compiler", help=_CAST_FIRST)
    ]
    if masked:
        limits += [Types(of, masked, on="dav-3510", when=f"{MASKED} and {when}", by="compiler", help=_CAST_FIRST)]
    if older:
        limits += [
            Types(of, older, on="dav-2201", when=f"{MASKED} and {when}", by="compiler", help=_CAST_FIRST),
            Types(of, older, on="dav-2201", when=f"{COUNTED} and {when}", help=_CAST_FIRST),
        ]
    return limits


def unary(name: str, limits: list[Limit], effort: Effort = ORDINARY) -> Op:
    """`effort` is for a call that has no Reg instruction of its name."""
    return vector(name, "src0", limits=limits, steps=name)._replace(effort=effort)


def binary(name: str, limits: list[Limit], steps: str = "") -> Op:
    return vector(name, "src0 src1", limits=limits, steps=steps or name)


def _arithmetic(name: str, with_tensor: str, with_scalar: str) -> Op:
    """The types that the count forms add."""
    tensors = types(f"{_WIDE} {FLOATS}", with_tensor, _NUMBERS, _TWO_TENSORS)
    older = "" if name == "Sub" else _NUMBERS  # dav-2201 has no Subs
    return binary(name, [*tensors, *types(f"int16 int32 {FLOATS}", with_scalar, older, _WITH_SCALAR)])


def _logic(name: str) -> Op:
    return binary(name, [*types(_WIDE, f"{B8} {B64}", when=_TWO_TENSORS), *types(B16, B64, when=_WITH_SCALAR)])


_FUSED = "float16,float16 float32,float32 float32,float16"
_FUSED_TYPES = types(_FUSED, "int64,int64 uint64,uint64", _FUSED, of="dst src0")

ROWS = [
    *(unary(name, types(REALS, older=REALS)) for name in ("Exp", "Ln", "Sqrt")),
    unary("Rsqrt", types(REALS, older=REALS), SPECIAL),
    unary("Reciprocal", types(REALS, B64, REALS), SPECIAL),
    unary("Abs", types(_NUMBERS, f"int8 int64 {COMPLEX}", f"int16 {REALS}", of="src0")),
    unary("Relu", types(f"int32 {REALS}", "int64", f"int32 {REALS}")),
    unary("Not", types(f"{_WIDE} {REALS}", f"{B8} {B64}")),
    unary("Neg", types("", SIGNED)),
    unary("Cast", []),
    unary("Truncate", []),
    _arithmetic("Add", f"{B8} {B64} {COMPLEX}", f"{B8} {B64} {COMPLEX}"),
    _arithmetic("Sub", f"{B8} {B64} {COMPLEX}", f"{B64} {COMPLEX}"),
    _arithmetic("Mul", f"{B64} {COMPLEX}", f"{B64} {COMPLEX}"),
    *(_arithmetic(name, f"{B8} {B64}", f"{B8} {B64}") for name in ("Max", "Min")),
    binary(
        "Div",
        [
            *types(f"{_WIDE} {REALS}", f"{B64} {COMPLEX}", REALS, _TWO_TENSORS),
            *types(REALS, f"{B64} {COMPLEX}", when=_WITH_SCALAR),
        ],
    ),
    *map(_logic, ("And", "Or")),
    *(binary(name, types(_WIDE, f"{B8} {B64}")) for name in ("ShiftLeft", "ShiftRight")),
    binary("Prelu", types(REALS, older=REALS)),
    binary("AbsSub", types("", REALS)),
    binary("ExpSub", types("", "float32,float16 float32,float32", of="dst src0")),
    binary("AddRelu", types(f"int16 {REALS}", B64, f"int16 {REALS}"), "Add Relu"),
    binary("SubRelu", types(f"int16 {REALS}", B64, f"int16 {REALS}"), "Sub Relu"),
    binary("MulCast", [], "Mul Cast"),
    binary("MulsCast", [], "Mul Cast"),
    binary("AddReluCast", [], "Add Relu Cast"),
    binary("SubReluCast", [], "Sub Relu Cast"),
    binary("AddDeqRelu", [], "Add Cast Relu"),
    vector("Axpy", "src0 src1 dst", limits=[Types("dst src0", _FUSED, on="dav-2201")], steps="Fma", numbers="src1"),
    vector(
        "MulAddDst",
        "src0 src1 dst",
        limits=_FUSED_TYPES,
        steps="Fma",
    ),
    vector("FusedMulAdd", "src0 dst src1", limits=types(FLOATS, B64, REALS), steps="Fma"),
    vector("MulAddRelu", "src0 dst src1", limits=types(REALS, B64, REALS), steps="Fma Relu"),
    vector("Duplicate", "src0"),
    *plain("vector", "CreateVecIndex Copy Mull"),
]
