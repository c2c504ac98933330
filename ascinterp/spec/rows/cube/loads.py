"""LoadData in its forms, and the registers that the one for convolutions reads."""

from ascinterp.spec.element_types import B8, B16, B32, FLOAT4, FLOAT8, FLOATS
from ascinterp.spec.limits import Aligned, AtLeast, AtMost, In, Limit, Multiple, Needs, Never, Range, Types
from ascinterp.spec.positions import ALIGNMENTS
from ascinterp.spec.rows.cube.forms import cube, placed
from ascinterp.spec.table import Op

_NO_INT16 = f"{B8} {B32} {FLOATS}"
_BASIC = f"{_NO_INT16} {B16}"
_NO_REPEATS = "params.repeatTimes == 0"
_NO_TILE = "params.mStep == 0 or params.kStep == 0"
_FROM_L1 = "memory(src) == 'L1'"
_FLIPS = f"params.ifTranspose and {_FROM_L1}"

_PATH = [
    In("src", "L1 GM"),
    Aligned("src", when=_FROM_L1),
    In("dst", "L0A L0B", when=_FROM_L1),
    In("dst", "L1", when="memory(src) == 'GM' and not chip.has_direct_l0_writes"),
    Aligned("dst", f"{ALIGNMENTS['L1']} if memory(dst) == 'L1' else {ALIGNMENTS['L0A']}"),
    Never("params.ifTranspose and memory(src) == 'GM'", "a load from GM cannot transpose", by="manual"),
]


def _types(newer: str, older: str = "") -> list[Limit]:
    limits: list[Limit] = [Types("src", newer, on="dav-3510", by="compiler")]
    return [*limits, Types("src", older, on="dav-2201", by="manual")] if older else limits


_WHOLE_SQUARES = "a transpose moves whole squares"
_STEPS = [
    AtMost("params.mStep", 255),
    AtMost("params.kStep", 255),
    Multiple("params.mStep", "max(1, 16 // bits(src))", when=_FLIPS, help=_WHOLE_SQUARES),
]
_FRACTALS = [
    *_types(_BASIC, f"{_BASIC} int4"),
    In("dst", "L0A L0B L1"),
    *_PATH,
    Limit(
        "bits(src) == 16",
        "LoadData2DParams transposes only 16-bit types, not {type(src)}",
        when=_FLIPS,
        help="use LoadDataWithTranspose",
    ),
    AtMost("params.srcStride", 255, when="chip.has_tile_loads and memory(src) == 'GM'"),
    Never("bits(src) == 4 and memory(src) == 'GM'", "4-bit elements can be loaded only from L1", by="manual"),
]
_TILE = [
    *_types(f"{_NO_INT16} {FLOAT4} {FLOAT8}"),
    Needs("has_tile_loads", "LoadData2DParamsV2", help="use LoadData2DParams"),
    *_PATH,
    *_STEPS,
    Multiple("params.kStep", "max(1, bits(src) // 16)", when=_FLIPS, help=_WHOLE_SQUARES),
]
_SCALED = [
    *_types(f"{FLOAT4} float8_e4m3fn float8_e5m2"),
    Limit("type(dst) == type(src)", "LoadData cannot turn {type(src)} into {type(dst)}", by="compiler"),
    *placed("dst", "L0A L0B"),
    *placed("src", "L1"),
    *placed("srcMx", "L1"),
    *_STEPS,
]
_SQUARES = [
    *_types(_NO_INT16, f"{_NO_INT16} int4"),
    *placed("src", "L1"),
    In("dst", "L0B", when="chip.has_tile_loads or bits(src) == 4"),
    *placed("dst", "L0A L0B"),
]
_NEWER_SQUARES = [
    *_types(_NO_INT16),
    Needs("has_tile_loads", "LoadData2dTransposeParamsV2"),
    *placed("src", "L1"),
    *placed("dst", "L0B"),
]
_SPARSE = [
    Needs("has_sparse_mmad", "sparse multiplication"),
    Types("src idx", "int8,uint8", on="dav-2201", by="compiler"),
    *placed("dst", "L0B"),
    *placed("src", "L1"),
    *placed("idx", "L1"),
    Never("params.ifTranspose", "LoadDataWithSparse cannot transpose"),
]


def _unfolding(types: str, stride_w: str, stride_h: str, k_start: str) -> list[Limit]:
    """The packed parameters hold the strides and the start as bits of larger fields."""
    return [
        *_types(f"{types} {FLOAT8}", f"{_NO_INT16} int4"),
        *placed("src", "L1"),
        *placed("dst", "L0A L0B"),
        Limit(
            "bits(src) >= (8 if chip.has_tile_loads else 16)",
            "this LoadData cannot transpose {type(src)} on {chip.name}",
            when="memory(dst) == 'L0B' or params.enTranspose",
        ),
        Range(stride_w, 1, 63, "`strideW`"),
        Range(stride_h, 1, 63, "`strideH`"),
        Multiple(k_start, "256 // bits(src)", "`kStartPt`"),
        Never("params.enSmallK", "`enSmallK` must be false", by="manual"),
    ]


_UNFOLD = [
    *_unfolding(_BASIC, "params.strideW", "params.strideH", "params.kStartPt"),
    *(AtMost(f"params.{name}", 32767, when="how.isSetFMatrix") for name in ("l1H", "l1W")),
    AtMost("params.mStartPt", 32767),
]
_NOTHING_UNFOLDED = (
    "params.channelSize == 0 or params.kExtension == 0 or params.mExtension == 0 "
    "or how.isSetFMatrix and (params.l1H == 0 or params.l1W == 0) "
    "or params.filterW == 0 and not params.filterSizeW or params.filterH == 0 and not params.filterSizeH"
)
_UNFOLD_PACKED = _unfolding(
    _NO_INT16, "params.filterConfig & 255", "params.filterConfig >> 8 & 255", "params.extConfig >> 32 & 65535"
)
_REPEAT_COUNTS = [f"params.{name}" for name in ("repeatTime", "repeatStride", "dstStride")]
_FEATURE_MAP = [
    limit
    for side, name in (("height", "`l1H`"), ("width", "`l1W`"))
    for limit in (AtMost(side, 32767, name), AtLeast(side, 1, name, by="manual"))
]
_BOUNDARY = [
    Needs("has_load_boundary", "SetLoadDataBoundary", when="boundary != 0"),  # Matmul clears it on any chip
    Never("0 < boundary < 1024", "the boundary is {boundary}, but must be 0 or at least 1024"),
]

ROWS = [
    cube("Load2D", "", "src", _FRACTALS, _NO_REPEATS),
    cube("Load2DV2", "", "src", _TILE, _NO_TILE),
    cube("LoadMx", "MTE1", "src srcMx", _SCALED, f"({_NO_TILE}) and (mxParams.xStep == 0 or mxParams.yStep == 0)"),
    cube("LoadTransposed", "MTE1", "src", _SQUARES, _NO_REPEATS),
    cube("LoadTransposedV2", "MTE1", "src", _NEWER_SQUARES, _NO_REPEATS),
    cube("LoadSparse", "MTE1", "src idx", _SPARSE, _NO_REPEATS),
    *(cube(name, "MTE1", "src", _UNFOLD, _NOTHING_UNFOLDED) for name in ("Load3D", "Load3DWithStride")),
    cube("Load3DPro", "MTE1", "src", _UNFOLD_PACKED, "params.channelSize == 0 or params.extConfig & 65535 == 0"),
    Op("cube.SetFmatrix", limits=_FEATURE_MAP, counts=["height", "width"]),
    Op("cube.SetLoadDataBoundary", limits=_BOUNDARY),
    Op("cube.SetLoadDataPaddingValue", limits=[Types("value", f"{_BASIC} uint64", by="manual")]),
    *(
        Op(f"cube.SetLoadDataRepeat{end}", limits=[AtMost("params.repeatMode", 1)], counts=_REPEAT_COUNTS)
        for end in ("", "WithStride")
    ),
]
