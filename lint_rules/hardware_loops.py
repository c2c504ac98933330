"""Why a loop in a vector function will not become a hardware loop."""

from collections.abc import Iterator

from ascinterp import ir
from ascinterp.findings import Finding, Related
from ascinterp.lint_rules.program import Rule
from ascinterp.lint_rules.shapes import Nested, changed_in, counter_and_bound, form, loops_in, plain

DEEPEST = 4
MODEL = "write `for (uint16_t i = 0; i < bound; ++i)`, and work out other indices from `i`"
NO_BRANCH = "use `if constexpr`, a mask with Select, or an inner loop that runs 0 or 1 times"


class SoftwareLoop(Rule):
    names = ("software-loop",)

    def check(self) -> Iterator[Finding]:
        for function in self.program.vector_functions:
            yield from software_loops(function).values()


def software_loops(function: ir.Function) -> dict[ir.Loop, Finding]:
    """The loops of a function that will not become hardware loops, each with the note that says why."""
    notes = {}
    for nested in loops_in(function.body):
        loop = nested.loop
        if not is_kept(function, loop):
            continue
        if reason := _obstacle(nested):
            notes[loop] = _note(loop, reason, MODEL if len(nested.around) < DEEPEST else "merge two of the loops")
        elif branch := _branch_in(loop.body):
            notes[loop] = _note(loop, "it holds a branch", NO_BRANCH, Related(branch.location, "decided at run time"))
    return notes


def is_kept(function: ir.Function, loop: ir.Loop) -> bool:
    """Whether this is a loop on the chip. The compiler works out a constexpr function's loops itself."""
    return "constexpr" not in function.qualifiers and loop.kind != "switch" and not _is_unwritten(loop)


def _note(loop: ir.Loop, reason: str, help: str, *related: Related) -> Finding:
    message = f"this will not become a hardware loop: {reason}"
    return Finding("software-loop", "note", message, loop.location, related=related, help=help)


def _is_unwritten(loop: ir.Loop) -> bool:
    """Whether the front end made this loop, as for an array's constructors, or could not lower all of it."""
    shape = counter_and_bound(loop)
    has_gap = any(isinstance(statement, ir.Opaque) for statement in ir.walk([loop]))
    return has_gap or bool(shape and not shape[0].name)


def _obstacle(nested: Nested) -> str | None:
    loop = nested.loop
    if loop.kind != "for":
        return f"it is a `{loop.kind}` loop"
    if len(nested.around) >= DEEPEST:
        return f"it is nested more than {DEEPEST} deep"
    if not (shape := counter_and_bound(loop)):
        return "its condition does not compare a counter with a bound"
    counter, bound = shape
    if counter.type is not ir.UINT16:
        return f"its counter `{counter.name}` is {counter.type.name}_t, not uint16_t"
    starts = [each.value for each in nested.before if isinstance(each, ir.Assign) and each.target is counter]
    if starts and form(starts[-1]) != 0:
        return f"its counter `{counter.name}` does not start at 0"
    steps = [form(each.value) for each in loop.step if isinstance(each, ir.Assign) and each.target is counter]
    if steps not in ([("Binary", "+", counter, 1)], [("Binary", "+", 1, counter)]):
        return f"its counter `{counter.name}` does not go up by 1"
    changed = changed_in(loop.body)
    if counter in changed:
        return f"its body changes the counter `{counter.name}`"
    if moving := [node for node in bound.walk() if isinstance(node, ir.Var) and node.name and node in changed]:
        return f"its body changes the bound `{moving[0].name}`"
    return None


def _branch_in(block: list[ir.Stmt]) -> ir.Stmt | None:
    """A run-time choice in this loop itself. An inner loop answers for its own."""
    for statement in block:
        if isinstance(statement, ir.Loop):
            if statement.kind == "switch":
                return statement
        elif isinstance(statement, ir.If) or _has_choice(statement):
            return statement
    return None


def _has_choice(statement: ir.Stmt) -> bool:
    nodes = (node for expr in statement.expressions() for node in expr.walk())
    return any(isinstance(node, ir.Select) and not isinstance(plain(node.condition), ir.Const) for node in nodes)
