"""What lint could not check, and why."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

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


class KernelCoverage(NamedTuple):
    name: str
    reason: str  # the worst of REASONS among the functions that it reaches


def problems_in(function: ir.Function) -> Iterator[Finding]:
    """Those of a checkout's code count for the user's function that calls it."""
    yield from _own_problems(function)
    seen: set[ir.Function] = set()
    for location, callee in _calls_into_checkouts(function):
        pending = [callee]
        for each in pending:
            if each not in seen:
                seen.add(each)
                pending += [inner for _, inner in _calls_into_checkouts(each)]
                yield from (replace(problem, stack=(location,)) for problem in _own_problems(each))


def _calls_into_checkouts(function: ir.Function) -> Iterator[tuple[Location, ir.Function]]:
    for statement in ir.walk(function.body):
        if (callee := callee_of(statement)) and "checkout" in callee.qualifiers:
            yield statement.location, callee


def _own_problems(function: ir.Function) -> Iterator[Finding]:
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


def kernel_coverage(program: Program, coverage: Coverage) -> Iterator[tuple[Location, KernelCoverage]]:
    for kernel in program.functions:
        if "template" in kernel.qualifiers and "global" in kernel.qualifiers:
            yield kernel.location, KernelCoverage(kernel.name, TEMPLATE)
        elif "global" in kernel.qualifiers:
            reasons = [coverage.get(each.location, CHECKED) for each in program.reached_from([kernel])]
            reasons += ["unsupported"] * bool(program.source.doubts)  # such as a missing header that it may depend on
            # A template is reached only from code that was not lowered, which has a reason of its own.
            worst = max((reason for reason in reasons if reason != TEMPLATE), key=list(REASONS).index)
            yield kernel.location, KernelCoverage(kernel.name, worst)


def combine_kernels(kernels: dict[Location, KernelCoverage], more: Iterable[tuple[Location, KernelCoverage]]) -> None:
    """A kernel is checked if some instance was, and none fell short."""
    order = [TEMPLATE, *REASONS]
    for location, kernel in more:
        kernels[location] = max(kernels.get(location, kernel), kernel, key=lambda each: order.index(each.reason))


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
        problems = list(self.program.unit.problems)
        for unit in self.program.units:
            problems += unit.compile_errors
        for function in self.program.functions:
            is_template = "template" in function.qualifiers
            problems += [each for each in problems_in(function) if each.severity == "error" or not is_template]
        # One note for each cause is enough; the summary counts the functions.
        told = set()
        for problem in problems:
            if problem.severity == "error" or problem.message not in told:
                told.add(problem.message)
                yield problem
