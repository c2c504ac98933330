"""Scalar utilities: bit counting, conversions, and access to GM around the data cache."""

from ascinterp.spec.table import plain

ROWS = plain(
    "scalar",
    "Bits Cast DataCacheCleanAndInvalid GetUintDivMagicAndShift ReadGmByPassDCache WriteGmByPassDCache bcnt0 "
    "bcnt1 clz dcci sff0 sff1 sflbits sqrt",
)
