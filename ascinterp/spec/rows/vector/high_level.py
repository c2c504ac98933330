"""What the rows of high-level calls share: types that depend on who objects, overlap, and scratch space."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ascinterp.spec.effort import ORDINARY, Effort
from ascinterp.spec.limits import Aligned, Apart, In, Limit, Multiple, Room, Types, in_ub
from ascinterp.spec.table import NO_ORDER, Destroys, Op, OwnOrder

IN_REGISTERS = "chip.has_library_in_registers"
IN_STEPS = f"not {IN_REGISTERS}"
PAD_ROWS = "pad each row, as DataCopyPad does"
ASKS_SCALAR_CODE = OwnOrder(before=[("V", "S")])  # in some forms, scalar code looks at a step's result

Extents = Mapping[str, str]  # the bytes that the call touches, by operand


class ScratchUse(NamedTuple):
    """A call's use of its `scratch` parameter, or without one of the UB that the TPipe leaves."""

    when: str  # the chip's code works in it
    least: int | str = 32  # bytes without which that code goes wrong
    stated: int | str = 0  # the minimum that Get...TmpSize gives, if that is more
    written: int | str = 0  # bytes at its start that are sure to be overwritten, if that is not `least`


def call(
    name: str,
    reads: Extents,
    writes: Extents,
    limits: Sequence[Limit] = (),
    scratch: ScratchUse | None = None,
    idle: str = "False",
    destroys: Sequence[Destroys] = (),
    effort: Effort = ORDINARY,
    orders: OwnOrder = NO_ORDER,
) -> Op:
    """A call on pipe V, whose tensors each start on a block of UB."""
    limits = [*in_ub(*writes, *reads, even_if_idle=True), *limits]
    if scratch:
        limits += _scratch_limits(scratch, {**writes, **reads})
        on_stack = f"not given(scratch) and ({scratch.when})"
        destroys = [
            *destroys,
            Destroys("scratch", scratch.written or scratch.least, when=scratch.when),
            Destroys("UB", scratch.least, offset="state.stack_start", when=on_stack),
        ]
    idle = f"core == 'cube' or {idle}"
    return Op(f"vector.{name}", "V", [*reads], [*writes], limits, idle, (), destroys, effort, orders=orders)


def _scratch_limits(scratch: ScratchUse, operands: Extents) -> list[Limit]:
    is_used, is_unused = scratch.when, f"not ({scratch.when})"
    written = str(scratch.written or scratch.least)
    limits: list[Limit] = []
    if is_used != "False":
        limits += [*in_ub("scratch", when=is_used), Room("scratch", scratch.least, when=is_used)]
        limits += [Apart("scratch", written, *each, when=is_used) for each in operands.items()]
    if scratch.stated:
        limits.append(Room("scratch", scratch.stated, when=is_used, by="manual"))
    if is_used != "True":
        limits += [In("scratch", "UB", when=is_unused, by="manual"), Aligned("scratch", when=is_unused, by="manual")]
        limits += [Apart("scratch", "1", *each, when=is_unused, by="manual") for each in operands.items()]
    return limits


def element_types(operands: str, allowed: str, in_steps: str = "") -> list[Limit]:
    """Only the code that works in registers has a static_assert. `in_steps` is the other code's list, if it differs."""
    return [
        Types(operands, allowed, when=IN_REGISTERS, by="compiler"),
        Types(operands, in_steps or allowed, when=IN_STEPS, by="manual"),
    ]


def whole_rows(columns: str, operand: str) -> Limit:
    what = f"the size in bytes of a row of `{columns.rpartition('.')[2]}` elements"
    return Multiple(f"{columns} * size({operand})", 32, what, help=PAD_ROWS)
