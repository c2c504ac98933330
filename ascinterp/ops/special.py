"""Special registers, and putting a core's modes back to their defaults."""

from collections.abc import Callable

from ascinterp.machine.core import Core
from ascinterp.ops.numerics.control import FLOATS_OVERFLOW, GLOBAL_MODE, Control
from ascinterp.ops.own_order import order_after
from ascinterp.ops.registry import NotModelled, op

DEFAULT_CTRL = 1 << GLOBAL_MODE | 8
# Atomics, cache hints, formats of Mmad and saturation. Other bits have no documented meaning.
_KNOWN_BITS = (*range(6, 11), *range(16, 24), 3, 45, 46, 47, 48, 50, 51, 53, 59, 60)


class SpecialRegisters:
    def __init__(self, core: Core) -> None:
        self.ar = 0  # bytes that Squeeze has kept; updated by pipe V
        self.deq_scale: float | None = None  # of a conversion from int32 to half
        self.on_reset: list[Callable[[], None]] = []  # each family adds what resets its own modes


@op("special.InitSocState")
def init_state(core: Core) -> None:
    control = core.state(Control)
    control.bits = control.bits & 1 << FLOATS_OVERFLOW | DEFAULT_CTRL
    special = core.state(SpecialRegisters)
    if core.chip.resets_dequantise_scale:
        special.deq_scale = 1.0
    for reset in special.on_reset:
        reset()


@op("special.SetCtrlSpr", "special.SetCtrlBit")
def set_control_bits(core: Core, first: int, last: int, value: int) -> None:
    core.state(Control).set(first, last, value)


@op("special.ResetCtrlSpr")
def reset_control_bits(core: Core, first: int, last: int) -> None:
    core.state(Control).set(first, last, DEFAULT_CTRL >> first)


@op("special.GetCtrlSpr")
def get_control_bits(core: Core, first: int = 0, last: int = 63) -> int:
    return core.state(Control).get(first, last)


@op("special.set_ctrl")
def set_control(core: Core, value: int) -> None:
    control = core.state(Control)
    changed = [bit for bit in range(64) if (control.bits ^ value) >> bit & 1]
    for bit in changed:
        if bit not in _KNOWN_BITS:
            raise NotModelled(f"bit {bit} of CTRL")
        control.set(bit, bit, value >> bit)


@op("special.GetSpr")
def get_kept_bytes(core: Core) -> int:
    if "V" in core.pipes:
        order_after(core, "special.GetSpr")
    return core.state(SpecialRegisters).ar


@op("special.ClearSpr")
def clear_kept_bytes(core: Core) -> None:
    if vector := core.pipes.get("V"):
        vector.in_turn(setattr, core.state(SpecialRegisters), "ar", 0)
