"""IR functions as Python closures that run them in all the lanes of a gang.

A statement leaves in `frame.mask` the lanes that go on to the next one. Those that a branch parted meet again after
it, and those that left a loop meet again after the loop.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence

from ascinterp import ir
from ascinterp.interpreter import layout
from ascinterp.interpreter.counting import counted_statements, is_counted
from ascinterp.interpreter.expressions import is_in_cells
from ascinterp.interpreter.simt import access, intrinsics, waits, widening
from ascinterp.interpreter.simt.block import ThreadBlock
from ascinterp.interpreter.simt.expressions import LaneExpressions
from ascinterp.interpreter.simt.frames import LaneFrame
from ascinterp.interpreter.simt.local_objects import merged
from ascinterp.interpreter.simt.places import Storer
from ascinterp.interpreter.simt.values import LaneValue, ThreadMask, union
from ascinterp.interpreter.simt.variables import starting_statements, variable_set_by
from ascinterp.machine.core import Fault
from ascinterp.machine.machine import Settings
from ascinterp.machine.stack import RunSite, Stack
from ascinterp.ops.registry import NotModelled

Action = Callable[[LaneFrame], None]


def call_in_lanes(
    block: ThreadBlock, function: ir.Function, mask: ThreadMask, stack: Stack | None, arguments: Sequence[LaneValue]
) -> LaneValue:
    settings = block.core.machine.settings
    key = FunctionInLanes, settings.watch, settings.counts_lines
    if key not in function.derived:
        function.derived[key] = FunctionInLanes(
            function, Settings(watch=settings.watch, counts_lines=settings.counts_lines)
        )
    return function.derived[key].call(block, mask, stack, arguments)


class FunctionInLanes:
    """It outlives the launch, so it keeps only the settings that shaped it."""

    def __init__(self, function: ir.Function, settings: Settings) -> None:
        self.function, self.settings = function, settings
        self._x = LaneExpressions()
        self._counted = counted_statements(function) if settings.counts_lines else frozenset()
        self._starting = starting_statements(function)
        self._loops: list[ir.Loop] = []
        self._parameters = [self._x.store(parameter) for parameter in function.parameters]
        self._body = self._block(function.body)

    def call(
        self, block: ThreadBlock, mask: ThreadMask, stack: Stack | None, arguments: Sequence[LaneValue]
    ) -> LaneValue:
        function, frame = self.function, LaneFrame(block, mask, stack, len(self._x.slots))
        if self.settings.counts_lines and is_counted(function):
            block.core.passes[function] += mask.count
        for store, argument in zip(self._parameters, arguments, strict=True):
            store(frame, argument)
        self._body(frame)
        for local in frame.objects.values():
            block.targets.release(local)
        if frame.mask is None or not isinstance(function.returns, ir.Scalar | ir.Pointer):
            return frame.result
        missing = block.undefined(function.returns, f"{function.name}()")
        return merged(frame.mask, missing, frame.result, mask, function.returns)

    def _block(self, block: list[ir.Stmt]) -> Action:
        steps = [(self._site(statement), self._statement(statement)) for statement in block]

        def run(frame: LaneFrame) -> None:
            core, callers = frame.block.core, frame.stack
            for site, action in steps:
                core.stack = (site, callers) if site else callers  # type: ignore[assignment]
                action(frame)
                if frame.mask is None:
                    return

        return run

    def _site(self, statement: ir.Stmt) -> RunSite | None:
        """Our own functions show as the user's call of them."""
        if "library" in self.function.qualifiers:
            return None
        loops = (*self._loops, statement) if isinstance(statement, ir.Loop) else tuple(self._loops)
        site = RunSite(statement.location, self.function.name, statement=statement, owner=self.function, loops=loops)
        if isinstance(statement, ir.Intrinsic):
            site.callee, site.target = statement.name, statement.target
            site.names = {name: known for name, expr in statement.arguments.items() if (known := ir.name_of(expr))}
        return site

    def _statement(self, statement: ir.Stmt) -> Action:
        try:
            action: Action = getattr(self, f"_on_{type(statement).__name__.lower()}")(statement)
        except NotModelled as error:
            action = _refusal(error)
        if statement not in self._counted:
            return action

        def counted(frame: LaneFrame) -> None:
            frame.block.core.passes[statement] += frame.mask.count
            action(frame)

        return counted

    def _on_declare(self, statement: ir.Declare) -> Action:
        return self._declare(statement.variable)

    def _declare(self, variable: ir.Var) -> Action:
        if ir.is_on_chip(variable):
            return lambda frame: None
        slot, is_object = self._x.slot(variable), is_in_cells(variable)

        def run(frame: LaneFrame) -> None:
            if is_object:
                frame.declare_object(slot, variable, frame.mask)
            else:
                frame.values[slot], frame.alive[slot] = None, frame.mask

        return run

    def _store(self, statement: ir.Stmt, place: ir.Place) -> Storer:
        store = self._x.store(place)
        if statement not in self._starting or place is not variable_set_by(statement):
            return store
        assert isinstance(place, ir.Var)
        declare = self._declare(place)

        def start(frame: LaneFrame, value: LaneValue) -> None:
            declare(frame)
            store(frame, value)

        return start

    def _on_assign(self, statement: ir.Assign) -> Action:
        target, value = statement.target, statement.value
        if layout.is_compound(target.type):
            return self._x.copy(target, value if isinstance(value, ir.Place) else None)
        read, store, name = self._x.value_as(value, target.type), self._store(statement, target), ir.name_of(target)
        if not (isinstance(target.type, ir.Scalar) and name and self.settings.watches(statement.location)):
            return lambda frame: store(frame, read(frame))

        def watched(frame: LaneFrame) -> None:
            store(frame, result := read(frame))
            intrinsics.watch(frame, [(name, target.type, result)])

        return watched

    def _on_call(self, statement: ir.Call) -> Action:
        if statement.as_vf:
            raise NotModelled("starting a vector function from a thread")
        known = statement.callee.function if isinstance(statement.callee, ir.FunctionRef) else None
        types = [each.type for each in (known.parameters if known else statement.arguments)]
        callee, arguments = self._x.value(statement.callee), list(map(self._x.value_as, statement.arguments, types))
        store = self._store(statement, statement.result) if statement.result else None

        def run(frame: LaneFrame) -> None:
            block, mask, stack = frame.block, frame.mask, frame.block.core.stack
            values = [argument(frame) for argument in arguments]
            if known is self.function:
                block.count_turn()
            chosen = [(known, mask)] if known else [aim[:2] for aim in access.aims(block, mask, callee(frame))]
            result = None
            for function, part in chosen:
                if not isinstance(function, ir.Function):
                    raise block.core.fault("out-of-bounds", "this calls a pointer that is not a function")
                value = call_in_lanes(block, function, part, stack, values)
                result = merged(part, value, result, mask, function.returns)
            block.core.stack = stack
            if store:
                store(frame, result)

        return run

    def _on_intrinsic(self, statement: ir.Intrinsic) -> Action:
        places = [statement.result, *(statement.arguments[name] for name in statement.outputs)]
        stores = [self._store(statement, place) for place in places if isinstance(place, ir.Place)]
        return intrinsics.in_lanes(self._x, statement, stores, self.settings.watches(statement.location))

    def _on_opaque(self, statement: ir.Opaque) -> Action:
        def run(frame: LaneFrame) -> None:
            core = frame.block.core
            where, context = core.stack[0].location, core.context(core.stack)
            raise Fault(dataclasses.replace(statement.problem, location=where, context=context))

        return run

    def _on_if(self, statement: ir.If) -> Action:
        where = self._x.lanes_where(statement.condition)
        then, otherwise = self._block(statement.then), self._block(statement.otherwise)

        def run(frame: LaneFrame) -> None:
            mask, chosen = frame.mask, where(frame)
            if chosen is None or chosen is mask:
                (then if chosen else otherwise)(frame)
                return
            frame.mask = chosen
            then(frame)
            after_then = frame.mask
            if after_then is chosen and not statement.otherwise:
                frame.mask = mask
                return
            frame.mask = others = mask.without(chosen)
            otherwise(frame)
            frame.mask = mask if after_then is chosen and frame.mask is others else union(after_then, frame.mask)

        return run

    def _on_loop(self, loop: ir.Loop) -> Action:
        where, waiting = self._x.lanes_where(loop.condition), waits.waiting_loops(self.function).get(loop)
        self._loops.append(loop)
        test, body, step = self._block(loop.test), self._block(loop.body), self._block(loop.step)
        self._loops.pop()

        def start_turn(frame: LaneFrame, is_first: bool = False) -> None:
            block, stack = frame.block, frame.block.core.stack
            if not loop.test:
                frame.mask = where(frame)
            if frame.mask and loop.kind != "switch":
                block.count_turn()
                if waiting and not is_first:
                    block.wait(frame.mask.threads, waiting)
            if frame.mask and loop.test:
                test(frame)
                block.core.stack = stack
                frame.mask = frame.mask and where(frame)

        def turn(frame: LaneFrame, is_first: bool) -> None:
            start_turn(frame, is_first)
            if mask := frame.mask:
                frame.continued = None
                body(frame)
                going_on = union(frame.mask, frame.continued)
                frame.mask = mask if going_on and going_on.count == mask.count else going_on
            if frame.mask:
                step(frame)

        is_plain = not (self.settings.watch or self.settings.counts_lines)
        may_widen = is_plain and widening.may_widen(self.function, loop)
        wide = widening.WideLoop(loop, self._x.slot, (start_turn, body, step)) if may_widen else None

        def run(frame: LaneFrame) -> None:
            mask, core, continued, returned = frame.mask, frame.block.core, frame.continued, frame.returned
            stack, turns = core.stack, 0
            while frame.mask:
                core.stack = stack
                if not (wide and turns >= widening.FEWEST_TURNS and wide.run_turns(frame)):
                    turn(frame, not turns)
                turns += 1
            frame.mask = mask if frame.returned is returned else mask.without(frame.returned)
            frame.continued = continued

        return run

    def _on_break(self, statement: ir.Break) -> Action:
        def run(frame: LaneFrame) -> None:
            frame.mask = None

        return run

    def _on_continue(self, statement: ir.Continue) -> Action:
        def run(frame: LaneFrame) -> None:
            frame.continued, frame.mask = union(frame.continued, frame.mask), None

        return run

    def _on_return(self, statement: ir.Return) -> Action:
        type = self.function.returns
        read = statement.value and self._x.value_as(statement.value, type)

        def run(frame: LaneFrame) -> None:
            if read:
                frame.result = merged(frame.mask, read(frame), frame.result, frame.entered, type)
            frame.returned, frame.mask = union(frame.returned, frame.mask), None

        return run


def _refusal(error: NotModelled) -> Action:
    def run(frame: LaneFrame) -> None:
        raise NotModelled(str(error))

    return run
