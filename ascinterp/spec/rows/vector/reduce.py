"""Reductions of pairs, blocks, repeats and whole tensors, adding in the order that each chip does."""

from ascinterp.spec.table import plain

ROWS = plain("vector", "LastExtreme LastSum ReduceAll ReduceDataBlock ReducePairElem ReduceRepeat")
