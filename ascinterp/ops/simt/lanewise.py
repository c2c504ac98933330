"""Finds the function behind a call that each thread makes by itself."""

from collections.abc import Callable

import numpy as np

from ascinterp import ir
from ascinterp.machine.dtypes import Array, dtype_of


def lanewise(call: ir.Intrinsic) -> Callable[..., Array] | None:
    """It takes `call.arguments` in order, each an array or one number, and returns an array of the result's type."""
    if call.op != "simt.MulHi" or not call.result:
        return None
    type = dtype_of(call.result.type)
    return lambda x, y: np.asarray(np.asarray(x, object) * np.asarray(y, object) >> type.bits).astype(type.numpy)
