"""A golden that is worked out in slabs gives the verdict of one that is worked out whole."""

import json
import re
import tracemalloc

import pytest
from click.testing import CliRunner

from ascinterp.cli import main
from ascinterp.golden import slabs

KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
// y = 2 x, but for one element.
__global__ __vector__ void twice(__gm__ float* x, __gm__ float* y, uint32_t n, int64_t spoiled, uint32_t skipped)
{
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x);
    yGm.SetGlobalBuffer(y);
    LocalTensor<float> tile(TPosition::VECCALC, 0, 32768);
    for (uint32_t at = 0; at < n - skipped; at += 32768) {
        uint32_t count = n - skipped - at < 32768 ? n - skipped - at : 32768;
        DataCopy(tile, xGm[at], count);
        PipeBarrier<PIPE_ALL>();
        Add(tile, tile, tile, count);
        PipeBarrier<PIPE_ALL>();
        DataCopy(yGm[at], tile, count);
        PipeBarrier<PIPE_ALL>();
    }
    if (spoiled >= 0) y[spoiled] = 99;
}
"""


def run(folder, shape, golden, y="", spoiled=-1, skipped=0, more=()):
    (folder / "twice.asc").write_text(KERNEL)
    arguments = {"x": f"float32[{shape}] normal", "y": y or f"float32[{shape}] out", "n": shape.replace(",", "*")}
    flags = [f"--arg={name}={value}" for name, value in {**arguments, "spoiled": spoiled, "skipped": skipped}.items()]
    flags += more
    result = CliRunner().invoke(main, ["run", str(folder / "twice.asc"), *flags, "--golden", golden, "--format=json"])
    assert result.stdout, result.stderr
    report = json.loads(result.stdout)
    outputs = [
        (each["compared"], each["differing"]) for launch in report.get("launches", ()) for each in launch["outputs"]
    ]
    return result.exit_code, [each["message"] for each in report["findings"]], outputs, report.get("error")


@pytest.mark.parametrize(
    ("shape", "golden", "more", "status"),
    [
        ("4000", "y = x + x", {}, 0),
        ("4000", "y = x + x", {"spoiled": 3999}, 1),
        ("4000", "y = x + x", {"skipped": 8}, 1),
        ("4000", "y = x + x", {"y": "x"}, 0),
        ("250, 16", "y = 2 * x + (sum(x) - sum(x))", {}, 0),
        ("2, 2000", "y = x > 0 ? 2 * x : x + x", {"spoiled": 2001}, 1),
        # Each of these is right for any one slab, and wrong for the whole.
        ("4000", "y = 2 * x + (sum(x * 0 + 1) > 1000)", {}, 1),
        ("250, 16", "y = 2 * x + (cumsum(x * 0 + 1, 0) > 200)", {}, 1),
        ("4000", "t = (int)(x * 0) + 1; y = 2 * x + (sum(t[1:]) > 1000)", {}, 1),
        ("4000", "y = x + nan", {}, 2),
        ("4000", "y = 2 * x + 0 * (1 % (int)(x < 2.9))", {}, 2),
    ],
)
def test_slabs_change_no_verdict(tmp_path, monkeypatch, shape, golden, more, status):
    whole = run(tmp_path, shape, golden, **more)
    monkeypatch.setattr(slabs, "SLAB", 100)
    assert run(tmp_path, shape, golden, **more) == whole
    assert whole[0] == status


@pytest.mark.parametrize("shape", ["4000", "250, 16", "2, 2000"])
@pytest.mark.parametrize("spoiled", [-1, 3001])
def test_slabs_change_no_heat_map(tmp_path, monkeypatch, shape, spoiled):
    """The golden is off by half the tolerance where x is positive."""

    def heat_map():
        flags = ["--html", str(tmp_path / "page.html"), "--rtol=0.01", "--atol=0"]
        run(tmp_path, shape, "y = x > 0 ? 2 * x / 1.005 : 2 * x", spoiled=spoiled, more=flags)
        page = (tmp_path / "page.html").read_text(encoding="utf-8")
        return json.loads(re.search(r'"heatMaps":\[(.*)\]}</script>', page)[1])

    whole = heat_map()
    monkeypatch.setattr(slabs, "SLAB", 100)
    assert heat_map() == whole
    assert max(cell for row in whole["cells"] for cell in row if cell <= 1) == 0.5
    assert whole["differing"] == (spoiled >= 0)


def test_memory_stays_near_that_of_the_arrays(tmp_path):
    run(tmp_path, "8", "y = x + x")  # imports
    tracemalloc.start()
    try:
        assert run(tmp_path, "4000000", "y = x * exp(x - x) + x")[0] == 0
        assert tracemalloc.get_traced_memory()[1] < 3 * 32_000_000
    finally:
        tracemalloc.stop()
