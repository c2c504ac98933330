"""The three things that a step can read: a variable, a lane of a register, and an element of a memory."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ascinterp import ir
from ascinterp.machine.dtypes import Array, DType
from ascinterp.machine.memory import Buffer, Memory
from ascinterp.machine.region import Region
from ascinterp.machine.stack import Stack, sites

if TYPE_CHECKING:
    from ascinterp.machine.threads.stepping import JointResult
    from ascinterp.why.vf_calls import VfCall

MOST_LISTED = 4  # elements of one operand; more make a fan-in

MemoryKey = tuple[object, ...]  # names a memory alike in every replay


class NamedOperand(NamedTuple):
    """A tensor or a pointer that a call was given."""

    name: str  # of the variable, or nothing
    memory: Memory
    base: int  # where that variable starts
    start: int  # where the operand does
    dtype: DType
    is_written: bool


class RegisterOperand(NamedTuple):
    name: str
    node: int
    dtype: DType | None  # None for a mask
    is_written: bool  # the call replaces it, and only keeps it in the lanes that it merges
    maker: Execution | None


@dataclass(eq=False, slots=True)
class Execution:
    """One run of one statement."""

    statement: ir.Stmt | None
    stack: Stack
    who: str  # the core, and the thread
    sources: list[Read] = field(default_factory=list)  # numbers that its result is computed from
    placement: list[Read] = field(default_factory=list)  # numbers that chose its addresses and lengths
    name: str = ""  # of its result. Without one it is no step of its own, and hands on what it read
    operands: list[NamedOperand] = field(default_factory=list)
    registers: list[RegisterOperand] = field(default_factory=list)
    results: dict[int, str] = field(default_factory=dict)  # the registers that it wrote, by node
    warp: WarpShare | None = None
    depth: int = 0  # of the longest chain of executions behind it
    is_cut: bool = False  # some of its sources were dropped, to keep memory bounded


class WarpShare(NamedTuple):
    """One thread's part in a call that its warp made together."""

    call: JointResult
    executions: list[Execution | None]  # of each thread
    lane: int


class VariableRead(NamedTuple):
    name: str
    type: ir.Scalar
    value: Any
    maker: Execution | None


@dataclass(eq=False, slots=True)
class MemoryRead:
    key: MemoryKey
    buffer: Buffer
    offset: int
    dtype: DType
    time: int = -1  # only what was written before counts; -1 until the load happens
    data: bytes | None = None
    operand: NamedOperand | None = None
    bits: int = 0  # if only some of its bits matter, those
    call: VfCall | None = None  # the vector function that read it, whose earlier stores come first
    node: int = 0
    may_be_index: bool = False  # the user's own code loads it, and not as a field of a struct, such as the tiling
    member: str = ""  # if it is a field of a struct

    @property
    def has_happened(self) -> bool:
        return self.time >= 0 or self.call is not None

    @property
    def moment(self) -> int:
        return self.call.time if self.call else self.time


class LaneRead(NamedTuple):
    call: VfCall
    register: RegisterOperand
    dtype: DType | None  # None for a mask
    size: int  # of a lane; for a mask, the bits that each has
    lane: int | None  # None for all of a mask
    live: int  # the bytes of the register that matter


Read = VariableRead | MemoryRead | LaneRead


class FanIn(NamedTuple):
    """More elements than are worth listing, of which a few are followed."""

    first: Read
    last: Read
    size: int | None  # None if all that is known is that the sources lie between those two
    followed: list[Read]


def line_of(execution: Execution) -> Hashable:
    """What each turn of a loop has in common: the statement, and the calls that lead to it."""
    return execution.statement, *(site.location for site in sites(execution.stack))


def telling(values: Array, result: Array) -> list[int]:
    """Among many sources, the positions of those that say most: a NaN that spoils a sum, or a maximum itself."""
    if not result.size or values.dtype.kind not in "iuf" or result.dtype.kind not in "iuf":
        return []
    chosen = values == result[0] if np.isfinite(result[0]) else ~np.isfinite(values)
    return [int(position) for position in np.flatnonzero(chosen)[:2]]


def operand_for(operands: Sequence[NamedOperand], region: Region, is_written: bool) -> NamedOperand | None:
    """The one through which a call most likely reaches these bytes. That decides only their name and type."""
    memory = region.buffer.memory
    near = [each for each in operands if each.memory is memory and region.buffer.start <= each.start <= region.start]
    return max(near, key=lambda each: (each.start, each.is_written == is_written), default=None)
