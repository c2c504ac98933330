"""Writes a first case file from a kernel's signature. Its types are exact; its shapes and roles are guesses."""

import json
import re
from pathlib import Path

from ascinterp import ir
from ascinterp.cases.binding import parameters
from ascinterp.cases.tiling import TYPE_KEY, plain_structs
from ascinterp.errors import UsageError
from ascinterp.frontend import Source
from ascinterp.golden.elements import TYPE_NAMES
from ascinterp.machine.dtypes import dtype_of

_OUTPUT = re.compile(r"out|dst|dest|result", re.IGNORECASE)
_COUNT = re.compile(r"^n$|total|count$|len|size$|numel", re.IGNORECASE)
_TILE = re.compile(r"tile|block|core|ub|tail", re.IGNORECASE)


def starter_case(source: Source, name: str) -> str:
    """`name` may be a template's bare name."""
    lines = [
        f"# A starter case for {_string(Path(source.path).name)}. The shapes, and which array is `out`, are guesses."
    ]
    name, kernel = _instance(source, name)
    lines.append(f"kernel = {_string(name)}" + ("   # choose the template arguments" * ("<" in name)))
    if others := [other for other in source.kernels if other != name.partition("<")[0]]:
        lines.append(f"# The file also has: {', '.join(others)}")
    wanted = parameters(kernel) if kernel else []
    arrays = [n for n, type in wanted if kernel and isinstance(type, ir.Pointer) and not _struct(kernel, n, type)]
    data = [n for n in arrays if "workspace" not in n.lower()]
    outs = [n for n in data if _OUTPUT.search(n)] or [n for n in data if n in ("z", "y")][-1:] or data[-1:]
    formula = "; ".join(f"{out} = {' + '.join(n for n in data if n not in outs) or 0}" for out in outs)
    lines += ["blocks = 1", f"# golden = {_string(formula)}   # what the kernel must compute", ""]
    lines += ["[sizes]", "n = [1024]   # a list is swept: try ragged sizes such as [1, 63, 1000]", "", "[args]"]
    tables = []
    for parameter, type in wanted:
        assert kernel
        if struct := _struct(kernel, parameter, type):
            untyped = isinstance(type, ir.Pointer) and type.pointee is not struct
            tables += ["", f"[args.{_key(parameter)}]   # {struct.name}"]
            tables += [f"{TYPE_KEY} = {_string(struct.name)}"] * untyped + _fields(struct)
        elif isinstance(type, ir.Pointer):
            lines.append(
                f"{_key(parameter)} = {_array(type, 'out' if parameter in outs else 'normal', parameter in data)}"
            )
        else:
            lines.append(f"{_key(parameter)} = {_value(parameter, type)}   # {type.name}")
    return "\n".join(lines + tables)


def _instance(source: Source, name: str) -> tuple[str, ir.Function | None]:
    """A template's signature shows only in an instance, so try the usual kinds of argument."""
    guesses = (
        [] if "<" in name else [f"{name}<{arguments}>" for arguments in ("float", "0", "float, float", "float, 1")]
    )
    for guess in (name, *source.instances(1)[0], *guesses):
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


def _array(type: ir.Pointer, fill: str, is_data: bool) -> str:
    if not is_data:
        return '"uint8[32 * 1024 * 1024] scratch"'
    dtype = dtype_of(type.pointee)
    if dtype.name == "uint8" or dtype.name not in TYPE_NAMES:
        return f'"float32[n] {fill}"   # the pointer is untyped: set the element type'
    if dtype.kind != "float" and fill == "normal":
        fill = "uniform" if dtype.bits <= 8 else "uniform(0, 100)"
    return f'"{dtype.name}[n] {fill}"'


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
    if not isinstance(type, ir.Scalar):
        return "[]" if isinstance(type, ir.Array) else "0"
    if type.kind in ("int", "uint") and type.size > 1 and _COUNT.search(name) and not _TILE.search(name):
        return '"n"'
    return {"bool": "false", "float": "1.0"}.get(type.kind, "1")


def _key(name: str) -> str:
    return name if re.fullmatch(r"\w+", name, re.ASCII) else _string(name)


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
