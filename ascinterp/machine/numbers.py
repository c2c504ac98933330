"""Scalar values: their bytes, their rounding, and the ones that nothing initialised."""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any

from ascinterp import ir
from ascinterp.machine.undefined import as_live

# Significant bits, the exponent of the smallest subnormal, and the largest finite value.
_FORMATS = {
    ir.FLOAT16: (11, -24, 65504.0),
    ir.BFLOAT16: (8, -133, 3.3895313892515355e38),
    ir.FLOAT32: (24, -149, 3.4028234663852886e38),
    ir.FLOAT64: (53, -1074, 1.7976931348623157e308),
}
_CODES = {ir.FLOAT16: "<e", ir.FLOAT32: "<f", ir.FLOAT64: "<d"}

# Set by a launch: what to do when an UninitValue decides "a branch" or "an address", or is followed as "a pointer".
on_use: ContextVar[Callable[[UninitValue, str], None]] = ContextVar("on_use")


class UninitValue:
    """A number that nothing wrote. Arithmetic passes it on, as live data; branching or indexing with it is reported.

    `origin` is a tag (see undefined.py), or a description where the machine has given it no tag yet.
    """

    __slots__ = ("origin", "value")

    def __init__(self, value: Any, origin: int | str) -> None:
        self.value = value
        self.origin = origin

    def use(self, how: str) -> Any:
        on_use.get()(self, how)
        return self.value

    def __bool__(self) -> bool:
        return bool(self.use("a branch"))

    def __index__(self) -> int:
        return int(self.use("an address"))

    def __float__(self) -> float:
        return float(self.use("a branch"))

    def __getitem__(self, part: int) -> Any:
        return self.use("a pointer")

    def __hash__(self) -> int:
        return id(self)


class PartlyGiven(UninitValue):
    """A word of a struct that covers fields which were given and fields which were not. A copy keeps them apart."""

    __slots__ = ("origins",)

    def __init__(self, value: Any, origin: int | str, origins: Sequence[int | str]) -> None:
        super().__init__(value, origin)
        self.origins = origins  # of each byte


def _passes_on(function: Callable[..., Any], reflected: bool = False) -> Callable[..., UninitValue]:
    def method(self: UninitValue, *others: Any) -> UninitValue:
        values = [self.value, *(other.value if isinstance(other, UninitValue) else other for other in others)]
        origin = as_live(self.origin) if isinstance(self.origin, int) else self.origin
        try:
            return UninitValue(function(*(reversed(values) if reflected else values)), origin)
        except (ArithmeticError, ValueError, TypeError):  # garbage may well be a zero divisor
            return UninitValue(self.value, origin)

    return method


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "lshift", "rshift", "and", "or", "xor"):
    setattr(UninitValue, f"__{_name}__", _passes_on(getattr(operator, f"__{_name}__")))
    setattr(UninitValue, f"__r{_name}__", _passes_on(getattr(operator, f"__{_name}__"), reflected=True))
for _name in ("neg", "invert", "abs", "lt", "le", "gt", "ge", "eq", "ne"):
    setattr(UninitValue, f"__{_name}__", _passes_on(getattr(operator, _name)))


def round_to(type: ir.Scalar, value: int | float) -> float:
    """The nearest value of a floating-point type, ties to even. An integer is rounded once, not through double."""
    if value != value:
        return _nan_from_bits(type, _bits_of_nan(type, value) | 1 << _FORMATS[type][0] - 2)  # a conversion quiets it
    if not value or math.isinf(value):
        return float(value)
    bits, smallest, largest = _FORMATS[type]
    if isinstance(value, int):
        unit = 1 << max(abs(value).bit_length() - bits, 0)
        steps, rest = divmod(value, unit)
        rounded = float((steps + (2 * rest + steps % 2 > unit)) * unit)
    else:
        exponent = max(math.frexp(value)[1] - bits, smallest)
        rounded = round(math.ldexp(value, -exponent)) * 2.0**exponent
    return math.copysign(rounded if abs(rounded) <= largest else math.inf, value)


def to_bytes(type: ir.Scalar, value: int | float) -> bytes:
    if type.kind != "float":
        return (int(value) & (1 << 8 * type.size) - 1).to_bytes(type.size, "little")
    if value != value:
        return _bits_of_nan(type, value).to_bytes(type.size, "little")
    if type is ir.BFLOAT16:
        return struct.pack("<f", value)[2:]
    return struct.pack(_CODES[type], value)


def from_bytes(type: ir.Scalar, data: bytes) -> Any:
    if type.kind != "float":
        value = int.from_bytes(data, "little", signed=type.kind == "int")
        return bool(value) if type.kind == "bool" else value
    (number,) = struct.unpack("<f", b"\0\0" + data) if type is ir.BFLOAT16 else struct.unpack(_CODES[type], data)
    return number if number == number else _nan_from_bits(type, int.from_bytes(data, "little"))


# Loads and stores move bits, but the processor's conversions change those of a NaN. So a NaN of any type is held
# as the double that has its sign, and its fraction at the top of the double's.


def _nan_from_bits(type: ir.Scalar, bits: int) -> float:
    width = _FORMATS[type][0] - 1
    sign, fraction = bits >> 8 * type.size - 1, bits % (1 << width)
    double = sign << 63 | 0x7FF << 52 | fraction << 52 - width
    return float(struct.unpack("<d", double.to_bytes(8, "little"))[0])


def _bits_of_nan(type: ir.Scalar, value: float) -> int:
    width, sign_bit = _FORMATS[type][0] - 1, 1 << 8 * type.size - 1
    double = int.from_bytes(struct.pack("<d", value), "little")
    fraction = double % (1 << 52) >> 52 - width
    exponent = sign_bit - (1 << width)
    return (double >> 63) * sign_bit | exponent | (fraction or 1 << width - 1)
