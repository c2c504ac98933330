"""Runs every rule on one parsed source."""

from collections.abc import Collection, Iterator

from ascinterp import ir
from ascinterp.findings import Finding
from ascinterp.findings.finding import NO_VERDICT
from ascinterp.frontend.checkouts import at_users_call, is_library_file
from ascinterp.lint_rules.analysis.index import Index
from ascinterp.lint_rules.analysis.sdk import Sdk
from ascinterp.lint_rules.analysis.turns import Turn
from ascinterp.lint_rules.analysis.walk import PathWalk
from ascinterp.lint_rules.coverage import TOO_COMPLEX
from ascinterp.lint_rules.ordering import Ordering
from ascinterp.lint_rules.program import Program
from ascinterp.lint_rules.unmade_pairs import with_choices_shown
from ascinterp.operators.sources import entry_of


def check_program(program: Program, only: Collection[str] | None = None) -> list[Finding]:
    """With `only`, just our own rules that report one of these names."""
    from ascinterp.lint_rules.registry import BUILT_IN, all_rules  # it imports every module of this package

    chosen = all_rules() if only is None else [rule for rule in BUILT_IN if any(name in only for name in rule.names)]
    rules = [rule(program) for rule in chosen]
    observers = [Sdk(), Ordering(program.auto_sync), *rules]
    index = Index((op for observer in observers for op in observer.balances), Ordering.is_watching)
    findings: list[Finding] = []
    entered: set[ir.Function] = set()
    unfinished: set[ir.Function] = set()

    def walk(function: ir.Function, core: str, turn: Turn) -> PathWalk:
        watching = [each for each in observers if turn.number == 1 or each.takes_turns]
        run = PathWalk(function, core, program.chip, index.without(turn.done) if turn.done else index, watching, turn)
        findings.extend(run.findings())
        entered.update(run.entered)
        if not run.is_complete:
            unfinished.update(program.reached_from([function]))
            message = f"`{function.name}` has too many paths, so its flags and queues were not checked"
            findings.append(Finding("limit", "note", message, function.location))
        for site, (rule, message) in run.gaps.items():
            program.give_up([site.stack[-1].function], rule, message)
            findings.append(Finding(rule, "note", message, site.location))
        return run

    def follow(function: ir.Function, core: str) -> bool:
        """Returns whether all that the function may do was seen."""
        run = walk(function, core, Turn())
        while run.is_complete and (turn := run.turn.next()):
            run = walk(function, core, turn)
        return run.is_complete and not run.met_opaque

    outcomes = [follow(*kernel) for kernel in program.kernels]
    for function in program.helpers:
        # An instantiation that no kernel reaches is in a branch for other template arguments.
        is_dead = outcomes and all(outcomes) and "instance" in function.qualifiers
        is_dead = is_dead and function not in program.taken_out
        if not (is_dead or function in entered or function in unfinished):
            follow(function, "")
    for rule in rules:
        findings += rule.check()
    program.give_up(unfinished, TOO_COMPLEX)
    if entry_of(program.source):
        findings = list(with_choices_shown(findings, program.functions))
    return [finding for finding in _outside_checkouts(findings, program) if only is None or finding.rule in only]


def _outside_checkouts(findings: list[Finding], program: Program) -> Iterator[Finding]:
    """A fault inside a library shows at the user's call. Advice on the library's own code is of no use to them."""
    sdk = program.source.options.sdk
    for finding in findings:
        is_error = finding.severity == "error" and not finding.exemption
        if is_error or finding.rule in NO_VERDICT or not is_library_file(finding.file, sdk):
            yield at_users_call(finding, sdk)
