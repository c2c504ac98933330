"""`--keep-going`, and baselines of what a run finds."""

import json
from pathlib import Path

import numpy as np
import pytest
from run_support import call

import ascinterp

KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void twice(__gm__ float* x, __gm__ float* y, uint32_t n)
{
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x);
    yGm.SetGlobalBuffer(y);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    TBuf<TPosition::VECCALC> spare;
    pipe.InitBuffer(inQueue, 1, 256);
    pipe.InitBuffer(outQueue, 1, 256);
    pipe.InitBuffer(spare, 256);
    for (uint32_t at = 0; at < n; at += 64) {
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        DataCopy(in, xGm[at], 64);
        inQueue.EnQue(in);
        in = inQueue.DeQue<float>();
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        Muls(out, in, 2.0f, 64);
        inQueue.FreeTensor(in);
        outQueue.EnQue(out);
        out = outQueue.DeQue<float>();
        DataCopy(yGm[at], out, 64);
        outQueue.FreeTensor(out);
    }
}
"""
CASE = 'golden = "y = 2 * x"\n[sizes]\nn = [192]\n[args]\nx = "float32[n] normal"\ny = "float32[n] out"\n'
MULS, FREE = "Muls(out, in, 2.0f, 64);", "inQueue.FreeTensor(in);"
OVERRUN = (FREE, f"{FREE}\nDuplicate(spare.Get<float>(), 0.0f, n);")
USE_AFTER_FREE = (f"{MULS}\n        {FREE}", f"{FREE}\n{MULS}")
FAULTS = [
    ("use-after-free", USE_AFTER_FREE),
    ("queue-misuse", (FREE, f"{FREE}\n{FREE}")),
    ("queue-misuse", (FREE, "")),
    ("queue-misuse", ("inQueue.EnQue(in);", "")),
    ("out-of-bounds", OVERRUN),
    ("misaligned", (FREE, f"{FREE}\nDuplicate(spare.Get<float>()[n / 64], 0.0f, 8);")),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.toml").write_text(CASE)


def write(*changes):
    text = KERNEL
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    Path("k.asc").write_text(text)


def run(flags=""):
    result = call(f"run k.asc --format json {flags}")
    report = json.loads(result.stdout)
    errors = [finding["rule"] for finding in report["findings"] if finding["severity"] == "error"]
    return result.exit_code, errors, [output["differing"] for output in report["launches"][0]["outputs"]]


def recorded():
    return [entry["rule"] for entry in json.loads(Path("known.json").read_text()).get("run_findings", [])]


@pytest.mark.parametrize(("rule", "change"), FAULTS)
def test_a_fault_is_run_past_and_can_be_baselined(rule, change):
    write(change)
    assert run() == (1, [rule], [])
    assert run("--keep-going") == (1, [rule], [0])
    assert run("--baseline known.json --update-baseline") == (0, [], [0])
    assert run("--baseline known.json") == (0, [], [0])


def test_a_correct_kernel_passes():
    write()
    assert run("--keep-going") == (0, [], [0])


def test_a_mismatch_after_a_known_fault_is_an_error():
    write(OVERRUN, ("2.0f", "3.0f"))
    assert run("--keep-going") == (1, ["out-of-bounds"], [192])
    assert run("--baseline known.json --update-baseline") == (1, ["golden-mismatch"], [192])
    assert run("--baseline known.json") == (1, ["golden-mismatch"], [192])
    assert recorded() == ["out-of-bounds"]


def test_a_known_fault_does_not_hide_a_new_one_like_it():
    write(OVERRUN)
    run("--baseline known.json --update-baseline")
    write(OVERRUN, OVERRUN)
    assert run("--baseline known.json")[:2] == (1, ["out-of-bounds"])


def test_a_fault_that_stops_the_run_is_never_accepted():
    write(("xGm[at]", "xGm[at + n]"))
    assert run("--keep-going") == (1, ["out-of-bounds"], [])
    assert run("--baseline known.json --update-baseline") == (1, ["out-of-bounds"], [])
    assert recorded() == []


@pytest.mark.parametrize("command", ["run k.asc", "test ."])
def test_lint_and_the_run_keep_each_others_entries(command):
    Path("ascinterp.toml").write_text('baseline = "known.json"')
    Path("other.asc").write_text("")
    of_lint = [{"file": "other.asc", "rule": "flag-leak", "text": "SetFlag<HardEvent::V_S>(0);"}]
    Path("known.json").write_text(json.dumps({"findings": of_lint}))
    write(OVERRUN)
    assert call(command).exit_code == 1
    assert call(f"{command} --update-baseline").exit_code == 0
    assert call("lint k.asc --update-baseline").exit_code == 0
    assert json.loads(Path("known.json").read_text())["findings"] == of_lint
    result = call(command)
    assert result.exit_code == 0 and "1 in the baseline" in result.output
    write()
    assert call(f"{command} --update-baseline -DOTHER").exit_code == 0
    assert recorded() == ["out-of-bounds"]
    assert call(f"{command} --update-baseline").exit_code == 0
    assert recorded() == []


def test_python_keeps_going():
    write(USE_AFTER_FREE)
    x, y = np.arange(128, dtype=np.float32), np.zeros(128, np.float32)
    with pytest.raises(ascinterp.KernelError, match="use-after-free"):
        ascinterp.load("k.asc").launch("twice", x, y, 128, keep_going=True)
    assert (y == 2 * x).all()


def test_one_misaligned_address_is_one_fault():
    use = "Duplicate(spare.Get<float>()[n / 64], 0.0f, 8);"
    write((FREE, f"{FREE}\n{use}"))
    run("--baseline known.json --update-baseline")
    write((FREE, f"{FREE}\n{use}\n{use}"))
    assert run("--keep-going") == (1, ["misaligned"], [0])
    assert run("--keep-going --baseline known.json")[:2] == (1, ["misaligned"])
