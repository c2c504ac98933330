"""Lint pairs every element type with every key and mode, but an operator's host code may choose those by the type."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from ascinterp import ir
from ascinterp.findings import Finding, Location, Related
from ascinterp.findings.ledger import Ledger
from ascinterp.findings.tables import exemptions
from ascinterp.lint_rules.operators import Variant
from ascinterp.operators.entry import key_defines

EXEMPTION = "type-and-key"
MOST_TRIED = 3  # other keys, for one finding
CHOSEN = "on the path that this test chooses"


def with_choices_shown(findings: list[Finding], functions: Sequence[ir.Function]) -> Iterator[Finding]:
    """Adds to each fault the test of a mode that leads to it, if there is one. The compiler objects on every path."""
    for finding in findings:
        is_error = finding.severity == "error" and not finding.exemption
        if is_error and finding.rule != "compile-error" and finding.rule in _rules():
            alike = (each for each in findings if (each.rule, each.location) == (finding.rule, finding.location))
            calls = {call for each in alike for call in (each.location, *each.stack)}
            tests = (test for function in functions for test in _tests_of_modes(function) if _chooses(test, calls))
            if test := next(tests, None):
                finding = replace(finding, related=(*finding.related, Related(test.location, CHOSEN)))
        yield finding


def _rules() -> Iterable[str]:
    return exemptions()[EXEMPTION].rules


def _chooses(test: ir.Stmt, calls: set[Location]) -> bool:
    """Whether just one branch has any of the calls."""
    return sum(any(each.location in calls for each in ir.walk(block)) for block in test.blocks()) == 1


def _tests_of_modes(function: ir.Function) -> Iterator[ir.Stmt]:
    for each in ir.walk(function.body):
        is_switch = isinstance(each, ir.Loop) and each.kind == "switch"
        if is_switch or (isinstance(each, ir.If) and _mode_in(each.condition)):
            yield each


def _mode_in(condition: ir.Expr) -> ir.Place | None:
    """What is tested for one value, as in `kind == 1` or `!isHalf`. A comparison of sizes says nothing of types."""
    match condition:
        case ir.Convert() | ir.Unary():
            return _mode_in(condition.operand)
        case ir.Binary(op="==" | "!="):
            unknown = [side for side in condition.operands() if any(isinstance(each, ir.Place) for each in side.walk())]
            return _mode_in(unknown[0]) if len(unknown) == 1 else None
        case ir.Binary(op="&&" | "||"):
            return _mode_in(condition.left) or _mode_in(condition.right)
        case ir.Var(name=""):  # a temporary, such as the key
            return None
    return condition if isinstance(condition, ir.Place) else None


def with_pairs_doubted(
    findings: list[Finding],
    variant: Variant,
    variants: list[Variant],
    keys: list[str],
    check: Callable[[Variant], list[Finding]],
) -> list[Finding]:
    """A fault is certain if it needs only its type, or only its key: the host makes each with some partner."""
    other_types = _with_other_types(variant, variants)
    other_keys = list(_with_other_keys(variant, variants, keys))

    @cache
    def faults(place: int) -> set[tuple[str, str, int]]:
        return {(each.rule, each.file, each.line) for each in check([*other_types, *other_keys][place])}

    def needs_both(finding: Finding) -> bool:
        if finding.severity != "error" or finding.rule not in _rules():
            return False
        is_chosen = any(each.message == CHOSEN for each in finding.related)
        if not (is_chosen or other_keys):
            return False
        fault = finding.rule, finding.file, finding.line
        by_type, by_key = range(len(other_types)), range(len(other_types), len(other_types) + len(other_keys))
        needed = [by_type] if is_chosen else [by_type, by_key]
        return all(any(fault not in faults(place) for place in places) for places in needed)

    types = ", ".join(f"{name}={value}" for name, value in _types(variant).items() if name.startswith("DTYPE_"))
    advice = (
        f"this holds for {types} under only some keys or tiling data; it is a fault if the host code ever pairs those"
    )
    doubted = [replace(each, exemption=EXEMPTION, help=advice) if needs_both(each) else each for each in findings]
    return Ledger(doubted).findings


def _types(variant: Variant) -> dict[str, str]:
    return {name: value for name, value in variant.defines.items() if "DTYPE_" in name}


def _with_other_types(variant: Variant, variants: list[Variant]) -> list[Variant]:
    rows = {repr(_types(each)): _types(each) for each in variants if _types(each) != _types(variant)}
    return [variant._replace(defines=variant.defines | row) for row in rows.values()]


def _with_other_keys(variant: Variant, variants: list[Variant], keys: list[str]) -> Iterator[Variant]:
    for key in _spread(keys):
        yield variant._replace(defines=variant.defines | key_defines(key))
    for kernel in _spread(list(dict.fromkeys(kernel for each in variants for kernel in each.kernels))):
        yield variant._replace(kernels=[kernel])


def _spread(choices: list[str]) -> list[str]:
    """Nothing if there is no choice."""
    if len(choices) < 2:
        return []
    return list(dict.fromkeys(choices[(len(choices) - 1) * turn // (MOST_TRIED - 1)] for turn in range(MOST_TRIED)))
