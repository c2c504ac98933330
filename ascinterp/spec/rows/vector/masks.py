"""The mask register, and how it and a call's own arguments choose the live lanes."""

from ascinterp.spec.table import plain

ROWS = plain("vector", "ResetMask SetMaskBits SetMaskCount SetMaskLength SetMaskNorm")
