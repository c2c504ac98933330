"""Nothing writes to an array that its owner has made read-only."""

from collections.abc import Sequence

from ascinterp.checks.wording import place
from ascinterp.machine.events import Observer
from ascinterp.machine.memory import Buffer
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region


class ReadOnlyArrays(Observer):
    can_skip_repeats = True

    def __init__(self) -> None:
        self.read_only: list[Buffer] = []
        self.writable: list[Buffer] = []  # the other views of the same memories

    def would_object(self, pipe: Pipe, region: Region, mode: str) -> bool:
        views = () if mode == "read" else _of(self.read_only, region)
        return any(view.start < region.high and region.low < view.end for view in views)

    def on_reach(self, pipe: Pipe, region: Region, mode: str) -> None:
        if mode == "read" or region.buffer.memory.owner:
            return
        # An address that was a plain number names no array, so its bytes decide.
        is_plain = region.buffer not in self.read_only
        if is_plain and any(
            view.start <= region.low and region.high <= view.end for view in _of(self.writable, region)
        ):
            return
        for view in _of(self.read_only, region) if is_plain else [region.buffer]:
            if region.overlap(Region(view, view.start, view.size)):
                raise pipe.core.fault(
                    "out-of-bounds",
                    f"{pipe.name} writes to `{view.name}`, which is read-only",
                    label=f"{pipe.name} writes {place(view.memory, region.low, region.high)}",
                    help=f"if the kernel should change `{view.name}`, pass a writable array, such as a copy",
                    buffers=[view.name],
                )


def _of(views: Sequence[Buffer], region: Region) -> list[Buffer]:
    return [view for view in views if view.memory is region.buffer.memory]
