"""Random pipelines, judged by running them: lint reports no race that a run does not, and most that one does."""

import random

import numpy as np

import ascinterp

PREAMBLE = """#include "kernel_operator.h"
using namespace AscendC;
using Tile = LocalTensor<float>;
#define ORDER(event) { SetFlag<HardEvent::event>(2); WaitFlag<HardEvent::event>(2); }
"""
SETUP = """GlobalTensor<float> in, out; in.SetGlobalBuffer(x); out.SetGlobalBuffer(y); TPipe pipe; int k = 0, sum = 0;
TBuf<> first, second; pipe.InitBuffer(first, 512); pipe.InitBuffer(second, 512);
TQue<TPosition::VECIN, 2> loads; TQue<TPosition::VECOUT, 2> stores;"""
INPUTS = [(4, 2), (3, 1), (1, 2), (1, 1), (2, 0), (0, 1)]
CONDITIONS = ("m > 1", "i > 0", "i == 0", "k % 2 == 1", "n > 1", "i < n - 1")
LOOPS = (
    "for (int i = 0; i < n; ++i) BODY",
    "for (int j = 0; j < m; ++j) for (int i = 0; i < n; ++i) BODY",
    "for (int i = 0; i < 1; ++i) BODY",
    "for (int i = 0; i < 3; ++i) BODY",
    "{ int i = 0; for (; i < n - 1; ++i) BODY if (m > 0) BODY }",
    "for (int j = 0; j < 2; ++j) { for (int i = 0; i < n; ++i) BODY PipeBarrier<PIPE_ALL>(); }",
)


def order(rng, earlier, later):
    """Mostly enough to order two pipes."""
    pair = f"ORDER({earlier}_{later})"
    lock = "Mutex::Lock<PIPE_{0}>(20); Mutex::Unlock<PIPE_{0}>(20);".format
    enough = [pair, pair, "PipeBarrier<PIPE_ALL>();", f"ORDER({earlier}_S)", lock(earlier) + lock(later)]
    doubtful = ["", "", f"if ({rng.choice(CONDITIONS)}) {pair}", f"ORDER({later}_{earlier})"]
    return rng.choice(enough if rng.random() < 0.8 else [*doubtful, f"PipeBarrier<PIPE_{earlier}>();"])


def access(rng, call):
    """A call on AT elements into its tiles, which may be made in pieces or only sometimes."""
    whole, piece = call.replace("AT", "0"), call.replace("AT", "8 * r")
    forms = [f"for (int r = 0; r < m; ++r) {piece}", f"if ({rng.choice(CONDITIONS)}) {whole}"]
    return rng.choice([whole] * 4 + forms)


def pipeline(rng):
    load, compute, store = (
        access(rng, call)
        for call in (
            "DataCopy(a[AT], in[16 * k], 8);",
            "Abs(b[AT], a[AT], 8);",
            "DataCopy(out[16 * k + AT], b[AT], 8);",
        )
    )
    turn = rng.choice(["0", "0", "64 * (k % 2)"])
    before, after = f"pipe.InitBuffer(loads, {rng.randint(1, 2)}, 256); pipe.InitBuffer(stores, 2, 256);", ""
    if rng.random() < 0.4:
        hand_over = "loads.EnQue(a); a = loads.DeQue<float>();" if rng.random() < 0.8 else order(rng, "MTE2", "V")
        fetch, release = f"Tile a = loads.AllocTensor<float>(); {load} {hand_over}", "loads.FreeTensor(a);"
    elif rng.random() < 0.4:
        id = rng.choice(["k % 2", "k % 2", "0"])
        sets, waits = (f"{kind}Flag<HardEvent::V_MTE2>({{}});".format for kind in ("Set", "Wait"))
        before, after = before + sets(0) + sets(1), waits(0) + waits(1)
        fetch, release = f"Tile a = first.Get<float>()[{turn}]; {waits(id)} {load} {order(rng, 'MTE2', 'V')}", sets(id)
    else:
        fetch, release = (
            f"Tile a = first.Get<float>()[{turn}]; {load} {order(rng, 'MTE2', 'V')}",
            order(rng, "V", "MTE2"),
        )
    if rng.random() < 0.4:
        target = "Tile b = stores.AllocTensor<float>();"
        send = f"stores.EnQue(b); b = stores.DeQue<float>(); {store} stores.FreeTensor(b);"
    else:
        target = f"Tile b = second.Get<float>()[{turn}];"
        send = f"{order(rng, 'V', 'MTE3')} {store} {order(rng, 'MTE3', 'V')}"
    step = f"auto step = [&](int i) {{ {'sum += k * i;' * 16} {fetch} {target} {compute} {release} {send} ++k; }};"
    return " ".join([*SETUP.splitlines(), before, step, rng.choice(LOOPS).replace("BODY", "step(i);"), after])


def races_when_run(program, name):
    for n, m in INPUTS:
        arrays = np.ones(256, np.float32), np.zeros(256, np.float32)
        findings = program.launch(name, *arrays, n, m, check=False).findings
        assert not {"unsupported", "compile-error", "limit"} & {finding.rule for finding in findings}
        if any(finding.rule == "pipe-race" and finding.severity == "error" for finding in findings):
            return True
    return False


def verdicts(folder, seed, count):
    """The programs, those in which lint finds a race, and those in which a run does."""
    rng, path = random.Random(seed), folder / "random.asc"
    programs = [pipeline(rng) for _ in range(count)]
    head = "__global__ __vector__ void k{}(__gm__ float* x, __gm__ float* y, int n, int m)".format
    path.write_text(PREAMBLE + "".join(f"{head(number)} {{ {text} }}\n" for number, text in enumerate(programs)))
    first_line = PREAMBLE.count("\n") + 1
    findings = [finding for finding in ascinterp.lint(path) if finding.severity == "error"]
    assert {finding.rule for finding in findings} <= {"pipe-race"}
    program = ascinterp.load(path)
    racing = {number for number in range(count) if races_when_run(program, f"k{number}")}
    return programs, {finding.line - first_line for finding in findings}, racing


def test_lint_reports_only_races_that_a_run_does(tmp_path):
    programs, blamed, racing = verdicts(tmp_path, seed=0, count=50)
    assert [programs[number] for number in blamed - racing] == []
    assert 10 <= len(racing) <= 40
    assert len(blamed) >= 0.6 * len(racing)
