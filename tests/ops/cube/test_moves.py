import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

SOURCE = "moves.asc"
TILE, FRACTALS, SQUARES, SQUARES_V2, UNFOLD = range(5)
NUMBERS = np.arange(100, 2148, dtype=np.int16)


@pytest.mark.parametrize(
    ("chip", "name", "ways"),
    [
        ("dav-3510", "float16", [TILE, FRACTALS, SQUARES, SQUARES_V2, UNFOLD]),
        ("dav-3510", "int8", [TILE, SQUARES, SQUARES_V2, UNFOLD]),
        ("dav-3510", "float32", [TILE, UNFOLD]),
        ("dav-2201", "float16", [FRACTALS, SQUARES, UNFOLD]),
        ("dav-2201", "int8", [SQUARES]),
        ("dav-2201", "int4", [SQUARES]),
        ("dav-2201", "float32", [UNFOLD]),
    ],
)
def test_transposing_loads(run, whole, chip, name, ways):
    m, n, k = 20, 128, 64 if name == "float32" else 192
    dtype = np.int8 if name == "int4" else np.dtype(name)
    a, b = whole(m, k, dtype=dtype), whole(k, n, dtype=dtype)
    stored = [(x[:, 0::2] & 15 | x[:, 1::2] << 4) if name == "int4" else x for x in (a, b)]
    for way in ways:
        c = np.zeros((m, n), np.int32 if "int" in name else np.float32)
        run(f"transposed_{name}", *stored, c, m, n, k, way, arch=chip)
        np.testing.assert_array_equal(c, a.astype(float) @ b.astype(float), f"way {way}")


@pytest.mark.parametrize(("chip", "way"), [("dav-3510", TILE), ("dav-3510", UNFOLD), ("dav-2201", UNFOLD)])
def test_transposed_left_matrix(run, whole, chip, way):
    at, bt, c = whole(48, 32, dtype=np.float32), whole(20, 48, dtype=np.float32), np.zeros((32, 20), np.float32)
    run("left_transposed", at, bt, c, 32, 20, 48, way, arch=chip)
    np.testing.assert_array_equal(c, at.T @ bt.T)


def test_a_form_that_the_chip_lacks(findings, whole):
    c = np.zeros((16, 16), np.float32)
    (found,) = findings("transposed_float16", whole(16, 16), whole(16, 16), c, 16, 16, 16, TILE, arch="dav-2201")
    assert (found.rule, found.message) == ("bad-argument", "dav-2201 has no LoadData2DParamsV2")


@pytest.mark.parametrize(("channels", "first"), [(32, 0), (4, 0), (16, 3)])
def test_convolution(run, arch, whole, channels, first):
    group = min(channels, 16)
    stored = whole(7 * 6 * channels + 8)
    image = stored[:-8].reshape(-1, 7, 6, group)
    padded = np.pad(image, ((0, 0), (1, 0), (1, 2), (0, 0)), constant_values=1)
    windows = sliding_window_view(padded, (3, 3), axis=(1, 2))[:, ::2, :, :, :, ::2]
    unfolded = windows.transpose(1, 2, 0, 4, 5, 3).reshape(21, -1)[first:].astype(float)
    (m, k), n = unfolded.shape, 10
    weights, c = whole(n, k), np.zeros((m, n), np.float32)
    run("convolution", stored, weights, c, m, n, k, channels, first, arch=arch)
    np.testing.assert_array_equal(c, unfolded @ weights.T)


@pytest.mark.parametrize(("arch", "bit_mode"), [("dav-3510", False), ("dav-3510", True), ("dav-2201", False)])
def test_repeats(run, arch, whole, bit_mode):
    a, bt, c = whole(64, 48), whole(16, 48), np.zeros((32, 16), np.float32)
    run("repeated", a, bt, c, 32, 16, 48, bit_mode, arch=arch)
    np.testing.assert_array_equal(c, np.vstack([a[:16], a[32:48]]).astype(float) @ bt.T)


def test_boundary_and_fill_in_l0(run, whole):
    a, c = whole(32, 16), np.zeros((48, 16), np.float32)
    run("wrapped", a, a.copy(), c, 48, 16, 16, arch="dav-2201")
    np.testing.assert_array_equal(c, np.vstack([a, a[:16]]) @ np.full((16, 16), 2.0))


def strips(l1, element):
    """The manual's example: two matrices of 8 rows and 23 columns, with gaps."""
    for matrix, row, column in np.ndindex(2, 8, 32):
        value = NUMBERS[element(matrix, row, column)] if column < 23 else 0
        l1[matrix * 320 + column // 16 * 37 * 16 + row * 32 + column % 16] = value


def expected_l1(kernel):
    l1 = np.full(2048, 7, np.int16)
    if kernel == "bursts":
        l1[:288].reshape(3, 96)[:, :32] = NUMBERS[:144].reshape(3, 48)[:, :32]
    elif kernel == "row_major":
        strips(l1, lambda matrix, row, column: matrix * 384 + row * 32 + column)
    elif kernel == "column_major":
        strips(l1, lambda matrix, row, column: matrix * 400 + column * 16 + row)
    elif kernel == "fractals":
        l1[:256], l1[512:768] = NUMBERS[256:512], NUMBERS[512:768]
    elif kernel == "gaps":
        l1[:144].reshape(3, 48)[:, :32] = -5
    elif kernel == "small_c0":
        l1[:32] = 0
        l1[:20].reshape(5, 4)[:, :3] = NUMBERS[:50].reshape(5, 10)[:, :3]
    elif kernel == "padded":
        l1[:16] = l1[32:48] = 9
        l1[2:12], l1[34:44] = NUMBERS[:10], NUMBERS[12:22]
    return l1


@pytest.mark.parametrize(
    ("kernel", "chip"),
    [
        *(
            (kernel, chip)
            for kernel in ("bursts", "row_major", "fractals", "gaps")
            for chip in ("dav-3510", "dav-2201")
        ),
        *((kernel, "dav-3510") for kernel in ("column_major", "small_c0", "padded")),
    ],
)
def test_layout_in_l1(run, kernel, chip):
    out = np.zeros(2048, np.int16)
    run(kernel, NUMBERS.copy(), out, arch=chip)
    np.testing.assert_array_equal(out, expected_l1(kernel))


@pytest.mark.parametrize(
    ("kernel", "rule"),
    [("past_the_end", "out-of-bounds"), ("stride_in_fractals", "bad-argument"), ("skips_l1", "bad-argument")],
)
def test_faulty_copies(findings, kernel, rule):
    assert [f.rule for f in findings(kernel, NUMBERS.copy(), np.zeros(2048, np.int16))] == [rule]


def test_vector_cores_write_l1(run, findings):
    out = np.zeros(2048, np.int16)
    run("from_ub", NUMBERS.copy(), out, True)
    np.testing.assert_array_equal(out[:1024], NUMBERS[:1024])
    np.testing.assert_array_equal(out[1024:], NUMBERS[1024:].reshape(32, 2, 16).swapaxes(0, 1).ravel())
    assert "core-race" in {f.rule for f in findings("from_ub", NUMBERS.copy(), out, False)}
