"""Tells, before a function is lowered, whether another instance of it would show the rules the same things."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cache

from ascinterp import ir
from ascinterp.findings import Location
from ascinterp.frontend import Unit
from ascinterp.frontend.lower.calls import VF_CALL
from ascinterp.frontend.survey import CallSurvey, Constants, SurveyedCall, Surveyor
from ascinterp.lint_rules.analysis.index import callee_of
from ascinterp.lint_rules.program import is_users
from ascinterp.spec.chips import Chip
from ascinterp.spec.conditions import Term, settle
from ascinterp.spec.staging import stage

# The events, ids and numbers of buffers in these calls decide whether flags and queues balance.
_SYNCHRONISING = ("sync.", "mutex.", "tpipe.InitQueue")
_COUNTED = ("id", "count")
_COMPUTING = ("reg.", "scalar.", "simt.", "system.Get", "language.", "tensor.Index", "tensor.GetP")
_BETWEEN_CORES = ("cube.", "cross_core.CrossCore")

Fingerprint = Hashable  # equal for instances that make the same calls in the same order


class Surveys:
    """Those of one parse."""

    def __init__(self, unit: Unit, chip: Chip) -> None:
        self.surveyor = Surveyor(unit, cache(_parameters_of_interest))
        self._chip = chip
        self._surveys: dict[ir.Function, CallSurvey] = {}
        self._fingerprints: dict[ir.Function, frozenset[Fingerprint]] = {}
        self._is_refused = cache(self._is_refused_afresh)

    def below(self, roots: Iterable[ir.Function]) -> Iterator[ir.Function]:
        """`roots`, and all that they may call."""
        found = list(dict.fromkeys(roots))
        known = set(found)
        for function in found:
            yield function
            for callee in self._callees(function):
                if callee not in known:
                    known.add(callee)
                    found.append(callee)

    def fingerprints(self, function: ir.Function) -> frozenset[Fingerprint]:
        """Its calls as one, and one for each SDK call that it makes with a type or mode that is not accepted.

        A library's function has none: its faults count for the user's function that calls it.
        """
        if function not in self._fingerprints:
            found: set[Fingerprint] = set()
            if is_users(function) and "implicit" not in function.qualifiers:
                survey = self._survey(function)
                found.add((function.location, tuple(map(_outline, survey.calls)), survey.switches))
                found.update((function.location, *each) for each in self._refusals(function))
            self._fingerprints[function] = frozenset(found)
        return self._fingerprints[function]

    def _refusals(self, root: ir.Function) -> Iterator[tuple[Location, Constants]]:
        """The SDK calls that types and modes alone make wrong, in a function and in the libraries that it calls."""
        found = [root]
        known = set(found)
        for function in found:
            for call in self._survey(function).calls:
                if _is_operation(call.function):
                    if self._is_refused(call):
                        yield call.function.location, call.constants
                elif call.function not in known and not is_users(call.function):
                    known.add(call.function)
                    found.append(call.function)

    def fingerprints_of_branch(self, branch: list[ir.Stmt]) -> set[Fingerprint]:
        """The same, for code that is lowered. Its constants count too, as they may choose what a callee does."""
        calls: list[Hashable] = []
        found: set[Fingerprint] = set()
        for statement in ir.walk(branch):
            if isinstance(statement, ir.Intrinsic):
                given = statement.arguments.items()
                constants = tuple((name, each.value) for name, each in given if isinstance(each, ir.Const))
                call = SurveyedCall(statement.function, constants)
                calls.append((_outline(call), constants))
                found |= {(statement.location, constants)} if self._is_refused(call) else set()
            elif callee := callee_of(statement):
                values = (each.value if isinstance(each, ir.Const) else None for each in statement.expressions())
                calls.append((callee.location, *values))
                if not is_users(callee):
                    found.update((statement.location, *each) for each in self._refusals(callee))
            elif isinstance(statement, ir.Call | ir.Opaque):
                calls.append(statement.location)
        return found | {tuple(calls)}

    def only_computes(self, function: ir.Function) -> bool:
        """On registers and scalars. The code around such a function orders the pipes."""
        return all(each.op.startswith(_COMPUTING) for each in self.below([function]) if each.op)

    def needs_other_cores(self, kernel: ir.Function) -> bool:
        """A library that lint does not read, such as Matmul, may."""
        reached = self.below([kernel])
        return any(each.op.startswith(_BETWEEN_CORES) or "self_contained" in each.qualifiers for each in reached)

    def _survey(self, function: ir.Function) -> CallSurvey:
        if function not in self._surveys:
            is_read = not _is_operation(function) and "self_contained" not in function.qualifiers
            self._surveys[function] = self.surveyor.survey(function) if is_read else CallSurvey([], ())
        return self._surveys[function]

    def _callees(self, function: ir.Function) -> list[ir.Function]:
        return [call.function for call in self._survey(function).calls]

    def _is_refused_afresh(self, surveyed: SurveyedCall) -> bool:
        """The body of an SDK function is one call, with its own parameters."""
        call = next((each for each in surveyed.function.body if isinstance(each, ir.Intrinsic)), None)
        staged = call and stage(call, self._chip)
        if not (call and staged):
            return False
        types = {name: argument.type for name, argument in call.arguments.items()}
        modes = {
            name: type.names.get(int(value))
            for name, value in surveyed.constants
            if isinstance(type := types.get(name), ir.Enum)
        }

        def value_of(asked: Term) -> str | None:
            return None if asked.path or asked.query else modes.get(asked.root)

        return any((settle(broken, value_of) if modes else broken) is True for _, broken in staged.limits)


def _is_operation(function: ir.Function) -> bool:
    return function.op not in ("", VF_CALL)


def _parameters_of_interest(function: ir.Function) -> set[str]:
    modes = {parameter.name for parameter in function.parameters if isinstance(parameter.type, ir.Enum)}
    return modes.union(_COUNTED) if function.op.startswith(_SYNCHRONISING) else modes


def _outline(call: SurveyedCall) -> Hashable:
    function = call.function
    if function.op.startswith(_SYNCHRONISING):
        return function.qualified_name, call.constants
    return function.location
