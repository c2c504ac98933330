"""The one path from a case to its launches and their verdicts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

from ascinterp import ir
from ascinterp.cases.case import Case, SweepPoint
from ascinterp.cases.expectation import Expectation
from ascinterp.cases.inputs import Inputs
from ascinterp.cases.large import expectation_for
from ascinterp.cases.starter import starter_case
from ascinterp.cases.variants import any_instance
from ascinterp.errors import HostRefusal, UsageError
from ascinterp.findings import Finding
from ascinterp.frontend import Source
from ascinterp.golden.compare import Comparison
from ascinterp.golden.patterns import Describer
from ascinterp.golden.slabs import OnCompared
from ascinterp.golden.tally import Tally
from ascinterp.golden.tolerance import FEW
from ascinterp.interpreter.launch import launch
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine, Settings


@dataclass
class LaunchResult:
    """One launch, and how its outputs compare."""

    point: SweepPoint
    inputs: Inputs  # its arrays now hold what the kernel left in them
    machine: Machine
    findings: list[Finding]
    expectation: Expectation
    tallies: list[Tally] = field(default_factory=list)
    uncompared: list[str] = field(default_factory=list)  # the outputs that have no golden
    about_tiling: list[Finding] = field(default_factory=list)  # those of `findings` that the machine did not make

    @property
    def comparisons(self) -> list[Comparison]:
        """Element by element, which takes much memory for a large output."""
        return self.expectation.comparisons if self.tallies else []


@dataclass(frozen=True)
class Job:
    source: Source
    case: Case
    settings: Settings
    rejected: Sequence[Finding] = field(default=(), kw_only=True)  # why no kernel could be made of the source

    @cached_property
    def kernel_name(self) -> str:
        if self.case.kernel:
            return self.case.kernel
        kernels = self.source.kernels
        if not kernels:
            hint = "; to test an epilogue class alone, pass --epilogue CLASS" * (b"operator()" in self.source.text)
            if alone := self.source.vector_functions:
                hint += f"; to run a vector function alone, name it with --kernel: {', '.join(alone)}"
            raise UsageError(f"{self.source.path} has no kernel: no function in it is `__global__`{hint}")
        if len(kernels) > 1:
            raise UsageError(f"{self.source.path} has several kernels; choose one with --kernel: {', '.join(kernels)}")
        return kernels[0]

    @cached_property
    def kernel(self) -> ir.Function:
        return any_instance(self.source, self.kernel_name)

    def starter(self, kernel: str) -> str:
        return starter_case(self.source, kernel)

    def reworded(self, finding: Finding) -> Finding:
        """As the user should see it, if some of the source is not the user's."""
        return finding

    def prepare(self, point: SweepPoint) -> Inputs:
        with self._blame_case(point):
            return Inputs(self.source, self.kernel, self.case, point)

    def launch(
        self,
        point: SweepPoint,
        observers: Sequence[Observer] = (),
        describers: Sequence[Describer] = (),
        inputs: Inputs | None = None,
        on_compared: OnCompared | None = None,
    ) -> LaunchResult:
        """`observers` watch beside the checks. `describers` may put a mismatch in the caller's own terms."""
        inputs = inputs or self.prepare(point)
        with self._blame_case(point):
            expectation = self.expectation(inputs)
        settings = replace(self.settings, tiling_key=inputs.tiling_key)
        kernel = inputs.source.kernel(self.kernel_name)
        with self._blame_case(point):
            settings = inputs.threads.applied(settings, kernel, inputs.blocks)
        machine = launch(
            inputs.source, self.kernel_name, inputs.arguments, inputs.blocks, settings=settings, observers=observers
        )
        outcome = LaunchResult(point, inputs, machine, machine.findings, expectation)
        if machine.completed:
            outcome.tallies = expectation.judge(machine, self.kernel.location, describers, on_compared)
            outcome.findings, outcome.uncompared = machine.findings, expectation.uncompared
        if tiling := inputs.host_tiling:
            from ascinterp.cases.tiling_review import TilingReview  # a launch without host code does not load it

            review = TilingReview(tiling, inputs, machine)
            outcome.about_tiling = review.findings()
            outcome.findings = [*map(review.reworded, machine.findings), *outcome.about_tiling]
        return outcome

    def expectation(self, inputs: Inputs) -> Expectation:
        expectation = expectation_for(self.case, inputs)
        self._check_can_fail(expectation)
        return expectation

    def _check_can_fail(self, expectation: Expectation) -> None:
        """A few elements may be NaN or tiny by chance. That is no fault of a sweep whose other launches can fail."""
        for name, reason in expectation.why_it_cannot_fail().items():
            if expectation.golden.values[name].size >= FEW or not self._can_fail_somewhere(name):
                raise UsageError(f"golden: {reason}")

    def _can_fail_somewhere(self, name: str) -> bool:
        points = [] if name in self._able_to_fail else self.case.points()
        for point in reversed(points):
            other = Expectation(self.case, self.prepare(point))
            want = other.golden.values.get(name)
            if want is not None and want.size and name not in other.why_it_cannot_fail():
                self._able_to_fail.add(name)
                break
        return name in self._able_to_fail

    @cached_property
    def _able_to_fail(self) -> set[str]:
        return set()

    @contextmanager
    def _blame_case(self, point: SweepPoint) -> Iterator[None]:
        self.kernel  # noqa: B018 - a kernel that cannot be found is not the case's fault
        try:
            yield
        except UsageError as error:
            where = f"{self.case.path}{', with the flags' * self.case.is_overridden}: " if self.case.path else ""
            if isinstance(error, HostRefusal):  # its message ends in the operator's own lines
                raise HostRefusal(f"{where}{f'at {point.label}, ' * bool(point.label)}{error}") from None
            raise UsageError(f"{where}{error}" + (f" (at {point.label})" if point.label else "")) from None
