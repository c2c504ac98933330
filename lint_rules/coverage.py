"""What lint could not check, and why."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from ascinterp import ir
from ascinterp.findings import Finding, Location
from ascinterp.lexer import regex
from ascinterp.lint_rules.analysis.index import LeftOut, callee_of
from ascinterp.lint_rules.program import Program, Rule, is_followed_library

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
# Where nothing more exact is known.
CAUSES = {
    NOT_SAMPLED: "the splitm rules could not follow it",
    TOO_COMPLEX: "it has too many paths",
    "unsupported": "it needs something that is missing or not modelled",
    "compile-error": "it does not compile",
    TEMPLATE: "nothing instantiates it",
}
_INNERMOST_ARGUMENTS = regex(r"<[^<>]*>")

Coverage = dict[Location, str]  # one of REASONS for each device function, by where it is defined


class Shortfall(NamedTuple):
    """The one cause for which a function was not checked in full: the first of the worst kind."""

    function: str
    reason: str  # a key of REASONS
    cause: str
    location: Location  # of the cause


class KernelCoverage(NamedTuple):
    name: str
    reason: str  # the worst of REASONS among the functions that it reaches
    shortfall: Shortfall | None = None  # of the first function with that reason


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
        if (callee := callee_of(statement)) and is_followed_library(callee):
            yield statement.location, callee


def _own_problems(function: ir.Function) -> Iterator[Finding]:
    for statement in ir.walk(function.body):
        if isinstance(statement, ir.Opaque) and not isinstance(statement, LeftOut):
            yield statement.problem
        elif (callee := callee_of(statement)) and "undefined" in callee.qualifiers:
            why = "is not modelled" if "library" in callee.qualifiers else "has no body in this file"
            yield Finding("unsupported", "note", f"`{callee.name}` {why}", statement.location)


def coverage_of(program: Program) -> tuple[Coverage, dict[Location, Shortfall]]:
    """A function counts as checked only if all its instantiations were, on both kinds of core."""
    templates: dict[Location, Shortfall] = {}
    found: dict[Location, list[Shortfall]] = {}
    for function in program.functions:
        if not function.qualifiers.isdisjoint(("vec_scope", "implicit", "lambda")):
            continue
        if "template" in function.qualifiers:
            templates[function.location] = Shortfall(_name(function), TEMPLATE, CAUSES[TEMPLATE], function.location)
        else:
            found.setdefault(function.location, []).extend(_shortfalls_in(program, function))
    shortfalls = {place: each for place, each in templates.items() if place not in found}
    shortfalls |= {place: _worst(several) for place, several in found.items() if several}
    return dict.fromkeys(found, CHECKED) | {place: each.reason for place, each in shortfalls.items()}, shortfalls


def _shortfalls_in(program: Program, function: ir.Function) -> Iterator[Shortfall]:
    for part in (function, *_scopes_of(program, function)):
        for problem in problems_in(part):
            reason = "compile-error" if problem.severity == "error" else problem.rule
            yield Shortfall(_name(function), reason, problem.message, problem.location)
        for reason, cause in program.gaps.get(part.location, {}).items():
            yield Shortfall(_name(function), reason, cause or CAUSES[reason], part.location)


def _worst(shortfalls: Iterable[Shortfall]) -> Shortfall:
    order = list(REASONS)
    return max(shortfalls, key=lambda each: order.index(each.reason))


def _name(function: ir.Function) -> str:
    """With its class or namespace, and without the template arguments, since it stands for every instance."""
    name, count = function.qualified_name.removesuffix(function.name), 1
    while count:
        name, count = _INNERMOST_ARGUMENTS.subn("", name)
    scope = name.removesuffix(function.name).removesuffix("::").rpartition("::")[2]
    return f"{scope}::{function.name}" if scope.isidentifier() else function.name


def kernel_coverage(
    program: Program, shortfalls: Mapping[Location, Shortfall]
) -> Iterator[tuple[Location, KernelCoverage]]:
    for kernel in (function for function in program.functions if "global" in function.qualifiers):
        if "template" in kernel.qualifiers:
            yield kernel.location, KernelCoverage(kernel.name, TEMPLATE)
            continue
        # A doubt, such as a missing header, comes first: it may be the cause of all the rest.
        found = [Shortfall(_name(kernel), "unsupported", each.message, each.location) for each in program.source.doubts]
        found += filter(None, (shortfalls.get(each.location) for each in program.reached_from([kernel])))
        # A template is reached only from code that was not lowered, which has a reason of its own.
        found = [each for each in found if each.reason != TEMPLATE]
        worst = _worst(found) if found else None
        yield kernel.location, KernelCoverage(kernel.name, worst.reason if worst else CHECKED, worst)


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
