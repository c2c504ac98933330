"""What the rows of Reg instructions share."""

from collections.abc import Sequence

from ascinterp.spec.effort import ORDINARY, Effort
from ascinterp.spec.element_types import COMPLEX, FLOAT4, FLOAT8, FLOATS, INTEGERS
from ascinterp.spec.limits import Limit, OneOf, Types
from ascinterp.spec.table import Op

_HELD = tuple(f"{INTEGERS} {FLOATS} {COMPLEX} {FLOAT8} {FLOAT4} float8_e8m0 float64 int4 bool".split())

ZEROING = OneOf("mode", "ZEROING", by="compiler", says="Reg::{callee} has no {mode} mode", help="use ZEROING")
MERGES = OneOf("mode", "ZEROING MERGING", "the MaskMergeMode", by="compiler")


def instruction(name: str, limits: Sequence[Limit] = (), effort: Effort = ORDINARY) -> Op:
    return Op(f"reg.{name}", "V", limits=limits, effort=effort)


def must(holds: str, says: str, when: str = "", help: str = "") -> Limit:
    """`says` completes "Reg::Name ..."."""
    return Limit(holds, f"Reg::{{callee}} {says}", when=when, by="compiler", help=help)


def takes(operands: str, types: str, when: str = "") -> Limit:
    return Types(operands, types, when=when, by="compiler")


def holdable(register: str) -> Limit:
    return must(f"type({register}) in {_HELD}", f"is given a register of {{type({register})}}, which none can hold")


def single(register: str, when: str = "") -> Limit:
    return must(f"{register}.registers == 1", "takes no RegTraitNumTwo register in this form", when)


def paired_if_wide(register: str) -> Limit:
    holds = f"{register}.registers == 1 or size({register}) == 8 or type({register}) == 'complex32'"
    return must(
        holds, f"is given a RegTraitNumTwo register of {{type({register})}}: that needs a 64-bit or complex type"
    )


def as_declared(parameter: str, register: str) -> Limit:
    """A template argument that is given must be the type that the register holds."""
    holds = f"{parameter} == 'AscendC::Reg::DefaultType' or {parameter} == type({register})"
    return must(holds, f"is told to work on {{{parameter}}}, but {{name({register})}} holds {{type({register})}}")
