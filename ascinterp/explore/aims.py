"""What a launch would try out, as far as its forecast tells, and what each such thing is worth."""

import math
import struct
from collections.abc import Hashable

from ascinterp.explore.space import Candidate, Forecast

Aims = dict[Hashable, float]

CONVINCING = "bears out a guess"  # only a launch that passes meets this aim
LONG_ROW = 1 << 16  # elements: more than any tile holds
FULL_CHIP = 32  # blocks
_MOST_WORDS = 96
_UB_BYTES = 1 << 18  # no chip has more


def tiling_words(forecast: Forecast) -> tuple[int, ...]:
    count = min(len(forecast.tiling) // 4, _MOST_WORDS)
    return struct.unpack_from(f"<{count}I", forecast.tiling)


def outline(forecast: Forecast) -> frozenset[Hashable]:
    """The key, the blocks, and which of the tiling's numbers are 0, 1 or more. Where it changes is a threshold."""
    words = ((place, min(word, 2)) for place, word in enumerate(tiling_words(forecast)))
    return frozenset([("key", forecast.key), ("blocks", _block_class(forecast.blocks)), *words])


def _block_class(blocks: int) -> int:
    return 2 if blocks >= FULL_CHIP else int(blocks > 1)


def aims(candidate: Candidate, is_at_threshold: bool) -> Aims:
    space, lengths, forecast = candidate
    if forecast.crash:
        return {("crash", forecast.crash): 1000}
    key, size, row = forecast.key, math.prod(forecast.shape), (forecast.shape or (1,))[-1]
    blocks, load = _block_class(forecast.blocks), forecast.byte_count // forecast.blocks
    ragged = bool(row % 8), bool(size % 8)
    # More than UB holds takes a second tile, and three times that comes back to the first buffer.
    tiles = (load > _UB_BYTES) + (load > 3 * _UB_BYTES)
    found: Aims = {
        ("key", key): 40,
        ("types", space.types): 6,
        ("key and types", key, space.types): 2,
        ("ragged types", space.types, ragged[1], blocks > 0): 2,
        ("blocks", key, blocks): 6,
        ("ragged", key, blocks, ragged): 5,
        ("one element", key, size == 1): 6,
        ("more cores than work", key, forecast.blocks > size // row, forecast.blocks > size): 3,
        ("even shares", key, blocks, size % forecast.blocks == 0): 2,
        ("long row", key, row > LONG_ROW): 8,
        ("many rows", key, (size // row > 255) + (size // row > 4095) + (size // row > 65535)): 5,
        ("tiles", key, tiles): 14,
        ("load", key, load.bit_length() // 2): 2,
        ("tail", key, size % 64 if size % 64 in (0, 1, 63) else 2 + size % 2): 1,
        ("lengths", space, tuple(length.bit_length() // 3 for length in lengths)): 0.3,
    }
    found |= {("trait", key, trait): 3 / len(space.traits) for trait in space.traits}
    words = tiling_words(forecast)
    found |= {("word", key, place, min(word, 3)): 1.5 / math.sqrt(len(words)) for place, word in enumerate(words)}
    # A number in the tiling that is a multiple of a block may be the length of a tile.
    pairs = [(length, word) for length in {size, row} for word in words if 32 <= word < length and word % 8 == 0]
    rests = {(length + 1) % word - 1 for length, word in pairs}
    found |= {("last tile", key, rest): 7 for rest in rests & {-1, 0, 1}}
    if candidate.is_convincing:
        found[CONVINCING] = 14
    if is_at_threshold:
        found["threshold", outline(forecast)] = 4
    if lengths in space.own:
        found["own", key] = 2
    return found


def cost(forecast: Forecast) -> float:
    """It grows slowly, so that a large launch has its turn once the small ones promise little."""
    return 1 + math.log2(1 + forecast.elements / 2048) / 4 + math.log2(1 + forecast.elements) / 50
