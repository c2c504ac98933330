"""Strides of a copy that look as if they were given in the wrong unit."""

from ascinterp.findings import Finding
from ascinterp.lint_rules.analysis.facts import static_bounds
from ascinterp.lint_rules.analysis.sdk import element_size
from ascinterp.lint_rules.analysis.step import Step
from ascinterp.lint_rules.analysis.values import AbstractBuffer, AbstractPointer, AbstractValue, Linear
from ascinterp.lint_rules.program import Rule
from ascinterp.spec.chips import BLOCK_BYTES
from ascinterp.spec.dialects import is_c_call

PADDED = ("copy.DataCopyPadIn", "copy.DataCopyPadOut")


class StrideUnits(Rule):
    """DataCopyPad counts the gap between rows in bytes on the GM side, but in 32-byte blocks on the UB side."""

    names = ("copy-stride-unit",)
    watches = (*PADDED, "copy.DataCopy")

    def visit(self, step: Step) -> None:
        if is_c_call(step.call):  # its parameters have other units, which our header converts
            return
        if step.op not in PADDED:
            step.judge("stride unit", _blocks_in_bytes(step) if step.op == "copy.DataCopy" else None)
            return
        ub, gm = ("dst", "src") if step.op == "copy.DataCopyPadIn" else ("src", "dst")
        size, finding = element_size(step, ub), None
        if size and step.field("params", "blockCount") not in (0, 1):
            if step.enumerator("mode") != "Compact" and self._is_in_bytes(step, ub, size):
                finding = _warning(step, ub, "UB", "bytes", "32-byte blocks", "(pitch in bytes - blockLen) / 32")
            elif _is_in_blocks(step.field("params", f"{gm}Stride"), step.field("params", "blockLen"), size):
                finding = _warning(step, gm, "GM", "32-byte blocks", "bytes", "pitch in bytes - blockLen")
        step.judge("stride unit", finding)

    def _is_in_bytes(self, step: Step, side: str, size: int) -> bool:
        stride, length = step.field("params", f"{side}Stride"), step.field("params", "blockLen")
        if isinstance(stride, Linear):
            # Either `pitch - blockLen`, or a number of elements times their size.
            if isinstance(length, Linear) and any((symbol, -factor) in stride.terms for symbol, factor in length.terms):
                return True
            is_scaled = all(abs(factor) == size and not symbol.op for symbol, factor in stride.terms)
            return size > 1 and is_scaled and stride.constant % size == 0
        if not (isinstance(stride, int) and isinstance(length, int) and stride > 0):
            return False
        rows, start = step.field("params", "blockCount"), step.value(side)
        gaps = int(max(static_bounds(rows)[0], 2)) - 1 if isinstance(rows, int | Linear) else 1
        room = self.program.chip.physical_ub
        if (
            isinstance(start, AbstractPointer)
            and isinstance(start.base, AbstractBuffer)
            and isinstance(start.offset, int)
        ):
            room = (start.base.end or room) - start.offset
        fits_as_bytes = (length + stride) % BLOCK_BYTES == 0 and gaps * (length + stride) + length <= room
        return fits_as_bytes and gaps * (length + stride * BLOCK_BYTES) + length > room


def _blocks_in_bytes(step: Step) -> Finding | None:
    """DataCopy counts blocks on both sides. A gap of `(pitch - columns) * sizeof(T)` gives itself away."""
    size, length = element_size(step, "src") or 1, step.field("params", "blockLen")
    in_length = {symbol for symbol, _ in length.terms} if isinstance(length, Linear) else set()
    for side in ("src", "dst"):
        stride = step.field("params", f"{side}Stride")
        if size > 1 and isinstance(stride, Linear) and step.field("params", "blockCount") not in (0, 1):
            is_scaled = all(abs(f) == size and not s.op and s not in in_length for s, f in stride.terms)
            if is_scaled and any(factor < 0 for _, factor in stride.terms):
                message = f"{side}Stride looks like bytes, but in DataCopy it counts 32-byte blocks"
                return step.finding("copy-stride-unit", message, "warning", help="divide it by 32, or use DataCopyPad")
    return None


def _is_in_blocks(stride: AbstractValue, length: AbstractValue, size: int) -> bool:
    if isinstance(stride, int):
        return stride % size != 0
    if not isinstance(stride, Linear):
        return False
    into_blocks = {("/", BLOCK_BYTES), (">>", 5)} | ({("/", BLOCK_BYTES // size)} if size > 1 else set())

    def is_divided(value: AbstractValue) -> bool:
        terms = value.terms if isinstance(value, Linear) else ()
        return any(abs(factor) == 1 and (symbol.op, *symbol.operands[1:]) in into_blocks for symbol, factor in terms)

    # A length that is divided too shows that the quotient is a count of bytes, as with one scale for 32 elements.
    return is_divided(stride) and not is_divided(length)


def _warning(step: Step, side: str, memory: str, given: str, wanted: str, formula: str) -> Finding:
    return step.finding(
        "copy-stride-unit",
        f"{side}Stride looks like {given}, but on the {memory} side it counts {wanted}",
        "warning",
        help=f"set {side}Stride to {formula}",
    )
