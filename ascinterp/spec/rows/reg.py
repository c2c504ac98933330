"""The Reg API."""

from ascinterp.spec.effort import ACROSS_LANES, HALF_RATE, INTEGER_HALF_RATE, MULTIPLY, SPECIAL, Effort
from ascinterp.spec.limits import Aligned
from ascinterp.spec.table import Op, plain

# Distributions that move single elements. The rest need a whole block.
_LOADED = "1 if dist == 'DIST_BRC_B8' else 2 if dist == 'DIST_BRC_B16' else 4 if dist == 'DIST_BRC_B32' else "
_LOADED += "16 if dist == 'DIST_E2B_B16' else 32"
_STORED = "1 if dist == 'DIST_FIRST_ELEMENT_B8' else 2 if dist == 'DIST_FIRST_ELEMENT_B16' else "
_STORED += "4 if dist == 'DIST_FIRST_ELEMENT_B32' else 32"


def _start(unit: str, instead: str) -> Aligned:
    return Aligned(
        "addr", unit, when="not given(offset)", help=f"use {instead}, or lay the data out on aligned addresses"
    )


ROWS = [
    Op("reg.LoadAlign", "V", reads=["addr"], limits=[_start(_LOADED, "LoadUnAlignPre and LoadUnAlign")]),
    Op("reg.StoreAlign", "V", writes=["addr"], limits=[_start(_STORED, "StoreUnAlign and StoreUnAlignPost")]),
    *plain(
        "reg",
        "AbsSub And Cast ClearSpr Compare Compares CreateAddrReg CreateMask Duplicate LeakyRelu Load LoadMask "
        "LoadUnAlign LoadUnAlignPre LocalMemBar MaskAnd MaskMov MaskNot MaskOr MaskSel MaskXor Max Maxs Min Mins "
        "Move MoveMask MulDstAdd MulsCast Not Or Prelu Relu Select ShiftLeft ShiftLefts ShiftRight ShiftRights "
        "Store StoreMask StoreMaskUnAlign StoreSqueezed StoreUnAlign StoreUnAlignPost UpdateMask Xor",
    ),
    *plain("reg", "Abs Add AddC Adds Arange Neg Sub SubC", INTEGER_HALF_RATE),
    *plain("reg", "Axpy Mul MulAddDst Mull Muls", MULTIPLY),
    *plain("reg", "Gather GatherB LoadBlocks Scatter StoreBlocks Truncate", HALF_RATE),
    *plain("reg", "Exp Ln Log10 Log2 Sqrt", SPECIAL),
    *plain("reg", "Div", Effort("special", emulation="Div")),
    *plain("reg", "ExpSub", Effort("special", lane_bytes=4)),
    *plain("reg", "DeInterleave Interleave Pack PairReduceElem Reduce ReduceDataBlock UnPack", ACROSS_LANES),
    *plain("reg", "MaskDeInterleave MaskInterleave MaskPack MaskUnPack", ACROSS_LANES),
    *plain("reg", "GatherLanes MaskGenWithRegTensor Unsqueeze", Effort("cross", cycles=4)),
    *plain("reg", "Squeeze", Effort("cross", cycles=5)),
    *plain("reg", "Histograms", Effort("cross", cycles=8)),
]
