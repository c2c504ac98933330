"""Applies a call's row in generated code: one inline test, and a slow path that words the finding."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any

from ascinterp import ir
from ascinterp.interpreter.writer import Writer
from ascinterp.machine.core import Core
from ascinterp.machine.machine import Machine
from ascinterp.machine.memory import Address, Tensor
from ascinterp.machine.region import Region
from ascinterp.ops.registry import find_state
from ascinterp.spec.conditions import ABSENT, Compound, Term, ValueOf, parse, python_source, settle, terms_of
from ascinterp.spec.limits import Aligned, AtLeast, AtMost, Multiple, Range, Room
from ascinterp.spec.staging import StagedRow, tensor_class
from ascinterp.spec.table import Destroys

Arguments = Mapping[str, Any]

# These bound a number, so a call that breaks one still has a meaning. A wrong type, memory or mode leaves it none.
_PASSABLE = (Aligned, AtLeast, AtMost, Multiple, Range, Room)

# What the inline test reads without a call.
_INLINE = {
    ("LocalTensor", "address"): "{0}.offset",
    ("LocalTensor", "memory"): "{0}.buffer.memory.kind",
    ("LocalTensor", "room"): "({0}.buffer.end - {0}.offset)",
    ("GlobalTensor", "address"): "({0}.buffer.memory.base + {0}.offset)",
}
_INLINE_FOR_ADDRESS = {"address": "{0}.real", "memory": "{0}.buffer.memory.kind"}  # `real` gives a plain int


class Causes(set[Hashable]):
    """Those of the faults that were reported, for limits that report each once."""

    def __init__(self, machine: Machine) -> None:
        super().__init__()


def roots_of(staged: StagedRow, node: ir.Intrinsic) -> list[str]:
    """The arguments that judging the call may look at."""
    if staged.row.destroys:
        return list(node.arguments)
    conditions = [staged.idle] if staged.limits else []
    for limit, _ in staged.limits:
        conditions += [parse(text) for text in (limit.holds, limit.when, limit.once) if text]
    named = {each.root for condition in conditions for each in terms_of(condition)}
    return [name for name in node.arguments if name in named]


def write_checks(w: Writer, staged: StagedRow, node: ir.Intrinsic, names: Mapping[str, str]) -> None:
    """`names` has a Python variable for each argument."""

    def source_of(part: Any) -> str:
        if not isinstance(part, Term):
            return w.name(part) if callable(part) or part is ABSENT else repr(part)
        if part.root == "core":
            return "core.kind"
        if part.root == "state":
            return w.call(find_state(str(part.path[0])), "core")
        value = names[part.root] + "".join(f"[{at}]" if isinstance(at, int) else f".{at}" for at in part.path)
        if inline := _INLINE.get((tensor_class(node.arguments[part.root].type), part.query)):
            return inline.format(value)
        if not part.query:
            return value
        call = w.call(_query, value, repr(part.query))
        if inline := _INLINE_FOR_ADDRESS.get(part.query):
            return f"({inline.format(value)} if {value}.__class__ is {w.name(Address)} else {call})"
        return call

    refused = [broken for limit, broken in staged.limits if limit.even_if_idle]
    others = [broken for limit, broken in staged.limits if not limit.even_if_idle]
    # A core that skips the call may not have set its arguments. The rest of `idle` can wait until a limit is broken.
    reasons = staged.idle.parts if isinstance(staged.idle, Compound) else ()
    skips = [Compound("not", each) for each in reasons if all(asked.root == "core" for asked in terms_of(each))]
    test = python_source(Compound("or", *refused, Compound("and", *skips, Compound("or", False, *others))), source_of)
    if any(each.path and isinstance(each.path[0], int) for each in terms_of(Compound("or", *refused, *others))):
        test = "True"  # only the slow path knows where an array that was passed by its address ends
    w.line(f"if {test}: {w.call(judge, 'core', w.name(staged), _dict_of(names))}")


def source_of_destroyed(w: Writer, staged: StagedRow, names: Mapping[str, str]) -> str:
    """For an operation's parameter `destroyed`."""
    possible = [each for each in staged.row.destroys if _applies(each, staged.fixed) is not False]
    return w.call(_destroyed, "core", w.name(staged), w.name(possible), _dict_of(names)) if possible else "()"


def _dict_of(names: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"{name!r}: {variable}" for name, variable in names.items()) + "}"


def judge(core: Core, staged: StagedRow, arguments: Arguments) -> None:
    verdicts = staged.judge(_reader(core, arguments))
    for at, violation in enumerate(verdicts):
        if violation is None:
            continue
        details = {"label": violation.label, "help": violation.help}
        causes, cause = core.machine.state(Causes), (violation.rule, violation.cause, violation.stops)
        is_new = violation.cause is None or cause not in causes
        causes.add(cause)
        if violation.stops:
            if violation.rule == "compile-error" or not isinstance(staged.limits[at][0], _PASSABLE):
                raise core.fault(violation.rule, violation.message, **details)
            if is_new or core.machine.settings.is_known:  # a known fault must not hide a new one
                core.stumble(violation.rule, violation.message, **details)
            judge(core, staged._replace(limits=staged.limits[at + 1 :]), arguments)  # which were not yet judged
            return
        if is_new:
            core.report(violation.rule, violation.message, exemption=violation.exemption, **details)


def _applies(destroys: Destroys, value_of: ValueOf) -> Any:
    is_there = "True" if destroys.place == "UB" else f"is_tensor({destroys.place})"
    return settle(parse(f"{is_there} and ({destroys.when or True})"), value_of)


def _destroyed(core: Core, staged: StagedRow, possible: list[Destroys], arguments: Arguments) -> list[Region]:
    value_of, regions = staged.with_fixed(_reader(core, arguments)), []
    for each in possible:
        size, offset = (settle(parse(str(number)), value_of) for number in (each.bytes, each.offset))
        if _applies(each, value_of) is True and isinstance(size, int) and isinstance(offset, int) and size > 0:
            if each.place == "UB":
                regions.append(Region(core.memory("UB").whole, offset, size))
            else:
                tensor = arguments[each.place]
                regions.append(Region(tensor.buffer, tensor.offset + offset, size))
    return regions


def _reader(core: Core, arguments: Arguments) -> ValueOf:
    def value_of(asked: Term) -> Any:
        if asked.root == "core":
            return core.kind
        if asked.root == "callee":
            return core.stack[0].callee
        if asked.root == "state":
            return find_state(str(asked.path[0]))(core)
        value: Any = arguments.get(asked.root)
        for part in asked.path if value is not None else ():
            if isinstance(part, int) and not (isinstance(value, list | tuple) and part < len(value)):
                return None
            value = value[part] if isinstance(part, int) else getattr(value, part)
        if asked.query == "name":
            name = core.stack[0].names.get(asked.root)
            return f"`{name}`" if name else _query(value, "buffer") or f"`{asked.root}`"
        if asked.query:
            return _query(value, asked.query) if asked.root in arguments else None
        # Not a number that nothing wrote, nor one that differs between the turns of a VF's loop.
        return value if isinstance(value, int | float | str) else None

    return value_of


def _query(value: Any, query: str) -> Any:
    if not isinstance(value, Tensor | Address):
        return {"address": 0, "memory": "no memory", "room": 0}.get(query)
    buffer = value.buffer
    match query:
        case "address":
            return buffer.memory.base + value.offset
        case "memory":
            return buffer.memory.kind
        case "room":
            return buffer.end - value.offset
        case "inside":
            return value.offset - buffer.start
        case "buffer":
            return f"`{buffer.name}`"
    assert isinstance(value, Tensor)
    return {"type": value.dtype.name, "bits": value.dtype.bits, "size": value.dtype.size}[query]
