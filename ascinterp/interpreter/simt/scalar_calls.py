"""SDK calls that are none of SIMT's own, such as printf. Lanes make them through the generator of scalar code."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy

from ascinterp import ir
from ascinterp.interpreter import layout, operations
from ascinterp.interpreter.expressions import Expressions
from ascinterp.interpreter.simt.frames import LaneFrame
from ascinterp.interpreter.simt.scalars import from_lanes, to_lanes
from ascinterp.interpreter.simt.values import LaneValue, gathered, is_uniform, lane_of
from ascinterp.interpreter.writer import Writer
from ascinterp.ops.registry import NotModelled

# The families of calls that give no pipe any work, and the calls among them that touch memory.
_FAMILIES = ("debug", "language", "members", "scalar", "special", "system", "tensor")
_ACCESSES = (
    *("debug.Dump", "tensor.GetValue", "tensor.SetValue"),
    *("scalar.dcci", "scalar.DataCacheCleanAndInvalid", "scalar.ReadGmByPassDCache", "scalar.WriteGmByPassDCache"),
)


def check_runs_in_threads(node: ir.Intrinsic) -> None:
    values = [*node.expressions(), *filter(None, [node.result])]
    has_objects = any(layout.is_compound(value.type) for value in values)
    if has_objects or node.op.partition(".")[0] not in _FAMILIES or node.op.startswith(_ACCESSES):
        raise NotModelled(f"`{node.function.qualified_name}` in a thread")


class ScalarCall:
    """Made for one thread after another, or once if that is all the same."""

    def __init__(self, node: ir.Intrinsic) -> None:
        check_runs_in_threads(node)
        variables: dict[ir.Expr, ir.Expr] = {
            each: ir.Var("", each.type) for each in node.expressions() if not _is_literal(each)
        }
        self.arguments = list(variables)
        self._has_effects = node.op.startswith("debug.")
        alone = copy(node)
        alone.arguments = {name: variables.get(each, each) for name, each in node.arguments.items()}
        alone.rest = [variables.get(each, each) for each in node.rest]
        alone.result = node.result and ir.Var("", node.result.type)
        outputs = (alone.arguments[name] for name in node.outputs)
        self._results = [each for each in (alone.result, *outputs) if isinstance(each, ir.Var)]
        x = Expressions(Writer(), repr)
        parameters = ", ".join(["core", "frame", *map(x.value, variables.values())])
        with x.w.block(f"def run({parameters}):"):
            operations.write_call(x, alone, is_watched=False)
            x.w.line(f"return [{', '.join(map(x.variable, self._results))}]")
        self._code = x.w.build("run")

    def run(self, frame: LaneFrame, values: list[LaneValue]) -> Sequence[LaneValue]:
        mask = frame.mask
        if not self._has_effects and is_uniform(values):
            return self._in_lane(frame, values, mask.index.item(0))
        if any(isinstance(result.type, ir.Handle) for result in self._results):
            raise NotModelled("a tensor that differs between threads")
        rows = [self._in_lane(frame, values, lane) for lane in mask.index.tolist()]
        return [mask.spread(gathered(column)) for column in zip(*rows, strict=True)]

    def _in_lane(self, frame: LaneFrame, values: list[LaneValue], lane: int) -> list[LaneValue]:
        block, core = frame.block, frame.block.core
        if self._has_effects:
            block.memory.name_thread(frame.mask.gang.item(lane))
        typed = zip(values, self.arguments, strict=True)
        results = self._code(core, core.stack, *(from_lanes(block, lane_of(v, lane), each.type) for v, each in typed))
        return [to_lanes(block, result, each.type) for result, each in zip(results, self._results, strict=True)]


def _is_literal(argument: ir.Expr) -> bool:
    is_string = isinstance(argument, ir.AddressOf) and isinstance(argument.place, ir.String)
    return is_string or isinstance(argument, ir.Const)
