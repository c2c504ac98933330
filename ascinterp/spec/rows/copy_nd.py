"""Copies between GM and UB that gather several dimensions, or change between the ND and NZ layouts."""

from ascinterp.spec.element_types import B8, B16, B32, B64, FLOAT4, FLOAT8, FLOATS
from ascinterp.spec.limits import Aligned, AtLeast, AtMost, In, Limit, Multiple, Never, OneOf, Range, Types
from ascinterp.spec.table import Op

MOST_DIMENSIONS, MOST_SLICES = 5, 8
UNSET_PADDING = 0xFFFF

_NARROW = f"{B16} {B32} {FLOATS}"
_NEWER_NARROW = f"{B8} {_NARROW} bool {FLOAT8} float8_e8m0 complex32"
_NEWER = f"{_NEWER_NARROW} {B64} float64 complex64"


def _types(newer: str, older: str) -> list[Limit]:
    lists = {"dav-3510": newer, "dav-2201": older}
    return [Types("dst", types, on=chip, by="manual") for chip, types in lists.items()]


def into_l1(small: str, when: str = "True") -> list[Limit]:
    """The strides of a copy that cuts a matrix into strips. With `small`, they are 4 elements wide."""
    strips = f"{when} and not {small}"
    limits: list[Limit] = [
        Range("params.dstNzC0Stride", 1, 16384, when=f"{strips} and params.dValue * size(dst) > 32"),
        Range("params.dstNzNStride", 1, 16384, when=f"{strips} and params.nValue > 1"),
    ]
    return limits + [AtMost("params.dValue", 4, "`dValue` with enableSmallC0", when=f"{when} and {small}")] * (
        small != "False"
    )


def _slices(side: str, axis: int) -> list[Limit]:
    part, when = f"{side}Slices[{axis}]", f"rank > {axis}"
    end = AtMost(f"{part}.endIndex", f"{part}.shapeValue", when=f"{when} and {part}.shapeValue != 0", by="manual")
    if axis:
        return [end, OneOf(f"{part}.burstLen", [1], f"`burstLen` of dimension {axis}", when=when, by="manual")]
    period = f"{part}.burstLen * 32 // size(dst) + {part}.stride"
    whole = f"{period} == 0 or ({part}.endIndex + 1 - {part}.startIndex + {part}.stride) % ({period}) == 0"
    return [end, Limit(whole, f"`endIndex` of the first `{side}` slice is not the end of a burst", by="manual")]


def _dimension(axis: int) -> list[Limit]:
    size, source, target = (f"params.loopInfo.loop{name}[{axis}]" for name in ("Size", "SrcStride", "DstStride"))
    steps = f"rank > {axis} and {size} > 1"
    limits: list[Limit] = [
        AtMost(size, 2**20 - 1, when=f"rank > {axis}"),
        AtMost(source, 2**40 - 1, when=steps),
        AtMost(target, 2**20 - 1, when=steps),
    ]
    if axis:
        inner_size, inner = (f"params.loopInfo.loop{name}[{axis - 1}]" for name in ("Size", "DstStride"))
        says = f"dimension {axis} steps into the bytes that dimension {axis - 1} writes"
        is_inside = f"{inner} <= {target} <= {inner} * ({inner_size} - 1)"
        limits += [Never(is_inside, says, when=f"{steps} and {inner_size} > 1", by="manual", rule="operand-overlap")]
    return limits


_SLICES = [
    Range("rank", 1, MOST_SLICES, "`dimValue`"),
    *_types(_NEWER, f"{B8} {_NARROW}"),
    *(limit for axis in range(MOST_SLICES) for side in ("src", "dst") for limit in _slices(side, axis)),
]
_DIMENSIONS = [
    Range("rank", 1, MOST_DIMENSIONS, "the number of dimensions", by="compiler"),
    *(
        AtMost(field, 255, when=f"{field} != {UNSET_PADDING}", by="compiler")
        for field in ("how.loopLpSize", "how.loopRpSize")
    ),
    Never("bits(dst) == 64 and how.isNearestValueMode", "64-bit elements can only be padded with 0", by="compiler"),
    Never("how.ascOptimize", "`ascOptimize` is reserved", by="manual"),
    Aligned("dst", "size(dst)"),
    *(limit for axis in range(MOST_DIMENSIONS) for limit in _dimension(axis)),
]

_TO_UB = "memory(dst) == 'UB'"
_ROWS, _MATRICES = f"{_TO_UB} and params.nValue > 1", f"{_TO_UB} and params.ndNum > 1"
_TO_FRACTALS = [
    In("dst", "UB L1"),
    Aligned("dst"),
    AtMost("params.ndNum", 4095),
    AtMost("params.nValue", 16384),
    *into_l1("smallC0", "memory(dst) == 'L1'"),
    AtMost("params.dValue", 65535, when=_TO_UB),
    Range("params.dstNzC0Stride", 1, 16384, when=f"{_TO_UB} and params.dValue * size(dst) > 32"),
    Range("params.dstNzNStride", 1, 16384, when=_ROWS),
    Types("dst", f"{_NEWER_NARROW} {FLOAT4}", on="dav-3510", by="manual"),
    Types("dst", f"{B8} {_NARROW} int4", on="dav-2201", by="manual"),
    AtLeast("params.srcDValue", 1, when="params.nValue > 1", by="manual"),
    AtMost("params.srcDValue", 65535, when=_ROWS, by="manual"),
    AtMost("params.srcNdMatrixStride", 65535, when=_MATRICES, by="manual"),
    Range("params.dstNzMatrixStride", 1, 65535, when=_MATRICES, by="manual"),
]
_FROM_FRACTALS = [
    AtMost("params.ndNum", 4095),
    Range("params.nValue", 1, 8192),
    Range("params.dValue", 1, 8192),
    Aligned("src"),
    *_types(_NEWER, _NARROW),
    Multiple("params.dValue", 16, by="manual"),
    AtMost("params.srcNStride", 4096, by="manual"),
    AtLeast("params.dstDStride", 1, when="params.nValue > 1", by="manual"),
    Range("params.srcNdMatrixStride", 1, 512, when="params.ndNum > 1", by="manual"),
    AtLeast("params.dstNdMatrixStride", 1, when="params.ndNum > 1", by="manual"),
]

_ON_CUBE = "core == 'cube'"
_NO_ELEMENTS = " or ".join(f"rank > {at} and params.loopInfo.loopSize[{at}] == 0" for at in range(MOST_DIMENSIONS))
NO_MATRIX = "params.ndNum == 0 or params.nValue == 0 or params.dValue == 0"
_OTHER_CORE = f"{_ON_CUBE} and {_TO_UB} or core == 'vector' and memory(dst) == 'L1'"

ROWS = [
    Op("copy_nd.DataCopySlice", "", ["src"], ["dst"], _SLICES, _ON_CUBE),
    Op("copy_nd.DataCopyNd", "MTE2", ["src"], ["dst"], _DIMENSIONS, f"{_ON_CUBE} or {_NO_ELEMENTS}"),
    Op("copy_nd.DataCopyNd2Nz", "MTE2", ["src"], ["dst"], _TO_FRACTALS, f"{NO_MATRIX} or {_OTHER_CORE}"),
    Op("copy_nd.DataCopyNz2Nd", "MTE3", ["src"], ["dst"], _FROM_FRACTALS, f"{_ON_CUBE} or params.ndNum == 0"),
]
