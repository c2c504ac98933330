"""RmsNorm, LayerNorm and TopK without a checkout, against NumPy."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from vector_bench import NEW, OLD, TYPES

import ascinterp

BYTES, EPSILON = 16384, 0.125
each_chip = pytest.mark.parametrize("chip", [NEW, OLD])
each_real = pytest.mark.parametrize("type", ["float", "half"])


@cache
def program(chip):
    return ascinterp.load(Path(__file__).with_name("norms.asc"), arch=chip)


def buffer(type, rng=None):
    count = BYTES // np.dtype(TYPES[type]).itemsize
    return np.zeros(count, TYPES[type]) if rng is None else (rng.normal(size=count) * 3).astype(TYPES[type])


def matrix(array, rows, columns, pitch):
    return array[: rows * pitch].reshape(rows, pitch)[:, :columns].astype(np.float64)


def padded(count, type):
    per_block = 32 // np.dtype(TYPES[type]).itemsize
    return -(-count // per_block) * per_block


def assert_near(got, expected, type):
    tolerance = 2e-5 if type == "float" else 2e-3
    np.testing.assert_allclose(got, expected, rtol=tolerance, atol=tolerance)


def rms_tiling(rows, columns, pitch, each):
    full, rest = divmod(rows, each)
    shape = {"bLength": 1, "sLength": rows, "hLength": pitch, "originalHLength": columns}
    main = {"mainBshLength": each * pitch, "mainBsLength": each, "mainBsLengthAlign": padded(each, "float")}
    tail = {"inputTailPos": full * each * pitch, "tailBshLength": rest * pitch, "tailBsLength": rest}
    return {**shape, **main, **tail, "loopRound": full, "reciprocalOfHLength": 1 / columns}


def rounds(rows, pitch, each):
    """What both tilings of LayerNorm hold. Scratch space starts with room for the statistics."""
    (full, rest), size, start = divmod(rows, each), each * pitch, 2 * padded(rows, "float")
    main = {"loopRound": full, "inputRoundSize": size, "meanVarRoundSize": each, "meanVarSize": rows}
    tail = {"inputTailSize": rest * pitch, "inputTailPos": full * size, "meanVarTailSize": rest}
    scratch = {"oneTmpSize": size, "firstTmpStartPos": start, "secondTmpStartPos": start + size, "tmpBufSize": BYTES}
    return {**main, **tail, **scratch, "meanVarTailPos": full * each}


def layer_tiling(rows, pitch, each):
    tiling = rounds(rows, pitch, each)
    shape = {"bLength": 1, "sLength": rows, "hLength": pitch, "originalHLength": pitch, "lastDimValueBack": 1 / pitch}
    scratch = {
        "varianceTmpTensorPos": padded(rows, "float"),
        "thirdTmpStartPos": tiling["secondTmpStartPos"] + each * pitch,
    }
    return {**tiling, **shape, **scratch, "bshCurLength": each * pitch, "bsCurLength": each}


def separate_tiling(chip, rows, columns, pitch, each):
    if chip == OLD:
        shape = {"aLength": rows, "rLength": columns, "rValueBack": 1 / columns}
        return {**rounds(rows, pitch, each), **shape, "arCurLength": each * pitch, "aCurLength": each}
    head = max(64, 1 << columns.bit_length() - 1)
    whole = head if head >= columns else 2 * head
    scales = {"k2Rec": 1 / whole, "k2RRec": whole / columns}
    return {"rLength": columns, "rHeadLength": head, "oneTmpSize": head.bit_length() - 1, **scales}


@each_chip
@each_real
@pytest.mark.parametrize(("rows", "columns", "each"), [(8, 64, 8), (7, 203, 3)])
def test_rms_norm(chip, type, rows, columns, each, seed=0):
    rng, pitch = np.random.default_rng(seed), padded(columns, type)
    y, x, gamma = buffer(type), buffer(type, rng), buffer(type, rng)
    assert not program(chip).launch(f"rms<{type}>", y, x, gamma, rms_tiling(rows, columns, pitch, each)).findings
    x = matrix(x, rows, columns, pitch)
    expected = x / np.sqrt((x * x).mean(1, keepdims=True) + EPSILON) * gamma[:columns]
    assert_near(matrix(y, rows, columns, pitch), expected, type)


def normalised(x, gamma, beta):
    mean, variance = x.mean(1), x.var(1)
    columns = x.shape[1]
    return (x - mean[:, None]) / np.sqrt(variance + EPSILON)[:, None] * gamma[:columns] + beta[:columns], mean, variance


@each_chip
@each_real
@pytest.mark.parametrize(("rows", "pitch", "each"), [(8, 64, 8), (19, 80, 8)])
def test_layer_norm_gives_the_variance(chip, type, rows, pitch, each, seed=0):
    rng = np.random.default_rng(seed)
    y, mean, variance, x, gamma, beta = arrays = [buffer(type, rng) for _ in range(6)]
    assert not program(chip).launch(f"layer<{type}>", *arrays, layer_tiling(rows, pitch, each)).findings
    expected = normalised(matrix(x, rows, pitch, pitch), gamma, beta)
    for got, wanted in zip((matrix(y, rows, pitch, pitch), mean[:rows], variance[:rows]), expected, strict=True):
        assert_near(got, wanted, type)


@each_chip
@each_real
@pytest.mark.parametrize(("rows", "columns", "each", "no_beta"), [(8, 64, 8, 0), (11, 203, 8, 1)])
def test_layer_norm_gives_the_inverse_deviation(chip, type, rows, columns, each, no_beta, seed=0):
    rng, pitch = np.random.default_rng(seed), padded(columns, type)
    y, x, gamma, beta = (buffer(type, rng) for _ in range(4))
    mean, inverse = buffer("float"), buffer("float")
    shape = {"aLength": rows, "rLength": columns, "rLengthWithPadding": pitch}
    arguments = y, mean, inverse, x, gamma, beta, shape, separate_tiling(chip, rows, columns, pitch, each)
    assert not program(chip).launch(f"separate<{type}, {no_beta}>", *arguments).findings
    wanted, wanted_mean, variance = normalised(matrix(x, rows, columns, pitch), gamma, beta * (not no_beta))
    assert_near(matrix(y, rows, columns, pitch), wanted, type)
    assert_near(np.r_[mean[:rows], inverse[:rows]], np.r_[wanted_mean, (variance + EPSILON) ** -0.5], "float")


def test_a_tiling_that_the_first_call_has_changed_gives_no_verdict():
    arrays = [buffer("float") for _ in range(6)]
    assert not program(NEW).launch("layer<float, 2>", *arrays, layer_tiling(19, 80, 8)).findings
    [finding] = program(OLD).launch("layer<float, 2>", *arrays, layer_tiling(19, 80, 8), check=False).findings
    assert finding.rule == "unsupported"
    assert "`bshCurLength` is 240, where this call needs 640" in finding.message
    assert "--sdk" in finding.help


def top_tiling(type, rows, pitch, k, is_small):
    per_record = 8 // np.dtype(TYPES[type]).itemsize
    if is_small:
        return {"maskOffset": rows * k, "innerDataSize": rows * pitch * per_record}
    sizes = {"maskOffset": rows * padded(k, type), "innerDataSize": pitch * per_record}
    return {**sizes, "kAlignFourBytes": padded(k, "float"), "maskVreducev2FourBytes": 2 * k}


TOPS = [
    *((chip, type, 0, 0, 0, 5, 96, 96, 11) for chip in (NEW, OLD) for type in ("float", "half")),
    *((chip, "float", 1, 1, 0, 7, 32, 32, 5) for chip in (NEW, OLD)),
    (NEW, "half", 0, 1, 0, 3, 160, 160, 160),
    (NEW, "int32_t", 0, 0, 1, 4, 96, 70, 9),
    (NEW, "half", 0, 1, 1, 4, 64, 64, 20),
]


@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize(("chip", "type", "is_small", "has_index", "is_radix", "rows", "pitch", "live", "k"), TOPS)
def test_top_k(chip, type, is_small, has_index, is_radix, rows, pitch, live, k, largest, seed=0):
    rng = np.random.default_rng(seed)
    values, places, finish = buffer(type), buffer("int32_t"), buffer("uint8_t")
    x = buffer(type, rng).round() + 0  # so that some are equal, and none is -0
    index = rng.permutation(BYTES // 4).astype(np.int32)
    finish[1] = not (is_small or is_radix)
    shape, tiling = {"outter": rows, "inner": pitch, "n": live}, top_tiling(type, rows, pitch, k, is_small)
    kernel = f"top<{type}, {is_small}, {has_index}, {is_radix}>"
    program(chip).launch(kernel, values, places, x, index, finish, k, tiling, shape, largest)

    x = matrix(x, rows, live, pitch)
    order = np.argsort(-x if largest else x, axis=1, kind="stable")[:, :k]
    labels = index[order + is_small * pitch * np.arange(rows)[:, None]] if has_index else order.copy()
    labels[finish[:rows] == 1] = live
    np.testing.assert_array_equal(matrix(places, rows, k, k if is_small else padded(k, "int32_t")), labels)
    got = matrix(values, rows, k, k if is_small else padded(k, type))
    np.testing.assert_array_equal(got, np.take_along_axis(x, order, axis=1))
