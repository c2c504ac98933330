"""The toolkit's codes for element types, and the macros that give a kernel one choice of them."""

from collections.abc import Mapping
from typing import NamedTuple


class ElementCode(NamedTuple):
    spelling: str  # in C++
    name: str  # in a case file
    number: int  # the value of its `DT_` macro
    bits: int


_INTEGERS = {"INT8": 2, "INT16": 6, "INT32": 3, "INT64": 9, "UINT8": 4, "UINT16": 7, "UINT32": 8, "UINT64": 10}

# By the name that follows `DT_`.
TYPES = {
    "FLOAT": ElementCode("float", "float32", 0, 32),
    "FLOAT16": ElementCode("half", "float16", 1, 16),
    "BF16": ElementCode("bfloat16_t", "bfloat16", 27, 16),
    "DOUBLE": ElementCode("double", "float64", 11, 64),
    "BOOL": ElementCode("bool", "bool", 12, 8),
    **{
        code: ElementCode(f"{code.lower()}_t", code.lower(), number, int(code.lstrip("UINT")))
        for code, number in _INTEGERS.items()
    },
    "INT4": ElementCode("AscendC::int4b_t", "int4", 29, 4),
    "COMPLEX32": ElementCode("complex32", "complex32", 33, 32),
    "COMPLEX64": ElementCode("complex64", "complex64", 16, 64),
    "HIFLOAT8": ElementCode("hifloat8_t", "hifloat8", 34, 8),
    "FLOAT8_E5M2": ElementCode("fp8_e5m2_t", "float8_e5m2", 35, 8),
    "FLOAT8_E4M3FN": ElementCode("fp8_e4m3fn_t", "float8_e4m3fn", 36, 8),
    "FLOAT8_E8M0": ElementCode("fp8_e8m0_t", "float8_e8m0", 37, 8),
    "FLOAT4_E2M1": ElementCode("fp4x2_e2m1_t", "float4_e2m1", 40, 4),
    "FLOAT4_E1M2": ElementCode("fp4x2_e1m2_t", "float4_e1m2", 41, 4),
}
CODE_BY_SPELLING = {type.spelling: code for code, type in TYPES.items()}
CODE_BY_NAME = {type.name: code for code, type in TYPES.items()}
CODE_BY_NUMBER = {type.number: code for code, type in TYPES.items()}


def type_defines(row: Mapping[str, str]) -> dict[str, str]:
    """`row` has a code for each tensor, in capitals."""
    defines = {f"DTYPE_{name}": TYPES[code].spelling for name, code in row.items()}
    return defines | {f"ORIG_DTYPE_{name}": f"DT_{code}" for name, code in row.items()}


def may_be_bits(given: str, declared: str) -> bool:
    """Whether an array may hold the raw bits of another type: it is bytes, or integers of the right width."""
    return given == "UINT8" or ("INT" in given and TYPES[given].bits == TYPES[declared].bits)
