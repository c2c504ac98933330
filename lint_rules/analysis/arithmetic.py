"""C's integer operators on abstract numbers."""

from functools import lru_cache, partial
from math import inf

from ascinterp import ir
from ascinterp.lint_rules.analysis.facts import Facts, anchored_bounds, anchors, assume, bounds, decide, static_bounds
from ascinterp.lint_rules.analysis.values import (
    ANY,
    DEEPEST_MEANING,
    Interval,
    Linear,
    Number,
    add,
    compute,
    remainder,
    scale,
    subtract,
    unknown,
)

BIT: Interval = (0, 1)
_BOUNDS = {"bool": BIT, "uint": (0, inf)}
COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "!="})


@lru_cache(maxsize=256)
def is_integer(type: ir.Type) -> bool:
    return isinstance(type, ir.Scalar) and type.kind in ("int", "uint", "bool")


def any_of(type: ir.Scalar) -> Linear:
    return unknown(_BOUNDS.get(type.kind, ANY))


class Arithmetic:
    """Gives equal expressions the same symbol, so that a condition tested twice has one outcome."""

    def __init__(self) -> None:
        self.symbols: dict[tuple[str, tuple[Number, ...]], Linear] = {}

    def derived(self, op: str, operands: tuple[Number, ...], within: Interval) -> Number:
        if (known := self.symbols.get((op, operands))) is not None:
            return known
        if (value := decide({}, op, operands)) is not None:
            return value
        result = self.symbols[op, operands] = unknown(within)
        made, depth = result.terms[0][0], 0
        for operand in operands:
            for symbol, _ in () if isinstance(operand, int) else operand.terms:
                made.is_blurred |= symbol.is_blurred
                if symbol.depth > depth:
                    depth = symbol.depth
        made.operands = operands
        if depth < DEEPEST_MEANING:
            made.op, made.depth = op, depth + 1
        return result

    def negation(self, number: Number) -> Number:
        if isinstance(number, int):
            return int(number == 0)
        if static_bounds(number) == BIT:
            return subtract(1, number)
        return self.derived("zero", (number if number.terms[0][1] > 0 else scale(number, -1),), BIT)

    def boolean(self, number: Number) -> Number:
        if isinstance(number, int):
            return int(number != 0)
        return number if static_bounds(number) == BIT else subtract(1, self.negation(number))

    def both(self, left: Number, right: Number) -> Number:
        if isinstance(left, int):
            return self.boolean(right) if left else 0
        return self.both(right, left) if isinstance(right, int) else self.derived("and", (left, right), BIT)

    def select(self, condition: Number, then: Number, otherwise: Number) -> Number:
        if then == otherwise:
            return then
        if (known := self.symbols.get(("?", (condition, then, otherwise)))) is not None:
            return known
        are_known = isinstance(then, int) and isinstance(otherwise, int)
        holding, failing = ({}, {}) if are_known else (_given(condition, True), _given(condition, False))
        first, second = _when_chosen(then, otherwise, holding), _when_chosen(otherwise, then, failing)
        within = min(first[0], second[0]), max(first[1], second[1])
        chosen = self.derived("?", (condition, then, otherwise), within)
        if isinstance(chosen, Linear):
            chosen.terms[0][0].anchors = partial(anchors, then, holding, otherwise, failing)
        return chosen

    def compare(self, op: str, left: Number, right: Number) -> Number:
        if op in ("<", "<="):
            left, right = right, left
        difference = subtract(left, right)
        if op in ("==", "!="):
            return self.negation(difference) if op == "==" else self.boolean(difference)
        if op in ("<", ">"):
            difference = add(difference, -1)
        if isinstance(difference, int):
            return int(difference >= 0)
        if [symbol for symbol, _ in difference.terms if symbol.anchors]:
            low, high = anchored_bounds(difference)
            if low >= 0 or high < 0:
                return int(low >= 0)
        return self.derived("natural", (difference,), BIT)

    def convert(self, number: Number, type: ir.Scalar) -> Number:
        if isinstance(number, int):
            return type.wrap(number)
        if type.kind == "bool":
            return self.boolean(number)
        if type.size > 1:
            return number
        low, high = static_bounds(number)
        if not 0 <= low <= high < 128:
            return self.derived("&", (number, 255), (0, 255)) if type.kind == "uint" else unknown()
        return number

    def binary(self, op: str, left: Number, right: Number, type: ir.Scalar) -> Number | None:
        if op in COMPARISONS:
            return self.compare(op, left, right)
        if op in ("+", "-"):
            if not (isinstance(left, int) and isinstance(right, int)):
                left, right = _signed(left, type), _signed(right, type)
            result = add(left, right) if op == "+" else subtract(left, right)
            return type.wrap(result) if isinstance(result, int) else result
        if isinstance(left, int) and isinstance(right, int):
            value = compute(op, left, right)
            return None if value is None else type.wrap(value)
        if isinstance(left, int) and op in ("*", "&", "|", "^"):
            left, right = right, left
        if isinstance(right, int) and (simple := _by_constant(op, left, right, type)) is not None:
            return simple
        first, second = static_bounds(left), static_bounds(right)
        if op == "^" and right == 1 and first == BIT:
            return subtract(1, left)
        return self.derived(op, (left, right), _result_bounds(op, first, second, type))


def _given(condition: Number, holds: bool) -> Facts:
    facts: Facts = {}
    return facts if assume(facts, condition, holds) else {}


def _when_chosen(arm: Number, other: Number, facts: Facts) -> Interval:
    """The bounds of one arm of a `?:`, given that it is taken. So a minimum is no larger than either operand."""
    if isinstance(arm, int) or not facts:
        return static_bounds(arm)
    own, others, excess = bounds(facts, arm), bounds(facts, other), bounds(facts, subtract(arm, other))
    return max(own[0], others[0] + excess[0]), min(own[1], others[1] + excess[1])


def _signed(number: Number, type: ir.Scalar) -> Number:
    """A huge unsigned constant that meets an unknown is a small negative one."""
    if isinstance(number, int) and number >> 8 * type.size - 1 > 0:
        return number - (1 << 8 * type.size)
    return number


def _by_constant(op: str, left: Number, right: int, type: ir.Scalar) -> Number | None:
    if op == "*":
        signed = _signed(right, type)
        assert isinstance(signed, int)
        return scale(left, signed)
    if op == "<<" and 0 <= right < 32:
        return scale(left, 1 << right)
    if op == "&" and right >= 0 and right & (right + 1) == 0:
        return remainder(left, right + 1)
    if op == "%" and right > 0 and static_bounds(left)[0] >= 0:
        return remainder(left, right)
    if op == "/" and right > 0 and isinstance(left, Linear) and remainder(left, right) == 0:
        return Linear(tuple((symbol, factor // right) for symbol, factor in left.terms), left.constant // right)
    return None


def _result_bounds(op: str, left: Interval, right: Interval, type: ir.Scalar) -> Interval:
    is_natural = type.kind != "int" or (left[0] >= 0 and right[0] >= 0)
    if op == "&" and right[0] >= 0:
        return 0, right[1]
    if op == "%" and right[0] > 0:
        return (0 if is_natural else 1 - right[1]), right[1] - 1
    if op in ("|", "^") and left == right == BIT:
        return BIT
    return (0, inf) if is_natural else ANY
