"""An operator is compiled anew for each tiling key and choice of element types. This picks the build for a launch.

Lint uses it too, so it imports no NumPy.
"""

from collections.abc import Mapping
from typing import Any

from ascinterp import ir
from ascinterp.cases.case import Case
from ascinterp.frontend import Source
from ascinterp.operators import entry_of, first_instances, variant
from ascinterp.operators.element_types import CODE_BY_NAME
from ascinterp.spec.element_names import C_NAMES


def built_for(source: Source, case: Case) -> Source:
    """The variant that a case's launches use, as far as the case tells before anything is worked out."""
    entry = entry_of(source)
    names = entry.parameters if entry else []
    sizes = {name: values[0] for name, values in case.sizes.items()}
    return variant(source, plain_key(source, case.tiling_key), spelled_types(names, case, sizes))


def plain_key(source: Source, spec: object) -> int | None:
    """The key, if it is a number or the kernel's own name for one."""
    entry = entry_of(source)
    named = entry.key_numbers.items() if entry else ()
    text = str(spec)
    return int(text) if text.isdecimal() and len(text) < 20 else next((k for k, name in named if name == text), None)


def spelled_types(names: list[str], case: Case, sizes: Mapping[str, Any]) -> dict[int, str]:
    """The element types that the specs of these parameters state, by position."""
    types = {}
    for place, name in enumerate(names):
        spec = case.args[name].value if name in case.args else ""
        first = spec[0] if isinstance(spec, list) and spec else spec
        first = getattr(first, "type_name", first)  # an array that is ready made
        word = str(first).removesuffix(" out").partition("[")[0].rpartition("*")[2].strip()
        word = str(sizes.get(word, word))
        if (element := C_NAMES.get(word, word.removesuffix("_t"))) in CODE_BY_NAME:
            types[place] = element
    return types


def any_instance(source: Source, name: str) -> ir.Function:
    """The kernel, for its parameters. If a tiling key has yet to choose its template arguments, any will do."""
    if "<" not in source.full_name(name):
        name = next((other for other in first_instances(source) if other.startswith(f"{name}<")), name)
    return source.kernel(name)
