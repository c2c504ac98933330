"""Many elements or lanes in one short line."""

from collections.abc import Callable

import numpy as np

from ascinterp.machine.dtypes import Array

EDGE = 4  # elements shown at each end of a long list
MOST_RANGES = 8


def elements_text(texts: Callable[[range], list[str]], undefined: Array, most: int = 2 * EDGE) -> str:
    """Of more than `most`, both ends. A ? stands for each that nothing wrote."""

    def show(indices: range) -> str:
        return " ".join("?" if undefined[index] else text for index, text in zip(indices, texts(indices), strict=True))

    if undefined.size <= most:
        return f"[{show(range(undefined.size))}]"
    text = f"[{show(range(EDGE))} ... {show(range(undefined.size - EDGE, undefined.size))}]"
    return text + (f", unwritten: {ranges_text(undefined)}" if undefined.any() else "")


def mask_text(lanes: Array) -> str:
    active = np.count_nonzero(lanes)
    return f"mask, {active} of {lanes.size} lanes" + (f": {ranges_text(lanes)}" if 0 < active < lanes.size else "")


def ranges_text(chosen: Array) -> str:
    edges = np.flatnonzero(np.diff((chosen != 0).astype(np.int8), prepend=0, append=0)).reshape(-1, 2)
    runs = [str(start) if end == start + 1 else f"{start}-{end - 1}" for start, end in edges[:MOST_RANGES].tolist()]
    return ", ".join(runs + ["..."] * (len(edges) > len(runs)))
