"""The mask register, and how it and a call's own arguments choose the live lanes."""

from operator import index
from typing import Any

from ascinterp.machine.core import Core
from ascinterp.machine.memory import Tensor
from ascinterp.ops.registry import op, state_reader
from ascinterp.ops.special import SpecialRegisters
from ascinterp.ops.vector.lanes import Lanes, first_lanes
from ascinterp.ops.vector.operands import too_many, width_of

FULL = (1 << 64) - 1
NO_MASK = -1  # what the compiler's own instructions pass, as they have no such argument

Mask = int | list[int] | None


class MaskState:
    def __init__(self, core: Core) -> None:
        self.reset()
        self.is_chosen = False  # the kernel has set it, or made a call that does
        self.counter_since = core.stack
        core.state(SpecialRegisters).on_reset.append(self.reset)
        core.at_end.append(lambda: self._check_mode(core))

    def _check_mode(self, core: Core) -> None:
        if self.counter:
            message = "masks are still in counter mode when the kernel ends"
            help = "call SetMaskNorm after the last call that needs it; the next kernel may inherit the mode"
            core.report("bad-argument", message, exemption="only-the-manual", stack=self.counter_since, help=help)

    def check_chosen(self, core: Core) -> None:
        if not self.is_chosen:
            message = f"{core.stack[0].callee} takes its mask from the register, which the kernel has not set"
            core.report("bad-argument", message, exemption="only-the-manual", help="call SetVectorMask first")
            self.is_chosen = True

    def reset(self) -> None:
        self.low = self.high = FULL
        self.counter = False  # `low` is then a number of elements

    def set_length(self, length: int) -> None:
        self.high, self.low = divmod((1 << min(length, 128)) - 1, 1 << 64)


@state_reader("counter_mode")
def counter_mode(core: Core) -> bool:
    return core.state(MaskState).counter


@op("vector.SetMaskCount", "vector.SetMaskNorm")
def set_mode(core: Core, op: str) -> None:
    state = core.state(MaskState)
    state.counter, state.counter_since = op == "SetMaskCount" and core.kind == "vector", core.stack


@op("vector.ResetMask")
def reset_mask(core: Core) -> None:
    set_bits(core, FULL, FULL)


@op("vector.SetMaskBits")
def set_bits(core: Core, high: int, low: int) -> None:
    state = core.state(MaskState)
    state.high, state.low = index(high), index(low)
    state.is_chosen = True


@op("vector.SetMaskLength")
def set_length(core: Core, mode: str, length: int) -> None:
    length = index(length)
    if mode == "COUNTER":
        set_bits(core, 0, length)
    else:
        state = core.state(MaskState)
        state.set_length(length)
        state.is_chosen = True


def live_lanes(
    core: Core,
    width: int,
    count: int | None,
    mask: Mask = None,
    repeats: int = 1,
    sets_mask: bool = True,
) -> Lanes | None:
    """The lanes of a call in its count form, or else its mask form. None if there is nothing to do on this core."""
    if core.kind == "cube":
        return None
    imitates = core.chip.imitates_masks  # and then leaves the register alone where it can
    if count is not None:
        if imitates:
            return _counted(core, count, width)
        if sets_mask:
            state = core.state(MaskState)
            state.reset()
            state.is_chosen = True
            return _counted(core, count, width)
    state = core.state(MaskState)
    if sets_mask:
        state.is_chosen |= mask is not None
    elif mask != NO_MASK and (mask is not None or count is not None):
        state.check_chosen(core)
        _check_ignored(core, state, mask, width)
    if not sets_mask or mask is None:
        if state.counter:
            return _counted(core, state.low, width)
        bits = state.high << 64 | state.low
    elif state.counter:
        count = index(mask[0] if isinstance(mask, list) else mask)
        if not imitates:
            state.high, state.low = 0, count
        return _counted(core, count, width)
    elif isinstance(mask, list):
        bits = _from_words(mask[: -(-width // 64)])
        state.high, state.low = divmod(bits % (1 << 128), 1 << 64)
    else:
        length = index(mask)
        bits = (1 << length) - 1
        if not imitates:
            state.set_length(length)
    repeats = index(repeats)
    bits %= 1 << width
    if repeats > 1 << 16:
        raise too_many(core, repeats * width)
    return Lanes(width, repeats, bits, repeats * width) if bits and repeats else None


def _check_ignored(core: Core, state: MaskState, mask: Mask, width: int) -> None:
    """A mask that is passed although `isSetMask` is false does no harm while the register says the same."""
    if state.counter or not isinstance(mask, int) or not 0 < mask <= width:
        return
    if (state.high << 64 | state.low) % (1 << width) != (1 << mask) - 1:
        message = f"the mask of {mask} is ignored, since `isSetMask` is false, and the register holds another"
        help = "set it with SetVectorMask, and pass MASK_PLACEHOLDER"
        core.report("bad-argument", message, exemption="only-the-manual", help=help)


def lanes_for(core: Core, tensor: Tensor, *form: Any, **more: Any) -> Lanes | None:
    """`live_lanes` for a call whose operands all have the type of `tensor`."""
    return live_lanes(core, width_of(tensor.dtype), *form, **more)


def _from_words(words: list[Any]) -> int:
    return sum(index(word) << 64 * place for place, word in enumerate(words))


def _counted(core: Core, count: int, width: int) -> Lanes | None:
    if count.__class__ is int and 0 < count <= core.chip.physical_ub:
        return first_lanes(count, width)
    if (count := index(count)) < 0:  # one that the call worked out from several arguments
        raise core.fault("bad-argument", f"{core.stack[0].callee} is asked to work on {count} elements")
    if count > 2 * core.chip.physical_ub:
        raise too_many(core, count)
    return first_lanes(count, width) if count else None
