"""What a function or a loop may change, read off its text, so that it need not be run again to find out."""

from typing import NamedTuple

from ascinterp import ir
from ascinterp.lint_rules.analysis.index import UNSEEN, callee_of, is_register, is_vector_function
from ascinterp.lint_rules.analysis.state import PathState, value_at
from ascinterp.lint_rules.analysis.values import AbstractBuffer, AbstractPointer, unknown

FunctionOrLoop = ir.Function | ir.Loop
COLLECTED = ("cross_core.", "tpipe.New", "tpipe.Init", "tpipe.Reset", "tpipe.Destroy")  # each visit of these counts


class Changes(NamedTuple):
    assigned: dict[ir.Var, None]  # in order, since forgetting makes symbols
    written_through: dict[ir.Var, None]  # pointers and references


class _Untraceable(Exception):
    """The code may do more than change what it names."""


class Effects:
    def __init__(self) -> None:
        self._known: dict[FunctionOrLoop, Changes | None] = {}

    def are_known(self, code: FunctionOrLoop) -> bool:
        return self._of(code) is not None

    def forget_changes(self, code: FunctionOrLoop, state: PathState) -> bool:
        """Forget all that `code` may change. If that would lose too much, returns false and leaves the state alone."""
        if (changes := self._of(code)) is None:
            return False
        # What an ordinary function hands back may steer flags. Its own variables end with it.
        is_ordinary = isinstance(code, ir.Function) and not is_vector_function(code)
        variables = {} if is_ordinary else changes.assigned.copy()
        for pointer in changes.written_through:
            target = value_at(state.memory.get(pointer, {}), 0, pointer.type.size)
            base = target.base if isinstance(target, AbstractPointer) else None
            if isinstance(base, ir.Var) and isinstance(base.type, ir.Scalar | ir.Pointer) and not is_ordinary:
                variables[base] = None
            elif not isinstance(base, AbstractBuffer):
                return False
        known = [variable for variable in variables if variable in state.memory]
        if any(isinstance(value, AbstractBuffer) for each in known for _, value in state.memory[each].values()):
            return False
        for variable in known:
            old = value_at(state.discard(variable), 0, variable.type.size)
            if isinstance(old, AbstractPointer) and isinstance(old.base, AbstractBuffer):
                moved = AbstractPointer(AbstractBuffer(old.base.memory), unknown())
                state.store(variable, 0, variable.type.size, moved)
        return True

    def _of(self, code: FunctionOrLoop) -> Changes | None:
        if code not in self._known:
            self._known[code] = None  # ends recursion
            changes = Changes({}, {})
            try:
                for statement in ir.walk(code.body if isinstance(code, ir.Function) else [code]):
                    if isinstance(statement, ir.Return) and isinstance(code, ir.Loop):
                        raise _Untraceable
                    self._add(statement, changes)
            except _Untraceable:
                return None
            if changes.assigned.keys().isdisjoint(changes.written_through):
                self._known[code] = changes
        return self._known[code]

    def _add(self, statement: ir.Stmt, changes: Changes) -> None:
        match statement:
            case ir.Assign():
                _write(statement.target, changes)
            case ir.Intrinsic() if not statement.op.startswith(COLLECTED):
                for name, argument in statement.arguments.items():
                    if name in statement.outputs and isinstance(argument, ir.Place):
                        _write(argument, changes)
                    elif isinstance(argument.type, ir.Pointer) and not statement.op.startswith("reg."):
                        _write_through(argument, changes)
            case ir.Call():
                callee = callee_of(statement)
                inner = self._of(callee) if callee and not callee.qualifiers & UNSEEN else None
                if not (callee and inner and len(callee.parameters) == len(statement.arguments)):
                    raise _Untraceable
                arguments = dict(zip(callee.parameters, statement.arguments, strict=True))
                for pointer in inner.written_through:
                    _write_through(arguments.get(pointer), changes)
                if "vec_scope" in callee.qualifiers:
                    changes.assigned.update(inner.assigned)
            case ir.Opaque() | ir.Intrinsic():
                raise _Untraceable
        if isinstance(statement, ir.Call | ir.Intrinsic) and statement.result:
            changes.assigned[statement.result] = None


def _write(place: ir.Place, changes: Changes) -> None:
    if is_register(place.type):
        return
    root = ir.root_of(place)
    if isinstance(root, ir.Var):
        changes.assigned[root] = None
    else:
        _write_through(root.pointer if isinstance(root, ir.Deref) else None, changes)


def _write_through(pointer: ir.Expr | None, changes: Changes) -> None:
    while isinstance(pointer, ir.Offset | ir.Convert):
        pointer = pointer.operands()[0]
    if isinstance(pointer, ir.AddressOf):
        _write(pointer.place, changes)
    elif not isinstance(pointer, ir.Var):
        raise _Untraceable
    elif pointer.space not in ("ubuf", "gm") or pointer.is_reference:
        changes.written_through[pointer] = None
