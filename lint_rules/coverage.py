"""What lint could not check, and why."""

from collections.abc import Iterator, Mapping

from ascinterp import ir
from ascinterp.findings import Finding, Location
from ascinterp.lint_rules.analysis.index import callee_of
from ascinterp.lint_rules.program import Program, Rule

CHECKED = "checked"
TEMPLATE = "template"
TOO_COMPLEX = "limit"
NOT_SAMPLED = "splitm"
# From the best that can be said of a function to the worst, as the summary words it.
REASONS = {
    CHECKED: "",
    NOT_SAMPLED: "that the splitm rules could not follow",
    TOO_COMPLEX: "with too many paths",
    "unsupported": "with unsupported code",
    "compile-error": "with compile errors",
    TEMPLATE: "in templates that nothing instantiates",
}

Coverage = dict[Location, str]  # one of REASONS for each device function, by where it is defined


def problems_in(function: ir.Function) -> Iterator[Finding]:
    for statement in ir.walk(function.body):
        if isinstance(statement, ir.Opaque):
            yield statement.problem
        elif (callee := callee_of(statement)) and "undefined" in callee.qualifiers:
            why = "is not modelled" if "library" in callee.qualifiers else "has no body in this file"
            yield Finding("unsupported", "note", f"`{callee.name}` {why}", statement.location)


def coverage_of(program: Program) -> Coverage:
    """A function counts as checked only if all its instantiations were, on both kinds of core."""
    order = list(REASONS)
    coverage: Coverage = {}
    templates = []
    for function in program.functions:
        if not function.qualifiers.isdisjoint(("vec_scope", "implicit", "lambda")):
            continue
        if "template" in function.qualifiers:
            templates.append(function.location)
        else:
            parts = [function, *_scopes_of(program, function)]
            problems = [problem for part in parts for problem in problems_in(part)]
            reasons = ["compile-error" if problem.severity == "error" else problem.rule for problem in problems]
            reasons += [reason for part in parts for reason in program.gaps.get(part.location, ())]
            reasons.append(coverage.get(function.location, CHECKED))
            coverage[function.location] = max(reasons, key=order.index)
    return dict.fromkeys(templates, TEMPLATE) | coverage


def _scopes_of(program: Program, function: ir.Function) -> list[ir.Function]:
    """The blocks and lambdas that are written inside a function, but lowered apart from it."""
    callees = (callee for call in program.calls(function) for callee in call.callees)
    return [callee for callee in callees if not callee.qualifiers.isdisjoint(("vec_scope", "lambda"))]


def combine(coverage: Coverage, more: Mapping[Location, str]) -> None:
    """A header's function is checked if it was checked through any source, and lint gave up on it through none."""
    order = list(REASONS)
    for location, reason in more.items():
        best, worst = sorted((coverage.get(location, reason), reason), key=order.index)
        coverage[location] = worst if worst in (NOT_SAMPLED, TOO_COMPLEX) else best


class FrontEndProblems(Rule):
    """Passes on what the front end could not lower."""

    names = ("compile-error", "unsupported", "limit")

    def check(self) -> Iterator[Finding]:
        problems = [*self.program.unit.problems, *self._never_instantiated()]
        for function in self.program.functions:
            is_template = "template" in function.qualifiers
            problems += [each for each in problems_in(function) if each.severity == "error" or not is_template]
        # One note for each cause is enough; the summary counts the functions.
        told = set()
        for problem in problems:
            if problem.severity == "error" or problem.message not in told:
                told.add(problem.message)
                yield problem

    def _never_instantiated(self) -> Iterator[Finding]:
        """A launch or an operator's build was meant to instantiate these, so silence would pass for a clean result."""
        source = self.program.source
        if self.program.kernels or not (source.build or b"<<<" in source.text):
            return
        advice = "if its launch or its template keys need macros from your build, pass them with -D"
        for function in self.program.functions:
            if "global" in function.qualifiers:
                message = f"nothing that could be compiled instantiates `{function.name}`, so it was checked in part"
                yield Finding("unsupported", "note", message, function.location, help=advice)
