"""Calls of the pure functions in ops/simt, from lanes and from scalar code."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ascinterp import ir
from ascinterp.interpreter.operations import bind, static_of
from ascinterp.interpreter.simt.scalars import number_from_lanes, number_to_lanes
from ascinterp.interpreter.simt.values import LaneValue, lane_type, result_tags, split_tags, with_tags
from ascinterp.machine.dtypes import Array, dtype_of
from ascinterp.machine.numbers import UninitValue
from ascinterp.machine.undefined import as_live
from ascinterp.ops.registry import LANEWISE


class LanewiseCall:
    def __init__(self, node: ir.Intrinsic) -> None:
        function = LANEWISE[node.op]
        parameters = list(inspect.signature(function).parameters.values())
        given = {name: each for name, each in node.arguments.items() if not _is_named_constant(each)}
        self.arguments = {parameter.name: given[parameter.name] for parameter in parameters if parameter.name in given}
        fixed = [parameter for parameter in parameters if parameter.name not in given]
        self._function = partial(function, **bind(node, fixed, partial(_fixed, node), lambda default: default))
        results = [node.result, *(node.arguments[name] for name in node.outputs)]
        self._types: list[Any] = [result.type for result in results if result]

    def on_arrays(self, *arrays: Array) -> list[Array]:
        """The result, and then the outputs."""
        results = self._function(**dict(zip(self.arguments, arrays, strict=True)))
        results = results if isinstance(results, tuple) else (results,)
        return [_as(np.asarray(each), type) for each, type in zip(results, self._types, strict=True)]

    def on_lanes(self, *operands: LaneValue) -> list[LaneValue]:
        values, tags = zip(*map(split_tags, operands), strict=True)
        worst = result_tags(tags) if any(each.ndim for each in tags) else None
        return [with_tags(result, worst) for result in self.on_arrays(*values)]

    def for_scalar_code(self) -> Callable[..., Any]:
        types: list[Any] = [argument.type for argument in self.arguments.values()]

        def call(*numbers: Any) -> Any:
            origin = next((number.origin for number in numbers if isinstance(number, UninitValue)), None)
            known = (number.value if isinstance(number, UninitValue) else number for number in numbers)
            arrays = (np.array([number_to_lanes(number, type)]) for number, type in zip(known, types, strict=True))
            results = list(map(number_from_lanes, self.on_arrays(*arrays), self._types))
            if origin is not None:
                results = [
                    UninitValue(each, as_live(origin) if isinstance(origin, int) else origin) for each in results
                ]
            return results[0] if len(results) == 1 else results

        return call


def _is_named_constant(argument: ir.Expr) -> bool:
    return isinstance(argument, ir.Const) and isinstance(argument.type, ir.Enum)


def _fixed(node: ir.Intrinsic, name: str) -> Any:
    argument = node.arguments.get(name)
    if isinstance(argument, ir.Const) and isinstance(argument.type, ir.Enum):
        return argument.type.names.get(int(argument.value), int(argument.value))
    return dtype_of(node.result.type) if name == "result_type" and node.result else static_of(node, name)


def _as(result: Array, type: ir.Scalar) -> Array:
    """A packed number may come in NumPy's own type for it, and is held as its bits."""
    is_packed = type.kind == "packed" and result.dtype.kind not in "iu"
    return result.view(lane_type(type)) if is_packed else result.astype(lane_type(type), copy=False)
