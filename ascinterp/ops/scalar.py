"""Scalar utilities: bit counting, conversions, and access to GM around the data cache."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ascinterp.machine import scalar
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DType
from ascinterp.machine.memory import Address, Tensor
from ascinterp.machine.numbers import UninitValue
from ascinterp.ops.elements import pack, unpack
from ascinterp.ops.numerics.casts import convert
from ascinterp.ops.registry import op

_ONES = (1 << 64) - 1


def _lowest_one(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


_BIT_COUNTS: dict[str, Callable[[int], int]] = {
    "bcnt1": int.bit_count,
    "bcnt0": lambda bits: 64 - bits.bit_count(),
    "clz": lambda bits: 64 - bits.bit_length(),
    "sff1": _lowest_one,
    "sff0": lambda bits: _lowest_one(bits ^ _ONES),
    "sflbits": lambda bits: -1 if bits in (0, _ONES) else 63 - min(bits, bits ^ _ONES).bit_length(),
}


@op(*(f"scalar.{name}" for name in _BIT_COUNTS))
def count_bits(core: Core, op: str, value: Any) -> Any:
    if isinstance(value, UninitValue):
        return UninitValue(count_bits(core, op, value.value), value.origin)
    return _BIT_COUNTS[op](int(value) & _ONES)


@op("scalar.GetBitCount", "scalar.GetSFFValue")
def count_chosen_bits(core: Core, op: str, bit: int, value: Any) -> Any:
    return count_bits(core, f"{'bcnt' if op == 'GetBitCount' else 'sff'}{bit}", value)


@op("scalar.GetUintDivMagicAndShift")
def division_magic(core: Core, T: DType, divisor: int) -> tuple[int, int]:
    """Then `n / divisor` is `(high half of n * magic) + n >> shift`."""
    shift = (divisor - 1).bit_length()
    return ((1 << shift) - divisor << T.bits) // divisor + 1, shift


@op("scalar.Cast")
def cast(core: Core, value: Any, value_type: DType, U: DType, rounding: str = "CAST_RINT") -> Any:
    data, tag = pack(value_type, value)
    values = np.frombuffer(data, value_type.numpy)
    if value_type.bits == 4:
        values = values & 15
    result = convert(values, value_type, U, rounding, saturate=U.kind != "float")
    return unpack(U, result.tobytes(), tag)


@op("scalar.Bits")
def reinterpret(core: Core, value: Any, value_type: DType, U: DType) -> Any:
    data, tag = pack(value_type, value)
    return unpack(U, data.ljust(U.size, b"\0")[: U.size], tag)


@op("scalar.sqrt")
def square_root(core: Core, value: Any, T: DType) -> Any:
    if isinstance(value, UninitValue):
        return UninitValue(square_root(core, value.value, T), value.origin)
    if T.kind != "float":
        return math.isqrt(abs(value))
    return float(np.sqrt(np.float64(value)).astype(T.numpy))


def checked_address(core: Core, address: Address | None) -> Address:
    """An element's address in GM."""
    if not isinstance(address, Address) or address.buffer.memory.kind != "GM":
        raise core.fault("out-of-bounds", "the address points into no GM allocation")
    return address


@op("scalar.ReadGmByPassDCache")
def read_past_cache(core: Core, T: DType, address: Address | None) -> Any:
    address = checked_address(core, address)
    return unpack(T, *scalar.load(core, address.buffer, address.offset, T.size, access_path="bypass"))


@op("scalar.WriteGmByPassDCache")
def write_past_cache(core: Core, T: DType, address: Address | None, value: Any) -> None:
    address = checked_address(core, address)
    scalar.store(core, address.buffer, address.offset, *pack(T, value), access_path="bypass")


@op("scalar.DataCacheCleanAndInvalid")
def clean_tensor(core: Core, tensor: Tensor, extent: str) -> None:
    clean(core, Address.of(tensor.buffer, tensor.offset), extent == "ENTIRE_DATA_CACHE")


@op("scalar.dcci")
def clean(core: Core, address: Address | None, entire: int) -> None:
    if entire:
        scalar.clean(core)
    elif isinstance(address, Address) and address.buffer.memory.kind == "GM":
        scalar.clean(core, address.buffer, address.offset)
