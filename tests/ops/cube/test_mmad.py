import ml_dtypes
import numpy as np
import pytest

SOURCE = "multiply.asc"


def product(a, bt):
    return a.astype(np.float64) @ bt.astype(np.float64).T


def nibbles(values):
    codes = values.view(np.uint8) & 15
    return codes[:, 0::2] | codes[:, 1::2] << 4


def rules(findings):
    return [(finding.rule, finding.severity) for finding in findings]


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, np.float32, np.int8])
@pytest.mark.parametrize(("m", "n", "k"), [(16, 16, 32), (30, 40, 70), (2, 1, 1), (65, 17, 129)])
def test_ragged_products(run, arch, dtype, m, n, k):
    rng = np.random.default_rng(m)
    a, bt = (rng.uniform(-128, 127, (rows, k)).astype(dtype) for rows in (m, n))
    c = np.zeros((m, n), np.int32 if dtype == np.int8 else np.float32)
    run(f"plain_{np.dtype(dtype).name}", a, bt, c, m, n, k, arch=arch)
    np.testing.assert_allclose(c, product(a, bt), rtol=0, atol=0 if dtype == np.int8 else 0.1)


def test_deep_int8_sums_stay_exact(run):
    a, bt = np.full((16, 2047), 127, np.int8), np.full((16, 2047), -127, np.int8)
    c = np.zeros((16, 16), np.int32)
    run("plain_int8", a, bt, c, 16, 16, 2047)
    assert (c == -127 * 127 * 2047).all()


def test_int4(run, findings, whole):
    a, bt, c = whole(20, 70, dtype=np.int8), whole(33, 70, dtype=np.int8), np.zeros((20, 33), np.int32)
    run("plain_int4", nibbles(a), nibbles(bt), c, 20, 33, 70, arch="dav-2201")
    np.testing.assert_array_equal(c, product(a, bt))
    assert rules(findings("plain_int4", nibbles(a), nibbles(bt), c, 20, 33, 70)) == [("compile-error", "error")]


def test_mixed_fp8(run, whole):
    a, bt = whole(20, 50, dtype=ml_dtypes.float8_e4m3fn), whole(18, 50, dtype=ml_dtypes.float8_e5m2)
    c = np.zeros((20, 18), np.float32)
    run("plain_fp8", a, bt, c, 20, 18, 50)
    np.testing.assert_array_equal(c, product(a, bt))


def test_hf32_keeps_the_fraction_bits_of_half(run):
    a = np.random.default_rng(0).uniform(1, 2, (16, 16)).astype(np.float32)
    c = np.zeros_like(a)
    run("hf32", a, np.eye(16, dtype=np.float32), c, 16, 16, 16)
    np.testing.assert_array_equal(c, a.astype(np.float16))


def test_one_row_is_read_as_a_vector(run, arch, whole):
    a, bt, c = whole(1, 304), whole(40, 304), np.zeros((1, 40), np.float32)
    run("gemv", a, bt, c, 1, 40, 304, arch=arch)
    np.testing.assert_array_equal(c, product(a, bt))


@pytest.mark.parametrize("extreme", [0, 100])
@pytest.mark.parametrize(
    ("kernel", "dtype"),
    [("scaled_fp8", "float8_e4m3fn"), ("scaled_by_type", "float8_e4m3fn"), ("scaled_fp4", "float4_e2m1fn")],
)
def test_block_scales(run, whole, kernel, dtype, extreme):
    m, n, k = 20, 40, 192
    a, bt = (whole(rows, k, dtype=getattr(ml_dtypes, dtype)) for rows in (m, n))
    a_power, b_power = whole(m, k // 32, dtype=int) // 2 + extreme, whole(n, k // 32, dtype=int) // 2 - extreme
    c = np.zeros((m, n), np.float32)
    stored = (nibbles(a), nibbles(bt)) if kernel == "scaled_fp4" else (a, bt)
    run(kernel, *stored, c, m, n, k, (a_power + 127).astype(np.uint8), (b_power + 127).astype(np.uint8))
    left, right = (x.astype(np.float64) * 2.0 ** power.repeat(32, 1) for x, power in ((a, a_power), (bt, b_power)))
    np.testing.assert_array_equal(c, product(left, right))


def test_two_of_four_sparsity(run, whole):
    m, n, k = 32, 32, 128
    places = np.sort(np.random.default_rng(1).random((n, k // 4, 4)).argsort()[..., :2])
    a, kept, bt = whole(m, k, dtype=np.int8), whole(n, k // 4, 2, dtype=np.int8), np.zeros((n, k // 4, 4))
    np.put_along_axis(bt, places, kept, axis=2)
    codes = (places - [0, 1]).reshape(n, -1, 4) @ [1, 4, 16, 64]
    weights = kept.reshape(n, -1, 32).swapaxes(0, 1).copy()
    indices = codes.astype(np.uint8).reshape(n, -1, 8).swapaxes(0, 1).copy()
    c = np.zeros((m, n), np.int32)
    run("sparse", a, weights, c, m, n, k, indices, arch="dav-2201")
    np.testing.assert_array_equal(c, product(a, bt.reshape(n, k)))


def test_bit_mode_parameters(run, whole):
    a, bt, c = whole(20, 48), whole(16, 48), np.zeros((20, 16), np.float32)
    run("bit_mode", a, bt, c, 20, 16, 48)
    np.testing.assert_array_equal(c, product(a, bt))


def test_bias(run, findings, arch, whole):
    a, bt, bias, c = whole(20, 32), whole(40, 32), whole(40), np.zeros((20, 40), np.float32)
    run("with_bias", a, bt, c, 20, 40, 32, bias, False, arch=arch)
    np.testing.assert_array_equal(c, product(a, bt) + bias)
    assert rules(findings("with_bias", a, bt, c, 20, 40, 32, bias, True, arch=arch)) == [("bad-argument", "error")]


@pytest.mark.parametrize(
    ("n", "barrier", "initialises", "expected"),
    [
        (80, False, True, []),
        (64, True, True, []),
        (64, False, True, ["pipe-race"]),
        (80, True, False, ["uninitialized"]),
    ],
)
def test_accumulation(findings, whole, n, barrier, initialises, expected):
    a, bt, c = whole(32, 16), whole(n, 16), np.zeros((32, n), np.float32)
    assert [f.rule for f in findings("twice", a, bt, c, 32, n, 16, barrier, initialises)] == expected
    np.testing.assert_array_equal(c, 2 * product(a, bt))


def test_unit_flags_order_mmad_and_fixpipe(run, arch, whole):
    a, bt, c = whole(35, 16), whole(70, 16), np.zeros((2, 35, 70), np.float32)
    run("unit_flags", a, bt, c, 35, 70, 16, 3, 3, arch=arch)
    np.testing.assert_array_equal(c, [2 * product(a, bt), 3 * product(a, bt)])


@pytest.mark.parametrize(
    ("mmad", "drain", "rule"),
    [(0, 0, "pipe-race"), (2, 3, "wait-without-set"), (3, 2, "wait-without-set"), (1, 3, "bad-argument")],
)
def test_wrong_unit_flags(findings, whole, mmad, drain, rule):
    c = np.zeros((2, 35, 70), np.float32)
    assert {f.rule for f in findings("unit_flags", whole(35, 16), whole(70, 16), c, 35, 70, 16, mmad, drain)} == {rule}


@pytest.mark.parametrize(("loaded", "expected"), [(9, []), (8, [("uninitialized", "error")])])
def test_only_live_rows_must_be_loaded(findings, whole, loaded, expected):
    c = np.zeros((9, 16), np.float32)
    assert rules(findings("rows_missing", whole(9, 32), whole(16, 32), c, 9, 16, 32, loaded)) == expected


@pytest.mark.parametrize(
    ("address", "size", "waits", "expected"),
    [
        (1024, 4096, True, []),
        (512, 4096, True, ["misaligned"]),
        (255 * 1024, 4096, True, ["out-of-bounds"]),
        (0, 4096, False, ["pipe-race"]),
    ],
)
def test_operands_are_checked(findings, whole, address, size, waits, expected):
    found = findings("placed", whole(32, 16), whole(32, 16), np.zeros(1), 32, 32, 16, address, size, waits)
    assert sorted({f.rule for f in found}) == expected


@pytest.mark.parametrize(("neighbour", "severity"), [(4096, "warning"), (3072, "error")])
def test_a_tensor_too_small_for_its_fractals(findings, whole, neighbour, severity):
    found = findings("undersized", whole(20, 16), whole(20, 16), np.zeros(1), 20, 20, 16, neighbour)
    assert rules(found) == [("out-of-bounds", severity)]
