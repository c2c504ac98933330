"""Branches that stand alone: they use no queue, buffer or tensor from outside. One for a tiling key is the usual kind.

Lint can leave such a branch out, at no cost to what it finds on the other paths.
"""

from ascinterp import ir
from ascinterp.lint_rules.analysis.index import LeftOut, mentioned, variables_made
from ascinterp.lint_rules.analysis.step import handle_class


def stands_alone(branch: list[ir.Stmt]) -> bool:
    types = {variable.type for variable in mentioned(branch) - variables_made(branch)}
    return not any(map(holds_storage, types))


def holds_storage(type: ir.Type) -> bool:
    """Whether a queue, a buffer or a tensor can be reached from it. Any branch may be given the TPipe."""
    found, known = [type], {type}
    for each in found:
        if isinstance(each, ir.Handle) and handle_class(each) != "TPipe":
            return True
        inner = {field.type for field in each.fields} if isinstance(each, ir.Struct) else set()
        inner.add(each.pointee if isinstance(each, ir.Pointer) else ir.innermost(each))
        found += inner - known
        known |= inner
    return False


def stand_in(branch: list[ir.Stmt]) -> list[ir.Stmt]:
    """What is run in place of a branch that is left out."""
    task_types = [each for each in ir.walk(branch) if isinstance(each, ir.Intrinsic) and each.op == "language.TaskType"]
    jump = [last for last in branch[-1:] if isinstance(last, ir.Return | ir.Break | ir.Continue)]
    return [*task_types, LeftOut(branch[0].location, mentioned(branch)), *jump]
