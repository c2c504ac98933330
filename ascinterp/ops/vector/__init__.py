"""Vector calls on LocalTensor. Importing a module registers its operations."""

from ascinterp.ops.vector import (
    arithmetic,
    compare,
    dequantise,
    gather,
    library,
    masks,
    norms,
    philox,
    reduce,
    rows,
    sort,
    top_k,
    transpose,
)

__all__ = [
    "arithmetic",
    "compare",
    "dequantise",
    "gather",
    "library",
    "masks",
    "norms",
    "philox",
    "reduce",
    "rows",
    "sort",
    "top_k",
    "transpose",
]
