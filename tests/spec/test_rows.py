"""Covers every row: it belongs to a declared call, and both judges apply each of its limits."""

import inspect
import pkgutil
from collections import Counter, defaultdict

import numpy as np
import pytest
from overloads import GENERATOR, HEAD
from witnesses import MODULES, searches_of

from ascinterp.findings.tables import exemptions
from ascinterp.frontend import Options, Source
from ascinterp.interpreter.arguments import Allocation
from ascinterp.interpreter.launch import launch
from ascinterp.lint_rules.before_run import lint_source
from ascinterp.lint_rules.limits import Limits
from ascinterp.ops.registry import find_operation
from ascinterp.spec import rows
from ascinterp.spec.chips import CHIPS
from ascinterp.spec.table import rows_of

FAMILIES = [module.name for module in pkgutil.iter_modules(rows.__path__)]
ROWS = [row for family in FAMILIES for row in rows_of(family)]
DECLARATIONS = [each for arch in CHIPS for each in GENERATOR["declarations"](arch) if each.operation]


def test_every_operation_has_one_row():
    declared = {each.operation for each in DECLARATIONS} | {"members.NameTensors"}  # the epilogue driver's own
    assert Counter(row.name for row in ROWS) == Counter(declared)


def test_rows_name_parameters_that_exist():
    parameters = defaultdict(lambda: {"UB"})
    for each in DECLARATIONS:
        parameters[each.operation] |= each.parameters
    for row in ROWS:
        assert {*row.reads, *row.writes, *(each.place for each in row.destroys)} <= parameters[row.name], row.name


def test_what_a_row_destroys_reaches_its_operation():
    for row in ROWS:
        if row.destroys and not (operation := find_operation(row.name)).is_staged:
            assert "destroyed" in inspect.signature(operation.function).parameters, row.name


def breaking_calls(row, seen):
    """For each limit: a chip, an overload and the constants that break it. Rows that share one try it once."""
    searches = searches_of(row)
    for limit in row.limits:
        key = repr(limit), limit.by
        if key in seen and any(search.broken(limit) is not False for search in searches):
            continue
        seen.add(key)
        found = ((search, chosen) for search in searches if (chosen := search.witness(limit)) is not None)
        search, chosen = next(found, (None, None))
        assert search, (
            f"no constants break `{limit}` of {row.name}: is a name misspelt, or does an earlier limit hide it?"
        )
        yield search.chip.name, limit, search.overload, chosen


@pytest.mark.parametrize("module", [name for name, listed in MODULES.items() if any(row.limits for row in listed)])
def test_lint_and_a_launch_agree_on_every_limit(module, tmp_path):
    kernels, seen = defaultdict(list), set()
    for row in MODULES[module]:
        for arch, limit, overload, chosen in breaking_calls(row, seen):
            name = f"k{len(kernels[arch])}"
            kernels[arch].append((row, limit, f"{overload.namespace(name)}::{name}", overload.kernel(name, chosen)))
    disagreements = []
    for arch, calls in kernels.items():
        path = tmp_path / f"{arch}.asc"
        path.write_text(HEAD + "".join(text for *_, text in calls))
        source = Source(path, Options(arch=arch))  # both judges share one parse
        linted = lint_source(source, only=Limits.names)
        for number, (row, limit, name, text) in enumerate(calls):
            line = HEAD.count("\n") + 2 * number + 2
            expected = limit.rule, exemptions()[limit.exemption].severity if limit.exemption else "error", line
            gm = Allocation("gm", np.zeros(1 << 17, np.uint8))
            judges = {"lint": linted, "the launch": launch(source, name, [gm], 1).findings}
            for judge, findings in judges.items():
                if expected not in [(each.rule, each.severity, each.line) for each in findings]:
                    nearby = [str(each) for each in findings if each.line in (line - 1, line)]
                    disagreements.append(f"{judge} misses `{limit}` of {row.name} on {arch}: {nearby}\n{text}")
    assert not disagreements, "\n".join(disagreements[:10])
