"""What host memory holds until something writes it, so that it is neither zero nor mistaken for data."""

import numpy as np

from ascinterp.machine.dtypes import Array

# A quiet NaN as a float, and in each half as a half or a bfloat16_t. link.cpp fills new memory with it.
POISON = 0xFFD7FFE5
# In a longer copy, random data may hold the word by chance, so it counts only beside another.
_MOST_BYTES_FOR_A_LONE_WORD = 1 << 16


def poisoned(data: Array, unwritten: Array, address: int) -> Array:
    """The bytes to put at a host address, with poison in place of the unwritten ones."""
    phase = address % 4
    pattern = np.full(data.size // 4 + 2, POISON, np.uint32).view(np.uint8)[phase : phase + data.size]
    return np.where(unwritten, pattern, data)


def find_poison(data: Array, address: int) -> Array | None:
    """Which of the bytes from a host address are still unwritten; None if none is."""
    first = min(-address % 4, data.size)
    last = first + (data.size - first) // 4 * 4
    words = data[first:last].view(np.uint32) == POISON
    if data.size > _MOST_BYTES_FOR_A_LONE_WORD and words.any():
        words &= np.roll(words, 1) | np.roll(words, -1)
    if not words.any():
        return None
    unwritten = np.zeros(data.size, bool)
    unwritten[first:last] = words.repeat(4)
    return unwritten
