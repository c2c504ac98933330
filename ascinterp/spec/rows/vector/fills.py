"""Vector calls that fill a tensor, or copy one."""

from ascinterp.spec.element_types import B8, B16, B32, B64, COMPLEX, FLOAT4, FLOAT8, FLOATS, REALS
from ascinterp.spec.limits import AtMost, OneOf
from ascinterp.spec.rows.vector.forms import (
    BLOCK_REPEATS,
    COUNT,
    MASKED,
    mask_form,
    mask_length,
    older_types,
    types,
    vector,
)

_ORDINARY = f"{B16} {B32} {FLOATS}"
_INDICES = f"int16 int32 {REALS}"
_REINTERPRET = "ReinterpretCast the tensor to a 16-bit or 32-bit type"

_DUPLICATE = [
    *types(_ORDINARY, f"bool {B8} {B64} {COMPLEX} {FLOAT4} {FLOAT8} float8_e8m0", help=_REINTERPRET),
    older_types(_ORDINARY, "compiler", help=_REINTERPRET),
]
_COPY = [
    OneOf("bits(dst)", (16, 32), "the element's width", on="dav-3510", when=MASKED, by="compiler", help=_REINTERPRET),
    OneOf("bits(dst)", (16, 32), "the element's width", on="dav-2201", help=_REINTERPRET),
    COUNT,
    mask_length("size(dst)"),
    BLOCK_REPEATS,
    AtMost("params.dstRepeatSize", 4095),
    AtMost("params.srcRepeatSize", 4095),
]

ROWS = [
    vector("Duplicate", "src0", limits=[*_DUPLICATE, COUNT, *mask_form()]),
    vector("CreateVecIndex", "", limits=[*types(_INDICES, "int8 int64"), older_types(_INDICES), COUNT, *mask_form()]),
    vector("Copy", "src0", limits=_COPY),
]
