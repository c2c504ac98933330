"""A thread's maths on float, worked out in float64 and rounded once. The chip's results may be a few steps off."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.ops.numerics.elementwise import function
from ascinterp.ops.numerics.formats import flush_subnormals
from ascinterp.ops.registry import NotModelled, lanewise
from ascinterp.ops.simt import special
from ascinterp.spec.rows.simt.alone import HIGHEST_BESSEL_ORDER

_FLOAT32 = DTYPES["float32"]
_INT32 = np.iinfo(np.int32)
_FARTHEST_SHIFT = 1000  # takes any float to zero or to infinity


def _flushed(x: Array) -> Array:
    return flush_subnormals(x.astype(np.float32), _FLOAT32).astype(np.float64)


def _times_pi(x: Array) -> Array:
    """The SDK forms the product in float."""
    return (x.astype(np.float32) * np.float32(np.pi)).astype(np.float64)


def _logb(x: Array) -> Array:
    return np.where(np.isfinite(x) & (x != 0), np.frexp(x)[1] - 1, np.log2(np.abs(x)))


def _remainder(x: Array, y: Array) -> tuple[Array, Array]:
    """With the quotient rounded to the nearest whole number, and the low three bits of that quotient's magnitude."""
    rest = np.fmod(np.abs(x), 8 * np.abs(y))
    quotient = np.rint(rest / np.abs(y))
    remainder = np.where(quotient == 0, rest, rest - quotient * np.abs(y))
    return remainder * np.copysign(1, x), np.nan_to_num(quotient) % 8


def _either(choose: Callable[..., Any]) -> Callable[[Array, Array], Array]:
    """A NaN gives way to the other operand."""
    return lambda x, y: np.where(np.isnan(x), y, np.where(np.isnan(y), x, choose(x, y)))


_UNARY: dict[str, Callable[[Array], Any]] = {
    "Sqrt": lambda x: np.sqrt(_flushed(x)),
    "Rsqrt": lambda x: 1 / np.sqrt(_flushed(x)),
    "Cbrt": np.cbrt,
    "Rcbrt": lambda x: 1 / np.cbrt(x),
    "Exp": lambda x: _flushed(np.exp(x)),
    "Exp2": np.exp2,
    "Exp10": lambda x: 10**x,
    "Expm1": lambda x: np.expm1(_flushed(x)),
    "Log": np.log,
    "Log2": np.log2,
    "Log10": np.log10,
    "Log1p": np.log1p,
    "Logb": _logb,
    "Sin": np.sin,
    "Cos": np.cos,
    "Tan": np.tan,
    "Sinpi": lambda x: np.sin(_times_pi(x)),
    "Cospi": lambda x: np.cos(_times_pi(x)),
    "Tanpi": lambda x: np.tan(_times_pi(x)),
    "Asin": np.arcsin,
    "Acos": np.arccos,
    "Atan": np.arctan,
    "Sinh": np.sinh,
    "Cosh": np.cosh,
    "Tanh": np.tanh,
    "Asinh": np.arcsinh,
    "Acosh": np.arccosh,
    "Atanh": np.arctanh,
    "Abs": np.abs,
    "Fraction": lambda x: np.frexp(x)[0],
    "Exponent": lambda x: np.where(np.isfinite(x), np.frexp(x)[1], 0),
    "Ilogb": lambda x: np.nan_to_num(_logb(x), nan=_INT32.min, neginf=_INT32.min, posinf=_INT32.max),
    **{name: np.vectorize(compute, [np.float64]) for name, compute in special.UNARY.items()},
}
_BINARY: dict[str, Callable[[Array, Array], Any]] = {
    "Pow": np.power,
    "Atan2": np.arctan2,
    "Hypot": np.hypot,
    "Rhypot": lambda x, y: 1 / np.hypot(x, y),
    "Fdim": lambda x, y: np.where(x <= y, 0, x - y),
    "Mod": np.fmod,
    "Remainder": lambda x, y: _remainder(x, y)[0],
    "Quotient": lambda x, y: _remainder(x, y)[1] * np.copysign(1, x) * np.copysign(1, y),
    "Divide": lambda x, y: _flushed(_flushed(x) / _flushed(y)),
}
_ON_FLOAT32: dict[str, Callable[[Array, Array], Any]] = {
    "NextAfter": np.nextafter,
    "Max": _either(function("Max", _FLOAT32)),
    "Min": _either(function("Min", _FLOAT32)),
}


@lanewise(*(f"simt.{name}" for name in _UNARY))
def of_one(x: Array, op: str) -> Any:
    return _UNARY[op](x.astype(np.float64))


@lanewise(*(f"simt.{name}" for name in _BINARY))
def of_two(x: Array, y: Array, op: str) -> Any:
    return _BINARY[op](x.astype(np.float64), y.astype(np.float64))


@lanewise(*(f"simt.{name}" for name in _ON_FLOAT32))
def of_two_exactly(x: Array, y: Array, op: str) -> Any:
    return _ON_FLOAT32[op](x, y)


@lanewise("simt.Fma")
def multiply_add(x: Array, y: Array, z: Array, x_type: DType) -> Any:
    return function("Fma", x_type)(x, y, z)


@lanewise("simt.Norm", "simt.Rnorm")
def norm(x: Array, y: Array, z: Array, w: Array, op: str) -> Any:
    length = np.hypot(np.hypot(x.astype(np.float64), y), np.hypot(z.astype(np.float64), w))
    return length if op == "Norm" else 1 / length


@lanewise("simt.Ldexp")
def scaled(x: Array, n: Array) -> Any:
    return np.ldexp(x.astype(np.float64), np.clip(n, -_FARTHEST_SHIFT, _FARTHEST_SHIFT).astype(np.int32))


@lanewise("simt.Jn", "simt.Yn")
def bessel(n: Array, x: Array, op: str) -> Any:
    if n.max() > HIGHEST_BESSEL_ORDER:
        raise NotModelled(f"a Bessel function of an order above {HIGHEST_BESSEL_ORDER}")
    compute = special.bessel_j if op == "Jn" else special.bessel_y
    return np.vectorize(compute, [np.float64])(n, x.astype(np.float64))
