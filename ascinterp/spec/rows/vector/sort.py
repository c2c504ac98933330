"""Sorting and merging records of a score and an index, largest score first. Equal scores keep their order."""

from ascinterp.spec.effort import ACROSS_LANES
from ascinterp.spec.table import plain

ROWS = [*plain("vector", "Extract GetMrgSortResult MrgSort"), *plain("vector", "Sort", ACROSS_LANES)]
