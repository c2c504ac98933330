"""Lint pairs every element type with every key, but an operator's host code may choose the key by the type."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from ascinterp.findings import Finding
from ascinterp.findings.ledger import Ledger
from ascinterp.findings.tables import exemptions
from ascinterp.lint_rules.operators import Variant
from ascinterp.operators.entry import key_defines

EXEMPTION = "type-and-key"
MOST_TRIED = 3  # other keys, for one finding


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
        if finding.severity != "error" or finding.rule not in exemptions()[EXEMPTION].rules or not other_keys:
            return False
        fault = finding.rule, finding.file, finding.line
        by_type, by_key = range(len(other_types)), range(len(other_types), len(other_types) + len(other_keys))
        return all(any(fault not in faults(place) for place in places) for places in (by_type, by_key))

    types = ", ".join(f"{name}={value}" for name, value in _types(variant).items() if name.startswith("DTYPE_"))
    advice = f"this holds for {types} under only some keys; it is a fault if the host code ever pairs those"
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
