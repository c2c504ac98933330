"""The shapes that break epilogues. They are swept wherever a case leaves the matrix or its tiles open."""

from collections.abc import Mapping

NAMES = ("m", "n", "baseM", "baseN")
EPILOGUE_SIZES = (*NAMES, "k", "groups")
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


def awkward_shapes(given: Mapping[str, object], n_multiple: int) -> list[tuple[str, dict[str, int]]]:
    """Values for the sizes that are not `given`, each with its purpose. M and N follow a tile given as a number."""
    shapes: list[tuple[str, dict[str, int]]] = []
    is_as_meant = n_multiple == 1 and given.keys().isdisjoint(NAMES)
    for purpose, ((base_m, base_n), (whole_m, rest_m), (whole_n, rest_n)) in SHAPES.items():
        base_m, base_n = _number(given.get("baseM"), base_m), _number(given.get("baseN"), base_n)
        n = whole_n * base_n + rest_n
        values = (whole_m * base_m + rest_m, n + -n % n_multiple, base_m, base_n)
        shape = {name: value for name, value in zip(NAMES, values, strict=True) if name not in given}
        if all(shape != other for _, other in shapes):
            shapes.append((purpose * is_as_meant, shape))
    return shapes


def _number(value: object, otherwise: int) -> int:
    text = str(value)
    return int(text) if text.isdecimal() and len(text) < 10 else otherwise
