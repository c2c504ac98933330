"""Reads rules.toml and exemptions.toml. A run that finds nothing needs neither."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ascinterp.findings.finding import Severity

# rules.toml says what each means.
Trait = Literal["rejected", "synchronisation", "spoils-data", "out-of-step"]


class Exemption(NamedTuple):
    """Why a fault that would be an error is less."""

    rules: list[str]
    severity: Severity
    when: str
    why: str
    source: str = ""  # in the SDK
    reported_as: str = ""  # another rule, if the finding is then no verdict at all


def _read(name: str) -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


@cache
def rule_tables() -> dict[str, dict[str, Any]]:
    return _read("rules.toml")


@cache
def rules_with(trait: Trait) -> frozenset[str]:
    return frozenset(name for name, table in rule_tables().items() if trait in table.get("traits", ()))


@cache
def exemptions() -> dict[str, Exemption]:
    return {name: Exemption(**table) for name, table in _read("exemptions.toml").items()}
