"""Independent flags and queues do not hide each other. Where one has more states than lint follows, it says so."""

import json
import os
import subprocess
import sys

import pytest

import ascinterp
from ascinterp.lint_rules.analysis.walk import PathWalk

EVENTS = ("V_MTE2", "MTE2_V", "V_MTE3", "MTE3_V", "V_S", "S_V", "MTE2_S", "S_MTE2", "MTE3_S", "S_MTE3")
PREAMBLE = '#include "kernel_operator.h"\nusing namespace AscendC;\n'


def lint_lines(folder, lines):
    """The rule of each finding, with the text of its line."""
    lines = [*PREAMBLE.splitlines(), *lines]
    (folder / "k.asc").write_text("\n".join(lines))
    return [(finding.rule, lines[finding.line - 1]) for finding in ascinterp.lint(folder)]


def all_walks(monkeypatch):
    """Filled as they start."""
    walks, findings = [], PathWalk.findings
    monkeypatch.setattr(PathWalk, "findings", lambda walk: walks.append(walk) or findings(walk))
    return walks


def optional_queues(count, faulty):
    each = range(count)
    yield f"struct Options {{ bool has[{count}]; int tiles; }};"
    yield "__global__ __vector__ void k(Options o) { TPipe pipe;"
    yield from (f"TQue<TPosition::VECIN, 1> q{n}; bool has{n} = o.has[{n}];" for n in each)
    yield from (f"if (has{n}) pipe.InitBuffer(q{n}, 1, 256);" for n in each)
    yield "for (int t = 0; t < o.tiles; ++t) {"
    yield from (f"if (has{n}) {'' if n == faulty else f'q{n}.EnQue'}(q{n}.AllocTensor<float>());" for n in each)
    yield from (f"if (has{n}) {{ auto tile = q{n}.DeQue<float>(); q{n}.FreeTensor(tile); }}" for n in each)
    yield "} }"


@pytest.mark.parametrize("faulty", [None, 0, 5, 9])
def test_optional_queues_are_each_checked(tmp_path, faulty):
    found = lint_lines(tmp_path, optional_queues(10, faulty))
    assert [rule for rule, _ in found] == ["queue-misuse"] * (faulty is not None)
    assert all(f"q{faulty}.DeQue" in line for _, line in found)


@pytest.mark.parametrize("faulty", [None, 0, 5])
def test_a_later_turn_passes_over_the_keys_that_are_done(tmp_path, monkeypatch, faulty):
    walks = all_walks(monkeypatch)
    options, _, *body = optional_queues(6, faulty)
    plain = "__aicore__ void Plain() { TPipe pipe; TQue<TPosition::VECIN, 1> q; pipe.InitBuffer(q, 1, 256); }"
    kernel = "__global__ __vector__ void k(Options o) { if (TILING_KEY_IS(1)) Plain(); else Optional(o); }"
    found = lint_lines(tmp_path, [options, plain, "__aicore__ void Optional(Options o) { TPipe pipe;", *body, kernel])
    assert [rule for rule, _ in found] == ["queue-misuse"] * (faulty is not None)
    first, *later = [{function.name for function in walk.entered} for walk in walks]
    assert "Plain" in first and later and all(names == {"k", "Optional"} for names in later)


@pytest.mark.parametrize("faulty", [None, "V_MTE2", "S_MTE3"])
def test_optional_flags_are_each_checked(tmp_path, faulty):
    sets = [f"if (on & {1 << n}) SetFlag<HardEvent::{event}>(0);" for n, event in enumerate(EVENTS)]
    waits = [line.replace("Set", "Wait") for line in sets if f"::{faulty}>" not in line]
    found = lint_lines(tmp_path, ["__global__ __vector__ void k(int on) {", *sets, *waits, "}"])
    assert found == [("flag-leak", line) for line in sets if f"::{faulty}>" in line]


def test_the_faults_of_many_branches_are_all_found(tmp_path):
    body = "TQue<TPosition::VECIN, 1> q; pipe.InitBuffer(q, 1, 256); q.DeQue<float>();"
    branches = [f"if (key == {key}) {{ {body} }} else" for key in range(20)]
    found = lint_lines(tmp_path, ["__global__ __vector__ void k(int key) { TPipe pipe;", *branches, "{} }"])
    assert found == [("queue-misuse", line) for line in branches]


def test_a_fault_is_found_in_code_that_several_keys_share(tmp_path):
    body = "if (n) { TQue<TPosition::VECIN, 1> q; pipe.InitBuffer(q, 1, 256); q.DeQue<float>(); }"
    kernel = "__global__ __vector__ void k(int key, int n) { TPipe p; if (key) f(p, n); else f(p, n); }"
    found = lint_lines(tmp_path, ["__aicore__ void f(TPipe& pipe, int n) {", body, "}", kernel])
    assert found == [("queue-misuse", body)]


def test_too_many_states_of_one_flag_end_in_a_note_whatever_the_hash_order(tmp_path):
    calls = [(kind, event, id) for kind in ("Set", "Wait") for event in EVENTS[:2] for id in range(5)]
    lines = "".join(f"if ({event} & {1 << id}) {kind}Flag<HardEvent::{event}>({id});\n" for kind, event, id in calls)
    (tmp_path / "k.asc").write_text(f"{PREAMBLE}__global__ __vector__ void k(int V_MTE2, int MTE2_V) {{\n{lines}}}\n")
    command = [sys.executable, "-m", "ascinterp", "lint", "--format=json"]
    outputs = {
        subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": str(seed)}, capture_output=True
        ).stdout
        for seed in range(3)
    }
    assert len(outputs) == 1
    assert {finding["rule"] for finding in json.loads(outputs.pop())["findings"]} == {"limit"}


COPY = "DataCopy(tile[at], gm, 8);"


def before_loops(call):
    yield "__aicore__ void Copy(LocalTensor<float> tile, GlobalTensor<float> gm, int at) {"
    yield COPY
    yield "PipeBarrier<PIPE_ALL>(); }"
    yield "__aicore__ void Loops(LocalTensor<float> tile, GlobalTensor<float> gm, int n) {"
    yield from (f"for (int i{depth} = 0; i{depth} < n; ++i{depth}) {{ Copy(tile, gm, 0);" for depth in range(5))
    yield "SetFlag<HardEvent::V_S>(0); WaitFlag<HardEvent::V_S>(0);" + "}" * 6
    yield "__global__ __vector__ void k(__gm__ float* x, int n, int mode) {"
    yield "LocalTensor<float> tile(TPosition::VECCALC, 0, 256); GlobalTensor<float> gm; gm.SetGlobalBuffer(x);"
    yield f"if (mode) {call}; Loops(tile, gm, n); }}"


def test_a_fault_in_one_branch_adds_no_steps_to_other_code(tmp_path, monkeypatch):
    walks = all_walks(monkeypatch)
    assert lint_lines(tmp_path, before_loops("Copy(tile, gm, 8)")) == []
    without_fault = sum(walk.steps for walk in walks)
    assert lint_lines(tmp_path, before_loops("Copy(tile, gm, 1)")) == [("misaligned", COPY)]
    assert sum(walk.steps for walk in walks) == 2 * without_fault > 0
