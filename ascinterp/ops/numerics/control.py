"""A core's CTRL register, which chooses between saturating and not."""

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DType

FLOATS_OVERFLOW, KEEP_NAN, INTEGERS_SATURATE, INTEGER_CASTS_WRAP, GLOBAL_MODE = 48, 50, 53, 59, 60


class Control:
    """Get it by `core.state(Control)`. `key` changes whenever a result could."""

    def __init__(self, core: Core) -> None:
        self.bits = 1 << GLOBAL_MODE | 1 << FLOATS_OVERFLOW
        # The manual gives both defaults for bit 48, and the vendor's operators expect inf and NaN to be kept.
        # Until the kernel writes the bit, only a cast that asks for saturation itself gets it.
        self.float_mode_chosen = False

    @property
    def key(self) -> tuple[int, bool]:
        return self.bits, self.float_mode_chosen

    def get(self, first: int, last: int) -> int:
        return (self.bits >> first) % (2 << (last - first))

    def set(self, first: int, last: int, value: int) -> None:
        field = (2 << last) - (1 << first)
        self.bits = self.bits & ~field | (value << first) & field
        self.float_mode_chosen |= first <= FLOATS_OVERFLOW <= last

    def cast_saturates(self, target: DType, requested: bool | None = None) -> bool:
        """`requested` is the instruction's own SatMode, if it has one. A global mode overrides it."""
        if not self.bits >> GLOBAL_MODE & 1:
            return requested is not False
        if target.kind not in ("float", "complex"):
            return not self.bits >> INTEGER_CASTS_WRAP & 1
        return not self.bits >> FLOATS_OVERFLOW & 1 if self.float_mode_chosen else bool(requested)

    def cast_keeps_nan(self, target: DType) -> bool:
        return target.name.startswith("float8") and bool(self.bits >> KEEP_NAN & 1)

    def arithmetic_saturates(self, dtype: DType) -> bool:
        if dtype.kind == "float":
            return dtype.name == "float16" and not self.bits >> FLOATS_OVERFLOW & 1
        return bool(self.bits >> INTEGERS_SATURATE & 1)
