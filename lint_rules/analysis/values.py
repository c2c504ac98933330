"""Abstract values: integers as linear sums of unknowns, and pointers. `None` is any value at all.

Sums of unknowns are taken not to wrap, as is true of the counts and offsets that steer a kernel.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable
from itertools import count
from math import gcd, inf
from typing import NamedTuple

from ascinterp import ir

Interval = tuple[float, float]
ANY: Interval = (-inf, inf)
DEEPEST_MEANING = 4
MOST_TERMS = 8

_serials = count()
_SERIAL = operator.attrgetter("serial")


class Symbol:
    """An unknown integer. One that a non-linear operator made has `operands`, and unless they nest deeply, its `op`."""

    __slots__ = ("anchors", "bounds", "depth", "is_blurred", "op", "operands", "serial")

    def __init__(self, bounds: Interval) -> None:
        self.bounds = bounds
        self.serial = next(_serials)
        self.op = ""
        self.operands: tuple[Number, ...] = ()
        self.depth = 0
        self.is_blurred = False  # it comes from values that were known, on paths that were joined
        self.anchors: Anchors | Callable[[], Anchors] = ()  # few are ever asked for, so they may be left to a function


LinearTerms = tuple[tuple[Symbol, int], ...]


class Linear(NamedTuple):
    terms: LinearTerms  # oldest symbol first, and never empty
    constant: int


Number = int | Linear
NUMBER = (int, Linear)  # for isinstance, which is several times slower with a union made on the spot
# For one of two values, as a minimum is: each of them, and how far above it this one can lie.
Anchors = tuple[tuple[Number, Interval], ...]
make = tuple.__new__  # builds a named tuple in half the time that its class takes


class AbstractBuffer:
    """Memory outside the scalar unit's own: a tensor's storage, or a whole on-chip memory."""

    __slots__ = ("end", "memory", "serial")

    def __init__(self, memory: str = "", end: int | None = None) -> None:
        self.serial = next(_serials)
        self.end = end  # the offset at which it stops
        self.memory = memory  # "UB", "GM" and so on. If it is known, the buffer starts on a block boundary


class BufferOwner(AbstractBuffer):
    """A queue, a TBuf, a pool or an allocator."""

    __slots__ = ("buffers", "idle", "origin", "positions", "sizes")

    def __init__(self, memory: str, origin: Hashable) -> None:
        super().__init__(memory)
        self.origin = origin  # where it was made, in terms that hold for every walk
        self.sizes: set[int | None] = set()  # that it was given, on any path: they all share this object
        self.idle: Hashable = None  # of a queue: its status when it was first set up
        self.positions: tuple[str, str] | None = None  # of a queue: where its data comes from, and goes to
        self.buffers: dict[int, QueueBuffer] = {}

    def buffer(self, number: int) -> QueueBuffer:
        if number not in self.buffers:
            self.buffers[number] = QueueBuffer(self, number)
        self.buffers[number].end = self.end
        return self.buffers[number]


class QueueBuffer(AbstractBuffer):
    """One of the buffers that a queue lends in turn."""

    __slots__ = ("number", "queue")

    def __init__(self, queue: BufferOwner, number: int) -> None:
        super().__init__(queue.memory)
        self.queue = queue
        self.number = number


class PlacedBuffer(AbstractBuffer):
    """The storage of a tensor that was given its address. Offsets into it are addresses."""

    __slots__ = ()


class Outside:
    """What a parameter of the entry point points to."""

    __slots__ = ()


class AbstractPointer(NamedTuple):
    """A pointer or a tensor. `base` is a variable, a global, an AbstractBuffer or an Outside."""

    base: Hashable
    offset: Number


AbstractValue = Hashable
UNSET = "unset"  # a tensor that has no storage yet. No correct path uses it, so it gives way in a join


def unknown(bounds: Interval = ANY) -> Linear:
    return make(Linear, (((Symbol(bounds), 1),), 0))


def blurred(bounds: Interval) -> Linear:
    number = unknown(bounds)
    number.terms[0][0].is_blurred = True
    return number


def is_blurred(number: AbstractValue) -> bool:
    for symbol, _ in number.terms if type(number) is Linear else ():  # noqa: SIM110 (faster than `any`)
        if symbol.is_blurred:
            return True
    return False


def add(left: Number, right: Number) -> Number:
    if isinstance(left, int):
        return left + right if isinstance(right, int) else make(Linear, (right.terms, right.constant + left))
    if isinstance(right, int):
        return make(Linear, (left.terms, left.constant + right)) if right else left
    return _sum(left.terms, right.terms, left.constant + right.constant)


def _sum(first: LinearTerms, second: LinearTerms, constant: int) -> Number:
    if first[-1][0].serial < second[0][0].serial:
        terms = first + second
    elif second[-1][0].serial < first[0][0].serial:
        terms = second + first
    else:
        factors = dict(first)
        for symbol, factor in second:
            factors[symbol] = factors.get(symbol, 0) + factor
        terms = tuple([(each, factors[each]) for each in sorted(factors, key=_SERIAL) if factors[each]])
    if len(terms) > MOST_TERMS:
        return unknown()
    return make(Linear, (terms, constant)) if terms else constant


def scaled_terms(terms: LinearTerms, by: int) -> LinearTerms:
    if len(terms) == 1:
        return ((terms[0][0], terms[0][1] * by),)
    return tuple([(symbol, factor * by) for symbol, factor in terms])


def scale(number: Number, by: int) -> Number:
    if isinstance(number, int):
        return number * by
    if by == 1:
        return number
    if by.bit_length() + number.terms[0][1].bit_length() > 64:
        return unknown()
    return make(Linear, (scaled_terms(number.terms, by), number.constant * by)) if by else 0


def subtract(left: Number, right: Number) -> Number:
    if isinstance(right, int):
        return left - right if isinstance(left, int) else make(Linear, (left.terms, left.constant - right))
    if isinstance(left, int):
        return make(Linear, (scaled_terms(right.terms, -1), left - right.constant))
    return _sum(left.terms, scaled_terms(right.terms, -1), left.constant - right.constant)


def remainder(number: Number, modulus: int) -> int | None:
    """`number` modulo `modulus`, if that is the same for every value of its unknowns."""
    if isinstance(number, int):
        return number % modulus
    return None if any(factor % modulus for _, factor in number.terms) else number.constant % modulus


def primitive(number: Linear) -> tuple[LinearTerms, int]:
    """The terms in lowest form and what they are multiplied by, so that `i < n - 1` and `i + 1 < n` meet."""
    terms = number.terms
    if terms[0][1] == 1:
        return terms, 1
    if terms[0][1] == -1:
        return scaled_terms(terms, -1), -1
    divisor = gcd(*(factor for _, factor in terms)) * (1 if terms[0][1] > 0 else -1)
    return tuple((symbol, factor // divisor) for symbol, factor in terms), divisor


# The operators that a Symbol may remember. Each raises ArithmeticError or ValueError where C leaves it undefined.
OPERATORS: dict[str, Callable[..., int]] = {
    "*": operator.mul,
    "/": ir.quotient,
    "%": lambda left, right: left - right * ir.quotient(left, right),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": lambda left, right: left << min(right, 64),
    ">>": operator.rshift,
    "zero": lambda number: int(number == 0),
    "natural": lambda number: int(number >= 0),
    "and": lambda left, right: int(bool(left and right)),
    "?": lambda condition, then, otherwise: then if condition else otherwise,
}


def compute(op: str, *operands: int) -> int | None:
    try:
        return OPERATORS[op](*operands)
    except (ArithmeticError, ValueError):
        return None
