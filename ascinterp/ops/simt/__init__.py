"""The SIMT API. interpreter/simt runs what threads do together; what each does alone is a function of arrays here."""

from ascinterp.ops.simt import outside
from ascinterp.ops.simt.lanewise import lanewise

__all__ = ["lanewise", "outside"]
