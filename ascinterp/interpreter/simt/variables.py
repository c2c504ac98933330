"""Which statements name, set and start a function's variables."""

from collections.abc import Iterator

from ascinterp import ir


def variable_set_by(statement: ir.Stmt) -> ir.Var | None:
    if isinstance(statement, ir.Assign):
        return statement.target if isinstance(statement.target, ir.Var) else None
    return statement.result if isinstance(statement, ir.Call | ir.Intrinsic) else None


def starting_statements(function: ir.Function) -> set[ir.Stmt]:
    """Those that give a variable its first value, in place of a Declare: nothing outside their block names it."""
    first: dict[ir.Var, ir.Stmt] = {}
    last: dict[ir.Var, int] = {}
    places = {statement: place for place, statement in enumerate(ir.walk(function.body))}
    for statement, place in places.items():
        for variable in named_by(statement):
            first.setdefault(variable, statement)
            last[variable] = place
    ends = dict(_ends_of_scopes(function.body, len(places), places))
    return {
        statement
        for variable, statement in first.items()
        if variable_set_by(statement) is variable and variable not in function.parameters
        if last[variable] <= ends[statement]
    }


def named_by(statement: ir.Stmt) -> Iterator[ir.Var]:
    """A loop's condition comes after its `test`, which may set what it names."""
    if isinstance(statement, ir.Declare):
        yield statement.variable
    elif variable := variable_set_by(statement):
        yield variable
    set_in_test = set(map(variable_set_by, statement.test)) if isinstance(statement, ir.Loop) else ()
    nodes = (node for expression in statement.expressions() for node in expression.walk())
    yield from (node for node in nodes if isinstance(node, ir.Var) and node not in set_in_test)


def _ends_of_scopes(block: list[ir.Stmt], end: int, places: dict[ir.Stmt, int]) -> Iterator[tuple[ir.Stmt, int]]:
    """For each statement, the place of the last one that can see what it declares."""
    pending = [(block, end)]
    while pending:
        block, end = pending.pop()
        for statement in block:
            yield statement, end
            for inner in filter(None, statement.blocks()):
                is_test = isinstance(statement, ir.Loop) and inner is statement.test
                pending.append((inner, places[_last_in(statement if is_test else inner[-1])]))


def _last_in(statement: ir.Stmt) -> ir.Stmt:
    while blocks := [block for block in statement.blocks() if block]:
        statement = blocks[-1][-1]
    return statement
