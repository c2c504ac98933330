"""Makes a case of a row: its arrays, and what its golden expects of them. The host code gives the rest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ascinterp.cases.case import Case, Layout, Spec
from ascinterp.cases.files import Data
from ascinterp.cases.goldens import Expected
from ascinterp.cases.hosted import Held, Hosted
from ascinterp.errors import KernelError, UsageError
from ascinterp.findings import Finding
from ascinterp.golden.tolerance import Tolerance
from ascinterp.host_code import host_code
from ascinterp.machine.dtypes import Array
from ascinterp.operator_tests import samples, tolerances
from ascinterp.operator_tests.inferred_shapes import check_inferred_shapes
from ascinterp.operator_tests.rows import RowPort, RowTensor, attributes_of, ports_of
from ascinterp.operator_tests.scripts import MissingPackage, OperatorScripts, lacks_package, seeded
from ascinterp.operator_tests.sheets import SheetRow
from ascinterp.operators import OperatorSource
from ascinterp.operators.socs import SOCS

SHAPE_WORDS = 9  # in which a kernel reports an output's shape: the number of axes, and eight lengths


@dataclass
class RowGolden:
    """By the name of each array in the launch."""

    values: dict[str, Array] = field(default_factory=dict)
    covered: dict[str, Array] = field(default_factory=dict)
    tolerances: dict[str, Tolerance] = field(default_factory=dict)
    doubt: str = ""  # why a mismatch would be no verdict
    gap: Finding | None = None  # why there are no values
    fault: str = ""  # or what is wrong with the golden
    about_shapes: list[Finding] = field(default_factory=list)  # where InferShape disagrees with the row


class RowCase:
    def __init__(self, row: SheetRow, source: OperatorSource, scripts: OperatorScripts, seed: int) -> None:
        """Raises UsageError for a row that does not fit its operator, and KernelError for one that we cannot run."""
        self._row, self._entry, self._scripts, self._seed = row, source.entry, scripts, seed
        self._source = source
        self._definition = host_code(source).definition
        self.inputs, self.outputs = ports_of(row, self._definition)
        for tensor in _tensors([*self.inputs, *self.outputs]):
            if not samples.is_modelled(tensor):
                raise self._unsupported(f"`{tensor.name}` holds {tensor.type_name}, which is not modelled")
        values = attributes_of(row)
        input_names = {port.declared.name for port in self.inputs}
        self.attributes = {name: value for name, value in values.items() if name not in input_names}
        self.golden = RowGolden()
        self._arrays = {tensor.name: data for port in self.inputs for tensor, data in self._made(port, values)}
        try:
            self._customise_inputs()
        except MissingPackage as missing:  # random values may be none that the kernel accepts
            raise KernelError([lacks_package("making the inputs", missing.package, missing.location)]) from None
        try:
            self._work_out_golden()
        except MissingPackage as missing:
            self.golden = RowGolden(gap=lacks_package("the golden", missing.package, missing.location))
        except UsageError as error:
            self.golden = RowGolden(fault=f"golden: {error}")

    def case(self, base: Case) -> Case:
        """`base` names the kernel and the chip."""
        args: dict[str, Any] = {}
        for port in self.inputs:
            args[self._parameter(port)] = port.nested([self._arrays[tensor.name] for tensor in port.tensors])
        for place, port in enumerate(self.outputs):
            shared = self._shared_input(place)
            arrays = [self._output(port, tensor) for tensor in port.tensors]
            args[self._parameter(port)] = self._parameter(shared) if shared else port.nested(arrays)
        if count := sum(port.declared.has_computed_shape for port in self.outputs):
            args[self._shapes_parameter] = samples.unwritten(_shape_words(count))._replace(role="scratch")
        golden = Expected(self.golden.values, self.golden.covered)
        case = replace(
            base,
            attrs=self._declared_attributes(),
            formats={self._parameter(port): _layout(port) for port in (*self.inputs, *self.outputs) if port.tensors},
            args={name: Spec(value, Path()) for name, value in args.items()},
            golden=Spec(golden, Path()) if golden.values else None,
        )
        hosted = self._hosted(case)
        key = hosted.tiling.key  # known this early, it saves parsing the kernel without one
        self.golden.about_shapes = self._check_shapes(hosted)
        return replace(case, tiling_key=key)

    @property
    def files_read(self) -> list[Path]:
        stored = (tensor.file for tensor in _tensors([*self.inputs, *self.outputs]))
        return [self._row.path, *self._scripts.paths, *(self._row.path.parent / file for file in stored if file)]

    def _check_shapes(self, hosted: Hosted) -> list[Finding]:
        """InferShape sees original shapes and the golden stored ones, so only where they are one can it be judged."""
        if not self._definition.infers_shapes:
            return []
        is_plain = all(tensor.shape == tensor.original_shape for tensor in _tensors([*self.inputs, *self.outputs]))
        compared = {name.partition("[")[0] for name in self.golden.values}
        confirmed = [is_plain and self._parameter(port) in compared for port in self.outputs]
        place = host_code(self._source).place_of_shapes
        return list(check_inferred_shapes(lambda: list(hosted.inferred.values()), self.outputs, confirmed, place))

    def _hosted(self, case: Case) -> Hosted:
        def held(name: str) -> Held:
            value = case.args[name].value
            return held(value) if isinstance(value, str) else tuple(value) if isinstance(value, list) else value

        return Hosted(self._source, case, self._entry.parameters, held, {})

    def _declared_attributes(self) -> dict[str, Any]:
        """A row may have others, for its golden alone."""
        kinds = {each.name: each.kind for each in self._definition.attributes if each.name in self.attributes}
        for name, kind in kinds.items():
            value = self.attributes[name]
            if not kind.endswith("string") and any(isinstance(each, str) for each in _flattened(value)):
                raise UsageError(f"the attribute `{name}` is declared as {kind}, but the row gives {value!r:.60}")
        return {name: self.attributes[name] for name in kinds}

    def _unsupported(self, message: str) -> KernelError:
        return KernelError([Finding("unsupported", "note", message, self._row.location)])

    def _parameter_at(self, place: int) -> str:
        """A kernel may name its parameters as it likes."""
        if place >= len(self._entry.parameters):
            raise self._unsupported("the kernel does not name a parameter for each of the operator's tensors")
        return self._entry.parameters[place]

    def _parameter(self, port: RowPort) -> str:
        return self._parameter_at(
            next(place for place, each in enumerate((*self.inputs, *self.outputs)) if each is port)
        )

    @property
    def _shapes_parameter(self) -> str:
        return self._parameter_at(len(self.inputs) + len(self.outputs))

    def _shared_input(self, place: int) -> RowPort | None:
        """The input that an output is written over."""
        indexes = self._row.value("output_inplace_indexes", ())
        index = next(iter((indexes if isinstance(indexes, tuple) else (indexes,))[place:]), None)
        if index is None:
            name = self.outputs[place].declared.name
            return next((port for port in self.inputs if port.declared.name == name and port.tensors), None)
        if not isinstance(index, int) or not 0 <= index < len(self.inputs):
            raise UsageError(f"`output_inplace_indexes`: there is no input {index!r:.40}")
        return self.inputs[index]

    def _output(self, port: RowPort, tensor: RowTensor) -> Data:
        may_stay_unwritten = port.declared.has_computed_shape or port.declared.kind == "optional"
        return samples.unwritten(tensor)._replace(role="scratch" if may_stay_unwritten else "out")

    def _made(self, port: RowPort, attributes: Mapping[str, Any]) -> list[tuple[RowTensor, Data]]:
        """An attribute that names an input gives its values."""
        name = port.declared.name
        value = attributes.get(name)
        is_each = port.is_list and isinstance(value, list) and len(value) == len(port.tensors)
        made = []
        for index, tensor in enumerate(port.tensors):
            if tensor.file:
                data = samples.from_file(tensor, self._row.path.parent)
            elif value is None:
                data = samples.drawn(tensor, self._seed)
            else:
                data = samples.given(tensor, value[index] if is_each else value, f"the attribute `{name}`")
            made.append((tensor, data))
        return made

    def _call(self, part: str, ports: Sequence[RowPort]) -> list[tuple[RowTensor, Any]]:
        """What the function gives for each tensor of these ports."""
        try:
            arrays = {name: samples.for_golden(data) for name, data in self._arrays.items()}
        except ModuleNotFoundError as error:
            raise MissingPackage(str(error.name), self._row.location) from None
        inputs = {port.declared.name: port.nested([arrays[t.name] for t in port.tensors]) for port in self.inputs}
        with seeded(self._seed):
            result = self._scripts.call(part, inputs, self.attributes, self._about(), self._defaults)
        if result is None:  # one that adjusts the inputs may do so in place
            result = list(inputs.values()) if ports is self.inputs else []
        tensors, results = _tensors(ports), _flattened(result)
        if len(results) != len(tensors):  # there is a place for each absent one, or there is not
            places = [bool(port.tensors) for port in ports for _ in range(len(port.tensors) or 1)]
            is_placed = len(results) >= len(places)
            results = [each for each, given in zip(results, places, strict=False) if given] if is_placed else results
        if len(results) < len(tensors):
            raise UsageError(f"it returned {len(results)} arrays, but the row has {len(tensors)}")
        return [(tensor, value) for tensor, value in zip(tensors, results, strict=False) if value is not None]

    @property
    def _defaults(self) -> dict[str, Any]:
        return {each.name: each.default for each in self._definition.attributes if each.default is not None}

    def _about(self) -> dict[str, Any]:
        """The keywords that describe the test."""

        def by_port(ports: Sequence[RowPort], get: Callable[[RowTensor], Any]) -> tuple[Any, ...]:
            nested = (port.nested([get(tensor) for tensor in port.tensors]) for port in ports)
            return tuple(tuple(each) if isinstance(each, list) else each for each in nested)

        soc = SOCS[self._entry.arch][0].upper().replace("ASCEND", "Ascend")
        about: dict[str, Any] = {"testcase_name": self._row.name, "short_soc_version": soc, "full_soc_version": soc}
        for side, ports in (("input", self.inputs), ("output", self.outputs)):
            about[f"{side}_dtypes"] = by_port(ports, lambda tensor: tensor.type_name)
            about[f"{side}_formats"] = by_port(ports, lambda tensor: tensor.format)
            about[f"{side}_ori_formats"] = by_port(ports, lambda tensor: tensor.original_format)
            about[f"{side}_ori_shapes"] = by_port(ports, lambda tensor: tensor.original_shape)
        return about | {"input_ranges": by_port(self.inputs, lambda tensor: tensor.bounds or (None, None))}

    def _customise_inputs(self) -> None:
        is_from_files = any(tensor.file for tensor in _tensors(self.inputs))
        if not is_from_files and self._scripts.may_make_inputs and self._scripts.part("customize_inputs")[0]:
            for tensor, value in self._call("customize_inputs", self.inputs):
                self._arrays[tensor.name] = samples.given(tensor, value, "the input function's result")

    def _work_out_golden(self) -> None:
        tensors, golden = _tensors(self.outputs), self.golden
        by_type = None
        if any(tensor.file for tensor in tensors):
            stored = (tensor for tensor in tensors if tensor.file)
            results = {t.name: samples.from_file(t, self._row.path.parent).native() for t in stored}
        elif self._scripts.part("golden")[0] is not None:
            results = {tensor.name: value for tensor, value in self._call("golden", self.outputs)}
            by_type = self._scripts.part("tolerance")[0]
            if own := next((part for part in ("compare", "pre_compare") if self._scripts.part(part)[0]), None):
                golden.doubt = f"the golden's class has a `{own}` of its own, which is not called"
        else:
            self._scripts.check_none_was_meant()
            return
        if tensors and not results:
            raise UsageError("it returned None for every output")
        for port in self.outputs:
            for tensor in (tensor for tensor in port.tensors if tensor.name in results):
                name = self._parameter(port) + tensor.name.removeprefix(port.declared.name)
                form = samples.unwritten(tensor)
                self._expect(name, port, form, samples.as_numbers(results[tensor.name], form, "it"))
                golden.tolerances[name] = tolerances.stated(self._row, tensors.index(tensor), form.dtype, by_type)
        if computed := [port for port in self.outputs if port.declared.has_computed_shape]:
            self._expect_shapes([results.get(port.declared.name) for port in computed])

    def _expect(self, name: str, port: RowPort, form: Data, values: Array) -> None:
        """Only the order of the elements counts, as goldens are careless of shapes."""
        if port.declared.has_computed_shape and values.size <= form.size:  # the row gives the most that there may be
            self.golden.covered[name] = (np.arange(form.size) < values.size).reshape(form.shape)
            values = np.concatenate([values.reshape(-1), np.zeros(form.size - values.size, values.dtype)])
        if values.size != form.size:
            shapes = f"{list(values.shape)}, but the row gives {list(form.shape)}"
            raise UsageError(f"its `{port.declared.name}` has shape {shapes}")
        self.golden.values[name] = values.reshape(form.shape)

    def _expect_shapes(self, results: Sequence[Any]) -> None:
        """The lengths alone: the word before them holds a flag beside the number of axes."""
        lengths = np.full((len(results), SHAPE_WORDS), -1)
        for words, result in zip(lengths, results, strict=True):
            shape = np.shape(result)[: SHAPE_WORDS - 1]
            words[1 : 1 + len(shape)] = shape
        name = self._shapes_parameter
        self.golden.values[name], self.golden.covered[name] = lengths.reshape(-1), lengths.reshape(-1) >= 0
        self.golden.tolerances[name] = Tolerance(0.0, 0.0)


def _layout(port: RowPort) -> Layout:
    first = port.tensors[0]
    return Layout(first.format, first.original_format, None if port.is_list else first.original_shape)


def _shape_words(outputs: int) -> RowTensor:
    shape = (outputs * SHAPE_WORDS,)
    return RowTensor("shapes", shape, "uint64", "ND", shape, "ND")


def _tensors(ports: Sequence[RowPort]) -> list[RowTensor]:
    return [tensor for port in ports for tensor in port.tensors]


def _flattened(result: Any) -> list[Any]:
    if not isinstance(result, list | tuple):
        return [result]
    return [each for item in result for each in _flattened(item)]
