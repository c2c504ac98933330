"""Reading and writing the tags that shadow a memory's bytes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.machine.memory import Memory
from ascinterp.machine.region import Region
from ascinterp.machine.undefined import UNWRITTEN
from ascinterp.spec.chips import BLOCK_BYTES

if TYPE_CHECKING:
    from ascinterp.machine.core import Core

_ZEROES = memoryview(bytes(1 << 19))
WORTH_REMEMBERING = 256  # bytes


def is_defined(memory: Memory, low: int, high: int) -> bool:
    """A quick test of a whole range, by memcmp. A range too long for it counts as suspect."""
    tags = memory.tag_bytes
    if tags is None or memory.defined.get(low, low) >= high:
        return True
    if high - low > len(_ZEROES) or not tags.startswith(_ZEROES[: high - low], low):
        return False
    if memory.owner and high - low >= WORTH_REMEMBERING:  # the next tile will come to the same place
        memory.defined[low] = high
    return True


def has_tags(region: Region) -> bool:
    """Whether any of its bytes is undefined."""
    memory = region.buffer.memory
    if memory.uninit_tags is None or is_defined(memory, region.low, region.high):
        return False
    tags = region.get(memory.uninit_tags)
    return bool(tags.any()) if tags.size > len(_ZEROES) else not tags.tobytes().startswith(_ZEROES[: tags.size])


def read_tags(core: Core, region: Region) -> Array | None:
    """The region's tags, shaped like its data, or None if all of it is defined."""
    memory = region.buffer.memory
    if memory.uninit_tags is None or not has_tags(region):
        return None
    tags = region.get(memory.uninit_tags).copy()
    unwritten = np.flatnonzero(tags == UNWRITTEN)
    if unwritten.size:
        offsets = region.starts()[unwritten // region.length] + unwritten % region.length
        padding = _is_padding(memory.uninit_tags, offsets)
        for is_padding in (True, False):
            if (chosen := padding == is_padding).any():
                what = f"`{region.buffer.name}` ({memory.kind} {int(offsets[chosen.argmax()]):#06x})"
                tags.put(unwritten[chosen], core.machine.origins.tag(what, core.stack, is_padding, region.buffer))
    return tags


def _is_padding(tags: Array, offsets: Array) -> Array:
    """Whether each byte shares its block with a written one. Neighbouring offsets share one look at the block."""
    blocks = offsets // BLOCK_BYTES
    is_first = np.append(True, blocks[1:] != blocks[:-1])
    neighbours = tags.take(blocks[is_first, None] * BLOCK_BYTES + np.arange(BLOCK_BYTES), mode="clip")
    has_written = neighbours.min(axis=1) == 0
    return np.asarray(has_written[np.cumsum(is_first) - 1])


def write_tags(core: Core, region: Region, tags: Array | None) -> None:
    memory = region.buffer.memory
    if tags is not None and memory.is_workspace:
        memory.keep_tags()
    elif tags is not None and memory.kind == "GM":
        # Reported here once; from now on the bytes count as written, so that nothing cascades.
        if worst := int(tags.max()):
            core.use_undefined(worst, "GM")
        tags = None
    if memory.uninit_tags is None:
        return
    if tags is not None:
        memory.mark_uninit()
        region.put(memory.uninit_tags, tags)
    elif not memory.owner or not is_defined(memory, region.low, region.high):
        region.put(memory.uninit_tags, 0)
