"""Reg calls that the vendor's headers refuse: a type, a cast or a mode that the instruction lacks."""

from collections.abc import Iterator

from ascinterp import ir
from ascinterp.findings import Finding
from ascinterp.lint_rules.program import Rule
from ascinterp.spec.element_types import name_of_type
from ascinterp.spec.instruction_set import (
    ELEMENTWISE,
    TYPED_ACCESSES,
    refuse_cast,
    refuse_mode,
    refuse_pointer,
    refuse_type,
)


class InstructionForms(Rule):
    names = ("compile-error",)

    def check(self) -> Iterator[Finding]:
        for function in self.program.vector_functions:
            for call in ir.walk(function.body) if "template" not in function.qualifiers else ():
                if isinstance(call, ir.Intrinsic) and call.op.startswith("reg.") and (why := _refusal(call)):
                    yield Finding("compile-error", "error", f"Reg::{call.function.name} {why}", call.location)


def _refusal(call: ir.Intrinsic) -> str:
    op, source, target = call.op.removeprefix("reg."), _element(call, "a"), _element(call, "dst")
    if op == "Cast" and source and target:
        return refuse_cast(source, target)
    if op in ELEMENTWISE and source and (why := refuse_type(source, ELEMENTWISE[op][2])):
        return why
    if op in TYPED_ACCESSES and (held := source or target) and (pointee := _pointee(call)):
        return refuse_pointer(held, pointee)
    return refuse_mode(op, call.statics.get("mode"))


def _element(call: ir.Intrinsic, parameter: str) -> str:
    register = call.arguments.get(parameter)
    return _name(register.type.arguments.get("T")) if register and isinstance(register.type, ir.Handle) else ""


def _pointee(call: ir.Intrinsic) -> str:
    pointer = call.arguments["addr"].type
    return _name(pointer.pointee) if isinstance(pointer, ir.Pointer) else ""


def _name(element: object) -> str:
    return name_of_type(element) if isinstance(element, ir.Scalar | ir.Struct) else ""
