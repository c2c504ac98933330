"""Judges large outputs a slab at a time, since a golden of the whole would take many times their memory.

Slabs can only show a pass. Whatever else happens, the golden of the whole decides.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ascinterp.cases import files
from ascinterp.cases.case import Case
from ascinterp.cases.expectation import Expectation
from ascinterp.cases.files import DATA_SUFFIXES, Data
from ascinterp.cases.goldens import Expected, expected, formulas
from ascinterp.cases.inputs import Inputs
from ascinterp.errors import UsageError
from ascinterp.golden.slabs import OnCompared, SlabFormula, SlabPlace, Slabs, slabs_for
from ascinterp.golden.tally import Tally, total
from ascinterp.machine.dtypes import Array


def expectation_for(case: Case, inputs: Inputs) -> Expectation:
    arrays = [data for name, data in inputs.arrays.items() if "scratch" not in data.role]
    is_plain = not (inputs.lists or inputs.sums or any(data.is_complex or data.dtype.bits < 8 for data in arrays))
    text = case.golden.value if case.golden else None
    is_formula = isinstance(text, str) and not (files.names_function(text) or text.strip().endswith(DATA_SUFFIXES))
    if is_plain and is_formula and (slabs := slabs_for([data.shape for data in arrays])):
        with suppress(UsageError):
            if not (large := LargeExpectation(case, inputs, slabs)).why_it_cannot_fail():
                return large
    return Expectation(case, inputs)


class LargeExpectation(Expectation):
    def __init__(self, case: Case, inputs: Inputs, slabs: Slabs) -> None:
        """Raises UsageError if the formula does not suit the slabs."""
        assert case.golden
        self._golden, self._slabs = case.golden, slabs
        sample = self._slab_of(inputs, next(slabs.each()))
        for formula in formulas(SlabFormula, case.golden.value, sample.scope(), sample):
            formula.slabs = slabs
            formula.run(case.golden.value)
        super().__init__(case, inputs, sample)
        if any(slabs.rows not in want.shape for want in self.golden.values.values()):
            raise UsageError("an output is not cut into slabs")
        self._first = inputs.with_arrays({name: self._kept(name, data) for name, data in inputs.arrays.items()})

    def _kept(self, name: str, data: Data) -> Data:
        """As it is now, if the formula reads it."""
        if name not in self.golden.reads:
            return data
        return data._replace(raw=self._before[name] if name in self._before else data.raw.copy())

    def _tallies(self, on_compared: OnCompared | None) -> list[Tally]:
        parts: dict[str, list[Tally]] = {name: [] for name in self.golden.values}
        for part in self._slab_tallies(on_compared):
            if part is None or part.differing:
                return super()._tallies(on_compared)
            parts[part.name].append(part)
        return [total(each, self._inputs.arrays[name].shape) for name, each in parts.items()]

    def _slab_tallies(self, on_compared: OnCompared | None) -> Iterator[Tally | None]:
        if any(self._may_be_unwritten(name) for name in self.golden.values):
            yield None
        for rows in self._slabs.each():
            try:
                golden = expected(self._golden, self._slab_of(self._first, rows))
            except UsageError:
                yield None
                return
            for name, want in golden.values.items():
                data = self._inputs.arrays[name]
                comparison = self._comparison(name, self._cut(data, rows).values(), np.zeros(want.shape, bool), golden)
                if on_compared:
                    on_compared(comparison, data.shape, self._place(data, rows))
                yield comparison.tally

    def _whole_golden(self) -> Expected:
        return expected(self._golden, self._first)

    def _slab_of(self, inputs: Inputs, rows: slice) -> Inputs:
        return inputs.with_arrays({name: self._cut(data, rows) for name, data in inputs.arrays.items()})

    def _place(self, data: Data, rows: slice) -> SlabPlace:
        """An output may lack the axes that a formula reduces."""
        axis, length = len(data.shape) + self._slabs.axis, self._slabs.length
        if data.starts_unwritten and length in data.shape:
            axis = data.shape.index(length)
        if axis < 0 or data.shape[axis] != length or data.dtype.bits < 8:
            return ()
        return *[slice(None)] * axis, rows

    def _cut(self, data: Data, rows: slice) -> Data:
        if not (place := self._place(data, rows)):
            return data
        whole: Array = data.raw[: data.size * data.dtype.size].reshape(*data.shape, data.dtype.size)
        part = np.ascontiguousarray(whole[place])
        return data._replace(raw=part.reshape(-1), shape=part.shape[:-1])
