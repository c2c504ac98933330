"""Lint is silent on the corpus's correct kernels, and notices when one of their flags is deleted."""

import random
import re
from pathlib import Path

import ascinterp
from ascinterp.frontend import Options
from ascinterp.lint_rules import Target, lint_targets

CORPUS = Path(__file__).parents[2] / "corpus"
CORRECT = sorted([*CORPUS.glob("kernels/**/*.asc"), *CORPUS.glob("*/*/good*.asc")])
FLAG_CALL = re.compile(rb"\b(?:AscendC::)?(?:Set|Wait)Flag<[^;]*;")
SAMPLE = 60


def test_correct_kernels_draw_no_error_or_warning():
    assert [str(finding) for finding in ascinterp.lint(CORRECT) if finding.severity != "note"] == []


def test_deleted_flags_are_caught():
    calls = [(path, call) for path in CORRECT for call in FLAG_CALL.finditer(path.read_bytes())]
    missed = []
    for path, call in random.Random(0).sample(calls, SAMPLE):
        mutant = call.string[: call.start()] + b";" + call.string[call.end() :]
        findings = lint_targets([Target(str(path), Options(files={str(path): mutant}))]).findings
        if not any(finding.rule in ("wait-without-set", "flag-leak", "flag-set-twice") for finding in findings):
            missed.append((path.name, call[0]))
    assert len(missed) <= SAMPLE // 10, missed
