"""The SIMT API. interpreter/simt runs what threads do together; what each does alone is a function of arrays here."""

from ascinterp.ops.simt import bits, conversions, maths, outside

__all__ = ["bits", "conversions", "maths", "outside"]
