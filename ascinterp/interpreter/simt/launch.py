"""Starts a block of threads: checks its shape and its UB, and gives it to pipe V as one operation."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from ascinterp import ir
from ascinterp.interpreter import layout, objects
from ascinterp.interpreter.pointers import PointerValue
from ascinterp.interpreter.simt import one_by_one, waits
from ascinterp.interpreter.simt.block import ThreadBlock
from ascinterp.interpreter.simt.budget import check_shared_ub
from ascinterp.interpreter.simt.scalar_access import ScalarAccess
from ascinterp.interpreter.simt.scalars import to_lanes
from ascinterp.interpreter.simt.statements import call_in_lanes
from ascinterp.interpreter.simt.thread_code import thread_code_of
from ascinterp.interpreter.simt.values import ThreadMask
from ascinterp.machine.core import Core, Fault
from ascinterp.machine.dtypes import Array
from ascinterp.machine.events import ThreadWork
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.stack import Stack
from ascinterp.machine.threads.memory import ThreadMemory
from ascinterp.machine.threads.shape import ThreadShape
from ascinterp.ops.registry import NotModelled
from ascinterp.spec.rows.simt.threads import MAX_THREADS
from ascinterp.spec.simt_kernels import thread_count_fault


def start_threads(core: Core, function: ir.Function, extents: Sequence[Any], arguments: Sequence[Any]) -> None:
    """From asc_vf_call, or for a kernel that is all threads."""
    width, height, depth = map(int, extents)
    shape = ThreadShape((width, height, depth), core.block, core.machine.grid.blocks_from(core.block))
    _check_shape(core, function, shape)
    cache_start = check_shared_ub(core)
    if waits.may_wait(function):  # only on the core's own stack can its threads give other cores a turn
        core.settle()
    copies = [_copied(value, parameter.type) for value, parameter in zip(arguments, function.parameters, strict=True)]
    core.pipes["V"].issue(_run, function, shape, cache_start, copies)


def _check_shape(core: Core, function: ir.Function, shape: ThreadShape) -> None:
    if core.kind != "vector":
        raise core.fault("bad-argument", "a cube core cannot run threads", help="put the call under ASCEND_IS_AIV")
    if fault := thread_count_fault([shape.block_size], function):
        if not 0 < shape.block_size <= MAX_THREADS:
            raise core.fault("bad-argument", fault.message, help=fault.help)
        core.stumble("bad-argument", fault.message, help=fault.help)


def _copied(value: Any, type: ir.Type) -> Any:
    """An object of scalar code is passed by value: that code may change it before the threads run."""
    if not isinstance(type, ir.Pointer) or not isinstance(value, tuple) or not isinstance(value[0], list):
        return value
    pointer: PointerValue = value
    if not layout.is_inside(pointer[0][-1], pointer[1], type.pointee) or not layout.is_compound(type.pointee):
        return pointer[0].copy(), pointer[1]
    cells = objects.zero_cells(type.pointee).copy()
    objects.copy(cells, 0, *pointer, type.pointee)
    return cells, 0


def _run(pipe: Pipe, function: ir.Function, shape: ThreadShape, cache_start: int, arguments: list[Any]) -> None:
    core, machine, call = pipe.core, pipe.core.machine, pipe.core.stack
    block = ThreadBlock(ThreadMemory(pipe, shape, cache_start), function, can_pause=not machine.waking)
    callers = None if block.memory.order.is_whole_kernel else call
    run_gang = _one_by_one if machine.settings.reference else _in_lanes
    # A queued call runs on whichever core's stack woke its pipe, and generated code must still find this one.
    outer = machine.scheduler.current, machine.waking, core.vf
    machine.scheduler.current, machine.waking, core.vf = core, False, ScalarAccess(block)
    try:
        block.run(partial(run_gang, block, function, callers, arguments))
    except NotModelled as error:
        raise core.fault("unsupported", f"{error} is not modelled", help=error.help) from None
    except Fault:
        block.memory.finish(is_cut_short=True)  # a race with a pipe may be the fault's cause
        raise
    finally:
        machine.scheduler.current, machine.waking, core.vf = outer
        block.memory.name_no_thread()
    core.stack = call
    block.memory.finish()
    work = ThreadWork(function.name, block.count, block.memory.moved, block.counts)
    for notify in machine.events.threads:
        notify(pipe, work)


def _in_lanes(
    block: ThreadBlock, function: ir.Function, callers: Stack | None, arguments: list[Any], threads: Array
) -> None:
    mask = ThreadMask.of_all(threads)
    values = [
        to_lanes(block, value, each.type, mask) for value, each in zip(arguments, function.parameters, strict=True)
    ]
    call_in_lanes(block, function, mask, callers, values)


def _one_by_one(
    block: ThreadBlock, function: ir.Function, callers: Stack | None, arguments: list[Any], threads: Array
) -> None:
    code = thread_code_of(function, block.core.machine.settings)

    def run_thread() -> None:
        code(block.core, callers, *map(_copied, arguments, (each.type for each in function.parameters)))

    one_by_one.run_gang(block, run_thread, threads)
