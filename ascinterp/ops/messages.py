"""Copies that go with the messages by which vector cores ask their cube core for work."""

from collections.abc import Callable

from ascinterp.machine.core import Core
from ascinterp.machine.mailboxes import Errands
from ascinterp.machine.memory import Address, Tensor
from ascinterp.machine.pipe import Channel, Pipe
from ascinterp.machine.region import Region
from ascinterp.ops.registry import op
from ascinterp.ops.system import Workspace


@op("messages.CopyOut")
def copy_out(core: Core, dst: Address, src: Address, rows: int, bytes: int, dstStride: int, srcStride: int) -> None:
    """Clears the queues of dav-3510, and posts to them. A stride goes from row to row, so 0 repeats one."""
    target = Region(dst.buffer, dst.offset, bytes, ((rows, dstStride),) if rows > 1 else ())
    source = Region(src.buffer, src.offset, bytes, ((rows, srcStride),) if rows > 1 else ())
    core.pipes["MTE3"].issue(Pipe.copy, target, source)


def is_by_message(core: Core, dst: Tensor) -> bool:
    """Whether this is a vector core's copy to a TSCM buffer, in a kernel whose cube core serves messages."""
    is_to_tscm = core.kind == "vector" and getattr(dst.buffer.owner, "position", "") == "TSCM"
    return is_to_tscm and core.machine.grid.cubes > 0 and core.machine.state(Workspace).address is not None


def ask_cube(core: Core, copy: Callable[[Core], None]) -> None:
    """The cube core makes the copy in its turn among this core's messages, after the copies that MTE3 has by now."""
    cube, stack, sent = core.group[0], core.stack, Channel("a vector core's message")
    core.pipes["MTE3"].signal(sent)

    def run() -> None:
        own, cube.stack = cube.stack, stack
        cube.pipes["MTE2"].wait(sent)
        copy(cube)
        cube.order(cube.pipes["MTE2"], cube.pipes["MTE1"])
        cube.stack = own

    core.state(Errands).append((core.issued, run))
