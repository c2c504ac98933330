"""A number that C++ silently changed is reported where it changed, once it addresses GM."""

import numpy as np
import pytest
from snippets import Snippets

S = Snippets(
    """
template <typename T> __aicore__ inline T Given(T value) { return value; }
struct Cursor { uint16_t row; };
#define BIG Given(65536u)
"""
)
MARK = "// warning changed-offset\n"
USE = "y.SetValue(0, x.GetValue(at));"


def kernel(body):
    return S.add(body, type="int8_t")


REPORTED = {
    "product": kernel(f"uint64_t at = BIG * BIG + 5; {MARK} {USE}"),
    "signed_product": kernel(f"int64_t at = Given(65536) * Given(65536) + 5; {MARK} {USE}"),
    "cast_too_late": kernel(f"auto at = static_cast<uint64_t>(BIG * BIG) + 5; {MARK} {USE}"),
    "sum": kernel(f"uint32_t at = Given(3u << 30);\n at += Given(1u << 30) + 5; {MARK} {USE}"),
    "shift": kernel(f"uint64_t at = BIG << 16; {MARK} at += 5; {USE}"),
    "rounded_down": kernel(f"uint32_t n = BIG * BIG + 70; {MARK} uint64_t at = (n / 32 * 32 & ~31u) >> 2; {USE}"),
    "field": kernel(f"Cursor c; c.row = BIG + 5; {MARK} auto at = c.row * 2; {USE}"),
    "from_64_bits": kernel(f"uint32_t at = Given(1ull << 32) + 5; {MARK} {USE}"),
    "float": kernel(f"float f = Given(16777217); {MARK} int at = f - 16777210; {USE}"),
    "float_product": kernel(f"float f = Given(4097.0f) * Given(4097.0f); {MARK} int at = int(f) - 16785400; {USE}"),
    "half": kernel(f"half h = Given(2049); {MARK} int at = h; {USE}"),
    "pointer": kernel(f"uint32_t at = BIG * BIG; {MARK} out[0] = *(in + at);"),
    "new_base": kernel(f"uint32_t at = BIG * BIG; {MARK} x.SetGlobalBuffer((__gm__ T*)in + at); y(0) = x(0);"),
    "address": kernel(f"uint32_t at = BIG * BIG; {MARK} out[0] = *(GM_ADDR)((uint64_t)in + at);"),
    "stride": kernel(
        f"DataCopyParams p; p.blockCount = 2; p.blockLen = 1;\n p.srcStride = BIG; {MARK} DataCopy(a, x, p);"
    ),
    "padded_stride": kernel(f"DataCopyParams p{{2, 5, 0, 0}}; p.srcStride = BIG; {MARK} DataCopyPad(a, x, p, {{}});"),
    "copy": kernel(f"uint32_t at = BIG * BIG; {MARK} DataCopy(a, x[at], 32);"),
}
SILENT = {
    "widened_first": (f"auto at = uint64_t(BIG) * BIG - (1ull << 32) + 5; {USE}", 5),
    "remainder": (f"uint32_t h = BIG * BIG + 12; auto at = h % 7; {USE}", 5),
    "remainder_by_hand": (f"uint32_t h = BIG * BIG + 12; auto at = h - h / 7 * 7; {USE}", 5),
    "low_bits": (f"uint32_t h = BIG * BIG + 69; auto at = h & 63; {USE}", 5),
    "top_bits": (f"uint32_t h = Given(0x85000000u) * Given(2u); auto at = h >> 25; {USE}", 5),
    "low_byte": (f"uint32_t h = BIG * BIG + 261; uint8_t at = h; {USE}", 5),
    "rolling_hash": (f"uint32_t at = 1; for (int i = 0; i < 4; ++i) at = at * 65536 + i / 3 * 5; {USE}", 5),
    "cast": (f"auto at = static_cast<uint16_t>(BIG + 5); {USE}", 5),
    "minus_one": (f"uint32_t step = -1, at = Given(6); at += step; {USE}", 5),
    "minus_one_literal": (f"uint32_t at = Given(6u) + uint32_t(-1); {USE}", 5),
    "minus_rows": (f"uint32_t step = Given(-8), at = Given(21); at += 2 * step; {USE}", 5),
    "minus_cast": (f"uint32_t step = uint32_t(Given(-8)), at = Given(13); at += step; {USE}", 5),
    "minus_16_bits": (f"uint16_t step = -1, at = Given(6); at += step; {USE}", 5),
    "before_the_first": (f"uint32_t last = Given(0u) - 1; auto unused = x[last]; auto at = last + 6; {USE}", 5),
    "from_the_top": (f"uint32_t at = UINT32_MAX - Given(0xfffffffau); {USE}", 5),
    "ring": (f"uint8_t at = Given(255); for (int i = 0; i < 6; ++i) ++at; {USE}", 5),
    "unsigned_byte": (f"uint8_t at = Given<int8_t>(-123); {USE}", 133),
    "random_fraction": (f"int at = float(Given(0x80000001u)) / 4294967296.0f * 10; {USE}", 5),
    "only_data": ("y.SetValue(0, BIG * BIG + 5);", 5),
    "on_chip": ("a.SetValue(BIG * BIG, 5); y.SetValue(0, a.GetValue(0));", 5),
}
SILENT = {name: (kernel(body), index) for name, (body, index) in SILENT.items()}
X = np.arange(4096).astype(np.int8)


@pytest.mark.parametrize("name", REPORTED)
def test_the_finding_is_at_the_change(name):
    REPORTED[name](X, np.zeros(32, np.int8))


@pytest.mark.parametrize("name", SILENT)
def test_idioms_are_silent(name):
    snippet, index = SILENT[name]
    assert snippet(X, np.zeros(32, np.int8))[0] == X[index]
