"""What an operator's host code gives a launch whose case leaves it out: the outputs' shapes, and the tiling."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ascinterp import ir
from ascinterp.cases.arrays import element_type
from ascinterp.cases.binding import MOST_BLOCKS, check_list
from ascinterp.cases.case import KEYS, SHAPELESS, Case, Layout, misplaced
from ascinterp.cases.files import Data
from ascinterp.cases.structs import number
from ascinterp.errors import HostRefusal, KernelError, UsageError
from ascinterp.findings import Finding
from ascinterp.frontend import Source
from ascinterp.golden.elements import MOST_ELEMENTS, encode
from ascinterp.golden.formula import Formula
from ascinterp.host_code import HostPort, HostTensor, HostTiling, PortValue, host_code
from ascinterp.host_code.values import tensors_in
from ascinterp.operators import OperatorSource
from ascinterp.suggest import suggest

Held = Data | tuple[Data, ...] | None  # a parameter's array, or its list; None for a null pointer


class NothingToLaunch(HostRefusal):
    """The operator takes these tensors, and has no work for its kernel."""


class Hosted:
    def __init__(
        self,
        source: Source,
        case: Case,
        names: list[str],
        held: Callable[[str], Held],
        scope: Mapping[str, Any],
    ) -> None:
        """`names` are the kernel's parameters, and `held` works one out."""
        self._source, self._code = source, host_code(source)
        self._case, self._held, self._scope = case, held, scope
        definition = self._code.definition
        self._inputs = dict(zip(names, definition.inputs, strict=False))
        self._outputs = dict(zip(names[len(self._inputs) :], definition.outputs, strict=False))
        self._tensor_names = [*self._inputs, *self._outputs]
        for name in (name for name in case.attrs if name in KEYS and name not in self.attribute_names):
            raise misplaced(name, "attrs")
        for name in sorted(case.formats.keys() - set(self._tensor_names)):
            raise UsageError(f"formats: there is no tensor `{name}`{suggest(name, self._tensor_names)}")

    @cached_property
    def attrs(self) -> dict[str, Any]:
        """Every attribute, with its default if the case has none. A number may be an expression."""
        kinds = {attribute.name: attribute.kind for attribute in self._code.definition.attributes}
        given = {
            name: value if kinds.get(name, "string") == "string" else self._numbers(value)
            for name, value in self._case.attrs.items()
        }
        return self._code.definition.attribute_values(given)

    @property
    def attribute_names(self) -> list[str]:
        return [attribute.name for attribute in self._code.definition.attributes]

    def may_omit(self, name: str) -> bool:
        return name not in self._inputs or self._inputs[name].kind == "optional"

    def spec_for(self, name: str) -> Any:
        """The spec of a tensor that is left out, or has no shape."""
        if name in self._inputs:
            if name in self._case.args:
                raise UsageError("an input needs a shape and values, as in `float32[n] normal`")
            return "null"
        if name not in self._outputs:  # where the kernel reports shapes: a rank and 8 lengths for each
            return f"uint64[{9 * max(sum(port.has_computed_shape for port in self._outputs.values()), 1)}] scratch"
        namesakes = [other for other, port in self._inputs.items() if port.name == self._outputs[name].name]
        if namesakes and name not in self._case.args:  # the operator works in place
            return namesakes[0]
        value = self.inferred[name]
        specs = []
        for tensor in tensors_in(value):
            if any(length < 0 for length in tensor.shape):
                raise UsageError(f"InferShape gives {list(tensor.shape)}, which is not known yet: state a shape")
            specs.append(f"{tensor.type}{list(tensor.shape)} out")
        return specs[0] if isinstance(value, HostTensor) else specs

    def clear(self, name: str, data: Data) -> bool:
        """Fill an output as its definition asks. Whether it does."""
        values = self._outputs[name].initial_values if name in self._outputs else ()
        if not values or not data.starts_unwritten:
            return False
        column = self._code.definition.column_for(self._given_inputs) or 0
        data.raw[:] = encode(np.full(data.shape, values[min(column, len(values) - 1)]), data.dtype)
        return True

    @cached_property
    def tiling(self) -> HostTiling:
        outputs = [self._value(name, port) for name, port in self._outputs.items()]
        tiling = self._code.tile(self._given_inputs, outputs, self.attrs)
        name = self._code.definition.name
        if tiling.blocks == 0 and self._case.blocks == (None,):
            if not all(math.prod(tensor.shape) for value in outputs for tensor in tensors_in(value)):
                raise NothingToLaunch(f"{name} launches no kernel for an empty output")
            raise self._fault(
                f"the tiling of {name} succeeds, but asks for no blocks", "call SetBlockDim with 1 or more"
            )
        if tiling.blocks > MOST_BLOCKS and self._case.blocks == (None,):
            message = f"the tiling of {name} asks for {tiling.blocks:,} blocks, and a launch may have {MOST_BLOCKS:,}"
            raise self._fault(message, "give each block more of the work")
        if self._case.tiling_key is None:
            self._check_key(tiling.key)
        return tiling

    def _check_key(self, key: int) -> None:
        keys = self._source.keys if isinstance(self._source, OperatorSource) else None
        if not keys:
            return
        try:
            keys.decode(key)
        except UsageError as error:
            message = f"the tiling of {self._code.definition.name} chooses a kernel that is not built: {error}"
            raise self._fault(message, "make the key with GET_TPL_TILING_KEY") from None

    @property
    def workspace(self) -> str:
        """Its spec."""
        size = self.tiling.user_workspace
        if size > MOST_ELEMENTS:
            message = f"the tiling asks for a workspace of {size:,} bytes, and the most is {MOST_ELEMENTS:,}"
            raise KernelError([Finding("limit", "note", message, self._code.place)])
        return f"uint8[{size}] {'zeros ' * self.tiling.clears_workspace}scratch"

    def _fault(self, message: str, help: str) -> KernelError:
        return KernelError([Finding("host-failed", "error", message, self._code.place, help=help)])

    @cached_property
    def _given_inputs(self) -> list[PortValue]:
        return [self._value(name, port) for name, port in self._inputs.items()]

    @cached_property
    def inferred(self) -> Mapping[str, PortValue]:
        counts, types = {}, {}
        for name, port in self._outputs.items():
            held = self._case.args[name].value if name in self._case.args else None
            if count := len(held) if isinstance(held, list) else self._stated(name, "count"):
                counts[port.name] = int(number("the count", ir.INT64, self._numbers(count)))
                check_list(name, counts[port.name])
            if type := self._stated(name, "type"):
                types[port.name] = element_type(type, self._scope)
        return dict(zip(self._outputs, self._code.infer(self._given_inputs, self.attrs, counts, types), strict=False))

    def _stated(self, name: str, part: str) -> str:
        """The count or the type in a spec that has no shape."""
        spec = self._case.args[name].value if name in self._case.args else None
        found = SHAPELESS.fullmatch(spec) if isinstance(spec, str) else None
        return found and found[part] or ""

    def _value(self, name: str, port: HostPort) -> PortValue:
        held, layout = self._held(name), self._case.formats.get(name, Layout())

        def tensor(data: Data) -> HostTensor:
            values = data.raw.tobytes() if port.needs_values else None
            origin = None if layout.origin_shape is None else tuple(map(int, self._numbers(list(layout.origin_shape))))
            return HostTensor(data.declared_shape, data.type_name, layout.format, values, origin, layout.origin_format)

        if held is None:
            return None
        return tensor(held) if isinstance(held, Data) else [tensor(data) for data in held]

    def _numbers(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self._numbers(item) for item in value]
        return Formula(self._scope).evaluate(value).tolist() if isinstance(value, str) else value
