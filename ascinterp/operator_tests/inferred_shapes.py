"""Holds an operator's InferShape to a row. The row states its outputs, so the launch alone would never try it."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ascinterp.errors import HostRefusal, KernelError
from ascinterp.findings import Finding, Location
from ascinterp.host_code import PortValue
from ascinterp.host_code.values import tensors_in
from ascinterp.operator_tests.rows import RowPort

_UNSURE = "row-against-infershape"


def check_inferred_shapes(
    infer: Callable[[], Sequence[PortValue]], outputs: Sequence[RowPort], confirmed: Sequence[bool], place: Location
) -> Iterator[Finding]:
    """`confirmed` says for each output whether more than the row's word stands behind its size."""
    try:
        inferred = infer()
    except HostRefusal as refusal:
        message = "the tiling takes this row, but InferShape or InferDataType refuses it"
        yield Finding("host-failed", "warning", message, place, detail=str(refusal), exemption=_UNSURE)
        return
    except KernelError as error:  # one that we cannot run takes nothing from the launch
        yield from (finding for finding in error.findings if finding.rule == "host-failed")
        return
    for port, value, is_confirmed in zip(outputs, inferred, confirmed, strict=False):
        for stated, tensor in zip(port.tensors, tensors_in(value), strict=False):
            shapes = (stated.shape, stated.original_shape)
            is_known = not port.declared.has_computed_shape and min(tensor.shape, default=0) >= 0
            if not is_known or _without_ones(tensor.shape) in map(_without_ones, shapes):
                continue
            is_wrong = is_confirmed and math.prod(tensor.shape) not in map(math.prod, shapes)
            who = "the row and its golden give" if is_wrong else "the row gives"
            message = f"InferShape gives `{stated.name}` the shape {list(tensor.shape)}, but {who} {list(stated.shape)}"
            help = "a framework allocates the output by InferShape, so mend that" + ", or the row" * (not is_wrong)
            finding = Finding("host-failed", "error", message, place, help=help)
            yield finding if is_wrong else replace(finding, severity="warning", exemption=_UNSURE)


def _without_ones(shape: Sequence[int]) -> list[int]:
    """Rows are careless of `()` against `(1,)`."""
    return [length for length in shape if length != 1]
