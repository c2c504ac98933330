"""IR functions as Python functions, each generated when it is first called.

Generated code is `code(core, frame, *arguments)`, where `frame` is the stack of the call.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ascinterp import ir
from ascinterp.findings import Finding
from ascinterp.interpreter import integers, layout, objects, operations
from ascinterp.interpreter.context import here
from ascinterp.interpreter.counting import counted_statements, is_counted
from ascinterp.interpreter.expressions import Expressions, PlaceCode, is_in_cells
from ascinterp.interpreter.pointers import PointerValue
from ascinterp.interpreter.repeats.loops import LoopWriter
from ascinterp.interpreter.snapshots import snapshot
from ascinterp.interpreter.writer import VF_CALL, Writer
from ascinterp.machine.core import Core, Fault
from ascinterp.machine.machine import Settings
from ascinterp.machine.stack import RunSite
from ascinterp.ops.registry import NotModelled

Code = Callable[..., Any]

_DEEPEST_IF = 40  # Python allows 100 levels of indentation
_LONGEST_ELIF_CHAIN = 100  # Python's compiler recurses along one
_VECTOR = frozenset({"simd_vf", "simd_callee"})


def code_of(function: ir.Function, settings: Settings, generator: type[FunctionGenerator] | None = None) -> Code:
    generator = generator or FunctionGenerator
    key = (generator, settings.watch, settings.counts_lines, settings.is_stepped)
    if key not in function.derived:
        try:
            function.derived[key] = generator(function, settings).build()
        except (
            SyntaxError,
            MemoryError,
            RecursionError,
        ) as error:  # how Python refuses 20 loops, or 100 blocks, inside each other
            raise here().fault("limit", f"`{function.name}` nests too deeply to be interpreted") from error
    code: Code = function.derived[key]
    return code


def _stop(core: Core, problem: Finding) -> None:
    raise Fault(dataclasses.replace(problem, location=core.stack[0].location, context=core.context(core.stack)))


def _through(core: Core, pointer: PointerValue, generator: type[FunctionGenerator]) -> Code:
    if not isinstance(pointer[0], ir.Function):
        raise here().fault("out-of-bounds", "this calls a pointer that is not a function")
    return code_of(pointer[0], core.machine.settings, generator)


class FunctionGenerator:
    expressions = Expressions

    def __init__(self, function: ir.Function, settings: Settings) -> None:
        self.function = function
        # Generated code outlives the launch, so it keeps only what shaped it.
        self.settings = Settings(
            watch=settings.watch, counts_lines=settings.counts_lines, is_stepped=settings.is_stepped
        )
        self._counted = counted_statements(function) if settings.counts_lines else frozenset()
        self.is_ours = "library" in function.qualifiers
        self.w = Writer()
        self.x = self.expressions(self.w, self._link)
        self._links: dict[ir.Function, str] = {}
        self._loops: list[ir.Loop] = []
        self._loop_writer = LoopWriter(self.x, function)
        self._variables: dict[ir.Var, str] = {}  # the Python name of each, for snapshots

    def build(self) -> Code:
        names = [self.x.variable(parameter) for parameter in self.function.parameters]
        statements = list(ir.walk(self.function.body))
        self._move_to(RunSite(self.function.location, self.function.name))
        with self.w.block(f"def run({', '.join(['core', 'frame', *names])}):"):
            if self.settings.counts_lines and is_counted(self.function):
                self.w.line(self._count(self.function))
            self._prologue(statements)
            self._block(self.function.body)
            returns = self.function.returns
            if returns is not ir.VOID and not layout.is_compound(returns):
                self.w.line(f"return {self.w.name(objects.undefined(returns, f'{self.function.name}()'))}")
        self.w.namespace.update(VARIABLES=self._variables, LINKS=frozenset(self._links.values()))
        if self.settings.is_stepped:
            self._variables.update(zip(self.function.parameters, names, strict=True))
            self.w.namespace["FUNCTION"] = self.function
        code: Code = self.w.build("run")
        return code

    def _link(self, callee: ir.Function) -> str:
        """The name of a function. It stands for a stub until the first call."""
        if callee not in self._links:
            name = self._links[callee] = f"f{len(self._links)}"
            namespace, settings, generator = self.w.namespace, self.settings, type(self)

            def stub(*arguments: Any) -> Any:
                namespace[name] = code_of(callee, settings, generator)
                return namespace[name](*arguments)

            namespace[name] = stub
        return self._links[callee]

    def _prologue(self, statements: list[ir.Stmt]) -> None:
        function, x, w = self.function, self.x, self.w
        expressions = [e for statement in statements for e in statement.expressions()]
        expressions += [s.result for s in statements if isinstance(s, ir.Call | ir.Intrinsic) and s.result]
        variables = dict.fromkeys(node for e in expressions for node in e.walk() if isinstance(node, ir.Var))
        declared = {statement.variable for statement in statements if isinstance(statement, ir.Declare)}
        written = dict(zip(reversed(function.parameters), reversed(function.written_types), strict=False))
        jumps = any(isinstance(statement, ir.Loop) and statement.kind == "switch" for statement in statements)
        for variable in variables:
            name = self._variables[variable] = x.variable(variable)
            if variable not in function.parameters:
                if jumps or is_in_cells(variable) and variable not in declared:  # a `case` may skip a declaration
                    self._declare(variable)
            elif variable.address_taken:
                w.line(f"{name} = [{name}, *{w.name(objects.fresh_cells(variable.type, '')[1:])}]")
            elif variable.is_reference or written.get(variable) is not variable.type:
                x.unpacked.add(variable)
                w.line(f"{name}_block, {name}_offset = {name}")

    def _move_to(self, site: RunSite) -> None:
        self.w.site = None if self.is_ours else site

    def _site(self, statement: ir.Stmt, callee: str = "", names: Mapping[str, ir.Expr] = {}, target: str = "") -> None:
        named = {parameter: name for parameter, expr in names.items() if (name := ir.name_of(expr))}
        function, loops = self.function, tuple(self._loops)
        self._move_to(RunSite(statement.location, function.name, callee, named, target, statement, function, loops))

    def _block(self, block: list[ir.Stmt]) -> None:
        for statement in block:
            self._site(statement)
            if statement in self._counted:
                self.w.line(self._count(statement))
            if self.settings.is_stepped and not isinstance(statement, ir.If | ir.Loop):
                self.w.line(self._announcement(statement))
            getattr(self, f"_on_{type(statement).__name__.lower()}")(statement)
            if self.settings.is_stepped and isinstance(statement, ir.Assign | ir.Call | ir.Intrinsic):
                self.w.line(f"core.end_statement({self.w.name(statement)})")

    def _announcement(self, statement: ir.Stmt) -> str:
        return f"core.start_statement({self.w.name(statement)}, {self.w.stack()})"

    def _test(self, statement: ir.If | ir.Loop) -> str:
        test = self.x.test(statement.condition)
        return f"({self._announcement(statement)} or {test})" if self.settings.is_stepped else test

    def _count(self, passed: ir.Stmt | ir.Function) -> str:
        return f"core.passes[{self.w.name(passed)}] += 1"

    def _on_declare(self, statement: ir.Declare) -> None:
        self._declare(statement.variable)

    def _declare(self, variable: ir.Var) -> None:
        if ir.is_on_chip(variable):
            return
        if is_in_cells(variable):
            fresh = self.w.name(objects.fresh_cells(variable.type, variable.name)) + ".copy()"
        else:
            fresh = self.w.name(objects.undefined(variable.type, variable.name))
        self.w.line(f"{self.x.variable(variable)} = {fresh}")

    def _on_assign(self, statement: ir.Assign) -> None:
        target, value, x, w = statement.target, statement.value, self.x, self.w
        if self._loops and target.type is ir.UINT32 and integers.is_rolling_hash(statement):
            x.store(target, x.integer(value, is_followed=False).code)
        elif not layout.is_compound(target.type):
            x.store(target, x.value(value))
        elif size := layout.data_size(target.type):
            self._copy(target, value if isinstance(value, ir.Place) else None, size)
        is_named = isinstance(target.type, ir.Scalar) and ir.name_of(target)
        if is_named and self.settings.watches(statement.location):
            w.line(f"core.stack = {self.w.stack()}")
            w.line(f"core.watch([{operations.operand(x, ir.name_of(target), target)}])")

    def _copy(self, target: ir.Place, source: ir.Place | None, size: int) -> None:
        """Without a source, zeroes."""
        w, to = self.w, self.x.spot(target)
        start = self.x.spot(source) if source else PlaceCode(w.name(objects.zero_cells(target.type)), is_local=True)
        if to.is_local and start.is_local and not to.base and not start.base:
            part = f"{start.block}[{start.distance}:{start.distance + size}]"
            w.line(f"{to.block}[{to.distance}:{to.distance + size}] = {part}")
        else:
            w.line(w.call(objects.copy, to.block, to.offset, start.block, start.offset, w.name(target.type)))

    def _on_call(self, statement: ir.Call) -> None:
        x, w = self.x, self.w
        arguments = [x.value(argument) for argument in statement.arguments]
        if not isinstance(statement.callee, ir.FunctionRef):
            code = w.call(_through, "core", x.value(statement.callee), w.name(type(self)))
            call = f"{code}({', '.join(['core', w.stack(), *arguments])})"
        else:
            callee = statement.callee.function
            names = dict(zip((parameter.name for parameter in callee.parameters), statement.arguments, strict=True))
            self._site(statement, callee.name, names)
            if statement.threads:
                self._start_threads(callee, statement.threads, arguments)
                return
            if "simt_vf" in callee.qualifiers:
                self._refuse(statement, "a call of a `__simt_vf__` function without asc_vf_call and its threads")
                return
            if (statement.as_vf or "simd_vf" in callee.qualifiers) and not self.function.qualifiers & _VECTOR:
                self._call_vf(callee, arguments)
                return
            if callee is self.function:
                self._burn_fuel()
            call = f"{self._link(callee)}({', '.join(['core', self.w.stack(), *arguments])})"
        if statement.result:
            x.store(statement.result, call)
        else:
            w.line(call)

    def _call_vf(self, callee: ir.Function, arguments: list[str]) -> None:
        from ascinterp.interpreter.vf import call_vf

        self.w.line(f"core.stack = {self.w.stack()}")
        self.w.line(operations.CLOSE_WINDOWS)
        self.w.operations[self.w.name(call_vf)] = VF_CALL
        packed = "(" + "".join(f"{argument}, " for argument in arguments) + ")"
        self.w.line(self.w.call(call_vf, "core", self.w.name(callee), self._link(callee), packed))

    def _start_threads(self, callee: ir.Function, extents: Sequence[ir.Expr], arguments: list[str]) -> None:
        from ascinterp.interpreter.simt.launch import start_threads

        listed = (f"[{', '.join(each)}]" for each in (map(self.x.value, extents), arguments))
        self.w.line(f"core.stack = {self.w.stack()}")
        self.w.line(operations.CLOSE_WINDOWS)
        self.w.line(self.w.call(start_threads, "core", self.w.name(callee), *listed))

    def _on_intrinsic(self, statement: ir.Intrinsic) -> None:
        self._site(statement, statement.name, statement.arguments, statement.target)
        self.w.line(f"core.stack = {self.w.stack()}")
        try:
            operations.write_call(self.x, statement, self.settings.watches(statement.location))
        except NotModelled as error:
            self._refuse(statement, str(error))

    def _refuse(self, statement: ir.Stmt, what: str) -> None:
        self._on_opaque(ir.Opaque(Finding("unsupported", "note", f"{what} is not modelled", statement.location)))

    def _on_opaque(self, statement: ir.Opaque) -> None:
        self.w.line(f"core.stack = {self.w.stack()}")
        self.w.line(self.w.call(_stop, "core", self.w.name(statement.problem)))

    def _on_if(self, statement: ir.If) -> None:
        w, chain = self.w, [statement]
        while len(chain[-1].otherwise) == 1 and isinstance(last := chain[-1].otherwise[0], ir.If):
            if last in self._counted:  # an `elif` leaves no place for its count
                break
            chain.append(last)
        if w.depth > _DEEPEST_IF or len(chain) > _LONGEST_ELIF_CHAIN:
            self._flat_if(statement)
            return
        for link in chain:
            self._site(link)
            with w.block(f"{'if' if link is statement else 'elif'} {self._test(link)}:"):
                self._block(link.then)
        if chain[-1].otherwise:
            with w.block("else:"):
                self._block(chain[-1].otherwise)

    def _flat_if(self, outermost: ir.If) -> None:
        """Without nesting, which Python limits: each statement stands under a flag that says whether it is reached."""
        w = self.w
        pending: list[tuple[ir.Stmt, str]] = [(outermost, "True")]
        while pending:
            statement, is_reached = pending.pop()
            self._site(statement)
            if not isinstance(statement, ir.If):
                with w.block(f"if {is_reached}:"):
                    self._block([statement])
                continue
            if statement in self._counted and statement is not outermost:
                w.line(f"if {is_reached}: {self._count(statement)}")
            then, otherwise = w.temporary(), w.temporary()
            w.line(f"{then} = {is_reached} and bool({self._test(statement)})")
            w.line(f"{otherwise} = {is_reached} and not {then}")
            pending += [(inner, otherwise) for inner in reversed(statement.otherwise)]
            pending += [(inner, then) for inner in reversed(statement.then)]

    def _on_loop(self, loop: ir.Loop) -> None:
        w = self.w
        self._loops.append(loop)
        self._site(loop)
        with self._loop_writer.endless_block(loop, may_repeat=not self.function.qualifiers & _VECTOR):
            if not loop.test:
                w.line(f"if not {self._test(loop)}: break")
            if loop.kind != "switch":
                self._burn_fuel()
            if loop.test:
                self._block(loop.test)
                self._site(loop)
                w.line(f"if not {self._test(loop)}: break")
            self._block(loop.body)
            self._block(loop.step)
        self._loops.pop()

    def _burn_fuel(self) -> None:
        self.w.line("core.fuel -= 1")
        self.w.line(f"if core.fuel < 0: core.stack = {self.w.stack()}; core.refuel({self.w.name(snapshot)})")

    def _on_break(self, statement: ir.Break) -> None:
        self.w.line("break")

    def _on_continue(self, statement: ir.Continue) -> None:
        self._block(self._loops[-1].step)
        self.w.line("continue")

    def _on_return(self, statement: ir.Return) -> None:
        self._loop_writer.before_return()
        self.w.line(f"return {self.x.value(statement.value)}" if statement.value else "return")
