"""Threads that cannot go on: some miss a barrier, or all wait for a value."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.ops.registry import NotModelled

if TYPE_CHECKING:
    from ascinterp.interpreter.simt.block import ThreadBlock

_LONGEST_WAIT = 256  # rounds, before a wait that counts something is taken for one that scalar code must end


def report_divergence(block: ThreadBlock, arrived: Array) -> None:
    absent = np.setdiff1d(np.arange(block.count), arrived)
    block.memory.name_no_thread()
    block.core.stumble(
        "barrier-divergence",
        f"only {arrived.size:,} of the block's {block.count:,} threads reach this barrier",
        label=f"{block.shape.name(arrived.item(0))} waits here, but {block.shape.name(absent.item(0))} "
        "has returned, or takes another path",
        help="every thread must reach the same barrier, equally often: let a thread with no work skip the work,\n"
        "and keep the barrier out of branches and of loops whose length differs between threads",
    )


def give_way(block: ThreadBlock, idle_rounds: int) -> None:
    """Every warp waits, or is at a barrier, and nothing has changed for a while."""
    block.memory.name_no_thread()
    if idle_rounds >= _LONGEST_WAIT:
        _refuse_wait_for_scalar_code(block)
    if block.can_pause:
        block.core.pause()


def _refuse_wait_for_scalar_code(block: ThreadBlock) -> None:
    """Threads that use UB may be working with the scalar code, which here goes on only once they have ended."""
    uses_ub = any(kind == "UB" for kind, _ in block.memory.moved)
    if not block.can_pause or (uses_ub and not block.memory.order.is_whole_kernel):
        raise NotModelled("a wait of threads that the code after their asc_vf_call may have to end")


def wait_for_other_cores(block: ThreadBlock, threads: Array) -> None:
    """As `give_way`, where only a change to what the warps read can end their loops. `threads` are one warp's."""
    core, machine = block.core, block.core.machine
    block.memory.name_no_thread()
    regions = block.memory.looked_at or []
    seen = [region.get(region.buffer.memory.data) for region in regions]

    def has_changed() -> bool:
        now = (region.get(region.buffer.memory.data) for region in regions)
        return not all(map(np.array_equal, seen, now))

    progress = -1
    while block.can_pause and progress < (progress := sum(each.issued + each.steps for each in machine.cores)):
        machine.scheduler.suspend_for_now(core, has_changed)
        if has_changed():
            return
    block.memory.name_thread(threads.item(0))
    _refuse_wait_for_scalar_code(block)
    raise core.fault(
        "deadlock",
        f"{core.thread} waits in this loop for a value that no thread is left to write",
        help="a thread cannot wait for another of its own warp, which is held until this loop ends,\n"
        "nor for one that waits at a barrier; otherwise check the value that the writer stores",
    )
