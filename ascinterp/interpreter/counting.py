"""Which statements count for coverage. Code that runs one adds 1 to `core.passes[statement]`."""

from collections.abc import Iterator

from ascinterp import ir


def is_counted(function: ir.Function) -> bool:
    return function.qualifiers.isdisjoint(("library", "implicit", "undefined"))


def counted_statements(function: ir.Function) -> frozenset[ir.Stmt]:
    """The first of each line. A later one may only borrow the line, as the destructors at the end of a block do."""
    if counted_statements not in function.derived:
        first: dict[tuple[str, int], ir.Stmt] = {}
        for statement in _with_scopes(function.body) if is_counted(function) else ():
            first.setdefault(statement.location[:2], statement)
        function.derived[counted_statements] = frozenset(first.values()).intersection(ir.walk(function.body))
    statements: frozenset[ir.Stmt] = function.derived[counted_statements]
    return statements


def _with_scopes(block: list[ir.Stmt]) -> Iterator[ir.Stmt]:
    """The statements as they were written, before each __VEC_SCOPE__ became a function."""
    for statement in ir.walk(block):
        yield statement
        callee = statement.callee if isinstance(statement, ir.Call) else None
        if isinstance(callee, ir.FunctionRef) and "vec_scope" in callee.function.qualifiers:
            yield from _with_scopes(callee.function.body)
