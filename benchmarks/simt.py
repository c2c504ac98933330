"""A SIMT gather through a random permutation, over whole-array NumPy, with every check on."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from speed import best, ratio

import ascinterp

ELEMENTS = 1 << 22
THREADS = 1024
TARGET = 30
LAUNCHES = {
    "in_a_loop": {"blocks": 64},
    "one_each": {"blocks": ELEMENTS // THREADS, "threads": THREADS},
}


def main() -> int:
    random = np.random.default_rng(0)
    x, index = random.standard_normal(ELEMENTS, np.float32), random.permutation(ELEMENTS).astype(np.int32)
    program = ascinterp.load(Path(__file__).with_suffix(".asc"))
    lines = []
    for kernel, shape in LAUNCHES.items():
        y = np.zeros(ELEMENTS, np.float32)
        launch = partial(program.launch, kernel, x, index, y, ELEMENTS, **shape)
        lines.append(ratio(f"gather, {kernel}", *best(3, launch, lambda: 2 * x[index]), TARGET))
        np.testing.assert_array_equal(y, 2 * x[index])
        print(lines[-1].text)
    return int(not all(line.is_met for line in lines))


if __name__ == "__main__":
    sys.exit(main())
