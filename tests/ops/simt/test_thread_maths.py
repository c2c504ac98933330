"""The maths of SIMT threads, against the C library, exact arithmetic and the manual's special values."""

import ctypes
import ctypes.util
import math
from fractions import Fraction

import numpy as np
import pytest
from thread_bench import BFLOAT16, HALF, differences, evaluate

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

INF, NAN = math.inf, math.nan
SPECIAL = [0, -0.0, 1, -1, 2, -2, 0.5, -0.5, 1.5, 2.5, -2.5, INF, -INF, NAN, 1e-30, 1e30, -1e30, 13.9, 14.1, 80]
RANDOM = np.random.default_rng(0)
X = np.array([*SPECIAL, *RANDOM.uniform(-1, 1, 20), *RANDOM.uniform(-30, 30, 24)], np.float32)
OF_ONE = """sqrt cbrt exp exp2 expm1 log log2 log10 log1p logb sin cos tan asin acos atan sinh cosh tanh asinh acosh
    atanh erf erfc tgamma lgamma j0 j1 y0 y1 fabs round rint nearbyint floor ceil trunc"""
OF_NARROW = "sin cos tanh exp exp2 log log2 log10 sqrt floor rint"
OF_TWO = ["pow", "atan2", "hypot", "fdim", "fmod", "remainder", "fmax", "fmin"]


def from_c(name, *arrays):
    """In double, which is then rounded to float."""
    if not (path := ctypes.util.find_library("m")):
        pytest.skip("no C library to compare with")
    function = getattr(ctypes.CDLL(path), name)
    function.restype = ctypes.c_double
    function.argtypes = [ctypes.c_int if each.dtype.kind == "i" else ctypes.c_double for each in arrays]
    return np.array([function(*values) for values in zip(*(each.tolist() for each in arrays), strict=True)])


def test_functions_of_one_number(tmp_path):
    x = X.astype(np.float64)
    expected = {f"{name}f(x)": from_c(name, X) for name in OF_ONE.split()} | {
        "rsqrtf(x)": 1 / from_c("sqrt", X),
        "rcbrtf(x)": 1 / from_c("cbrt", X),
        "exp10f(x)": from_c("pow", np.full_like(X, 10), X),
        "normcdff(x)": from_c("erfc", -x / math.sqrt(2)) / 2,
        "cospif(x)": from_c("cos", X * np.float32(math.pi)),
        "cyl_bessel_i0f(x)": np.where(np.abs(x) > 100, INF, np.i0(x)),
        "Simt::Tanh(x)": from_c("tanh", X),
        "(sincosf(x, &a, &b), a)": from_c("sin", X),
        "(Simt::Sincos(x, a, b), b)": from_c("cos", X),
        "(a = frexpf(x, &n), ldexpf(a, n))": X,
        "modff(x, &a)": np.modf(X)[0],
        "(modff(x, &a), a)": np.modf(X)[1],
        "isnan(x) + 2 * isinf(x) + 4 * isfinite(x)": np.isnan(X) + 2 * np.isinf(X) + 4 * np.isfinite(X),
        "signbit(x)": np.signbit(X),
        "__saturatef(x)": np.clip(np.nan_to_num(X), 0, 1),
    }
    assert differences(evaluate(tmp_path, list(expected), setup="float a, b; int n;", x=X), expected, 1) == {}


def test_functions_of_several(tmp_path):
    x, y = (each.ravel() for each in np.meshgrid(X[::2], X[:31]))
    order = np.arange(x.size, dtype=np.int32) * 7 % 129
    expected = {f"{name}f(x, y)": from_c(name, x, y) for name in OF_TWO} | {
        "nextafterf(x, y) - x": np.nextafter(x, y) - x,
        "rhypotf(x, y)": 1 / from_c("hypot", x, y),
        "norm3df(x, y, 3)": from_c("hypot", from_c("hypot", x, y), np.full_like(x, 3)),
        "normf(2, both)": from_c("hypot", x, y),
        "scalbnf(x, n - 64)": from_c("ldexp", x, order - 64),
        "jnf(n, x)": from_c("jn", order, x),
        "ynf(n, x)": from_c("yn", order, x),
    }
    got = evaluate(tmp_path, list(expected), setup="float both[2] = {x, y};", x=x, y=y, n=order)
    assert differences(got, expected, 1) == {}


def test_inverses_and_scaled_forms(tmp_path):
    x = np.array([1e-20, 1e-6, 0.001, 0.3, 0.5, 0.9, 0.999, 0.25], np.float32)
    got = evaluate(
        tmp_path, ["erfinvf(-x)", "erfcinvf(x)", "normcdfinvf(x)", "erfcxf(26 * x)", "cyl_bessel_i1f(9 * x)"], x=x
    )
    inverse, complement, quantile, scaled, bessel = (each.astype(np.float64) for each in got.values())
    np.testing.assert_allclose(from_c("erf", inverse), -x, 1e-6)
    np.testing.assert_allclose(from_c("erfc", complement), x, 2e-5)
    np.testing.assert_allclose(from_c("erfc", -quantile / math.sqrt(2)) / 2, x, 2e-5)
    far = (26 * x).astype(np.float64)
    np.testing.assert_allclose(scaled, np.exp(far * far) * from_c("erfc", far), 1e-6)
    angles = (np.arange(64) + 0.5) * np.pi / 64
    integral = (np.expm1(np.outer(9 * x, np.cos(angles))) * np.cos(angles)).mean(axis=1)
    np.testing.assert_allclose(bessel, integral, 1e-6)


def test_special_values_of_the_manual(tmp_path):
    expected = {
        "copysignf(2, -0.0f)": 2,
        "copysignf(2, ASCRT_NAN_F)": -2,
        "Simt::CopySign(2.0f, 0.0f)": -2,
        "erfinvf(1)": INF,
        "erfinvf(1.5f)": NAN,
        "erfcinvf(2)": -INF,
        "normcdfinvf(0)": -INF,
        "erfcxf(ASCRT_INF_F)": 0,
        "cyl_bessel_i1f(-ASCRT_INF_F)": -INF,
        "jnf(-1, 1)": NAN,
        "sinpif(ASCRT_MAX_NORMAL_F)": NAN,
        "rsqrtf(ASCRT_MIN_DENORM_F)": INF,
        "__fdividef(ASCRT_MIN_DENORM_F, 1)": 0,
        "1 / fmaxf(-0.0f, 0.0f)": INF,
        "1 / fminf(0.0f, -0.0f)": -INF,
        "ilogbf(0) == int(ASCRT_MIN_VAL_S) && ilogbf(-ASCRT_INF_F) == ASCRT_MAX_VAL_S && ilogbf(0.3f) == -2": 1,
        "lroundf(-2.5f) + lrintf(2.5f) + llrintf(ASCRT_NAN_F)": -1,
        "remquof(-29, 3, &n)": 1,
        "(remquof(-29, 3, &n), n)": -2,
        "fmaf(1 + 0x1p-12f, 1 + 0x1p-12f, -1)": float(Fraction(4097, 4096) ** 2 - 1),
        "ASCRT_SQRT_2_OVER_PI_F": math.sqrt(2 / math.pi),
        "ASCRT_LNPI_F": math.log(math.pi),
    }
    assert differences(evaluate(tmp_path, list(expected), setup="int n;", x=X[:1]), expected) == {}


@pytest.mark.parametrize("type, make", [(HALF, "make_half2"), (BFLOAT16, "make_bfloat162")])
def test_narrow_floats_and_their_pairs(tmp_path, type, make):
    x, y = (
        each.ravel().astype(type) for each in np.meshgrid(*[np.delete(X[:27], [14, 15, 16])] * 2)
    )  # float64 stays exact
    a, b = x.astype(np.float64), y.astype(np.float64)
    unordered = np.isnan(a) | np.isnan(b)
    expected = {
        **{f"h{name}(x)": from_c(name, a) for name in OF_NARROW.split()},
        "h2rcp(p).y": 1 / b,
        "__hadd(x, y)": a + b,
        "__hsubx2(p, q).y": b - a,
        "__hmulx2(p, q).x": a * b,
        "__hdiv(x, y)": a / b,
        "__hfma(x, y, x)": a * b + a,
        "__hfmax2_relu(p, q, p).y": np.maximum(a * b + b, 0),
        "__hnegx2(__habsx2(p)).x": -np.abs(a),
        "__hmax(x, y)": np.fmax(a, b),
        "__hminx2_nan(p, q).x": np.minimum(a, b),
        "__hne(x, y)": a != b,
        "__hnex2(p, q).x": (a != b) & ~unordered,
        "__hgeu(x, y)": ~(a < b),
        "__hblex2(p, q)": a == b,
        "__hltx2_mask(p, q) == 0xFFFF0000": b < a,
        "__isnanx2(p).y": np.isnan(b),
        "__high2float(__lowhigh2highlow(p))": a,
    }
    setup = f"auto p = {make}(x, y), q = {make}(y, x);"
    assert differences(evaluate(tmp_path, list(expected), type, setup, x=x, y=y), expected) == {}


@pytest.mark.parametrize("bits", [32, 64])
def test_integer_functions(tmp_path, bits):
    edges = [0, 1, 2**bits - 1, 2 ** (bits - 1), 2 ** (bits - 1) - 1, 0x7654]
    numbers = [
        *edges,
        *(int(each) >> index % bits for index, each in enumerate(RANDOM.integers(0, 2**bits, 26, f"u{bits // 8}"))),
    ]
    x, y = (each.ravel() for each in np.meshgrid(*[np.array(numbers, f"u{bits // 8}")] * 2))

    def signed(number, width=bits):
        return (number + 2 ** (width - 1)) % 2**width - 2 ** (width - 1)

    formulas = {
        "Simt::MulHi(x, y)": lambda a, b: a * b >> bits,
        f"Simt::MulHi<int{bits}_t>(x, y)": lambda a, b: signed(a) * signed(b) >> bits,
        "__brev(x)": lambda a, b: int(f"{a:0{bits}b}"[::-1], 2),
        "__popc(x)": lambda a, b: a.bit_count(),
        "__clz(x)": lambda a, b: bits - a.bit_length(),
        "__ffs(x)": lambda a, b: (a & -a).bit_length(),
        "Simt::Max(x, y)": max,
        f"Simt::UintDiv<uint{bits}_t>(x >> 1, {2**bits // 7 + 1}ul, 3)": lambda a, b: (a >> 1) // 7,
    }
    if bits == 32:
        formulas |= {
            "__hadd(int(x), int(y))": lambda a, b: signed(a) + signed(b) >> 1,
            "__urhadd(x, y)": lambda a, b: a + b + 1 >> 1,
            "__sad(x, y, 5)": lambda a, b: abs(signed(a) - signed(b)) + 5,
            "__mul24(x, y)": lambda a, b: signed(a, 24) * signed(b, 24),
            "__byte_perm(x, y, 0x0473)": lambda a, b: a >> 24 | b >> 24 << 8 | b % 256 << 16 | a % 256 << 24,
        }
    expected = {
        text: np.array([formula(a, b) % 2**bits for a, b in zip(x.tolist(), y.tolist(), strict=True)], x.dtype)
        for text, formula in formulas.items()
    }
    assert differences(evaluate(tmp_path, list(expected), x.dtype, x=x, y=y), expected) == {}
