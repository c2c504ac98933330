"""Tensors that are given a size of their own within a buffer."""

from ascinterp.machine.core import Core
from ascinterp.machine.memory import SizedView, Tensor

MOST_VIEWS = 1024  # remembered for one buffer


def sized(core: Core, tensor: Tensor, name: str) -> Tensor:
    """The tensor, with a buffer that remembers its size. Equal views share one, and what is cached about it."""
    whole, low = tensor.buffer.whole, tensor.offset
    high = low + tensor.count * tensor.dtype.bits // 8
    if not isinstance(high, int) or high <= low or (low <= whole.start and high >= whole.end):
        return Tensor(whole, low, tensor.count, tensor.dtype)
    if whole.views is None or len(whole.views) > MOST_VIEWS:
        whole.views = {}
    if (low, high) not in whole.views:
        whole.views[low, high] = SizedView(whole, low, high, name or whole.name, core.stack)
        for notify in core.machine.events.view:
            notify(core, whole.views[low, high])
    return Tensor(whole.views[low, high], low, tensor.count, tensor.dtype)
