"""The lines that let a loop of generated code be watched, and what is kept to run its text again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from ascinterp import ir
from ascinterp.interpreter.expressions import Expressions, is_in_cells
from ascinterp.machine.core import Core

_NEVER_REPEATED = ("reg.", "tensor.GetValue", "tensor.SetValue", "tensor.Element", "cross_core.")


class TileLoop:
    """One loop of one generated function. Its text counts `countdown` down, and then calls `watcher.look`."""

    def __init__(self, x: Expressions, carried: list[ir.Var]) -> None:
        self.namespace = x.w.namespace
        self.countdown, self.watcher = x.w.temporary(), x.w.temporary()
        self.carried = [x.variable(each) for each in carried]  # the variables that outlive a turn
        self.settable = [x.variable(each) for each in carried if not is_in_cells(each) and each not in x.unpacked]
        self.unpacked = [x.variable(each) for each in carried if each in x.unpacked]
        self.lines: list[str] = []
        self.dry_code: Callable[..., Any] | None = None

    def look(self, core: Core, variables: Mapping[str, Any]) -> tuple[Any, ...]:
        """Gives the next countdown, the watcher from now on, and the settable variables."""
        from ascinterp.interpreter.repeats.watching import LoopWatch  # most small launches never get here

        return LoopWatch(self, core).look(core, variables)

    def leave(self, core: Core) -> None:
        """The loop has ended before its first look."""


class LoopWriter:
    """For the generator of one function."""

    def __init__(self, x: Expressions, function: ir.Function) -> None:
        self._x, self._function = x, function
        self._open: list[TileLoop] = []

    @contextmanager
    def endless_block(self, loop: ir.Loop, may_repeat: bool) -> Iterator[None]:
        """Writes `while True:`, since Python 3.11 optimises a running function only at such a loop's jump back."""
        w = self._x.w
        if not may_repeat or not _issues_work(loop):
            with w.block("while True:"):
                yield
            return
        tile_loop = TileLoop(self._x, self._carried(loop))
        countdown, watcher = tile_loop.countdown, tile_loop.watcher
        start = f"{watcher} = {w.name(tile_loop)}; {countdown} = core.first_looks[{watcher}]"
        w.line(start)
        self._open.append(tile_loop)
        with w.block("while True:"):
            w.line(f"{countdown} -= 1")
            targets = ", ".join([countdown, watcher, *tile_loop.settable])
            w.line(f"if {countdown} < 0: {targets} = {watcher}.look(core, locals())")
            yield
        tile_loop.lines = w.lines_after(start)
        self._write_leaving([self._open.pop()])

    def before_return(self) -> None:
        self._write_leaving(self._open)

    def _write_leaving(self, loops: list[TileLoop]) -> None:
        for loop in loops:
            self._x.w.line(f"if core.tape: {loop.watcher}.leave(core)")

    def _carried(self, loop: ir.Loop) -> list[ir.Var]:
        everywhere, declared = self._variables
        return [
            variable
            for variable, count in _mentions([loop]).items()
            if count < everywhere[variable] or (is_in_cells(variable) and variable not in declared)
        ]

    @cached_property
    def _variables(self) -> tuple[Counter[ir.Var], set[ir.Var]]:
        body = self._function.body
        declared = {statement.variable for statement in ir.walk(body) if isinstance(statement, ir.Declare)}
        return _mentions(body) + Counter(self._function.parameters), declared


def _issues_work(loop: ir.Loop) -> bool:
    """False only where watching could not pay."""
    if any(isinstance(each, ir.Intrinsic) and each.op.startswith(_NEVER_REPEATED) for each in loop.body):
        return False
    return loop.kind != "switch" and any(isinstance(each, ir.Call | ir.Intrinsic) for each in ir.walk([loop]))


def _mentions(block: Iterable[ir.Stmt]) -> Counter[ir.Var]:
    found: list[ir.Expr | None] = []
    for statement in ir.walk(block):
        for expression in statement.expressions():
            found += expression.walk()
        if isinstance(statement, ir.Declare):
            found.append(statement.variable)
        elif isinstance(statement, ir.Call | ir.Intrinsic):
            found.append(statement.result)
    return Counter(each for each in found if isinstance(each, ir.Var))
