"""Filling GM with one value."""

from ascinterp.spec.table import plain

ROWS = plain("fill", "InitGlobalMemory InitOutput")
