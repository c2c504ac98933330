"""LocalMemAllocator."""

from ascinterp.spec.limits import Limit
from ascinterp.spec.table import Op, plain

_ELSEWHERE = "position {position} is not in this allocator's memory, {hardware}"

ROWS = [
    Op("allocator.Alloc", limits=[Limit("memory_behind(position) == hardware", _ELSEWHERE, by="compiler")]),
    *plain("allocator", "New GetCurAddr"),
]
