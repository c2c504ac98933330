"""Copies and fills that only the cube's memories have."""

from ascinterp.spec.element_types import B8, B16, B32, FLOAT4, FLOAT8, FLOATS
from ascinterp.spec.limits import AtLeast, AtMost, In, Limit, Multiple, Needs, Range, Types
from ascinterp.spec.rows.copy import MOST_ROWS, NO_ROWS, WHOLE_BLOCKS
from ascinterp.spec.rows.copy_nd import NO_MATRIX, into_l1
from ascinterp.spec.rows.cube.forms import cube, placed
from ascinterp.spec.table import Op, OwnOrder

_TO_UB = [
    AtMost("subBlockId", 1, on="dav-3510", by="compiler"),
    Needs("has_cube_to_ub", "copy from L1 to UB"),
    *placed("dst", "UB"),
    *placed("src", "L1"),
]
_BY_COLUMNS = [
    *placed("dst", "L1"),
    AtMost("params.dnNum", 4095),
    AtMost("params.nValue", 16384),
    *into_l1("enableSmallC0"),
    AtMost("params.dValue", 2**21 - 1),
    AtMost("params.srcDnMatrixStride", 2**40 - 1, when="params.dnNum > 1"),
    Range("params.srcDValue", 1, 2**40 - 1, when="params.dValue > 1", by="manual"),
    Multiple("params.nValue", 2, when="bits(dst) == 4", by="manual"),
    Types("dst", f"{B8} {B16} {B32} {FLOATS} {FLOAT4} {FLOAT8} float8_e8m0", by="manual"),
]
_FROM_UB = [
    *placed("dst", "L1"),
    *placed("src", "UB"),
    Limit("params.ndNum == 1", "ndNum is {params.ndNum}, but must be 1 in a copy from UB"),
    AtMost("params.nValue", 16384),
    *into_l1("False"),
    AtLeast("params.srcDValue", 1, when="params.nValue > 1", by="manual"),
]
_FILL = [
    In("dst", "L1", when="not chip.has_direct_l0_writes"),
    *placed("dst", "L0A L0B L1"),
    Limit("bits(dst) in (16, 32)", "Fill takes 16- and 32-bit types, not {type(dst)}", help="use ReinterpretCast"),
    *(AtMost(f"params.{name}", 32767) for name in ("repeatTimes", "blockNum", "dstGap")),
]
_REARRANGES = OwnOrder(before=[("V", "MTE3")])  # on the vector pipe first

ROWS = [
    cube("CopyBlocksToUB", "MTE1", "src", [*_TO_UB, AtMost("params.blockCount", MOST_ROWS)], NO_ROWS),
    cube("CopyCountToUB", "MTE1", "src", [*_TO_UB, WHOLE_BLOCKS], "count == 0"),
    cube("CopyDn2Nz", "MTE2", "src", _BY_COLUMNS, "params.dnNum == 0 or params.nValue == 0 or params.dValue == 0"),
    Op("cube.CopyNd2Nz", "MTE3", ["src"], ["dst"], _FROM_UB, f"core == 'cube' or {NO_MATRIX}", orders=_REARRANGES),
    cube("Fill", "", "", _FILL, "params.repeatTimes == 0 or params.blockNum == 0"),
]
