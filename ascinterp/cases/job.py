"""The one path from a case to its launches and their verdicts."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ascinterp import ir
from ascinterp.cases.case import Case, Point
from ascinterp.cases.files import Data
from ascinterp.cases.goldens import Expected, expected, outputs
from ascinterp.cases.inputs import Inputs
from ascinterp.cases.starter import starter_case
from ascinterp.cases.variants import any_instance
from ascinterp.checks import last_writers
from ascinterp.errors import UsageError
from ascinterp.findings import Finding, exit_status
from ascinterp.findings.text import plural
from ascinterp.frontend import Source
from ascinterp.golden.compare import Comparison, tolerance_for
from ascinterp.golden.patterns import Describer, Mismatch
from ascinterp.golden.report import mismatch_finding
from ascinterp.interpreter.launch import launch
from ascinterp.machine.dtypes import Array
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine, Settings
from ascinterp.machine.memory import Memory
from ascinterp.suggest import suggest


@dataclass
class Outcome:
    """One launch, and how its outputs compare."""

    point: Point
    inputs: Inputs  # its arrays now hold what the kernel left in them
    machine: Machine
    findings: list[Finding]
    comparisons: list[Comparison] = field(default_factory=list)
    uncompared: list[str] = field(default_factory=list)  # the outputs that have no golden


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

    def prepare(self, point: Point) -> Inputs:
        with self._blame_case(point):
            return Inputs(self.source, self.kernel, self.case, point)

    def launch(
        self,
        point: Point,
        observers: Sequence[Observer] = (),
        describers: Sequence[Describer] = (),
        inputs: Inputs | None = None,
    ) -> Outcome:
        """`observers` watch beside the checks. `describers` may put a mismatch in the caller's own terms."""
        inputs = inputs or self.prepare(point)
        with self._blame_case(point):
            golden = expected(self.case.golden, inputs)
            tolerances = {name: self._tolerances(name, golden) for name in golden.values}
        settings = replace(self.settings, tiling_key=inputs.tiling_key)
        machine = launch(
            inputs.source, self.kernel_name, inputs.arguments, inputs.blocks, settings=settings, observers=observers
        )
        outcome = Outcome(point, inputs, machine, machine.findings)
        if not machine.completed:
            return outcome
        memories = {memory.whole.name: memory for memory in machine.allocations}
        memories |= {alias: memories[name] for alias, name in inputs.aliases.items()}
        for name, want in golden.values.items():
            data = inputs.arrays[name]
            covered = golden.covered.get(name, np.ones(data.shape, bool))
            tolerance = tolerance_for(data.dtype, *tolerances[name])
            unwritten = _unwritten(data, memories[name])
            comparison = Comparison(name, data.dtype, data.values(), want, unwritten, covered, tolerance)
            outcome.comparisons.append(comparison)
            if comparison.differing:
                ids, writers = last_writers(machine, memories[name], _offsets(data))
                mismatch = Mismatch(comparison, ids.reshape(data.shape), writers)
                causes = [cause.rule for cause in machine.ledger.errors("spoils-data")]
                hints = [f"mend the {rule} error first: it may be the cause" for rule in causes[:1]] + [*golden.hints]
                if data.role == "in" and (ids < 0).all():
                    hints.append(f"the golden assigns `{name}`, which makes it an output; a temporary needs a new name")
                finding = mismatch_finding(mismatch, self.kernel.location, describers, hints)
                machine.ledger.add(replace(finding, exemption="after-spoiled-data" if causes else ""))
        outcome.findings = machine.findings
        outcome.uncompared = [name for name in outputs(inputs) if name not in golden.values]
        if not exit_status(outcome.findings):
            for name in outcome.uncompared:
                outcome.findings += self._gaps(name, _unwritten(inputs.arrays[name], memories[name]))
        return outcome

    def _tolerances(self, name: str, golden: Expected) -> list[float | None]:
        chosen = []
        for key, setting in (("rtol", self.case.rtol), ("atol", self.case.atol)):
            known = {key.partition("[")[0] for key in golden.values}
            for other in setting.keys() - known if isinstance(setting, Mapping) else ():
                raise UsageError(f"`{key}` names `{other}`, which has no golden{suggest(other, golden.values)}")
            chosen.append(setting.get(name.partition("[")[0]) if isinstance(setting, Mapping) else setting)
        return chosen

    def _gaps(self, name: str, unwritten: Array) -> Iterator[Finding]:
        """With no golden, nothing says that every element is due, so this is only likely a fault."""
        if count := np.count_nonzero(unwritten):
            first = ", ".join(map(str, np.argwhere(unwritten)[0]))
            message = f"`{name}` is left unwritten in {count:,} of {plural(unwritten.size, 'element')}, from [{first}]"
            help = f"if `{name}` need not be filled, mark it `scratch` instead of `out`"
            yield Finding("golden-mismatch", "warning", message, self.kernel.location, help=help)

    @contextmanager
    def _blame_case(self, point: Point) -> Iterator[None]:
        self.kernel  # noqa: B018 - a kernel that cannot be found is not the case's fault
        try:
            yield
        except UsageError as error:
            where = f"{self.case.path}{', with the flags' * self.case.is_overridden}: " if self.case.path else ""
            raise UsageError(f"{where}{error}" + (f" (at {point.label})" if point.label else "")) from None


def _offsets(data: Data) -> Array:
    """The first byte of each element."""
    return np.arange(data.size) * data.dtype.bits // 8


def _unwritten(data: Data, memory: Memory) -> Array:
    if memory.tags is None or not memory.tags.any():
        return np.zeros(data.shape, bool)
    tags = memory.tags[_offsets(data)] if data.dtype.bits < 8 else memory.tags.reshape(data.size, -1).any(axis=1)
    return np.asarray(tags != 0).reshape(data.shape)
