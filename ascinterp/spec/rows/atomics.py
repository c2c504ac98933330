"""Copies that combine with what GM holds, and scalar atomics."""

from ascinterp.spec.table import plain

ROWS = plain(
    "atomics",
    "AtomicAdd AtomicCas AtomicExch AtomicMax AtomicMin DisableDmaAtomic SetAtomicAdd SetAtomicMax SetAtomicMin "
    "SetAtomicType",
)
