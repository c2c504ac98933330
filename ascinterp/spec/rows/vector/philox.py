"""The counter-based random numbers of Salmon, Moraes, Dror and Shaw (2011): Philox with four words of 32 bits."""

from ascinterp.spec.table import plain

ROWS = plain("vector", "PhiloxRandom")
