"""SetDeqScale, and CastDequant from int16 to half-blocks of 8-bit integers."""

from ascinterp.spec.table import plain

ROWS = plain("vector", "CastDequant SetDeqScale SetDeqTable")
