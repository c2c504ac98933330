"""Chooses which parts of a large operator to check. The others are never lowered.

A *part* is a kernel, or a branch that stands alone. An operator's parts are mostly instances of a few classes.
"""

from collections.abc import Collection
from itertools import accumulate
from typing import NamedTuple

from ascinterp import ir
from ascinterp.findings import Location
from ascinterp.frontend import Unit
from ascinterp.frontend.survey import instantiated_bytes
from ascinterp.lint_rules.analysis.branches import holds_storage, stand_in, stands_alone
from ascinterp.lint_rules.analysis.index import callee_of
from ascinterp.lint_rules.program import ChosenRoots, PartChoice, calls_among, is_users
from ascinterp.lint_rules.surveys import Fingerprint, Surveys
from ascinterp.spec.chips import CHIPS

# In bytes of function text. With less than this from templates, in all variants together, every part is checked.
LARGE_SOURCE = 64 << 10
SMALLEST_PART = 2 << 10  # a smaller branch costs little, and may be there for the code after it


class _Sieve:
    """Goes through the kernels of one parse, and takes out the costly parts that a subclass does not want."""

    def __init__(self, unit: Unit) -> None:
        self.surveys = Surveys(unit, CHIPS[unit.options.arch])
        self._opened: set[ir.Function] = set()

    def wants(self, part: list[ir.Stmt]) -> bool:
        raise NotImplementedError

    def wants_alone(self, function: ir.Function) -> bool:
        """Even if no part reaches it."""
        raise NotImplementedError

    def keep(self, function: ir.Function) -> None:
        """It will be checked, though some of its branches may not."""

    def keep_whole(self, functions: list[ir.Function]) -> None:
        """They will be checked, with all that they call."""

    def roots(self, functions: list[ir.Function]) -> list[ir.Function]:
        kernels = [each for each in functions if "global" in each.qualifiers]
        for kernel in (each for each in kernels if "template" not in each.qualifiers):
            self._opened.add(kernel)
            # What one kind of core does, and which kinds there are, is judged from all of such a kernel.
            if self.surveys.needs_other_cores(kernel):
                self.keep_whole([kernel])
            else:
                self._choose(kernel.body)
        return [each for each in functions if each in kernels or self.wants_alone(each)]

    def _choose(self, part: list[ir.Stmt]) -> None:
        if self.wants(part) or not self._is_costly(part):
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
                    self.keep(callee)
                    self._look_into(callee.body)
            else:
                self.keep_whole(_callees([statement]))

    def _is_costly(self, part: list[ir.Stmt]) -> bool:
        functions = (each for each in self.surveys.below(_callees(part)) if "library" not in each.qualifiers)
        return any(size >= SMALLEST_PART for size in accumulate(map(self.surveys.surveyor.size, functions)))


class _Seen(NamedTuple):
    """In all the variants of a source so far, on one kind of core."""

    checked: set[Fingerprint]
    lowered: set[Fingerprint]  # though no part reached them


class _NewSieve(_Sieve):
    def __init__(self, unit: Unit, seen: _Seen) -> None:
        super().__init__(unit)
        self.taken_out: set[ir.Function] = set()
        self._checked, self._lowered = seen
        self._kept: set[ir.Function] = set()

    def wants(self, part: list[ir.Stmt]) -> bool:
        """New code that only computes is taken out and checked on its own, as the code around it is known."""
        own = self.surveys.fingerprints_of_branch(part)
        if not own <= self._checked:
            self._checked |= own
            return True
        new = [each for each in self.surveys.below(_callees(part)) if self._unchecked(each)]
        if not all(map(self.surveys.only_computes, new)):
            return True
        self.taken_out.update(new)
        for function in new:
            self.keep(function)
        return False

    def wants_alone(self, function: ir.Function) -> bool:
        new = self._unchecked(function) - self._lowered
        self._lowered |= new
        return bool(new) or function in self.taken_out

    def keep(self, function: ir.Function) -> None:
        self._checked |= self.surveys.fingerprints(function)

    def keep_whole(self, functions: list[ir.Function]) -> None:
        """Callees go by the IR, since a survey may count a call that lowering finds to be dead."""
        pending = list(functions)
        for function in pending:
            if function not in self._kept and "self_contained" not in function.qualifiers:
                self._kept.add(function)
                self.keep(function)
                pending += _callees(function.body)

    def _unchecked(self, function: ir.Function) -> frozenset[Fingerprint]:
        return self.surveys.fingerprints(function) - self._checked


class _LineSieve(_Sieve):
    def __init__(self, unit: Unit, places: Collection[Location]) -> None:
        super().__init__(unit)
        self._lines = {(place.file, place.line) for place in places}

    def wants(self, part: list[ir.Stmt]) -> bool:
        is_here = any(each.location[:2] in self._lines for each in ir.walk(part))
        return is_here or any(map(self.wants_alone, filter(is_users, self.surveys.below(_callees(part)))))

    def wants_alone(self, function: ir.Function) -> bool:
        lines = [line for file, line in self._lines if file == function.location.file]
        return any(line in self.surveys.surveyor.lines(function) for line in lines)


class NewParts:
    """Chooses those that bring something which no earlier part had, in this variant of a source or another."""

    def __init__(self, variants: int) -> None:
        self._variants = variants
        self._is_large: bool | None = None  # the first parse decides
        self._seen = {core: _Seen(set(), set()) for core in ("vector", "cube")}

    def __call__(self, unit: Unit, core: str, functions: list[ir.Function]) -> ChosenRoots:
        if self._is_large is None:
            self._is_large = instantiated_bytes(unit) * self._variants >= LARGE_SOURCE
        if not self._is_large:
            return ChosenRoots(functions)
        sieve = _NewSieve(unit, self._seen[core])
        return ChosenRoots(sieve.roots(functions), sieve.taken_out)

    def through(self, places: Collection[Location]) -> PartChoice | None:
        """The parts that hold these places, to see whether the faults there are in another variant too."""

        def choose(unit: Unit, core: str, functions: list[ir.Function]) -> ChosenRoots:
            return ChosenRoots(_LineSieve(unit, places).roots(functions))

        return choose if self._is_large else None


def _callees(block: list[ir.Stmt]) -> list[ir.Function]:
    """Without the SDK's operations."""
    return [callee for call in calls_among(block) for callee in call.callees if not callee.op]
