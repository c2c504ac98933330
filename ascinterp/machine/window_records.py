"""Gives the history the accesses that went through windows, as if each had been announced in its turn."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.machine.history.cache import DataCache
from ascinterp.machine.memory import Memory
from ascinterp.machine.region import Region, Scattered
from ascinterp.machine.windows import WINDOW_BITS, ScalarWindow, WindowLog

if TYPE_CHECKING:
    from ascinterp.machine.core import Core
    from ascinterp.machine.pipe import Pipe

FEWEST_IN_BULK = 24
_NUMBER_MASK = (1 << WINDOW_BITS) - 1


class _Uses(NamedTuple):
    """Those of one window."""

    window: ScalarWindow
    places: Array  # in the log
    offsets: Array
    visits: Array


def record_windows(core: Core) -> None:
    """The windows stay open."""
    log, pipe = core.state(WindowLog), core.pipes["S"]
    if not log.entries:
        return
    stacks = core.stack, pipe.stack
    uses = _uses(pipe, log) if len(log.entries) >= FEWEST_IN_BULK else None
    if uses and _are_plain(uses):
        _record_in_bulk(core, uses, len(log.entries))
    else:
        for entry in log.entries:
            _record_one(core, log.windows[entry & _NUMBER_MASK], entry >> WINDOW_BITS)
    core.machine.accesses_through_windows += len(log.entries)
    log.entries.clear()
    core.stack, pipe.stack = stacks


def _record_one(core: Core, window: ScalarWindow, offset: int) -> None:
    window.uses += 1
    core.stack = window.stack[0], window.stack[1]  # a new object, as each visit makes
    core.pipes["S"].access_in_scalar_code(Region(window.buffer, offset, window.size), window.mode, window.access_path)


def _uses(pipe: Pipe, log: WindowLog) -> list[_Uses]:
    """In the order of each window's last."""
    entries = np.array(log.entries, np.int64)
    numbers = entries & _NUMBER_MASK
    found = []
    for number, window in enumerate(log.windows):
        if (places := np.flatnonzero(numbers == number)).size:
            site = window.stack[0]
            alike = [other.stack[0] is site for other in log.windows]  # one statement may use several
            counts = np.cumsum(np.take(alike, numbers))[places] if sum(alike) > 1 else np.arange(1, places.size + 1)
            found.append(_Uses(window, places, entries[places] >> WINDOW_BITS, pipe.visits[site] + counts))
    return sorted(found, key=lambda uses: uses.places[-1])


def _are_plain(all_uses: Sequence[_Uses]) -> bool:
    """Whether any two accesses to GM are to the same bytes or to others, and each is aligned."""
    sizes: dict[Memory, int] = {}
    for window, _, offsets, _ in all_uses:
        memory = window.buffer.memory
        if np.bitwise_or.reduce(offsets) % window.size:
            return False
        if not memory.owner and sizes.setdefault(memory, window.size) != window.size:
            return False
    return True


def _record_in_bulk(core: Core, all_uses: Sequence[_Uses], count: int) -> None:
    pipe = core.pipes["S"]
    in_gm: dict[Memory, list[_Uses]] = defaultdict(list)
    for uses in all_uses:
        window = uses.window
        window.uses += uses.places.size
        core.stack = window.stack
        for notify in core.machine.events.repeated_access:
            notify(pipe, Scattered(window.buffer, uses.offsets, window.size), window.mode)
        if window.buffer.memory.owner:
            _record_on_chip(core, uses)
        else:
            in_gm[window.buffer.memory].append(uses)
        pipe.visit = pipe.visits[window.stack[0]] = uses.visits.item(-1)
    for group in in_gm.values():
        _record_in_gm(core, group)
    pipe.clock[pipe.index] = pipe.count = pipe.count + count
    pipe.program_order = core.issued = core.issued + count


def _record_on_chip(core: Core, uses: _Uses) -> None:
    pipe, window = core.pipes["S"], uses.window
    offsets, last = _last_of_each(uses.offsets)
    places = uses.places[last] + 1
    times = np.array([pipe.count + places, core.issued + places, uses.visits[last]])
    history = core.machine.history.on_chip[window.buffer.memory]
    history.record_elements(pipe, window.buffer, window.size, window.mode, window.access_path, offsets, times)


def _record_in_gm(core: Core, group: Sequence[_Uses]) -> None:
    """Each element keeps its last write, and its last read if that came later."""
    pipe, cache = core.pipes["S"], core.state(DataCache)
    memory = group[0].window.buffer.memory
    offsets = np.concatenate([uses.offsets for uses in group])
    owners = np.repeat(np.arange(len(group)), [uses.places.size for uses in group])
    if len(group) > 1:
        order = np.concatenate([uses.places for uses in group]).argsort(kind="stable")
        offsets, owners = offsets[order], owners[order]
    is_write = np.take([uses.window.mode == "write" for uses in group], owners)
    cache.touch_lines(pipe, memory, offsets, is_write, owners, [uses.window.stack for uses in group])

    written, last_write = _last_of_each(offsets[is_write])
    touched, last = _last_of_each(offsets) if not is_write.all() else (offsets[:0], owners[:0])
    for mode, elements, by in (("write", written, owners[is_write][last_write]), ("read", touched, owners[last])):
        for number, (window, *_) in enumerate(group):
            if window.mode == mode and (own := elements[by == number]).size:
                core.stack, pipe.access_path = window.stack, window.access_path
                region = Scattered(window.buffer, own, window.size)
                core.machine.history.gm[memory].record_many(cache.access(pipe, region, mode), region)
    pipe.access_path = ""


def _last_of_each(offsets: Array) -> tuple[Array, Array]:
    """The distinct offsets in order, and the place of the last of each."""
    order = offsets.argsort(kind="stable")
    in_order = offsets[order]
    is_last = np.append(in_order[1:] != in_order[:-1], True)[: offsets.size]
    return in_order[is_last], order[is_last]
