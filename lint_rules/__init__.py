"""Static rules over the IR. Nothing here imports NumPy."""

from ascinterp.lint_rules.analysis.step import Step
from ascinterp.lint_rules.driver import lint_paths, lint_source, lint_targets
from ascinterp.lint_rules.program import Program, Rule
from ascinterp.lint_rules.report import Report
from ascinterp.lint_rules.targets import Target

__all__ = ["Program", "Report", "Rule", "Step", "Target", "lint_paths", "lint_source", "lint_targets"]
