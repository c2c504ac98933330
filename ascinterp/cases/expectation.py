"""What a launch must leave in its arrays, and the findings where it does not."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ascinterp.cases.case import KEYS, Case, misplaced
from ascinterp.cases.files import Data
from ascinterp.cases.goldens import Expected, expected, outputs
from ascinterp.cases.inputs import Inputs
from ascinterp.errors import UsageError
from ascinterp.findings import Finding, Location, exit_status
from ascinterp.findings.text import plural
from ascinterp.golden.compare import Comparison
from ascinterp.golden.elements import as_real
from ascinterp.golden.patterns import Describer, Mismatch
from ascinterp.golden.report import mismatch_finding
from ascinterp.golden.slabs import SLAB, OnCompared
from ascinterp.golden.tally import Tally
from ascinterp.golden.tolerance import Tolerance, tolerance_for
from ascinterp.machine.dtypes import Array
from ascinterp.machine.machine import Machine
from ascinterp.machine.memory import Memory
from ascinterp.suggest import suggest


class Expectation:
    """Make it before the launch, while the arguments still hold their first values."""

    def __init__(self, case: Case, inputs: Inputs, sample: Inputs | None = None) -> None:
        """With a `sample` of the arrays, `golden` is of that alone."""
        self._inputs = inputs
        self._memories: dict[str, Memory] = {}  # by the arrays' names, after the launch
        self.golden = expected(case.golden, sample or inputs)
        self.tolerances = _tolerances(case, {name: inputs.arrays[name] for name in self.golden.values})
        compared = {inputs.aliases.get(name, name) for name in self.golden.values}
        self.uncompared = [name for name in outputs(inputs) if name not in compared]
        others = [name for name in inputs.arrays if name not in compared and name not in inputs.aliases]
        # A case that names no output at all does not say which arrays are inputs.
        kept = filter(self._is_input, others) if compared or self.uncompared else ()
        self._before = {name: inputs.arrays[name].raw.copy() for name in kept}

    def _is_input(self, name: str) -> bool:
        data = self._inputs.arrays[name]
        is_cleared_flags = data.dtype.kind in ("int", "uint") and not data.raw.any() and name not in self.golden.reads
        return data.role == "in" and not self._inputs.is_workspace(name) and not is_cleared_flags

    def why_it_cannot_fail(self) -> dict[str, str]:
        """For each output whose comparison would show nothing, the reason."""
        reasons = {name: reason for name in self.golden.values if (reason := self._why_vacuous(name))}
        if all(not self.golden.coverage(name).any() for name in self.golden.values):
            selected = (name for name, want in self.golden.values.items() if want.size)
            reasons |= {name: f"it selects no element of `{name}`" for name in selected}
        return reasons

    def _why_vacuous(self, name: str) -> str:
        want, covered = self.golden.values[name], self.golden.coverage(name)
        if not covered.any():
            return ""
        if want.dtype.kind == "f" and np.isnan(want).all(where=covered):
            return f"its `{name}` is NaN everywhere, which shows nothing; choose inputs for which it is defined"
        if not self.lets_zeros_pass(name):
            return ""
        tolerance, zeros = self.tolerances[name], self._against_zeros(name)
        largest = np.abs(as_real(want)).max(where=covered & np.isfinite(as_real(want)), initial=0)
        stated = zeros.tally.tolerance_text + f", allow_differing {tolerance.allow_differing:g}" * bool(zeros.excused)
        return (
            f"even zeros would pass for `{name}`, whose largest value is {largest:.3g} ({stated}); "
            "lower the tolerance, or leave it out"
        )

    def lets_zeros_pass(self, name: str) -> bool:
        """Whether the tolerance does so, where the default would not."""
        usual = tolerance_for(self._inputs.arrays[name].dtype)
        if self.tolerances[name] == usual:
            return False
        zeros = self._against_zeros(name)
        return not zeros.differing and bool(replace(zeros, tolerance=usual).differing)

    def _against_zeros(self, name: str) -> Comparison:
        shape = self.golden.values[name].shape
        return self._comparison(name, np.zeros(shape, np.int64), np.zeros(shape, bool), self.golden)

    def _comparison(self, name: str, got: Array, unwritten: Array, golden: Expected) -> Comparison:
        dtype, want, terms = self._inputs.arrays[name].dtype, golden.values[name], golden.terms[name]
        return Comparison(name, dtype, got, want, unwritten, golden.coverage(name), self.tolerances[name], terms)

    def _whole_golden(self) -> Expected:
        return self.golden

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Once it has judged."""
        golden, arrays = self._whole_golden(), self._inputs.arrays
        return [self._comparison(name, arrays[name].values(), self._unwritten(name), golden) for name in golden.values]

    def _tallies(self, on_compared: OnCompared | None) -> list[Tally]:
        if on_compared:
            for comparison in self.comparisons:
                on_compared(comparison, comparison.got.shape, ())
        return [comparison.tally for comparison in self.comparisons]

    def _may_be_unwritten(self, name: str) -> bool:
        tags = self._memories[name].uninit_tags
        return tags is not None and bool(tags[: self._inputs.arrays[name].raw.size].any())

    def _unwritten(self, name: str) -> Array:
        data, tags = self._inputs.arrays[name], self._memories[name].uninit_tags
        if tags is None or not self._may_be_unwritten(name):
            return np.zeros(data.shape, bool)
        marks = (
            tags[_offsets(data)] if data.dtype.bits < 8 else tags[: data.raw.size].reshape(data.size, -1).any(axis=1)
        )
        return np.asarray(marks != 0).reshape(data.shape)

    def judge(
        self, machine: Machine, kernel: Location, describers: Sequence[Describer], on_compared: OnCompared | None
    ) -> list[Tally]:
        """Compare after a launch that ran to its end. The findings go to the machine's ledger."""
        arrays = self._inputs.arrays
        memories = self._memories = {memory.whole.name: memory for memory in machine.allocations}
        memories |= {alias: memories[name] for alias, name in self._inputs.aliases.items()}
        causes = [cause.rule for cause in machine.ledger.errors("spoils-data") if cause in machine.findings]
        mend_first = [f"mend the {rule} error first: it may be the cause" for rule in causes[:1]]
        tallies, findings = self._tallies(on_compared), []
        for comparison in self.comparisons if any(tally.differing for tally in tallies) else ():
            name, data = comparison.name, arrays[comparison.name]
            if comparison.differing:
                ids, writers = machine.history.gm[memories[name]].last_writers(_offsets(data))
                hints = [*mend_first, *self.golden.hints]
                if data.role == "in" and (ids < 0).all():
                    hints.append(f"the golden assigns `{name}`, which makes it an output; a temporary needs a new name")
                mismatch = Mismatch(comparison, ids.reshape(data.shape), writers)
                findings.append(mismatch_finding(mismatch, kernel, describers, hints))
        for name, before in self._before.items():
            if not _is_same(before, arrays[name].raw):
                findings.append(_changed_input(name, arrays[name], before, machine, memories[name], kernel))
        for finding in findings:
            machine.ledger.add(replace(finding, exemption="after-spoiled-data" if causes else ""))
        if not exit_status(machine.findings):
            gaps = {name: self._unwritten(name) for name in self.uncompared}
            # The ledger folds findings on one line, so the worst comes first.
            for name in sorted(gaps, key=lambda name: not gaps[name].all()):
                if gaps[name].any():
                    machine.ledger.add(_gaps(name, gaps[name], kernel, self._inputs.is_inferred(name)))
        return tallies


def _tolerances(case: Case, arrays: Mapping[str, Data]) -> dict[str, Tolerance]:
    """One `rtol` or `atol` is for the floats. An integer output takes one only by its name."""
    settings = {"rtol": case.rtol, "atol": case.atol, "allow_differing": case.allow_differing}
    known = [name.partition("[")[0] for name in arrays]
    for key, setting in settings.items():
        for name in setting if isinstance(setting, Mapping) else ():
            if name not in known and name in KEYS:
                raise misplaced(name, key)
            if name not in known and arrays:
                raise UsageError(f"`{key}` names `{name}`, which has no golden{suggest(name, known)}")
    tolerances = {}
    for name, data in arrays.items():
        stated = {}
        for key, setting in settings.items():
            if isinstance(setting, Mapping):
                stated[key] = setting.get(name.partition("[")[0])
            elif data.dtype.kind == "float" or key == "allow_differing":
                stated[key] = setting
        tolerances[name] = tolerance_for(data.dtype, **stated)
    return tolerances


def _changed_input(name: str, data: Data, before: Array, machine: Machine, memory: Memory, kernel: Location) -> Finding:
    offsets = np.flatnonzero(before != data.raw)
    old = data._replace(raw=before).values().reshape(-1)
    new = data.values().reshape(-1)
    changed = np.flatnonzero(old != new) if data.dtype.bits < 8 else np.unique(offsets // data.dtype.size)
    first = int(changed[0]) if changed.size else data.size - 1
    index = ", ".join(map(str, np.unravel_index(first, data.shape)))
    label = f"`{name}[{index}]` was {old[first]:.9g}, and is now {new[first]:.9g}"
    ids, writers = machine.history.gm[memory].last_writers(offsets[:1])
    location, context = kernel, ""
    if ids[0] >= 0:
        core, stack = writers[ids[0]]
        location, _, context = core.related(stack, label)
    message = f"the kernel changes its input `{name}`, in {changed.size:,} of {plural(data.size, 'element')}"
    help = (
        f"if `{name}` is an output too, assign it in the golden;\n"
        "if the kernel may use it as a workspace, add `scratch` after its fill"
    )
    return Finding("golden-mismatch", "error", message, location, label, context, help=help, buffers=(name,))


def _gaps(name: str, unwritten: Array, kernel: Location, is_due: bool) -> Finding:
    """For an `out` with no golden. All of it `is_due` if the operator itself gave its shape."""
    help = f"if `{name}` need not be filled, mark it `scratch` instead of `out`"
    if unwritten.all():
        return Finding("golden-mismatch", "error", f"the output `{name}` is never written", kernel, help=help)
    count, first = np.count_nonzero(unwritten), ", ".join(map(str, np.argwhere(unwritten)[0]))
    message = f"`{name}` is left unwritten in {count:,} of {plural(unwritten.size, 'element')}, from [{first}]"
    if is_due:
        return Finding("golden-mismatch", "error", message, kernel, help="check that the cores' shares add up to all")
    return Finding("golden-mismatch", "error", message, kernel, help=help, exemption="partly-written-output")


def _offsets(data: Data) -> Array:
    """The first byte of each element."""
    return np.arange(data.size) * data.dtype.bits // 8


def _is_same(first: Array, second: Array) -> bool:
    return all(np.array_equal(first[at : at + SLAB], second[at : at + SLAB]) for at in range(0, first.size, SLAB))
