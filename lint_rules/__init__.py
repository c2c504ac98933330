"""Static rules over the IR. Nothing here imports NumPy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ascinterp.lint_rules.analysis.step import Step
    from ascinterp.lint_rules.before_run import lint_source
    from ascinterp.lint_rules.driver import lint_paths, lint_targets
    from ascinterp.lint_rules.program import Program, Rule
    from ascinterp.lint_rules.report import Report
    from ascinterp.lint_rules.targets import Target

__all__ = ["Program", "Report", "Rule", "Step", "Target", "lint_paths", "lint_source", "lint_targets"]

# Names are imported on first use, so that a run does not pay for the `lint` command.
_HOMES = {
    **{"Program": "program", "Rule": "program", "Step": "analysis.step", "lint_source": "before_run"},
    **{"Report": "report", "Target": "targets", "lint_paths": "driver", "lint_targets": "driver"},
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
