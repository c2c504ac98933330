"""TPipe, TBufPool and TBuf."""

from ascinterp.spec.chips import MOST_BUFFERS
from ascinterp.spec.element_types import INTEGERS, REALS
from ascinterp.spec.limits import AtMost, Limit, Multiple, Range, Types
from ascinterp.spec.table import Op, plain

_IN_THE_POOLS_MEMORY = Limit(
    "memory_behind(where) == memory_behind(position)",
    "a pool in {memory_behind(position)} cannot give memory to position {where}",
    by="manual",
)
_STACK_IN_UB = Limit("memory_behind(position) == 'UB'", "only UB has a stack buffer", by="manual")

ROWS = [
    Op("tpipe.InitQueue", limits=[Range("count", 1, MOST_BUFFERS, "`num`")]),
    Op("tpipe.InitTBuf", limits=[_IN_THE_POOLS_MEMORY]),
    Op("tpipe.InitBufPool", limits=[_IN_THE_POOLS_MEMORY]),
    Op(
        "tpipe.NewPool",
        limits=[
            Limit(
                "memory_behind(position) in ('UB', 'L1')", "a TBufPool is in UB or L1, not at {position}", by="compiler"
            ),
            AtMost("capacity", 16, "`bufIDSize`", by="manual"),
        ],
    ),
    Op("tpipe.PopStackTensor", limits=[Types("tensor", f"{INTEGERS} {REALS}", by="manual"), _STACK_IN_UB]),
    Op("tpipe.Get", limits=[Multiple("offset", 32, "`bufOffset`", by="manual", rule="misaligned")]),
    *plain("tpipe", "New Init Reset Destroy DestroyWithoutPipeAll GetTPipePtr AddToQueue ClearQueue"),
    *plain("tpipe", "NewTBuf PlaceTBuf ResetPool GetPoolAddress SetPoolAddress"),
]
