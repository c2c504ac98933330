"""SDK calls in lanes. They are of three kinds: joint calls, pure functions, and the calls of scalar code."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ascinterp import ir
from ascinterp.interpreter import limits
from ascinterp.interpreter.context import running
from ascinterp.interpreter.simt.block import ThreadBlock
from ascinterp.interpreter.simt.expressions import LaneExpressions
from ascinterp.interpreter.simt.frames import LaneFrame
from ascinterp.interpreter.simt.lanewise import LanewiseCall
from ascinterp.interpreter.simt.places import Storer
from ascinterp.interpreter.simt.scalar_calls import ScalarCall
from ascinterp.interpreter.simt.scalars import from_lanes
from ascinterp.interpreter.simt.together import coordinate, is_coordinate, joint_call
from ascinterp.interpreter.simt.values import LaneValue, ThreadMask, is_uniform, lane_of, split_tags
from ascinterp.machine.events import WatchedOperand
from ascinterp.ops.registry import is_lanewise
from ascinterp.spec.staging import stage

_Call = Callable[[LaneFrame, list[LaneValue]], Sequence[LaneValue]]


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

        def call(frame: LaneFrame, values: list[LaneValue]) -> list[LaneValue]:
            result = joint(frame.block, frame.mask.threads, *map(frame.mask.pick, values))
            return [] if result is None else [frame.mask.spread(result)]

        return list(node.arguments.values()), call
    if is_lanewise(node.op):
        pure = LanewiseCall(node)
        return list(pure.arguments.values()), lambda frame, values: _call_pure(pure, frame.mask, values)
    borrowed = ScalarCall(node)
    return borrowed.arguments, borrowed.run


def _call_pure(pure: LanewiseCall, mask: ThreadMask, values: list[LaneValue]) -> list[LaneValue]:
    if is_uniform(values):
        one = ThreadMask.of_all(mask.gang[:1])
        return [lane_of(result, 0) for result in pure.on_lanes(*map(one.pick, values))]
    return [mask.spread(result) for result in pure.on_lanes(*map(mask.pick, values))]


def limits_check(
    node: ir.Intrinsic, arguments: list[ir.Expr]
) -> Callable[[ThreadBlock, ThreadMask, list[LaneValue]], None] | None:
    """Applies the call's row to each set of values that the lanes hold."""
    staged = stage(node, running.get().chip)
    if not staged or not staged.limits:
        return None
    roots = {name: node.arguments[name] for name in limits.roots_of(staged, node)}
    places = {name: arguments.index(each) for name, each in roots.items() if isinstance(each.type, ir.Scalar)}

    def check(block: ThreadBlock, mask: ThreadMask, values: list[LaneValue]) -> None:
        columns = [split_tags(values[place])[0] for place in places.values()]
        lanes = mask.index[:1]
        if not is_uniform(columns):
            lanes = mask.index[np.unique(np.stack(list(map(mask.pick, columns))), axis=1, return_index=True)[1]]
        for lane in sorted(lanes.tolist()):
            block.memory.name_thread(mask.gang.item(lane))
            numbers = (lane_of(column, lane).item() for column in columns)
            limits.judge(block.core, staged, dict(zip(places, numbers, strict=True)))

    return check


def watch(frame: LaneFrame, operands: list[tuple[str, ir.Type, LaneValue]]) -> None:
    """A number is shown for every active thread, unless they all hold the same."""
    block, mask, shown = frame.block, frame.mask, []
    for name, type, value in operands:
        if not isinstance(type, ir.Scalar):
            continue
        if is_uniform([value]):
            shown.append(WatchedOperand(name, from_lanes(block, value, type)))
        else:
            values, tags = split_tags(mask.pick(value))
            shown.append(WatchedOperand(name, values, None, tags if tags.ndim else None))
    block.core.thread = f"{mask.count:,} of {block.count:,} threads"
    block.core.watch(shown)
