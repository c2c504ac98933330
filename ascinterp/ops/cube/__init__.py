"""The cube core: moves into L1 and L0, matrix multiplication, and moves out of L0C.

As in the SDK, a call on the wrong kind of core does nothing, so a mixed kernel need not guard it.
"""

from ascinterp.ops.cube import copies, fixpipe, loads, matmul, mmad, unfold

__all__ = ["copies", "fixpipe", "loads", "matmul", "mmad", "unfold"]
