"""Issues a call that reads its sources, works in scratch space, and then writes its results."""

from collections.abc import Callable, Iterator, Sequence

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array, DType
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.tape import batching_of, repeatable
from ascinterp.ops.scratch import destroy
from ascinterp.ops.vector.operands import Operand, issue

Stages = Iterator[None]  # a generator that yields once, between its last read and its first write
Run = Callable[[Pipe], Stages]


def issue_stages(
    core: Core, instructions: Sequence[str], dtype: DType, repeats: int, run: Run, destroyed: Sequence[Region]
) -> None:
    vector = core.pipes["V"]
    started: list[Stages] = []  # made by the operation itself, so that it can be run again
    for region in destroyed:
        if region.buffer is core.memory("UB").whole:
            _check_stack(core, region)

    def start(pipe: Pipe) -> None:
        started.append(run(pipe))
        next(started[-1], None)

    def finish(pipe: Pipe) -> None:
        next(started.pop(), None)

    def whole(pipe: Pipe) -> None:
        start(pipe)
        destroy(pipe, destroyed)
        finish(pipe)

    if vector.in_order or not destroyed:
        issue(core, instructions, dtype, repeats, repeatable(whole) if batching_of(run) else whole)
        return
    # The SDK puts barriers between a call's own steps. Only the first and the last can race with its neighbours.
    issue(core, instructions, dtype, repeats, start)
    vector.barrier()
    vector.issue(destroy, destroyed)
    vector.barrier()
    vector.issue(finish)


def _check_stack(core: Core, region: Region) -> None:
    left = max(core.chip.memories["UB"] - core.chip.stack_gap - region.low, 0)
    if left < region.length:
        message = (
            f"{core.stack[0].callee} needs {region.length} bytes of scratch space, but the TPipe leaves {left} of UB"
        )
        raise core.fault("out-of-bounds", message, help="allocate less, or pass the call a buffer of your own")


def rearranging(target: Operand, origin: Operand, arrange: Callable[[Array], Array]) -> Run:
    """Only moves lanes, and so their tags. `arrange` returns a new array."""

    @repeatable
    def run(pipe: Pipe) -> Stages:
        values, tags = origin.load(pipe)
        values, tags = arrange(values), None if tags is None else arrange(tags)
        yield
        target.store(pipe, values, tags)

    return run
