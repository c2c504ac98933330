import random
from itertools import product

import numpy as np

from ascinterp.machine.memory import Memory
from ascinterp.machine.region import Region, Scattered

BUFFER = Memory("GM", np.zeros(1024, np.uint8), "x", 0, unwritten=False, owner=None).whole


def random_region(rng):
    """A region, and its bytes by plain enumeration."""
    length = rng.randint(1, 6)
    if rng.random() < 0.3:
        starts = [rng.randrange(200, 280) for _ in range(rng.randint(1, 5))]
        region = Scattered(BUFFER, np.array(starts), length)
    else:
        start = rng.randrange(200, 260)
        steps = tuple((rng.randint(1, 4), rng.randint(-12, 24)) for _ in range(rng.randint(0, 2)))
        starts = [start + sum(moves) for moves in product(*([i * step for i in range(n)] for n, step in steps))]
        region = Region(BUFFER, start, length, steps)
    return region, {start + byte for start in starts for byte in range(length)}


def test_regions_overlap_exactly_where_their_bytes_do():
    rng = random.Random(1)
    for _ in range(2000):
        (one, ours), (other, theirs) = random_region(rng), random_region(rng)
        assert (one.low, one.high) == (min(ours), max(ours) + 1)
        assert not one.dense or len(ours) == one.high - one.low
        shared = one.overlap(other)
        if ours & theirs:
            assert shared[0] == min(ours & theirs) and set(range(*shared)) <= ours & theirs
        else:
            assert shared is None
