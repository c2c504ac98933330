"""The profile command: its ways to launch, its tables, the trace and the page."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from html import unescape
from itertools import pairwise
from pathlib import Path

import pytest
from profile_support import PRELUDE, TILED, by_name, invoke, line_of, profile, tiled_flags, write

CORPUS = Path(__file__).parents[2] / "corpus"
HOSTILE = (
    """// </script></code><img src=x onerror="document.title='ran'"><script>document.title='ran'</script> 中文\x1b[2J"""
)
PROGRAM = (
    PRELUDE
    + """#include "acl/acl.h"
template <int N> __global__ __vector__ void fill() { Duplicate(LocalTensor<float>(TPosition::VECCALC, 0, N), 1.0f, N); }
int main()
{
    aclInit(nullptr);
    aclrtSetDevice(0);
    fill<640><<<2, nullptr, nullptr>>>();
    fill<64><<<1, nullptr, nullptr>>>();
    aclrtSynchronizeDevice();
}
"""
)
OUTLINED = (
    PRELUDE
    + """__simd_vf__ void Divide(__ubuf__ int32_t* y)
{
    Reg::RegTensor<int32_t> v;
    Reg::MaskReg all = Reg::CreateMask<int32_t>();
    Reg::Arange(v, 1);
    Reg::Div(v, v, v, all);
    Reg::StoreAlign(y, v, all);
}
__global__ __vector__ void k()
{
    LocalMemAllocator<> ub;
    auto x = ub.Alloc<float>(256), y = ub.Alloc<float>(256), scratch = ub.Alloc<float>(256);
    Duplicate(x, 1.0f, 256);
    Add(x, x, x, 256);
    ReduceSum(y, x, scratch, 256);
    Sigmoid(y, x, 256);
    asc_vf_call<Divide>((__ubuf__ int32_t*)y.GetPhyAddr());
}
"""
)


def page_data(path):
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', path.read_text(encoding="utf-8"))[1])


def test_the_tables_call_cycles_estimates(tmp_path):
    text = invoke("profile", write(tmp_path, TILED), *tiled_flags(), "-DREGISTERS", "--golden", "y = 2 * x + 1").stdout
    assert re.match(r"tiled: an estimated [\d,]+ cycles", text)
    assert re.search(r"Affine +8 +2,048 +1,024 +1,024 +0 +512 KB", text)
    assert re.search(rf"kernel.asc:{line_of(TILED, 'Reg::Muls')} +1,024 .* Reg::Muls", text)
    assert "`y` matches" in text and "~" not in text


def test_counts_that_are_outlines_are_marked(tmp_path):
    path = write(tmp_path, OUTLINED)
    result = profile(path)
    exact = {"Duplicate": True, "Add": True, "ReduceSum": False, "Sigmoid": False, "Divide": False}
    assert {vf["name"]: vf["exact"] for vf in result["breakdown"]["vfs"]} == exact
    marked = [line_of(OUTLINED, call) for call in ("Reg::Div", "ReduceSum", "Sigmoid")]
    assert [line["line"] for line in result["breakdown"]["lines"] if not line["exact"]] == marked

    text, page = invoke("profile", path, "--html", tmp_path / "page.html").stdout, tmp_path / "page.html"
    assert [int(line) for line in re.findall(r"kernel.asc:(\d+) +~\d", text)] == marked
    assert set(re.findall(r"^  (\w+) +1 +~\d", text, re.MULTILINE)) == {name for name in exact if not exact[name]}
    html = page.read_text(encoding="utf-8")
    assert [int(line) for line in re.findall(r">(\d+)</td><td>~\d", html)] == marked
    assert "~ marks" in text and "~ marks" in html


def test_a_chip_without_a_model_gets_counts_and_no_cycles(tmp_path):
    path = write(tmp_path, TILED[: TILED.index("__simd_vf__")] + TILED[TILED.index("__global__") :])
    page, flags = tmp_path / "page.html", (*tiled_flags(2, 512), "--arch", "dav-2201", "--auto-sync", "on")
    result = profile(path, *flags, "--html", page)
    assert result["profile"]["cycles"] is None
    assert {(vf["exec"], vf["cycles"], vf["ipc"]) for vf in result["profile"]["vfs"]} == {(2 * 512 // 64, None, None)}
    [kernel] = result["breakdown"]["kernels"]
    assert (kernel["bound"], kernel["reasons"], by_name(kernel["pipes"])["MTE2"]["bytes"]) == (None, [], 2 * 512 * 4)
    assert page_data(page)["timelines"] == []
    shown = re.search("<main>.*</main>", page.read_text("utf-8"), re.DOTALL)[0]
    for text in (invoke("profile", path, *flags).stdout, shown):
        assert "counts and no cycles" in text
        assert not re.search(r"(?i)\best(\.|imate)|IPC|busy", text)
    assert "not of dav-2201" in invoke("profile", path, *flags, "--trace", tmp_path / "t.json", status=2).stderr


def test_a_comment_of_several_lines_is_coloured_as_one(tmp_path):
    text = PRELUDE + "/* first\nfor second */\n__global__ __vector__ void k() {}"
    invoke("run", write(tmp_path, text), "--html", tmp_path / "page.html")
    assert '<span class="comment">for second */</span>' in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_sweep_is_summed():
    swept = profile(CORPUS / "kernels/gelu.asc")["profile"]
    assert swept["vfs"][0]["name"] == "GeluVf"
    assert swept["vfs"][0]["loads"] == sum(-(-n // 64) for n in (1, 63, 64, 9001))


@pytest.mark.skipif(not shutil.which("g++"), reason="needs a host compiler")
def test_a_file_s_own_main_is_profiled(tmp_path):
    result = profile(write(tmp_path, PROGRAM))
    assert [(vf["calls"], vf["stores"]) for vf in result["profile"]["vfs"]] == [(3, 21)]
    assert result["profile"]["cycles"] == sum(kernel["cycles"] for kernel in result["breakdown"]["kernels"])


def test_a_kernel_that_hangs_is_shown_as_far_as_it_ran(tmp_path):
    text = PRELUDE + "__global__ __vector__ void k() { WaitFlag<HardEvent::V_MTE2>(0); }"
    output = invoke("profile", write(tmp_path, text), "--html", tmp_path / "page.html", status=1).stdout
    assert "only as far as it ran" in output
    assert "wait-without-set" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_kernel_that_does_not_compile_still_gets_its_page(tmp_path):
    text = PRELUDE + "__global__ __vector__ void k() { int x = missing; }"
    invoke("run", write(tmp_path, text), "--html", tmp_path / "page.html", status=1)
    assert "compile-error" in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("target", "cause"), [("none/page.html", "no directory"), ("kernel.asc", "overwritten")])
def test_a_bad_output_path_is_refused_before_the_run(tmp_path, target, cause):
    source = write(tmp_path, TILED)
    assert cause in invoke("profile", source, *tiled_flags(), "--html", tmp_path / target, status=2).stderr
    assert source.read_text() == TILED


def test_a_plain_run_does_not_even_import_the_profiler():
    code = "import sys; from ascinterp.cli import main; main(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, "run", CORPUS / "kernels/fma.asc"], capture_output=True, text=True
    )
    assert "ascinterp.machine" in done.stdout
    assert "ascinterp.timing" not in done.stdout


def test_the_trace_has_slices_in_order_and_flows_between_them(tmp_path):
    result = profile(write(tmp_path, TILED), *tiled_flags(), "--blocks", 2, "--trace", tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    slices, flows = defaultdict(list), defaultdict(list)
    for event in events:
        if event["ph"] == "X":
            slices[event["tid"]].append((event["ts"], round(event["ts"] + event["dur"], 3)))
        elif event["ph"] != "M":
            flows[event["id"]].append(event)
    assert sum(event["name"] == "DataCopy" for event in events) == 16
    assert all(a[1] <= b[0] for thread in slices.values() for a, b in pairwise(sorted(thread)))
    assert max(end for thread in slices.values() for _, end in thread) == pytest.approx(
        result["profile"]["cycles"] / 1650, abs=0.002
    )
    assert flows
    for sent, taken in flows.values():
        assert sent["ts"] <= taken["ts"]
        assert "bp" not in taken  # bound to the wait, which began first, Perfetto would draw it backwards
        assert all(any(start <= e["ts"] <= end for start, end in slices[e["tid"]]) for e in (sent, taken))


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """Of a kernel that skips its last tile, and whose golden disagrees where x is large."""
    folder = tmp_path_factory.mktemp("page")
    text = TILED.replace("start < n;", "start + tile < n;").replace(
        "xGm[start], tile);", f"xGm[start], tile); {HOSTILE}"
    )
    flags = (*tiled_flags(8, 512), "--arg", "x=float32[n] arange", "--golden", "y = x == 70 ? 0 : 2 * x + 1")
    invoke("run", write(folder, text, "a <b> & c.asc"), *flags, "--html", folder / "page.html", status=1)
    return folder / "page.html"


def test_the_heat_map_shows_where_the_output_is_wrong(page):
    [heat] = page_data(page)["heatMaps"]
    cells = [cell for row in heat["cells"] for cell in row]
    assert [index for index, cell in enumerate(cells) if cell > 1] == [70, *range(7 * 512, 8 * 512)]
    assert cells[70] < cells[-1]  # unwritten


def test_source_text_stays_text(page):
    html = page.read_text(encoding="utf-8")
    assert "<img" not in html and "a <b>" not in html and "\x1b" not in html
    assert html.count("<script") == html.count("</script") == 2
    assert HOSTILE.removesuffix("\x1b[2J") in unescape(html)
    assert not re.search(r"https?:|@import|url\(", html)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_the_page_draws_in_chromium(page, tmp_path):
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --enable-logging=stderr --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path}", page.as_uri()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    assert "CONSOLE" not in done.stderr
    assert 'data-drawn="yes"' in done.stdout
    assert int(re.search(r'data-arrows="(\d+)"', done.stdout)[1]) >= 2 * 7
    assert "<title>a &lt;b&gt; &amp; c.asc" in done.stdout
    assert re.findall(r'<section id="([\w-]+)"', done.stdout) == [
        *("findings", "timeline", "vector-functions", "golden-errors", "memory", "source")
    ]
