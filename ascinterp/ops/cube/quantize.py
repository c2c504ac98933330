"""What Fixpipe does to each number: ReLU, scaling and conversion."""

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.ops.numerics.casts import convert
from ascinterp.ops.numerics.control import FLOATS_OVERFLOW, Control
from ascinterp.ops.registry import NotModelled
from ascinterp.spec.quantisation import BYTES, QUANT_MODES, QuantMode

# The fields of a 64-bit parameter.
SCALE_MASK = 0xFFFF_E000  # a float with 10 fraction bits
SHIFT, SHIFTS, OFFSET, SIGNED = 32, 36, 37, 46
MEANINGFUL_BITS = 0xFF | SCALE_MASK | 511 << OFFSET | 1 << SIGNED  # what the Fixpipe buffer of dav-3510 stores


class Quantizer:
    def __init__(self, core: Core, name: str, source: DType, target: DType, relu: bool) -> None:
        self.source, self.target, self.relu = source, target, relu
        self.per_column = str(name).startswith("V")
        self.mode = _find_mode(str(name), source)
        self.can_shift = not core.chip.has_row_fixpipe and source.kind == "int"
        control = core.state(Control)
        self.saturates = not control.get(FLOATS_OVERFLOW, FLOATS_OVERFLOW)
        self.keeps_nan = control.cast_keeps_nan(target)

    def __call__(self, values: Array, parameters: Array) -> Array:
        """`parameters` are 64-bit words: one in all, or one per column."""
        if self.relu:
            values = np.maximum(values, 0)
        if self.mode.scales:
            values = self._scaled(values, parameters)
        if self.target.name in BYTES:
            return _to_bytes(values, parameters).view(self.target.numpy)
        source = DTYPES["float32"] if self.mode.scales else self.source
        return convert(values, source, self.target, self.mode.rounding, self.saturates, self.keeps_nan)

    def _scaled(self, values: Array, parameters: Array) -> Array:
        shifts = parameters >> SHIFTS & 1
        if self.can_shift and shifts.any():
            shifted = (values >> (parameters >> SHIFT & 15) + 1).clip(-(1 << 15), (1 << 15) - 1)
            values = np.where(shifts, shifted, values)
        result: Array = values.astype(np.float32) * (parameters & SCALE_MASK).astype(np.uint32).view(np.float32)
        return result


def _to_bytes(values: Array, parameters: Array) -> Array:
    """Round to 9 bits, add the 9-bit offset, and saturate. The parameter, not the tensor's type, gives the sign."""
    offset = ((parameters >> OFFSET & 511) ^ 256) - 256
    low = -128 * (parameters >> SIGNED & 1)
    whole = np.rint(np.nan_to_num(values).clip(-256, 255)).astype(np.int16) + offset.astype(np.int16)
    return np.asarray(whole.clip(low, low + 255)).astype(np.uint8)


def _find_mode(name: str, source: DType) -> QuantMode:
    if name == "NoQuant":
        return QuantMode(source.name, (source.name,), scales=False)
    if name.removeprefix("V") not in QUANT_MODES:
        raise NotModelled(f"the quantisation mode {name}")
    return QUANT_MODES[name.removeprefix("V")]
