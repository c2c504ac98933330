"""The ways in which a call's destination may not overlap its sources."""

from functools import lru_cache

import numpy as np

from ascinterp import ir
from ascinterp.findings import Finding
from ascinterp.machine.core import Core, Fault
from ascinterp.machine.dtypes import Array
from ascinterp.machine.stack import RunSite, users_call
from ascinterp.ops.vector.lanes import LaneLayout
from ascinterp.ops.vector.operands import Operand, name_of


def _units(layout: LaneLayout, unit: int) -> tuple[Array, Array]:
    addresses, repeats = layout.addresses()
    each = max(layout.bits // 8, 1) // unit
    return (addresses[:, None] // unit + np.arange(each)).reshape(-1), repeats.repeat(each)


@lru_cache(maxsize=512)
def _hazard(target: LaneLayout, source: LaneLayout, distance: int) -> str | None:
    """Gives "carried" if a repeat reads what an earlier one wrote, "partial" if a repeat's operands are shifted."""
    unit = int(np.gcd.reduce([max(target.bits // 8, 1), max(source.bits // 8, 1), distance]))
    written, writers = _units(target, unit)
    read, readers = _units(source, unit)
    read = read + distance // unit
    places, first = np.unique(written, return_index=True)
    at = np.minimum(np.searchsorted(places, read), places.size - 1)
    if ((places[at] == read) & (writers[first[at]] < readers)).any():
        return "carried"
    if target[:2] == source[:2]:
        repeats = target.lanes.repeats
        if np.isin((read * repeats + readers)[read != written], written * repeats + writers).any():
            return "partial"
    return None


@lru_cache(maxsize=512)
def rewrites(target: LaneLayout) -> bool:
    """Whether two repeats write the same place, so that their order matters."""
    return _hazard(target, target, 0) == "carried"


def hazard(target: Operand, source: Operand) -> str | None:
    written, read = target.region, source.region
    if read.high <= written.low or written.high <= read.low:
        return None
    if any(region.high > region.buffer.end for region in (written, read)):
        return None  # the overrun is the fault
    distance = source.tensor.offset - target.tensor.offset
    if distance == 0 and target.layout == source.layout and target.is_one_piece:
        return None
    return _hazard(target.layout, source.layout, distance)


def _finding(core: Core, target: Operand, source: Operand, kind: str, exemption: str = "") -> Finding:
    call = core.stack[0].callee
    written, read = name_of(core, target.role, target.tensor), name_of(core, source.role, source.tensor)
    spans = [f"UB {each.region.low:#06x}..{each.region.high:#06x}" for each in (target, source)]
    where = f"writes {spans[0]} and reads {spans[1]}"
    message = {
        "carried": f"{call} writes {written} over elements of {read} that a later repeat has yet to read",
        "partial": f"{call} allows {written} and {read} to coincide, but here they overlap in part",
        "any": f"{call} does not allow {written} to overlap {read}",
    }[kind]
    help = "give the result a buffer of its own"
    return core.finding("operand-overlap", message, label=where, help=help, exemption=exemption)


def report_overlap(core: Core, target: Operand, source: Operand, kind: str, exemption: str = "") -> None:
    """The run goes on with what was meant: every source is read before anything is written."""
    buffer = target.tensor.buffer
    is_librarys = core.stack[0].is_in_library and buffer is source.tensor.buffer
    if is_librarys and not _is_passed_twice(users_call(core.stack)[0], buffer.name):
        exemption = "within-a-library-call"
    core.machine.report(_finding(core, target, source, kind, exemption))


def _is_passed_twice(call: RunSite, name: str) -> bool:
    """If it is, the overlap is the caller's choice, and not how the library lays out its scratch space."""
    if not call.owner or not call.statement:
        return False
    parts: set[ir.Expr] = set()  # the variables that are made from it, as by `x[8]`

    def is_part(expr: ir.Expr) -> bool:
        return ir.name_of(expr) == name or not parts.isdisjoint(expr.walk())

    for each in ir.walk(call.owner.body):
        if isinstance(each, ir.Assign) and isinstance(each.target.type, ir.Handle) and is_part(each.value):
            parts.add(each.target)
        elif isinstance(each, ir.Intrinsic) and each.result and isinstance(each.result.type, ir.Handle):
            parts.update([each.result] if any(map(is_part, each.expressions())) else [])
    return sum(map(is_part, call.statement.expressions())) > 1


def check_in_place(core: Core, target: Operand, *sources: Operand) -> None:
    """The general rule: a call may work in place, as long as no repeat spoils another's input."""
    for source in sources:
        if kind := hazard(target, source):
            report_overlap(core, target, source, kind)


def check_apart(core: Core, target: Operand, *sources: Operand) -> None:
    for source in sources:
        if target.region.overlap(source.region):
            raise Fault(_finding(core, target, source, "any"))
