"""The shapes that break epilogues. They are swept wherever a case leaves the matrix or its tiles open."""

from collections.abc import Mapping, Sequence

NAMES = ("m", "n", "baseM", "baseN")
EPILOGUE_SIZES = (*NAMES, "k", "groups")
FRACTAL = 16
SMALL, LARGE = (32, 128), (256, 256)  # tiles; the large one fills L0C, and leaves the least UB for a stage

# The tile, then M and N, each as whole tiles and a remainder. The simplest come first, and those with a tail have a
# whole tile too, so that the first to fail tells most.
SHAPES = {
    "one tile": (SMALL, (1, 0), (1, 0)),
    "several tiles": (SMALL, (3, 0), (2, 0)),
    "tail tiles": (SMALL, (1, 10), (1, 48)),  # rows are multiples of 32 bytes in 16-bit types and wider
    "odd M": (SMALL, (1, 7), (1, 0)),
    "one row": (SMALL, (0, 1), (1, 0)),  # the second AIV has none
    "odd blocks": (SMALL, (1, 0), (1, 24)),  # rows are multiples of 32 bytes in 32-bit types, but not in narrower ones
    "ragged N": (SMALL, (1, 1), (1, 77)),
    "tiny": (SMALL, (0, 3), (0, 5)),  # less than one 32-byte block
    "several stages": (LARGE, (1, 3), (1, 0)),
}


def awkward_shapes(given: Mapping[str, Sequence[object]], n_multiple: int) -> list[tuple[str, dict[str, int]]]:
    """Values for the sizes that are not `given`, each with its purpose. M and N follow a tile given as a number."""
    shapes: list[tuple[str, dict[str, int]]] = []
    is_as_meant = n_multiple == 1 and given.keys().isdisjoint(NAMES)
    for purpose, ((base_m, base_n), (whole_m, rest_m), (whole_n, rest_n)) in SHAPES.items():
        tall, wide = _largest(given, "baseM"), _largest(given, "baseN")
        base_m = tall or min(base_m, _room_beside(wide or base_n))
        base_n = wide or min(base_n, _room_beside(base_m))
        n = whole_n * base_n + rest_n
        values = (whole_m * base_m + rest_m, n + -n % n_multiple, base_m, base_n)
        shape = {name: value for name, value in zip(NAMES, values, strict=True) if name not in given}
        if all(shape != other for _, other in shapes):
            shapes.append((purpose * is_as_meant, shape))
    return shapes


def _largest(given: Mapping[str, Sequence[object]], name: str) -> int:
    """Of a size that is given as numbers, or as another such size, as in `baseN = "n"`. Otherwise 0."""
    texts = [str(number) for value in given.get(name, ()) for number in given.get(str(value), [value])]
    return max((int(text) for text in texts if text.isdecimal() and len(text) < 10), default=0)


def _room_beside(side: int) -> int:
    """The longest other side of a tile that fits L0C. Both are padded to whole fractals."""
    return max(LARGE[0] * LARGE[1] // (side + -side % FRACTAL) // FRACTAL, 1) * FRACTAL
