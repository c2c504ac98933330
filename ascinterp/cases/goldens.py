"""Works out what a case expects of each output: by a formula, a Python function or files."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ascinterp.cases import files
from ascinterp.cases.arrays import fit, make_array, numbers
from ascinterp.cases.case import Spec
from ascinterp.cases.files import DATA_SUFFIXES, Data
from ascinterp.cases.inputs import Inputs, blame
from ascinterp.errors import UsageError
from ascinterp.golden.formula import Formula, assigned_names
from ascinterp.machine.dtypes import Array
from ascinterp.suggest import suggest


class Expected(NamedTuple):
    values: Mapping[str, Array] = {}  # each in its output's shape
    covered: Mapping[str, Array] = {}  # where only some elements are given, which
    hints: tuple[str, ...] = ()  # for the report of a mismatch


def expected(golden: Spec | None, inputs: Inputs) -> Expected:
    """Call it before the launch, while the arguments still hold their first values."""
    if golden is None:
        return Expected()
    spec, folder = golden
    with blame("golden"):
        if isinstance(spec, Mapping):
            entries = _flattened(spec, inputs).items()
            found = Expected({name: _entry(name, text, folder, inputs) for name, text in entries})
        elif files.names_function(spec):
            found = Expected(_returned(files.call(spec, folder, inputs.scope(native=True)), spec, inputs))
        elif "\n" not in spec.strip() and spec.strip().endswith(DATA_SUFFIXES):
            named = re.fullmatch(r"\s*(\w+)\s*=(.*)", spec.rstrip())
            name, text = named.groups() if named else (_only_output(inputs), spec)
            found = Expected({name: _entry(name, text, folder, inputs)})
        else:
            found = _formula(spec, inputs)
        if not found.values:
            raise UsageError("it gives no output")
        values = {n: fit(v, _array(n, inputs).shape, f"its `{n}`").copy() for n, v in found.values.items()}
        return found._replace(values=values)


def outputs(inputs: Inputs) -> list[str]:
    return [name for name, data in inputs.arrays.items() if data.role == "out" and name not in inputs.aliases]


def _array(name: str, inputs: Inputs) -> Data:
    if name not in inputs.arrays:
        raise UsageError(f"`{name}` is not an array argument{suggest(str(name), inputs.arrays)}")
    return inputs.arrays[name]


def _only_output(inputs: Inputs) -> str:
    names = outputs(inputs)
    if len(names) != 1:
        raise UsageError(f"it must name its output, since {len(names)} arguments are marked `out`")
    return names[0]


def _formula(text: str, inputs: Inputs) -> Expected:
    """One that assigns a whole list is run once for each of its tensors."""
    lengths = [inputs.lists[name] for name in assigned_names(text) if name in inputs.lists]
    shapes = {name: data.shape for name, data in inputs.arrays.items() if data.role != "in"}
    booleans = {name for name, data in inputs.arrays.items() if data.dtype.kind == "bool"}
    complexes = {name for name, data in inputs.arrays.items() if data.is_complex}
    values: dict[str, Array] = {}
    covered: dict[str, Array] = {}
    for place in range(max(lengths)) if lengths else [None]:
        formula = Formula(
            inputs.scope(), shapes, lists=inputs.lists, place=place, booleans=booleans, complexes=complexes
        )
        formula.run(text)
        values |= {name: value for name, value in formula.assigned.items() if name in inputs.arrays}
        covered |= formula.covered
    if formula.bare is not None:
        if _only_output(inputs) in complexes:
            raise UsageError("the output is complex: assign its `.real` and its `.imag`")
        values[_only_output(inputs)] = formula.bare
    if not values and formula.assigned:
        last = list(formula.assigned)[-1]
        raise UsageError(f"it assigns `{last}`, but no array argument{suggest(last, outputs(inputs) or inputs.arrays)}")
    return Expected(values, covered, tuple(dict.fromkeys(formula.readings)))


def _entry(name: str, text: Any, folder: Path, inputs: Inputs) -> Array:
    output = _array(name, inputs)
    if not isinstance(text, str) or not text.strip().endswith(DATA_SUFFIXES):
        raise UsageError(f"`{name}` must name a .npy or .bin file")
    if text.strip().endswith(".bin") and not re.match(r"\s*\w+\s*\[", text):
        text = f"{output.type_name}{list(output.declared_shape or (1,))} {text}"
    data = make_array(name, text, folder, inputs.scope(), seed=0)
    if data.size != output.size:
        raise UsageError(f"{text} has shape {list(data.shape)}, but `{name}` has {list(output.shape)}")
    return data.values()


def _returned(result: Any, function: str, inputs: Inputs) -> dict[str, Array]:
    """A mapping names its outputs. A tuple follows the order of the `out` arguments."""
    if result is None:
        raise UsageError(f"{function} returned nothing")
    names = list(dict.fromkeys(name.partition("[")[0] for name in outputs(inputs)))
    is_one_list = len(names) == 1 and names[0] in inputs.lists
    if isinstance(result, tuple) and not is_one_list:
        if len(result) != len(names):
            raise UsageError(f"{function} returned {len(result)} arrays for {len(names)} `out` arguments")
        result = dict(zip(names, result, strict=True))
    if not isinstance(result, Mapping):
        result = {names[0] if is_one_list else _only_output(inputs): result}
    flat = _flattened(result, inputs).items()
    return {name: np.asarray(numbers(value, function, _array(name, inputs).is_complex)) for name, value in flat}


def _flattened(by_name: Mapping[str, Any], inputs: Inputs) -> dict[str, Any]:
    """With an entry for each tensor of a list."""
    flat = {}
    for name, value in by_name.items():
        if name not in inputs.lists:
            flat[name] = value
        elif isinstance(value, list | tuple) and len(value) == inputs.lists[name]:
            flat |= {f"{name}[{index}]": item for index, item in enumerate(value)}
        else:
            raise UsageError(f"`{name}` is a tensor list, and needs a list of length {inputs.lists[name]}")
    return flat
