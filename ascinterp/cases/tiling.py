"""Finds the struct that a kernel reads behind an untyped GM pointer, such as `GM_ADDR tiling`."""

from collections.abc import Iterator, Mapping
from typing import Any

from ascinterp import ir
from ascinterp.errors import UsageError
from ascinterp.frontend import Source

TYPE_KEY = "struct"  # names the struct outright. As a C++ keyword, it cannot be a field


def struct_behind(source: Source, kernel: ir.Function, pointer: ir.Pointer, fields: Mapping[str, Any]) -> ir.Struct:
    """The struct that has these fields."""
    if TYPE_KEY in fields:
        return source.struct(str(fields[TYPE_KEY]))
    if isinstance(pointer.pointee, ir.Struct):
        return pointer.pointee
    fits = {struct: _fit(struct, fields) for struct in plain_structs(kernel)}
    best = [struct for struct, fit in fits.items() if fit == max(fits.values())]
    how = f'name it among the fields, as in `{TYPE_KEY} = "{best[0].name if best else "MyTiling"}"`'
    if not best:
        raise UsageError(f"`{kernel.name}` uses no struct that these fields could belong to; {how}")
    if len({_layout(struct) for struct in best}) > 1:
        raise UsageError(f"these fields fit {' and '.join(struct.name for struct in best[:4])} equally; {how}")
    return best[0]


def plain_structs(kernel: ir.Function) -> list[ir.Struct]:
    """The structs of numbers that the kernel's own code uses. The likeliest tiling struct comes first."""
    found: dict[ir.Struct, None] = {}
    functions, seen = [kernel], {kernel}
    for function in functions:
        for node in _expressions(function):
            type = node.type.pointee if isinstance(node.type, ir.Pointer) else node.type
            if isinstance(type, ir.Struct) and type.fields and not type.name.startswith(("AscendC::", "std::")):
                found[type] = None
            if isinstance(node, ir.FunctionRef) and node.function not in seen:
                seen.add(node.function)
                if "library" not in node.function.qualifiers:
                    functions.append(node.function)
    plain = [struct for struct in found if _is_plain(struct)]
    return sorted(plain, key=lambda struct: "tiling" not in struct.name.lower())


def _expressions(function: ir.Function) -> Iterator[ir.Expr]:
    for statement in ir.walk(function.body):
        for expression in statement.expressions():
            yield from expression.walk()


def _is_plain(type: ir.Type) -> bool:
    if isinstance(type, ir.Struct):
        return all(_is_plain(field.type) for field in type.fields)
    return _is_plain(type.element) if isinstance(type, ir.Array) else isinstance(type, ir.Scalar)


def _fit(struct: ir.Struct, fields: Mapping[str, Any]) -> tuple[int, bool]:
    """How many of the fields it has, and whether it has no others. The best fit is blamed for a misspelt field."""
    names = {field.name for field in struct.named_fields()}
    return len(names & fields.keys()), len(names) == len(fields)


def _layout(struct: ir.Struct) -> tuple[int, tuple[ir.Field, ...]]:
    return struct.size, tuple(struct.named_fields())
