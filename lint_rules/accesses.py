"""Where an SDK call reads and writes UB, for the calls whose first byte is certain."""

from collections.abc import Iterator
from typing import NamedTuple

from ascinterp.lint_rules.analysis.step import Step
from ascinterp.lint_rules.analysis.values import AbstractBuffer, AbstractPointer
from ascinterp.spec.chips import BLOCK_BYTES

COPIES = ("copy.DataCopyCount", "copy.DataCopy", "copy.DataCopyPadIn", "copy.DataCopyPadOut")
# Calls that work lane by lane, from the first element of each tensor.
LANEWISE = tuple(
    f"vector.{name}"
    for name in (
        *("Abs", "Add", "AddRelu", "And", "Axpy", "Cast", "Div", "Duplicate", "Exp", "FusedMulAdd", "Ln", "Max"),
        *("Min", "Mul", "MulAddDst", "Neg", "Not", "Or", "Prelu", "Reciprocal", "Relu", "Rsqrt", "Sqrt", "Sub"),
    )
)
REGISTER_MOVES = ("reg.LoadAlign", "reg.StoreAlign")
OPERATIONS = frozenset(COPIES + LANEWISE + REGISTER_MOVES)
# Distributions that move single elements. The rest need a whole block.
NARROW = {"BRC_B8": 1, "BRC_B16": 2, "BRC_B32": 4, "E2B_B16": 16}
NARROW |= {"FIRST_ELEMENT_B8": 1, "FIRST_ELEMENT_B16": 2, "FIRST_ELEMENT_B32": 4}


class TensorUse(NamedTuple):
    parameter: str
    start: AbstractPointer
    pipe: str
    is_write: bool
    alignment: int = BLOCK_BYTES


def accesses(step: Step) -> Iterator[TensorUse]:
    if step.op not in OPERATIONS or step.run.core == "cube" or _moves_nothing(step):
        return
    if step.op in REGISTER_MOVES:
        # An address register adds an offset that lint does not follow.
        if "offset" not in step.call.arguments and (start := _in_ub(step, "addr")):
            alignment = NARROW.get((step.enumerator("dist") or "").removeprefix("DIST_"), BLOCK_BYTES)
            yield TensorUse("addr", start, "V", step.op == "reg.StoreAlign", alignment)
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
