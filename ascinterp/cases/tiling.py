"""Finds the struct that a kernel reads behind an untyped GM pointer, such as `GM_ADDR tiling`."""

from collections.abc import Iterator, Mapping
from typing import Any

from ascinterp import ir
from ascinterp.errors import UsageError
from ascinterp.frontend import Source
from ascinterp.operators import entry_of

TYPE_KEY = "struct"  # names the struct outright. As a C++ keyword, it cannot be a field


def struct_behind(source: Source, kernel: ir.Function, pointer: ir.Pointer, fields: Mapping[str, Any]) -> ir.Struct:
    """The struct that has these fields."""
    if TYPE_KEY in fields:
        return source.struct(str(fields[TYPE_KEY]))
    if isinstance(pointer.pointee, ir.Struct):
        return pointer.pointee
    read = structs_read(kernel)
    fits = {struct: (*_fit(struct, fields), struct in read) for struct in plain_structs(kernel)}
    best = [struct for struct, fit in fits.items() if fit == max(fits.values())]
    how = f'name it among the fields, as in `{TYPE_KEY} = "{best[0].name if best else "MyTiling"}"`'
    if not best:
        raise UsageError(f"`{kernel.name}` uses no struct that these fields could belong to; {how}")
    if len({_layout(struct) for struct in best}) > 1:
        raise UsageError(f"these fields fit {' and '.join(struct.name for struct in best[:4])} equally; {how}")
    return best[0]


def structs_read(kernel: ir.Function) -> list[ir.Struct]:
    """The structs that the kernel casts an untyped pointer to, as GET_TILING_DATA does. The largest comes first."""
    found: dict[ir.Struct, None] = {}
    for node in _own_expressions(kernel):
        if isinstance(node, ir.Convert) and isinstance(node.type, ir.Pointer):
            source, target = node.operands()[0].type, node.type.pointee
            if isinstance(source, ir.Pointer) and source.pointee.size <= 1 and isinstance(target, ir.Struct):
                found[target] = None
    return sorted(filter(_is_plain, found), key=lambda struct: -struct.size)


def as_built(source: Source, kernel: ir.Function, raw: bytes) -> bytes:
    """An operator's tiling lies in a larger area, so its kernel may first read it as a struct that it then ignores."""
    structs = structs_read(kernel)
    entry = entry_of(source)
    lacks_key = entry and entry.key_numbers and "TILING_KEY_VAR" not in source.options.defines
    if structs and not lacks_key and len(raw) < _used_size(structs[-1]):
        raise UsageError(f"{len(raw)} bytes are too few: the kernel reads a {structs[-1].name} of {structs[-1].size}")
    return raw.ljust(tiling_area(kernel), b"\0")


def tiling_area(kernel: ir.Function) -> int:
    return max((struct.size for struct in structs_read(kernel)), default=0)


def _used_size(struct: ir.Struct) -> int:
    return max((field.offset + field.type.size for field in struct.named_fields()), default=0)


def plain_structs(kernel: ir.Function) -> list[ir.Struct]:
    """The structs of numbers that the kernel's own code uses. The likeliest tiling struct comes first."""
    found: dict[ir.Struct, None] = {}
    for node in _own_expressions(kernel):
        type = node.type.pointee if isinstance(node.type, ir.Pointer) else node.type
        if isinstance(type, ir.Struct) and type.fields and not type.name.startswith(("AscendC::", "std::")):
            found[type] = None
    plain = [struct for struct in found if _is_plain(struct)]
    return sorted(plain, key=lambda struct: "tiling" not in struct.name.lower())


def _own_expressions(kernel: ir.Function) -> Iterator[ir.Expr]:
    functions, seen = [kernel], {kernel}
    for function in functions:
        roots = (root for statement in ir.walk(function.body) for root in statement.expressions())
        for node in (node for root in roots for node in root.walk()):
            yield node
            if isinstance(node, ir.FunctionRef) and node.function not in seen:
                seen.add(node.function)
                if "library" not in node.function.qualifiers:
                    functions.append(node.function)


def _is_plain(type: ir.Type) -> bool:
    if isinstance(type, ir.Struct):
        return all(_is_plain(field.type) for field in type.fields)
    return _is_plain(type.element) if isinstance(type, ir.ArrayType) else isinstance(type, ir.Scalar)


def _fit(struct: ir.Struct, fields: Mapping[str, Any]) -> tuple[int, bool]:
    """How many of the fields it has, and whether it has no others. The best fit is blamed for a misspelt field."""
    names = {field.name for field in struct.named_fields()}
    return len(names & fields.keys()), len(names) == len(fields)


def _layout(struct: ir.Struct) -> tuple[int, tuple[ir.Field, ...]]:
    return struct.size, tuple(struct.named_fields())
