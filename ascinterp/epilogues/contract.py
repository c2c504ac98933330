"""Finds the class that the user names, and asks clang how the driver can call it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from ascinterp import ir
from ascinterp.errors import KernelError, UsageError
from ascinterp.findings import Finding, Location
from ascinterp.frontend import Options, Source
from ascinterp.frontend.classes import Class, classes_in
from ascinterp.frontend.source import checked_name
from ascinterp.suggest import suggest

DRIVER = Path(__file__).absolute().with_name("driver")
GENERATED = str(DRIVER / "generated.asc")  # never on disk
MOST_FIELDS = 200


class ParamsField(NamedTuple):
    """A number or a pointer in Params."""

    name: str  # in a case file, such as `scale` or `inner_scale`
    path: str  # in C++, such as `inner.scale`
    type: ir.Type


@dataclass(frozen=True)
class Contract:
    name: str  # the class, with its template arguments
    declared: Class
    fields: list[ParamsField]
    accumulator: ir.Type | None  # its element type, if the class says
    takes_offset: bool
    context: ir.Struct | None  # the TileContext that it takes, if any

    def breach(self, problem: str, help: str, method: str = "") -> KernelError:
        return _breach(self.declared, problem, help, method)


def around(header: str, options: Options, text: str) -> Source:
    """`text` after the driver and the user's header. The driver comes first, so that the user's macros leave it be."""
    # Such headers name their neighbours from the folder above, as in "epilogue/constants.h".
    above = os.path.dirname(os.path.dirname(os.path.abspath(header)))
    options = replace(
        options,
        include_dirs=(*options.include_dirs, above),
        forced_includes=(str(DRIVER / "fused_kernel.h"), os.path.abspath(header)),
        files={GENERATED: text.encode()},
    )
    return Source(GENERATED, options)


def read_contract(header: str, options: Options, name: str) -> Contract:
    name, declared = _find(header, options, name.strip())
    source = around(header, options, f"using AscTested = {name};\n")
    try:
        probe = source.struct("EpilogueDriver::Answers<AscTested>")
    except UsageError:
        raise _uncompiled(source, name, declared) from None
    answers = {field.name: field.type for field in probe.fields if field.type.name != "EpilogueDriver::Missing"}
    params, context = answers.get("params"), answers["context"]
    problem = None
    if not isinstance(params, ir.Struct):
        problem = ("has no public `Params`", "add `struct Params`, with a GM_ADDR for each input and output", "")
    elif "inits" not in answers:
        help = "declare Init(const Params&, int64_t baseM, int64_t baseN, ProblemShape&), with a Shape of four int64_t"
        problem = ("has no public `Init` that takes the params, baseM, baseN and the problem's shape", help, "Init")
    elif answers.keys().isdisjoint(("takesOffset", "takesContext")):
        help = "declare operator()(const BlockShape&, int64_t gmOffset, int64_t flagId), or with a TileContext"
        problem = ("has no public `operator()` that takes a tile's shape and its place", help, "operator()")
    if problem:
        raise KernelError(errors) if (errors := source.unit().problems) else _breach(declared, *problem)
    assert params
    fields: list[ParamsField] = []
    for field in _leaves("", params):
        if len(fields) == MOST_FIELDS:
            raise UsageError(f"`{name}::Params` has more than {MOST_FIELDS} numbers and pointers")
        fields.append(field)
    accumulator = answers.get("namedAcc") or answers.get("tensorAcc")
    taken = context if "takesContext" in answers and isinstance(context, ir.Struct) else None
    return Contract(name, declared, fields, accumulator, "takesOffset" in answers, taken)


def _find(header: str, options: Options, name: str) -> tuple[str, Class]:
    """The name is checked to hold nothing that could end the one declaration that it is pasted into."""
    _, base, arguments = checked_name(name)
    depths = list(accumulate((letter in "<([") - (letter in ">)]") for letter in arguments))
    if depths and (depths[-1] or min(depths[:-1]) < 1):
        raise UsageError(f"{name[:80]!r} is not a name such as 'Gelu' or 'Gelu<float, 256>'")
    source = around(header, options, "")
    unit = source.unit()
    if any(error.location.file in ("", GENERATED) for error in unit.parse.errors()):
        # A fault of the whole file, such as a missing brace, is put in its right place when the file is parsed alone.
        alone = Source(header, replace(source.options, forced_includes=source.options.forced_includes[:1]))
        if errors := [problem for problem in alone.unit().problems if problem.severity == "error"]:
            raise KernelError(errors[:1])
    known = [each for each in classes_in(unit) if not each.location.file.startswith(str(DRIVER))]
    found = [each for each in known if each.name == base] or [each for each in known if each.name.endswith(f"::{base}")]
    if len({each.name for each in found}) > 1:
        raise UsageError(f"{header} has several classes `{base}`: {', '.join(each.name for each in found)}")
    if found:
        return "::" + found[0].name + (arguments or "<>" * found[0].is_template), found[0]
    try:  # an alias, or a class inside another
        actual = source.struct(name).name.partition("<")[0]
        return name, next(each for each in known if f"{actual}::".startswith(f"{each.name}::"))
    except (UsageError, StopIteration):
        if errors := [problem for problem in unit.problems if problem.severity == "error"]:
            raise KernelError(errors) from None
    callable = list(dict.fromkeys(each.name for each in known if "operator()" in each.members))
    hint = suggest(base, [each.name for each in known]) or f"; it has {', '.join(callable[:8])}" * bool(callable)
    raise UsageError(f"{header} has no class `{base}`{hint}")


def _uncompiled(source: Source, name: str, declared: Class) -> Exception:
    unit = source.unit()
    errors = unit.parse.errors()
    if errors and errors[0].location.file == GENERATED:
        advice = f"; give its template arguments, as in '{declared.name}<float>'" * name.endswith("<>")
        return UsageError(f"cannot instantiate `{name.removeprefix('::')}`: {errors[0].message}{advice}")
    cause = f": {errors[0].message} ({errors[0].location})" if errors else ""
    unknown = Finding("unsupported", "note", f"`{declared.name}` could not be compiled{cause}", declared.location)
    return KernelError([*unit.problems, unknown])


def _breach(declared: Class, problem: str, help: str, method: str) -> KernelError:
    location: Location = next((each.location for each in declared.overloads(method)), declared.location)
    return KernelError([Finding("epilogue-contract", "error", f"`{declared.name}` {problem}", location, help=help)])


def _leaves(path: str, type: ir.Type) -> Iterator[ParamsField]:
    if isinstance(type, ir.Struct):
        for field in type.named_fields():
            yield from _leaves(f"{path}.{field.name}".removeprefix("."), field.type)
    elif isinstance(type, ir.ArrayType):
        for index in range(type.count):
            yield from _leaves(f"{path}[{index}]", type.element)
    elif isinstance(type, ir.Scalar | ir.Pointer):
        yield ParamsField(path.replace(".", "_").replace("[", "_").replace("]", ""), path, type)
