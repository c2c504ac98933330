"""Chooses which parts of a large operator to check. The others are never lowered.

A *part* is a kernel, or a branch that stands alone. An operator's parts are mostly instances of a few classes.
"""

from collections.abc import Collection, Iterable

from ascinterp import ir
from ascinterp.findings import Location
from ascinterp.frontend import Unit
from ascinterp.frontend.survey import instantiated_bytes
from ascinterp.lint_rules.analysis.branches import holds_storage, stand_in, stands_alone
from ascinterp.lint_rules.analysis.index import callee_of
from ascinterp.lint_rules.program import PartChoice, calls_among, is_users
from ascinterp.lint_rules.surveys import Fingerprint, Surveys
from ascinterp.spec.chips import CHIPS

# In bytes of function text. With less than this from templates, in all variants together, every part is checked.
LARGE_SOURCE = 64 << 10
SMALLEST_PART = 2 << 10  # a smaller branch costs little, and may be there for the code after it


class _Choice(PartChoice):
    def roots(self, unit: Unit, core: str, functions: list[ir.Function]) -> list[ir.Function]:
        self._core, self._surveys = core, Surveys(unit, CHIPS[unit.options.arch])
        self._opened: set[ir.Function] = set()
        kernels = [each for each in functions if "global" in each.qualifiers]
        for kernel in (each for each in kernels if "template" not in each.qualifiers):
            self._opened.add(kernel)
            # What one kind of core does, and which kinds there are, is judged from all of such a kernel.
            if self._surveys.needs_other_cores(kernel):
                self._keep([kernel])
            else:
                self._choose(kernel.body)
        chosen = [each for each in functions if each in kernels or self._wants_alone(each)]
        del self._surveys, self._opened  # they would keep the parse alive
        return chosen

    def _wants(self, part: list[ir.Stmt]) -> bool:
        raise NotImplementedError

    def _wants_alone(self, function: ir.Function) -> bool:
        """Even if no part reaches it."""
        raise NotImplementedError

    def _keep(self, functions: Iterable[ir.Function], with_callees: bool = True) -> None:
        """These are checked."""

    def _choose(self, part: list[ir.Stmt]) -> None:
        if self._wants(part) or not self._is_costly(part):
            self._look_into(part)
        else:
            part[:] = stand_in(part)

    def _look_into(self, block: list[ir.Stmt]) -> None:
        for statement in block:
            callee = callee_of(statement)
            if isinstance(statement, ir.If):
                for branch in filter(None, statement.blocks()):
                    (self._choose if stands_alone(branch) else self._look_into)(branch)
            elif isinstance(statement, ir.Loop) and statement.kind == "switch":
                self._look_into(statement.body)
            elif callee and is_users(callee) and not any(holds_storage(each.type) for each in callee.parameters):
                if callee not in self._opened:
                    self._opened.add(callee)
                    self._keep([callee], with_callees=False)
                    self._look_into(callee.body)
            else:
                self._keep(_callees([statement]))

    def _is_costly(self, part: list[ir.Stmt]) -> bool:
        size = 0
        for function in self._surveys.below(_callees(part)):
            size += 0 if "library" in function.qualifiers else self._surveys.surveyor.size(function)
            if size >= SMALLEST_PART:
                return True
        return False


class NewParts(_Choice):
    """Those that bring something which no earlier part had, in this variant of a source or another."""

    def __init__(self, variants: int) -> None:
        super().__init__()
        self._variants = variants
        self._is_large: bool | None = None  # the first parse decides
        self._checked: dict[str, set[Fingerprint]] = {"vector": set(), "cube": set()}
        self._lowered: dict[str, set[Fingerprint]] = {"vector": set(), "cube": set()}  # though no part reached them

    def roots(self, unit: Unit, core: str, functions: list[ir.Function]) -> list[ir.Function]:
        if self._is_large is None:
            self._is_large = instantiated_bytes(unit) * self._variants >= LARGE_SOURCE
        if not self._is_large:
            return functions
        if core == "vector":  # a new variant
            self.taken_out = set()
        self._kept: set[ir.Function] = set()
        chosen = super().roots(unit, core, functions)
        self._kept.clear()
        return chosen

    def through(self, places: Collection[Location]) -> PartChoice:
        """Another choice for the same source, to see whether faults at these places are in another variant too."""
        return _PartsThrough(places) if self._is_large else PartChoice()

    def _wants(self, part: list[ir.Stmt]) -> bool:
        checked, surveys = self._checked[self._core], self._surveys
        own = surveys.fingerprints_of_branch(part)
        if not own <= checked:
            checked |= own
            return True
        new = []
        for function in surveys.below(_callees(part)):
            if not surveys.fingerprints(function) <= checked:
                if not surveys.only_computes(function):
                    return True
                new.append(function)
        self.taken_out.update(new)
        for function in new:
            checked |= surveys.fingerprints(function)
        return False

    def _wants_alone(self, function: ir.Function) -> bool:
        new = self._surveys.fingerprints(function) - self._checked[self._core] - self._lowered[self._core]
        self._lowered[self._core] |= new
        return bool(new) or function in self.taken_out

    def _keep(self, functions: Iterable[ir.Function], with_callees: bool = True) -> None:
        """Callees go by the IR, since a survey may count a call that lowering finds to be dead."""
        pending = list(functions)
        for function in pending:
            if function not in self._kept and "self_contained" not in function.qualifiers:
                self._checked[self._core] |= self._surveys.fingerprints(function)
                if with_callees:
                    self._kept.add(function)
                    pending += _callees(function.body)


class _PartsThrough(_Choice):
    """Those that may come to one of some lines."""

    def __init__(self, places: Collection[Location]) -> None:
        super().__init__()
        self._lines = {(place.file, place.line) for place in places}

    def _wants(self, part: list[ir.Stmt]) -> bool:
        is_here = any(each.location[:2] in self._lines for each in ir.walk(part))
        return is_here or any(map(self._wants_alone, filter(is_users, self._surveys.below(_callees(part)))))

    def _wants_alone(self, function: ir.Function) -> bool:
        lines = [line for file, line in self._lines if file == function.location.file]
        return any(line in self._surveys.surveyor.lines(function) for line in lines)


def _callees(block: list[ir.Stmt]) -> list[ir.Function]:
    """Without the SDK's operations."""
    return [callee for call in calls_among(block) for callee in call.callees if not callee.op]
