"""Writes a first case file for an epilogue. The class's GlobalTensors give the types; names suggest the shapes."""

import json
import re
from pathlib import Path

from ascinterp import ir
from ascinterp.epilogues.contract import Contract, ParamsField
from ascinterp.epilogues.kernel import own_parameters
from ascinterp.epilogues.matmul import OPERANDS, Matmul
from ascinterp.golden.elements import TYPE_NAMES
from ascinterp.machine.dtypes import dtype_of

_OUTPUT = re.compile(r"(?i:out|dst|dest|result)|^[cyz](?![a-z])")
_PER_ROW = re.compile(r"token|row", re.IGNORECASE)
_PER_COLUMN = re.compile(r"scale|bias|channel|col|gamma|beta|weight", re.IGNORECASE)


def starter_case(header: str, contract: Contract, matmul: Matmul, kernel: ir.Function) -> str:
    fields = [field for field in contract.fields if field.name not in own_parameters(matmul)]
    pointers = [field.name for field in fields if isinstance(field.type, ir.Pointer)]
    outs = [name for name in pointers if _OUTPUT.search(name)] or pointers[-1:]
    formula = "; ".join(f"{name} = acc" for name in outs)
    driver = "mx" if matmul.is_scaled else "grouped" if matmul.is_grouped else "plain"
    lines = [
        f"# A starter case for {json.dumps(Path(header).name)}. The shapes, and which array is `out`, are guesses.",
        f"epilogue = {json.dumps(contract.name.removeprefix('::'))}",
        f'driver = "{driver}"   # plain, mx or grouped',
        f"golden = {json.dumps(formula)}   # what it must compute; the product acc is {matmul.accumulator}[m, n]",
        "",
        "[sizes]",
        "k = 64   # m, n, baseM and baseN are swept over awkward shapes unless they are set here",
        "",
        "[args]",
        f'{OPERANDS[0]} = "{matmul.types[0].name}"   # the element type of the product\'s operands',
    ]
    bound = _bound_types(kernel)
    for field in fields:
        key = field.name if field.name.isascii() else json.dumps(field.name)
        if isinstance(field.type, ir.Pointer):
            lines.append(f"{key} = {_array(field, bound, field.name in outs, matmul.is_grouped)}")
        else:
            lines.append(f"# {key} = 1   # {field.type.name}; left out, it keeps its default")
    return "\n".join(lines)


def _array(field: ParamsField, bound: dict[str, ir.Type], is_out: bool, is_grouped: bool) -> str:
    assert isinstance(field.type, ir.Pointer)
    element = bound.get(field.path.rpartition(".")[2], field.type.pointee)
    name = dtype_of(element).name if isinstance(element, ir.Scalar) else ""
    is_untyped = name not in TYPE_NAMES or element is field.type.pointee and name == "uint8"
    remark = "   # the pointer is untyped: set the element type" * is_untyped
    per_column = "groups, n" if is_grouped else "n"
    shape = "m, 1" if _PER_ROW.search(field.name) else per_column if _PER_COLUMN.search(field.name) else "m, n"
    fill = "normal" if is_untyped or "float" in name else "uniform"
    return f'"{"float32" if is_untyped else name}[{"m, n" if is_out else shape}] {"out" if is_out else fill}"{remark}'


def _bound_types(kernel: ir.Function) -> dict[str, ir.Type]:
    """What each field is cast to, as in `(__gm__ half*)params.out`."""
    types = {}
    for statement in ir.reachable(kernel):
        for node in (node for expression in statement.expressions() for node in expression.walk()):
            match node:
                case ir.Convert(type=ir.Pointer(pointee=element), operand=ir.Member(field=field)):
                    types[field.name] = element
    return types
