"""High-level calls on whole tensors: reductions along an axis, Broadcast, Sort and others."""

from collections.abc import Sequence

from ascinterp.spec.element_types import B8, B32, B64, FLOATS, INTEGERS, REALS
from ascinterp.spec.limits import Apart, AtLeast, Limit, Multiple, Never, OneOf, Range, Types, in_ub
from ascinterp.spec.rows.vector.high_level import (
    IN_REGISTERS,
    IN_STEPS,
    PAD_ROWS,
    ScratchUse,
    call,
    element_types,
    whole_rows,
)
from ascinterp.spec.table import Destroys, Op

_NUMBERS = f"{INTEGERS} {FLOATS}"

_ROW = "shape[1] * size(src)"
_PITCH = f"(whole_blocks({_ROW}) if chip.pads_reduced_rows else {_ROW})"
_IS_RAGGED = f"shape[0] > 1 and {_ROW} % 32 != 0"
_TWO_AXES = Limit("rank == 2", "{callee} takes only the patterns AR and RA", by="compiler", help="merge axes into two")
_PADDING = [
    Never(
        f"chip.pads_reduced_rows and not padded and {_IS_RAGGED}",
        "{chip.name} takes each row of {shape[1]} elements to be padded to 32 bytes, although `srcInnerPad` is false",
        help=PAD_ROWS,
    ),
    Never("chip.pads_reduced_rows and not padded", "{chip.name} supports only `srcInnerPad` = true", by="manual"),
    Never(
        f"not chip.pads_reduced_rows and padded and {_IS_RAGGED}",
        "{chip.name} takes rows of {shape[1]} elements to lie end to end, although `srcInnerPad` is true",
        help="give the padded length in the shape",
        by="manual",
    ),
]


def _along(name: str, types: Sequence[Limit], adds: bool = False) -> Op:
    """Rows are folded in halves, in scratch space or in the source itself. So is each long row, if the call `adds`."""
    src, dst = f"(shape[0] - 1) * {_PITCH} + {_ROW}", "(shape[0] if axis else shape[1]) * size(dst)"
    folds = f"({_ROW} > 256 if axis else shape[0] > 1)"
    across = "min(shape[0], 248) * power_below(shape[1]) * size(src)" if adds else "32"
    needed = f"({across} if axis else power_below(shape[0]) * {_PITCH})"
    scratch = ScratchUse(f"{IN_STEPS} and not isReuseSource and {folds}", needed)
    limits = [*types, _TWO_AXES, *_PADDING, Apart("dst", dst, "src", src, by="manual")]
    given_up = [Destroys("src", f"min({_ROW}, 256)", when=f"isReuseSource and {folds}")]
    return call(f"{name}Along", {"src": src}, {"dst": dst}, limits, scratch, "shape[0] * shape[1] == 0", given_up)


def _asserted(in_registers: str, in_steps: str = "") -> list[Limit]:
    if not in_steps:
        return [Types("dst", in_registers, by="compiler")]
    return [
        Types("dst", in_registers, when=IN_REGISTERS, by="compiler"),
        Types("dst", in_steps, when=IN_STEPS, by="compiler"),
    ]


def _of_rows(name: str, *more: Limit) -> Op:
    src, dst = "params.outter * params.inner * size(src)", "params.outter * size(dst)"
    padded = "`inner` is {params.inner}, but must be `n`, {params.n}, rounded up to 32 bytes"
    limits = [
        *element_types("dst", REALS),
        *more,
        whole_rows("params.inner", "src"),
        Range("params.n", 1, "params.inner"),
        Limit("params.inner * size(src) == whole_blocks(params.n * size(src))", padded, by="manual"),
        Apart("dst", dst, "src", src, by="manual"),
        Limit("reduceDim == -1", "{callee} works along the last axis, whatever `reduceDim` says", by="manual"),
    ]
    scratch = ScratchUse(f"{IN_STEPS} and params.n * size(src) > 256")
    return call(name, {"src": src}, {"dst": dst}, limits, scratch, "params.outter == 0")


def _running_sum() -> Op:
    matrix = "info.outter * info.inner * size(src)"
    limits = [*element_types("dst", REALS), whole_rows("info.inner", "src"), *in_ub("lastRow", when="keepsLast")]
    transposed = "16 * info.inner * (6 if size(src) == 2 else 8)"
    stated = f"({transposed} if axis else info.outter * info.inner * 4)"
    scratch = ScratchUse(f"{IN_STEPS} and (axis or size(src) == 2)", stated=stated)
    return call("CumSum", {"src": matrix}, {"dst": matrix}, limits, scratch, "info.outter * info.inner == 0")


def _broadcast() -> Op:
    # Of a shape with more than two axes, this is the first plane.
    src, dst = (f"{each}[0] * ({each}[1] if rank > 1 else 1) * size(dst)" for each in ("srcShape", "dstShape"))
    stretches = f"given(axis) and rank == 2 and srcShape[0] * srcShape[1] > 1 and {src} != {dst}"
    has_wrong_axis = f"{stretches} and axis != (1 if srcShape[1] == 1 else 0)"
    wrong_axis = "`axis` is {axis}, but the shapes stretch axis {1 if srcShape[1] == 1 else 0}"
    row, what = "srcShape[1] * size(dst)", "the size in bytes of a row"
    by_axis, by_shapes = "chip.broadcasts_by_axis", "not chip.broadcasts_by_axis"
    limits = [
        Never(f"given(axis) and {by_shapes} and size(dst) == 8", "this form takes no 64-bit types", by="compiler"),
        Types("dst", f"{B8} {FLOATS}", when=by_axis, by="manual"),  # an example adds bfloat16 to the page's list
        Range("rank", 1, 9),
        OneOf("rank", (1, 2), "`dim`", when="given(axis)", by="manual"),
        Never(f"{by_axis} and {has_wrong_axis}", wrong_axis),
        Never(f"{by_shapes} and {has_wrong_axis}", wrong_axis, by="manual"),
        OneOf("axis", (0, 1), when=f"not ({stretches})", by="manual"),
        Multiple(row, 32, what, when=f"{by_axis} and {stretches} and axis == 0", help=PAD_ROWS),
        Multiple(row, 32, what, when=f"{by_shapes} and {stretches} and axis == 0 and srcShape[1] > 1", by="manual"),
        Apart("dst", dst, "src", src),
    ]
    # A block for each of a block's worth of rows, and as many padded rows if they need padding.
    padded = "(whole_blocks(dstShape[1] * size(dst)) if dstShape[1] * size(dst) % 32 else 0)"
    stated = f"32 // max(size(dst), 2) * (32 + {padded})"
    scratch = ScratchUse(f"{by_axis} and axis == 1 and srcShape[1] == 1 and {stretches}", stated=stated)
    return call("Broadcast", {"src": src}, {"dst": dst}, limits, scratch, f"{dst} == 0")


def _each(*operands: str) -> dict[str, str]:
    return {operand: f"count * size({operand})" for operand in operands}


def _where() -> Op:
    reads, span = _each("src0", "src1", "condition"), "count * size(dst)"
    limits = [Types("dst", f"bool {_NUMBERS}", by="compiler"), Types("condition", "bool", by="compiler")]
    overlap = [Apart("dst", span, *each, in_place=True) for each in reads.items()]
    in_place = [Apart("dst", "1", each, "1", by="manual") for each in reads]
    return call("Where", reads, _each("dst"), [*limits, *overlap, *in_place], idle="count == 0")


def _sort() -> Op:
    reads, writes, merges = _each("src", "srcIndex"), _each("dst", "dstIndex"), "method == 'MERGE_SORT'"
    limits = [
        Types("src", REALS, when=merges, by="compiler"),
        Types("srcIndex", "uint32", when=merges, by="compiler"),
        Types("srcIndex", f"{B32} {B64}", by="compiler"),
        Types("src", _NUMBERS, by="manual"),
        Multiple("count", 32, when=merges, by="manual"),
        *(Apart(*result, *source, by="manual") for result in writes.items() for source in reads.items()),
    ]
    return call("SortValues", reads, writes, limits, ScratchUse("True"), "count == 0")


_ARANGE = [
    *element_types("dst", f"int16 int32 int64 {REALS}", f"int16 int32 {REALS}"),
    AtLeast("count", 1, by="manual"),
]

ROWS = [
    _along("Sum", _asserted(f"{B32} {B64} float32", "float32"), adds=True),
    _along("Mean", [*_asserted("float32", REALS), Types("dst", "float32", by="manual")], adds=True),
    _along("Prod", _asserted("float32")),
    *(_along(name, _asserted(_NUMBERS, REALS)) for name in ("Max", "Min")),
    *(_along(name, _asserted("uint8 float32")) for name in ("Any", "All")),
    _of_rows("Sum"),
    _of_rows("Mean", Limit("size(Total) >= size(src)", "`accType` may not be narrower than the elements", by="manual")),
    _running_sum(),
    _broadcast(),
    _where(),
    _sort(),
    call("Arange", {}, _each("dst"), _ARANGE),
]
