"""The launches of an operator that one good launch stands for. Its own host code judges each."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ascinterp.cases.binding import MOST_BLOCKS
from ascinterp.cases.case import Case, Spec
from ascinterp.cases.files import Data
from ascinterp.cases.job import Job
from ascinterp.errors import KernelError, UsageError
from ascinterp.explore.case_file import spelled_spec
from ascinterp.explore.sketch import (
    Sketch,
    SketchTensor,
    inferred,
    is_float,
    is_index_port,
    row_cells,
    tiled,
    words,
)
from ascinterp.explore.space import Candidate, Forecast, Lengths, Space
from ascinterp.explore.ties import Ties
from ascinterp.findings import Finding, exit_status
from ascinterp.findings.tables import rules_with
from ascinterp.golden.tolerance import Tolerance
from ascinterp.host_code import HostCode
from ascinterp.operator_tests.row_case import RowCase
from ascinterp.operator_tests.row_job import RowJob
from ascinterp.operator_tests.scripts import OperatorScripts
from ascinterp.operator_tests.sheets import SheetRow
from ascinterp.operators import OperatorSource
from ascinterp.session import Hooks, Request, SourceCache
from ascinterp.session.jobs import job_for
from ascinterp.verdicts import FAILED

# A row's tolerance was chosen for its own shape. A fault of tiling is gross, so this hides none.
LEAST_RTOL = 2.0**-6
_OF_ANY_INPUT = ("host-failed", "use-after-free", "queue-misuse")  # no guess can excuse these


@dataclass
class Operator:
    """What the spaces of one operator share."""

    request: Request
    source: OperatorSource
    code: HostCode
    scripts: OperatorScripts
    base: Case  # names the kernel and the chip
    golden_gap: str = ""  # why its golden could not be used
    has_rows: bool = False
    api_limits: Mapping[str, int] = field(default_factory=dict)
    borne_out: set[str] = field(default_factory=set)  # the ports whose guess has passed a launch


class OperatorSpace(Space):
    def __init__(self, operator: Operator, ties: Ties, is_own: bool = False) -> None:
        self._operator, self._ties, self._code = operator, ties, operator.code
        self._sketches: dict[Lengths, Sketch] = {}
        self._has_passed = False
        sketch = ties.sketch
        self.source, self.start, self.own = operator.source, ties.start, [ties.start] * is_own
        self.types = tuple(own[0].type for own in (*sketch.inputs, *sketch.outputs) if own)
        patterns = ["".join("1" if n == 1 else "n" for n in own[0].shape) if own else "-" for own in sketch.inputs]
        attrs = sketch.declared_attrs(self._code.definition).items()
        self.traits = (" ".join(patterns), *(f"{n}={v}" for n, v in attrs if not isinstance(v, float)))
        self.traits += tuple(str(tensor.values) for tensor in sketch.tensors if tensor.values)

    def fitted(self, lengths: Lengths) -> Lengths:
        return self._ties.fitted(lengths)

    def least_elements(self, lengths: Lengths) -> int:
        return sum(tensor.size for tensor in self._ties.at(lengths).tensors)

    def forecast(self, lengths: Lengths) -> Forecast | None:
        sketch = self._ties.at(lengths)
        key, blocks, data, crash = None, 1, b"", ""
        try:
            sketch = inferred(self._code, sketch) if self._ties.infers and lengths != self.start else sketch
            tiling = tiled(self._code, sketch)
            key, blocks, data = tiling.key, tiling.blocks, tiling.data
            crash = "" if 0 < blocks <= MOST_BLOCKS else "the number of blocks"
        except (UsageError, KernelError) as error:
            if isinstance(error, UsageError) or exit_status(error.findings) != FAILED:
                self.refusal = str(error)
                return None
            crash = str(error.findings[0].location)
        self._sketches[lengths] = sketch
        tensors = sketch.tensors
        largest = max(tensors, key=lambda tensor: tensor.size)
        sizes = sum(tensor.size for tensor in tensors), sum(tensor.bytes for tensor in tensors)
        return Forecast(key, max(blocks, 1), *sizes, largest.shape, data, crash)

    def label(self, lengths: Lengths) -> str:
        return words(self._sketches[lengths], self._code.definition)

    def job(self, lengths: Lengths, hooks: Hooks, sources: SourceCache) -> Job:
        operator, sketch = self._operator, self._evened(self._sketches[lengths])
        row = SheetRow(Path(self.source.path), 1, "explore", row_cells(sketch, self._code.definition))
        made = RowCase(row, operator.source, operator.scripts, operator.request.seed or 0)
        if made.golden.fault:  # a second opinion on what the host code let through
            raise UsageError(made.golden.fault)
        if made.golden.gap:
            operator.golden_gap, made.golden.gap = made.golden.gap.message, None
        for name, tolerance in made.golden.tolerances.items():
            if tolerance.rtol:
                made.golden.tolerances[name] = Tolerance(max(tolerance.rtol, LEAST_RTOL), None, *tolerance[2:])
        try:
            case = self._with_inferred_outputs(made.case(operator.base), sketch)
        except KernelError:  # the host code fails, as it will again in the launch
            case = self._bare_case(sketch)
        job = job_for(operator.request, Path(self.source.path), case, hooks, sources)
        return RowJob(job.source, job.case, job.settings, made.golden)

    def _bare_case(self, sketch: Sketch) -> Case:
        definition, args = self._code.definition, {}
        ports, sides = (*definition.inputs, *definition.outputs), (*sketch.inputs, *sketch.outputs)
        for place, (name, port, own) in enumerate(
            zip(self._operator.source.entry.parameters, ports, sides, strict=False)
        ):
            is_input = place < len(sketch.inputs)
            specs = [_input_spec(each) if is_input else f"{each.type}{list(each.shape)} out" for each in own]
            if own and not is_input and self._ties.infers:
                args[name] = Spec(f"{own[0].type} out", Path())
            elif own:
                args[name] = Spec(specs if port.kind == "dynamic" else specs[0], Path())
        return replace(self._operator.base, args=args, attrs=sketch.declared_attrs(definition))

    def _evened(self, sketch: Sketch) -> Sketch:
        """An input of a guessed shape holds one value, so the result is the same whichever part of it is read."""

        def even(tensor: SketchTensor) -> SketchTensor:
            return replace(tensor, bounds=tensor.bounds[-1:] * 2)

        ports = zip(self._code.definition.inputs, sketch.inputs, strict=True)
        inputs = (tuple(map(even, own)) if port.name in sketch.guessed else own for port, own in ports)
        return replace(sketch, inputs=tuple(inputs))

    def _with_inferred_outputs(self, case: Case, sketch: Sketch) -> Case:
        """Every element of an output is due if InferShape gives its shape."""
        args = dict(case.args)
        names = self._operator.source.entry.parameters[len(sketch.inputs) :]
        for name, own in zip(names, sketch.outputs, strict=False):
            value = args[name].value
            if self._ties.infers and not case.golden and isinstance(value, Data) and value.role == "out":
                args[name] = Spec(f"{own[0].type} out", Path())
        return replace(case, args=args)

    def note_pass(self, candidate: Candidate) -> None:
        if candidate.is_convincing:
            self._has_passed = True
            self._operator.borne_out |= self._ties.sketch.guessed

    def doubt(self, lengths: Lengths, finding: Finding) -> str:
        sketch, definition = self._ties.sketch, self._code.definition
        ports = zip(definition.inputs, sketch.inputs, strict=True)
        indices = [port.name for port, own in ports if own and own[0].values is None and is_index_port(port)]
        if finding.rule == "core-race" and indices and len(sketch.data) > 1 and lengths not in self.own:
            return f"the values of `{indices[0]}` are made up, and may have to differ from one another"
        is_about_order = finding.rule in rules_with("synchronisation") and finding.rule != "core-race"
        passed = [name for name, most in self._operator.api_limits.items() if max(lengths, default=0) > most]
        if passed and lengths not in self.own:
            return f"a length is above `{passed[0]}`, so the operator's API may refuse this launch"
        guessed = sketch.guessed - self._operator.borne_out
        is_certain = is_about_order or finding.rule in (*rules_with("rejected"), *_OF_ANY_INPUT)
        if guessed and not is_certain:
            names = ", ".join(f"`{name}`" for name in sorted(guessed))
            return f"the host code does not check {names}, and no launch with our guess has passed"
        is_about_values = "differs from its golden" in finding.message and "unwritten" not in finding.message
        if is_about_values and self._operator.has_rows and not self.own and not self._has_passed:
            return (
                "no row has these types and attributes and no launch with them has passed, so the golden may be wrong"
            )
        return ""

    def cases(self, lengths: Lengths, job: Job) -> list[Case]:
        case = exact = replace(job.case, tiling_key=None)  # a mended tiling may choose another
        if isinstance(job, RowJob) and job.golden.tolerances:
            stated = {name.partition("[")[0]: each.rtol for name, each in job.golden.tolerances.items() if each.rtol}
            exact = replace(exact, rtol=stated or None)
        args = dict(exact.args)
        for name, own in zip(self._operator.source.entry.parameters, self._sketches[lengths].inputs, strict=False):
            if own:
                specs = [_input_spec(tensor) for tensor in own]
                args[name] = Spec(specs if isinstance(args[name].value, list) else specs[0], Path())
        return [replace(case, args=args, golden=None), exact]


def _input_spec(tensor: SketchTensor) -> str:
    if tensor.values is not None:
        return spelled_spec(tensor.type, tensor.shape, tensor.values)
    low, high = tensor.bounds
    high = high if is_float(tensor.type) else int(high) + 1
    return f"{tensor.type}{list(tensor.shape)} {f'uniform({low}, {high})' if low < high else low}"
