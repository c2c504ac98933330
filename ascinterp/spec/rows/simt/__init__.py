"""Calls that only SIMT threads make."""

from ascinterp.spec.rows.simt import alone, threads

ROWS = [*threads.ROWS, *alone.ROWS]
