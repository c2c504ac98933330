"""Transposes and interleaves."""

from itertools import combinations

from ascinterp.spec.element_types import B8, B16, B32, FLOATS, INTEGERS, REALS
from ascinterp.spec.limits import Apart, AtMost, Limit, Multiple, Never, OneOf, Types
from ascinterp.spec.rows.vector.high_level import IN_REGISTERS, IN_STEPS, ScratchUse, call, element_types
from ascinterp.spec.table import Op

_IS_TILE = "(not given(params) or params.transposeType == 'TRANSPOSE_ND2ND_B16')"
_TO_NHWC = "params.transposeType == 'TRANSPOSE_NCHW2NHWC'"
_IS_IMAGE = f"({_TO_NHWC} or params.transposeType == 'TRANSPOSE_NHWC2NCHW')"
_KINDS = "TRANSPOSE_ND2ND_B16 TRANSPOSE_NCHW2NHWC TRANSPOSE_NHWC2NCHW"
_PLANE = "params.hSize * params.wSize"


def _transpose() -> Op:
    image = f"params.nSize * params.cSize * {_PLANE} * size(src)"
    is_extended_tile = f"given(params) and {_IS_TILE}"
    limits = [
        Never(f"{IN_REGISTERS} and given(params) and size(src) == 8", "{callee} takes no 64-bit types", by="compiler"),
        Limit(
            "bits(src) == 16",
            "{callee} needs 16-bit elements, not {type(src)}",
            when=_IS_TILE,
            help="use TransDataTo5HD",
        ),
        Types("src", f"{B16} float16", when=_IS_TILE, by="manual"),
        Types("src", "uint16", when=f"{IN_STEPS} and {is_extended_tile} and type(src) != 'bfloat16'", by="manual"),
        Types("src", f"{B8} {B16} {B32} {REALS}", when=f"{IN_STEPS} and {_IS_IMAGE}", by="manual"),
        Limit("params.hSize == params.wSize == 16", "`hSize` and `wSize` must be 16", when=_IS_TILE, by="manual"),
        OneOf("params.transposeType", _KINDS, by="manual"),
        AtMost("params.cSize", 4095, when=_IS_IMAGE),
        AtMost(_PLANE, 4095, "hSize * wSize", when=_IS_IMAGE),
        Multiple(f"{_PLANE} * size(src)", 32, "the size in bytes of hSize * wSize elements", when=_IS_IMAGE),
        Apart("dst", "512", "src", "512", in_place=True, when=_IS_TILE),
        Apart("dst", image, "src", image, when=_IS_IMAGE),
    ]
    tiles = f"(params.cSize + 2 if {_TO_NHWC} else 2 * params.cSize + 1)"
    needed = f"{tiles} * (1024 if size(src) == 1 else 512)"
    scratch = ScratchUse(f"{_IS_IMAGE} and params.cSize > 1", needed, written=32)
    extent = f"({image} if {_IS_IMAGE} else 512)"
    idle = f"params.transposeType == 'TRANSPOSE_TYPE_NONE' or {_IS_IMAGE} and {image} == 0"
    return call("Transpose", {"src": extent}, {"dst": extent}, limits, scratch, idle)


def _interleave(name: str) -> Op:
    whole, result = "count * size(src0)", "(count if given(src1) else count // 2) * size(src0)"
    reads, writes = dict.fromkeys(("src0", "src1"), whole), dict.fromkeys(("dst0", "dst1"), result)
    pairs = [pair for pair in combinations({**writes, **reads}.items(), 2) if pair[0][0] in writes]
    limits = [
        Types("src0", f"{INTEGERS} {FLOATS}", by="manual"),
        Multiple("count", 2),
        *(Apart(*first, *second) for first, second in pairs),
    ]
    return call(name, reads, writes, limits, idle="count == 0")


_BLOCK_TYPES = element_types("Element", f"{B8} {B16} {B32} {FLOATS}", f"{B8} {B16} {B32} {REALS}")

ROWS = [
    _transpose(),
    _interleave("Interleave"),
    _interleave("DeInterleave"),
    Op("vector.TransDataTo5HD", "V", limits=_BLOCK_TYPES, idle="core == 'cube' or params.repeatTimes == 0"),
]
