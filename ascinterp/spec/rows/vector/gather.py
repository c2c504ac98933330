"""Calls that pick elements or blocks by offset or by pattern."""

from ascinterp.spec.element_types import B8, B16, B32, FLOATS, INTEGERS
from ascinterp.spec.limits import Apart, AtLeast, AtMost, Limit, Multiple, Needs, Never, Range, Room, Types, in_ub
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
from ascinterp.spec.table import AWAITS_VECTOR, Destroys, plain

_ORDINARY = f"{B16} {B32} {FLOATS}"
_OLDER = older_types(_ORDINARY, help="ReinterpretCast the tensors to a 16-bit or 32-bit type")

_INDEXED = [
    Never(f"{MASKED} and size(dst) == 1", "{callee} of bytes takes a count, not a mask", on="dav-3510", by="compiler"),
    COUNT,
    *mask_form(),
    Multiple("base", "size(dst)", "the base address", rule="misaligned", help="it is in bytes, not in elements"),
]
_GATHER_BLOCKS = [
    BLOCK_REPEATS,
    older_types("uint16 uint32", "manual", help="ReinterpretCast the tensors to one of those"),
]

_TERMS = "rows * terms"
# The gathered repeats, and then a block for each weight.
_BILINEAR_SCRATCH = f"{_TERMS} * (512 if weightPerBlock else 288)"
_HAS_SCRATCH = "chip.scratch_ub > 0"
_WEIGHT_BYTES = f"{_TERMS} * size(weights) * (8 if weightPerBlock else 1)"
_BILINEAR = [
    *types("float16", help=""),
    older_types("float16", help=""),
    mask_length("size(dst)"),
    Range("terms", 1, 255, "`hRepeat`"),
    Range("rowStride", 128, 65534, "`vROffset`"),
    Multiple("rowStride", 16, "`vROffset`", rule="misaligned"),
    AtMost(_TERMS, 255, "`hRepeat * vRepeat`", on="dav-2201", help="interpolate fewer rows at a time"),
    *in_ub("scratch", when=_HAS_SCRATCH),
    Room("scratch", _BILINEAR_SCRATCH, when=_HAS_SCRATCH),
    AtLeast("rows", 1, "`vRepeat`", by="manual"),
    Apart("weights", _WEIGHT_BYTES, "offsets", f"32 * {_TERMS}", by="manual"),
    Apart("src", "32", "offsets", f"32 * {_TERMS}", by="manual"),
    Apart("src", "32", "weights", _WEIGHT_BYTES, by="manual"),
]

_BITS_FOR = "{callee} of {type(src)} needs a pattern of uint{bits(src)}, not of {type(pattern)}"
_SAME_WIDTH = "size(pattern) == size(src)"
_GATHER_BY_MASK = [
    *types(f"{B8} {_ORDINARY}", when="is_tensor(pattern)", help=""),
    *types("uint8 uint16 uint32", when="is_tensor(pattern)", of="pattern", help=""),
    Limit(_SAME_WIDTH, _BITS_FOR, on="dav-3510", when="is_tensor(pattern)", by="compiler"),
    older_types("uint16 uint32", "compiler", "is_tensor(pattern)", "pattern", ""),
    Types("dst", f"{B8} {_ORDINARY}", on="dav-3510"),
    _OLDER,
    Limit(_SAME_WIDTH, _BITS_FOR, on="dav-2201", when="is_tensor(pattern)"),
    Range("pattern", 1, 7, "the pattern", when="not is_tensor(pattern)"),
    AtLeast("mask", 1, "the mask", when="counts", by="manual"),
]

_BRCB = [
    _OLDER,
    Types("dst", f"{INTEGERS} {FLOATS}", on="dav-3510", by="manual"),
    BLOCK_REPEATS,
    AtLeast("params.dstBlkStride", 1, by="manual"),
]

ROWS = [
    vector("Brcb", "src", limits=_BRCB),
    vector("Gather", "src offsets", limits=[_OLDER, *_INDEXED]),
    vector(
        "Scatter",
        "src offsets",
        limits=[Needs("has_scatter", "Scatter", help="store each element with SetValue"), *_INDEXED],
    ),
    vector("Gatherb", "src offsets", limits=_GATHER_BLOCKS),
    vector(
        "BilinearInterpolation",
        "src offsets weights",
        limits=_BILINEAR,
        destroys=[Destroys("scratch", _BILINEAR_SCRATCH, when=_HAS_SCRATCH)],
    ),
    vector("GatherMask", "src pattern", limits=_GATHER_BY_MASK)._replace(
        idle="core == 'cube' or params.repeatTimes == 0", orders=AWAITS_VECTOR
    ),
    *plain("vector", "LastKept"),
]
