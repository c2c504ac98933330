"""Lints one source that is about to run. It needs none of the code that chooses files and variants."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from ascinterp.files import Files
from ascinterp.findings import Finding
from ascinterp.findings.baseline import Baseline
from ascinterp.findings.ledger import Ledger
from ascinterp.frontend import Source
from ascinterp.lint_rules.config import Configs
from ascinterp.lint_rules.engine import check_program
from ascinterp.lint_rules.program import Program


def lint_source(
    source: Source, *, auto_sync: bool | None = None, kernel: str | None = None, only: Collection[str] | None = None
) -> list[Finding]:
    """For a source that is about to run, so `exclude` does not apply, and a baseline that is absent accepts nothing.

    With `kernel`, only what that kernel reaches is checked; with `only`, only the rules with these names.
    """
    configs = Configs()
    program = Program(source, [kernel] if kernel else [], bool(kernel), auto_sync)
    ledger = configured(check_program(program, only), configs, source.files)

    @cache
    def baseline_at(path: Path | None) -> Baseline | None:
        return Baseline.read(path, source.files) if path and path.exists() else None

    # What did not compile was not lowered either, so no run could stand for it.
    ledger.apply_baselines(lambda file: baseline_at(configs.near(file).baseline), but=("compile-error",))
    return ledger.findings


def configured(findings: Iterable[Finding], configs: Configs, files: Files) -> Ledger:
    """With the levels of `[rules]`, and without what a comment silences."""
    ledger = Ledger()
    spellings: dict[str, str] = {}  # a header is named in as many ways as it is included
    for finding in findings:
        file = spellings.setdefault(os.path.abspath(finding.file), os.path.normpath(finding.file))
        ledger.add(replace(finding, location=finding.location._replace(file=file)))
    ledger.fold_by_line()
    ledger.apply_levels(lambda file: configs.near(file).rules)
    ledger.apply_comments(files)
    return ledger
