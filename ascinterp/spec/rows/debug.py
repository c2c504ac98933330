"""printf, assertions and tensor dumps."""

from ascinterp.spec.table import plain

ROWS = plain("debug", "DumpPointer DumpRegister DumpTensor Fail Trap printf")
