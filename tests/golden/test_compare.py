import numpy as np
import pytest

from ascinterp.findings import Location
from ascinterp.golden.compare import Comparison
from ascinterp.golden.patterns import Mismatch
from ascinterp.golden.report import mismatch_finding
from ascinterp.golden.tolerance import tolerance_for
from ascinterp.machine.dtypes import DTYPES

WANT = np.random.default_rng(0).normal(size=512)


def compare(got, want, dtype="float32", unwritten=False, **tolerance):
    got, want, dtype = np.asarray(got), np.asarray(want), DTYPES[dtype]
    flags = [np.broadcast_to(flag, got.shape) for flag in (unwritten, True)]
    return Comparison("y", dtype, got, want, *flags, tolerance_for(dtype, **tolerance))


def report(comparison, describers=()):
    mismatch = Mismatch(comparison, np.full(comparison.got.shape, -1), [])
    return mismatch_finding(mismatch, Location("k.asc", 1, 1), describers)


@pytest.mark.parametrize(
    ("got", "want", "dtype", "agree"),
    [
        (np.nan, np.nan, "float32", True),
        (np.nan, 1.0, "float32", False),
        (1.0, np.nan, "float32", False),
        (np.inf, np.inf, "float32", True),
        (-np.inf, np.inf, "float32", False),
        (3e38, np.inf, "float32", False),
        (np.inf, 1e5, "float16", True),
        (np.inf, 6e4, "float16", False),
        (1 + 1.9e-5, 1.0, "float32", True),
        (1 + 3.1e-5, 1.0, "float32", False),
        (1 + 2**-9, 1.0, "float16", True),
        (1 + 2**-8, 1.0, "float16", False),
        (1 + 2**-6, 1.0, "bfloat16", True),
        (2**62, 2**62 + 1, "int64", False),
        (2**53 + 1, 2**53, "int64", False),
        (2**53 - 1, 2**53 - 1, "int64", True),
        (1, 1.5, "int32", False),
    ],
)
def test_agreement(got, want, dtype, agree):
    assert compare([got], [want], dtype).differing == (not agree)


def test_an_unwritten_element_is_wrong_whatever_it_holds():
    assert compare([np.nan], [np.nan], unwritten=True).differing == 1


def test_rounding_upward_shows_as_bias():
    nearest = WANT.astype(np.float16)
    upward = np.where(nearest < WANT, np.nextafter(nearest, np.float16(np.inf)), nearest).astype(float)
    assert compare(nearest.astype(float), WANT, "float16", rtol=0, atol=0).differing == 0
    assert abs(compare(nearest.astype(float), WANT, "float16").errors.bias) < 0.05
    comparison = compare(upward, WANT, "float16", rtol=0, atol=0)
    assert comparison.errors.bias == pytest.approx(0.5, abs=0.05)
    assert 0.9 < comparison.errors.ulps < 1
    assert "lean upward" in report(comparison).help


def changed(where, values):
    got = WANT.copy()
    got[where] = values
    return got


@pytest.mark.parametrize(
    ("got", "shape", "words"),
    [
        (changed(np.s_[500:], 0), (512,), "only the tail, elements 500..511; each is 0"),
        (changed(np.s_[64:128], np.nan), (512,), "only elements 64..127; each is NaN"),
        (changed(np.s_[1::2], 2 * WANT[1::2]), (512,), "only element 1 of every 2; each is 2 times its golden"),
        (changed(np.s_[96:128], WANT[96:128] + 1), (16, 32), "only row 3; each is 1 too large"),
        (changed(np.s_[31::32], 9), (16, 32), "only the tail, column 31; each is 9"),
        (np.roll(WANT, -8), (512,), "each holds the golden of the element 8 later"),
    ],
)
def test_patterns(got, shape, words):
    assert report(compare(got.reshape(shape), WANT.reshape(shape))).message.endswith(f": {words}")


def test_errors_just_past_the_tolerance_are_not_called_an_offset():
    want = WANT / 100
    assert report(compare(want + np.linspace(1.1e-5, 1.9e-5, 512), want, atol=1e-5)).message.endswith("512 elements")


def test_noise_has_no_pattern():
    noise = np.random.default_rng(1).normal(size=512)
    assert report(compare(noise, WANT)).message == "`y` differs from its golden in 512 of 512 elements"


def test_the_report_lists_the_worst_first_and_the_tolerance():
    detail = report(compare([1.0, 2.5, 7.0], [1.0, 2.0, 4.0])).detail.splitlines()
    assert detail[1].split() == ["y[2]", "7", "4", "3", "0.75", "6.29e+06"]
    assert detail[2].split()[0] == "y[1]"
    assert detail[-1] == "tolerance for float32: rtol 1e-05, atol up to 8e-05"


def test_a_caller_describes_the_pattern_first():
    finding = report(compare(changed(np.s_[500:], 0), WANT), [lambda mismatch: "only tail tiles"])
    assert "elements: only tail tiles; each is 0" in finding.message
