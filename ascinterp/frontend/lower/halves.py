"""`pair.reg[i]`. A pair of registers is one value, so a half is taken out for a call, and put back after it."""

from __future__ import annotations

from functools import partial

from ascinterp import ir
from ascinterp.frontend.libclang import Cursor
from ascinterp.frontend.lower import calls, casts, expressions, folding
from ascinterp.frontend.lower.builder import Builder, Cleanup
from ascinterp.frontend.problems import Unsupported


def half(b: Builder, subscript: Cursor, type: ir.Type) -> ir.Place:
    member, position = subscript.arguments
    pair = expressions.object_of(b, expressions.inner(member))
    index = folding.integer_of(expressions.value(b, position))
    assert isinstance(pair.type, ir.Handle)
    registers, element = pair.type.arguments["registers"], pair.type.arguments["T"]
    if index is None or index not in (0, registers == 2):
        raise Unsupported("`reg` is modelled only with a constant index that is in range")
    is_wide = isinstance(element, ir.Type) and element.size == 8
    if index == 0 and (registers == 1 or is_wide):  # the same as a cast of the whole
        return casts.reinterpret(pair, type)
    if b.open_calls < 2:
        raise Unsupported("this half of a register pair is modelled only as an argument of a call")
    methods = {method.name: method for method in b.types.records[pair.type].methods}
    which = ir.Const(ir.INT32, index)
    taken = b.hold(calls.invoke(b, methods["__asc_take"], None, [pair, which]))
    used = b.hold(taken, f"{ir.name_of(pair)}.reg[{index}]")
    put_back = partial(calls.invoke, b, methods["__asc_put"], None, [pair, which, taken, used])
    b.temporaries.append(Cleanup(used, instead=put_back))
    return used
