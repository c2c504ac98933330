"""Ties the headers of every family to the operations, and docs/api.md to the headers."""

import inspect
import runpy
from pathlib import Path

import pytest

from ascinterp.frontend.sdk_names import sdk_names
from ascinterp.ops.registry import find_operation, is_lanewise
from ascinterp.spec.chips import CHIPS

GENERATOR = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "generate_api.py"))


def operations(arch):
    """The interpreter itself carries out those of the language."""
    return [d for d in GENERATOR["declarations"](arch) if d.operation and not d.operation.startswith("language.")]


@pytest.mark.parametrize("arch", CHIPS)
def test_every_declared_operation_is_implemented(arch):
    names = {declaration.operation for declaration in operations(arch)}
    assert len(names) > 200
    assert sorted(name for name in names if not find_operation(name) and not is_lanewise(name)) == []


@pytest.mark.parametrize("arch", CHIPS)
def test_every_overload_has_what_its_operation_asks_for(arch):
    missing = set()
    for declaration in operations(arch):
        if not (operation := find_operation(declaration.operation)):
            continue
        given = {
            "op",
            "destroyed",
            *(name + end for name in declaration.parameters for end in ("", "_type", "_types", "_handle")),
        }
        parameters = list(inspect.signature(operation.function).parameters.values())
        for parameter in parameters[0 if operation.is_staged else 1 :]:
            is_required = parameter.default is parameter.empty and parameter.kind is not parameter.VAR_KEYWORD
            if is_required and parameter.name not in given:
                missing.add((declaration.full_name, declaration.operation, parameter.name))
    assert sorted(missing) == []


def test_the_families_called_unmodelled_are_the_sdks_and_not_ours():
    examples = {name for names in GENERATOR["UNDECLARED"].values() for name in names}
    declared = {declaration.name for arch in CHIPS for declaration in GENERATOR["declarations"](arch)}
    assert {name for name in examples - sdk_names() if not name.startswith("asc_")} == set()
    assert examples & declared == set()


def test_the_page_is_current():
    assert GENERATOR["PAGE"].read_text(encoding="utf-8") == GENERATOR["render"](), "run python docs/generate_api.py"
