"""LocalMemAllocator. Its value is the next free address."""

from ascinterp.spec.table import plain

ROWS = plain("allocator", "Alloc GetCurAddr New")
