"""Who may call whom: kernels, scalar functions, vector functions and their callees."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ascinterp import ir
from ascinterp.findings import Finding, Location, Related, Severity
from ascinterp.lint_rules.analysis.state import LintSite, WalkFrame
from ascinterp.lint_rules.analysis.step import finding_at, handle_class
from ascinterp.lint_rules.analysis.walk import PathWalk
from ascinterp.lint_rules.program import ANYWHERE, DEVICE, SIMT, VF, CallSite, Program, Rule, is_users
from ascinterp.operators import entry_of
from ascinterp.spec.dialects import CPP_API, dialect_of
from ascinterp.spec.simt_kernels import THREAD_CALLS, is_for_threads, is_simt_kernel, may_be_simt_kernel

SCALAR_FAMILIES = ("sync.", "copy.", "queue.", "cross_core.")
WITH_REGISTER_FORMS = ("copy.", "vector.")  # calls that have namesakes in the Reg API
COPY_FIRST = "copy the data to UB first, and pass a `__ubuf__` pointer"

# Where code runs: "scalar", "vf", "scope" (inside __VEC_SCOPE__), "simt" (the threads of a `__simt_vf__` function),
# "pure" (those of a pure SIMT kernel), or "" if its callers are not known.
Context = str
CONTEXTS = ("scalar", "vf", "scope", "simt", "pure")


class Breach(NamedTuple):
    rule: str
    message: str
    help: str
    severity: Severity = "error"


def _is_host(callee: ir.Function) -> bool:
    is_provided = callee.op or not callee.qualifiers.isdisjoint(("library", "builtin"))
    return (not is_provided or "host_api" in callee.qualifiers) and callee.qualifiers.isdisjoint(DEVICE | ANYWHERE)


def _is_scalar(callee: ir.Function) -> bool:
    if {"library", "constructor"} <= callee.qualifiers or {"library", "destructor"} <= callee.qualifiers:
        return False
    return "aicore" in callee.qualifiers and callee.qualifiers.isdisjoint(ANYWHERE | VF | {"callee", "vec_scope"})


def _is_register_level(callee: ir.Function) -> bool:
    return "simd_callee" in callee.qualifiers and callee.qualifiers.isdisjoint(("aicore", "constexpr", "implicit"))


def _may_take_registers(call: CallSite) -> bool:
    return call.is_open and any(callee.op.startswith(WITH_REGISTER_FORMS) for callee in call.callees)


def breach(context: Context, callee: ir.Function, call: CallSite, in_operator: bool) -> Breach | None:
    name, qualifiers, as_vf = callee.name, callee.qualifiers, call.as_vf
    if "vec_scope" in qualifiers:
        return None
    if as_vf and not call.as_scope and qualifiers.isdisjoint(("simd_vf", "simt_vf")):
        advice = "call it from inside a VF" if qualifiers & (VF | SIMT) else "call it directly"
        message = f"asc_vf_call launches `{name}`, which is not a vector function"
        return Breach("vf-call-target", message, f"declare `{name}` `__simd_vf__` or `__simt_vf__`, or {advice}")
    # An operator's build wraps its entry point, and makes each `__global__` function an inline one.
    if "global" in qualifiers and not in_operator:
        advice = f"move the body of `{name}` into an `__aicore__` function, and call that from both kernels"
        return Breach("host-call", f"device code calls the kernel `{name}`", advice)
    if _is_host(callee):
        if "library" in qualifiers:
            return Breach("host-call", f"device code calls `{name}`, a host function", "do this before the launch")
        qualifier = {"vf": "__simd_callee__", "simt": "__simt_callee__"}.get(context, "__aicore__")
        return Breach("host-call", f"device code calls `{name}`, a host function", f"declare `{name}` `{qualifier}`")
    if found := _breach_of_simt(context, callee, call):
        return found
    if context == "vf" and "simd_vf" in qualifiers:
        advice = f"declare `{name}` `__simd_callee__`, or launch the two one after the other"
        return Breach("vf-calls-scalar", f"a vector function calls another, `{name}`", advice)
    if context == "vf" and _is_scalar(callee) and not _may_take_registers(call):
        advice = "make this call before asc_vf_call, and pass in what the VF needs of it"
        if is_users(callee):
            advice += f"; or declare `{name}` `__simd_callee__` or `constexpr`"
        return Breach("vf-calls-scalar", f"a vector function calls the scalar function `{name}`", advice)
    # The C API's own examples all call a vector function directly.
    if "simd_vf" in qualifiers and not as_vf and dialect_of([callee]) is CPP_API:
        message = f"the vector function `{name}` is called directly"
        return Breach("vf-direct-call", message, f"write asc_vf_call<{name}>(...)", "note")
    if context == "scalar" and _is_register_level(callee) and not as_vf and "simd_vf" not in qualifiers:
        advice = "move it into a `__simd_vf__` function that asc_vf_call launches, or into __VEC_SCOPE__ { ... }"
        return Breach("reg-outside-vf", f"`{name}` is used outside a vector function", advice)
    return None


def _breach_of_simt(context: Context, callee: ir.Function, call: CallSite) -> Breach | None:
    name, qualifiers = callee.name, callee.qualifiers
    if context == "simt" and (call.as_vf or "simd_vf" in qualifiers):
        advice = f"declare `{name}` `__simt_callee__` and call it directly, or launch the two one after the other"
        return Breach("vf-calls-scalar", f"SIMT threads start another vector function, `{name}`", advice)
    if context == "simt" and callee.op and not is_for_threads(callee.op) and not call.is_open:
        advice = "make this call before asc_vf_call, and give the threads `__gm__` or `__ubuf__` pointers"
        return Breach("vf-calls-scalar", f"SIMT threads call `{name}`, which only scalar or SIMD code may", advice)
    needs_threads = callee.op in THREAD_CALLS or is_users(callee) and qualifiers & DEVICE == {"simt_callee"}
    if context in ("scalar", "vf", "scope") and needs_threads and qualifiers.isdisjoint(ANYWHERE):
        advice = "move this into a `__simt_vf__` function, and start that with asc_vf_call<f>(dim3(threads), ...)"
        return Breach("simt-outside-threads", f"`{name.removeprefix('__asc_')}` is used outside SIMT threads", advice)
    return None


def _context_of(callee: ir.Function, callers: Context) -> Context:
    qualifiers = callee.qualifiers
    if "vec_scope" in qualifiers:
        return "vf" if callers == "vf" else "scope"
    if "simt_vf" in qualifiers or qualifiers & SIMT and "aicore" not in qualifiers:
        return "pure" if callers == "pure" else "simt"
    if qualifiers & VF and "aicore" not in qualifiers:
        return "vf"
    if "global" in qualifiers:
        is_pure = is_simt_kernel(callee) if "aicore" in qualifiers else may_be_simt_kernel(callee)
        return "pure" if is_pure else "scalar"
    # The breach is the call from the VF, not what the scalar function goes on to do.
    return "" if callers == "vf" and "lambda" not in qualifiers else callers


class CallHierarchy(Rule):
    names = (
        "reg-outside-vf",
        "vf-direct-call",
        "vf-call-target",
        "vf-calls-scalar",
        "host-call",
        "simt-outside-threads",
    )

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._through_pointers: dict[Location, Finding] = {}

    def resolve(self, run: PathWalk, call: ir.Call, callee: ir.Function) -> None:
        site = CallSite(call.location, (callee,), call.as_vf, call.as_scope)
        found = breach(self._context_in(run.stack), callee, site, bool(entry_of(self.program.source)))
        if found and not run.in_library:
            self._through_pointers.setdefault(call.location, _finding(found, site, run.stack))

    def _context_in(self, stack: tuple[WalkFrame, ...]) -> Context:
        context = _context_of(stack[0].function, "")
        for caller, frame in pairwise(stack):
            scopes = {call.location for call in self.program.calls(caller.function) if call.as_scope}
            context = _context_of(frame.function, "scope" if frame.called_at in scopes else context)
        return context

    def check(self) -> Iterator[Finding]:
        yield from self._through_pointers.values()
        seen: set[tuple[ir.Function, Context]] = set()
        tests: list[tuple[Callable[[ir.Function], bool], Context]] = [
            (lambda function: "global" in function.qualifiers, "scalar"),
            (self._is_plainly_scalar, "scalar"),
            (lambda function: all((function, context) not in seen for context in CONTEXTS), ""),
        ]
        for is_root, context in tests:
            for function in self.program.functions:
                if function.qualifiers & DEVICE and is_root(function):
                    yield from self._walk(function, _context_of(function, context), seen)

    def _is_plainly_scalar(self, function: ir.Function) -> bool:
        """Whether a function does something that rules out its being called from __VEC_SCOPE__."""
        if "vec_scope" in function.qualifiers:
            return False
        return any(
            call.as_vf or all(callee.op.startswith(SCALAR_FAMILIES) for callee in call.callees)
            for call in self.program.calls(function)
            if not _may_take_registers(call)
        )

    def _walk(self, root: ir.Function, context: Context, seen: set[tuple[ir.Function, Context]]) -> Iterator[Finding]:
        """Breadth first, so that a finding shows the shortest chain of calls."""
        if (root, context) in seen:
            return
        pending: list[tuple[tuple[WalkFrame, ...], Context]] = [((WalkFrame.of(root, root.location),), context)]
        seen.add((root, context))
        in_operator = bool(entry_of(self.program.source))
        for stack, callers in pending:
            reported = set()
            for call in self.program.calls(stack[-1].function):
                context = "" if call.is_buried and callers == "scalar" else callers
                breaches = [breach(context, callee, call, in_operator) for callee in call.callees]
                if (first := breaches[0]) and all(each and each.rule == first.rule for each in breaches):
                    # One misplaced function is one fault, however many Reg or SIMT calls it makes.
                    if first.rule not in ("reg-outside-vf", "simt-outside-threads") or first.rule not in reported:
                        yield _finding(first, call, stack)
                    reported.add(first.rule)
                elif len(call.callees) == 1 and is_users(callee := call.callees[0]):
                    inner = _context_of(callee, "scope" if call.as_scope else context)
                    if (callee, inner) not in seen:
                        seen.add((callee, inner))
                        pending.append(((*stack, WalkFrame.of(callee, call.location)), inner))


def _finding(found: Breach, call: CallSite, stack: tuple[WalkFrame, ...]) -> Finding:
    callee = call.callees[0]
    declared = () if callee.op or "library" in callee.qualifiers else (Related(callee.location, "declared here"),)
    site = LintSite(call.location, stack)
    return finding_at(site, found.rule, found.message, found.severity, help=found.help, related=declared)


class VfParameter(Rule):
    names = ("vf-parameter",)

    def check(self) -> Iterator[Finding]:
        for function in self.program.functions:
            if "simd_vf" not in function.qualifiers or "vec_scope" in function.qualifiers:
                continue
            written = function.parameters[len(function.parameters) - len(function.written_types) :]
            for parameter, type in zip(written, function.written_types, strict=True):
                if parameter.is_reference:
                    what, advice = "by reference", "pass it by value, and return results through a `__ubuf__` pointer"
                elif parameter.space == "gm":
                    what, advice = "as a GM pointer", COPY_FIRST
                elif field := next(_gm_fields(type), ""):
                    what, advice = f"with a GM pointer inside, `{parameter.name}{field}`", COPY_FIRST
                else:
                    continue
                message = f"the vector function `{function.name}` takes `{parameter.name}` {what}"
                yield Finding("vf-parameter", "error", message, parameter.location or function.location, help=advice)


def _gm_fields(type: ir.Type) -> Iterator[str]:
    """The way to each GM pointer or GlobalTensor that an object holds, such as `.inputs.x`."""
    type = ir.innermost(type)
    for field in type.named_fields() if isinstance(type, ir.Struct) else ():
        if field.space == "gm" or handle_class(ir.innermost(field.type)) == "GlobalTensor":
            yield f".{field.name}"
        else:
            yield from (f".{field.name}{inner}" for inner in _gm_fields(field.type))
