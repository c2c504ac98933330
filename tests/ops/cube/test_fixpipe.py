import ml_dtypes
import numpy as np
import pytest

SOURCE = "drain.asc"
SIGNED = 1 << 46


def operands(whole, m, n, k, dtype=np.float16):
    a, bt = whole(m, k, dtype=dtype), whole(n, k, dtype=dtype)
    return a, bt, a.astype(float) @ bt.astype(float).T


def words(scales, offsets=0):
    return np.asarray(scales, np.float32).view(np.uint32).astype(np.int64) | (offsets & 511) << 37 | SIGNED


@pytest.mark.parametrize("relu", [False, True])
@pytest.mark.parametrize(
    ("mode", "operand", "result", "chips"),
    [
        ("F322F16", np.float16, np.float16, "3510 2201"),
        ("F322BF16", np.float16, ml_dtypes.bfloat16, "3510 2201"),
        ("DEQF16", np.int8, np.float16, "3510 2201"),
        ("VDEQF16", np.int8, np.float16, "3510 2201"),
        ("REQ8", np.int8, np.int8, "3510 2201"),
        ("VQF322B8_PRE", np.float16, np.int8, "3510 2201"),
        ("QS322BF16_PRE", np.int8, ml_dtypes.bfloat16, "3510"),
        ("VQF322F32_PRE", np.float16, np.float32, "3510"),
        ("QF322FP8_PRE", np.float16, ml_dtypes.float8_e4m3fn, "3510"),
    ],
)
def test_conversions(run, whole, mode, operand, result, chips, relu):
    m, n, k = 19, 40, 64
    a, bt, exact = operands(whole, m, n, k, operand)
    scales, offsets = np.linspace(1.3, 3.1, n).astype(np.float32), np.arange(n) - 20
    kept = np.floor(scales * 2.0 ** (11 - np.frexp(scales)[1])) * 2.0 ** (np.frexp(scales)[1] - 11)  # 11 bits
    columns = slice(None) if mode.startswith("V") else slice(1)
    expected = (np.maximum(exact, 0) if relu else exact) * (1 if mode.startswith("F") else kept[columns])
    if result == np.int8:
        expected = (np.rint(expected) + offsets[columns]).clip(-128, 127)
    for chip in chips.split():
        c = np.zeros((m, n), result)
        run(f"by_{mode}", a, bt, c, m, n, k, relu, words(scales, offsets), arch=f"dav-{chip}")
        np.testing.assert_array_equal(c.astype(float), expected.astype(result).astype(float))


def test_half_results_overflow_unless_the_kernel_asks_for_saturation(run):
    a, c = np.full((16, 16), 100, np.float16), np.zeros((16, 16), np.float16)
    run("by_F322F16", a, -a, c, 16, 16, 16, False, words([1]))
    assert (c == -np.inf).all()


def test_a_forgotten_mode_names_the_right_one(findings, whole):
    (found,) = findings("by_NoQuant", whole(16, 16), whole(16, 16), whole(16, 16), 16, 16, 16, False, words([1]))
    assert (found.rule, found.help) == ("bad-argument", "set quantPre to F322F16")


@pytest.mark.parametrize(("n", "width"), [(48, 16), (24, 8)])
def test_result_in_strips(run, arch, whole, n, width):
    a, bt, exact = operands(whole, 20, n, 32)
    c = np.zeros((n // width, 20, width), np.float32)
    run("strips", a, bt, c, 20, n, 32, width == 8, arch=arch)
    np.testing.assert_array_equal(c, exact.reshape(20, -1, width).swapaxes(0, 1))


@pytest.mark.parametrize("by_fixpipe", [False, True])
def test_strips_of_bytes_are_merged(run, arch, whole, by_fixpipe):
    a, bt, exact = operands(whole, 20, 48, 32, np.int8)
    c = np.zeros(20 * 48, np.int8)
    run("merged_strips", a, bt, c, 20, 48, 32, words(np.ones(48)), by_fixpipe, arch=arch)
    np.testing.assert_array_equal(c, np.concatenate([exact[:, :32].ravel(), exact[:, 32:].ravel()]).clip(-128, 127))


def test_several_matrices_added_atomically(run, arch, whole):
    a, bt, exact = operands(whole, 20, 64, 32)
    c = np.full((2, 20, 32), 0.5, np.float32)
    run("batched", a, bt, c, 20, 64, 32, arch=arch)
    np.testing.assert_array_equal(c, np.stack([exact[:, :32], exact[:, 32:]]) + 0.5)


def test_result_kept_in_l1(run, arch, whole):
    a, bt, exact = operands(whole, 11, 32, 32)
    c = np.zeros((11, 32), np.float32)
    run("chained", a, bt, c, 11, 32, 32, arch=arch)
    np.testing.assert_array_equal(c, exact @ bt.T)


def test_column_major_result_of_every_second_row(run, whole):
    a, bt, exact = operands(whole, 22, 19, 32)
    c = np.zeros((19, 11), np.float32)
    run("column_major", a, bt, c, 22, 19, 32)
    np.testing.assert_array_equal(c, exact[::2].T)


@pytest.mark.parametrize(("m", "sent", "split"), [(20, 20, 0), (20, 20, 1), (19, 20, 1), (19, 19, 2)])
def test_vector_cores_receive_their_halves(run, whole, m, sent, split):
    a, bt, exact = operands(whole, m, 64, 32)
    c = np.zeros(m * 64, np.float32)
    run("to_ub", a, bt, c, m, 64, 32, sent, split, True)
    np.testing.assert_array_equal(c, (np.stack(np.hsplit(exact, 2)) if split == 2 else exact).ravel())


@pytest.mark.parametrize(
    ("m", "n", "split", "waits", "rule"),
    [(19, 64, 1, True, "bad-argument"), (20, 48, 2, True, "bad-argument"), (20, 64, 1, False, "core-race")],
)
def test_faulty_splits(findings, whole, m, n, split, waits, rule):
    a, bt, _ = operands(whole, m, n, 32)
    assert [f.rule for f in findings("to_ub", a, bt, np.zeros(m * n, np.float32), m, n, 32, m, split, waits)] == [rule]


def test_the_form_that_counts_bursts(run, whole):
    a, bt, exact = operands(whole, 20, 48, 32)
    rows, strips = np.zeros((20, 48), np.float16), np.zeros((3, 21, 16), np.float16)
    run("by_bursts", a, bt, rows, 20, 48, 32, True, arch="dav-2201")
    run("by_bursts", a, bt, strips, 20, 48, 32, False, arch="dav-2201")
    np.testing.assert_array_equal(rows, exact)
    np.testing.assert_array_equal(strips[:, :20], exact.reshape(20, 3, 16).swapaxes(0, 1))
