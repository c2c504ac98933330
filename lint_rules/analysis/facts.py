"""What the branches taken so far say about the unknowns: an interval for each linear sum that was tested."""

from collections.abc import Iterable
from math import ceil, floor, inf, isinf

from ascinterp.lint_rules.analysis.values import (
    ANY,
    AbstractPointer,
    AbstractValue,
    Anchors,
    Interval,
    Linear,
    LinearTerms,
    Number,
    Symbol,
    add,
    compute,
    primitive,
    scale,
    subtract,
)

Facts = dict[LinearTerms, Interval]
MOST_FACTS = 200  # then the oldest is forgotten


def bounds(facts: Facts, number: Number) -> Interval:
    if isinstance(number, int):
        return number, number
    terms, constant = number
    low: float = 0
    high: float = 0
    for symbol, factor in terms:
        least, most = _symbol_bounds(facts, symbol) if facts else symbol.bounds
        if factor < 0:
            least, most = most, least
        low += least * factor
        high += most * factor
    if facts and len(terms) > 1:
        terms, factor = primitive(number)
        if fact := facts.get(terms):
            least, most = _scaled(fact, factor)
            low, high = max(low, least), min(high, most)
    return low + constant, high + constant


def known_value(facts: Facts, value: AbstractValue) -> int | None:
    if not isinstance(value, Linear):
        return value if isinstance(value, int) else None
    low, high = bounds(facts, value)
    return int(low) if low == high else None


def truth(facts: Facts, number: Number) -> bool | None:
    low, high = bounds(facts, number)
    if low > 0 or high < 0:
        return True
    return False if low == high else None


def assume(facts: Facts, condition: Number, holds: bool) -> bool:
    """Add that `condition` is non-zero, or zero. Returns whether that can be so."""
    low, high = bounds(facts, condition)
    if not holds:
        return _narrow(facts, condition, max(low, 0), min(high, 0))
    if low == 0:
        return _narrow(facts, condition, 1, high)
    return _narrow(facts, condition, low, -1) if high == 0 else True


def restrict(facts: Facts, number: Number, to: Interval) -> bool:
    """Add that `number` lies within `to`. Returns whether that can be so."""
    low, high = bounds(facts, number)
    return _narrow(facts, number, max(low, to[0]), min(high, to[1]))


def _narrow(facts: Facts, number: Number, low: float, high: float) -> bool:
    if low > high or isinstance(number, int):
        return low <= high
    terms, factor = primitive(number)
    low, high = _divided(low - number.constant, high - number.constant, factor)
    if low > high:
        return False
    facts[terms] = low, high
    if len(facts) > MOST_FACTS:
        del facts[next(iter(facts))]
    return _explain(facts, terms[0][0], bool(low)) if len(terms) == 1 and low == high else True


def join_facts(older: Facts, newer: Facts, widen: bool) -> Facts:
    """What holds on both paths. With `widen`, a bound that has moved is taken to keep moving."""
    joined = {}
    for terms, ours in older.items():
        if (other := newer.get(terms)) is ours:
            joined[terms] = ours
        elif other:
            low, high = ours
            least, most = min(low, other[0]), max(high, other[1])
            if widen:
                least, most = (-inf if least < low else low), (inf if most > high else high)
            if (least, most) != (terms[0][0].bounds if len(terms) == 1 else ANY):
                joined[terms] = least, most
    return joined


def implies(facts: Facts, others: Facts) -> bool:
    for terms, (low, high) in others.items():
        least, most = facts.get(terms, ANY)
        if least < low or most > high:
            return False
    return True


def facts_about(facts: Facts, values: Iterable[AbstractValue]) -> Facts:
    """Those that code can come to ask for if it has only these values."""
    known: dict[Symbol, bool] = {}
    pending = [value.offset if isinstance(value, AbstractPointer) else value for value in values]
    for value in pending:
        for symbol, _ in value.terms if isinstance(value, Linear) else ():
            if symbol not in known:
                known[symbol] = True
                pending += symbol.operands

    def can_be_made(number: Number) -> bool:
        for symbol, _ in number.terms if isinstance(number, Linear) else ():
            if symbol not in known:
                known[symbol] = bool(symbol.operands) and all(map(can_be_made, symbol.operands))
            if not known[symbol]:
                return False
        return True

    return {terms: fact for terms, fact in facts.items() if can_be_made(Linear(terms, 0))}


def _explain(facts: Facts, symbol: Symbol, holds: bool) -> bool:
    """Pass what is now known of a comparison on to what it compares."""
    match symbol.op, symbol.operands:
        case "zero", (number,):
            return assume(facts, number, not holds)
        case "natural", (number,):
            return restrict(facts, number, (0, inf) if holds else (-inf, -1))
        case "and", (left, right):
            if holds:
                return assume(facts, left, True) and assume(facts, right, True)
            if truth(facts, left):
                return assume(facts, right, False)
            if truth(facts, right):
                return assume(facts, left, False)
    return True


def _symbol_bounds(facts: Facts, symbol: Symbol) -> Interval:
    low, high = symbol.bounds
    if fact := facts.get(((symbol, 1),)):
        low, high = max(low, fact[0]), min(high, fact[1])
    if symbol.op and low != high and (value := decide(facts, symbol.op, symbol.operands)) is not None:
        return value, value
    return low, high


def decide(facts: Facts, op: str, operands: tuple[Number, ...]) -> int | None:
    """The result of a non-linear operator, if the facts leave it only one."""
    first = bounds(facts, operands[0])
    if op == "natural":
        return 1 if first[0] >= 0 else 0 if first[1] < 0 else None
    if op == "zero":
        return 0 if first[0] > 0 or first[1] < 0 else 1 if first[0] == first[1] else None
    if op == "and":
        if first == (0, 0) or (second := truth(facts, operands[1])) is False:
            return 0
        return 1 if second and (first[0] > 0 or first[1] < 0) else None
    if first[0] != first[1]:
        return None
    rest = [bounds(facts, operand) for operand in operands[1:]]
    if any(low != high for low, high in rest):
        return None
    return compute(op, int(first[0]), *(int(low) for low, _ in rest))


def anchors(first: Number, first_facts: Facts, second: Number, second_facts: Facts) -> Anchors:
    """For a value that is `first` under one set of facts, and `second` under the other."""
    found = []
    for anchor, other, facts in ((first, second, second_facts), (second, first, first_facts)):
        if isinstance(anchor, Linear) and (excess := bounds(facts, subtract(other, anchor))) != ANY:
            found.append((anchor, (min(excess[0], 0), max(excess[1], 0))))
    return tuple(found)


def anchored_bounds(number: Linear) -> Interval:
    """Bounds that hold on every path. They know that `min(start + 2, n) - start` is at most 2."""
    low, high = static_bounds(number)
    for symbol, factor in number.terms:
        if callable(symbol.anchors):
            symbol.anchors = symbol.anchors()
        for anchor, excess in symbol.anchors:
            rest = add(subtract(number, Linear(((symbol, factor),), 0)), scale(anchor, factor))
            (least, most), (below, above) = static_bounds(rest), _scaled(excess, factor)
            low, high = max(low, least + below), min(high, most + above)
    return low, high


def static_bounds(number: Number) -> Interval:
    """Bounds that hold on every path."""
    return bounds({}, number) if isinstance(number, Linear) else (number, number)


def _scaled(interval: Interval, factor: int) -> Interval:
    low, high = interval
    return (low * factor, high * factor) if factor > 0 else (high * factor, low * factor)


def _divided(low: float, high: float, factor: int) -> Interval:
    """The integers whose product with `factor` lies between `low` and `high`."""
    if factor < 0:
        low, high, factor = -high, -low, -factor
    if factor == 1:
        return low, high
    return (low if isinf(low) else -(-ceil(low) // factor)), (high if isinf(high) else floor(high) // factor)
