"""The cube core: moves into L1 and L0, matrix multiplication, and moves out of L0C."""

from ascinterp.spec.rows.cube import copies, fixpipe, loads, matmul, mmad

ROWS = [row for module in (copies, fixpipe, loads, matmul, mmad) for row in module.ROWS]
