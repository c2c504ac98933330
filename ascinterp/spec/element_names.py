"""Ascend C's names for element types, where they are not ours with `_t` after it."""

C_NAMES = {
    "half": "float16",
    "float": "float32",
    "double": "float64",
    "int": "int32",
    "unsigned": "uint32",
    "long": "int64",
    "short": "int16",
    "fp8_e4m3fn_t": "float8_e4m3fn",
    "fp8_e5m2_t": "float8_e5m2",
    "fp8_e8m0_t": "float8_e8m0",
    "fp4x2_e2m1_t": "float4_e2m1",
    "fp4x2_e1m2_t": "float4_e1m2",
    "int4b_t": "int4",
}
