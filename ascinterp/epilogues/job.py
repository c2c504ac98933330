"""A job whose kernel is our driver around the user's class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ascinterp import ir
from ascinterp.cases.case import KEYS, Case, SweepPoint, Value
from ascinterp.cases.inputs import Inputs
from ascinterp.cases.job import Job, LaunchResult
from ascinterp.cases.scopes import Lazy
from ascinterp.epilogues.contract import Contract, ParamsField, around, read_contract
from ascinterp.epilogues.kernel import KERNEL, driver_for, own_parameters
from ascinterp.epilogues.matmul import GROUP_LIST, Matmul
from ascinterp.epilogues.reports import ByteStrides, as_refusal, with_layout, without_driver
from ascinterp.epilogues.starter import starter_case
from ascinterp.epilogues.tiles import Tiling
from ascinterp.errors import KernelError, UsageError
from ascinterp.files import Files
from ascinterp.findings import Finding
from ascinterp.frontend import Options
from ascinterp.frontend.parsing import read_source
from ascinterp.golden.patterns import Describer
from ascinterp.golden.slabs import OnCompared
from ascinterp.machine.dtypes import Array
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Settings
from ascinterp.ops.members import Members
from ascinterp.spec.chips import DEFAULT_ARCH
from ascinterp.suggest import suggest

USUAL_SIZES: Mapping[str, tuple[Value, ...]] = {"k": (64,), "groups": (3,)}
USUAL_BLOCKS = 2
DERIVED = ("acc", "group")  # what a golden may name beside the arguments


def epilogue_job(header: str, options: Options, case: Case, settings: Settings) -> Job:
    if options.arch not in ("", DEFAULT_ARCH):
        raise UsageError(f"an epilogue needs {DEFAULT_ARCH}: on {options.arch}, Fixpipe cannot write to UB")
    if case.kernel:
        raise UsageError("the driver is the kernel of an epilogue: give `kernel` or `epilogue`, not both")
    read_source(header, Files(options.files))
    try:
        return _job(header, options, case, settings)
    except KernelError as error:  # the class does not compile, or the driver cannot call it
        return Job(around(header, options, ""), case, settings, rejected=error.findings)


def _job(header: str, options: Options, case: Case, settings: Settings) -> Job:
    assert case.epilogue is not None
    contract = read_contract(header, options, case.epilogue)
    try:
        matmul = Matmul.of(contract, case)
        fields = _given_fields(contract, matmul, case)
        case = _completed(case, matmul)
    except UsageError as error:
        raise UsageError(f"{case.path}: {error}" if case.path else str(error)) from None
    return EpilogueJob(driver_for(header, options, contract, matmul, fields), case, settings, header, contract, matmul)


def _given_fields(contract: Contract, matmul: Matmul, case: Case) -> list[ParamsField]:
    """A field that is named like one of the driver's parameters, such as `n`, receives the same value."""
    own, names = own_parameters(matmul), [field.name for field in contract.fields]
    params = f"`{contract.declared.name}::Params`"
    for name in case.args:
        if name in own and name not in matmul.arrays:
            raise UsageError(f"`{name}` is a size: give it under [sizes], or with --size")
        if name not in (*names, *own, *KEYS):
            raise UsageError(f"{params} has no field `{name}`{suggest(name, [*names, *matmul.arrays])}")
    given = {*case.args, *case.sizes, *own}
    missing = [
        field.name for field in contract.fields if isinstance(field.type, ir.Pointer) and field.name not in given
    ]
    if missing and case.args:
        listed = ", ".join(f"`{name}`" for name in missing)
        raise UsageError(f'{params} needs {listed}: add an array or "null" to [args], or pass --arg {missing[0]}=SPEC')
    return [field for field in contract.fields if field.name in given or field.name in missing]


def _completed(case: Case, matmul: Matmul) -> Case:
    sizes = {name: values for name, values in USUAL_SIZES.items() if name in own_parameters(matmul)} | dict(case.sizes)
    if GROUP_LIST in case.args and isinstance(rows := case.args[GROUP_LIST].value, list):
        if not rows or not all(type(count) is int and 0 <= count < 1 << 31 for count in rows):
            raise UsageError(f"`{GROUP_LIST}` must list the rows of each group, as whole numbers")
        sizes |= {name: case.sizes.get(name, (value,)) for name, value in (("m", sum(rows)), ("groups", len(rows)))}
    args = {**case.args, **matmul.specs(case.args)} if case.args else {}
    blocks = (USUAL_BLOCKS,) if case.blocks == Case.blocks else case.blocks
    return replace(case, kernel=KERNEL, sizes=sizes, args=args, blocks=blocks)


class EpilogueInputs(Inputs):
    """Once the arguments are made, a golden may also name the product and each row's group."""

    sums = ("acc",)
    matmul: Matmul | None = None

    def scope(self, native: bool = False, sizes_first: bool = False) -> Mapping[str, Any]:
        names = super().scope(native, sizes_first)
        if not self.matmul:
            return names
        return Lazy(
            lambda: [*names, *DERIVED], lambda name: names[name] if name in names else getattr(self, name).copy()
        )

    @cached_property
    def acc(self) -> Array:
        assert self.matmul
        return self.matmul.product(self.arrays)

    @cached_property
    def group(self) -> Array:
        assert self.matmul
        rows = self.matmul.group_rows(self.arrays)
        return np.repeat(np.arange(len(rows)), rows)


@dataclass(frozen=True)
class EpilogueJob(Job):
    header: str
    contract: Contract
    matmul: Matmul

    def starter(self, kernel: str) -> str:
        return starter_case(self.header, self.contract, self.matmul, self.kernel)

    def reworded(self, finding: Finding) -> Finding:
        return without_driver(finding, self.contract.declared.location)

    def prepare(self, point: SweepPoint) -> Inputs:
        with self._blame_case(point):
            inputs = EpilogueInputs(self.source, self.kernel, self.case, point)
            self.matmul.check_sizes(inputs.sizes)
            self.matmul.check_arrays(inputs.arrays, inputs.sizes)
        inputs.matmul = self.matmul
        return inputs

    def launch(
        self,
        point: SweepPoint,
        observers: Sequence[Observer] = (),
        describers: Sequence[Describer] = (),
        inputs: Inputs | None = None,
        on_compared: OnCompared | None = None,
    ) -> LaunchResult:
        inputs = inputs or self.prepare(point)
        n, base_m, base_n = (int(inputs.sizes[name]) for name in ("n", "baseM", "baseN"))
        rows = self.matmul.group_rows(inputs.arrays)
        tiling = Tiling(rows, n, base_m, base_n, inputs.blocks)
        strides = ByteStrides()
        outcome = super().launch(point, [*observers, strides], [tiling.describe, *describers], inputs, on_compared)
        accumulator = self.matmul.accumulator_bytes(min(base_m, max(rows)), min(base_n, n))
        findings = [as_refusal(strides.hinted(finding), base_m, base_n) for finding in outcome.findings]
        outcome.findings = with_layout(findings, outcome.machine.state(Members).parts, accumulator)
        return outcome
