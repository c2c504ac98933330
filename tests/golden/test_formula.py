import math
import random
import re

import ml_dtypes
import numpy as np
import pytest

from ascinterp import UsageError
from ascinterp.golden.formula import Formula
from ascinterp.golden.terms import TermFormula

X = np.array([[1.5, -2.0, 0.25], [4.0, 0.5, -6.0]])
K = np.array([7, -7, 0])
NAMES = {"x": X, "k": K, "n": 3, "t": {"scale": 2.0, "dims": [4, 5]}}


def run(text, **names):
    formula = Formula(NAMES | names)
    formula.run(text)
    return formula.assigned["y"]


@pytest.mark.parametrize(
    ("text", "want"),
    [
        ("y = 7 / 2", 3.5),
        ("y = k % 4", [3, -3, 0]),
        ("y = k >> 1 | 8", K >> 1 | 8),
        ("y = ~k + !k", ~K + (K == 0)),
        ("y = x > 0 && x < 2 ? x : -1", np.where((X > 0) & (X < 2), X, -1)),
        ("y = n > 5 ? 1 % 0 : 2", 2),
        ("y = 0x10 + 8 + 3u + 1.5f + 2e1", 48.5),
        ("y = clamp(x, -1, 1)", X.clip(-1, 1)),
        ("y = expf(x) + erf(x)", np.exp(X) + np.vectorize(math.erf)(X)),
        ("y = round(x) + 10 * rint(x)", [[22, -22, 0], [44, 1, -66]]),
        ("y = sum(x)", X.sum(1, keepdims=True)),
        ("y = sum(x, 0)", X.sum(0, keepdims=True)),
        ("y = sum(x, 0, 1)", [[X.sum()]]),
        ("y = mean(x, axis=-1)", X.mean(1, keepdims=True)),
        ("y = max(x, axis=1)", X.max(1, keepdims=True)),
        ("y = max(x, axis=-1)", X.max(1, keepdims=True)),
        ("y = max(x, axis=0)", X.max(0, keepdims=True)),
        ("y = max(x, 0)", np.maximum(X, 0)),
        ("y = min(x, 1.0)", np.minimum(X, 1)),
        ("y = argmax(x)", [[0], [0]]),
        ("y = matmul(x, transpose(x))", X @ X.T),
        ("y = x[:, 1:] + x[0][0]", X[:, 1:] + 1.5),
        ("y = x[n > 2 ? 1 : 0, ::-1]", X[1, ::-1]),
        ("y = k[arange(4) % 2]", [7, -7, 7, -7]),
        ("y = concat(k, repeat(reshape(k, 3, 1), 2)[0])", [7, -7, 0, 7, 7]),
        ("y = x[x > 0]", X[X > 0]),
        ("m = (k > 0) | !k; y = x[:, m]", X[:, [0, 2]]),
        ("y = x; y[x < 0 && n] = 0", np.maximum(X, 0)),
        ("m = k > 0; m += 0; y = k[m]", [-7, 7, 7]),
        ("y = k[(int)(k > 0)] + k[n > 0]", [-14, 0, 0]),
        ("y = t.scale * t.dims[1]", 10),
        ("y = k; y += 1; y[0] = 0.5", [0.5, -6, 1]),
        ("y = (int)x", np.trunc(X)),
        ("y = (int8_t)(k * 20) + (uint8_t)300.0", (K * 20).astype(np.int8).astype(int) + 255),
        ("const half h = 0.1; y = h", np.float16(0.1)),
        ("y = bfloat16_t(x / 3)", (X / 3).astype(np.float32).astype(ml_dtypes.bfloat16).astype(float)),
        ("half = 2; in = half * (half); y = in", 4),
        ("a = 1 +\n 2\nb = (a\n * 2) // comment\n\n# 注释\ny = b\n  + 1 /* more\n*/", 7),
        ("a = 1;\r\ny = a\r\n", 1),
    ],
)
def test_values(text, want):
    np.testing.assert_array_equal(run(text), np.asarray(want), strict=False)
    assert run(text).shape == np.shape(want)
    follower = TermFormula(NAMES)
    follower.run(text)
    np.testing.assert_array_equal(value := follower.assigned["y"], np.asarray(want), strict=False)
    assert follower.sizes(value).shape == value.shape


def test_a_cast_rounds_once():
    # Just above a tie of bfloat16. Rounding through float32 would land on the tie, and then go down.
    assert run("y = (bfloat16_t)v", v=1 + 2.0**-8 + 2.0**-40) == 1 + 2.0**-7


def test_integers_are_exact_past_64_bits():
    values = [2**63 - 1, 2**53 + 1, -(2**63)]
    a = np.array(values)
    assert run("y = a * a + 1", a=a).tolist() == [v * v + 1 for v in values]
    assert run("y = abs(a)", a=a).tolist() == [abs(v) for v in values]
    assert run("y = (uint64_t)(a * 3)", a=a).tolist() == [v * 3 % 2**64 for v in values]
    assert run("y = matmul(a, a)", a=a) == sum(v * v for v in values)
    assert run("y = sum(a[:2])", a=a).tolist() == [sum(values[:2])]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y = tahn(x)", "did you mean `tanh`?"),
        ("y = maximum(x, 0)", "write fmax(a, b)"),
        ("y = xx", "did you mean `x`?"),
        ("y = t.scal", "did you mean `scale`?"),
        ("y = x ** 2", "write pow(x, y)"),
        ("y = x ^ 2", "write pow(x, y)"),
        ("y = x + k[:2]", "[2, 3] and [2] do not broadcast"),
        ("y = sum(x, 2)", "has no axis 2"),
        ("y = exp(x, x)", "cannot be called as exp(_, _)"),
        ("y = matmul(x, x)", "cannot multiply"),
        ("y = k[3]", "out of bounds"),
        ("y = k[1 / 2]", "floor(a / b)"),
        ("y = (x", "never closed"),
        ("y = x +", "not a C expression"),
        ("y = x；", "cannot hold the character"),
        ("x + 1; y = x", "assigns nothing"),
        ("if (n) y = 1", "has no `if`"),
        ("y = k % 0", "divided by zero"),
        ("y = 1 << 99999", "more than 512 bits"),
        ("y = arange(100000) * transpose(arange(100000))", "more than 268,435,456 elements"),
        ("y = " + "(" * 99 + "1" + ")" * 99, "may nest 40 deep"),
        ("y = " + "- " * 9000 + "1", "too deeply nested"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_are_named(text, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        run(text)


WORDS = re.split(
    " ",
    "x k n t y y= .scale .dims ( ) ( ) [ ] , , : ? ; + - * / % << >> & | ^ ~ ! < == && = += ++ . -> sizeof "
    "0 1 -1 2.5 1e999 09 0x 1.f 1uf 99999999999999999999 (half) (int8_t) (bool) float int4b_t axis= nan \n "
    "sum( max( min( pow( matmul( transpose( reshape( concat( repeat( arange( clamp( sort( erf(",
)


def test_random_text_gives_a_value_or_a_message():
    rng = random.Random(0)
    accepted = 0
    for _ in range(3000):
        text = "y = " + " ".join(rng.choices(WORDS, k=rng.randint(1, 7)))
        try:
            run(text + ")" * (text.count("(") - text.count(")")))
            accepted += 1
        except UsageError as error:
            assert "\n" not in str(error)
    assert accepted > 50
