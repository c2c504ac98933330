"""Fixpipe and its DataCopy form."""

from ascinterp.spec.limits import Aligned, AtLeast, AtMost, In, Limit, Multiple, Needs, Never, Range, Types
from ascinterp.spec.quantisation import QUANT_MODES
from ascinterp.spec.rows.cube.forms import UNIT_FLAG, cube, placed
from ascinterp.spec.table import Op

_MODES = {start + name: mode for name, mode in QUANT_MODES.items() for start in ("", "V")[: 1 + mode.scales]}
_PAIRS = dict.fromkeys((mode.source, target) for mode in _MODES.values() for target in mode.targets)
_PAIRS[("int32", "int32")] = None
_NOTHING = "params.mSize == 0 or params.nSize == 0"


def _conversion(source: str, target: str) -> Limit:
    fitting = ["NoQuant"] * (source == target)
    fitting += [name for name, mode in _MODES.items() if mode.source == source and target in mode.targets]
    others = tuple(name for name in ("NoQuant", *_MODES) if name not in fitting)
    return Never(
        f"params.quantPre in {others}",
        f"quantPre is {{params.quantPre}}, which does not turn {source} into {target}",
        when=f"type(src) == '{source}' and type(dst) == '{target}'",
        help=f"set quantPre to {fitting[0]}",
    )


def _drain(is_nz: str, splits_channels: str) -> list[Limit]:
    """What all three forms ask."""
    in_rows = f"not ({is_nz}) and how.format != 'COLUMN_MAJOR' and memory(dst) != 'GM'"
    return [
        *placed("src", "L0C"),
        Aligned("dst", when="is_local(dst)"),
        Types("src dst", " ".join(map(",".join, _PAIRS))),
        *(_conversion(source, target) for source, target in _PAIRS),
        AtMost("params.nSize", 4095),
        Range("params.dstStride", 1, 2**32 - 1),
        UNIT_FLAG,
        Limit(
            f"memory(dst) == 'GM' and ({is_nz}) and type(dst) == 'float32'",
            "a channel split needs a float result in NZ format in GM",
            when=splits_channels,
        ),
        # Matmul does combine the two.
        Limit("params.unitFlag == 0", "a channel split cannot have a unitFlag", when=splits_channels, by="manual"),
        Multiple(
            "params.nSize",
            f"8 if {splits_channels} else 16",
            when=is_nz,
            help="a result in NZ format is whole fractals wide",
        ),
        Multiple("params.nSize", "32 // size(dst)", when=in_rows, help="a row on the chip is whole 32-byte blocks"),
        Aligned("dst", when=f"memory(dst) == 'GM' and ({is_nz})", by="manual"),
    ]


_NEWER = tuple(name for name, mode in _MODES.items() if not mode.everywhere)
_OLDER_MODES = Needs("has_row_fixpipe", "quantisation mode {params.quantPre}", when=f"params.quantPre in {_NEWER}")
_PER_COLUMN = tuple(name for name in _MODES if name.startswith("V"))
_TABLE = [
    Types("cbufWorkspace", "uint64", by="compiler"),
    Limit(
        f"params.quantPre in {_PER_COLUMN}",
        "quantPre is {params.quantPre}, which takes no tensor of parameters",
        when="given(cbufWorkspace)",
    ),
    *placed("cbufWorkspace", "L1"),
]
_WITH_SCALAR = tuple(name for name, mode in QUANT_MODES.items() if mode.scales)
_FINITE_SCALE = Never(
    "params.deqScalar >> 23 & 255 == 255 or params.deqScalar >> 23 & 255 == 0 and params.deqScalar >> 13 & 1023 != 0",
    "the scale in `deqScalar` is infinite, NaN or subnormal",
    when=f"params.quantPre in {_WITH_SCALAR}",
    by="manual",
    help="its low 32 bits are those of a float",
)
_TO_UB = "memory(dst) == 'UB'"
_SPLITS = f"{_TO_UB} and params.dualDstCtl != 0"
_FIXPIPE = [
    In("dst", "GM L1 UB"),
    Limit(
        f"how.isToUB == ({_TO_UB})",
        "{name(dst)} is in {memory(dst)}, but isToUB is {'true' if how.isToUB else 'false'}",
        when="is_local(dst)",
        help="pass a FixpipeConfig whose isToUB is true for UB, and false for L1",
    ),
    *_drain("how.format == 'NZ'", "params.isChannelSplit"),
    *_TABLE,
    _FINITE_SCALE,
    Multiple(
        "params.mSize",
        "32 // size(dst)",
        when="how.format == 'COLUMN_MAJOR' and is_local(dst)",
        help="a column on the chip is whole 32-byte blocks",
    ),
    AtMost("params.dualDstCtl", 2, when=_TO_UB),
    Limit(
        "params.quantPre == 'NoQuant' and not params.reluEn and how.format != 'COLUMN_MAJOR'",
        "dualDstCtl cannot be combined with quantPre, ReLU or a column-major result",
        when=_SPLITS,
        help="convert on the vector cores, or write to each with subBlockId",
    ),
    Limit(
        "params.mSize % 2 == 0",
        "mSize is {params.mSize}, but must be even to split on M",
        when=f"{_TO_UB} and params.dualDstCtl == 1",
        help="round mSize up to even; the second vector core then receives one surplus row",
    ),
    Multiple("params.nSize", 32, when=f"{_TO_UB} and params.dualDstCtl == 2", help="each half is whole fractals wide"),
]
# On dav-2201 the way into L1 keeps the fractal layout, whatever the configuration says.
_OLDER_NZ = "how.format == 'NZ' or memory(dst) == 'L1' and not chip.has_row_fixpipe"
_SEVERAL = f"not ({_OLDER_NZ}) and params.ndNum > 1"
_OLDER_FIXPIPE = [
    In("dst", "GM L1", when="not chip.has_cube_to_ub"),
    In("dst", "GM L1 UB"),
    Never("how.format == 'COLUMN_MAJOR'", "FixpipeParamsV220 cannot describe a column-major result"),
    _OLDER_MODES,
    *_drain(_OLDER_NZ, "params.isChannelSplit"),
    *_TABLE,
    _FINITE_SCALE,
    AtMost("params.mSize", 8192, on="dav-2201", when=f"not ({_OLDER_NZ})", by="manual"),
    AtMost("params.srcNdStride", 512, on="dav-2201", when=_SEVERAL, by="manual"),
]
_COPY = [In("dst", "GM L1"), _OLDER_MODES, *_drain("not params.nz2ndEn", "params.channelSplit")]
_MATRICES = [
    AtLeast("ndNum", 1, by="manual"),
    Range("srcNdStride", 1, 512, on="dav-2201", when="ndNum > 1", by="manual"),
    AtLeast("dstNdStride", 1, when="ndNum > 1", by="manual"),
    AtMost("dstNdStride", 65535, on="dav-2201", when="ndNum > 1"),
]

ROWS = [
    cube("Fixpipe", "FIX", "src", _FIXPIPE, f"{_NOTHING} or params.params.ndNum == 0 or params.params.dnNum == 0"),
    cube("FixpipeV220", "FIX", "src", _OLDER_FIXPIPE, f"{_NOTHING} or params.ndNum == 0 and not ({_OLDER_NZ})"),
    cube("CopyFromL0C", "FIX", "src", _COPY, _NOTHING),
    Op("cube.SetFixpipeNz2ndFlag", limits=_MATRICES, counts=["ndNum", "srcNdStride", "dstNdStride"]),
    # A call that only clears the unit flags may name any tensor, as one of the SDK's examples does.
    Op(
        "cube.SetFixPipeConfig",
        limits=[In("quantPre", "FIXBUF", by="manual", when="not isUnitFlag")],
        idle="core == 'vector'",
    ),
    Op("cube.SetFixpipePreQuantFlag"),
]
