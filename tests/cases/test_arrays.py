import random
import re
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from ascinterp import UsageError
from ascinterp.cases.arrays import make_array
from ascinterp.cases.files import save


def make(text, folder=Path(), name="x", seed=0):
    return make_array(name, text, folder, {"n": 6, "rows": 2}, seed)


@pytest.mark.parametrize(
    ("text", "want"),
    [
        ("float32[n] arange", np.arange(6, dtype=np.float32)),
        ("half [rows][n / 2] arange / 4", np.arange(6, dtype=np.float16).reshape(2, 3) / 4),
        ("bfloat16_t[max(rows, 1), 1] -1.5", np.full((2, 1), -1.5, ml_dtypes.bfloat16)),
        ("int8[300] arange", np.arange(300).astype(np.int8)),
        ("uint64[1] 0xffffffffffffffff", np.array([2**64 - 1], np.uint64)),
        ("bool[3] arange == 1", np.array([False, True, False])),
        ("int32[rows, 3] arange(3)", np.array([[0, 1, 2]] * 2, np.int32)),
        ("float32[0] normal", np.empty(0, np.float32)),
    ],
)
def test_fills(text, want):
    np.testing.assert_array_equal(make(text).native(), want, strict=True)


def test_small_types_lie_two_to_a_byte():
    data = make("int4[3] arange - 1")
    assert data.raw.tolist() == [0x0F, 0x01]
    assert data.values().tolist() == [-1, 0, 1]


def test_random_fills():
    normal = make("float32[20000] normal(3, 2)").values()
    assert (normal.mean(), normal.std()) == pytest.approx((3, 2), abs=0.05)
    assert set(make("int32[999] uniform(-2, 2)").values()) == {-2, -1, 0, 1}
    assert np.ptp(make("uint8[9999] uniform").values()) == 255
    assert np.sort(make("int32[rows, n] permutation").values()).tolist() == [list(range(6))] * 2


def test_each_name_and_seed_has_its_own_stream():
    streams = [make("float32[n] normal", name=name, seed=seed).raw.tobytes() for name in "xyx" for seed in (0, 1)]
    assert len(set(streams)) == 4


@pytest.mark.parametrize("type", ["float32", "bfloat16", "float8_e4m3fn", "int4", "bool", "uint64"])
@pytest.mark.parametrize("file", ["my data.npy", "x.bin"])
def test_saved_arrays_come_back(tmp_path, type, file):
    data = make(f"{type}[rows, n] uniform")
    save(data, tmp_path / file)
    assert make(f"{type}[rows, n] {file}", tmp_path).raw.tolist() == data.raw.tolist()


def test_npy_files_in_any_order_and_endianness(tmp_path):
    np.save(tmp_path / "x.npy", np.arange(6, dtype=">f4").reshape(2, 3).T)
    assert make("x.npy", tmp_path).raw.view("<f4").tolist() == [0, 3, 1, 4, 2, 5]
    np.save(tmp_path / "x.npy", np.array([1.5, -2], ml_dtypes.bfloat16))
    assert make("x.npy", tmp_path).values().tolist() == [1.5, -2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("flaot32[n] normal", "did you mean `float32`?"),
        ("float32[n] nromal", "did you mean `normal`?"),
        ("float32[row] normal", "did you mean `rows`?"),
        ("float32[n]", "say what `float32[n]` holds"),
        ("float32[n normal", "lacks its `]`"),
        ("float32[n / 4] 0", "is 1.5, not a whole number"),
        ("float32[1 << 40] 0", "more than 268,435,456 elements"),
        ("uint8[n] 256", "uint8 cannot hold 256"),
        ("int8[n] uniform(0, 200)", "int8 holds -128 to 127"),
        ("float32[n] data.bin", "has 5 bytes, but float32[6] has 24"),
        ("float32[n] dta.bin", "did you mean `data.bin`?"),
        ("text.npy", "is not a .npy file"),
        ("objects.npy", "is not a .npy file"),
        ("5", "is not an array"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    (tmp_path / "data.bin").write_bytes(b"12345")
    (tmp_path / "text.npy").write_text("1, 2, 3")
    np.save(tmp_path / "objects.npy", np.array([{}]))
    with pytest.raises(UsageError, match=re.escape(message)):
        make(text, tmp_path)


def test_random_specs_give_an_array_or_a_message(tmp_path):
    rng = random.Random(0)
    types = ["float32", "half", "int4", "uint64", "bool", "hifloat8", "float8_e8m0", "float4_e2m1", "int8", ""]
    words = re.split(" ", "n n 0 1 -1 2.5 nan inf 1e99 , [ ] ( ) * / normal uniform arange out a.bin a.npy a.py:f \0")
    accepted = 0
    for _ in range(2000):
        shape, fill = (" ".join(rng.choices(words, k=rng.choice([1, 1, 3]))) for _ in range(2))
        fill = rng.choice([fill, f"uniform({fill})", f"normal({fill})"])
        try:
            make(f"{rng.choice(types)}[{rng.choice([shape, 'n'])}] {fill}", tmp_path).values()
            accepted += 1
        except UsageError:
            pass
    assert accepted > 50
