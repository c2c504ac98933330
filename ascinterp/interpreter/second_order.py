"""A loop that waits on several flags may end on whichever it sees first. So such a launch is run in a second order."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

from ascinterp.findings import Finding, Location, exit_status
from ascinterp.frontend import Source
from ascinterp.interpreter.arguments import Allocation, Argument, ArrayView, TensorList
from ascinterp.machine.dataflow import has_loop_on_memory
from ascinterp.machine.dtypes import Array
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine, Settings

LaunchMemory = tuple[Sequence[Argument], Sequence[Allocation]]
MOST_BYTES_COPIED = 1 << 28


class SecondOrder(Observer):
    """A copy of GM. It is the last observer of the first run, and the only one of the second."""

    def __init__(self, memory: LaunchMemory) -> None:
        self.arguments, self.allocations = deepcopy(memory)
        self._tags: list[Array | None] | None = None  # a host program sets its own, as the first run starts

    def on_start(self, machine: Machine) -> None:
        if self._tags is None:
            self._tags = [deepcopy(memory.uninit_tags) for memory in machine.allocations]
            return
        machine.history.polling.is_latest_first = True
        for memory, tags in zip(machine.allocations, self._tags, strict=True):
            if memory.uninit_tags is not None and tags is not None:
                memory.uninit_tags[:] = tags


def copy_if_it_may_poll(
    source: Source, name: str, blocks: int, settings: Settings, memory: LaunchMemory
) -> SecondOrder | None:
    """To be called before the launch."""
    cores = source.facts(name, settings.tiling_key).cores
    if blocks * sum(cores) == 1 or sum(map(_size, (*memory[0], *memory[1]))) > MOST_BYTES_COPIED:
        return None
    may_poll = any(has_loop_on_memory(source.kernel(name, kind)) for kind in cores.kinds)
    return SecondOrder(memory) if may_poll else None


def report_second_order(first: Machine, second: Machine | None, kernel: Location) -> None:
    """The outputs stay those of the first."""
    if second is None:
        message = f"a loop waits on several flags, and with over {MOST_BYTES_COPIED >> 20} MiB of GM one order is tried"
        first.ledger.add(Finding("limit", "note", message, kernel, help="use a smaller size"))
        return
    for finding in second.findings:
        if exit_status([finding]):
            context = ", ".join(filter(None, ("with the latest flag seen first", finding.context)))
            first.ledger.add(replace(finding, context=context))


def _size(argument: Argument) -> int:
    if isinstance(argument, TensorList):
        return sum(map(_size, argument.tensors))
    whole = argument.whole if isinstance(argument, ArrayView) else argument
    return whole.data.size if isinstance(whole, Allocation) else 0
