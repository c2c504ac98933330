"""Plain Matmul without a checkout, against NumPy."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from vector_bench import NEW, OLD, TYPES

import ascinterp

SOURCE = Path(__file__).with_name("matmul.asc")
each_chip = pytest.mark.parametrize("chip", [NEW, OLD])


@cache
def program(chip, by_ssbuf=False):
    return ascinterp.load(SOURCE, arch=chip, defines={"ENABLE_CV_COMM_VIA_SSBUF": "true"} if by_ssbuf else {})


def tiling_for(m, n, k, rows, **more):
    shape = {"M": m, "N": n, "Ka": k, "Kb": k, "singleCoreM": rows, "singleCoreN": n, "singleCoreK": k}
    ones = "usedCoreNum stepM stepN stepKa stepKb depthA1 depthB1 dbL0A dbL0B dbL0C batchM batchN"
    return {**shape, "baseM": 32, "baseN": 32, "baseK": 32, **dict.fromkeys(ones.split(), 1), **more}


def draw(rng, type, *shape):
    return (rng.normal(size=shape) * (1 if "int" not in type else 30)).astype(TYPES[type])


FORMS = [
    ("half", "float", "float", 0, 0, 0),
    ("half", "half", "half", 1, 1, 0),
    ("bfloat16_t", "bfloat16_t", "float", 0, 1, 0),
    ("float", "float", "float", 1, 0, 1),
    ("int8_t", "int32_t", "int32_t", 0, 1, 0),
]


@each_chip
@pytest.mark.parametrize(("type", "result", "bias_type", "transposes_a", "transposes_b", "adds"), FORMS)
def test_products(chip, type, result, bias_type, transposes_a, transposes_b, adds, shape=(75, 50, 90), seed=0):
    rng, (m, n, k) = np.random.default_rng(seed), shape
    a, b, bias, c = draw(rng, type, m, k), draw(rng, type, k, n), draw(rng, bias_type, n), draw(rng, result, m, n)
    expected = a.astype(float) @ b.astype(float) + bias.astype(float) + adds * c.astype(float)
    a, b = (np.ascontiguousarray(each.T if turn else each) for each, turn in ((a, transposes_a), (b, transposes_b)))
    kernel = f"rows<{type}, {result}, {bias_type}, {transposes_a}, {transposes_b}, {adds}>"
    tiling = tiling_for(m, n, k, 48, isBias=1)
    assert not program(chip).launch(kernel, a, b, bias, c, tiling, blocks=-(-m // 48)).findings
    tolerance = {"float": 1e-4, "half": 1e-3, "bfloat16_t": 8e-3, "int32_t": 0}[result]
    np.testing.assert_allclose(c.astype(float), expected, rtol=tolerance, atol=tolerance)


ORDERS = [
    ({"iterateOrder": 0}, "00 10 01 11 02 12"),
    ({"iterateOrder": 1}, "00 01 02 10 11 12"),
    ({"iterateOrder": 0, "stepN": 2, "depthB1": 2}, "00 01 10 11 02 12"),
]


@each_chip
@pytest.mark.parametrize(("more", "order"), ORDERS)
def test_a_vector_core_is_handed_tiles_in_order(chip, more, order):
    rng = np.random.default_rng(0)
    a, b, c = draw(rng, "half", 128, 32), draw(rng, "half", 32, 96), np.zeros((2, 6, 32, 32), np.float32)
    assert not program(chip).launch("tiles", a, b, c, tiling_for(128, 96, 32, 64, **more)).findings
    tiles = np.maximum(a.astype(float) @ b.astype(float), 0).reshape(2, 2, 32, 3, 32)
    expected = np.stack([tiles[:, int(row), :, int(column)] for row, column in order.split()], axis=1)
    np.testing.assert_allclose(c, expected, atol=1e-4)


@pytest.mark.parametrize(("chip", "by_ssbuf"), [(NEW, False), (NEW, True), (OLD, False)])
@pytest.mark.parametrize("waits", ["1, 1", "0, 1", "1, 0"])
def test_a_vector_core_waits_for_the_result_and_by_ssbuf_for_its_own_stores(chip, by_ssbuf, waits):
    rules = ["core-race"] if waits == "1, 0" or (waits == "0, 1" and by_ssbuf) else []
    rng = np.random.default_rng(0)
    a, b, c = draw(rng, "half", 64, 32), draw(rng, "half", 32, 64), np.zeros((64, 64), np.float32)
    expected = -2 * a.astype(float) @ b.astype(float)
    tiling = tiling_for(64, 64, 32, 64)
    findings = program(chip, by_ssbuf).launch(f"between<{waits}>", a, b, c, tiling, check=False).findings
    assert [each.rule for each in findings] == rules
    assert all(Path(each.file) == SOURCE for each in findings)
    assert rules or np.allclose(c, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("more", "rule"),
    [({"M": 96}, "out-of-bounds"), ({"baseK": 4096}, "bad-argument"), ({"baseN": 0}, "bad-argument")],
)
def test_a_wrong_tiling(more, rule):
    a, c = np.zeros((64, 64), np.float16), np.zeros((64, 64), np.float32)
    tiling = tiling_for(64, 64, 64, 48, **more)
    findings = program(NEW).launch(
        "rows<half, float, float, 0, 0>", a, a, c[0].copy(), c, tiling, blocks=2, check=False
    )
    assert [each.rule for each in findings.findings] == [rule]


def test_any_other_form_asks_for_a_checkout():
    [finding] = program(NEW).launch("fractals", tiling_for(32, 32, 32, 32), check=False).findings
    assert finding.rule == "unsupported"
    assert "--sdk" in finding.help


def test_lint_is_silent():
    assert [each for each in ascinterp.lint([SOURCE]) if each.severity != "note"] == []
