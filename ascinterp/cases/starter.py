"""Writes a first case file from a kernel's signature and its use of its pointers. The shapes are guesses."""

import json
import re
import textwrap
from pathlib import Path

from ascinterp import ir
from ascinterp.cases.binding import parameters, roles
from ascinterp.cases.pointer_uses import PointerUses
from ascinterp.cases.tiling import TYPE_KEY, plain_structs, structs_read
from ascinterp.cases.variants import any_instance
from ascinterp.errors import UsageError
from ascinterp.frontend import Source
from ascinterp.golden.elements import TYPE_NAMES
from ascinterp.machine.dtypes import dtype_of
from ascinterp.operators import OperatorSource, first_instances, key_for, template_values, variant
from ascinterp.operators.definition import DeclaredTensor
from ascinterp.operators.element_types import TYPES
from ascinterp.spec.simt_kernels import is_simt_kernel

LONGEST_LIST = 16
_SIZES = ["", "[sizes]", "n = [1024]   # a list is swept: try ragged sizes such as [1, 63, 1000]", "", "[args]"]
_OUTPUT = re.compile(r"out|dst|dest|result", re.IGNORECASE)
_COUNT = re.compile(r"^n$|total|count$|len|size$|numel", re.IGNORECASE)
_AXES = {
    "m": re.compile(r"(n|num|total)?_?rows?_?(num|count)?", re.IGNORECASE),
    "n": re.compile(r"(n|num|total)?_?col(umn)?s?_?(num|count)?", re.IGNORECASE),
}
_TILE_LENGTH = re.compile(r"(tile|ub)_?(length|len|size|factor|elements|data_?num)?", re.IGNORECASE)
_WORKSPACE = '"uint8[32 * 1024 * 1024] scratch"'
_TILE = re.compile(r"tile|block|core|ub|tail|type|buf|tmp|work", re.IGNORECASE)


def starter_case(source: Source, name: str) -> str:
    """`name` may be a template's bare name."""
    if isinstance(source, OperatorSource) and source.entry.tensors:
        return _hosted_case(source, name) if source.entry.has_host_tiling else _operator_case(source, name)
    lines = [
        f"# A starter case for {_string(Path(source.path).name)}. The shapes, and which array is `out`, are guesses."
    ]
    name, kernel = _instance(source, name)
    lines.append(f"kernel = {_string(name)}" + ("   # choose the template arguments" * ("<" in name)))
    if isinstance(source, OperatorSource) and source.entry.key_numbers:
        lines += _tested_keys(source)[0]
    if others := [other for other in source.kernels if other != name.partition("<")[0]]:
        lines.append(f"# The file also has: {', '.join(others)}")
    wanted = parameters(kernel) if kernel else []
    arrays = [n for n, type in wanted if kernel and isinstance(type, ir.Pointer) and not _struct(kernel, n, type)]
    data = [n for n in arrays if "workspace" not in n.lower()]
    uses = PointerUses(kernel) if kernel else None
    outs = [n for n in data if uses and n in uses.written - uses.read]
    outs = outs or [n for n in data if _OUTPUT.search(n)] or [n for n in data if n in ("z", "y")][-1:] or data[-1:]
    formula = "; ".join(f"{out} = {' + '.join(n for n in data if n not in outs) or 0}" for out in outs)
    lines += ["blocks = 1", *["threads = 256"] * bool(kernel and is_simt_kernel(kernel))]
    axes = _axes([n for n, type in wanted if isinstance(type, ir.Scalar) and type.kind in ("int", "uint")])
    lines += [f"# golden = {_string(formula)}   # what the kernel must compute", *_SIZES[:2]]
    lines += ["m = [8]"] * bool(axes) + _SIZES[2:]
    tables = []
    for parameter, type in wanted:
        assert kernel
        if struct := _struct(kernel, parameter, type):
            untyped = isinstance(type, ir.Pointer) and type.pointee is not struct
            tables += ["", f"[args.{_key(parameter)}]   # {struct.name}"]
            tables += [f"{TYPE_KEY} = {_string(struct.name)}"] * untyped + _fields(struct)
        elif isinstance(type, ir.Pointer):
            fill, seen = "out" if parameter in outs else "normal", list(uses.elements[parameter] if uses else ())
            array = _array(type, seen, "m, n" if axes else "n", fill) if parameter in data else _WORKSPACE
            lines.append(f"{_key(parameter)} = {array}")
        else:
            value = _string(axes[parameter]) if parameter in axes else _value(parameter, type)
            lines.append(f"{_key(parameter)} = {value}   # {type.name}")
    return "\n".join(lines + tables)


def _axes(integers: list[str]) -> dict[str, str]:
    """The size that each parameter stands for, if the kernel takes both rows and columns."""
    axes = {name: size for name in integers for size, pattern in _AXES.items() if pattern.fullmatch(name)}
    return axes if set(axes.values()) == _AXES.keys() else {}


def _hosted_case(source: OperatorSource, name: str) -> str:
    """Only the inputs, since the operator's host code gives the rest."""
    kernel = any_instance(source, name)
    tensors = dict(zip((parameter.name for parameter in parameters(kernel)), source.entry.tensors, strict=False))
    inputs = {parameter: tensor for parameter, tensor in tensors.items() if not tensor.is_output}
    row = max(source.entry.type_choices, key=lambda row: _suitability(row, kernel))
    total = " + ".join(parameter + "[0]" * tensor.is_list for parameter, tensor in inputs.items()) or 0
    formula = "; ".join(f"{parameter} = {total}" for parameter in tensors if parameter not in inputs)
    lines = [
        f"# A starter case for {_string(Path(source.path).name)}, on {source.entry.arch}. The shapes are guesses.",
        "# The operator's host code gives the outputs and the tiling. Its attributes go under [attrs].",
        f"kernel = {_string(name)}",
        f"# golden = {_string(formula)}   # what the kernel must compute",
        *_SIZES,
        *(f"{_key(n)} = {_tensor(tensor, row.get(tensor.name.upper(), 'FLOAT'))}" for n, tensor in inputs.items()),
    ]
    return "\n".join(lines)


def _operator_case(source: OperatorSource, name: str) -> str:
    lines = [
        f"# A starter case for {_string(Path(source.path).name)}, on {source.entry.arch}.",
        "# The element types and the outputs are as op_host declares. The shapes and the tiling's values are guesses.",
        f"kernel = {_string(name)}",
    ]
    more, built = _template_keys(source, name) if template_values(source) else _tested_keys(source)
    kernel = any_instance(built, name)
    names = [parameter.name for parameter in parameters(kernel)]
    tensors = dict(zip(names, source.entry.tensors, strict=False))
    inputs = [n + "[0]" * tensor.is_list for n, tensor in tensors.items() if not tensor.is_output]
    formula = "; ".join(f"{n} = {' + '.join(inputs) or 0}" for n, tensor in tensors.items() if tensor.is_output)
    lines += [*more, "blocks = 1", f"# golden = {_string(formula)}   # what the kernel must compute", *_SIZES]
    row = max(source.entry.type_choices, key=lambda row: _suitability(row, kernel))
    table = []
    for parameter, role in (dict.fromkeys(names, "") | roles(source, names)).items():
        key = _key(parameter)
        tensor = tensors.get(parameter)
        namesake = next((n for n, other in tensors.items() if tensor and other.name == tensor.name), parameter)
        if namesake != parameter:
            lines.append(f"{key} = {_string(namesake)}   # in place: the same memory")
        elif tensor:
            lines.append(f"{key} = {_tensor(tensor, row.get(tensor.name.upper(), 'FLOAT'))}")
        elif role == "workspace":
            lines.append(f'# {key} = "uint8[4096] scratch"   # without the system\'s part; 32 MiB if left out')
        elif role != "tiling":
            lines.append(f'{key} = "uint64[n] scratch"   # op_host does not declare it; it may take output shapes')
        elif structs := structs_read(kernel):
            lines.append(f'# {key} = "tiling.py:function" or "tiling.bin" may replace the table below')
            table = ["", f"[args.{key}]", f"{TYPE_KEY} = {_string(structs[0].name)}", *_fields(structs[0])]
        else:
            lines.append(f'{key} = "null"   # no struct is read from it')
    return "\n".join(lines + table)


def _suitability(row: dict[str, str], kernel: ir.Function) -> tuple[bool, ...]:
    """The types that the template arguments name; else float, which an operator's first key most often means."""
    arguments = set(re.findall(r"\w+", kernel.qualified_name.partition("<")[2]))
    spellings = {TYPES[code].spelling for code in row.values()}
    names = {TYPES[code].name for code in row.values()}
    return names <= TYPE_NAMES.keys(), spellings <= arguments, "float" in spellings, "half" in spellings


def _tensor(tensor: DeclaredTensor, code: str) -> str:
    element = TYPES[code].name
    fill = "normal" if "float" in element else "uniform" if element in ("bool", "int4") else "uniform(0, 100)"
    fill = ("zeros" if tensor.is_cleared else "out") if tensor.is_output else fill
    others = [TYPES[other].name for other in dict.fromkeys(tensor.types) if other != code and other in TYPES]
    others = [other for other in others if other in TYPE_NAMES]
    remarks = {
        "a tensor list": tensor.is_list,
        'optional: may be "null"': tensor.is_optional,
        "an output that InitValue fills first": tensor.is_cleared,
        f"or {', '.join(others)}": bool(others),
    }
    remark = "; ".join(text for text, applies in remarks.items() if applies)
    return f'"{"2 * " * tensor.is_list}{element}[n] {fill}"' + f"   # {remark}" * bool(remark)


def _template_keys(source: Source, name: str) -> tuple[list[str], Source]:
    """The lines that choose them, and the source that those build."""
    keys = template_values(source)
    chosen = source.full_name(name) if "<" in source.full_name(name) else [*first_instances(source), ""][0]
    values = dict(zip(keys, chosen.partition("<")[2].removesuffix(">").split(", "), strict=False))
    try:
        built = variant(source, key_for(source, values))
    except UsageError:  # a value is a name that only the compiler knows
        return [f"# Give the template arguments, as in {_string(chosen)}."], source
    lines = [
        f"tiling_key.{_key(key)} = {value if value.isdecimal() else _string(value)}   # {_some(keys[key])}"
        for key, value in values.items()
    ]
    return lines * ("<" not in name), built


def _tested_keys(source: OperatorSource) -> tuple[list[str], Source]:
    """The lines that choose a key, which is the one given or else the first, and the source that it builds."""
    keys = source.entry.key_numbers
    if not keys:
        return [], source
    chosen = next(iter(keys)) if source.tiling_key is None else source.tiling_key
    listed = (str(number) + f"={spelling}" * (not spelling[0].isdecimal()) for number, spelling in keys.items())
    lines = textwrap.wrap(f"The keys: {', '.join(listed)}", 120, initial_indent="# ", subsequent_indent="#   ")
    if len(keys) > 1 and source.entry.tiling.has_several_structs:
        lines.append("# Another key may read another struct: pass --tiling-key for its starter.")
    return [*lines, f"tiling_key = {chosen}"], variant(source, chosen)


def _some(values: list[str]) -> str:
    return ", ".join(values if len(values) <= 12 else [*values[:10], "...", values[-1]])


def _instance(source: Source, name: str) -> tuple[str, ir.Function | None]:
    """A template's signature shows only in an instance, so try the usual kinds of argument."""
    guesses = (
        [] if "<" in name else [f"{name}<{arguments}>" for arguments in ("float", "0", "float, float", "float, 1")]
    )
    for guess in (name, *first_instances(source), *guesses):
        try:
            return guess, source.kernel(guess)
        except UsageError:
            continue
    return f"{name}<...>", None


def _struct(kernel: ir.Function, name: str, type: ir.Type) -> ir.Struct | None:
    target = type.pointee if isinstance(type, ir.Pointer) else type
    if isinstance(target, ir.Struct):
        return target
    if isinstance(type, ir.Pointer) and "tiling" in name.lower():
        return next(iter(plain_structs(kernel)), None)
    return None


def _array(type: ir.Pointer, seen: list[ir.Type], shape: str, fill: str) -> str:
    """`seen` are the element types that the kernel casts it to, bytes apart."""
    names = [name for each in (type.pointee, *seen) if (name := dtype_of(each).name) in TYPE_NAMES.keys() - {"uint8"}]
    if not names:
        return f'"float32[{shape}] {fill}"   # the pointer is untyped: set the element type'
    dtype, *others = map(TYPE_NAMES.__getitem__, dict.fromkeys(names))
    if dtype.kind != "float" and fill == "normal":
        fill = "uniform" if dtype.bits <= 8 else "uniform(0, 100)"
    remark = f"   # it may also be seen as {', '.join(other.name for other in others)}"
    return f'"{dtype.name}[{shape}] {fill}"' + remark * (bool(others) and dtype is not dtype_of(type.pointee))


def _fields(struct: ir.Struct, prefix: str = "") -> list[str]:
    lines = []
    for field in struct.named_fields():
        key = prefix + _key(field.name)
        if isinstance(field.type, ir.Struct):
            lines += _fields(field.type, f"{key}.")
        else:
            lines.append(f"{key} = {_value(field.name, field.type)}   # {field.type.name}")
    return lines


def _value(name: str, type: ir.Type) -> str:
    if isinstance(type, ir.Enum) and type.names:
        return _string(type.names[min(type.names)])
    if isinstance(type, ir.ArrayType) and isinstance(type.element, ir.Scalar):
        return str([0] * type.count) if type.count <= LONGEST_LIST else f'"repeat(0, {type.count})"'
    if not isinstance(type, ir.Scalar):
        return "[]" if isinstance(type, ir.ArrayType) else "0"
    if type.kind in ("int", "uint") and type.size > 1 and _COUNT.search(name) and not _TILE.search(name):
        return '"n"'
    if type.kind in ("int", "uint") and type.size > 1 and _TILE_LENGTH.fullmatch(name):
        return "256"
    return {"bool": "false", "float": "1.0"}.get(type.kind, "1")


def _key(name: str) -> str:
    return name if re.fullmatch(r"\w+", name, re.ASCII) else _string(name)


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
