"""Works out what a case expects of each output: by a formula, a Python function or files."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ascinterp.cases import files
from ascinterp.cases.arrays import check_not_bits, fit, make_array, numbers
from ascinterp.cases.blame import blame
from ascinterp.cases.case import Spec
from ascinterp.cases.files import DATA_SUFFIXES, Data
from ascinterp.cases.inputs import Inputs
from ascinterp.cases.scopes import Lazy
from ascinterp.errors import UsageError
from ascinterp.golden.elements import as_real, is_integer
from ascinterp.golden.formula import Formula, assigned_names
from ascinterp.golden.terms import TermFormula, Terms
from ascinterp.golden.tolerance import guessed_terms
from ascinterp.golden.typical import typical_sizes
from ascinterp.machine.dtypes import Array
from ascinterp.suggest import suggest

F = TypeVar("F", bound=Formula)


class Expected(NamedTuple):
    values: Mapping[str, Array] = {}  # each in its output's shape
    covered: Mapping[str, Array] = {}  # where only some elements are given, which
    hints: tuple[str, ...] = ()  # for the report of a mismatch
    terms: Mapping[str, Callable[[], Terms]] = {}  # for the default tolerance
    reads: frozenset[str] = frozenset()  # the arguments that a formula uses

    def coverage(self, name: str) -> Array:
        return self.covered[name] if name in self.covered else np.ones(self.values[name].shape, bool)


def expected(golden: Spec | None, inputs: Inputs) -> Expected:
    """Call it before the launch, while the arguments still hold their first values."""
    if golden is None:
        return Expected()
    spec, folder = golden
    with blame("golden"):
        if isinstance(spec, Expected):
            found = spec
        elif isinstance(spec, Mapping):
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
        shapes = [data.shape for data in inputs.arrays.values() if data.role == "in"]
        guesses = {name: partial(_guessed_terms, value, shapes) for name, value in values.items()}
        return found._replace(values=values, terms={**guesses, **found.terms})


def _guessed_terms(want: Array, input_shapes: list[tuple[int, ...]]) -> Terms:
    return guessed_terms(as_real(want), input_shapes)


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
    scope = inputs.scope()
    reads: set[str] = set()

    @cache
    def first_value(name: str) -> Any:
        """Kept, since the terms are worked out after the launch, if at all."""
        value = scope[name]
        reads.add(name)
        is_shared = isinstance(value, np.ndarray) and name in inputs.arrays and inputs.arrays[name].dtype.bits == 64
        return value.copy() if is_shared else value

    names = Lazy(lambda: list(scope), first_value)
    values: dict[str, Array] = {}
    covered: dict[str, Array] = {}
    for formula in formulas(Formula, text, names, inputs):
        formula.run(text)
        values |= _assigned(formula, inputs)
        covered |= formula.covered
    if not values and formula.assigned:
        last = list(formula.assigned)[-1]
        raise UsageError(f"it assigns `{last}`, but no array argument{suggest(last, outputs(inputs) or inputs.arrays)}")
    _check_spelling(formula, values, inputs)

    @cache
    def all_terms() -> dict[str, Terms]:
        found = {}
        for follower in formulas(TermFormula, text, names, inputs):
            for name in inputs.sums:
                if name in text and not is_integer(total := names[name]):
                    follower.set_sizes(total, typical_sizes(total))
            follower.run(text)
            for name, value in _assigned(follower, inputs).items():
                found[name] = Terms(fit(follower.sizes(value), inputs.arrays[name].shape, name), follower.growth)
        return found

    def terms_of(name: str) -> Terms:
        return all_terms()[name]

    terms = {name: partial(terms_of, name) for name in values if not inputs.arrays[name].is_complex}
    return Expected(values, covered, tuple(dict.fromkeys(formula.readings)), terms, frozenset(reads))


def formulas(kind: type[F], text: str, names: Mapping[str, Any], inputs: Inputs) -> Iterator[F]:
    """One that assigns a whole list is run once for each of its tensors."""
    lengths = [inputs.lists[name] for name in assigned_names(text) if name in inputs.lists]
    shapes = {name: data.shape for name, data in inputs.arrays.items() if data.starts_unwritten}
    booleans = {name for name, data in inputs.arrays.items() if data.dtype.kind == "bool"}
    complexes = {name for name, data in inputs.arrays.items() if data.is_complex}
    for place in range(max(lengths)) if lengths else [None]:
        yield kind(names, shapes, lists=inputs.lists, place=place, booleans=booleans, complexes=complexes)


def _assigned(formula: Formula, inputs: Inputs) -> dict[str, Array]:
    values = {name: value for name, value in formula.assigned.items() if name in inputs.arrays}
    if formula.bare is not None:
        name = _only_output(inputs)
        if inputs.arrays[name].is_complex:
            raise UsageError("the output is complex: assign its `.real` and its `.imag`")
        if name in values:
            raise UsageError(f"it assigns `{name}`, and then ends in an expression that assigns nothing")
        values[name] = formula.bare
    return values


def _check_spelling(formula: Formula, values: Mapping[str, Array], inputs: Inputs) -> None:
    """A misspelt output would be a temporary, and the real one would go uncompared."""
    given = {inputs.aliases.get(name, name).partition("[")[0] for name in values}
    others = {name.partition("[")[0]: data for name, data in inputs.arrays.items() if name not in values}
    lacking = [name for name, data in others.items() if data.role == "out" and name not in {*given, *inputs.aliases}]
    for name in formula.assigned:
        if name in inputs.arrays:
            continue
        if name in formula.unread and (lacking or _resembles(name, others, 0.6)):
            raise UsageError(
                f"it assigns `{name}`, which is no array argument and is never used{suggest(name, lacking or others)}"
            )
        if _resembles(name, lacking, 0.8):
            raise UsageError(f"it assigns `{name}`, and not the output of nearly that name{suggest(name, lacking)}")


def _resembles(name: str, others: Iterable[str], cutoff: float) -> bool:
    return bool(get_close_matches(name.lower(), [other.lower() for other in others], cutoff=cutoff))


def _entry(name: str, text: Any, folder: Path, inputs: Inputs) -> Array:
    output = _array(name, inputs)
    if not isinstance(text, str) or not text.strip().endswith(DATA_SUFFIXES):
        raise UsageError(f"`{name}` must name a .npy or .bin file")
    if text.strip().endswith(".bin") and not re.match(r"\s*\w+\s*\[", text):
        text = f"{output.type_name}{list(output.declared_shape or (1,))} {text}"
    data = make_array(name, text, folder, inputs.scope(), seed=0)
    if not re.match(r"\s*\w+\s*\[", text):
        check_not_bits(text, data.dtype, output.dtype)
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
