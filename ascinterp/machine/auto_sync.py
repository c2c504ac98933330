"""The flags that the compiler adds on a vector core, between scalar code and another pipe that touch the same bytes.

Both calls must work on tensors, and the scalar one must be among those that the manual lists.
"""

from typing import TypeGuard

from ascinterp import ir
from ascinterp.machine.consumers import is_vf_call
from ascinterp.machine.history.access import DIRTY, MemoryAccess
from ascinterp.machine.stack import RunSite, users_call


def is_auto_synced(later: MemoryAccess, earlier: MemoryAccess) -> bool:
    core = later.pipe.core
    if not core.auto_sync or earlier.pipe.core is not core:
        return False
    if earlier.program_order >= later.program_order or earlier.number == DIRTY:
        return False
    scalar, other = (later, earlier) if later.pipe.name == "S" else (earlier, later)
    return scalar.pipe.name == "S" and not why_unseen(scalar) and not why_unseen(other)


def why_unseen(access: MemoryAccess) -> str:
    """What keeps the compiler from seeing this access, if anything does."""
    site = access.issued_at[0]
    if access.pipe.name != "S":
        site = users_call(access.issued_at)[0]  # the compiler knows a library's calls as it knows the basic API's
        if is_vf_call(site.statement):
            return "a vector function, which works on raw pointers"
        return "a call that takes raw pointers" if _takes_only_pointers(site.statement) else ""
    if access.access_path == "pointer":
        return "raw pointers"
    if access.access_path != "tensor":
        return "scalar atomics, or accesses past the data cache"
    if site.operation == "tensor.SetValue" and access.buffer.memory.kind == "GM":
        return "GlobalTensor::SetValue"
    return ""


def is_by_reference(site: RunSite) -> bool:
    """Whether the statement may reach memory through what `operator()` gave, and not only through raw pointers."""
    if not site.owner or not site.statement:
        return False
    known = site.owner.derived
    if (is_by_reference, site.statement) not in known:
        given = {statement.result for statement in ir.walk(site.owner.body) if _gives_reference(statement)}
        nodes = (node for operand in site.statement.expressions() for node in operand.walk())
        variables = (node for node in nodes if isinstance(node, ir.Var))
        known[is_by_reference, site.statement] = any(each.is_reference or each in given for each in variables)
    return bool(known[is_by_reference, site.statement])


def _gives_reference(statement: ir.Stmt) -> TypeGuard[ir.Call | ir.Intrinsic]:
    return isinstance(statement, ir.Call) or (isinstance(statement, ir.Intrinsic) and statement.op == "tensor.Element")


def _takes_only_pointers(statement: ir.Stmt | None) -> bool:
    types = [argument.type for argument in statement.expressions()] if statement else []
    targets = [type.pointee for type in types if isinstance(type, ir.Pointer)]
    has_pointer = any(isinstance(target, ir.Scalar) or target is ir.VOID for target in targets)
    return has_pointer and not any(isinstance(type, ir.Handle) for type in (*types, *targets))
