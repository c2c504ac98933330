"""The conversions that Fixpipe can make on the way out of L0C."""

from typing import NamedTuple


class QuantMode(NamedTuple):
    source: str
    targets: tuple[str, ...]
    scales: bool = True
    everywhere: bool = False  # else only where the chip `has_row_fixpipe`
    rounding: str = "CAST_RINT"


BYTES = "int8", "uint8"
# Each mode that scales has a twin with a V in front, which takes a parameter per column.
QUANT_MODES = {
    "F322F16": QuantMode("float32", ("float16",), scales=False, everywhere=True),
    "F322BF16": QuantMode("float32", ("bfloat16",), scales=False, everywhere=True),
    "DEQF16": QuantMode("int32", ("float16",), everywhere=True),
    "REQ8": QuantMode("int32", BYTES, everywhere=True),
    "QF322B8_PRE": QuantMode("float32", BYTES, everywhere=True),
    "QS322BF16_PRE": QuantMode("int32", ("bfloat16",)),
    "QF322F16_PRE": QuantMode("float32", ("float16",)),
    "QF322BF16_PRE": QuantMode("float32", ("bfloat16",)),
    "QF322F32_PRE": QuantMode("float32", ("float32",)),
    "QF322FP8_PRE": QuantMode("float32", ("float8_e4m3fn",)),
    "QF322HIF8_PRE": QuantMode("float32", ("hifloat8",), rounding="CAST_ROUND"),
    "QF322HIF8_PRE_HYBRID": QuantMode("float32", ("hifloat8",), rounding="CAST_HYBRID"),
}
