"""The Reg API."""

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
        "Abs AbsSub Add AddC Adds And Arange Axpy Cast ClearSpr Compare Compares CreateAddrReg CreateMask "
        "DeInterleave Div Duplicate Exp ExpSub Gather GatherB GatherLanes Histograms Interleave LeakyRelu Ln Load "
        "LoadBlocks LoadMask LoadUnAlign LoadUnAlignPre LocalMemBar Log10 Log2 MaskAnd MaskDeInterleave "
        "MaskGenWithRegTensor MaskInterleave MaskMov MaskNot MaskOr MaskPack MaskSel MaskUnPack MaskXor Max Maxs "
        "Min Mins Move MoveMask Mul MulAddDst MulDstAdd Mull Muls MulsCast Neg Not Or Pack PairReduceElem Prelu "
        "Reduce ReduceDataBlock Relu Scatter Select ShiftLeft ShiftLefts ShiftRight ShiftRights Sqrt Squeeze "
        "Store StoreBlocks StoreMask StoreMaskUnAlign StoreSqueezed StoreUnAlign StoreUnAlignPost Sub SubC "
        "Truncate UnPack Unsqueeze UpdateMask Xor",
    ),
]
