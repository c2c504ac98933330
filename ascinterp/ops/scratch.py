"""Carries out what a row says that its call destroys."""

from collections.abc import Iterable

import numpy as np

from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.tape import repeatable


@repeatable
def destroy(pipe: Pipe, destroyed: Iterable[Region]) -> None:
    """The bytes count as unwritten from now on. Call it once the operation has read its sources."""
    core = pipe.core
    for region in destroyed:
        tag = core.machine.origins.tag(f"the scratch space of {core.stack[0].callee}", core.stack, is_padding=False)
        pipe.write(region, np.zeros(region.length, np.uint8), np.full(region.length, tag, np.uint8))
