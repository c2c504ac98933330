"""NumPy plays the kernel, in the kernel's own precision. Each result is judged by a formula and by bare values."""

import ml_dtypes
import numpy as np
import pytest

from ascinterp.golden.compare import Comparison
from ascinterp.golden.elements import cast
from ascinterp.golden.terms import TermFormula, Terms
from ascinterp.golden.tolerance import guessed_terms, tolerance_for
from ascinterp.machine.dtypes import DTYPES

F32, F16, BF16 = np.float32, np.float16, ml_dtypes.bfloat16
RANDOM = np.random.default_rng(7)
GELU = "y = 0.5 * x * (1 + tanh(0.8 * x))"
SOFTMAX = "e = exp(x - max(x)); y = e / sum(e)"
NORM = "c = x - mean(x); y = c / sqrt(mean(c * c))"


def normal(*shape, scale=1.0, mean=0.0, type=F32):
    return (RANDOM.normal(mean, 1, shape) * scale).astype(type)


def differing(formula, dtype, got, seen, **inputs):
    follower = TermFormula({name: value.astype(float) for name, value in inputs.items()})
    follower.run(formula)
    want, dtype = follower.assigned["y"], DTYPES[dtype]
    if seen:
        terms = Terms(follower.sizes(want), follower.growth)
    else:
        terms = guessed_terms(want, [value.shape for value in inputs.values()])
    got = cast(np.asarray(got).astype(float).reshape(want.shape), dtype)
    flags = np.zeros(want.shape, bool), np.ones(want.shape, bool)
    return Comparison("y", dtype, got, want, *flags, tolerance_for(dtype), lambda: terms).differing


def total(x, axis=-1):
    """In order, as a loop does it."""
    return np.take(np.cumsum(x, axis, dtype=x.dtype), [-1], axis)


def product(x, w):
    return sum((x[:, [k]] * w[[k]] for k in range(len(w))), F32(0))


def softmax(x, terms=None):
    e = np.exp(x - x.max(-1, keepdims=True))
    return e / total(e[..., :terms].astype(F32)).astype(x.dtype)


def norm(x, fewer=0):
    c = x - total(x) / F32(x.shape[-1])
    return c / np.sqrt(total(c * c) / F32(x.shape[-1] - fewer))


def tanh(x):
    e = np.exp(2 * x)
    return (e - 1) / (e + 1)


def gelu(x):
    return x.dtype.type(0.5) * x * (1 + np.tanh(x.dtype.type(0.8) * x))


def wrong_where(y, where, factor=0):
    return np.where(where, y * factor, y)


ROW_SCALES = np.logspace(-8, 8, 16)[:, None]
X, Z, TALL, WIDE = normal(16, 512), normal(16, 512), normal(2048, 256), normal(8, 4096)
A, B = normal(32, 1024), normal(1024, 48)
ROWS, COLUMNS = normal(16, 512, scale=ROW_SCALES), normal(512, 16, scale=ROW_SCALES.T)
OUTLIER = np.where(np.arange(512) == 7, F32(1e30), normal(512))
MASKED = np.where(np.arange(512) % 4, F32(-1e30), X)
HALVES = normal(1024, scale=np.repeat([1e6, 1e-6], 512))
H, BY_COLUMN = X.astype(F16), (B * np.logspace(-4, 4, 48)).astype(F32)
BY_ROW = (A * np.logspace(-4, 4, 32)[:, None]).astype(F32)
LONG, POSITIVE = normal(65536, 16), np.abs(TALL)

# A formula, the output's type, its inputs, a correct result and a faulty one.
KERNELS = {
    "long sum": ("y = sum(x, 0)", "float32", {"x": TALL}, total(TALL, 0), total(TALL[1:], 0)),
    "longer sum": ("y = sum(x, 0)", "float32", {"x": LONG}, total(LONG, 0), total(LONG[1:], 0)),
    "positive sum": ("y = sum(x, 0)", "float32", {"x": POSITIVE}, total(POSITIVE, 0), total(POSITIVE[1:], 0)),
    "sum to half": ("y = sum(x, 0)", "float16", {"x": TALL}, total(TALL, 0), total(TALL[1:], 0)),
    "sum to bfloat16": ("y = sum(x, 0)", "bfloat16", {"x": TALL}, total(TALL, 0), total(TALL[1:], 0)),
    "one sum": ("y = sum(x)", "float32", {"x": WIDE[0]}, total(WIDE[0]), total(WIDE[0, 1:])),
    "running sum": ("y = cumsum(x)", "float32", {"x": WIDE}, WIDE.cumsum(-1), WIDE.cumsum(-1) - WIDE),
    "matmul": ("y = matmul(a, b)", "float32", {"a": A, "b": B}, product(A, B), product(A[:, 1:], B[1:])),
    "matmul in half": ("y = matmul(a, b)", "float32", {"a": A, "b": B}, A @ B, product(A, B).astype(F16)),
    "matmul by row": (
        "y = matmul(a, b)",
        "float32",
        {"a": BY_ROW, "b": B},
        product(BY_ROW, B),
        wrong_where(BY_ROW @ B, np.arange(32)[:, None] == 0, 1.01),
    ),
    "matmul by column": (
        "y = matmul(a, b)",
        "float32",
        {"a": A, "b": BY_COLUMN},
        product(A, BY_COLUMN),
        wrong_where(A @ BY_COLUMN, np.arange(48) == 0, 1.01),
    ),
    "relu": ("y = max(matmul(a, b), 0)", "float32", {"a": A, "b": B}, product(A, B).clip(0), (A @ B).clip(0.1)),
    "cancellation": ("y = x * z + x", "float32", {"x": X, "z": Z}, X * Z + X, X * Z.astype(F16) + X),
    "in half": ("y = x * x - 1", "float16", {"x": H}, H * H - 1, H * H - F16(1.01)),
    "tanh": ("y = tanh(x)", "float32", {"x": X}, tanh(X), tanh(X.clip(-3, 3))),
    "tiny tanh": ("y = tanh(x / 1e9)", "float32", {"x": X}, X / F32(1e9), 0 * X),
    "gelu": (GELU, "float32", {"x": X}, gelu(X), wrong_where(gelu(X), X < -3)),
    "gelu in half": (GELU, "float16", {"x": H}, gelu(H), wrong_where(gelu(H), H < -2)),
    "softmax": (SOFTMAX, "float32", {"x": WIDE}, softmax(WIDE), softmax(WIDE, 4088)),
    "peaked softmax": (SOFTMAX, "float32", {"x": 32 * X}, softmax(32 * X), softmax(32 * X).round(6)),
    "softmax in half": (SOFTMAX, "float16", {"x": H}, softmax(H), softmax(H, 504)),
    "softmax to bfloat16": (SOFTMAX, "bfloat16", {"x": WIDE}, softmax(WIDE), softmax(WIDE, 3900)),
    "norm": (NORM, "float32", {"x": WIDE}, norm(WIDE), norm(WIDE, 1)),
    "far norm": (NORM, "bfloat16", {"x": X + 1000}, norm(X + 1000), 0.9 * norm(X + 1000)),
    "tiny": ("y = x / 1e20", "float32", {"x": X}, X / F32(1e20), -X / F32(1e20)),
    "subnormal": ("y = x / 1e42", "float32", {"x": X}, X.astype(float) / 1e42, 0 * X),
    "subnormal half": ("y = x / 1e6", "float16", {"x": X}, X / F32(1e6), 0 * X),
    "fp8": ("y = x / 100", "float8_e4m3fn", {"x": X}, (X / 100).astype(BF16), X / 200),
    "zeros": ("y = 0.0 * x", "float32", {"x": X}, 0 * X, 0 * X + 1e-30),
    "rows": ("y = 3 * x", "bfloat16", {"x": ROWS}, 3 * ROWS, wrong_where(3 * ROWS, ROW_SCALES < 2e-8)),
    "columns": ("y = 3 * x", "float32", {"x": COLUMNS}, 3 * COLUMNS, wrong_where(3 * COLUMNS, ROW_SCALES.T < 2e-8)),
    "halves": ("y = 3 * x", "bfloat16", {"x": HALVES}, 3 * HALVES, wrong_where(3 * HALVES, np.arange(1024) > 1000)),
    "outlier": ("y = 3 * x", "float32", {"x": OUTLIER}, 3 * OUTLIER, wrong_where(3 * OUTLIER, OUTLIER < 9, 1.001)),
    "mask": ("y = 3 * x", "float32", {"x": MASKED}, 3 * MASKED, wrong_where(3 * MASKED, MASKED > -9, 1.001)),
    "infinity": ("y = x > 1 ? inf : x / 3", "float32", {"x": X}, np.where(X > 1, np.inf, X / 3), X / 3),
}


@pytest.mark.parametrize("seen", [True, False], ids=["formula", "values"])
@pytest.mark.parametrize("name", KERNELS)
def test_rounding_passes_and_a_fault_does_not(name, seen):
    formula, dtype, inputs, correct, faulty = KERNELS[name]
    assert differing(formula, dtype, correct, seen, **inputs) == 0
    assert differing(formula, dtype, faulty, seen, **inputs) > 0
    assert name == "zeros" or differing(formula, dtype, np.zeros(correct.shape), seen, **inputs) > 0


def test_a_formula_tells_a_small_product_from_a_cancellation():
    x = np.where(np.arange(512) == 100, F32(1e-9), X[0])
    assert differing("y = 3 * x", "bfloat16", wrong_where(3 * x, x == F32(1e-9), -1), True, x=x) == 1


def test_a_golden_that_cancels_to_nothing_allows_the_noise():
    centred = X - total(X) / F32(512)
    assert differing("y = sum(x - mean(x))", "float32", total(centred), True, x=X) == 0
    assert differing("y = sum(x - mean(x))", "float32", total(centred[:, 1:]), True, x=X) > 0


def test_zeros_fail_however_much_cancels():
    x = X + 1000
    assert differing("y = mean(x * x) - mean(x) * mean(x)", "float32", np.zeros(16), True, x=x) == 16


def test_a_sum_of_equal_terms_may_drift():
    x = np.full(4096, 0.1, F32)
    assert differing("y = sum(x)", "float32", total(x), True, x=x) == 0
    assert differing("y = sum(x)", "float32", total(x[1:]), True, x=x) == 1
