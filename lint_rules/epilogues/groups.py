"""Recognises a grouped matmul, and an offset that leaves out the rows of the earlier groups."""

from collections.abc import Hashable, Iterator

from ascinterp import ir
from ascinterp.lint_rules.analysis.index import callee_of
from ascinterp.lint_rules.epilogues.classes import CONTEXT_FIELDS, is_context
from ascinterp.lint_rules.shapes import changed_in, written_by


def has_context(function: ir.Function) -> bool:
    return bool(_contexts(function))


def _contexts(function: ir.Function) -> list[ir.Struct]:
    types = [each.variable.type for each in ir.walk(function.body) if isinstance(each, ir.Declare)]
    types += function.written_types
    types = [type.pointee if isinstance(type, ir.Pointer) else type for type in types]
    return [type for type in types if isinstance(type, ir.Struct) and is_context(type)]


def ignores_group(function: ir.Function, call: ir.Call) -> bool:
    """Whether a function works group by group, and gives this call an offset that is the same in each."""
    loops = [each for each in ir.walk(function.body) if isinstance(each, ir.Loop) and call in ir.walk([each])]
    if not (has_context(function) or (len(loops) > 1 and _reads_a_table(loops[0]))):
        return False
    sources = _sources(function)
    used = _closure(_keys(*call.arguments[2:3]), sources)
    if any(isinstance(key, ir.Field) and key.name in CONTEXT_FIELDS for key in used):
        return False
    if not loops:  # then only the context is known to start again with each group
        fields = {field for context in _contexts(function) for field in context.fields}
        return bool(used) and all(key in fields or sources.get(key) for key in used)
    return used.isdisjoint(_carried(loops, sources))


def _reads_a_table(loop: ir.Loop) -> bool:
    """Whether each iteration reads its own entry of GM, as a group reads its number of rows."""
    counters = changed_in(loop.step)
    for statement in ir.walk([loop]):
        nodes = [node for expr in statement.expressions() for node in expr.walk()]
        reads = [list(node.walk()) for node in nodes if isinstance(node, ir.Deref)]
        reads = [read for read in reads if any(isinstance(node, ir.Var) and node.space == "gm" for node in read)]
        if isinstance(statement, ir.Intrinsic) and statement.op == "tensor.GetValue":
            reads.append(nodes)
        if any(not counters.isdisjoint(read) for read in reads):
            return True
    return False


def _carried(loops: list[ir.Loop], sources: dict[Hashable, set[Hashable]]) -> set[Hashable]:
    """What may differ from one iteration of the outermost loop to the next."""
    outer, inner = loops[0], set(ir.walk(loops[1:2]))
    carried: set[Hashable] = set()
    for statement in ir.walk([outer]):
        for key in _written(statement):
            if statement not in inner or key in sources.get(key, ()):
                carried.add(key)
        if statement not in inner and (callee := callee_of(statement)):
            carried.update(key for each in ir.reachable(callee) for key in _written(each))
    restarted = (each for each in outer.body if isinstance(each, ir.Assign) and isinstance(each.value, ir.Const))
    return carried.difference(*map(_written, restarted))


def _sources(function: ir.Function) -> dict[Hashable, set[Hashable]]:
    sources: dict[Hashable, set[Hashable]] = {}
    for statement in ir.walk(function.body):
        operands = [statement.value] if isinstance(statement, ir.Assign) else statement.expressions()
        for key in _written(statement):
            sources.setdefault(key, set()).update(_keys(*operands))
    return sources


def _closure(keys: set[Hashable], sources: dict[Hashable, set[Hashable]]) -> set[Hashable]:
    found: set[Hashable] = set()
    while keys:
        found |= keys
        keys = {source for key in keys for source in sources.get(key, ())} - found
    return found


def _written(statement: ir.Stmt) -> Iterator[Hashable]:
    for place in () if isinstance(statement, ir.Declare) else written_by(statement):
        yield place.field if isinstance(place, ir.Member) else ir.root_of(place)


def _keys(*expressions: ir.Expr) -> set[Hashable]:
    """The variables and fields that they read. A field stands for itself in every object."""
    keys: set[Hashable] = set()
    pending = list(expressions)
    for node in pending:
        if isinstance(node, ir.Member):
            keys.add(node.field)
        elif isinstance(node, ir.Var):
            keys.add(node)
        else:
            pending += node.operands()
    return keys
