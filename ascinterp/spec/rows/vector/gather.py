"""Calls that pick elements or blocks by offset or by pattern."""

from ascinterp.spec.table import plain

ROWS = plain("vector", "BilinearInterpolation Brcb Gather GatherMask Gatherb Scatter")
