"""Member functions that never touch their object. Template libraries call these through pointers that nothing set."""

from __future__ import annotations

from ascinterp import ir
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor, api
from ascinterp.frontend.lower import expressions


def is_behind_a_pointer(object: ir.Place) -> bool:
    """Other than `this` or a reference, which are always set."""
    while isinstance(object, ir.Member):
        object = object.base
    if not isinstance(object, ir.Deref):
        return False
    pointer = object.pointer
    return not (isinstance(pointer, ir.Var) and (pointer.is_reference or pointer.name == "this"))


def is_stateless(method: Cursor) -> bool:
    pending, seen = [method], {method.key}
    for each in pending:
        definition = each.definition
        if each.kind not in (kinds.METHOD, kinds.CONVERSION) or not definition or not definition.body:
            return False
        if api.CXXMethod_isDefaulted(definition) or api.CXXMethod_isVirtual(definition) or each.mark("op:"):
            return False
        members = _members_used(definition.body)
        if members is None:
            return False
        pending += [member for member in members if member.key not in seen]
        seen.update(member.key for member in members)
    return True


def _members_used(body: Cursor) -> list[Cursor] | None:
    """The object's own fields and methods. None if `this` is put to any other use."""
    members, pending = [], [body]
    while pending:
        node = pending.pop()
        if node.kind == kinds.THIS:
            return None
        if node.kind != kinds.MEMBER or not _is_own(node):
            pending += node.children
        elif (member := node.referenced) is None:
            return None
        elif member.kind != kinds.VARIABLE and not api.CXXMethod_isStatic(member):
            members.append(member)
    return members


def _is_own(member: Cursor) -> bool:
    base = expressions.written_object(member)
    while base and base.kind in (kinds.UNEXPOSED, kinds.PARENTHESES) and len(base.operands) == 1:
        base = base.operands[0]
    return base is None or base.kind == kinds.THIS or (base.kind == kinds.UNEXPOSED and not base.operands)
