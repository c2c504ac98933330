import json
import os
import random
import re
import resource
import shlex
import signal
import subprocess
import sys
import tomllib
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from ascinterp import UsageError
from ascinterp.cases.case import KEYS, read_case
from ascinterp.cases.job import Job
from ascinterp.cli import main
from ascinterp.frontend import Source
from ascinterp.machine.machine import Settings

SCALE = """
#include "kernel_operator.h"
using namespace AscendC;
enum class Mode : int32_t { ADD, SUBTRACT };
struct Inner { float bias; uint16_t dims[2]; };
struct ScaleTiling { uint32_t total; Inner inner; Mode mode; };

template <typename T> __aicore__ inline void Scale(GM_ADDR x, GM_ADDR y, uint32_t n, float factor, float bias)
{
    uint32_t start = GetBlockIdx() * 64;
    if (start >= n) return;
    uint32_t count = n - start < 64 ? n - start : 64;
    GlobalTensor<T> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ T*)x + start);
    yGm.SetGlobalBuffer((__gm__ T*)y + start);
    LocalTensor<T> local(TPosition::VECCALC, 0, 64);
    DataCopyExtParams span(1, count * sizeof(T), 0, 0, 0);
    DataCopyPad(local, xGm, span, DataCopyPadExtParams<T>(false, 0, 0, 0));
    PipeBarrier<PIPE_ALL>();
#ifdef WRONG_BLOCK
    factor += GetBlockIdx() == WRONG_BLOCK;
#endif
    for (uint32_t i = 0; i < count; ++i) local.SetValue(i, local.GetValue(i) * factor + bias);
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(yGm, local, span);  // store
}
__global__ __vector__ void scale(GM_ADDR x, GM_ADDR y, uint32_t n, float factor) { Scale<float>(x, y, n, factor, 0); }
__global__ __vector__ void tiled(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    auto* t = (__gm__ ScaleTiling*)tiling;
    Scale<float>(x, y, t->total, t->inner.dims[1], t->mode == Mode::ADD ? t->inner.bias : -t->inner.bias);
}
__global__ __vector__ void spin() { printf("started\\n"); for (uint32_t i = 1; i; i |= 1) {} }
"""
CASE = """
kernel = "scale"
blocks = "ceil(n / 64)"
golden = "y = factor * x"
[sizes]
n = [5, 150]
[args]
x = "float32[n] normal"
y = "float32[n] out"
factor = 3
"""
TILED = "--kernel tiled --arg 'x=float32[9] arange' --arg 'y=float32[9] out' --arg 'workspace=uint8[8] scratch'"
STORE_LINE = next(number for number, line in enumerate(SCALE.splitlines(), 1) if "// store" in line)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.asc").write_text(SCALE)
    Path("k.toml").write_text(CASE)


def run(flags="", command="run k.asc"):
    return CliRunner().invoke(main, shlex.split(f"{command} {flags}"), catch_exceptions=False)


def test_the_case_beside_the_source_is_swept():
    result = run()
    assert result.exit_code == 0
    assert "ok  n=150  `y` matches in 150 elements (rtol 1e-05, atol " in result.stdout
    assert result.stdout.endswith("ok: 2 of 2 launches passed; no findings\n")


def test_flags_override_the_case_and_save_its_arrays():
    assert run("--arg n=70 --arg factor=0.5 --seed 4 --save x=out/x.npy --save 'y=y{n}.bin'").exit_code == 0
    np.testing.assert_array_equal(np.fromfile("y70.bin", np.float32), np.load("out/x.npy") / 2)


def test_flags_that_give_every_argument_stand_alone():
    result = run("--kernel scale --arg 'x=float32[n] 1' --arg 'y=float32[n] out' --arg n=3 --arg factor=1")
    assert result.exit_code == 0
    assert "nothing was compared: there is no golden" in result.stdout
    assert result.stdout.endswith("ok: no findings; no values were compared\n")


def test_the_last_line_counts_the_launches_that_compared_nothing():
    assert run("--size n=0,5 --blocks 1").stdout.endswith("; no values were compared in 1 of 2 launches\n")


def test_a_mismatch_names_the_core_and_the_line():
    result = run("-D WRONG_BLOCK=1 --format json")
    report = json.loads(result.stdout)
    (finding,) = report["findings"]
    assert (result.exit_code, finding["rule"], finding["line"]) == (1, "golden-mismatch", STORE_LINE)
    assert "only elements 64..127; only one core, block 1; each is 1.33333 times its golden" in finding["message"]
    assert finding["context"].startswith("n=150, block 1")
    assert [(one["sizes"], one["outputs"][0]["differing"]) for one in report["launches"]] == [
        ({"n": 5}, 0),
        ({"n": 150}, 64),
    ]


def test_an_unwritten_tail():
    result = run("--blocks 2")
    assert result.exit_code == 1
    assert "22 of 150 elements: left unwritten; only the tail, elements 128..149" in result.stdout


def test_an_unfilled_output_with_no_golden_is_a_warning():
    flags = "--kernel scale --arg 'x=float32[9] 1' --arg 'y=float32[9] out' --arg n=8 --arg factor=1"
    assert [run(flags).exit_code, run(f"{flags} --strict").exit_code] == [0, 1]


@pytest.mark.parametrize(
    "golden", ["3 * x", "g.py:plain", "g.py:named", "y.npy", "y=y.bin", "y[:2] = 3 * arange(2)", "x = x; y = x + x + x"]
)
def test_kinds_of_golden(golden):
    Path("g.py").write_text("def plain(x, factor): print('hi'); return x * factor\ndef named(x): return {'y': 3 * x}")
    np.save("y.npy", 3.0 * np.arange(5))
    (3 * np.arange(5, dtype=np.float32)).tofile("y.bin")
    flags = f"--size n=5 --golden '{golden}' --format json --arg 'x=float32[n] arange'"
    assert json.loads(run(flags).stdout)["findings"] == []
    assert run(f"{flags} -D WRONG_BLOCK=0").exit_code == 1


@pytest.mark.parametrize(
    "tiling",
    [
        '\'tiling={ total = "3 * 3", mode = "SUBTRACT", inner = { bias = 0.5, dims = [0, 4] } }\'',
        "tiling=t.py:tiling --size count=9",
        "tiling=t.bin",
    ],
)
def test_tiling_behind_an_untyped_pointer(tiling):
    Path("t.py").write_text("def tiling(count): return dict(total=count, mode=1, inner=dict(bias=0.5, dims=[0, 4]))")
    np.array((9, 0.5, 0, 4, 1), "u4, f4, u2, u2, i4").tofile("t.bin")
    result = run(f"{TILED} --arg {tiling} --golden 'y = 4 * x - 0.5'")
    assert result.exit_code == 0, result.output


def test_the_starter_case_lists_tiling_fields_and_runs():
    result = run("--kernel tiled")
    assert result.exit_code == 2
    assert tomllib.loads(result.stdout)["args"]["tiling"] == {
        "struct": "ScaleTiling",
        "total": "n",
        "inner": {"bias": 1.0, "dims": [0] * 2},
        "mode": "ADD",
    }
    Path("k.toml").write_text(result.stdout)
    assert run("--size n=64 --golden 'y = 1'").exit_code == 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--kernel scael", "did you mean `scale`?"),
        ("--arg facter=2", "did you mean `factor`?"),
        ("--arg factor", "--arg takes NAME=SPEC"),
        ("--arg 'factor=float32[n] 1'", "expected one number"),
        ("--arg x=3", "is not an array"),
        ("--arg n=-1", "not a whole number from 0"),
        ("--arg 'x=float32[blocks] 0' --blocks 'sum(x)'", "depends on itself"),
        ("--size m=3", "has no size `m`"),
        ("--rtol nan", "must be a number, at least 0"),
        ("--blocks 0", "k.toml, with the flags: blocks must be a whole number from 1 to 65535"),
        ("--blocs 2", "--blocks"),
        ("--arch dav-3501", "did you mean `dav-3510`?"),
        ("--golden 'Y = x'", "did you mean `y`?"),
        ("--golden 'y = y + 1'", "has no value until it is assigned"),
        ("--golden 'y = x[:2]'", "has shape [2], but the array has [5]"),
        ("--golden g.py:fail", "g.py:1 raised ZeroDivisionError"),
        ("--save yy=y.npy", "did you mean `y`?"),
        ("--case kk.toml", "cannot read the case file"),
        ("--watch k.asc", "--watch takes FILE:LINE"),
        ("normal", "unexpected `normal`"),
        (f"{TILED} --arg tiling.totl=9 --arg tiling.mode=0", "did you mean `total`?"),
        (TILED, "needs `tiling`"),
    ],
)
def test_a_bad_call_gets_one_line(flags, message):
    Path("g.py").write_text("def fail(x): return 1 / 0")
    result = run(flags)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_a_case_file_as_windows_saves_it():
    Path("k.toml").write_bytes(b"\xef\xbb\xbf# " + "注释".encode("gbk") + CASE.replace("\n", "\r\n").encode())
    assert run().exit_code == 0


def test_invalid_toml_shows_its_line_with_invisible_characters():
    Path("k.toml").write_text(CASE.replace("factor = 3", "factor =\u00a03"), "utf-8")
    assert "'factor =\\xa03'" in run().stderr


def test_code_that_would_not_compile_is_not_run():
    Path("k.asc").write_text(SCALE.replace("local, span)", "local, spna)"))
    result = run()
    assert result.exit_code == 1
    assert "error[compile-error]" in result.stdout
    assert "not run" in result.stdout


def test_a_runaway_loop_has_no_verdict_and_its_output_avoids_the_json():
    result = run("--kernel spin --max-steps 1000 --format json")
    assert (result.exit_code, result.stderr) == (3, "started\n")
    assert [finding["rule"] for finding in json.loads(result.stdout)["findings"]] == ["limit"]


def test_watch_prints_a_line_as_it_runs():
    assert f"k.asc:{STORE_LINE}" in run(f"--size n=5 --watch k.asc:{STORE_LINE}").stdout


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_a_long_run_has_a_progress_bar_and_ctrl_c_shows_where_it_is():
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "ascinterp", "run", "k.asc", "--kernel", "spin", "--max-steps", "1000000000"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background job ignores the signal
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, text=True, preexec_fn=heed) as process:
        os.close(terminal)
        with open(screen, "rb", buffering=0) as bar:
            while b"iterations on block 0" not in (shown := bar.read(4096)):
                assert shown
            process.send_signal(signal.SIGINT)
            output, _ = process.communicate(timeout=60)
    assert process.returncode == 130
    assert f"k.asc:{len(SCALE.splitlines())}:" in output


def test_a_failing_test_prints_the_command_that_reproduces_it():
    Path("test_other.py").write_text("raise SystemExit")
    Path("k.faulty.toml").write_text('expect = "golden-mismatch"\n' + CASE.replace("factor * x", "x"))
    command = [
        sys.executable,
        "-m",
        "ascinterp",
        "test",
        "-DWRONG_BLOCK=2",
        "--junitxml=junit.xml",
        "-k",
        "n=150 or n=5",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert "1 failed, 3 passed" in done.stdout
    assert 'name="k[n=150]"' in Path("junit.xml").read_text()
    again = next(line for line in done.stdout.splitlines() if line.startswith("to reproduce: "))
    assert again == "to reproduce: ascinterp run k.toml --size n=150 -DWRONG_BLOCK=2"
    assert run(command=again.partition("ascinterp")[2]).exit_code == 1


def test_output_in_a_locale_that_lacks_a_character():
    Path("k.asc").write_text(SCALE.replace("// store", "// 写回 ✅"), encoding="utf-8")
    result = CliRunner(charset="gbk").invoke(main, ["profile", "k.asc", "--golden", "y = x"], catch_exceptions=False)
    assert result.exit_code == 1
    assert "// 写回 ?" in result.stdout


def test_lint_and_the_package_load_without_numpy():
    code = "import sys, ascinterp; ascinterp.lint(['k.asc']); import ascinterp.cli.lint; print('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def test_damaged_case_files_give_a_verdict_or_a_message():
    source, rng = Source("k.asc"), random.Random(0)
    values = re.split(" ", '0 -1 2.5 nan inf true "" "n" "x" "y.npy" "1/0" [] [1,"n"] [[1]] {} {a=1} 1979-05-27')
    lines = CASE.replace("150", "7").splitlines()
    ran = 0
    for _ in range(400):
        damaged, place = lines.copy(), rng.randrange(len(lines))
        key = rng.choice([damaged[place].partition(" ")[0], rng.choice(KEYS)])
        damaged[place : place + rng.randrange(2)] = [f"{key} = {rng.choice(values)}"]
        Path("k.toml").write_text("\n".join(damaged))
        try:
            job = Job(source, read_case(Path("k.toml")), Settings())
            ran += bool(job.launch(job.case.points()[0]))
        except UsageError as error:
            assert "\n" not in str(error)
    assert ran > 10


def test_a_starter_gives_rows_and_columns_an_axis_each(tmp_path):
    (tmp_path / "last.asc").write_text("""#include "kernel_operator.h"
__global__ __vector__ void last(__gm__ float* x, __gm__ float* y, uint32_t numRows, int64_t cols)
{
    for (uint32_t i = 0; i < numRows * cols; ++i) y[i] = x[i / cols * cols + cols - 1];
}
""")
    words = ["run", str(tmp_path / "last.asc")]
    (tmp_path / "last.toml").write_text(CliRunner().invoke(main, words).stdout)
    result = CliRunner().invoke(main, [*words, "--size", "n=5", "--golden", "y = 0 * x + x[:, 4:]"])
    assert "`y` matches in 40 elements" in result.stdout, result.output


def test_a_starter_takes_types_and_outputs_from_the_kernels_code(tmp_path):
    (tmp_path / "pick.asc").write_text("""#include "kernel_operator.h"
using namespace AscendC;
struct Picker {
    GlobalTensor<half> values;
    GlobalTensor<bfloat16_t> picked;
    __aicore__ void Init(GM_ADDR from, GM_ADDR to)
    {
        values.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(from) + GetBlockIdx() * 16);
        picked.SetGlobalBuffer((__gm__ bfloat16_t*)to);
    }
};
__global__ __vector__ void pick(GM_ADDR a, GM_ADDR out_of, GM_ADDR where)
{
    Picker picker;
    picker.Init(out_of, a);
    LocalTensor<half> tile(TPosition::VECIN, 0, 16);
    DataCopy(tile, picker.values[((__gm__ int64_t*)where)[0]], 16);
    PipeBarrier<PIPE_ALL>();
    DataCopy(picker.picked[16], tile.ReinterpretCast<bfloat16_t>(), 16);
}
""")
    starter = CliRunner().invoke(main, ["run", str(tmp_path / "pick.asc")]).stdout
    expected = {"a": "bfloat16[n] out", "out_of": "float16[n] normal", "where": "int64[n] uniform(0, 100)"}
    assert tomllib.loads(starter)["args"] == expected


@pytest.mark.skipif(sys.platform != "linux", reason="the limit on address space stands in for a small machine")
def test_running_out_of_memory_gives_a_message():
    kernel = Path(__file__).parents[2] / "corpus" / "kernels" / "gather.asc"
    command = [sys.executable, "-m", "ascinterp", "run", kernel, "--size", "n=25000000"]
    small = partial(resource.setrlimit, resource.RLIMIT_AS, (1 << 30, 1 << 30))
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, env=environment, preexec_fn=small, capture_output=True, text=True)
    assert done.returncode in (2, 3) and " memory" in done.stderr and "Traceback" not in done.stderr
