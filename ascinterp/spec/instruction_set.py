"""Which element types and modes the Reg instructions take. Lint and the run both judge by these."""

from ascinterp.spec.element_types import B16, B32, B64, COMPLEX, FLOATS, INTEGERS, REALS, SIGNED

# The function in ops/numerics, its operands in order, and the types that the instruction takes.
# Operands are the registers `a` and `b`, the scalar `s`, the shift distance `n`, and `d` for what `dst` held.
ELEMENTWISE = {
    "Abs": ("Abs", "a", f"{SIGNED} {COMPLEX}"),
    "Neg": ("Neg", "a", SIGNED),
    "Relu": ("Relu", "a", f"int32 int64 {REALS}"),
    "Not": ("Not", "a", f"{INTEGERS} {REALS}"),
    **{name: (name, "a", REALS) for name in ("Exp", "Ln", "Log2", "Log10", "Sqrt")},
    **{name: (name, "ab", f"{INTEGERS} {FLOATS} {COMPLEX}") for name in ("Add", "Sub")},
    **{name: (name, "ab", f"{INTEGERS} {FLOATS}") for name in ("Max", "Min")},
    **{name: (name, "ab", f"{INTEGERS} bool") for name in ("And", "Or", "Xor")},
    **{name: (name, "ab", INTEGERS) for name in ("ShiftLeft", "ShiftRight")},
    "Mul": ("Mul", "ab", f"{B16} {B32} {B64} {FLOATS} {COMPLEX}"),
    "Div": ("Div", "ab", f"{B16} {B32} {B64} {REALS} {COMPLEX}"),
    "Prelu": ("Prelu", "ab", REALS),
    "AbsSub": ("AbsSub", "ab", f"int64 {REALS}"),
    "MulAddDst": ("Fma", "abd", f"{B16} {B32} {B64} {FLOATS}"),
    "MulDstAdd": ("Fma", "dab", FLOATS),
    "Axpy": ("Fma", "asd", f"{B64} {REALS}"),
    "Adds": ("Add", "as", f"{INTEGERS} {FLOATS} {COMPLEX}"),
    "Muls": ("Mul", "as", f"{B16} {B32} {B64} {REALS} {COMPLEX}"),
    "Maxs": ("Max", "as", f"{INTEGERS} {FLOATS}"),
    "Mins": ("Min", "as", f"{INTEGERS} {FLOATS}"),
    "LeakyRelu": ("Prelu", "as", REALS),
    "ShiftLefts": ("ShiftLeft", "an", INTEGERS),
    "ShiftRights": ("ShiftRight", "an", INTEGERS),
}
CASTS = {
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
MERGES = ("Add", "Max", "Min", "Duplicate", "Move", "Cast")
# These take a pointer to the very type that their register holds. Gather asks only for the size.
TYPED_ACCESSES = (
    *("Load", "LoadAlign", "LoadBlocks", "LoadUnAlign", "GatherB"),
    *("Store", "StoreAlign", "StoreBlocks", "StoreUnAlign", "StoreSqueezed", "Scatter"),
)

# Each of these gives words that complete "Reg::Name ...", or none if the call is valid.


def refuse_type(element: str, types: str) -> str:
    return "" if element in types.split() else f"does not take {element} registers, only {', '.join(types.split())}"


def refuse_cast(source: str, target: str) -> str:
    targets = CASTS.get(source, "").split()
    if target in targets:
        return ""
    return f"cannot convert {source} to {target}" + f", only to {', '.join(targets)}" * bool(targets)


def refuse_pointer(element: str, pointee: str) -> str:
    if element == pointee:
        return ""
    return f"is given a register of {element} and a pointer to {pointee}: cast one to the other's type"


def refuse_mode(op: str, mode: object) -> str:
    return f"has no MERGING mode: only {', '.join(MERGES)} do" if mode == "MERGING" and op not in MERGES else ""
