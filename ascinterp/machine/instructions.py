"""The instructions that a vector function ran, as the barrier check and a cycle model see them."""

from typing import NamedTuple

from ascinterp.machine.dtypes import DType
from ascinterp.machine.stack import Stack


class Opcode(NamedTuple):
    name: str  # the current spelling, such as "LoadAlign"
    unit: str  # "compute", "mask", "load", "store", "scalar load", "scalar store", "address" or "barrier"
    dtype: DType | None = None  # of the first source register, or else of the result
    # A distribution, a kind of reduction, a cast's result type, "MERGING" or "SUBNORMALS". A barrier's "EARLIER LATER".
    variant: str = ""
    stride: int = 1  # between the 32-byte blocks of a load or store


class Outline(tuple[str, ...]):
    """Names of instructions that only sketch what the SDK does for a LocalTensor call."""


class Instruction(NamedTuple):
    """Registers are numbered from 1, one number for each variable. Masks that scalar code decides are negative."""

    opcode: Opcode
    stack: Stack
    reads: tuple[int, ...]
    writes: tuple[int, ...]
    moved: int  # bytes between UB and registers, whatever the mask
    end: int  # how many nodes of the trace it and the instructions before it make
    turns: int  # how many loop iterations the call has begun so far
