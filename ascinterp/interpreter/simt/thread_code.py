"""The ordinary generated code, as one thread runs it. It stops wherever the thread must keep in step with others."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from ascinterp import ir
from ascinterp.interpreter import objects
from ascinterp.interpreter.arithmetic import divide, remainder
from ascinterp.interpreter.context import here
from ascinterp.interpreter.expressions import Expressions
from ascinterp.interpreter.functions import Code, FunctionGenerator, code_of
from ascinterp.interpreter.integers import IntegerCode, bounds
from ascinterp.interpreter.simt import one_by_one, waits
from ascinterp.interpreter.simt.arithmetic import divide_floats, report_division_by_zero
from ascinterp.interpreter.simt.block import IDLE_LANE
from ascinterp.interpreter.simt.local_objects import refuse_static_store
from ascinterp.interpreter.simt.places import access_kind
from ascinterp.interpreter.simt.scalar_calls import check_runs_in_threads
from ascinterp.interpreter.simt.together import coordinate, is_coordinate, joint_call
from ascinterp.machine.machine import Settings
from ascinterp.machine.numbers import UninitValue
from ascinterp.ops.registry import NotModelled, is_lanewise


def thread_code_of(function: ir.Function, settings: Settings) -> Code:
    return code_of(function, replace(settings, reference=True), ThreadGenerator)


def _divide(left: Any, right: Any) -> Any:
    if isinstance(left, UninitValue) or isinstance(right, UninitValue):
        return left / right
    return float(divide_floats(np.float32(left), np.float32(right)))


def _divide_integers(op: str, left: Any, right: Any) -> Any:
    if right.__class__ is not UninitValue and right == 0:
        report_division_by_zero(here())
        return -1
    return divide(left, right) if op == "/" else remainder(left, right)


def _is_idle(condition: Any) -> bool:
    return isinstance(condition, UninitValue) and condition.origin == IDLE_LANE


def _truth(condition: Any) -> Any:
    return condition.value if _is_idle(condition) else condition


def _chosen_by(condition: Any, number: Any) -> Any:
    if not _is_idle(condition):
        return number
    return UninitValue(number.value if isinstance(number, UninitValue) else number, IDLE_LANE)


class ThreadExpressions(Expressions):
    def integer(self, expr: ir.Expr, is_followed: bool = True) -> IntegerCode:
        """Lanes do not follow a number that wraps, and both ways must find the same."""
        return super().integer(expr, is_followed=False)

    def _exact(self, expr: ir.Expr, is_followed: bool) -> IntegerCode:
        if isinstance(expr, ir.Select):
            return IntegerCode(self._choose_number(expr), *bounds(expr.type))
        return super()._exact(expr, is_followed)

    def _float_or_pointer(self, expr: ir.Expr) -> str:
        if isinstance(expr, ir.Select) and isinstance(expr.type, ir.Scalar):
            return self._choose_number(expr)
        return super()._float_or_pointer(expr)

    def _choose_number(self, expr: ir.Select) -> str:
        """As in lanes, a choice that rests on a shuffle from an idle lane only spoils its result."""
        w, name = self.w, self.w.temporary()
        choice = f"({self.value(expr.then)} if {w.call(_truth, name)} else {self.value(expr.otherwise)})"
        return w.call(_chosen_by, f"({name} := {self.value(expr.condition)})", choice)

    def _binary(self, expr: ir.Binary, is_followed: bool) -> IntegerCode:
        if expr.op not in ("/", "%"):
            return super()._binary(expr, is_followed)
        code = self.w.call(_divide_integers, repr(expr.op), self.value(expr.left), self.value(expr.right))
        return IntegerCode(code, -(1 << 64), 1 << 64)

    def value(self, expr: ir.Expr) -> str:
        if isinstance(expr, ir.Binary) and expr.op == "/" and expr.type is ir.FLOAT32:
            return self.w.call(_divide, self.value(expr.left), self.value(expr.right))
        return super().value(expr)

    def load(self, place: ir.Place) -> str:
        if not _is_special(place):
            return super().load(place)
        return f"core.vf.load({self.spot(place).pointer}, {self.w.name(access_kind(place))})"

    def store(self, place: ir.Place, code: str) -> None:
        if isinstance(root := ir.root_of(place), ir.Global) and not ir.is_on_chip(root):
            self.w.line(f"core.stack = {self.w.stack()}; {self.w.call(refuse_static_store)}")
        elif _is_special(place):
            self.w.line(f"core.vf.store({code}, {self.spot(place).pointer}, {self.w.name(access_kind(place))})")
        else:
            super().store(place, code)


def _is_special(place: ir.Place) -> bool:
    """Whether memory must be told that the access is volatile, or that it need not be aligned."""
    if isinstance(place, ir.Var | ir.Retyped) or (isinstance(place, ir.Member) and place.field.bits):
        return False
    return place.is_volatile or access_kind(place).alignment < place.type.size


class ThreadGenerator(FunctionGenerator):
    """A position is a tuple that sorts as lanes would get there: see one_by_one.py."""

    expressions = ThreadExpressions

    def _prologue(self, statements: list[ir.Stmt]) -> None:
        self._places = {statement: place for place, statement in enumerate(statements)}
        self.w.line("outer = core.vf.position")
        super()._prologue(statements)

    def _position(self, statement: ir.Stmt) -> str:
        loops = "".join(f"{self._places[loop]}, turn{self._places[loop]}, " for loop in self._loops)
        return f"(*outer, {loops}{self._places[statement]})"

    def _copy(self, target: ir.Place, source: ir.Place | None, size: int) -> None:
        x, w = self.x, self.w
        start = x.spot(source).pointer if source else w.name((objects.zero_cells(target.type), 0))
        kinds = access_kind(target), access_kind(source or target)
        w.line(f"core.vf.copy({x.spot(target).pointer}, {start}, {w.name(kinds)})")

    def _on_call(self, statement: ir.Call) -> None:
        if statement.as_vf:
            self._refuse(statement, "starting a vector function from a thread")
            return
        self.w.line(f"core.vf.position = {self._position(statement)}")
        super()._on_call(statement)

    def _on_intrinsic(self, statement: ir.Intrinsic) -> None:
        try:
            if self._write_simt_call(statement):
                return
            if not is_lanewise(statement.op):
                check_runs_in_threads(statement)
        except NotModelled as error:
            self._refuse(statement, str(error))
            return
        if statement.op.startswith("debug."):  # so that threads print, and fail, in their order
            self.w.line(self.w.call(one_by_one.keep_step, "core", self._position(statement), self.w.stack()))
        super()._on_intrinsic(statement)

    def _write_simt_call(self, statement: ir.Intrinsic) -> bool:
        x, w = self.x, self.w
        if is_coordinate(statement):
            call = f"int({w.name(coordinate(statement))}(core.vf.block, core.vf.thread))"
        elif joint_call(statement):
            self._site(statement, statement.name, statement.arguments, statement.target)
            arguments = [x.value(argument) for argument in statement.arguments.values()]
            call = w.call(one_by_one.Joint(statement).join, "core", self._position(statement), w.stack(), *arguments)
        else:
            return False
        if statement.result:
            x.store(statement.result, call)
        else:
            w.line(call)
        return True

    def _on_loop(self, loop: ir.Loop) -> None:
        self.w.line(f"turn{self._places[loop]} = 0")
        self._turning = loop
        super()._on_loop(loop)
        self._turning = None

    _turning: ir.Loop | None = None  # a loop whose turn has not been counted yet

    def _burn_fuel(self) -> None:
        """For a turn of a loop, or for a function's call of itself."""
        w, loop, self._turning = self.w, self._turning, None
        w.line(w.call(one_by_one.count_turn, "core", w.stack()))
        if loop and loop.kind != "switch":
            w.line(f"turn{self._places[loop]} += 1")
            if waiting := waits.waiting_loops(self.function).get(loop):
                wait = w.call(one_by_one.wait, "core", self._position(loop), w.stack(), w.name(waiting))
                w.line(f"if turn{self._places[loop]} > 1: {wait}")
