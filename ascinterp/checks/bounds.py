"""Every access stays inside its buffer and its memory."""

from ascinterp.machine.events import Observer
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region


class Bounds(Observer):
    def on_access(self, pipe: Pipe, region: Region, mode: str) -> None:
        buffer = region.buffer
        end = min(buffer.end, buffer.memory.data.size)
        if region.low < buffer.start or region.high > end:
            message = (
                f"{pipe.name} would {mode} bytes {region.low - buffer.start}..{region.high - buffer.start} "
                f"of `{buffer.name}`, which has {end - buffer.start}"
            )
            raise pipe.core.fault("out-of-bounds", message)
