"""UpdateMask subtracts from its count, so a count that serves one row must be reset for the next."""

from collections.abc import Iterator
from functools import cached_property

from ascinterp import ir
from ascinterp.findings import Finding, Related
from ascinterp.lint_rules.analysis.facts import static_bounds
from ascinterp.lint_rules.analysis.step import Step
from ascinterp.lint_rules.analysis.values import Linear, Number, Symbol
from ascinterp.lint_rules.program import Program, Rule
from ascinterp.lint_rules.shapes import counter_and_bound, loops_in, written_by
from ascinterp.spec.chips import REGISTER_BYTES

UPDATE = "reg.UpdateMask"


class MaskCountReused(Rule):
    names = ("mask-count-reused",)
    watches = (UPDATE,)

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.is_whole: dict[ir.Stmt, bool] = {}  # whether the count, on the first visit, covers every row

    @cached_property
    def suspects(self) -> dict[ir.Intrinsic, tuple[ir.Loop, ir.Loop]]:
        """Each UpdateMask whose count the loop around its own loop never sets, with the two loops."""
        found = {}
        for function in self.program.vector_functions:
            for inner, _, around in loops_in(function.body):
                for call in inner.body if around and not _is_guard(around[-1]) else ():
                    if isinstance(call, ir.Intrinsic) and call.op == UPDATE and not _is_reset(call, around[-1]):
                        found[call] = around[-1], inner
        return found

    def visit(self, step: Step) -> None:
        if step.call not in self.suspects or step.call in self.is_whole:
            return
        shapes = [counter_and_bound(loop) for loop in self.suspects[step.call]]
        self.is_whole[step.call] = False
        if shapes[0] and shapes[1]:
            rows, turns = (step.run.evaluator.number(step.state, shape[1]) for shape in shapes if shape)
            element, registers = step.call.statics.get("T"), step.value("registers")
            size = element.size if isinstance(element, ir.Type) and element.size else 1
            lanes = REGISTER_BYTES * (registers if isinstance(registers, int) else 1) // size
            is_packed = _is_packed(step, self.suspects[step.call][0], shapes[0][0], turns)
            self.is_whole[step.call] = _may_cover_all_rows(step.number("count"), rows, turns, lanes, is_packed)

    def check(self) -> Iterator[Finding]:
        for call, (outer, _) in self.suspects.items():
            if not self.is_whole.get(call, True):  # in code that no run reached, the count is not known
                name = ir.name_of(call.arguments["count"])
                yield Finding(
                    "mask-count-reused",
                    "warning",
                    f"UpdateMask counts `{name}` down to 0, and the outer loop never resets it",
                    call.location,
                    label="from the second row on, this mask is empty",
                    related=(Related(outer.location, f"this loop does not set `{name}`"),),
                    help=f"copy `{name}` into a new variable at the top of the outer loop, and pass that to UpdateMask",
                )


def _is_guard(loop: ir.Loop) -> bool:
    """Whether a loop stands in for an `if`, as the manual advises: it reaches memory, but never moves on in it."""
    shape = counter_and_bound(loop)
    statements = list(ir.walk(loop.body))
    accesses = [each for each in statements if isinstance(each, ir.Intrinsic) and "addr" in each.arguments]
    if not (shape and accesses) or any("addr" in access.outputs for access in accesses):
        return False
    for each in statements:
        if isinstance(each, ir.Assign) and isinstance(each.value, ir.Offset) and each.value.pointer is each.target:
            return False
    return not any(node is shape[0] for each in statements for expr in each.expressions() for node in expr.walk())


def _is_reset(update: ir.Intrinsic, outer: ir.Loop) -> bool:
    count = update.arguments["count"]
    variables = {node for node in count.walk() if isinstance(node, ir.Var)}
    for statement in ir.walk([outer]):
        if not (isinstance(statement, ir.Intrinsic) and statement.op == UPDATE):
            written = (node for place in written_by(statement) for node in place.walk())
            if not variables.isdisjoint(written):
                return True
    return False


def _is_packed(step: Step, outer: ir.Loop, counter: ir.Var, turns: Number) -> bool:
    """Whether the rows may lie end to end: their place follows from nothing but the length of the inner loop."""
    if pitches := [step.run.evaluator.number(step.state, factor) for factor in _factors_of(counter, outer)]:
        return all(_sources(pitch) <= _sources(turns) for pitch in pitches)
    return any(isinstance(each, ir.Intrinsic) and "addr" in each.outputs for each in ir.walk(outer.body))


def _factors_of(counter: ir.Var, loop: ir.Loop) -> Iterator[ir.Expr]:
    """What the loop's body multiplies its counter by."""
    nodes = (node for each in ir.walk(loop.body) for expr in each.expressions() for node in expr.walk())
    for node in nodes:
        if isinstance(node, ir.Binary) and node.op == "*":
            for one, other in ((node.left, node.right), (node.right, node.left)):
                if any(part is counter for part in one.walk()):
                    yield other


def _may_cover_all_rows(count: Number, rows: Number, turns: Number, lanes: int, is_packed: bool) -> bool:
    if static_bounds(rows)[1] <= 1:
        return True
    if isinstance(count, int):
        return count > turns * lanes if isinstance(turns, int) else is_packed and count > lanes
    if _sources(count) & _sources(rows):
        return True
    # A count for one row is what the inner loop's bound is worked out from.
    if any(_is_made_from(symbol, count) for symbol in _sources(turns)):
        return False
    is_product = any(abs(factor) > 1 for _, factor in count.terms) or any(s.op == "*" for s in _sources(count))
    return is_product or is_packed


def _is_made_from(symbol: Symbol, count: Linear) -> bool:
    return any(isinstance(operand, Linear) and operand.terms == count.terms for operand in symbol.operands)


def _sources(number: Number) -> set[Symbol]:
    if isinstance(number, int):
        return set()
    symbols = {symbol for symbol, _ in number.terms}
    return symbols.union(*(_sources(operand) for symbol in symbols for operand in symbol.operands))
