"""The special functions that NumPy lacks, on one number. They are good to well beyond the precision of float."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from statistics import NormalDist

_EULER = 0.5772156649015329
_SERIES_END = 14  # beyond it, the terms of a Bessel series cancel too much, and the asymptotic form takes over
_FLOAT_OVERFLOWS = 100  # the argument from which gamma and the modified Bessel functions do


def _inverse_normal(share: float) -> float:
    if not 0 < share < 1:
        return {0.0: -math.inf, 1.0: math.inf}.get(share, math.nan)
    return NormalDist().inv_cdf(share)


def _erfcinv(x: float) -> float:
    return 0 - _inverse_normal(x / 2) / math.sqrt(2)


def _erfinv(x: float) -> float:
    if abs(x) < 1e-5:  # 1 - x would lose it
        return x * math.sqrt(math.pi) / 2
    return math.copysign(_erfcinv(1 - abs(x)), x)


def _erfcx(x: float) -> float:
    if x < -25:
        return math.inf
    if x > 25:
        step = 1 / (2 * x * x)
        return (1 - step + 3 * step**2 - 15 * step**3) / (x * math.sqrt(math.pi))
    return math.exp(x * x) * math.erfc(x)


def _is_pole(x: float) -> bool:
    return x <= 0 and (math.isinf(x) or x.is_integer())


def _gamma(x: float) -> float:
    if _is_pole(x):
        return math.copysign(math.inf, x) if x == 0 else math.nan
    return math.inf if x > _FLOAT_OVERFLOWS else math.gamma(x)


def _terms(order: int, x: float, sign: int) -> Iterator[float]:
    """Of the power series of J, with `sign` -1, or of I."""
    term = (x / 2) ** order
    for index in count(1):
        yield term
        term *= sign * x * x / (4 * index * (index + order))
        if index > abs(x) and abs(term) < 1e-20:
            return


def _modified_bessel(order: int, x: float) -> float:
    if not abs(x) < _FLOAT_OVERFLOWS:
        return (x if order else abs(x)) * math.inf
    return math.fsum(_terms(order, x, 1))


def _far(order: int, x: float) -> complex:
    """J + iY of order 0 or 1, by Hankel's expansion."""
    total = term = 1 + 0j
    for index in range(1, 2 * _SERIES_END):
        term *= 1j * (4 * order * order - (2 * index - 1) ** 2) / (8 * index * x)
        total += term
    turn = complex(math.cos(x), math.sin(x)) * (-1j) ** order * (1 - 1j)
    return total * turn / math.sqrt(math.pi * x)


def _low_j(order: int, x: float) -> float:
    return _far(order, x).real if x > _SERIES_END else math.fsum(_terms(order, x, -1))


def _low_y(order: int, x: float) -> float:
    if x > _SERIES_END:
        return _far(order, x).imag
    logarithm = 2 * (math.log(x / 2) + _EULER)
    harmonics, parts = float(order), [-2 / x * order]
    for index, term in enumerate(_terms(order, x, -1), 1):
        parts.append(term * (logarithm - harmonics))
        harmonics += 1 / index + 1 / (index + order)
    return math.fsum(parts) / math.pi


def _raised(low: Callable[[int, float], float], order: int, x: float) -> float:
    if order < 2:
        return low(order, x)
    before, value = low(0, x), low(1, x)
    for index in range(1, order):
        before, value = value, 2 * index / x * value - before
        if math.isinf(value):
            break
    return value


def bessel_j(order: int, x: float) -> float:
    if order < 0 or math.isnan(x):
        return math.nan
    if math.isinf(x):
        return 0.0
    if x < 0:
        return bessel_j(order, -x) * (-1 if order % 2 else 1)
    # Raising the order is stable only up to x. From there on, the ratios of neighbours come from above.
    stable = min(order, int(x))
    value, ratio = _raised(_low_j, stable, x), 0.0
    for index in range(2 * order + 40, stable, -1) if stable < order else ():
        ratio = x / (2 * index - x * ratio)
        if index <= order:
            value *= ratio
    return value


def bessel_y(order: int, x: float) -> float:
    if order < 0 or not x >= 0:
        return math.nan
    if x == 0:
        return -math.inf
    return 0.0 if math.isinf(x) else _raised(_low_y, order, x)


UNARY: dict[str, Callable[[float], float]] = {
    "Erf": math.erf,
    "Erfc": math.erfc,
    "Erfcx": _erfcx,
    "Erfinv": _erfinv,
    "Erfcinv": _erfcinv,
    "Normcdf": lambda x: math.erfc(-x / math.sqrt(2)) / 2,
    "Normcdfinv": _inverse_normal,
    "Tgamma": _gamma,
    "Lgamma": lambda x: math.inf if _is_pole(x) else math.lgamma(x),
    "CylBesselI0": partial(_modified_bessel, 0),
    "CylBesselI1": partial(_modified_bessel, 1),
    "J0": partial(bessel_j, 0),
    "J1": partial(bessel_j, 1),
    "Y0": partial(bessel_y, 0),
    "Y1": partial(bessel_y, 1),
}
