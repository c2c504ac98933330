"""Compare, which gives a bit for each element, Select, which reads such bits, and the register between them."""

from ascinterp.spec.table import plain

ROWS = plain("vector", "Compare GetCmpMask Select SetCmpMask")
