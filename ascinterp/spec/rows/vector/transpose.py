"""Transposes and interleaves."""

from ascinterp.spec.table import plain

ROWS = plain("vector", "DeInterleave Interleave TransDataTo5HD Transpose")
