"""Reg instructions that fill lanes, move data between them, or combine them."""

from ascinterp.spec.effort import ACROSS_LANES, Effort
from ascinterp.spec.element_types import B8, B16, B32, B64, FLOATS, INTEGERS, REALS
from ascinterp.spec.limits import Limit, OneOf
from ascinterp.spec.rows.reg.forms import (
    MERGES,
    ZEROING,
    as_declared,
    holdable,
    instruction,
    must,
    paired_if_wide,
    takes,
)
from ascinterp.spec.table import plain

_SHUFFLE = [
    holdable("a"),
    paired_if_wide("a"),
    must("a.registers == 2", "takes 64-bit elements only in RegTraitNumTwo registers", "size(a) == 8"),
]
_PACK = takes("dst a", "uint8,uint16 uint8,int16 uint16,uint32 uint16,int32 uint32,uint64 uint32,int64")
_UNPACK = takes("dst a", "uint16,uint8 int16,int8 uint32,uint16 int32,int16 uint64,uint32 int64,int32")
_GATHER = [
    holdable("a"),
    must("size(a) <= 4", "between registers takes elements of at most 32 bits"),
    takes("b", "uint8 uint16 uint32"),
    must("size(b) == size(a)", "needs indices as wide as its elements"),
    paired_if_wide("a"),
]
_HISTOGRAMS = [takes("dst a", "uint16,uint8"), must("part in ('BIN0', 'BIN1')", "has only the bins BIN0 and BIN1")]


def _lowest(register: str) -> Limit:
    return OneOf("part", "LOWEST", "the part of a RegTraitNumTwo", when=f"{register}.registers == 2", by="manual")


def _reduction(types: str, widens: str) -> list[Limit]:
    """`widens` is when a sum of 16-bit integers has 32 bits."""
    wide = f"kind == 'SUM' and type(a) in ('int16', 'uint16') and {widens}"
    return [
        takes("a", types),
        OneOf("kind", "SUM MAX MIN", "the ReduceType", by="compiler"),
        takes("dst a", "int32,int16 uint32,uint16", wide),
        must("type(dst) == type(a)", "of {type(a)} cannot give {type(dst)}", f"not ({wide})"),
        ZEROING,
        paired_if_wide("a"),
    ]


_REDUCING = Effort("cross", half_rate="on widening sums")

ROWS = [
    *plain("reg", "TakeHalf PutHalf"),
    instruction(
        "Move",
        [
            takes("a", f"bool {INTEGERS} {FLOATS}"),
            must("mode == 'MERGING'", "with a mask has only the MERGING mode"),
            as_declared("T", "a"),
            paired_if_wide("a"),
        ],
    ),
    instruction("Duplicate", [holdable("dst"), MERGES, as_declared("T", "dst"), paired_if_wide("dst")]),
    *(instruction(name, _SHUFFLE, ACROSS_LANES) for name in ("Interleave", "DeInterleave")),
    instruction("Pack", [_PACK, paired_if_wide("a"), paired_if_wide("dst"), _lowest("a")], ACROSS_LANES),
    instruction("UnPack", [_UNPACK, paired_if_wide("a"), paired_if_wide("dst"), _lowest("dst")], ACROSS_LANES),
    instruction("GatherLanes", _GATHER, Effort("cross", cycles=4)),
    instruction("Squeeze", [takes("a", f"{B8} {B16} {B32} {REALS}"), paired_if_wide("a")], Effort("cross", cycles=5)),
    instruction("Unsqueeze", [takes("dst", f"{B8} {B16} {B32}"), paired_if_wide("dst")], Effort("cross", cycles=4)),
    instruction("Histograms", _HISTOGRAMS, Effort("cross", cycles=8)),
    instruction("Reduce", _reduction(f"{B16} {B32} {B64} {REALS}", "True"), _REDUCING),
    instruction("ReduceDataBlock", _reduction(f"{B16} {B32} {REALS}", "type(dst) != type(a)"), ACROSS_LANES),
    instruction("PairReduceElem", [takes("a", REALS), ZEROING, paired_if_wide("a")], ACROSS_LANES),
]
