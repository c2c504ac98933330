"""The names of element types, and the groups of them that rows list."""

from ascinterp import ir

B8, B16, B32, B64 = (f"int{bits} uint{bits}" for bits in (8, 16, 32, 64))
INTEGERS = f"{B8} {B16} {B32} {B64}"
REALS = "float16 float32"
FLOATS = f"{REALS} bfloat16"
COMPLEX = "complex32 complex64"
SIGNED = f"int8 int16 int32 int64 {REALS}"
FLOAT8 = "float8_e4m3fn float8_e5m2 hifloat8"
FLOAT4 = "float4_e2m1 float4_e1m2"

_ALIASES = {"char": "uint8", "AscendC::Complex<_Float16>": "complex32", "AscendC::Complex<float>": "complex64"}


def name_of_type(type: ir.Type) -> str:
    name = type.base.name if isinstance(type, ir.Enum) else type.name
    return _ALIASES.get(name, name)


def bits_of(type: ir.Type) -> int:
    return 4 if type.name.startswith(("int4", "float4")) else 8 * type.size
