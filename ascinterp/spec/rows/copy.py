"""DataCopy and DataCopyPad."""

from ascinterp.spec.chips import VECTOR_COPIES
from ascinterp.spec.element_types import FLOATS, INTEGERS, REALS
from ascinterp.spec.limits import Aligned, AtLeast, AtMost, In, Limit, Multiple, Needs, Never, OneOf, Range, Types
from ascinterp.spec.positions import ALIGNMENTS
from ascinterp.spec.table import Op

MOST_ROWS = 4095
MOST_ROW_BYTES = 2**21 - 1

NO_ROWS = "params.blockCount == 0 or params.blockLen == 0"
SEVERAL_ROWS = "params.blockCount > 1"

_ROWS = AtMost("params.blockCount", MOST_ROWS, help="split the copy into several")
_OLDER_TYPES = f"{INTEGERS} {FLOATS} float64"
_TYPES = Types("src", _OLDER_TYPES, on="dav-2201", when="memory(dst) in ('GM', 'UB')", by="manual")
_ROUTE = "(memory(src), memory(dst))"
_ON_THE_OTHER_CORE = f"{_ROUTE} in chip.copy_routes and ({_ROUTE} in {VECTOR_COPIES}) == (core == 'cube')"
_INSTEAD = (
    "{'use Fixpipe' if memory(src) == 'L0C' else 'use LoadData' if memory(dst) in ('L0A', 'L0B') else "
    "'use DataCopyL1ToUB' if memory(dst) == 'UB' else 'copy through GM'}"
)
_TO_BIAS, _TO_FIXBUF = (f"memory(src) == 'L1' and memory(dst) == '{table}'" for table in ("BIAS", "FIXBUF"))
_PATH = [
    Limit(
        f"{_ROUTE} in chip.copy_routes",
        "this DataCopy cannot go from {memory(src)} to {memory(dst)} on {chip.name}",
        help=_INSTEAD,
    ),
    *(Aligned(operand, f"32 if is_local({operand}) else size({operand})") for operand in ("dst", "src")),
    Aligned("dst", ALIGNMENTS["BIAS"], when=_TO_BIAS),
    Aligned("dst", ALIGNMENTS["FIXBUF"], when=_TO_FIXBUF),
    _TYPES,
    Types("src", f"int32 {FLOATS}", on="dav-3510", when=_TO_BIAS, by="manual"),
    Types("src", f"int32 {REALS}", on="dav-2201", when=_TO_BIAS, by="manual"),
    Types("dst", "int32 float32", when=_TO_BIAS, by="manual"),
    Never(
        "type(src) == 'int4'",
        "{callee} does not take int4 on {chip.name}",
        on="dav-3510",
        when="memory(dst) == 'L1'",
        by="manual",
        help="copy it as int8_t",
    ),
]
_BURSTS = [
    _ROWS,
    *_PATH,
    Multiple(
        "params.blockLen",
        2,
        when=f"chip.has_wide_parameter_copies and bits(src) == 32 and {_TO_BIAS}",
        help="a 32-bit bias is copied 64 bytes at a time",
    ),
    AtLeast("params.dstStride", 1, when=f"{_TO_FIXBUF} and {SEVERAL_ROWS}", by="manual"),
]


def _copy(name: str, limits: list[Limit], idle: str) -> Op:
    return Op(f"copy.{name}", "", ["src"], ["dst"], limits, idle)


def _padded_rows(local: str, remote: str) -> list[Limit]:
    """`local` is the operand on the chip, and `remote` the one in GM."""
    with_gaps = f"chip.has_narrow_copy_strides and {SEVERAL_ROWS}"
    return [
        _ROWS,
        AtMost("params.blockLen", MOST_ROW_BYTES, help="it counts bytes: check for a subtraction that went below zero"),
        Multiple(
            "params.blockLen",
            f"size({local})",
            says=f"`blockLen` is {{params.blockLen}}, which is no whole number of {{type({local})}} elements",
            help="`blockLen` is in bytes: multiply the count by sizeof(T)",
        ),
        Range(f"params.{local}Stride", 0, 65535, when=with_gaps, help="the gap on the UB side is in 32-byte blocks"),
        Range(f"params.{remote}Stride", "-params.blockLen" if remote == "src" else 0, 2**40 - 1, when=with_gaps),
        Aligned(local),
        _TYPES,
    ]


def _loop(loop: str) -> list[Limit]:
    limits: list[Limit] = [AtMost(f"loops.{loop}Size", MOST_ROW_BYTES)]
    for direction, side in (("UB_TO_OUT", "Src"), ("OUT_TO_UB", "Dst")):
        stride, when = f"loops.{loop}{side}Stride", f"direction == '{direction}' and loops.{loop}Size > 1"
        says = f"`{loop}{side}Stride` is {{{stride}}} bytes, and steps through UB must be whole blocks"
        in_gm = f"loops.{loop}{'Dst' if side == 'Src' else 'Src'}Stride"
        limits += [
            AtMost(stride, MOST_ROW_BYTES, when=when),
            Multiple(stride, 32, when=when, rule="misaligned", says=says),
            AtMost(in_gm, 2**40 - 1, when=when),
        ]
    return limits


_COUNTED_BYTES = "(count * (size(src) * 8 if is_local(dst) and is_local(src) else bits(src)) // 8)"
WHOLE_BLOCKS = Limit(
    f"{_COUNTED_BYTES} % 32 == 0",
    f"DataCopy moves whole 32-byte blocks, so it drops the last {{{_COUNTED_BYTES} % 32}} of these "
    f"{{{_COUNTED_BYTES}}} bytes",
    exemption="dropped-tail",
    help="use DataCopyPad, which moves any number of bytes",
)
_MARGINS = [
    AtMost(f"pad.{side}Padding", "32 // size(dst)", when="mode != 'Compact'", help="it counts elements, not bytes")
    for side in ("left", "right")
]

ROWS = [
    _copy("DataCopyCount", [*_PATH, WHOLE_BLOCKS], f"count == 0 or {_ON_THE_OTHER_CORE}"),
    _copy("DataCopy", _BURSTS, f"{NO_ROWS} or {_ON_THE_OTHER_CORE}"),
    _copy("DataCopyEnhanced", _BURSTS, f"{NO_ROWS} or memory(src) == 'L0C' or {_ON_THE_OTHER_CORE}"),
    Op(
        "copy.DataCopyPadIn",
        "MTE2",
        ["src"],
        ["dst"],
        [
            In("dst", "UB L1"),
            Needs("has_padded_copy_to_l1", "DataCopyPad to L1", when="memory(dst) == 'L1'"),
            *_padded_rows("dst", "src"),
            *_MARGINS,
        ],
        idle=f"{NO_ROWS} or core == 'cube' and memory(dst) == 'UB' or core == 'vector' and memory(dst) == 'L1'",
    ),
    Op("copy.DataCopyPadOut", "MTE3", ["src"], ["dst"], _padded_rows("src", "dst"), f"core == 'cube' or {NO_ROWS}"),
    Op(
        "copy.SetPadValue",
        limits=[
            OneOf("position", "VECIN VECOUT MAX", by="manual"),
            Types("T", _OLDER_TYPES, on="dav-2201", by="manual"),
        ],
    ),
    Op("copy.SetLoopModePara", limits=[*_loop("loop1"), *_loop("loop2")]),
    Op("copy.ResetLoopModePara"),
]
