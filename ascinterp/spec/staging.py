"""Settles what a call's types, template arguments and chip decide of its row, once for each overload."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ascinterp import ir
from ascinterp.spec.chips import Chip
from ascinterp.spec.conditions import ABSENT, Term, ValueOf, parse, settle
from ascinterp.spec.element_types import bits_of, name_of_type
from ascinterp.spec.limits import Limit, Violation, in_order, with_chip
from ascinterp.spec.table import Op, row_of

_TENSORS = ("LocalTensor", "GlobalTensor")
_OF_THE_MOMENT = ("state", "core", "callee")


class StagedRow(NamedTuple):
    row: Op
    chip: Chip
    fixed: ValueOf  # the terms that are the same at each such call
    limits: list[tuple[Limit, Any]]  # those that may be broken, each with what is left of the condition for that
    idle: Any

    def judge(self, value_of: ValueOf) -> list[Violation | None]:
        """One verdict for each of `limits`. Lint and the run both judge by this; `value_of` gives the other terms."""
        verdicts: list[Violation | None] = [None] * len(self.limits)
        for at, (limit, broken) in enumerate(self.limits):
            if settle(broken, value_of) is not True or (not limit.even_if_idle and settle(self.idle, value_of) is True):
                continue
            violation = verdicts[at] = limit.check(self.chip, self.with_fixed(value_of))
            if violation and violation.stops:
                break
        return verdicts

    def with_fixed(self, value_of: ValueOf) -> ValueOf:
        return lambda asked: value_of(asked) if (value := self.fixed(asked)) is None else value


def stage(call: ir.Intrinsic, chip: Chip) -> StagedRow | None:
    """None for an operation without a row."""
    key = StagedRow, chip.name, *call.statics.items(), *(argument.type for argument in call.arguments.values())
    derived = call.function.derived
    if key not in derived:
        row, types = row_of(call.op), {name: argument.type for name, argument in call.arguments.items()}
        derived[key] = _stage(row, call.statics, types, chip) if row else None
    staged: StagedRow | None = derived[key]
    return staged


def _stage(row: Op, statics: Mapping[str, ir.Static], types: Mapping[str, ir.Type], chip: Chip) -> StagedRow:
    """It keeps no reference to the call, which would keep the whole parse alive."""
    values: dict[Term, Any] = {}

    def of_the_call(asked: Term) -> Any:
        if asked not in values:
            values[asked] = _fixed_value(statics, types, asked)
        return values[asked]

    fixed = with_chip(chip, of_the_call)
    limits = [(limit, broken) for limit in in_order(row.limits) if (broken := limit.broken(chip, fixed)) is not False]
    return StagedRow(row, chip, fixed, limits, settle(parse(f"False or {row.idle or False}"), fixed))


def _fixed_value(statics: Mapping[str, ir.Static], types: Mapping[str, ir.Type], asked: Term) -> Any:
    if asked.root in _OF_THE_MOMENT:
        return None
    if asked.root in types:
        whole = types[asked.root]
        if asked.path and isinstance(whole, ir.Handle):
            return _of_template_argument(whole.arguments.get(str(asked.path[0]), ABSENT), asked.query)
        return _of_argument(type_at(whole, asked.path), asked.query)
    return _of_template_argument(statics.get(asked.root, ABSENT), asked.query)


def _of_template_argument(value: Any, query: str) -> Any:
    if query == "given":
        return value is not ABSENT
    if isinstance(value, ir.Type):
        return _of_element(value, query or "type")
    return ABSENT if query or value is None else value


def _of_argument(type: ir.Type | None, query: str) -> Any:
    if query == "given":
        return type is not None
    if type is None:
        return ABSENT
    tensor = tensor_class(type)
    if query == "is_tensor":
        return bool(tensor)
    if query == "is_local":
        return tensor == "LocalTensor"
    if query in ("type", "bits", "size"):
        return _of_element(element_of(type), query)
    if query == "memory" and tensor == "GlobalTensor":
        return "GM"
    if query in ("", "name"):
        return ABSENT if not query and not isinstance(type, ir.Scalar) else None
    return None if tensor or isinstance(type, ir.Pointer) else ABSENT


def _of_element(element: ir.Type | None, query: str) -> Any:
    if element is None:
        return ABSENT
    if element.name.startswith("AscendC::TensorTrait<"):
        return None  # only the tensor itself knows the type inside
    if query == "type":
        return name_of_type(element)
    return bits_of(element) if query == "bits" else element.size if query == "size" else ABSENT


def type_at(type: ir.Type, path: tuple[str | int, ...]) -> ir.Type | None:
    """The type of a field or an element, if there is one."""
    for part in path:
        if isinstance(part, str):
            fields = type.named_fields() if isinstance(type, ir.Struct) else ()
            if (field := next((field for field in fields if field.name == part), None)) is None:
                return None
            type = field.type
        elif isinstance(type, ir.ArrayType) and part < type.count:
            type = type.element
        elif isinstance(type, ir.Pointer):
            type = type.pointee
        else:
            return None
    return type


def element_of(type: ir.Type) -> ir.Type | None:
    """A number's own type, a pointer's target, or a handle's first type argument."""
    if isinstance(type, ir.Handle):
        return next((argument for argument in type.arguments.values() if isinstance(argument, ir.Type)), None)
    return ir.innermost(type.pointee if isinstance(type, ir.Pointer) else type)


def tensor_class(type: ir.Type) -> str:
    """LocalTensor, GlobalTensor or nothing."""
    name = type.name.partition("<")[0].rpartition("::")[2] if isinstance(type, ir.Handle) else ""
    return name if name in _TENSORS else ""
