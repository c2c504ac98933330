"""The bytes that an SDK call is sure to read and write, and its pipe, from its row."""

from collections.abc import Iterator
from typing import NamedTuple

from ascinterp import ir
from ascinterp.lint_rules.analysis.facts import Facts, known_value
from ascinterp.lint_rules.analysis.order import SureAccess
from ascinterp.lint_rules.analysis.sdk import element_size
from ascinterp.lint_rules.analysis.step import Step, handle_class
from ascinterp.lint_rules.analysis.values import (
    AbstractBuffer,
    AbstractPointer,
    AbstractValue,
    Linear,
    PlacedBuffer,
    QueueBuffer,
)
from ascinterp.spec.chips import BLOCK_BYTES, CORE_PIPES
from ascinterp.spec.table import row_of

FAMILIES = ("copy.", "copy_nd.", "cube.", "vector.", "reg.")
COPIES = ("copy.DataCopyCount", "copy.DataCopy", "copy.DataCopyPadIn", "copy.DataCopyPadOut")
# Which bytes these touch is decided by data, or by arguments that lint does not follow.
UNKNOWN_READS = (
    "vector.BilinearInterpolation",
    "vector.MrgSort",
    "cube.Load3D",
    "cube.LoadMx",
    "copy_nd.DataCopySlice",
)
UNKNOWN_WRITES = ("vector.GatherMask", "reg.StoreSqueezed", "reg.StoreUnAlignPost", "copy_nd.DataCopySlice")
INDEXED = {
    *(("vector.Gather", "src"), ("vector.Gatherb", "src"), ("vector.Scatter", "dst")),
    *(("reg.Gather", "addr"), ("reg.GatherB", "addr"), ("reg.Scatter", "addr")),
}
_SIZES = ("count", "repeats", "mask")
_SIZE_FIELDS = ("blockCount", "blockLen", "repeatTimes", "m", "n", "k")
_START_FIELDS = ("startIndex", "mStartPosition", "kStartPosition")
_PIPE_FROM = {"GM": "MTE2", "L1": "MTE1", "L0C": "FIX"}


class TensorUse(NamedTuple):
    parameter: str
    footprint: SureAccess


class CallShape(NamedTuple):
    """What the row and the overload decide."""

    pipe: str  # empty if the memories decide
    operands: list[tuple[str, bool]]  # each with whether it is written
    is_lanewise: bool
    sizes: list[str]  # the parameters that make the call do nothing if they are 0
    size_fields: list[str]  # the same, of `params`
    start_fields: list[str]  # of `params`: where in the source it starts


def shape_of(call: ir.Intrinsic) -> CallShape | None:
    """None for a call that is sure to touch nothing."""
    row, arguments = row_of(call.op), call.arguments
    if row is None or (call.op.startswith("vector.") and _may_skip_first_lane(call)):
        return None
    # One source of these forms is a single element, which scalar code may fetch.
    reads = () if call.op.startswith(UNKNOWN_READS) or "scalarIndex" in call.statics else row.reads
    writes = () if call.op.startswith(UNKNOWN_WRITES) else row.writes
    operands = [(name, False) for name in reads if name not in writes] + [(name, True) for name in writes]
    operands = [each for each in operands if each[0] in arguments and _is_memory(arguments[each[0]].type)]
    params = arguments["params"].type if "params" in arguments else None
    fields = {field.name for field in params.named_fields()} if isinstance(params, ir.Struct) else set()
    sizes = [name for name in _SIZES if name in arguments and isinstance(arguments[name].type, ir.Scalar)]
    if call.statics.get("isSetMask") == 0 and "mask" in sizes:
        sizes.remove("mask")
    size_fields, start_fields = ([name for name in names if name in fields] for names in (_SIZE_FIELDS, _START_FIELDS))
    is_lanewise = bool(row.steps) or call.op in ("vector.Duplicate", "copy.DataCopyCount")
    return CallShape(row.pipe, operands, is_lanewise, sizes, size_fields, start_fields) if operands else None


def _may_skip_first_lane(call: ir.Intrinsic) -> bool:
    mask = call.arguments.get("mask")
    is_in_bits = mask is not None and isinstance(mask.type, ir.Pointer | ir.ArrayType)
    return is_in_bits or (call.op == "vector.Duplicate" and call.statics.get("isSetMask") == 0)


def _is_memory(type: ir.Type) -> bool:
    return isinstance(type, ir.Pointer) or handle_class(type) in ("LocalTensor", "GlobalTensor")


def accesses(step: Step, shape: CallShape) -> Iterator[TensorUse]:
    pipe = shape.pipe or _pipe_of_copy(step)
    core = step.run.core or "vector"
    if pipe not in CORE_PIPES[core] or _may_start_elsewhere(step) or _moves_nothing(step, shape):
        return
    memories = [_memory(step, name) or ("UB" if pipe == "V" else "") for name, _ in shape.operands]
    on_chip = [memory for memory in memories if memory != "GM"]
    # A call for the other kind of core does nothing, and a write to another core's memory needs cross-core flags.
    if not on_chip or not all(on_chip) or any((memory == "UB") != (core == "vector") for memory in on_chip):
        return
    for name, is_write in shape.operands:
        start = step.value(name)
        if not isinstance(start, AbstractPointer):
            continue
        # Indices may lead anywhere in a buffer that the kernel has divided, but a queue's is there to be used whole.
        if (step.op, name) in INDEXED and not (isinstance(start.base, QueueBuffer) and start.offset == 0):
            continue
        if is_write or all(step.field("params", field) == 0 for field in shape.start_fields):
            yield TensorUse(name, footprint(step.state.facts, start, _size(step, shape, name), pipe, is_write))


def footprint(facts: Facts, pointer: AbstractPointer, size: int, pipe: str, is_write: bool) -> SureAccess:
    base, offset = pointer
    if isinstance(base, PlacedBuffer):  # its offsets are addresses
        base = base.memory
    if isinstance(offset, Linear) and (known := known_value(facts, offset)) is not None:
        offset = known
    unknowns, start = offset if isinstance(offset, Linear) else ((), offset)
    return SureAccess(base, unknowns, start, size, pipe, is_write)


def _memory(step: Step, name: str) -> str:
    if step.handle(name) == "GlobalTensor":
        return "GM"
    start: AbstractValue = step.value(name)
    return start.base.memory if isinstance(start, AbstractPointer) and isinstance(start.base, AbstractBuffer) else ""


def _pipe_of_copy(step: Step) -> str:
    source, target = _memory(step, "src"), _memory(step, "dst")
    if source == "UB" and target:
        return "V" if target == "UB" else "MTE3"
    return "MTE3" if (source, target) == ("L1", "GM") else _PIPE_FROM.get(source, "")


def _may_start_elsewhere(step: Step) -> bool:
    """An address register adds an offset, which lint knows only while it is 0."""
    return step.op.startswith("reg.") and "offset" in step.call.arguments and step.value("offset") != 0


def _moves_nothing(step: Step, shape: CallShape) -> bool:
    sizes = [*map(step.value, shape.sizes), *(step.field("params", name) for name in shape.size_fields)]
    return any(known_value(step.state.facts, size) == 0 for size in sizes)


def _size(step: Step, shape: CallShape, name: str) -> int:
    """The bytes from the start that are certain."""
    count = step.value("count") if shape.is_lanewise else None
    if not (isinstance(count, int) and (size := element_size(step, name))):
        return 1
    return max(count * size // BLOCK_BYTES * BLOCK_BYTES, 1)
