"""How SIMT threads are started: how many, and with what."""

from collections.abc import Iterator

from ascinterp import ir
from ascinterp.findings import Finding, Related
from ascinterp.lint_rules.analysis.index import callee_of
from ascinterp.lint_rules.analysis.state import PathState
from ascinterp.lint_rules.analysis.step import finding_at
from ascinterp.lint_rules.analysis.values import AbstractPointer
from ascinterp.lint_rules.analysis.walk import PathWalk
from ascinterp.lint_rules.program import Rule
from ascinterp.spec.rows.simt.threads import MAX_THREADS
from ascinterp.spec.simt_kernels import thread_count_fault

_PASS_BY_VALUE = "pass it by value, or keep it in UB or GM and pass a pointer to that"


class SimtLaunch(Rule):
    names = ("bad-argument", "vf-call-target", "vf-parameter")

    def start_threads(self, run: PathWalk, state: PathState, call: ir.Call, callee: ir.Function) -> None:
        site = run.site(call.location)
        declared = (Related(callee.location, "declared here"),)
        shape = [run.evaluator.value(state, length) for length in call.threads]
        lengths = [length for length in shape if isinstance(length, int)]
        fault = thread_count_fault(lengths, callee) if len(lengths) == len(shape) else None
        finding = fault and finding_at(site, "bad-argument", fault.message, help=fault.help, related=declared)
        run.verdicts.judge(("threads", call, run.stack), state, finding, None)

        finding = None
        if found := next(_pointers_to_locals(run, state, call, callee), None):
            parameter, local = found
            message = f"the threads of `{callee.name}` cannot reach `{local}`, to which `{parameter}` points"
            finding = finding_at(site, "vf-parameter", message, help=_PASS_BY_VALUE, related=declared)
        run.verdicts.judge(("locals", call, run.stack), state, finding, None)

    def check(self) -> Iterator[Finding]:
        for function in self.program.functions:
            calls = (statement for statement in ir.walk(function.body) if isinstance(statement, ir.Call))
            yield from filter(None, map(_wrong_kind_of_call, calls))
            name, bound = function.name, function.launch_bound
            if bound is not None and not 1 <= bound <= MAX_THREADS:
                message = f"the launch bound of `{name}` is {bound}, but must be from 1 to {MAX_THREADS}"
                yield Finding("bad-argument", "error", message, function.location)
            if "simt_vf" not in function.qualifiers or "template" in function.qualifiers:
                continue
            if function.returns is not ir.VOID:
                help = "declare it `void`, and store its results in UB or GM"
                yield Finding("vf-parameter", "error", f"`{name}` returns a value", function.location, help=help)
            for parameter in function.parameters:
                if parameter.is_reference and not parameter.space:
                    message = f"the SIMT function `{name}` takes `{parameter.name}` by reference"
                    location = parameter.location or function.location
                    yield Finding("vf-parameter", "error", message, location, help=_PASS_BY_VALUE)


def _wrong_kind_of_call(call: ir.Call) -> Finding | None:
    if not (callee := callee_of(call)):
        return None
    name = callee.name
    if "simt_vf" in callee.qualifiers and not call.threads:
        message = f"the SIMT function `{name}` is called without a number of threads"
        help = f"write asc_vf_call<{name}>(dim3(threads), ...); if threads call it, declare it `__simt_callee__`"
    elif "simd_vf" in callee.qualifiers and call.threads:
        message, help = f"threads are started for `{name}`, which is a SIMD function", "leave out the dim3"
    else:
        return None
    declared = (Related(callee.location, "declared here"),)
    return Finding("vf-call-target", "error", message, call.location, help=help, related=declared)


def _pointers_to_locals(
    run: PathWalk, state: PathState, call: ir.Call, callee: ir.Function
) -> Iterator[tuple[str, str]]:
    """Each parameter that is given the address of a variable of the scalar code, with that variable's name."""
    if len(callee.written_types) != len(call.arguments):
        return
    for parameter, type, argument in zip(callee.parameters, callee.written_types, call.arguments, strict=True):
        if isinstance(type, ir.Pointer) and not parameter.is_reference and not parameter.space:
            value = run.evaluator.value(state, argument)
            local = value.base if isinstance(value, AbstractPointer) else None
            if isinstance(local, ir.Var) and local.name and not ir.is_on_chip(local):
                yield parameter.name, local.name
