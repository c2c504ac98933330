"""A view has the size that it was asked for. A write past that is reported once it costs some tensor its data.

Kernels often reach past a view and do no harm: into unused or finished bytes, or over several views on purpose.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from ascinterp.checks.wording import place
from ascinterp.machine.core import Core
from ascinterp.machine.events import Observer
from ascinterp.machine.memory import Buffer, SizedView
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.stack import Stack
from ascinterp.machine.tags import is_defined


@dataclass
class _Excess:
    """What the last write through a view put past its end."""

    high: int
    stack: Stack
    is_read: bool = False


class _Loss(NamedTuple):
    """Bytes that `victim` wrote, and that hold another tensor's data because `view` was overrun."""

    bytes: Region
    victim: Buffer
    view: SizedView
    excess: _Excess


@dataclass
class _Arena:
    """A buffer that has views."""

    whole: Buffer
    unread: set[Buffer] = field(default_factory=set)  # the views whose last access was a write
    excesses: dict[SizedView, _Excess] = field(default_factory=dict)
    losses: list[_Loss] = field(default_factory=list)

    @property
    def views(self) -> list[SizedView]:
        return list((self.whole.views or {}).values())

    def parts(self, low: int, high: int) -> list[Buffer]:
        """The tensors that may hold these bytes, and start no lower."""
        return [*(view for view in self.views if low <= view.low < high), self.whole]

    def is_boundary(self, offset: int) -> bool:
        """An access that ends where a view does is likely meant to cover it."""
        return offset == self.whole.end or any(view.high == offset for view in self.views)


def _arenas(core: Core) -> dict[int, _Arena]:
    """By the buffer's start, so that a queue's buffers do not pile up."""
    return {}


class ViewSizes(Observer):
    can_skip_repeats = True

    def __init__(self) -> None:
        self._is_listening = False

    def on_view(self, core: Core, view: SizedView) -> None:
        if not self._is_listening:  # most kernels make no view, and pay nothing
            self._is_listening = True
            core.machine.events.access.append(_on_access)
        arenas, whole = core.state(_arenas), view.whole
        if whole.start not in arenas or arenas[whole.start].whole is not whole:
            arenas[whole.start] = _Arena(whole)

    def would_object(self, pipe: Pipe, region: Region, mode: str) -> bool:
        arena = _arena_of(pipe.core, region.buffer)
        return bool(arena and (arena.excesses or arena.losses))

    def on_repeated_access(self, pipe: Pipe, region: Region, mode: str) -> None:
        _on_access(pipe, region, mode)


def _arena_of(core: Core, buffer: Buffer) -> _Arena | None:
    whole = buffer.whole
    arena = core.state(_arenas).get(whole.start) if whole.views else None
    return arena if arena and arena.whole is whole else None


def _on_access(pipe: Pipe, region: Region, mode: str) -> None:
    buffer = region.buffer
    if not (arena := _arena_of(pipe.core, buffer)):
        return
    overrun = buffer if isinstance(buffer, SizedView) and region.high > buffer.high else None
    if mode == "read":
        arena.unread.discard(buffer)
        if overrun:
            arena.unread.difference_update(arena.parts(overrun.high, region.high))
        if arena.excesses or arena.losses:
            _read(pipe.core, arena, region)
    else:
        if arena.excesses or arena.losses:
            _overwrite(arena, region)
        if overrun:
            _write_past(arena, overrun, region, _Excess(region.high, pipe.core.stack))
        arena.unread.add(buffer)


def _read(core: Core, arena: _Arena, region: Region) -> None:
    for view, excess in arena.excesses.items():
        excess.is_read |= region.low < excess.high and view.high < region.high
    for loss in arena.losses:
        is_through_victim = loss.victim is region.buffer and (loss.victim is loss.view or region.low >= loss.view.high)
        if is_through_victim and region.overlap(loss.bytes):
            _report(core, loss)
            arena.losses.clear()
            return


def _overwrite(arena: _Arena, region: Region) -> None:
    """Any write mends the losses that it covers, and may land on what a view has put past its end."""
    writer = region.buffer
    arena.losses = [
        loss for loss in arena.losses if (loss.view is writer is not loss.victim) or not region.overlap(loss.bytes)
    ]
    for view, excess in list(arena.excesses.items()):
        if view is not writer and view.high <= region.low < excess.high:
            del arena.excesses[view]
            is_partial = region.low > view.high or region.high < excess.high
            if not (arena.is_boundary(excess.high) and (excess.is_read or is_partial)):
                lost = Region(view, region.low, min(region.high, excess.high) - region.low)
                arena.losses.append(_Loss(lost, view, view, excess))


def _write_past(arena: _Arena, view: SizedView, region: Region, excess: _Excess) -> None:
    earlier = arena.excesses.get(view)
    start = earlier.high if earlier else view.high  # up to there, the bytes are its own
    arena.excesses[view] = earlier if earlier and earlier.high > excess.high else excess
    for victim in arena.parts(view.high, region.high):
        low, high = (victim.low, victim.high) if isinstance(victim, SizedView) else (victim.start, victim.end)
        low, high = max(low, start, region.low), min(high, region.high)
        is_meant = victim not in arena.unread and arena.is_boundary(region.high)
        if low < high and not is_meant and is_defined(view.memory, low, low + 1):
            lost = Region(view, low, high - low)
            if region.overlap(lost):
                arena.losses.append(_Loss(lost, victim, view, excess))


def _report(core: Core, loss: _Loss) -> None:
    view, lost = loss.view, place(loss.view.memory, loss.bytes.low, loss.bytes.high)
    fate = "another tensor has overwritten" if loss.victim is view else "that write has replaced"
    core.report(
        "out-of-bounds",
        f"this writes {loss.excess.high - view.high:,} bytes past the end of the view `{view.label}`, "
        f"which has {view.high - view.low:,}",
        exemption="past-a-view",
        stack=loss.excess.stack,
        related=[
            core.related(view.made_at, f"`{view.label}` is {place(view.memory, view.low, view.high)}"),
            core.related(core.stack, f"this reads {lost}, which {fate}"),
        ],
        help="make the view as long as the call writes, and move the views behind it",
        buffers=[view.name],
    )
