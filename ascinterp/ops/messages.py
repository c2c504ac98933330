"""The copy by which a vector core of dav-3510 clears Matmul's message queues, and posts to them."""

from ascinterp.machine.core import Core
from ascinterp.machine.memory import Address
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.ops.registry import op


@op("messages.CopyOut")
def copy_out(core: Core, dst: Address, src: Address, rows: int, bytes: int, dstStride: int, srcStride: int) -> None:
    """A stride goes from the start of a row to that of the next, so 0 repeats one."""
    target = Region(dst.buffer, dst.offset, bytes, ((rows, dstStride),) if rows > 1 else ())
    source = Region(src.buffer, src.offset, bytes, ((rows, srcStride),) if rows > 1 else ())
    core.pipes["MTE3"].issue(Pipe.copy, target, source)
