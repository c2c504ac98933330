"""The memory that Matmul objects share."""

from ascinterp.spec.table import plain

ROWS = plain("shared_space", "Start End")
