"""Calls that only SIMT threads make."""

from ascinterp.spec.rows.simt import threads

ROWS = [*threads.ROWS]
