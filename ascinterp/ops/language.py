"""Operations of the language itself."""

import numpy as np

from ascinterp.errors import UsageError
from ascinterp.machine.core import Core
from ascinterp.machine.numbers import UninitValue
from ascinterp.ops.registry import NotModelled, op


@op("language.TaskType", "language.asc_vf_call")
def settled_by_the_front_end(core: Core) -> None:
    """A task type has chosen the cores before the launch, and asc_vf_call has become an ir.Call."""


@op("language.TilingKey")
def tiling_key(core: Core) -> int:
    if core.machine.settings.tiling_key is None:
        where = core.stack[0].location
        raise UsageError(f"the kernel tests its tiling key at {where}: give `tiling_key`, or --tiling-key")
    return core.machine.settings.tiling_key


@op("language.NotModelled")
def not_modelled(core: Core, what: str) -> None:
    """For a function of our headers that models only some values of its arguments."""
    raise NotModelled(what)


@op("language.sqrt")
def square_root(core: Core, value: float | UninitValue) -> float | UninitValue:
    return value if isinstance(value, UninitValue) else float(np.sqrt(np.float32(value)))
