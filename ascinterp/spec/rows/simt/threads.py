"""What threads do together: coordinates, barriers, atomics and warp calls."""

from ascinterp.spec.element_types import B32, B64
from ascinterp.spec.limits import Limit, Range, Types
from ascinterp.spec.table import Op, plain

WARP_SIZE = 32
MAX_THREADS = 2048  # in a block
DEFAULT_LAUNCH_BOUND = 1024

_INTEGERS = f"{B32} {B64}"
_ATOMIC_TYPES = {
    **dict.fromkeys(("Add", "Max", "Min"), f"{_INTEGERS} float32 float16 bfloat16"),
    **dict.fromkeys(("Sub", "Exch", "Cas"), f"{_INTEGERS} float32"),
    **dict.fromkeys(("And", "Or", "Xor"), _INTEGERS),
    **dict.fromkeys(("Inc", "Dec"), "uint32 uint64"),
}
_WIDTH = Limit(
    f"width == 1 or (0 < width <= {WARP_SIZE} and width % 2 == 0)",
    f"`width` is {{width}}, but must be an even number up to {WARP_SIZE}",
)


def _atomic(name: str, types: str) -> Op:
    return Op(f"simt.Atomic{name}", "", ["address"], ["address"], [Types("T", types, by="compiler")])


ROWS = [
    Op("simt.ThreadIdx", limits=[Range("axis", 0, 2, by="compiler")]),
    *plain("simt", "BlockDim BlockIdx GridDim Barrier Fence BlockFence LaneId Ballot Invalidate Space"),
    *(_atomic(name, types) for name, types in _ATOMIC_TYPES.items()),
    Op("simt.Shuffle", limits=[_WIDTH]),
    *(
        Op(f"simt.Reduce{name}", limits=[Types("value", f"{B32} float32 float16", by="compiler")])
        for name in ("Add", "Max", "Min")
    ),
]
