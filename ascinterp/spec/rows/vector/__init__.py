"""Vector calls on LocalTensor."""

from ascinterp.spec.rows.vector import (
    arithmetic,
    casts,
    compare,
    dequantise,
    fills,
    gather,
    library,
    masks,
    maths,
    norms,
    philox,
    reduce,
    rows,
    sort,
    top_k,
    transpose,
)

_MODULES = (
    arithmetic,
    casts,
    compare,
    dequantise,
    fills,
    gather,
    library,
    masks,
    maths,
    norms,
    philox,
    reduce,
    rows,
    sort,
    top_k,
    transpose,
)
ROWS = [row for module in _MODULES for row in module.ROWS]
