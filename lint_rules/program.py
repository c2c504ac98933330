"""What a rule is given: one source file's device functions, on each kind of core that runs them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

from ascinterp import ir
from ascinterp.findings import Finding, Location, Severity
from ascinterp.frontend import Source, Unit
from ascinterp.frontend.facts import KernelFacts
from ascinterp.lint_rules.analysis.index import callee_of
from ascinterp.lint_rules.analysis.step import WalkObserver
from ascinterp.spec.chips import CHIPS

VF = frozenset({"simd_vf", "simd_callee"})
SIMT = frozenset({"simt_vf", "simt_callee"})
DEVICE = frozenset({"global", "aicore", "callee", "vec_scope"}) | VF | SIMT
# These need no qualifier: they run wherever their caller does.
ANYWHERE = frozenset({"constexpr", "implicit", "lambda"})

Known = set[tuple[Location, str]]  # functions, by place and qualified name


class Rule(WalkObserver):
    """A static rule. One is made for each source file.

    It is first shown the SDK calls that it `watches`, as the abstract interpreter meets them; then `check` is called.
    """

    names: ClassVar[tuple[str, ...]] = ()  # the rule names that it reports
    severity: ClassVar[Severity] = "error"  # as `explain` gives it, beside the class's docstring

    def __init__(self, program: "Program") -> None:
        self.program = program

    def check(self) -> Iterable[Finding]:
        return ()


class CallSite(NamedTuple):
    """A call that reaches one of `callees`. There are several only in a template that nothing instantiates."""

    location: Location
    callees: tuple[ir.Function, ...]
    as_vf: bool = False
    as_scope: bool = False  # by VF_CALL, which opens a __VEC_SCOPE__ around any function
    is_buried: bool = False  # deep in code that was not lowered, where a __VEC_SCOPE__ may hide
    is_open: bool = False  # in a bare template, where its arguments may yet bring in overloads from their namespace


class KernelOnCore(NamedTuple):
    function: ir.Function
    core: str  # "vector", "cube", or "" if that is not known


class ChosenRoots(NamedTuple):
    functions: list[ir.Function]  # to start from
    taken_out: Collection[ir.Function] = ()  # of the parts that were left out, to be checked on their own


# Given a parse, its kind of core and the user's functions. It may take branches out of those.
PartChoice = Callable[[Unit, str, list[ir.Function]], ChosenRoots]


def calls_among(block: list[ir.Stmt], is_template: bool = False) -> Iterator[CallSite]:
    for statement in ir.walk(block):
        if isinstance(statement, ir.Intrinsic):
            yield CallSite(statement.location, (statement.function,))
        elif isinstance(statement, ir.Opaque):
            for call in statement.calls:
                if call.candidates and call.candidates[0].name:  # one with no name stands for an unknown type's code
                    is_buried = call.location.line != statement.location.line
                    yield CallSite(*call, is_buried=is_buried, is_open=is_template)
        elif isinstance(statement, ir.Call) and (callee := callee_of(statement)):
            yield CallSite(statement.location, (callee,), statement.as_vf, statement.as_scope)


def is_users(function: ir.Function) -> bool:
    return not function.op and function.qualifiers.isdisjoint(("library", "checkout", "undefined"))


def is_followed_library(function: ir.Function) -> bool:
    return "checkout" in function.qualifiers and "self_contained" not in function.qualifiers


class Program:
    def __init__(
        self,
        source: Source,
        kernels: Sequence[str] = (),
        only: bool = False,
        auto_sync: bool | None = None,
        known: Known | None = None,
        epilogues: Sequence[str] = (),
        parts: PartChoice | None = None,
    ) -> None:
        """`kernels` are instantiated, such as "gelu<float>". With `only`, what they do not reach is left out.

        So is a function that no kernel reaches, if it is `known` from another parse of the same source.
        `epilogues` are the classes that case files name, with their template arguments.
        """
        self._known = known or set()
        self._parts = parts
        self.taken_out: set[ir.Function] = set()
        self.source = source = source.with_placeholders
        self.chip = CHIPS[source.options.arch]
        self.auto_sync = source.options.auto_sync if auto_sync is None else auto_sync
        self.epilogues = epilogues
        self.unit = source.unit("vector", kernels)
        self._roots = {"vector": self._roots_on("vector", kernels, only)}
        if source.depends_on_core and self._may_be_built_for_cube():
            self._roots["cube"] = self._roots_on("cube", kernels, only)
        self.cores = tuple(self._roots)
        self.units = [source.unit(core, kernels) for core in self.cores]
        self.gaps: dict[Location, dict[str, str]] = {}  # of functions: keys of REASONS, with their causes
        self.derived: dict[type, object] = {}  # what several rules share, by its class
        self._calls: dict[ir.Function, list[CallSite]] = {}

    def give_up(self, functions: Iterable[ir.Function], reason: str, cause: str = "") -> None:
        for function in functions:
            self.gaps.setdefault(function.location, {}).setdefault(reason, cause)

    def calls(self, function: ir.Function) -> list[CallSite]:
        if function not in self._calls:
            self._calls[function] = list(calls_among(function.body, "template" in function.qualifiers))
        return self._calls[function]

    @cached_property
    def functions(self) -> list[ir.Function]:
        """The user's device functions: each instantiation, and each template that has none."""
        return [function for core in self.cores for function in self._functions[core]]

    @cached_property
    def vector_functions(self) -> list[ir.Function]:
        """The functions whose code runs inside a VF."""
        roots = [each for each in self.functions if each.qualifiers & VF or "vec_scope" in each.qualifiers]
        roots += [call.callees[0] for each in self.functions for call in self.calls(each) if call.as_scope]
        return self.reached_from(filter(is_users, roots))

    @cached_property
    def kernels(self) -> list[KernelOnCore]:
        """Each kernel that is not a bare template, on each kind of core that runs it."""
        return [
            KernelOnCore(function, core)
            for parse in self.cores
            for function in self._functions[parse]
            if "global" in function.qualifiers and "template" not in function.qualifiers
            for core in self._cores_of(function, parse)
        ]

    @cached_property
    def helpers(self) -> list[ir.Function]:
        """The other functions that can be run on their own. Those that nothing calls come first."""
        functions = self._functions["vector"]
        called = {callee for each in functions for call in self.calls(each) for callee in call.callees}
        parts = SIMT | {"global", "template", "vec_scope", "lambda", "implicit"}
        return sorted((each for each in functions if each.qualifiers.isdisjoint(parts)), key=called.__contains__)

    def reached_from(self, roots: Iterable[ir.Function]) -> list[ir.Function]:
        """`roots`, and the user's functions that they can run on the device, also by way of a checkout's."""
        found = list(dict.fromkeys(roots))
        known = set(found)
        for function in found:
            for call in self.calls(function):
                for callee in call.callees:
                    is_read = is_users(callee) or is_followed_library(callee)
                    if callee not in known and is_read and callee.qualifiers & (DEVICE | ANYWHERE):
                        known.add(callee)
                        found.append(callee)
        return [function for function in found if "checkout" not in function.qualifiers]

    @cached_property
    def _functions(self) -> dict[str, list[ir.Function]]:
        return {core: self.reached_from(roots) for core, roots in self._roots.items()}

    def _roots_on(self, core: str, kernels: Sequence[str], only: bool) -> list[ir.Function]:
        if only:
            return [self.source.kernel(name, core=core) for name in kernels]
        unit = self.source.unit(core, kernels)
        functions = [each for each in unit.functions if each.qualifiers & DEVICE]
        instantiated = {each.location for each in functions if "template" not in each.qualifiers}
        functions = [
            each
            for each in functions
            if "global" in each.qualifiers or (each.location, each.qualified_name) not in self._known
        ]
        roots = [each for each in functions if "template" not in each.qualifiers or each.location not in instantiated]
        chosen = self._parts(unit, core, roots) if self._parts else ChosenRoots(roots)
        self.taken_out.update(chosen.taken_out)
        return chosen.functions

    def _may_be_built_for_cube(self) -> bool:
        """Told from the vector core's parse alone, since a second one doubles the work."""
        kernels = [each for each in self._roots["vector"] if "global" in each.qualifiers]
        if not kernels or self.source.tests_core_by_macro:
            return True
        for kernel in kernels:
            if "template" in kernel.qualifiers:
                return True
            facts = self.facts(kernel)
            cores = facts.declared_cores if self.source.may_have_cube_only_code else facts.cores
            if not cores or cores.cubes:
                return True
        return False

    def facts(self, kernel: ir.Function) -> KernelFacts:
        identity = kernel.location, kernel.qualified_name

        def twin(core: str) -> ir.Function:
            others = self._roots.get(core, ())
            return next((each for each in others if (each.location, each.qualified_name) == identity), kernel)

        return KernelFacts(twin, self.source.tiling_key)

    def _cores_of(self, kernel: ir.Function, parse: str) -> list[str]:
        """The kinds of core that run a kernel, of those that this parse stands for."""
        return [core for core in self.facts(kernel).cores.kinds if core == parse or len(self.cores) == 1]
