"""Lint must report exactly the lines that are marked, in our own test kernels and in each rule's examples."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import ascinterp
from ascinterp.cli import main
from ascinterp.lint_rules.registry import all_entries

ROOT = Path(__file__).parents[2]
MARK = re.compile(r"// (error|warning|note): ([a-z-]+)$")
# The examples of these need a run. tests/spec shows what lint finds of the last two.
RUN_EXAMPLES = ("limit", "out-of-bounds", "operand-overlap")
LINT_RULES = [entry.name for entry in all_entries().values() if "lint" in entry.by and entry.name not in RUN_EXAMPLES]


def marked(path):
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    return {(number, *mark.groups()) for number, line in lines if (mark := MARK.search(line))}


def found(path):
    return {(finding.line, finding.severity, finding.rule) for finding in ascinterp.lint(path)}


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("kernels").glob("*.asc")), ids=lambda path: path.stem)
def test_kernels(path):
    assert sorted(found(path)) == sorted(marked(path))


@pytest.mark.parametrize("rule", LINT_RULES)
def test_examples_of_each_rule(rule):
    folder = ROOT / "corpus/rules" / rule
    assert {name for _, _, name in marked(folder / "bad.asc")} == {rule}
    assert found(folder / "bad.asc") == marked(folder / "bad.asc")
    assert found(folder / "good.asc") == set()


@pytest.mark.parametrize("kind", ["bad", "good"])
@pytest.mark.parametrize("rule, flags", [("limit", ["--arg=y=int32[1] out"]), ("host-failed", []), ("stream-race", [])])
def test_examples_that_run_without_a_case_file(rule, flags, kind):
    path = ROOT / "corpus/rules" / rule / f"{kind}.asc"
    result = CliRunner().invoke(main, ["run", str(path), "--format=json", *flags], catch_exceptions=False)
    findings = json.loads(result.stdout)["findings"]
    assert {(each["line"], each["severity"], each["rule"]) for each in findings} == marked(path)
