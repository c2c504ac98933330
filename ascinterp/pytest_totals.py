"""Adds up the tests of case files. Each carries its result in its report, which also reaches us from xdist."""

from __future__ import annotations

from typing import Any

import pytest

from ascinterp.verdicts import UNDECIDED, uncompared_words

# The names of a test's properties
STATUS = "ascinterp_status"
COMPLETED = "ascinterp_completed"
COMPARED = "ascinterp_compared"
WARNING = "ascinterp_warning"  # followed by the rule and the line
PASSED_OVER = "ascinterp_passed_over"
SKIPPED = "ascinterp_skipped"  # as the test itself asks
TOO_LARGE = "ascinterp_too_large"
REFUSAL = "ascinterp_refusal"  # the JUnit file is one of the test's inputs
BASELINED = "ascinterp_baselined"  # a rule and a line

SHARE = pytest.StashKey[dict[str, Any]]()  # of a test, in the coverage and the baseline


class Totals:
    def __init__(self) -> None:
        self.statuses: list[int] = []  # what `run` would exit with, for each launch
        self.completed = 0
        self.baselined: set[str] = set()
        self.uncompared = 0
        self.skipped = 0
        self.too_large = 0
        self.warnings: dict[str, str] = {}  # of the tests that passed, by rule and line
        self.passed_over: list[str] = []
        self.refusal = ""

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        properties = dict(report.user_properties)
        if report.skipped and PASSED_OVER in properties:
            self.passed_over.append(str(properties[PASSED_OVER]))
        if report.when == "call":
            self.skipped += SKIPPED in properties
            self.too_large += TOO_LARGE in properties
        if report.when != "call" or STATUS not in properties:
            return
        self.statuses.append(int(str(properties[STATUS])))
        self.refusal = str(properties.get(REFUSAL, self.refusal))
        self.completed += properties.get(COMPLETED) is True
        self.uncompared += properties.get(COMPARED) is False
        for name, text in report.user_properties:
            if name == BASELINED:
                self.baselined.add(str(text))
            if name.startswith(WARNING):
                self.warnings.setdefault(name, str(text))

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self) -> None:
        self.statuses.append(UNDECIDED)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
        paragraphs = [*self.warnings.values(), *self.passed_over]
        if not config.getoption("ascinterp_only"):  # else it is in the last line
            paragraphs += filter(None, [uncompared_words(self.uncompared, len(self.statuses))])
        if self.too_large:
            paragraphs.append(f"no verdict on rows that are too large to run: {self.too_large:,}; see --max-elements")
        if paragraphs:
            terminalreporter.section("ascinterp", yellow=True)
            terminalreporter.line("\n\n".join(paragraphs))
