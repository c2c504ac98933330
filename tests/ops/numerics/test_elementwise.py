"""The corners of the arithmetic: single rounding, subnormals, signed zeros, saturation and the order of sums."""

from fractions import Fraction

import numpy as np
import pytest

from ascinterp.machine.dtypes import DTYPES
from ascinterp.ops.numerics.elementwise import function
from ascinterp.ops.numerics.reductions import extreme, tree_sum

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize(
    ("name", "type", "modes", "operands", "expected"),
    [
        # Each product is exactly a tie, which an addend far below float64's precision must break.
        ("Fma", "float32", {}, [[1 + 2**-12] * 2, [1 + 2**-12], [2.0**-90, 0]], [1 + 2**-11 + 2**-23, 1 + 2**-11]),
        ("Fma", "bfloat16", {}, [[1 + 2**-4] * 2, [1 + 2**-4], [2.0**-90, 0]], [1 + 2**-3 + 2**-7, 1 + 2**-3]),
        ("Fma", "float16", {}, [[1 + 2**-10], [1 - 2**-10], [-1]], [-(2**-20)]),
        ("Exp", "float32", {}, [[-100, 0]], [0, 1]),
        ("Exp", "float16", {}, [[-12, 12]], [0, np.inf]),
        ("Exp", "float16", {"subnormals": True, "saturate": True}, [[-12, 12, np.nan]], [np.exp(-12), 65504, 0]),
        ("Div", "float32", {}, [[-1e-30, 1e-40, 1], [1e10, 1e-3, 1e-40]], [-0.0, 0, np.inf]),
        ("Div", "float32", {}, [[1e-40, -1], [2.0**-20, 2]], [0, -0.5]),
        ("Div", "float32", {}, [[2.0**-127], [2.0**-128]], [np.nan]),
        ("Div", "float16", {}, [[2.0**-15, 2.0**-14], [0.25]], [0, 2.0**-12]),
        ("Div", "float32", {"subnormals": True}, [[2.0**-140], [2]], [2.0**-141]),
        ("Sqrt", "float32", {}, [[1e-40, 4]], [0, 2]),
        ("Add", "float32", {}, [[2.0**-140], [2.0**-140]], [2.0**-139]),
        ("Max", "float32", {}, [[-0.0, 0.0, -0.0, np.nan], [0.0, -0.0, -0.0, 1]], [0.0, 0.0, -0.0, np.nan]),
        ("Min", "float16", {}, [[-0.0, 0.0, 0.0], [0.0, -0.0, 0.0]], [-0.0, -0.0, 0.0]),
        ("Relu", "float32", {}, [[-0.0, -1, np.nan]], [0.0, 0.0, np.nan]),
        ("Prelu", "float32", {}, [[0.0, -0.0, -2], [np.inf, -1, 0.5]], [0.0, 0.0, -1]),
        ("Add", "int16", {}, [[32767], [32767]], [-2]),
        ("Mul", "int32", {"saturate": True}, [[-(2**31)], [-(2**31), 2]], [2**31 - 1, -(2**31)]),
        ("Div", "int32", {}, [[7, -7, 7], [2, 2, -2]], [3, -3, -3]),
        ("MulHigh", "int32", {}, [[-(2**31)], [2**31 - 1]], [-(2**30)]),
        ("ShiftRight", "int16", {}, [[-4, -4, 4], [1, 300, 300]], [-2, -1, 0]),
        ("ShiftLeft", "uint8", {}, [[129], [1, 8]], [2, 0]),
    ],
)
def test_corner(name, type, modes, operands, expected):
    dtype = DTYPES[type]
    got = function(name, dtype, **modes)(*(np.array(operand, dtype.numpy) for operand in operands))
    assert got.dtype == dtype.numpy
    assert repr(got.tolist()) == repr(np.array(expected, dtype.numpy).tolist())


@pytest.mark.parametrize("scale", [1, 2.0**-66])
@pytest.mark.parametrize("addends", [1, 300])
def test_a_fused_sum_is_the_float_nearest_to_the_exact_one(scale, addends):
    """Many products are ties, which only the tiny addend breaks. At the small scale, the results are subnormal."""
    rng = np.random.default_rng(0)
    a, b = np.float32(rng.integers(-(1 << 13), 1 << 13, (2, 300)) * 2.0**-13 * scale)
    c = np.float32(rng.choice([-1, 1], addends) * max(2.0**-90 * scale**2, 2.0**-149))
    for x, y, z, got in np.broadcast(a, b, c, function("Fma", DTYPES["float32"])(a, b, c)):
        exact = Fraction(float(x)) * Fraction(float(y)) + Fraction(float(z))
        around = got, *np.nextafter(got, np.float32([-np.inf, np.inf]))
        ours, *others = (abs(Fraction(float(each)) - exact) for each in around)
        assert ours <= min(others)


def test_sums_pair_adjacent_lanes():
    rows = np.float16([[2048, 0, 1, 1], [2048, 1, 1, 0]])
    assert tree_sum(rows, DTYPES["float16"]).tolist() == [2050, 2048]


def test_extremes_give_the_first_index_and_prefer_nan():
    rows = np.float32([[1, 5, 5, 2], [9, np.nan, 1, np.nan], [-0.0, -1, 0.0, 0.0]])
    values, index = extreme("Max", rows, DTYPES["float32"])
    assert repr(values.tolist()) == "[5.0, nan, 0.0]"
    assert index.tolist() == [1, 1, 2]
