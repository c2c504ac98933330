"""Where an SDK call reads and writes UB, for the calls whose first byte is certain."""

from collections.abc import Iterator
from typing import NamedTuple

from ascinterp.lint_rules.analysis.step import Step
from ascinterp.lint_rules.analysis.values import AbstractBuffer, AbstractPointer
from ascinterp.spec.table import rows_of

COPIES = ("copy.DataCopyCount", "copy.DataCopy", "copy.DataCopyPadIn", "copy.DataCopyPadOut")
# Calls that work lane by lane, from the first element of each tensor.
LANEWISE = ("vector.Duplicate", *(row.name for row in rows_of("vector") if row.steps))
REGISTER_MOVES = ("reg.LoadAlign", "reg.StoreAlign")
OPERATIONS = frozenset(COPIES + LANEWISE + REGISTER_MOVES)


class TensorUse(NamedTuple):
    parameter: str
    start: AbstractPointer
    pipe: str
    is_write: bool


def accesses(step: Step) -> Iterator[TensorUse]:
    if step.op not in OPERATIONS or step.run.core == "cube" or _moves_nothing(step):
        return
    if step.op in REGISTER_MOVES:
        # An address register adds an offset that lint does not follow.
        if "offset" not in step.call.arguments and (start := _in_ub(step, "addr")):
            yield TensorUse("addr", start, "V", step.op == "reg.StoreAlign")
        return
    pipe = "V"
    if step.op in COPIES and "GlobalTensor" in (step.handle("src"), step.handle("dst")):
        pipe = "MTE2" if step.handle("src") == "GlobalTensor" else "MTE3"
    elif step.op in COPIES and not (_in_ub(step, "src") and _in_ub(step, "dst")):
        return
    # One source of these forms is a single element.
    sources = () if "scalarIndex" in step.call.statics else ("src", "src0", "src1")
    for name in (*sources, "dst"):
        if step.handle(name) == "LocalTensor" and (start := _in_ub(step, name)):
            yield TensorUse(name, start, pipe, name == "dst")


def _moves_nothing(step: Step) -> bool:
    sizes = [step.value(name) for name in ("count", "repeats") if name in step.call.arguments]
    return 0 in (*sizes, step.field("params", "blockCount"), step.field("params", "blockLen"))


def _in_ub(step: Step, name: str) -> AbstractPointer | None:
    start = step.value(name)
    return (
        start
        if isinstance(start, AbstractPointer) and isinstance(start.base, AbstractBuffer) and start.base.memory == "UB"
        else None
    )
