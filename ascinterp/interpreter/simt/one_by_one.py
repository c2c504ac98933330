"""Runs a gang's threads one at a time, each in a greenlet.

A thread runs until a call that it makes with others. Its position there holds, for each call and loop that it is in,
the place of the statement in its function and the number of the turn. The threads at the least position are those
that lanes would have under one mask, so they make the call together.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from greenlet import getcurrent, greenlet

from ascinterp import ir
from ascinterp.interpreter.simt.block import ThreadBlock
from ascinterp.interpreter.simt.intrinsics import limits_check
from ascinterp.interpreter.simt.scalars import from_lanes, to_lanes
from ascinterp.interpreter.simt.together import joint_call
from ascinterp.interpreter.simt.values import ThreadMask, gathered, lane_of
from ascinterp.interpreter.simt.waits import WaitingLoop
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array
from ascinterp.machine.stack import Stack
from ascinterp.machine.threads.stepping import JointResult, thread_observers

ThreadPosition = tuple[int, ...]
# Takes the threads and the arguments of each, and gives a result for each.
_Together = Callable[[ThreadBlock, Array, list[tuple[Any, ...]]], list[Any] | None]


class _Pause(NamedTuple):
    position: ThreadPosition
    stack: Stack
    call: _Together | None
    arguments: tuple[Any, ...] = ()


class _Thread(greenlet):
    turns = 0
    gang_turns: list[int]  # its one element is the most that a thread of the gang has taken


def run_gang(block: ThreadBlock, run_thread: Callable[[], None], threads: Array) -> None:
    core, most_turns = block.core, [0]
    tasks: dict[int, _Thread] = {}
    pauses: dict[int, _Pause] = {}

    def resume(thread: int, *result: Any) -> None:
        core.vf.enter(thread)
        core.vf.position = ()
        pauses[thread] = tasks[thread].switch(*result)
        if tasks[thread].dead:
            del pauses[thread], tasks[thread]

    for thread in threads.tolist():
        task = tasks[thread] = _Thread(run_thread)
        task.gr_context, task.gang_turns = getcurrent().gr_context, most_turns
        resume(thread)
    while pauses:
        first = min(pauses.values(), key=lambda pause: pause.position)
        group = [thread for thread, pause in pauses.items() if pause.position == first.position]
        core.stack = first.stack
        results = first.call and first.call(block, np.array(group), [pauses[thread].arguments for thread in group])
        for thread, result in zip(group, results or [None] * len(group), strict=True):
            core.stack = first.stack
            resume(thread, result)


def _pause(pause: _Pause) -> Any:
    gang = getcurrent().parent
    assert gang is not None
    return gang.switch(pause)


class Joint:
    """One joint call in the source."""

    def __init__(self, node: ir.Intrinsic) -> None:
        self._node, self._call = node, joint_call(node)
        self._types = [argument.type for argument in node.arguments.values()]
        self._check = limits_check(node, list(node.arguments.values()))

    def join(self, core: Core, position: ThreadPosition, stack: Stack, *arguments: Any) -> Any:
        return _pause(_Pause(position, stack, self._announced, arguments))

    def _announced(self, block: ThreadBlock, threads: Array, rows: list[tuple[Any, ...]]) -> list[Any] | None:
        results = self._make(block, threads, rows)
        for observer in block.core.machine.state(thread_observers):
            numbers, redo = threads.tolist(), partial(self._make, block, threads)
            names = [block.shape.name(number) for number in numbers]
            observer.on_joint_call(block.core, JointResult(self._node, numbers, names, rows, results, redo))
        return results

    def _make(self, block: ThreadBlock, threads: Array, rows: list[tuple[Any, ...]]) -> list[Any] | None:
        assert self._call
        columns = zip(self._types, zip(*rows, strict=True), strict=True)
        values = [gathered([to_lanes(block, value, type) for value in column]) for type, column in columns]
        if self._check:
            self._check(block, ThreadMask.of_all(threads), values)
        results = self._call(block, threads, *values)
        if not self._node.result:
            return None
        return [from_lanes(block, lane_of(results, lane), self._node.result.type) for lane in range(threads.size)]


def keep_step(core: Core, position: ThreadPosition, stack: Stack) -> None:
    _pause(_Pause(position, stack, None))


def wait(core: Core, position: ThreadPosition, stack: Stack, loop: WaitingLoop) -> None:
    _pause(_Pause(position, stack, lambda block, threads, _: block.wait(threads, loop)))


def count_turn(core: Core, stack: Stack) -> None:
    """A gang takes as many turns as the busiest of its threads."""
    thread = getcurrent()
    assert isinstance(thread, _Thread)
    thread.turns += 1
    if thread.turns > thread.gang_turns[0]:
        thread.gang_turns[0], core.stack = thread.turns, stack
        core.vf.block.count_turn()
