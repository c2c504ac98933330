"""IR expressions as functions of a frame, which give a value for all its lanes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from ascinterp import ir
from ascinterp.interpreter.arithmetic import report_shift
from ascinterp.interpreter.simt import arithmetic
from ascinterp.interpreter.simt.block import IDLE_LANE
from ascinterp.interpreter.simt.frames import LaneFrame
from ascinterp.interpreter.simt.local_objects import merged
from ascinterp.interpreter.simt.places import LanePlaces, LaneReader
from ascinterp.interpreter.simt.scalars import number_to_lanes
from ascinterp.interpreter.simt.targets import FARTHEST
from ascinterp.interpreter.simt.values import (
    NO_TAG,
    LaneValue,
    Tainted,
    ThreadMask,
    computed,
    lane_of,
    lane_type,
    split_tags,
    with_tags,
    zero_of,
)
from ascinterp.ops.registry import NotModelled


class LaneExpressions(LanePlaces):
    """What a lane that is not active holds is of no account, and no fault is reported for it."""

    def value(self, expr: ir.Expr) -> LaneReader:
        match expr:
            case ir.Const():
                type = expr.type
                constant = number_to_lanes(expr.value, type) if isinstance(type, ir.Scalar) else zero_of(type)
                return lambda frame: constant
            case ir.Place():
                return self.load(expr)
            case ir.AddressOf():
                return self.address(expr.place, is_accessed=False)
            case ir.FunctionRef():
                return lambda frame: frame.block.targets.pointer(expr.function)
            case ir.Offset():
                return self.moved(self.value(expr.pointer), self.index(expr.index), expr.index.type, expr.scale)
            case ir.Select():
                return self._select(expr)
            case ir.Convert():
                return self._convert(expr)
            case ir.Unary():
                operand = self.value_as(expr.operand, ir.BOOL if expr.op == "!" else expr.type)
                return _applied(arithmetic.UNARY[expr.op], operand)
        assert isinstance(expr, ir.Binary)
        return self._binary(expr)

    def value_as(self, expr: ir.Expr, type: ir.Type) -> LaneReader:
        """The front end may leave out a conversion that changes no number, but a lane's type is its arithmetic."""
        return self.value(ir.Convert(type, expr) if isinstance(type, ir.Scalar) and expr.type is not type else expr)

    def lanes_where(self, condition: ir.Expr) -> Callable[[LaneFrame], ThreadMask | None]:
        """The active lanes that take a branch."""
        read = _checked(self.value_as(condition, ir.BOOL), "a branch")
        return lambda frame: frame.mask.where(read(frame))

    def index(self, expr: ir.Expr) -> LaneReader:
        return _checked(self.value(expr), "an address")

    def moved(self, pointer: LaneReader, index: LaneReader, type: ir.Type, scale: int) -> LaneReader:
        may_be_far = abs(scale) << 8 * type.size > FARTHEST

        def distance(frame: LaneFrame) -> LaneValue:
            steps = np.multiply(index(frame), scale, dtype=np.int64, casting="unsafe")
            return np.maximum(np.minimum(steps, FARTHEST), -FARTHEST) if may_be_far else steps

        return _combined(arithmetic.PLAIN["+"], pointer, distance)

    def _select(self, expr: ir.Select) -> LaneReader:
        then, otherwise = self.value_as(expr.then, expr.type), self.value_as(expr.otherwise, expr.type)
        if isinstance(expr.type, ir.Scalar):
            return partial(_choose_number, self.value_as(expr.condition, ir.BOOL), then, otherwise, expr.type)
        where = self.lanes_where(expr.condition)
        return lambda frame: _choose(where(frame), then, otherwise, expr.type, frame)

    def _convert(self, expr: ir.Convert) -> LaneReader:
        source, target = expr.operand.type, expr.type
        if isinstance(target, ir.Pointer):
            operand = self.value(expr.operand)
            if isinstance(source, ir.Pointer):
                return operand
            if expr.space not in ("", "ubuf"):
                raise NotModelled(f"a thread's pointer into `__{expr.space}__`")
            return lambda frame: computed(partial(frame.block.targets.from_numbers, zero_is_null=False), operand(frame))
        operand = self._number(expr.operand)
        source = source if isinstance(source, ir.Scalar) else ir.UINT64
        if not isinstance(target, ir.Scalar) or lane_type(source) == lane_type(target):
            return operand
        return _applied(arithmetic.converter(source, target), operand)

    def _number(self, expr: ir.Expr) -> LaneReader:
        read = self.value(expr)
        if not isinstance(expr.type, ir.Pointer):
            return read
        return lambda frame: computed(frame.block.targets.to_numbers, read(frame))

    def _binary(self, expr: ir.Binary) -> LaneReader:
        op, type = expr.op, expr.type
        if op in ("&&", "||"):
            decided, rest = self.value(ir.Const(ir.BOOL, op == "||")), self.value_as(expr.right, ir.BOOL)
            then, otherwise = (rest, decided) if op == "&&" else (decided, rest)
            where = self.lanes_where(expr.left)
            return lambda frame: _choose(where(frame), then, otherwise, type, frame)
        if op in arithmetic.COMPARISONS:
            return _combined(arithmetic.COMPARISONS[op], self._number(expr.left), self._number(expr.right))
        left = self.value_as(expr.left, type)
        if op in ("<<", ">>"):
            return _shifted(op, left, self.value(expr.right), type)
        right = self.value_as(expr.right, type)
        if op in arithmetic.PLAIN:
            return _combined(arithmetic.PLAIN[op], left, right)
        if isinstance(type, ir.Scalar) and type.kind == "float":
            return _combined(arithmetic.divide_floats, left, right)
        return _divided(arithmetic.quotient if op == "/" else arithmetic.remainder, left, right)


def _applied(function: Callable[[LaneValue], LaneValue], operand: LaneReader) -> LaneReader:
    def run(frame: LaneFrame) -> LaneValue:
        value = operand(frame)
        return computed(function, value) if value.__class__ is Tainted else function(value)

    return run


def _combined(function: Callable[[LaneValue, LaneValue], LaneValue], left: LaneReader, right: LaneReader) -> LaneReader:
    def run(frame: LaneFrame) -> LaneValue:
        one, other = left(frame), right(frame)
        if one.__class__ is Tainted or other.__class__ is Tainted:
            return computed(function, one, other)
        return function(one, other)

    return run


def _checked(read: LaneReader, use: str) -> LaneReader:
    def run(frame: LaneFrame) -> LaneValue:
        value = read(frame)
        return frame.block.defined(frame.mask, value, use) if value.__class__ is Tainted else value

    return run


def _choose_number(
    condition: LaneReader, then: LaneReader, otherwise: LaneReader, type: ir.Type, frame: LaneFrame
) -> LaneValue:
    """In a reduction over part of a warp, the upper lanes take a maximum with an idle lane, and nobody reads it."""
    truth, tags = split_tags(condition(frame))
    if tags is NO_TAG:
        return _choose(frame.mask.where(truth), then, otherwise, type, frame)
    is_idle = tags == frame.block.tag_for(IDLE_LANE)
    frame.block.defined(frame.mask, Tainted(truth, tags * ~is_idle), "a branch")
    values, own_tags = split_tags(_choose(frame.mask.where(truth), then, otherwise, type, frame))
    merged: LaneValue = np.where(is_idle, tags, own_tags)
    return with_tags(values, merged[()])


def _choose(
    chosen: ThreadMask | None, then: LaneReader, otherwise: LaneReader, type: ir.Type, frame: LaneFrame
) -> LaneValue:
    """Each side is evaluated only in the lanes that choose it."""
    mask = frame.mask
    if chosen is None or chosen is mask:
        return then(frame) if chosen else otherwise(frame)
    frame.mask = chosen
    one = then(frame)
    frame.mask = mask.without(chosen)
    other = otherwise(frame)
    frame.mask = mask
    return merged(chosen, one, other, mask, type)


def _divided(divide: Callable[[LaneValue, LaneValue], LaneValue], left: LaneReader, right: LaneReader) -> LaneReader:
    def divisor(frame: LaneFrame) -> LaneValue:
        value = right(frame)
        values, tags = split_tags(value)
        if not values.all() and (lane := frame.mask.first((values == 0) & (tags == 0))) is not None:
            frame.block.memory.name_thread(frame.mask.gang.item(lane))
            arithmetic.report_division_by_zero(frame.block.core)
        return value

    def result(one: LaneValue, other: LaneValue) -> LaneValue:
        exact = divide(one, other)
        return exact if other.all() else np.where(other == 0, ~exact.dtype.type(0), exact)[()]

    return _combined(result, left, divisor)


def _shifted(op: str, left: LaneReader, right: LaneReader, type: ir.Type) -> LaneReader:
    bits, dtype = 8 * type.size, lane_type(type)

    def count(frame: LaneFrame) -> LaneValue:
        value = right(frame)
        values, tags = split_tags(value)
        is_outside = (values < 0) | (values >= bits)
        if is_outside.any() and (lane := frame.mask.first(is_outside & (tags == 0))) is not None:
            frame.block.memory.name_thread(frame.mask.gang.item(lane))
            report_shift(frame.block.core, int(lane_of(values, lane)), bits)
        return value

    shift = np.left_shift if op == "<<" else np.right_shift
    return _combined(lambda value, by: shift(value, by.astype(dtype) & bits - 1), left, count)
