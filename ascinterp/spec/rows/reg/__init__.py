"""The Reg API. Nearly all of its limits are static_asserts."""

from ascinterp.spec.rows.reg import arithmetic, conversions, lanes, masks, memory

ROWS = [row for module in (arithmetic, conversions, lanes, masks, memory) for row in module.ROWS]
