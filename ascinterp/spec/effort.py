"""What an operation asks of the vector unit. The cycle model turns it into time."""

from typing import Literal, NamedTuple


class Effort(NamedTuple):
    """The default is one lane-wise instruction at the full rate."""

    unit: Literal["lanes", "special", "cross"] = "lanes"  # "special" is that of Exp and Div
    cycles: int = 1  # for which it holds the unit that crosses lanes
    half_rate: Literal["never", "on integers", "on widening sums", "always"] = "never"
    lane_bytes: int = 0  # if not those of its element
    # Where the hardware lacks the type, the SDK emulates these with longer sequences than the rest.
    emulation: Literal["", "Mul", "Div"] = ""
    is_long: bool = False  # a maths function of many instructions, whatever the type
    outline: tuple[str, ...] = ()  # the instructions that stand for it


ORDINARY = Effort()
SPECIAL = Effort("special")
ACROSS_LANES = Effort("cross")
HALF_RATE = Effort(half_rate="always")
INDEXED = Effort("cross", half_rate="always")  # an access whose lanes each have an address
INTEGER_HALF_RATE = Effort(half_rate="on integers")
MULTIPLY = Effort(half_rate="on integers", emulation="Mul")
