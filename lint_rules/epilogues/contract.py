"""What an epilogue class owes the kernels that drive it."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from ascinterp import ir
from ascinterp.findings import Finding, Location, Related
from ascinterp.frontend.classes import Specialization, specializations_in
from ascinterp.lint_rules.analysis.index import callee_of
from ascinterp.lint_rules.analysis.state import LintSite
from ascinterp.lint_rules.epilogues.classes import Epilogue, Epilogues
from ascinterp.lint_rules.epilogues.groups import has_context, ignores_group
from ascinterp.lint_rules.epilogues.sampling import SampledTrace
from ascinterp.lint_rules.flags import SETS, WAITS
from ascinterp.lint_rules.program import Rule

RULE = "epilogue-contract"
FLAG_CALLS = (*SETS, *WAITS, "cross_core.CrossCoreSetFlag", "cross_core.CrossCoreWaitFlag")
_MEMBERS = {
    "Params": "add `struct Params`, with a GM_ADDR for each extra input and for the output",
    "InitParams": "add `static Params InitParams(const Params& args) { return args; }`",
    "Init": "add Init(params, baseM, baseN, problemShape), to lay out UB, bind GM and pre-issue the reverse flags",
    "GetTensor": "add GetTensor(), which returns the accumulator's tensor at UB offset 0",
}


class EpilogueContract(Rule):
    names = (RULE,)

    def check(self) -> Iterator[Finding]:
        epilogues = Epilogues.of(self.program)
        for epilogue in epilogues.found:
            calls = list(self._calls_to(epilogues.functions_of(epilogue)))
            if epilogue.takes_only_offsets:
                yield from self._under_groups(epilogue, calls)
            # Where a kernel is in view, what that kernel calls is the contract, and other rules follow its flags.
            # A class that is merely included may belong to a kernel elsewhere.
            is_subject = epilogues.is_meant(epilogue) and epilogue.declared.location.file == self.program.source.path
            if is_subject and not (calls or self._is_used_otherwise(epilogue) or self._kernels_of(epilogue)):
                yield from _members(epilogue)
                life = next((life for life in epilogues.lives if life.epilogue is epilogue), None)
                if life and not self._has_other_steps(epilogue):
                    yield from _flags(life.traces[0])

    @cached_property
    def _specializations(self) -> list[Specialization]:
        return list(specializations_in(self.program.unit))

    def _kernels_of(self, epilogue: Epilogue) -> list[Specialization]:
        return [use for use in self._specializations if any(map(epilogue.is_named_by, use.arguments))]

    def _under_groups(self, epilogue: Epilogue, calls: list[tuple[ir.Function, ir.Call]]) -> Iterator[Finding]:
        """A kernel that adds the earlier groups' rows to the offset itself is right, whatever it is called."""
        ignoring = [call.location for caller, call in calls if ignores_group(caller, call)]
        if calls and not ignoring:
            return
        uses = [use.location for use in self._kernels_of(epilogue) if self._is_grouped(use)]
        for location in (uses or ignoring)[:1]:
            yield _warning(
                f"`{epilogue.declared.name}` takes a GM offset, which does not fit a grouped kernel",
                location,
                "take a TileContext in place of the offset: a tile's first row is prefixM + mOffset",
                Related(epilogue.operators[0].location, "an offset cannot say which group a tile is in"),
            )

    def _is_grouped(self, kernel: Specialization) -> bool:
        """Whether a method of the class template works with a TileContext."""
        methods = (each for each in self.program.functions if _class_of(each).rpartition("::")[2] == kernel.template)
        return any(map(has_context, methods))

    def _calls_to(self, operators: list[ir.Function]) -> Iterator[tuple[ir.Function, ir.Call]]:
        for function in self.program.functions:
            for statement in ir.walk(function.body):
                if isinstance(statement, ir.Call) and callee_of(statement) in operators:
                    yield function, statement

    def _is_used_otherwise(self, epilogue: Epilogue) -> bool:
        """Through one of our own headers, or as a base class: then a function outside it calls into it."""
        return any(
            not _is_member(function, epilogue)
            and _is_member(callee, epilogue)
            and callee.name in ("Init", "operator()")
            for function in self.program.functions
            for call in self.program.calls(function)
            for callee in call.callees
        )

    def _has_other_steps(self, epilogue: Epilogue) -> bool:
        """Whether a method outside the contract, such as Finish(), moves flags too."""
        own = [function for function in self.program.functions if _is_member(function, epilogue)]
        called = self.program.reached_from(
            each
            for each in own
            if each.name in ("Init", "operator()") or each.qualifiers & {"constructor", "destructor"}
        )
        return any(
            "template" not in function.qualifiers and isinstance(statement, ir.Intrinsic) and statement.op in FLAG_CALLS
            for function in own
            if function not in called
            for statement in ir.reachable(function)
        )


def _is_member(function: ir.Function, epilogue: Epilogue) -> bool:
    return epilogue.is_named_by(function.qualified_name.rpartition("::")[0])


def _class_of(function: ir.Function) -> str:
    """Without its template arguments."""
    return function.qualified_name.rpartition("::")[0].partition("<")[0]


def _warning(message: str, location: Location, help: str, *related: Related) -> Finding:
    return Finding(RULE, "warning", message, location, related=related, help=help)


def _members(epilogue: Epilogue) -> Iterator[Finding]:
    declared = epilogue.declared
    if missing := [name for name in _MEMBERS if name not in declared.members and not declared.has_bases]:
        listed = " or ".join(f"`{name}`" for name in missing)
        help = "\n".join(_MEMBERS[name] for name in missing)
        yield _warning(f"the epilogue `{declared.name}` has no {listed}", declared.location, help)
    inits, passes = declared.overloads("Init"), declared.overloads("InitParams")
    if inits and not any(method.required <= 4 <= len(method.parameters) for method in inits):
        message = f"`Init` takes {len(inits[0].parameters)} arguments, but a fused kernel passes 4"
        yield _warning(message, inits[0].location, "declare it as Init(params, baseM, baseN, problemShape)")
    if passes and not any(method.is_static for method in passes):
        yield _warning("`InitParams` is called without an object", passes[0].location, "make it static")


def _flags(trace: SampledTrace) -> Iterator[Finding]:
    pending: Counter[tuple[str, int] | None] = Counter()
    last_set: dict[tuple[str, int] | None, LintSite] = {}
    if any(use.flag is None for use in trace.flags):
        return
    for site, is_set, flag in trace.flags:
        assert flag
        pending[flag] += 1 if is_set else -1
        if is_set:
            last_set.setdefault(flag, site)
        elif pending[flag] < 0:
            help = f"pre-issue it in Init: SetFlag<HardEvent::{flag[0]}>({flag[1]})"
            yield _warning(f"this waits for {flag[0]} id {flag[1]}, which nothing has set", site.location, help)
            return
    for flag in filter(None, +pending):
        help = f"drain it in the destructor: WaitFlag<HardEvent::{flag[0]}>({flag[1]})"
        yield _warning(f"{flag[0]} id {flag[1]} is still set when the epilogue ends", last_set[flag].location, help)
