"""A formula's operators and functions, on float64 or exact integers.

Integers are int64 where that is sure to hold the result, and Python's own in an object array where it is not.
"""

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from ascinterp.golden.elements import MOST_ELEMENTS, as_real, is_integer, magnitude, tidy
from ascinterp.golden.syntax import FormulaError
from ascinterp.machine.dtypes import Array

WIDEST_INTEGER = 512  # bits
FormulaFunction = Callable[..., Array]


def check_size(*shapes: tuple[int, ...]) -> None:
    try:
        shape = np.broadcast_shapes(*shapes)
    except ValueError:
        raise FormulaError(f"the shapes {' and '.join(str(list(s)) for s in shapes)} do not broadcast") from None
    if math.prod(shape) > MOST_ELEMENTS:
        raise FormulaError(f"the result would have shape {list(shape)}: more than {MOST_ELEMENTS:,} elements")


def whole(value: Array) -> int:
    """A single whole number, such as an axis or a length."""
    number = value.item() if value.size == 1 else None
    if isinstance(number, int) or (isinstance(number, float) and number.is_integer()):
        return int(number)
    raise FormulaError(f"expected a whole number, not {'an array' if number is None else number}")


def _widened(bound: int, *values: Array) -> list[Array]:
    """Integers in a form that can hold a result as large as `bound`."""
    if bound.bit_length() > WIDEST_INTEGER:
        raise FormulaError(f"an integer would have more than {WIDEST_INTEGER} bits")
    return [value if bound < 1 << 63 else value.astype(object) for value in values]


def _exact(function: Callable[[Any, Any], Any], bound: Callable[[int, int], int] = max) -> FormulaFunction:
    """A binary function that keeps integers exact. `bound` gives the largest result from the largest operands."""

    def apply(a: Array, b: Array) -> Array:
        check_size(a.shape, b.shape)
        if is_integer(a) and is_integer(b):
            return tidy(function(*_widened(bound(magnitude(a), magnitude(b)), a, b)))
        return tidy(function(as_real(a), as_real(b)))

    return apply


def _real(function: Callable[..., Any]) -> FormulaFunction:
    def apply(*values: Array) -> Array:
        if len(values) != getattr(function, "nin", 1):  # a ufunc would take one more for its output
            raise TypeError
        check_size(*(value.shape for value in values))
        return tidy(function(*map(as_real, values)))

    return apply


def _bitwise(symbol: str, function: FormulaFunction) -> FormulaFunction:
    def apply(a: Array, b: Array) -> Array:
        if not (is_integer(a) and is_integer(b)):
            raise FormulaError(f"`{symbol}` needs integers" + ("; for a power write pow(x, y)" * (symbol == "^")))
        if symbol in ("<<", ">>") and (b < 0).any():
            raise FormulaError("a shift count is negative")
        return function(a, b)

    return apply


def _rounding(function: Callable[[Array], Any]) -> FormulaFunction:
    return lambda x: x if is_integer(x) else tidy(function(x))


def _remainder(a: Array, b: Array) -> Array:
    """With the sign of `a`, as in C."""
    if not is_integer(a):
        return tidy(np.fmod(a, b))
    if (b == 0).any():
        raise FormulaError("an integer is divided by zero")
    return tidy(np.abs(a) % np.abs(b) * np.sign(a))


def _power(a: Array, b: Array) -> Array:
    if is_integer(a) and is_integer(b) and (b >= 0).all() and magnitude(a).bit_length() * magnitude(b) < WIDEST_INTEGER:
        return _exact(np.power, lambda x, y: max(x, y, x**y))(a, b)
    return _real(np.power)(a, b)


def axes_of(x: Array, axis: Array | None, more: tuple[Array, ...] = ()) -> tuple[int, ...]:
    if axis is None:
        return (-1,) * min(x.ndim, 1)
    axes = tuple(map(whole, (axis, *more)))
    if any(not -x.ndim <= number < x.ndim for number in axes):
        raise FormulaError(f"an array of shape {list(x.shape)} has no axis {max(axes, key=abs)}")
    return axes


def _reduction(function: Callable[..., Any]) -> FormulaFunction:
    def apply(x: Array, axis: Array | None = None, *more: Array) -> Array:
        (x,) = _widened(magnitude(x) * x.size, x) if is_integer(x) and function is np.sum else (x,)
        axes = axes_of(x, axis, more)
        return tidy(function(x, axis=axes[0] if len(axes) == 1 else axes or None, keepdims=True))

    return apply


def _mean(x: Array, axis: Array | None = None, *more: Array) -> Array:
    count = math.prod(x.shape[number] for number in axes_of(x, axis, more))
    return tidy(_reduction(np.sum)(as_real(x), axis, *more) / count)


def _along(function: Callable[..., Any]) -> FormulaFunction:
    def apply(x: Array, axis: Array | None = None) -> Array:
        (x,) = _widened(magnitude(x) * x.size, x) if is_integer(x) and function is np.cumsum else (x,)
        x = np.atleast_1d(x)
        return tidy(function(x, axis=axes_of(x, axis)[0]))

    return apply


def _extreme(name: str, along: Callable[..., Any], pairwise: FormulaFunction) -> FormulaFunction:
    """`max(x, y)` compares, and `max(x)` and `max(x, axis=1)` reduce."""

    def apply(x: Array, *others: Array, axis: Array | None = None) -> Array:
        if not others:
            return _reduction(along)(x, axis)
        if axis is not None:
            raise TypeError
        return reduce(pairwise, others, x)

    return apply


def _matmul(a: Array, b: Array) -> Array:
    if not a.ndim or not b.ndim or a.shape[-1] != b.shape[-min(2, b.ndim)]:
        raise FormulaError(f"matmul cannot multiply shapes {list(a.shape)} and {list(b.shape)}")
    check_size((*a.shape[:-1], 1), (*b.shape[:-2], 1, b.shape[-1] if b.ndim > 1 else 1))
    if is_integer(a) and is_integer(b):
        bound = magnitude(a) * magnitude(b) * a.shape[-1]
        if bound >= 1 << 53:
            return tidy(np.matmul(*_widened(bound, a, b)))
        return tidy(np.matmul(as_real(a), as_real(b))).astype(np.int64)  # exact, and through BLAS
    return tidy(np.matmul(as_real(a), as_real(b)))


def _transpose(x: Array, *axes: Array) -> Array:
    if axes:
        return np.transpose(x, [whole(axis) for axis in axes])
    return np.swapaxes(x, -1, -2) if x.ndim > 1 else x.reshape(-1, 1)


def _concat(*parts: Array, axis: Array | None = None) -> Array:
    check_size((sum(part.size for part in parts),))
    arrays = [np.atleast_1d(part) for part in (parts if all(map(is_integer, parts)) else map(as_real, parts))]
    return np.concatenate(arrays, axis=-1 if axis is None else whole(axis))


def _repeat(x: Array, count: Array, axis: Array | None = None) -> Array:
    check_size((x.size, max(whole(count), 0)))
    return np.repeat(np.atleast_1d(x), whole(count), axis=-1 if axis is None else whole(axis))


def _arange(count: Array) -> Array:
    check_size((max(whole(count), 0),))
    return np.arange(whole(count))


def select(condition: Array, yes: Array, no: Array) -> Array:
    check_size(condition.shape, yes.shape, no.shape)
    if not (is_integer(yes) and is_integer(no)):
        yes, no = as_real(yes), as_real(no)
    return np.where(condition != 0, yes, no)


def _each(function: Callable[[float], float]) -> Callable[[Array], Array]:
    return lambda x: np.fromiter(map(function, x.reshape(-1).tolist()), np.float64, x.size).reshape(x.shape)


def _round_away(x: Array) -> Array:
    whole_part = np.trunc(x)
    return np.where(np.abs(x - whole_part) >= 0.5, whole_part + np.sign(x), whole_part)


_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
BINARY: dict[str, FormulaFunction] = {
    "+": _exact(operator.add, operator.add),
    "-": _exact(operator.sub, operator.add),
    "*": _exact(operator.mul, operator.mul),
    "/": _real(np.true_divide),
    "%": _exact(_remainder),
    "<<": _bitwise("<<", _exact(operator.lshift, lambda a, b: max(a, 1) << min(b, WIDEST_INTEGER))),
    ">>": _bitwise(">>", _exact(operator.rshift)),
    "&": _bitwise("&", _exact(operator.and_)),
    "|": _bitwise("|", _exact(operator.or_)),
    "^": _bitwise("^", _exact(operator.xor)),
    "&&": _exact(lambda a, b: (a != 0) & (b != 0)),
    "||": _exact(lambda a, b: (a != 0) | (b != 0)),
    **{symbol: _exact(getattr(operator, name)) for symbol, name in _COMPARISONS.items()},
}
UNARY: dict[str, FormulaFunction] = {
    "+": lambda x: x,
    "-": lambda x: tidy(-(_widened(magnitude(x), x)[0] if is_integer(x) else x)),
    "!": lambda x: tidy(x == 0),
    "~": lambda x: _bitwise("~", BINARY["^"])(x, tidy(-1)),
}

_NUMPY_NAMES = "exp exp2 expm1 log log2 log10 log1p sqrt cbrt sin cos tan sinh cosh tanh hypot copysign"
_larger, _smaller = _exact(np.maximum), _exact(np.minimum)
FUNCTIONS: dict[str, FormulaFunction] = {
    **{name: _real(getattr(np, name)) for name in f"{_NUMPY_NAMES} isnan isinf isfinite signbit".split()},
    **{f"a{name}": _real(getattr(np, f"arc{name}")) for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    **{name: _rounding(getattr(np, name)) for name in ("floor", "ceil", "trunc", "rint")},
    **{name: _reduction(getattr(np, name)) for name in ("sum", "argmax", "argmin")},
    **dict.fromkeys(("abs", "fabs"), lambda x: tidy(np.abs(UNARY["-"](x)))),
    **dict.fromkeys(("clamp", "clip"), lambda x, low, high: _smaller(_larger(x, low), high)),
    "ln": _real(np.log),
    "rsqrt": _real(lambda x: 1 / np.sqrt(x)),
    "sigmoid": _real(lambda x: 1 / (1 + np.exp(-x))),
    "erf": _real(_each(math.erf)),
    "erfc": _real(_each(math.erfc)),
    "round": _rounding(_round_away),
    "sign": lambda x: tidy(np.sign(x)),
    "pow": _power,
    "fmod": BINARY["%"],
    "fma": lambda a, b, c: BINARY["+"](BINARY["*"](a, b), c),
    "fmax": _exact(np.fmax),
    "fmin": _exact(np.fmin),
    "max": _extreme("max", np.max, _larger),
    "min": _extreme("min", np.min, _smaller),
    "mean": _mean,
    "cumsum": _along(np.cumsum),
    "sort": _along(np.sort),
    "matmul": _matmul,
    "transpose": _transpose,
    "reshape": lambda x, *shape: x.reshape([whole(length) for length in shape]),
    "concat": _concat,
    "repeat": _repeat,
    "arange": _arange,
}
CONSTANTS = {"pi": math.pi, "e": math.e, "inf": math.inf, "nan": math.nan, "true": 1, "false": 0}
CONSTANTS |= {"M_PI": math.pi, "M_E": math.e, "INFINITY": math.inf, "NAN": math.nan}
