"""Data members that the SDK's classes have and ours do not, such as `tensor.address_`. Methods stand in for them."""

from __future__ import annotations

from functools import partial

from ascinterp import ir
from ascinterp.frontend.libclang import Cursor
from ascinterp.frontend.lower import calls, expressions
from ascinterp.frontend.lower.builder import Builder, Cleanup
from ascinterp.frontend.problems import Unsupported

MARK = "accessors"


def read(b: Builder, member: Cursor) -> ir.Expr:
    return _call(b, "__asc_get", expressions.object_of(b, member), [])


def place(b: Builder, member: Cursor) -> ir.Place:
    """A copy for a call to use. If the call changes it, it is put back afterwards."""
    if not isinstance(b.type_of(member), ir.Struct):
        raise Unsupported(f"`{member.name}` is modelled only where its value is read")
    if not b.open_calls:
        raise Unsupported(f"`{member.name}` is modelled only as a whole, in an assignment or as an argument")
    object = expressions.object_of(b, member)
    taken = _call(b, "__asc_get", object, [])
    used = b.declare(taken.type)
    b.assign(used, taken)
    b.temporaries.append(Cleanup(used, instead=partial(_call, b, "__asc_put", object, [taken, used])))
    return used


def _call(b: Builder, name: str, object: ir.Place, arguments: list[ir.Expr]) -> ir.Expr:
    method = next(method for method in b.types.records[object.type].methods if method.name == name)
    return calls.invoke(b, method, object, arguments)
