"""SDK calls in lanes. They are of three kinds: joint calls, pure functions, and the calls of scalar code."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy

import numpy as np

from ascinterp import ir
from ascinterp.interpreter import layout, limits, operations
from ascinterp.interpreter.context import running
from ascinterp.interpreter.expressions import Expressions
from ascinterp.interpreter.simt.block import ThreadBlock
from ascinterp.interpreter.simt.expressions import LaneExpressions
from ascinterp.interpreter.simt.frames import LaneFrame
from ascinterp.interpreter.simt.lanewise import LanewiseCall
from ascinterp.interpreter.simt.places import Storer
from ascinterp.interpreter.simt.scalars import from_lanes, to_lanes
from ascinterp.interpreter.simt.together import coordinate, is_coordinate, joint_call
from ascinterp.interpreter.simt.values import Lanes, Mask, lane_of, split_tags, with_tags
from ascinterp.interpreter.writer import Writer
from ascinterp.machine.events import WatchedOperand
from ascinterp.ops.registry import NotModelled, is_lanewise
from ascinterp.spec.staging import stage

# The families of scalar code's calls that give no pipe any work, and the calls among them that do more than compute.
_FAMILIES = ("debug", "language", "members", "scalar", "special", "system", "tensor")
_ACCESSES = ("tensor.GetValue", "tensor.SetValue", "scalar.ReadGmByPassDCache", "scalar.WriteGmByPassDCache")
_PIPE_WORK = ("debug.Dump", "scalar.dcci", "scalar.DataCacheCleanAndInvalid")

_Call = Callable[[LaneFrame, list[Lanes]], Sequence[Lanes]]


def check_runs_in_threads(node: ir.Intrinsic) -> None:
    """For a call that is none of SIMT's own."""
    if node.op.partition(".")[0] not in _FAMILIES or node.op.startswith(_PIPE_WORK):
        raise NotModelled(f"`{node.function.qualified_name}` in a thread")


def in_lanes(
    x: LaneExpressions, node: ir.Intrinsic, stores: list[Storer], is_watched: bool
) -> Callable[[LaneFrame], None]:
    """`stores` take the result, and then the outputs."""
    arguments, call = _bound(node)
    readers = [x.value(argument) for argument in arguments]
    check = limits_check(node, arguments) if node.op.startswith("simt.") else None

    def run(frame: LaneFrame) -> None:
        values = [read(frame) for read in readers]
        if check:
            check(frame.block, frame.mask, values)
        results = call(frame, values)
        for store, result in zip(stores, results, strict=False):
            store(frame, result)
        if is_watched and arguments:
            names = {id(argument): ir.name_of(argument) or name for name, argument in node.arguments.items()}
            shown = [(names.get(id(each), ""), each.type, value) for each, value in zip(arguments, values, strict=True)]
            watch(frame, [*shown, *([(node.target or "result", node.result.type, results[0])] if node.result else [])])

    return run


def _bound(node: ir.Intrinsic) -> tuple[list[ir.Expr], _Call]:
    """The arguments that the call takes, and the call."""
    if is_coordinate(node):
        find = coordinate(node)
        return [], lambda frame, values: [find(frame.block, frame.mask.gang)]
    if joint := joint_call(node):

        def call(frame: LaneFrame, values: list[Lanes]) -> list[Lanes]:
            result = joint(frame.block, frame.mask.threads, *map(frame.mask.pick, values))
            return [] if result is None else [frame.mask.spread(result)]

        return list(node.arguments.values()), call
    if is_lanewise(node.op):
        pure = LanewiseCall(node)
        return list(pure.arguments.values()), lambda frame, values: _call_pure(pure, frame.mask, values)
    check_runs_in_threads(node)
    borrowed = _ScalarCall(node)
    return borrowed.arguments, borrowed.run


def _is_uniform(values: Sequence[Lanes]) -> bool:
    return not any(part.__class__ is np.ndarray for value in values for part in split_tags(value))


def _call_pure(pure: LanewiseCall, mask: Mask, values: list[Lanes]) -> list[Lanes]:
    if _is_uniform(values):
        one = Mask.of_all(mask.gang[:1])
        return [lane_of(result, 0) for result in pure.on_lanes(*map(one.pick, values))]
    return [mask.spread(result) for result in pure.on_lanes(*map(mask.pick, values))]


def limits_check(
    node: ir.Intrinsic, arguments: list[ir.Expr]
) -> Callable[[ThreadBlock, Mask, list[Lanes]], None] | None:
    """Applies the call's row to each set of values that the lanes hold."""
    staged = stage(node, running.get().chip)
    if not staged or not staged.limits:
        return None
    roots = {name: node.arguments[name] for name in limits.roots_of(staged, node)}
    places = {name: arguments.index(each) for name, each in roots.items() if isinstance(each.type, ir.Scalar)}

    def check(block: ThreadBlock, mask: Mask, values: list[Lanes]) -> None:
        columns = [split_tags(values[place])[0] for place in places.values()]
        lanes = mask.index[:1]
        if not _is_uniform(columns):
            lanes = mask.index[np.unique(np.stack(list(map(mask.pick, columns))), axis=1, return_index=True)[1]]
        for lane in sorted(lanes.tolist()):
            block.memory.name_thread(mask.gang.item(lane))
            numbers = (lane_of(column, lane).item() for column in columns)
            limits.judge(block.core, staged, dict(zip(places, numbers, strict=True)))

    return check


class _ScalarCall:
    """A call as scalar code makes it: for one thread after another, or once if that is all the same."""

    def __init__(self, node: ir.Intrinsic) -> None:
        given = [*node.arguments.values(), *node.rest]
        self.arguments = [each for each in given if not _is_literal(each)]
        self._has_effects = node.op.startswith(("debug.", *_ACCESSES))
        if any(layout.is_compound(each.type) for each in (*given, *filter(None, [node.result]))):
            raise NotModelled(f"`{node.function.qualified_name}` in a thread")
        variables: dict[ir.Expr, ir.Expr] = {each: ir.Var("", each.type) for each in self.arguments}
        alone = copy(node)
        alone.arguments = {name: variables.get(each, each) for name, each in node.arguments.items()}
        alone.rest = [variables.get(each, each) for each in node.rest]
        alone.result = node.result and ir.Var("", node.result.type)
        outputs = (alone.arguments[name] for name in node.outputs)
        self._results = [each for each in (alone.result, *outputs) if isinstance(each, ir.Var)]
        x = Expressions(Writer(), repr)
        with x.w.block(
            f"def run({', '.join(['core', 'frame', *(x.value(variables[each]) for each in self.arguments)])}):"
        ):
            operations.write_call(x, alone, is_watched=False)
            x.w.line(f"return [{', '.join(map(x.variable, self._results))}]")
        self._code = x.w.build("run")

    def run(self, frame: LaneFrame, values: list[Lanes]) -> Sequence[Lanes]:
        mask = frame.mask
        if not self._has_effects and _is_uniform(values):
            return self._in_lane(frame, values, mask.index.item(0))
        rows = [self._in_lane(frame, values, lane) for lane in mask.index.tolist()]
        if any(isinstance(result.type, ir.Handle) for result in self._results):
            if self._has_effects:  # such a call leaves its tensor as it is
                return [
                    column[0] if isinstance(each.type, ir.Handle) else _joined(mask, column)
                    for each, column in zip(self._results, zip(*rows, strict=True), strict=True)
                ]
            raise NotModelled("a tensor that differs between threads")
        return [_joined(mask, column) for column in zip(*rows, strict=True)]

    def _in_lane(self, frame: LaneFrame, values: list[Lanes], lane: int) -> list[Lanes]:
        block, core = frame.block, frame.block.core
        if self._has_effects or not block.is_tentative:
            core.vf.enter(frame.mask.gang.item(lane))
        own = (
            from_lanes(block, lane_of(value, lane), each.type)
            for value, each in zip(values, self.arguments, strict=True)
        )
        results = self._code(core, core.stack, *own)
        return [to_lanes(block, result, each.type) for result, each in zip(results, self._results, strict=True)]


def _is_literal(argument: ir.Expr) -> bool:
    return isinstance(argument, ir.Const) or (
        isinstance(argument, ir.AddressOf) and isinstance(argument.place, ir.String)
    )


def _joined(mask: Mask, column: Sequence[Lanes]) -> Lanes:
    return mask.spread(gathered(column))


def gathered(values: Sequence[Lanes]) -> Lanes:
    """The values of single threads, as one array."""
    numbers, tags = zip(*map(split_tags, values), strict=True)
    return with_tags(np.array(numbers, numbers[0].dtype), np.array(tags))


def watch(frame: LaneFrame, operands: list[tuple[str, ir.Type, Lanes]]) -> None:
    """A number is shown for every active thread, unless they all hold the same."""
    block, mask, shown = frame.block, frame.mask, []
    for name, type, value in operands:
        if not isinstance(type, ir.Scalar):
            continue
        if _is_uniform([value]):
            shown.append(WatchedOperand(name, from_lanes(block, value, type)))
        else:
            values, tags = split_tags(mask.pick(value))
            shown.append(WatchedOperand(name, values, None, tags if tags.ndim else None))
    block.core.thread = f"{mask.count:,} of {block.count:,} threads"
    block.core.watch(shown)
